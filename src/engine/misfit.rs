//! Holds a guess to the words of its nearest pattern, for an intent that has few examples or none.

use super::candidate::{Candidate, Refusal};
use super::describe::bits;
use super::guard::Guard;
use crate::resolve::Fit;

impl Guard<'_> {
    /// A word that the pattern lacks, or too few that it has. It also notes how well the pattern fits.
    pub(super) fn misfit(&self, candidate: &mut Candidate, fit: Fit) -> Option<Refusal> {
        let (id, sets, words) = (candidate.reading.intent, self.sets, self.words);
        let intent = &self.lexicon.schema[id];
        let skippable = self.machine.skippable(intent.domain.index(), self.sentence).into_iter();
        let heeded =
            skippable.chain(self.mood.request).fold(sets.free, |free, phrase| free & !bits(words.touching(phrase)));
        let meaningful = heeded & !sets.small;
        let (strays, mut unexplained) = (heeded & !fit.explained, meaningful & !fit.explained);
        let explained = meaningful & (fit.explained | if intent.examples > 0 { !sets.foreign } else { 0 });
        if let Some(at) = self.misleading(candidate, fit, strays, explained) {
            return Some(Refusal::Unexplained(words[at].source));
        }
        let is_whole = fit.missing == 0 && !fit.has_open_slot();
        // "Dust the lights" has all of "lights on" but the word that matters. An answer does no such harm.
        let may_excuse = !fit.lacks_link || self.moods.asks(id.0);
        // Where the pattern lacks a word, even one of the intent's own may say otherwise: "down" in place of "off".
        let mut strange = unexplained & if fit.missing > 0 && intent.examples == 0 { !0 } else { sets.foreign };
        if is_whole {
            unexplained &= !self.those(strange & !sets.named, |at| self.is_of_the_subject(at, id));
            strange &= unexplained;
            if may_excuse && strange.count_ones() == 1 {
                strange = self.those(strange, |at| !self.is_harmless_verb(at, explained, id));
            }
        }
        let is_paraphrase = !fit.has_open_slot()
            && (may_excuse || strange == 0)
            && self.is_paraphrase(&candidate.outlook, strange.count_ones());
        candidate.unexplained = unexplained.count_ones().min(4) as u8;
        candidate.is_loose = strange != 0;
        candidate.is_paraphrase = is_paraphrase || is_whole && unexplained == 0 && explained & !sets.foreign != 0;
        if is_paraphrase {
            strange = self.those(strange, |at| {
                self.may_be_a_name(at, meaningful & strays, explained, id)
                    || self.asks_for_another_action(at, id)
                    || self.may_contradict(at, fit, id)
            });
        }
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
        let is_undecided = candidate.resolution.undecided || fit.lacks_change && candidate.has_a_value();
        (!(is_clear && has_verb || is_excused) || is_undecided).then_some(Refusal::Vague)
    }
}
