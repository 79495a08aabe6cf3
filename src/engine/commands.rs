//! Several commands in one sentence.

use std::ops::Range;

use super::candidate::Tier;
use super::clause::Clause;
use super::cutter::Cutter;
use super::ellipsis::Splicer;
use super::wording::{Wording, place_of_span};
use super::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::{Outcome, Request};
use crate::text::{Sentence, Words};
use crate::values::Cue;

/// Every run of parts is parsed, so a sentence with more, or a longer one, is not cut.
pub(crate) const MOST_COMMANDS: usize = 12;
const LONGEST_CUT: usize = 1024;

pub(crate) enum Commands {
    /// The sentence as one command, understood or not.
    One(Box<Clause>),
    Several(Vec<Clause>),
    /// A command, and these words that are none.
    Partly(String),
}

impl Engine {
    /// What a sentence means. Text longer than [`LONGEST_SENTENCE`](super::LONGEST_SENTENCE) is not understood.
    pub fn parse(&self, text: &str, request: &Request, scratch: &mut Scratch) -> Parse {
        if let Some(clauses) = self.plain_commands(text, request, scratch) {
            return join(clauses, text);
        }
        let whole = self.parse_command(text, request, scratch);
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
        if let Some(clauses) = self.plain_commands(text, request, scratch) {
            return Commands::Several(clauses);
        }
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
        if is_closed || whole.text.len() > LONGEST_CUT {
            return false;
        }
        let sentence = &scratch.texts[winner.map_or(0, |winner| winner.transcript)].lattice.sentence;
        let conjunctions = self.locale.phrasebook().find(Cue::And, sentence.text());
        let Some(winner) = winner.filter(|winner| winner.tier() <= Tier::Settled) else {
            return !conjunctions.is_empty() || winner.is_none() && has_comma(&whole.text);
        };
        // A conjunction that is the pattern's own word, as in "an hour and ten minutes", parts nothing.
        winner.leaves().filter(|(_, evidence)| evidence.outcome == Outcome::Free).any(|(filler, _)| {
            conjunctions.iter().any(|&conjunction| filler.source.overlaps(sentence.source(conjunction)))
        })
    }

    /// The commands of a sentence whose parts are all whole patterns, found without guessing at the sentence as one.
    fn plain_commands(&self, text: &str, request: &Request, scratch: &mut Scratch) -> Option<Vec<Clause>> {
        let model = self.model.as_deref().filter(|_| !request.exact && request.alternatives.is_empty())?;
        if self.schema().patterns.is_empty() || text.len() > LONGEST_CUT {
            return None;
        }
        let sentence = Sentence::new(text, self.locale.language());
        if self.locale.phrasebook().find(Cue::And, sentence.text()).is_empty() && !has_comma(text)
            || model.recognisers.has_example(&Words::new(&sentence))
        {
            return None;
        }
        let exact = Request { exact: true, explain: false, ..request.clone() };
        let Commands::Several(cut) = self.commands(text, &exact, scratch) else { return None };
        if !cut.iter().all(Clause::is_closed) || self.are_items_of_one(&cut) {
            return None;
        }
        let own = Request { always_answer: false, ..request.clone() };
        Some(cut.into_iter().map(|clause| self.ranked(clause, &own, scratch)).collect())
    }

    fn cut(&self, whole: Clause, request: &Request, scratch: &mut Scratch) -> Commands {
        let own = Request { always_answer: false, alternatives: Vec::new(), ..request.clone() };
        let parts = self.parts(&whole.wording);
        if !(2..=MOST_COMMANDS).contains(&parts.len()) {
            return Commands::One(Box::new(whole));
        }
        let cutter = Cutter { engine: self, splicer: Splicer::new(self, request), request: &own, whole: &whole, parts };
        let cut = cutter.best(scratch);
        let retraction = cut.iter().skip(1).find(|clause| self.is_retraction(&clause.wording));
        if let Some(retraction) = retraction.filter(|_| !request.always_answer && !whole.is_pattern()) {
            return Commands::Partly(retraction.wording.text());
        }
        // A comma may only set off a detail, as in "turn off the lights, bedroom".
        let sentence = whole.wording.sentence(self.locale.language());
        let is_whole = |clause: &Clause| clause.is_pattern() && !clause.borrows && !cutter.splicer.is_bare_name(clause);
        if self.locale.phrasebook().find(Cue::And, sentence.text()).is_empty() && !cut.iter().all(is_whole) {
            return Commands::One(Box::new(whole));
        }
        let stray = cut.iter().find(|clause| !clause.is_understood());
        match stray {
            None if cut.len() > 1 && cutter.beats_whole(&cut) => Commands::Several(cut),
            Some(stray) if !request.always_answer && cutter.would_be_half(&cut) => {
                Commands::Partly(stray.wording.text())
            }
            _ => Commands::One(Box::new(whole)),
        }
    }

    /// Whether the words take back what came before them, as "never mind" does.
    fn is_retraction(&self, words: &Wording) -> bool {
        let sentence = words.sentence(self.locale.language());
        self.locale.phrasebook().phrases(Cue::Cancel).iter().any(|phrase| phrase == sentence.text())
    }

    /// What lies between the conjunctions and commas.
    fn parts(&self, wording: &Wording) -> Vec<Range<usize>> {
        let sentence = wording.sentence(self.locale.language());
        let conjunctions = self.locale.phrasebook().find(Cue::And, sentence.text());
        let letters: Vec<char> = sentence.original().chars().collect();
        let commas = (1..letters.len()).filter(|&at| matches!(letters[at - 1..=at], [',' | ';', ' '] | ['，', _]));
        let mut cuts: Vec<_> = conjunctions.iter().map(|&span| place_of_span(&sentence, span)).collect();
        // A list has its commas before its last conjunction.
        let last = cuts.last().map_or(letters.len(), |cut| cut.start);
        cuts.extend(commas.filter(|&at| at < last).map(|at| at - 1..at));
        cuts.push(letters.len()..letters.len());
        cuts.sort_by_key(|cut| cut.start);
        let mut start = 0;
        let parts = cuts.into_iter().map(|cut| std::mem::replace(&mut start, cut.end)..cut.start);
        parts.filter(|part| !wording.part(part.clone()).words(self.locale.language()).is_empty()).collect()
    }
}

fn has_comma(text: &str) -> bool {
    text.contains([',', ';', '，'])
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
