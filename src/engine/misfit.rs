//! Holds a guess to the words of its nearest pattern, for an intent that has few examples or none.

use super::candidate::{Candidate, Refusal};
use super::describe::{USUAL_LIKENESS, bits};
use super::guard::Guard;
use crate::rank::Outlook;
use crate::resolve::{Fit, Outcome};
use crate::schema::{Filler, IntentId};
use crate::text::hash_word;

impl Guard<'_> {
    /// A word that the pattern lacks, or too few that it has. It also notes how well the pattern fits.
    pub(super) fn misfit(&self, candidate: &mut Candidate, fit: Fit) -> Option<Refusal> {
        let (intent, sets, words) = (&self.lexicon.schema[candidate.reading.intent], self.sets, self.words);
        let skippable = self.machine.skippable(intent.domain.index(), self.sentence).into_iter();
        let heeded =
            skippable.chain(self.mood.request).fold(sets.free, |free, phrase| free & !bits(words.touching(phrase)));
        let meaningful = heeded & !sets.small;
        let (strays, mut unexplained) = (heeded & !fit.explained, meaningful & !fit.explained);
        let explained = meaningful & (fit.explained | if intent.examples > 0 { !sets.foreign } else { 0 });
        let misleading = self.statement(candidate, strays, explained);
        if let Some(at) =
            misleading.or_else(|| self.misleading_neighbour(candidate, strays)).or_else(|| self.change(candidate, fit))
        {
            return Some(Refusal::Unexplained(words[at].source));
        }
        let is_whole = fit.missing == 0 && !fit.has_open_slot();
        // Where the pattern lacks a word, even one of the intent's own may say otherwise: "down" in place of "off".
        let mut strange = unexplained & if fit.missing > 0 && intent.examples == 0 { !0 } else { sets.foreign };
        if is_whole {
            unexplained &=
                !self.those(strange & !sets.named, |at| self.is_of_the_subject(at, candidate.reading.intent));
            strange &= unexplained;
            strange &= !self.those(strange, |at| {
                strange.count_ones() == 1 && self.is_harmless_verb(at, explained, candidate.reading.intent)
            });
        }
        candidate.unexplained = unexplained.count_ones().min(4) as u8;
        let is_paraphrase = !fit.has_open_slot() && self.is_paraphrase(&candidate.outlook, strange.count_ones());
        candidate.is_paraphrase = is_paraphrase || is_whole && unexplained == 0 && explained & !sets.foreign != 0;
        strange &= if is_paraphrase { sets.name_like | sets.named } else { !0 };
        if strange != 0 || words.len() > 64 {
            return Some(Refusal::Unexplained(words[strange.trailing_zeros() as usize].source));
        }
        let known_slots = candidate.resolution.slots.iter().filter(|slot| slot.is_known()).count() as u32;
        // "My savings account" must not close it. An example's own word may stand for the verb.
        let has_verb = !fit.lacks_opening || explained & !fit.explained != 0;
        let is_clear = explained != 0
            && match intent.examples {
                // A wildcard takes any words, so those around it must be the pattern's own.
                0 if fit.has_open_slot() => !fit.is_partial && strays.count_ones() <= 2,
                0 => explained.count_ones() + known_slots > fit.missing,
                _ => true,
            };
        let is_excused = is_paraphrase && (has_verb || unexplained != 0);
        (!(is_clear && has_verb || is_excused) || candidate.resolution.undecided).then_some(Refusal::Vague)
    }

    /// A word that makes the sentence a report or a condition: "the trash is empty", "i locked the door".
    fn statement(&self, candidate: &Candidate, strays: u64, explained: u64) -> Option<usize> {
        let (small, id) = (self.lexicon.locale.words(), candidate.reading.intent);
        if self.moods.asks(id.0) {
            return None;
        }
        let is_new = |at: usize| !self.moods.states_with(id.0, self.words[at].hash);
        let opening = explained & explained.wrapping_neg() & self.sets.foreign;
        let found = self.those(strays, |at| self.is_among(at, &small.statements) && is_new(at))
            | self.those(opening, |at| small.past.iter().any(|ending| self.spelling(at).ends_with(ending)));
        (found != 0).then(|| found.trailing_zeros() as usize)
    }

    /// A word before a slot that gives it another role, as "from" does, or that belongs to its free text.
    fn misleading_neighbour(&self, candidate: &Candidate, strays: u64) -> Option<usize> {
        let (small, intent) = (self.lexicon.locale.words(), candidate.reading.intent);
        let is_stray = |at: usize| strays & bits(at..at + 1) != 0;
        candidate.leaves().find_map(|(filler, evidence)| {
            let before = self.words.touching(filler.source).start.checked_sub(1)?;
            if evidence.outcome == Outcome::Free && is_stray(before) && self.lexicon.schema[intent].examples == 0 {
                return Some(before);
            }
            let lead = if self.is_among(before, &small.articles) { before.checked_sub(1)? } else { before };
            let is_misleading =
                is_stray(lead) && self.is_among(lead, &small.roles) || self.leads_another(intent, filler, lead);
            is_misleading.then_some(lead)
        })
    }

    /// A word of change beside a number that lacks the pattern's small word: "raise it 2 degrees" is not "to 2".
    fn change(&self, candidate: &Candidate, fit: Fit) -> Option<usize> {
        let is_bare = |filler: &Filler| {
            let before = self.words.touching(filler.source).start.checked_sub(1);
            before.is_none_or(|at| !self.moods.leads(candidate.reading.intent.0, filler.slot.0, self.words[at].hash))
        };
        let mut values =
            candidate.leaves().filter(|(_, evidence)| fit.is_partial && evidence.outcome == Outcome::Value);
        values.find(|(filler, _)| is_bare(filler))?;
        let changes = self.those(self.sets.free, |at| self.is_among(at, &self.lexicon.locale.words().changes));
        changes.checked_ilog2().map(|at| at as usize)
    }

    /// Whether the word comes before another slot of the same type, and never before this one.
    fn leads_another(&self, id: IntentId, filler: &Filler, lead: usize) -> bool {
        let (intent, word) = (&self.lexicon.schema[id], self.words[lead].hash);
        let mut twins = intent.slots.iter().filter(|other| {
            filler.meaning.kind().is_some_and(|kind| other.types.contains(&kind)) && other.slot != filler.slot
        });
        self.lexicon.locale.words().is_filler(word)
            && !self.moods.leads(id.0, filler.slot.0, word)
            && twins.any(|twin| self.moods.leads(id.0, twin.slot.0, word))
    }

    /// Another verb does no harm to a pattern that is otherwise whole. A word that could name a thing or a place does,
    /// and so does the first word of one, as in "the guest bedroom".
    fn is_harmless_verb(&self, at: usize, explained: u64, intent: IntentId) -> bool {
        let sets = self.sets;
        let opens_a_name = explained & bits(0..at) != 0 && sets.named & !sets.free & bits(at + 1..at + 2) != 0;
        let follows_article = at > 0 && self.is_among(at - 1, &self.lexicon.locale.words().articles);
        // "Turn" makes a command of what would be a question.
        let commands = self.moods.asks(intent.0) && self.lexicon.schema.outline().word(self.words[at].hash).is_some();
        explained >> at > 1
            && (sets.name_like | sets.named) >> at & 1 == 0
            && !(commands || opens_a_name || follows_article || self.has_known_meaning(at))
    }

    /// Whether a word is known to mean something else than the pattern: as another intent's, as one with synonyms
    /// that the pattern lacks too, or together with the next, as in "un lock".
    fn has_known_meaning(&self, at: usize) -> bool {
        let (outline, word) = (self.lexicon.schema.outline(), self.words[at].hash);
        let joined: String = (at..self.words.len()).take(2).map(|at| self.spelling(at)).collect();
        let is_known = outline.word(word).is_some() || self.synonyms.has(word);
        is_known && !self.lexicon.locale.words().is_light(word) || outline.word(hash_word(&joined)).is_some()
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

    /// The words of a set that pass a test.
    fn those(&self, set: u64, passes: impl Fn(usize) -> bool) -> u64 {
        (0..self.words.len().min(64)).filter(|&at| set >> at & 1 == 1 && passes(at)).fold(0, |all, at| all | 1 << at)
    }

    fn is_among(&self, word: usize, list: &[String]) -> bool {
        list.iter().any(|listed| listed == self.spelling(word))
    }

    fn spelling(&self, word: usize) -> &str {
        self.sentence.slice(self.words[word].span)
    }
}
