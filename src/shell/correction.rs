//! A reading as the author says it should be, and its form as a pattern.

use std::fmt::Write;

use smol_str::format_smolstr;

use crate::Name;
use crate::engine::Engine;
use crate::frame::{Hypothesis, Label, LabelledFrame, LabelledSentence};
use crate::grammar::Syntax;
use crate::resolve::{Lattice, Request};
use crate::schema::{IntentId, Pattern, Schema, TypeId, TypeKind};
use crate::text::{Span, is_unspaced, is_word_char};

const ANY_TEXT: &str = "text";

#[derive(Clone, Debug, Default)]
pub struct Correction {
    pub sentence: LabelledSentence,
    /// Which of the intent's blocks the reading obeyed.
    block: Option<usize>,
    /// The catalog that each named slot was found in.
    catalogs: Vec<(Name, Name)>,
}

impl Correction {
    /// With no reading, the sentence is out of scope.
    pub fn new(text: &str, reading: Option<&Hypothesis>) -> Self {
        let sentence = LabelledSentence {
            text: text.to_owned(),
            domain: reading.map(|reading| reading.domain.clone()),
            frame: reading.map(|reading| LabelledFrame::of(&reading.intent, &reading.slots)),
        };
        let slots = reading.iter().flat_map(|reading| &reading.slots);
        let catalogs = slots.filter_map(|slot| Some((slot.name.clone(), slot.entity.as_ref()?.catalog.clone())));
        Self { sentence, block: reading.and_then(|reading| reading.block), catalogs: catalogs.collect() }
    }

    /// Slots that a known intent cannot have are dropped.
    pub fn set_intent(&mut self, schema: &Schema, domain: Option<Name>, intent: &str) {
        let mut slots = self.sentence.frame.take().map(|frame| frame.slots).unwrap_or_default();
        let known = schema.intent_named(domain.as_deref(), intent).map(|known| &schema[known]);
        slots.retain(|label| known.is_none_or(|known| known.slots.iter().any(|slot| schema[slot.slot] == label.name)));
        self.sentence.domain = domain;
        self.sentence.frame = Some(LabelledFrame { intent: intent.into(), slots });
        self.block = None;
    }

    /// Gives words to a slot, taking them from any slot that had them. No words remove the slot.
    pub fn set_slot(&mut self, name: &str, words: &str) -> Result<(), String> {
        let frame = self.sentence.frame.as_mut().ok_or("give it an intent first, with :intent NAME")?;
        if words.is_empty() {
            frame.slots.retain(|label| label.name != name);
            return Ok(());
        }
        let (start, end) = find(&self.sentence.text, words).ok_or(format!("the sentence has no “{words}”"))?;
        frame.slots.retain(|label| label.name != name && (label.end <= start || end <= label.start));
        frame.slots.push(Label { name: name.into(), start, end, ..Label::default() });
        frame.slots.sort_by_key(|label| label.start);
        Ok(())
    }

    pub fn intent(&self, schema: &Schema) -> Option<IntentId> {
        schema.intent_named(self.sentence.domain.as_deref(), &self.sentence.frame.as_ref()?.intent)
    }

    /// The pattern that a new one should stand beside, so that it shares its fixed slots and context rules.
    pub fn sibling<'a>(&self, schema: &'a Schema) -> Option<&'a Pattern> {
        let blocks = &schema[self.intent(schema)?].blocks;
        let mut candidates = self.block.and_then(|block| blocks.get(block)).into_iter().chain(blocks);
        candidates.find_map(|&block| schema[block].patterns.last()).map(|&pattern| &schema[pattern])
    }

    /// The sentence with its labelled words turned into slots. It matches the sentence.
    pub fn pattern(&self, engine: &Engine) -> Option<String> {
        let letters: Vec<char> = self.sentence.text.chars().collect();
        let (mut pattern, mut at) = (String::new(), 0);
        for label in &self.sentence.frame.as_ref()?.slots {
            let Some(before) = letters.get(at..label.start) else { continue };
            pattern.extend(before.iter().flat_map(literal));
            let words = String::from_iter(letters.get(label.start..label.end)?);
            let _ = match self.written_type(engine, label, &words) {
                kind if kind.trim_end_matches('*') == label.name => write!(pattern, "{{{kind}}}"),
                kind => write!(pattern, "{{{kind}:{}}}", label.name),
            };
            at = label.end;
        }
        pattern.extend(letters.iter().skip(at).flat_map(literal));
        Some(pattern.trim_end_matches(['.', '?', '!']).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The slot's type, opened up as far as it takes to accept these words.
    fn written_type(&self, engine: &Engine, label: &Label, words: &str) -> Name {
        let schema = engine.schema();
        if let Some(frame) = &label.frame {
            return frame.intent.clone();
        }
        let Some(id) = self.slot_type(schema, label) else { return ANY_TEXT.into() };
        let (name, kind) = (&schema[id].name, &schema[id].kind);
        let has_stars = self.sibling(schema).is_none_or(|sibling| sibling.template.syntax == Syntax::Sayso);
        let starred = format_smolstr!("{name}*");
        match kind {
            // The type of `{song*}` is called `song` too.
            TypeKind::Wildcard { listed } if has_stars && listed.iter().any(|&own| schema[own].name == *name) => {
                starred
            }
            TypeKind::Wildcard { .. } => name.clone(),
            _ if reads(engine, id, words) => name.clone(),
            _ if has_stars && kind.is_listed() => starred,
            _ => ANY_TEXT.into(),
        }
    }

    /// The type that the intent's patterns use, or else one of the slot's name.
    fn slot_type(&self, schema: &Schema, label: &Label) -> Option<TypeId> {
        let slot = self.intent(schema).and_then(|intent| schema[intent].slot(schema.slot_named(&label.name)?));
        let catalog = self.catalogs.iter().find(|(slot, _)| *slot == label.name).map(|(_, catalog)| catalog);
        let used = slot.into_iter().flat_map(|slot| slot.types.iter().copied()).min_by_key(|&id| {
            let kind = &schema[id];
            (matches!(kind.kind, TypeKind::Frame(_)), Some(&kind.name) != catalog)
        });
        used.or_else(|| TypeId::all(schema).find(|&id| schema[id].name == label.name))
    }
}

fn reads(engine: &Engine, kind: TypeId, words: &str) -> bool {
    let mut lattice = Lattice::default();
    lattice.read(words, engine.locale());
    let whole = Span::new(0, lattice.sentence.text().len());
    engine.lexicon(&Request::default()).read(kind, &mut lattice, whole).is_some()
}

fn literal(letter: &char) -> impl Iterator<Item = char> + use<> {
    crate::grammar::is_special(*letter).then_some('\\').into_iter().chain(letter.to_lowercase())
}

/// The code points of the first place where the words stand, whatever their case; whole words if possible.
fn find(text: &str, words: &str) -> Option<(usize, usize)> {
    let (letters, wanted): (Vec<char>, Vec<char>) = (text.chars().collect(), words.chars().collect());
    let same = |place: &[char]| place.iter().zip(&wanted).all(|(a, b)| a.to_lowercase().eq(b.to_lowercase()));
    let joins =
        |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|&c| is_word_char(c) && !is_unspaced(c));
    let starts = letters.windows(wanted.len()).enumerate().filter(|(_, place)| same(place)).map(|(start, _)| start);
    let start = starts.min_by_key(|&start| joins(start.checked_sub(1)) || joins(Some(start + wanted.len())))?;
    Some((start, start + wanted.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labelled_words_become_slots_and_the_rest_is_escaped() {
        let engine = crate::testing::engine(r#"Domain(intents: {"other": (patterns: ["hush"])})"#);
        let mut correction = Correction::new("Läute (often) ten Bells!", None);
        assert!(correction.set_slot("count", "ten").is_err());
        correction.set_intent(engine.schema(), None, "ring");
        correction.set_slot("thing", "ten bells").unwrap();
        correction.set_slot("count", "TEN").unwrap();
        assert_eq!(correction.pattern(&engine).unwrap(), r"läute \(often\) {text:count} bells");
        assert!(correction.set_slot("count", "nine").is_err());
    }
}
