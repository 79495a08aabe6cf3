//! Which of the words that its pattern lacks a guess may pass over.

use super::describe::{USUAL_LIKENESS, bits};
use super::guard::Guard;
use crate::rank::Outlook;
use crate::resolve::Fit;
use crate::schema::IntentId;
use crate::text::hash_word;

impl Guard<'_> {
    /// Another verb does no harm to a pattern that is otherwise whole. A word that could name a thing or a place does,
    /// and so does the first word of one, as in "the guest bedroom".
    pub(super) fn is_harmless_verb(&self, at: usize, explained: u64, intent: IntentId) -> bool {
        let sets = self.sets;
        let opens_a_name = explained & bits(0..at) != 0 && sets.named & !sets.free & bits(at + 1..at + 2) != 0;
        let follows_article = at > 0 && self.is_article(at - 1);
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

    /// Whether several intents about the same kind of thing have this word, and no others: "volume" beside "mute".
    pub(super) fn is_of_the_subject(&self, word: usize, intent: IntentId) -> bool {
        self.lexicon.schema.siblings_with(self.words[word].hash, intent).len() > 1
    }

    /// Whether just one other such intent has it, as "back" beside "skip", or only others have its synonym.
    pub(super) fn asks_for_another_action(&self, word: usize, intent: IntentId) -> bool {
        let mut takers = self.synonyms.takers(self.words[word].hash).map(IntentId);
        matches!(self.lexicon.schema.siblings_with(self.words[word].hash, intent), [only] if *only != intent)
            || takers.clone().all(|other| other != intent)
                && takers.any(|other| self.lexicon.schema.share_a_subject(other, intent))
    }

    /// Whether a word may have taken the place of one that the pattern lacks, to say otherwise. Vectors cannot tell:
    /// "the cooling" is as near to "the heating" as can be. Only a verb that is not known to differ may pass.
    pub(super) fn may_contradict(&self, at: usize, fit: Fit, intent: IntentId) -> bool {
        let follows_article = at > 0 && self.is_article(at - 1);
        let is_verb = at == self.sets.first_meaningful() && !follows_article;
        let is_harmless = match self.moods.asks(intent.0) {
            true => !follows_article,
            false => is_verb && !(fit.lacks_opening && self.has_known_meaning(at)),
        };
        fit.missing > 0 && !is_harmless
    }

    /// Whether a pretrained model finds the sentence near enough to the intent's to excuse this many unknown words.
    pub(super) fn is_paraphrase(&self, outlook: &Outlook, strange: u32) -> bool {
        let nearness = USUAL_LIKENESS + outlook.likeness + outlook.margin / 4.0 - strange as f32 / 10.0;
        self.lexicon.thesaurus.is_some_and(|thesaurus| nearness >= thesaurus.encoder.thresholds().paraphrase)
    }

    /// Whether a word stands where a name could. No likeness excuses that.
    pub(super) fn may_be_a_name(&self, at: usize, unexplained: u64, explained: u64, id: IntentId) -> bool {
        let (schema, sets) = (self.lexicon.schema, self.sets);
        let opens_a_name = |before: usize| {
            let mut slots = schema[id].slots.iter().filter(|slot| schema.takes_names(slot));
            // "The train times" are not the time.
            self.is_article(before) && explained & bits(at + 1..at + 2) != 0
                || slots.any(|slot| self.moods.leads(id.0, slot.slot.0, self.words[before].hash))
        };
        // The tagger takes any new first word for a name, but "speak" is nearer to the volume than to a room.
        let is_verb = || {
            let thesaurus = self.lexicon.thesaurus.filter(|_| at == sets.first_meaningful());
            thesaurus.is_some_and(|it| self.topics.nearness(&it.vector(self.spelling(at))).is_no_name(id.0))
        };
        sets.named >> at & 1 == 1
            || (0..at).rev().find(|&before| unexplained >> before & 1 == 0).is_some_and(opens_a_name)
            || sets.name_like >> at & 1 == 1 && !is_verb()
    }
}
