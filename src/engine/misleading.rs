//! The small words that turn a guess into something else, though it may ignore most others.

use super::candidate::Candidate;
use super::describe::bits;
use super::guard::Guard;
use crate::resolve::{Fit, Outcome};
use crate::schema::{Filler, IntentId};

impl Guard<'_> {
    /// `strays` are the words that the pattern lacks, and `explained` the meaningful ones that it has.
    pub(super) fn misleading(&self, candidate: &Candidate, fit: Fit, strays: u64, explained: u64) -> Option<usize> {
        let of_another_mood = match self.moods.asks(candidate.reading.intent.0) {
            true => self.command(fit),
            false => self.statement(candidate, strays, explained),
        };
        of_another_mood.or_else(|| self.misleading_neighbour(candidate, strays)).or_else(|| self.change(candidate, fit))
    }

    /// A verb that opens the sentence in place of the pattern's question: "switch off the hall" asks nothing about it.
    fn command(&self, fit: Fit) -> Option<usize> {
        let first = self.sets.first_meaningful();
        let is_light = self.lexicon.locale.words().is_light(self.words.get(first)?.hash);
        (is_light && fit.lacks_link && self.mood.question.is_none()).then_some(first)
    }

    /// A word that makes it a report, a plan or a condition: "the trash is empty", "i locked it", "i will lock it".
    fn statement(&self, candidate: &Candidate, strays: u64, explained: u64) -> Option<usize> {
        let (small, id) = (self.lexicon.locale.words(), candidate.reading.intent);
        let is_new = |at: usize| !self.moods.states_with(id.0, self.words[at].hash);
        let opening = explained & explained.wrapping_neg();
        let is_intended = |at: usize| {
            let before = self.sentence.text()[..self.words[at].span.start as usize].trim_end();
            let ends_with = |phrase: &String| {
                before.ends_with(phrase.as_str()) && self.sentence.is_boundary(before.len() - phrase.len())
            };
            strays & self.sets.small & bits(at.saturating_sub(1)..at) != 0 && small.intentions.iter().any(ends_with)
        };
        let found = self.those(strays, |at| self.is_among(at, &small.statements) && is_new(at))
            | self.those(opening, is_intended)
            | self.those(opening & self.sets.foreign, |at| {
                small.past.iter().any(|ending| self.spelling(at).ends_with(ending))
            });
        (found != 0).then(|| found.trailing_zeros() as usize)
    }

    /// A word before a slot that gives it another role, as "from" does, or that belongs to its free text.
    fn misleading_neighbour(&self, candidate: &Candidate, strays: u64) -> Option<usize> {
        let (small, intent) = (self.lexicon.locale.words(), candidate.reading.intent);
        let is_stray = |at: usize| strays & bits(at..at + 1) != 0;
        candidate.leaves().find_map(|(filler, evidence)| {
            let before = self.words.touching(filler.source).start.checked_sub(1)?;
            let word = self.words[before].hash;
            let is_out_of_place = || small.is_filler(word) && !self.moods.leads(intent.0, filler.slot.0, word);
            let is_dictated = evidence.outcome == Outcome::Free && self.lexicon.schema[intent].examples == 0;
            if is_dictated && (is_stray(before) || is_out_of_place()) {
                return Some(before);
            }
            let lead = if self.is_article(before) { before.checked_sub(1)? } else { before };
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
}
