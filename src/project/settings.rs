//! `sayso.ron`, and `--set`.

use std::collections::BTreeMap;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

use crate::diagnostic::closest;
use crate::rank::Ranking;
use crate::recognise::bayes::Estimate;
use crate::text::Language;
use crate::train::Options;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The language of files that name none.
    pub language: Option<Language>,
    #[serde(deserialize_with = "by_name")]
    pub ranking: Ranking,
    #[serde(deserialize_with = "by_name")]
    pub bayes: Estimate,
    #[serde(deserialize_with = "by_name")]
    pub encoder: EncoderUse,
    /// A name on Hugging Face, or a folder. The default depends on the language.
    pub encoder_model: Option<String>,
    /// The area of each Home Assistant device or satellite id, for the Wyoming server.
    pub areas: BTreeMap<String, String>,
    /// The area of every other device.
    pub default_area: Option<String>,
}

/// How much of a pretrained model is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EncoderUse {
    #[default]
    None,
    /// Its word vectors.
    Fast,
    Full,
}

/// Choices are written as text, in the file as on the command line.
fn by_name<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(deserializer)?.into_deserializer())
}

impl Settings {
    /// The value is text, or JSON for a setting that is not text.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let mut all = serde_json::to_value(&*self).map_err(|error| error.to_string())?;
        let keys: Vec<String> = all.as_object().into_iter().flat_map(|all| all.keys().cloned()).collect();
        let Some(setting) = all.get_mut(key) else {
            let help = closest(key, keys.iter().map(String::as_str)).map_or_else(
                || format!("the settings are {}", keys.join(", ")),
                |meant| format!("did you mean `{meant}`?"),
            );
            return Err(format!("there is no setting `{key}`; {help}"));
        };
        *setting = serde_json::from_str(value)
            .ok()
            .filter(|_| !setting.is_string() && !setting.is_null())
            .unwrap_or_else(|| value.into());
        *self = serde_json::from_value(all).map_err(|error| format!("{key}: {error}"))?;
        Ok(())
    }

    pub fn training(&self) -> Options {
        Options { ranking: self.ranking, bayes: self.bayes }
    }
}
