//! Completes words that lean on an earlier command: "the fan" or "turn it off" after "turn on the lamp".
//!
//! The two are spliced in every way, and a splice counts only if a whole pattern matches it. So the grammar decides
//! what goes where, in any language.

use std::ops::Range;

use super::clause::{Clause, Footing};
use super::wording::{Wording, covers, leaves, place, place_of_span};
use super::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::{Lattice, Lexicon, Request};
use crate::schema::TypeId;
use crate::text::{Words, overlap};
use crate::values::Cue;

/// Splicing tries every range of words, so both sides are bounded.
const MOST_WORDS: usize = 24;
const MOST_FRAGMENT_WORDS: usize = 12;

pub(crate) struct Splicer<'a> {
    engine: &'a Engine,
    request: Request,
}

/// An earlier command, whose slots count in its wording.
#[derive(Clone, Copy)]
pub(crate) struct Earlier<'a> {
    pub wording: &'a Wording,
    pub parse: &'a Parse,
}

/// A completed command, and where in it the words that were put in are.
pub(crate) type Splice = (Clause, Range<usize>);

impl<'a> From<&'a Clause> for Earlier<'a> {
    fn from(clause: &'a Clause) -> Self {
        Self { wording: &clause.wording, parse: &clause.parse }
    }
}

impl<'a> Splicer<'a> {
    pub fn new(engine: &'a Engine, request: &Request) -> Self {
        Self { engine, request: Request { exact: true, explain: false, alternatives: Vec::new(), ..request.clone() } }
    }

    /// The earlier command with the fragment in it. The same intent is preferred, and then the fewest words lost.
    pub fn substitute(
        &self,
        earlier: Earlier,
        fragment: &Wording,
        accepts: impl Fn(&Splice) -> bool,
        scratch: &mut Scratch,
    ) -> Option<Splice> {
        if !(1..=MOST_FRAGMENT_WORDS).contains(&self.words(fragment).len()) || !self.has_meaning(fragment) {
            return None;
        }
        let mut other_intent = None;
        for gone in self.ranges(earlier) {
            let Some(splice) = self.splice(earlier.wording, gone.clone(), fragment, earlier.parse, scratch) else {
                continue;
            };
            let is_same = splice.0.parse.intent == earlier.parse.intent;
            // Another intent shares the opening words, and has the fragment in place of some others.
            let shares_verb = gone.start > 0 && !gone.is_empty();
            if !self.has_meaning(&earlier.wording.with(gone, &Wording::default()).0) || !accepts(&splice) {
                continue;
            } else if is_same {
                return Some(splice);
            } else if shares_verb && other_intent.is_none() {
                other_intent = Some(splice);
            }
        }
        other_intent
    }

    /// The sentence with its pronoun replaced by as many of the earlier command's words as fit.
    pub fn refer(&self, earlier: Earlier, sentence: &Wording, cue: Cue, scratch: &mut Scratch) -> Option<Splice> {
        let normalised = sentence.sentence(self.engine.locale().language());
        let pronouns = self.engine.locale().phrasebook().find(cue, normalised.text());
        let mut pronouns = pronouns.into_iter().take(2).map(|span| place_of_span(&normalised, span));
        pronouns.find_map(|pronoun| {
            self.has_meaning(&sentence.with(pronoun.clone(), &Wording::default()).0).then_some(())?;
            let referents = self.ranges(earlier).into_iter().rev().map(|range| earlier.wording.part(range));
            let mut referents = referents.filter(|words| self.has_meaning(words));
            referents.find_map(|referent| self.splice(sentence, pronoun.clone(), &referent, earlier.parse, scratch))
        })
    }

    /// The two commands of "turn the lamp | the fan off", where the first lacks its end and the last its start.
    pub fn share_ends(&self, first: &Wording, last: &Wording, scratch: &mut Scratch) -> Option<[Clause; 2]> {
        let (first_words, last_words) = (self.words(first), self.words(last));
        if first_words.len().max(last_words.len()) > MOST_FRAGMENT_WORDS {
            return None;
        }
        let mut join = |start: &Wording, end: &Wording| {
            let joined = self.splice(start, start.len()..start.len(), end, &Parse::default(), scratch);
            joined.map(|(clause, _)| clause)
        };
        let has_own = |words: Wording| self.has_meaning(&words);
        let ends = last_words.iter().skip(1).rev().filter(|word| has_own(last.part(0..word.start)));
        let opening = ends.into_iter().find_map(|word| join(first, &last.part(word.start..last.len())))?;
        let starts = first_words.iter().rev().filter(|word| has_own(first.part(word.start..first.len())));
        let closing = starts.into_iter().find_map(|word| join(&first.part(0..word.start), last))?;
        (opening.parse.intent == closing.parse.intent).then_some([opening, closing])
    }

    /// `None` unless a whole pattern matches, with no slot across a seam and no free text that is new.
    fn splice(
        &self,
        host: &Wording,
        gone: Range<usize>,
        words: &Wording,
        earlier: &Parse,
        scratch: &mut Scratch,
    ) -> Option<Splice> {
        let (wording, put) = host.with(gone, words);
        let mut clause = self.engine.clause(wording, &self.request, scratch);
        let slots = leaves(&clause.parse.slots);
        let crosses = |at: Range<usize>| overlap(&at, &put) && !covers(&put, &at);
        let is_known = |at: &Range<usize>| {
            let words = clause.wording.part(at.clone()).text();
            leaves(&earlier.slots).iter().any(|slot| slot.text.as_deref() == Some(&words))
        };
        let is_sound = clause.footing == Footing::Firm
            && !slots.iter().filter_map(|slot| place(slot)).any(crosses)
            && clause.free.iter().all(|free| is_known(&free.place));
        clause.borrows = true;
        is_sound.then_some((clause, put))
    }

    /// The ranges of whole words that cut no slot, empty ones included: shortest first, and then from the end.
    fn ranges(&self, earlier: Earlier) -> Vec<Range<usize>> {
        let words = self.words(earlier.wording);
        let Some(last) = words.last().filter(|_| words.len() <= MOST_WORDS) else { return Vec::new() };
        let slots: Vec<_> = leaves(&earlier.parse.slots).into_iter().filter_map(place).collect();
        let edges = words.iter().map(|word| word.start).chain([last.end]);
        let edges: Vec<_> = edges.filter(|&at| !slots.iter().any(|slot| slot.start < at && at < slot.end)).collect();
        (0..edges.len()).flat_map(|count| edges.windows(count + 1).rev().map(move |run| run[0]..run[count])).collect()
    }

    fn words(&self, wording: &Wording) -> Vec<Range<usize>> {
        wording.words(self.engine.locale().language())
    }

    /// Whether a clause is only a name. A grammar may read that as "turn it on", but not after "turn off the fan and".
    pub fn is_bare_name(&self, clause: &Clause) -> bool {
        let mut said = clause.parse.slots.iter().filter_map(place);
        let only = said.next().filter(|_| said.next().is_none());
        only.is_some_and(|name| !self.has_meaning(&clause.wording.with(name, &Wording::default()).0))
    }

    /// Whether a listed name, or a value that is no plain number, begins at one of the words.
    pub fn has_name(&self, wording: &Wording) -> bool {
        let (lexicon, mut lattice, mut found) = (self.engine.lexicon(&self.request), Lattice::default(), false);
        lattice.read(&wording.text(), lexicon.locale);
        let kinds = lexicon.schema.readers_in_use.iter();
        let kinds = kinds.filter(|&&kind| Lexicon::spotted_kind(lexicon.schema, kind) != TypeId::NUMBER);
        Words::new(&lattice.sentence).iter().any(|word| {
            for &kind in kinds.clone() {
                lexicon.read_at(kind, &mut lattice, word.span.start as usize, |_, _| found = true);
            }
            found
        })
    }

    /// Whether it has any word but articles and courtesies.
    pub fn has_meaning(&self, wording: &Wording) -> bool {
        let locale = self.engine.locale();
        let sentence = wording.sentence(locale.language());
        let polite = locale.phrasebook().find(Cue::Polite, sentence.text());
        let mut at = 0;
        sentence.text().split(' ').any(|word| {
            let is_polite = polite.iter().any(|span| span.range().contains(&at));
            at += word.len() + 1;
            !word.is_empty() && !is_polite && !locale.words().is_article(word)
        })
    }
}
