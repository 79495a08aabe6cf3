use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Name;

/// A language tag such as `en` or `de-CH`, in one spelling however it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Name", into = "Name")]
pub struct Language(Name);

impl Language {
    /// Reads `pt_br` and `PT-BR` alike as `pt-BR`.
    pub fn new(tag: &str) -> Self {
        let subtags = tag.trim().split(['-', '_']).enumerate().map(|(index, subtag)| {
            let mut subtag = subtag.to_ascii_lowercase();
            let capitals = match (index, subtag.len()) {
                (1.., 2) => 2,
                (1.., 4) => 1,
                _ => 0,
            };
            if let Some(head) = subtag.get_mut(..capitals) {
                head.make_ascii_uppercase();
            }
            subtag
        });
        Self(subtags.collect::<Vec<_>>().join("-").into())
    }

    pub fn tag(&self) -> &str {
        &self.0
    }

    /// The tag without script or region: `de` for `de-CH`.
    pub fn primary(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    /// The tag and its parents, most specific first.
    pub fn fallbacks(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.tag()), |tag| tag.rsplit_once('-').map(|(parent, _)| parent))
    }

    /// Whether `I` pairs with `ı`, and `İ` with `i`.
    pub(crate) fn has_dotless_i(&self) -> bool {
        matches!(self.primary(), "tr" | "az")
    }
}

impl Default for Language {
    fn default() -> Self {
        Self::new("en")
    }
}

impl From<Name> for Language {
    fn from(tag: Name) -> Self {
        Self::new(&tag)
    }
}

impl From<Language> for Name {
    fn from(language: Language) -> Self {
        language.0
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_have_one_spelling_and_fall_back_to_parents() {
        assert_eq!(Language::new("ZH_hant_tw").fallbacks().collect::<Vec<_>>(), ["zh-Hant-TW", "zh-Hant", "zh"]);
    }
}
