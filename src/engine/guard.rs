//! Doing the wrong thing is worse than asking: the guesses that are refused whatever their score.

use super::candidate::{Candidate, Refusal};
use super::describe::{USUAL_LIKENESS, WordSets, bits};
use crate::rank::Outlook;
use crate::recognise::mood::{Mood, Moods, Negating};
use crate::recognise::single::Machine;
use crate::recognise::synonyms::Synonyms;
use crate::resolve::{Fault, Fit, Lexicon, Outcome};
use crate::schema::IntentId;
use crate::text::{Sentence, Source, Words, hash_word};

const LAST_WORDS: usize = 4;
/// A word that this many intents have, such as "set", means little by itself.
const LIGHT_WORD: usize = 3;

pub struct Guard<'a> {
    pub machine: &'a Machine,
    pub moods: &'a Moods,
    pub synonyms: &'a Synonyms,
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
        // Real sentences have several clauses. At their end, though, a negation may bear on all that came before.
        let asides =
            if intent.is_well_taught() { sets.asides & bits(0..words.len().saturating_sub(LAST_WORDS)) } else { 0 };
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
        let is_small = |at: usize| self.lexicon.locale.words().is_filler(self.words[at].hash);
        !self.lexicon.schema[candidate.reading.intent].is_well_taught()
            && self.lexicon.thesaurus.is_none()
            && self.sets.anchors == 0
            && self.sets.free & self.sets.foreign != 0
            && self.sets.telling.is_some_and(is_small)
    }

    /// For an intent that is known from patterns: a word that the nearest one lacks, or too few that it has.
    fn misfit(&self, candidate: &mut Candidate, fit: Fit) -> Option<Refusal> {
        let (intent, sets, words) = (&self.lexicon.schema[candidate.reading.intent], self.sets, self.words);
        let skippable = self.machine.skippable(intent.domain.index(), self.sentence).into_iter();
        let heeded = skippable.fold(sets.free, |free, phrase| free & !bits(words.touching(phrase)));
        if let Some(relative) = self.relative(candidate, heeded & !fit.explained) {
            return Some(Refusal::Unexplained(relative));
        }
        let meaningful = self.those(heeded, |at| !self.lexicon.locale.words().is_filler(words[at].hash));
        let unexplained = meaningful & !fit.explained;
        let explained = meaningful & (fit.explained | if intent.examples > 0 { !sets.foreign } else { 0 });
        let is_whole = fit.missing == 0 && !fit.has_open_slot();
        let mut strange = unexplained & sets.foreign;
        if is_whole {
            strange &= !self.those(strange & !sets.named, |at| self.is_of_the_subject(at, candidate.reading.intent));
        }
        // Another verb does no harm to a pattern that is otherwise whole.
        if is_whole && strange.count_ones() == 1 && self.may_be_a_verb(strange.ilog2() as usize, explained) {
            strange = 0;
        }
        candidate.unexplained = unexplained.count_ones().min(4) as u8;
        let is_paraphrase = !fit.has_open_slot() && self.is_paraphrase(&candidate.outlook, strange.count_ones());
        candidate.is_paraphrase = is_paraphrase || is_whole && unexplained == 0 && explained & !sets.foreign != 0;
        strange &= if is_paraphrase { sets.name_like | sets.named } else { !0 };
        if strange != 0 || words.len() > 64 {
            return Some(Refusal::Unexplained(words[strange.trailing_zeros() as usize].source));
        }
        let known_slots = candidate.resolution.slots.iter().filter(|slot| slot.is_known()).count() as u32;
        let is_clear = explained != 0
            && match intent.examples {
                // A wildcard takes any words, so those around it must be the pattern's own.
                0 if fit.has_open_slot() => !fit.is_partial && (heeded & !fit.explained).count_ones() <= 2,
                0 => explained.count_ones() + known_slots > fit.missing,
                _ => true,
            };
        (!(is_clear || is_paraphrase) || candidate.resolution.undecided).then_some(Refusal::Vague)
    }

    /// A word among these that makes the value after it a change, as in "by 6 degrees".
    fn relative(&self, candidate: &Candidate, among: u64) -> Option<Source> {
        let values = candidate.leaves().filter(|(_, evidence)| evidence.outcome == Outcome::Value);
        let before = values.filter_map(|(filler, _)| self.words.touching(filler.source).start.checked_sub(1));
        let relative = &self.lexicon.locale.words().relative;
        let mut words = before.filter(|&at| among & bits(at..at + 1) != 0).map(|at| self.words[at]);
        words.find(|word| relative.iter().any(|known| known == self.sentence.slice(word.span))).map(|word| word.source)
    }

    /// Not if it could name a thing or a place, or be the first word of one, as in "the guest bedroom".
    fn may_be_a_verb(&self, at: usize, explained: u64) -> bool {
        let opens_a_name =
            explained & bits(0..at) != 0 && self.sets.named & !self.sets.free & bits(at + 1..at + 2) != 0;
        explained >> at > 1 && self.sets.name_like >> at & 1 == 0 && !opens_a_name && !self.has_known_meaning(at)
    }

    /// The words of a set that pass a test.
    fn those(&self, set: u64, passes: impl Fn(usize) -> bool) -> u64 {
        (0..self.words.len().min(64)).filter(|&at| set >> at & 1 == 1 && passes(at)).fold(0, |all, at| all | 1 << at)
    }

    /// Whether a word is known to mean something else than the pattern: as another intent's, as one with synonyms
    /// that the pattern lacks too, or together with the next, as in "un lock".
    fn has_known_meaning(&self, at: usize) -> bool {
        let (outline, word) = (self.lexicon.schema.outline(), self.words[at].hash);
        let joined: String = self.words.iter().skip(at).take(2).map(|word| self.sentence.slice(word.span)).collect();
        outline.word(word).is_some_and(|word| outline.words()[word.0 as usize].intents.len() < LIGHT_WORD)
            || self.synonyms.has(word)
            || outline.word(hash_word(&joined)).is_some()
    }

    /// Whether only intents about the same kind of thing have this word, as "volume" is to "mute".
    fn is_of_the_subject(&self, word: usize, intent: IntentId) -> bool {
        let (schema, outline) = (self.lexicon.schema, self.lexicon.schema.outline());
        outline.word(self.words[word].hash).zip(schema.subject(intent)).is_some_and(|(word, subject)| {
            outline.words()[word.0 as usize].intents.iter().all(|&other| schema.subject(other) == Some(subject))
        })
    }

    /// Whether a pretrained model finds the sentence near enough to the intent's to excuse this many unknown words.
    fn is_paraphrase(&self, outlook: &Outlook, strange: u32) -> bool {
        let nearness = USUAL_LIKENESS + outlook.likeness + outlook.margin / 4.0 - strange as f32 / 10.0;
        self.lexicon.thesaurus.is_some_and(|thesaurus| nearness >= thesaurus.encoder.thresholds().paraphrase)
    }
}
