//! Doing the wrong thing is worse than asking: the guesses that are refused whatever their score.

use super::candidate::{Candidate, Refusal};
use super::describe::{WordSets, bits};
use crate::recognise::mood::{Mood, Moods, Negating};
use crate::recognise::single::Machine;
use crate::recognise::synonyms::Synonyms;
use crate::recognise::topics::Topics;
use crate::resolve::{Fault, Fit, Lexicon, Outcome};
use crate::schema::IntentId;
use crate::text::{Sentence, Source, Words};

/// A negation among this many words at the end may bear on all that came before.
const LAST_WORDS: usize = 4;

pub struct Guard<'a> {
    pub machine: &'a Machine,
    pub moods: &'a Moods,
    pub synonyms: &'a Synonyms,
    pub topics: &'a Topics,
    pub lexicon: Lexicon<'a>,
    pub sentence: &'a Sentence,
    pub words: &'a Words,
    pub mood: &'a Mood,
    pub sets: WordSets,
}

impl Guard<'_> {
    /// Refuses a guess or lets it pass, and notes how well the nearest pattern explains it.
    pub fn judge(&self, candidate: &mut Candidate) {
        let intent = &self.lexicon.schema[candidate.reading.intent];
        let fit = intent.is_held_to_patterns().then(|| candidate.resolution.fit.unwrap_or_default());
        candidate.refusal = match candidate.resolution.fault {
            None | Some(Fault::Slots | Fault::Unlisted(_) | Fault::Value(_))
                if candidate.is_taught && self.lexicon.request.only.is_empty() =>
            {
                None
            }
            Some(fault) => Some(Refusal::Fault(fault)),
            None => (self.negation(candidate, fit).map(Refusal::Negated))
                .or_else(|| self.question(candidate.reading.intent).map(Refusal::Asked))
                .or_else(|| match fit {
                    Some(fit) => self.misfit(candidate, fit),
                    None => self.is_hollow(candidate).then_some(Refusal::Vague),
                }),
        };
    }

    /// The first negation that the intent's patterns and examples do not account for.
    fn negation(&self, candidate: &Candidate, fit: Option<Fit>) -> Option<Source> {
        let (intent, sets, words) = (&self.lexicon.schema[candidate.reading.intent], self.sets, self.words);
        // A sentence that opens with a negation is negated, whichever slot takes the word.
        let opens_with_name = candidate.resolution.slots.first().is_some_and(|slot| slot.outcome == Outcome::Listed);
        let opening = if opens_with_name { 0 } else { 0b11 };
        // "Don't let me forget" excuses no "don't remind me".
        let id = candidate.reading.intent.0;
        let is_usual = sets.telling.is_none_or(|at| self.moods.is_negated_with(id, words[at].hash));
        let excused = match self.moods.negates(id) {
            Negating::Often if intent.is_well_taught() => !0,
            Negating::Sometimes if intent.is_well_taught() => !sets.foreign,
            _ if is_usual && intent.examples > 0 => !sets.foreign,
            _ => 0,
        };
        // Real sentences have several clauses.
        let asides =
            if intent.is_well_taught() { sets.asides & bits(0..words.len().saturating_sub(LAST_WORDS)) } else { 0 };
        // "Are they healthy or not" is answered, and nothing is done. "Please do not tell me" is still heeded.
        let only_asks = intent.is_well_taught() && self.moods.informs(id) && candidate.reading.fillers.is_empty();
        let first = if self.mood.question.is_some() { 0 } else { sets.first_meaningful() };
        let asides = asides | if only_asks { !bits(0..first + 1) & !opening } else { 0 };
        let unaccounted = (sets.free | opening) & !excused & !asides & !fit.map_or(0, |fit| fit.explained);
        let is_open = |at: usize| at >= 64 || unaccounted >> at & 1 == 1;
        self.mood.negations.iter().find(|(at, _)| is_open(*at)).map(|(_, negation)| *negation)
    }

    /// "Is the door locked" must not lock it. Many examples tell questions from commands by themselves.
    fn question(&self, intent: IntentId) -> Option<Source> {
        self.mood.question.filter(|_| !self.lexicon.schema[intent].is_well_taught() && !self.moods.asks(intent.0))
    }

    /// With few examples, "i want to" may seem to speak for one intent, whatever follows it.
    fn is_hollow(&self, candidate: &Candidate) -> bool {
        let is_small = |at: usize| self.sets.small >> at & 1 == 1;
        !self.lexicon.schema[candidate.reading.intent].is_well_taught()
            && self.lexicon.thesaurus.is_none()
            && self.sets.anchors() == 0
            && self.sets.free & self.sets.foreign != 0
            && self.sets.telling.is_some_and(is_small)
    }

    /// The words of a set that pass a test.
    pub(super) fn those(&self, set: u64, passes: impl Fn(usize) -> bool) -> u64 {
        (0..self.words.len().min(64)).filter(|&at| set >> at & 1 == 1 && passes(at)).fold(0, |all, at| all | 1 << at)
    }

    pub(super) fn is_among(&self, word: usize, list: &[String]) -> bool {
        list.iter().any(|listed| listed == self.spelling(word))
    }

    pub(super) fn spelling(&self, word: usize) -> &str {
        self.sentence.slice(self.words[word].span)
    }

    pub(super) fn is_article(&self, word: usize) -> bool {
        self.lexicon.locale.words().is_article(self.spelling(word))
    }
}
