//! A second try for a sentence that was not wholly understood, with synonyms in place of words that the grammar lacks.

use std::ops::Range;

use super::wording::{Wording, place};
use super::{Candidate, Engine, Model, Scratch, Text, things};
use crate::frame::{Slot, Sources};
use crate::recognise::input::Input;
use crate::recognise::synonyms::Swaps;
use crate::resolve::{Lexicon, Request};
use crate::text::{Shape, overlap};

const MOST_TRIES: usize = 3;
/// A word has several senses, so a swap must lead to a clear answer.
const LEAST_CONFIDENCE: f32 = 0.5;
/// A rewording is not tried if its intent would still not know more words than this.
const MOST_FOREIGN: usize = 2;
/// Nor is it taken if its pattern lacks more than this.
const MOST_UNEXPLAINED: u8 = 1;

#[derive(Clone, Debug)]
pub(super) struct Rewording {
    pub original: String,
    wording: Wording,
    /// The code points of the original that gave way, each with what stands for it.
    swaps: Vec<(Range<usize>, String)>,
    /// Those whose words these are.
    intents: Vec<u32>,
}

impl Engine {
    /// Replaces the scratch's candidates if the first transcript, reworded, has an answer.
    pub(super) fn reword(&self, lexicon: Lexicon, model: &Model, scratch: &mut Scratch) {
        let rewordings = rewordings(model, lexicon, &scratch.texts[0], &scratch.candidates);
        if rewordings.is_empty() {
            return;
        }
        let as_said = std::mem::take(&mut scratch.candidates);
        let transcript = 1 + as_said.iter().map(|candidate| candidate.transcript).max().unwrap_or(0);
        for rewording in rewordings {
            self.read_reworded(lexicon, model, &rewording, transcript, scratch);
            let decision = model.ranker.decide(self.schema(), &scratch.candidates, false);
            let text = &mut scratch.texts[transcript];
            if decision.answers
                && decision.confidence >= LEAST_CONFIDENCE
                && scratch.candidates[0].unexplained <= MOST_UNEXPLAINED
                && rewording.suits(&scratch.candidates[0], text)
            {
                text.rewording = Some(rewording);
                return;
            }
        }
        scratch.candidates = as_said;
    }

    fn read_reworded(
        &self,
        lexicon: Lexicon,
        model: &Model,
        words: &Rewording,
        transcript: usize,
        scratch: &mut Scratch,
    ) {
        let propose = |lexicon: Lexicon, scratch: &mut Scratch| {
            scratch.candidates.clear();
            self.propose(lexicon, Some(&model.recognisers), &words.wording.text(), (transcript, 0.0), scratch);
        };
        propose(lexicon, scratch);
        // A swapped verb and a wildcard would match anything, so such a reading must pass the guard.
        let is_closed = |found: &Candidate| found.similarity() == 1.0 && found.resolution.all_known();
        if scratch.candidates.iter().any(|found| found.pattern.is_some() && !is_closed(found)) {
            let recognisers = lexicon.request.recognisers - Sources::SINGLE;
            propose(Lexicon { request: &Request { recognisers, ..lexicon.request.clone() }, ..lexicon }, scratch);
        }
        // No pattern has the speaker's own words. Like a filter, a swap speaks for an intent by a word or two.
        for candidate in scratch.candidates.iter_mut().filter(|candidate| candidate.pattern.is_some()) {
            candidate.sources = (candidate.sources - Sources::SINGLE) | Sources::SERIES;
        }
        scratch.candidates.iter_mut().for_each(|candidate| candidate.is_reworded = true);
        model.ranker.rank(self.schema(), &mut scratch.candidates, false);
    }
}

/// Those that leave the fewest words foreign to their intent come first, and then the likelier intents'.
fn rewordings(
    model: &Model,
    lexicon: Lexicon,
    Text { lattice, words, mentions, .. }: &Text,
    as_said: &[Candidate],
) -> Vec<Rewording> {
    let (sentence, recognisers, locale) = (&lattice.sentence, &model.recognisers, lexicon.locale);
    let is_named = |at: usize| mentions.iter().any(|mention| mention.words().contains(&at));
    // A name that stands alone means what it is listed as.
    if sentence.text().is_empty() || (0..words.len()).all(|at| is_named(at) || locale.words().is_filler(words[at].hash))
    {
        return Vec::new();
    }
    let foreign = |intent: u32, swaps: &Swaps| {
        let is_foreign = |at: &usize| {
            words[*at].shape != Shape::Mark
                && !recognisers.tagger.is_familiar(words[*at].hash, intent)
                && !swaps.iter().any(|(swapped, _)| swapped.contains(at))
                && !is_named(*at)
        };
        (0..words.len()).filter(is_foreign).take(MOST_FOREIGN + 1).count()
    };
    let input = Input { sentence, words, mentions, vectors: None };
    let mut swaps = recognisers.synonyms.swaps(input);
    things::add_swaps(recognisers, lexicon, input, &mut swaps);
    let mut ranked: Vec<_> = swaps.iter().map(|(intent, swaps)| (foreign(*intent, swaps), swaps, *intent)).collect();
    ranked.retain(|(foreign, ..)| *foreign <= MOST_FOREIGN);
    let rank = |intent: u32| as_said.iter().take_while(|candidate| candidate.reading.intent.0 != intent).count();
    ranked.sort_by_key(|(foreign, swaps, intent)| (*foreign, swaps.len(), rank(*intent)));
    let mut rewordings = Vec::<Rewording>::new();
    for (_, swaps, intent) in ranked {
        let place = |swapped: &Range<usize>| sentence.code_points(words.source(swapped.clone()));
        let swaps: Vec<_> = swaps.iter().map(|(swapped, instead)| (place(swapped), instead.to_string())).collect();
        if let Some(same) = rewordings.iter_mut().find(|known| known.swaps == swaps) {
            same.intents.push(intent);
        } else if rewordings.len() < MOST_TRIES {
            let (original, wording) = (sentence.original().to_owned(), Wording::swapped(sentence.original(), &swaps));
            rewordings.push(Rewording { original, wording, swaps, intents: vec![intent] });
        }
    }
    rewordings
}

impl Rewording {
    /// Whether the winner is what the words were swapped for, and holds none of them as its free text.
    fn suits(&self, winner: &Candidate, text: &Text) -> bool {
        let is_swapped = |free: Range<usize>| {
            self.origin(free).is_some_and(|free| self.swaps.iter().any(|(swapped, _)| overlap(swapped, &free)))
        };
        let mut free = winner.leaves().filter(|(_, evidence)| !evidence.is_known());
        self.intents.contains(&winner.reading.intent.0)
            && !free.any(|(filler, _)| is_swapped(text.lattice.sentence.code_points(filler.source)))
    }

    /// Where code points of the reworded sentence are in the original.
    pub fn origin(&self, part: Range<usize>) -> Option<Range<usize>> {
        self.wording.origin(part)
    }

    /// Makes slots point at, and quote, the words that were said.
    pub fn restore(&self, slots: &mut [Slot]) {
        self.wording.restore_places(slots);
        self.quote(slots);
    }

    fn quote(&self, slots: &mut [Slot]) {
        for slot in slots {
            slot.text = place(slot).map(|at| self.said(at).into());
            slot.frame.iter_mut().for_each(|frame| self.quote(&mut frame.slots));
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.swaps.iter().map(|(at, instead)| match instead.as_str() {
            "" => format!("passed over \"{}\", which only says again what it is about", self.said(at.clone())),
            _ => format!("took \"{}\" for \"{instead}\"", self.said(at.clone())),
        })
    }

    fn said(&self, at: Range<usize>) -> String {
        self.original.chars().skip(at.start).take(at.len()).collect()
    }
}
