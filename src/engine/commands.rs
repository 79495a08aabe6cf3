//! Several commands in one sentence: where to cut it, and whether to.

use std::ops::Range;

use super::candidate::Tier;
use super::clause::{Clause, Footing};
use super::ellipsis::Splicer;
use super::wording::{Wording, leaves, overlap, place, place_of_span};
use super::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::{Outcome, Request};
use crate::values::Cue;

/// Every run of parts is parsed, so a sentence with more, or a longer one, is not cut.
pub(crate) const MOST_COMMANDS: usize = 12;
const LONGEST_CUT: usize = 1024;
/// A part that no pattern matches must be this sure, and this long, to count as a command of its own.
const SURE_GUESS: f32 = 0.8;
const SHORTEST_GUESS: usize = 3;

pub(crate) enum Commands {
    /// The sentence as one command, understood or not.
    One(Box<Clause>),
    Several(Vec<Clause>),
    /// A command, and these words that are none.
    Partly(String),
}

impl Engine {
    /// What [`Engine::parse`] answers, given the sentence as one command.
    pub(super) fn with_further_commands(&self, whole: Parse, request: &Request, scratch: &mut Scratch) -> Parse {
        if !self.may_be_several(&whole, scratch) {
            return whole;
        }
        let (text, hypotheses) = (whole.text.clone(), whole.hypotheses.clone());
        let whole = self.clause_of(Wording::new(&text), whole, scratch);
        match self.cut(whole, request, scratch) {
            Commands::One(whole) => whole.parse,
            Commands::Several(clauses) => join(clauses, &text),
            Commands::Partly(part) => {
                let mut refusal = Parse { text, confidence: 1.0, hypotheses, ..Parse::default() };
                for hypothesis in refusal.hypotheses.iter_mut().flatten() {
                    hypothesis.refused.get_or_insert_with(|| format!("\"{part}\" is not understood"));
                }
                refusal
            }
        }
    }

    /// The sentence's commands, each with a text of its own.
    pub(crate) fn commands(&self, text: &str, request: &Request, scratch: &mut Scratch) -> Commands {
        let whole = self.parse_command(text, request, scratch);
        let may_be_several = self.may_be_several(&whole, scratch);
        let whole = self.clause_of(Wording::new(&whole.text), whole, scratch);
        if may_be_several { self.cut(whole, request, scratch) } else { Commands::One(Box::new(whole)) }
    }

    /// Most sentences leave here, without a look at their words.
    fn may_be_several(&self, whole: &Parse, scratch: &Scratch) -> bool {
        let winner = scratch.candidates.first().filter(|_| whole.intent.is_some());
        let is_closed = winner.is_some_and(|winner| {
            winner.tier() == Tier::Taught
                || winner.tier() <= Tier::Settled
                    && winner.resolution.slots.iter().all(|slot| slot.outcome != Outcome::Free)
        });
        let text = || scratch.texts[winner.map_or(0, |winner| winner.transcript)].lattice.sentence.text();
        !is_closed && whole.text.len() <= LONGEST_CUT && !self.locale.phrasebook().find(Cue::And, text()).is_empty()
    }

    fn cut(&self, whole: Clause, request: &Request, scratch: &mut Scratch) -> Commands {
        let own = Request { always_answer: false, alternatives: Vec::new(), ..request.clone() };
        let parts = self.parts(&whole.wording);
        if !(2..=MOST_COMMANDS).contains(&parts.len()) {
            return Commands::One(Box::new(whole));
        }
        let cutter = Cutter { engine: self, splicer: Splicer::new(self, request), request: &own, whole: &whole, parts };
        let cut = cutter.best(scratch);
        let stray = cut.iter().find(|clause| !clause.is_understood());
        match stray {
            None if cut.len() > 1 && cutter.beats_whole(&cut) => Commands::Several(cut),
            Some(stray) if !request.always_answer && cutter.would_be_half(&cut) => {
                Commands::Partly(stray.wording.text())
            }
            _ => Commands::One(Box::new(whole)),
        }
    }

    /// What lies between the conjunctions and commas.
    fn parts(&self, wording: &Wording) -> Vec<Range<usize>> {
        let sentence = wording.sentence(self.locale.language());
        let conjunctions = self.locale.phrasebook().find(Cue::And, sentence.text());
        let letters: Vec<char> = sentence.original().chars().collect();
        let commas = (1..letters.len()).filter(|&at| matches!(letters[at - 1..=at], [',' | ';', ' '] | ['，', _]));
        let mut cuts: Vec<_> = conjunctions.iter().map(|&span| place_of_span(&sentence, span)).collect();
        cuts.extend(commas.map(|at| at - 1..at).chain(std::iter::once(letters.len()..letters.len())));
        cuts.sort_by_key(|cut| cut.start);
        let mut start = 0;
        let parts = cuts.into_iter().map(|cut| std::mem::replace(&mut start, cut.end)..cut.start);
        parts.filter(|part| !wording.part(part.clone()).words(self.locale.language()).is_empty()).collect()
    }
}

/// The first command at the top and the others in `then`, all counting in the whole sentence.
fn join(clauses: Vec<Clause>, text: &str) -> Parse {
    let confidence = clauses.iter().map(|clause| clause.parse.confidence).product();
    let mut parses = clauses.into_iter().map(|Clause { wording, mut parse, .. }| {
        wording.restore_places(&mut parse.slots);
        parse.hypotheses.iter_mut().flatten().for_each(|hypothesis| wording.restore_places(&mut hypothesis.slots));
        Parse { text: text.to_owned(), ..parse }
    });
    let first = parses.next().unwrap_or_default();
    Parse { confidence, then: parses.collect(), ..first }
}

struct Cutter<'a> {
    engine: &'a Engine,
    splicer: Splicer<'a>,
    request: &'a Request,
    whole: &'a Clause,
    parts: Vec<Range<usize>>,
}

impl Cutter<'_> {
    /// The cheapest way to read the parts as two or more clauses. Some may not be understood.
    fn best(&self, scratch: &mut Scratch) -> Vec<Clause> {
        let count = self.parts.len();
        // For each number of parts, the best clauses that cover them.
        let mut best = vec![Vec::<Clause>::new()];
        for end in 1..=count {
            let mut ways = Vec::new();
            for (start, before) in best.iter().enumerate() {
                if end - start < count {
                    ways.push([&before[..], &[self.read(start..end, before, scratch)]].concat());
                }
                let is_settled = ways.last().is_some_and(|way| way.iter().all(Clause::is_closed));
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
    fn cost(&self, clauses: &[Clause]) -> [usize; 6] {
        let letters = |footing| {
            clauses.iter().filter(|clause| clause.footing == footing).map(|clause| clause.wording.len() + 8).sum()
        };
        let free = clauses
            .iter()
            .flat_map(|clause| &clause.free)
            .filter(|free| !free.is_dictated)
            .map(|free| free.place.len());
        let borrowers = clauses.iter().filter(|clause| clause.borrows).count();
        [letters(Footing::None), letters(Footing::Guess), letters(Footing::Loose), free.sum(), borrowers, clauses.len()]
    }

    fn words(&self, parts: Range<usize>) -> Wording {
        self.whole.wording.part(self.parts[parts.start].start..self.parts[parts.end - 1].end)
    }

    fn read(&self, parts: Range<usize>, before: &[Clause], scratch: &mut Scratch) -> Clause {
        let (words, is_last) = (self.words(parts.clone()), parts.end == self.parts.len());
        let mut alone = self.engine.clause(words.clone(), self.request, scratch);
        if let Some(earlier) = before.last().filter(|earlier| earlier.is_understood() && !alone.is_pattern()) {
            let referring = [Cue::It, Cue::Them]
                .into_iter()
                .find_map(|cue| self.splicer.refer(earlier.into(), &words, cue, scratch));
            let names_a_thing = |(clause, put): &(Clause, Range<usize>)| {
                !self.request.exact
                    || leaves(&clause.parse.slots).into_iter().filter_map(place).any(|slot| overlap(&slot, put))
            };
            if let Some((clause, _)) =
                referring.or_else(|| self.splicer.substitute(earlier.into(), &words, names_a_thing, scratch))
            {
                return self.finish(clause, scratch);
            }
        }
        let is_weak = alone.footing == Footing::Guess
            && (alone.parse.confidence < SURE_GUESS
                || words.words(self.engine.locale().language()).len() < SHORTEST_GUESS);
        // "Remind me to shut the hatch and stop the pump" must not stop it.
        let cuts_dictation =
            !is_last && alone.free.iter().any(|free| free.is_dictated && free.place.end == words.len());
        if is_weak || cuts_dictation && self.whole.is_pattern() {
            alone.footing = Footing::None;
        }
        alone
    }

    fn read_sharing_ends(&self, parts: Range<usize>, scratch: &mut Scratch) -> Option<Vec<Clause>> {
        let part = |index: usize| self.words(index..index + 1);
        let [first, last] = self.splicer.share_ends(&part(parts.start), &part(parts.end - 1), scratch)?;
        let mut clauses = vec![first];
        for index in parts.start + 1..parts.end - 1 {
            clauses.push(self.splicer.substitute((&clauses[0]).into(), &part(index), |_| true, scratch)?.0);
        }
        clauses.push(last);
        Some(clauses.into_iter().map(|clause| self.finish(clause, scratch)).collect())
    }

    /// Splices are found by the machine alone. The one that is kept gets a confidence and an explanation.
    fn finish(&self, spliced: Clause, scratch: &mut Scratch) -> Clause {
        let ranked = self.engine.clause(spliced.wording.clone(), self.request, scratch);
        if ranked.is_pattern() { Clause { borrows: true, ..ranked } } else { spliced }
    }

    fn beats_whole(&self, cut: &[Clause]) -> bool {
        let whole = self.whole;
        if whole.is_pattern() {
            // A title or a message may hold anything, so only a command that stands by itself ends one.
            let stands =
                |clause: &Clause| clause.footing == Footing::Firm && (!clause.borrows || whole.free.is_empty());
            let swallowed = |clauses: &[Clause]| {
                clauses.iter().flat_map(|clause| &clause.free).map(|free| free.place.len()).sum::<usize>()
            };
            return cut[0].is_pattern()
                && cut[1..].iter().all(stands)
                && (whole.footing == Footing::Loose || swallowed(cut) < swallowed(std::slice::from_ref(whole)));
        }
        let Some(intent) = self.engine.intent_of(&whole.parse).filter(|intent| intent.is_well_taught()) else {
            return true;
        };
        let is_same = |clause: &Clause| clause.parse.intent == whole.parse.intent;
        if cut.iter().all(Clause::is_pattern) {
            // An order of several items is one command, where examples show the intent so.
            return !(cut.iter().all(is_same)
                && intent.slots.iter().any(|slot| {
                    slot.many && cut.iter().all(|clause| clause.has_slot(&self.engine.schema()[slot.slot]))
                }));
        }
        let differ = cut.windows(2).all(|pair| pair[0].parse.intent != pair[1].parse.intent);
        differ && cut.iter().map(|clause| clause.parse.confidence).product::<f32>() > whole.parse.confidence
    }

    /// Whether a guess at the whole sentence would do one part and pass over another.
    fn would_be_half(&self, cut: &[Clause]) -> bool {
        let whole = self.whole;
        let is_passed_over = |clause: &Clause| {
            let stray = clause.wording.origin(0..clause.wording.len()).unwrap_or_default();
            self.splicer.has_meaning(&clause.wording)
                && !leaves(&whole.parse.slots).into_iter().filter_map(place).any(|slot| overlap(&slot, &stray))
        };
        !whole.is_pattern()
            && cut.iter().any(Clause::is_pattern)
            && cut.iter().filter(|clause| !clause.is_understood()).any(is_passed_over)
    }
}
