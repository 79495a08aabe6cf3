//! The best way to read a sentence's parts as commands, and whether that is better than reading it whole.

use std::ops::Range;

use super::clause::{Clause, Footing};
use super::ellipsis::{Splice, Splicer};
use super::wording::{Wording, covers, leaves, place};
use super::{Engine, Scratch};
use crate::frame::{Parse, Slot};
use crate::resolve::Request;
use crate::text::{Words, overlap};
use crate::values::{Cue, clock, day};

/// A part that no pattern matches must be this sure, and this long, to count as a command of its own.
const SURE_GUESS: f32 = 0.8;
const SHORTEST_GUESS: usize = 3;

pub(super) struct Cutter<'a> {
    pub engine: &'a Engine,
    pub splicer: Splicer<'a>,
    pub request: &'a Request,
    /// The sentence as one command.
    pub whole: &'a Clause,
    /// What lies between its conjunctions.
    pub parts: Vec<Range<usize>>,
}

impl Cutter<'_> {
    /// The cheapest way to read the parts as two or more clauses. Some may not be understood.
    pub fn best(&self, scratch: &mut Scratch) -> Vec<Clause> {
        let count = self.parts.len();
        // For each number of parts, the best clauses that cover them.
        let mut best = vec![Vec::<Clause>::new()];
        for end in 1..=count {
            let mut ways = Vec::new();
            for (start, before) in best.iter().enumerate() {
                if end - start < count {
                    ways.push([&before[..], &[self.read(start..end, before, scratch)]].concat());
                }
                let is_settled = ways.last().is_some_and(|way| {
                    way.iter().all(|clause| clause.is_closed() && !self.splicer.is_bare_name(clause))
                        && undated(way) == 0
                });
                if end - start > 1 && !is_settled {
                    ways.extend(
                        self.read_sharing_ends(start..end, scratch).map(|shared| [&before[..], &shared].concat()),
                    );
                }
            }
            best.push(ways.into_iter().min_by_key(|way| self.cost(way)).unwrap_or_default());
        }
        best.pop().unwrap_or_default()
    }

    /// Words that are not understood weigh most, then guessed words, then words that a wildcard swallowed.
    fn cost(&self, clauses: &[Clause]) -> [usize; 8] {
        let letters = |footing| {
            clauses.iter().filter(|clause| clause.footing == footing).map(|clause| clause.wording.len() + 8).sum()
        };
        let free = clauses
            .iter()
            .flat_map(|clause| &clause.free)
            .filter(|free| !free.is_dictated)
            .map(|free| free.place.len());
        let bare = clauses.iter().filter(|clause| self.splicer.is_bare_name(clause)).count();
        let borrowers = clauses.iter().filter(|clause| clause.borrows).count();
        [
            letters(Footing::None),
            letters(Footing::Guess),
            letters(Footing::Loose),
            free.sum(),
            bare,
            undated(clauses),
            borrowers,
            clauses.len(),
        ]
    }

    fn words(&self, parts: Range<usize>) -> Wording {
        self.whole.wording.part(self.parts[parts.start].start..self.parts[parts.end - 1].end)
    }

    fn read(&self, parts: Range<usize>, before: &[Clause], scratch: &mut Scratch) -> Clause {
        let (words, is_last) = (self.words(parts.clone()), parts.end == self.parts.len());
        let mut alone = self.engine.clause(words.clone(), self.request, scratch);
        let may_lean = || !alone.is_pattern() || self.splicer.is_bare_name(&alone);
        if let Some(earlier) = before.last().filter(|earlier| earlier.is_understood() && may_lean()) {
            let referring = [Cue::It, Cue::Them]
                .into_iter()
                .find_map(|cue| self.splicer.refer(earlier.into(), &words, cue, scratch));
            let is_another = |(clause, _): &Splice| self.is_another(&earlier.parse, &clause.parse);
            let spliced = referring.or_else(|| {
                self.may_be_another(&words)
                    .then(|| self.splicer.substitute(earlier.into(), &words, is_another, scratch))?
            });
            if let Some((clause, _)) = spliced {
                return self.engine.ranked(clause, self.request, scratch);
            }
        }
        let is_weak = alone.footing == Footing::Guess
            && (alone.parse.confidence < SURE_GUESS
                || words.words(self.engine.locale().language()).len() < SHORTEST_GUESS);
        // "Remind me to shut the hatch and stop the pump" must not stop it.
        let cuts_dictation =
            !is_last && alone.free.iter().any(|free| free.is_dictated && free.place.end == words.len());
        let is_stray_name = alone.footing == Footing::Loose && self.splicer.is_bare_name(&alone);
        if is_weak || is_stray_name || cuts_dictation && self.whole.is_pattern() {
            alone.footing = Footing::None;
        }
        alone
    }

    fn read_sharing_ends(&self, parts: Range<usize>, scratch: &mut Scratch) -> Option<Vec<Clause>> {
        let part = |index: usize| self.words(index..index + 1);
        self.may_be_another(&part(parts.end - 1)).then_some(())?;
        let [first, last] = self.splicer.share_ends(&part(parts.start), &part(parts.end - 1), scratch)?;
        self.is_another(&first.parse, &last.parse).then_some(())?;
        let mut clauses = vec![first];
        for index in parts.start + 1..parts.end - 1 {
            clauses.push(self.splicer.substitute((&clauses[0]).into(), &part(index), |_| true, scratch)?.0);
        }
        clauses.push(last);
        Some(clauses.into_iter().map(|clause| self.engine.ranked(clause, self.request, scratch)).collect())
    }

    /// Rules out, before any splice is tried, what [`Self::is_another`] would not accept.
    fn may_be_another(&self, words: &Wording) -> bool {
        !self.request.exact || self.splicer.has_name(words)
    }

    /// Whether a command that shares words with another is about something else. "An hour and 30" is one thing.
    fn is_another(&self, earlier: &Parse, later: &Parse) -> bool {
        let is_new =
            |slot: &&Slot| !leaves(&earlier.slots).iter().any(|old| old.name == slot.name && old.value == slot.value);
        let news: Vec<_> = leaves(&later.slots).into_iter().filter(is_new).collect();
        let differs = !news.is_empty() || earlier.intent != later.intent;
        let is_number = |slot: &&Slot| slot.value.as_number().is_some();
        news.iter().any(|slot| slot.text.is_some() && !is_number(slot))
            || differs && !self.request.exact && !news.iter().any(is_number)
    }

    pub fn beats_whole(&self, cut: &[Clause]) -> bool {
        let whole = self.whole;
        let has_pattern = cut.iter().any(Clause::is_pattern);
        let Some(intent) = self.engine.intent_of(&whole.parse) else { return has_pattern || self.are_distinct(cut) };
        if cut[0].parse.intent == whole.parse.intent && self.engine.are_items_of_one(cut) {
            return false;
        }
        if whole.is_pattern() {
            // A title or a message may hold anything, so only a command that stands by itself ends one.
            let stands =
                |clause: &Clause| clause.footing == Footing::Firm && (!clause.borrows || whole.free.is_empty());
            let swallowed = |clause: &Clause| clause.free.iter().map(|free| free.place.len()).sum::<usize>();
            return cut[0].is_pattern()
                && cut[1..].iter().all(stands)
                && (whole.footing == Footing::Loose || cut.iter().map(swallowed).sum::<usize>() < swallowed(whole));
        }
        let confidence: f32 = cut.iter().map(|clause| clause.parse.confidence).product();
        cut.iter().all(Clause::is_pattern)
            || has_pattern && !intent.is_well_taught()
            || self.are_distinct(cut) && (confidence > whole.parse.confidence || self.is_oddly_joined())
    }

    /// Whether the whole sentence is a guess at an intent whose own sentences never have a conjunction.
    fn is_oddly_joined(&self) -> bool {
        let Parse { domain, intent, .. } = &self.whole.parse;
        let intent = intent.as_ref().and_then(|intent| self.engine.schema().intent_named(domain.as_deref(), intent));
        intent.zip(self.engine.model()).is_some_and(|(intent, model)| !model.recognisers.moods.joins(intent.0))
    }

    /// Half of one command often looks like another, so guesses must each bring an intent, and mostly a slot.
    fn are_distinct(&self, cut: &[Clause]) -> bool {
        let has_slot =
            |clause: &Clause| clause.is_pattern() || clause.parse.slots.iter().any(|slot| slot.text.is_some());
        let crosses_a_cut = |at: Range<usize>| self.parts.iter().filter(|part| overlap(part, &at)).count() > 1;
        cut.windows(2).all(|pair| pair[0].parse.intent != pair[1].parse.intent)
            && (cut.iter().all(has_slot) || self.is_oddly_joined())
            && !self.whole.parse.slots.iter().filter_map(place).any(crosses_a_cut)
    }

    /// Whether a guess at the whole sentence would do one part and pass over another.
    pub fn would_be_half(&self, cut: &[Clause]) -> bool {
        let (whole, schema) = (self.whole, self.engine.schema());
        let intent = self.engine.intent_of(&whole.parse);
        let may_repeat = |slot: &Slot| {
            intent.is_some_and(|intent| {
                intent.is_well_taught()
                    || intent.slots.iter().any(|known| known.many && schema[known.slot] == slot.name)
            })
        };
        let is_passed_over = |clause: &Clause| {
            let stray = clause.wording.origin(0..clause.wording.len()).unwrap_or_default();
            // The words are used if a slot runs on into them, or they are one more item.
            let uses = |slot: &Slot| {
                place(slot).is_some_and(|at| overlap(&at, &stray) && (!covers(&stray, &at) || may_repeat(slot)))
            };
            let (locale, sentence) = (self.engine.locale(), clause.wording.sentence(self.engine.locale().language()));
            // "Go ahead and" asks for nothing of its own.
            let says_something = !Words::new(&sentence).iter().all(|word| locale.words().is_filler(word.hash));
            says_something && self.splicer.has_meaning(&clause.wording) && !whole.parse.slots.iter().any(uses)
        };
        !whole.is_pattern()
            && cut.iter().any(Clause::is_pattern)
            && cut.iter().filter(|clause| !clause.is_understood()).any(is_passed_over)
    }
}

/// How many clauses lack the day that ends their list of times, as the first of "at 6 | and 7 tomorrow" would.
fn undated(clauses: &[Clause]) -> usize {
    let moment = |clause: &Clause| {
        let slots = &clause.parse.slots;
        let time = slots.iter().position(|slot| clock(&slot.value).is_some());
        (time, slots.iter().position(|slot| day(&slot.value).is_some()))
    };
    let lacks_day = |pair: &&[Clause]| matches!([moment(&pair[0]), moment(&pair[1])], [(Some(_), None), (Some(time), Some(day))] if time < day);
    clauses.windows(2).filter(|pair| pair[1].borrows).filter(lacks_day).count()
}
