//! Doing the wrong thing is worse than asking: the guesses that are refused whatever their score.

use super::candidate::{Candidate, Refusal};
use super::describe::{USUAL_LIKENESS, Wording, bits};
use crate::rank::Outlook;
use crate::recognise::single::Machine;
use crate::resolve::{Fault, Lexicon, Outcome};
use crate::text::{Sentence, Span, Words};

/// Sentences with more words than this are taken to have several clauses.
const ONE_CLAUSE: usize = 9;

/// Also counts the words that the nearest pattern leaves unexplained.
pub fn refusal(
    machine: &Machine,
    lexicon: Lexicon,
    sentence: &Sentence,
    words: &Words,
    candidate: &mut Candidate,
    wording: Wording,
) -> Option<Refusal> {
    match candidate.resolution.fault {
        None | Some(Fault::Slots | Fault::Unlisted(_) | Fault::Value(_))
            if candidate.is_taught && lexicon.request.only.is_empty() =>
        {
            return None;
        }
        Some(fault) => return Some(Refusal::Fault(fault)),
        None => {}
    }
    let intent = &lexicon.schema[candidate.reading.intent];
    let fit =
        (!intent.blocks.is_empty() && !intent.is_well_taught()).then(|| candidate.resolution.fit.unwrap_or_default());
    // A sentence that opens with a negation is negated, whichever slot takes the word.
    let is_name =
        |slot: usize| candidate.resolution.slots.get(slot).is_some_and(|slot| slot.outcome == Outcome::Listed);
    let opening = if is_name(0) { 0 } else { 0b11 };
    let unaccounted = (wording.free | opening)
        & fit.map_or(wording.foreign, |fit| !fit.explained & if intent.examples > 0 { wording.foreign } else { !0 });
    // Real sentences are long, and a negation in their middle mostly belongs to another clause than the command.
    let middle = if intent.is_well_taught() && words.len() > ONE_CLAUSE { bits(4..words.len() - 3) } else { 0 };
    if let Some(negation) = negation(lexicon, sentence, words, unaccounted & !middle) {
        return Some(Refusal::Negated(negation));
    }
    let fit = fit?;
    let skipped = machine
        .skippable(intent.domain.index(), sentence)
        .into_iter()
        .fold(0, |all, phrase| all | bits(words.touching(phrase)));
    let is_filler =
        |at: usize| lexicon.locale.words().fillers.iter().any(|filler| filler == sentence.slice(words[at].span));
    let meaningful = (0..words.len().min(64))
        .filter(|&at| (wording.free & !skipped) >> at & 1 == 1 && !is_filler(at))
        .fold(0u64, |all, at| all | 1 << at);
    let unexplained = meaningful & !fit.explained;
    candidate.unexplained = unexplained.count_ones().min(4) as u8;
    let explained = meaningful & (fit.explained | if intent.examples > 0 { !wording.foreign } else { 0 });
    // Another verb does no harm to a pattern that is otherwise whole. A word that could name a thing or a place does.
    let before_the_last = 1u64.unbounded_shl(explained.checked_ilog2().unwrap_or(0)) - 1;
    let is_whole = fit.missing == 0 && !fit.has_open_slot() && (unexplained & wording.foreign).count_ones() == 1;
    let strange = unexplained & wording.foreign & !if is_whole { before_the_last & !wording.name_like } else { 0 };
    candidate.is_paraphrase = !fit.has_open_slot() && is_paraphrase(lexicon, &candidate.outlook, strange.count_ones());
    let strange = strange & if candidate.is_paraphrase { wording.name_like | wording.named } else { !0 };
    if strange != 0 || words.len() > 64 {
        return Some(Refusal::Unexplained(words[strange.trailing_zeros() as usize].source));
    }
    let resolved = candidate
        .resolution
        .slots
        .iter()
        .filter(|slot| matches!(slot.outcome, Outcome::Listed | Outcome::Value))
        .count();
    // A wildcard takes any words, so those around it must be the pattern's own.
    let has_strays = (wording.free & !skipped & !fit.explained).count_ones() > 2;
    let is_clear = match intent.examples {
        0 if fit.has_open_slot() => explained != 0 && !fit.is_partial && !has_strays,
        0 => explained != 0 && explained.count_ones() + resolved as u32 > fit.missing,
        _ => explained != 0,
    };
    (!(is_clear || candidate.is_paraphrase) || candidate.resolution.undecided).then_some(Refusal::Vague)
}

/// Whether a pretrained model finds the sentence near enough to the intent's to excuse this many unknown words.
fn is_paraphrase(lexicon: Lexicon, outlook: &Outlook, strange: u32) -> bool {
    let nearness = USUAL_LIKENESS + outlook.likeness + outlook.margin / 4.0 - strange as f32 / 10.0;
    lexicon.thesaurus.is_some_and(|thesaurus| nearness >= thesaurus.encoder.thresholds().paraphrase)
}

/// The first negation that starts at one of these words.
fn negation(lexicon: Lexicon, sentence: &Sentence, words: &Words, among: u64) -> Option<crate::text::Source> {
    let starts =
        words.iter().enumerate().filter(|(at, word)| (*at >= 64 || among >> at & 1 == 1) && !word.span.is_empty());
    starts.map(|(_, word)| word.span.start as usize).find_map(|start| {
        let is_here = |phrase: &&String| {
            sentence.text()[start..].starts_with(phrase.as_str()) && sentence.is_boundary(start + phrase.len())
        };
        lexicon
            .locale
            .words()
            .negations
            .iter()
            .find(is_here)
            .map(|phrase| sentence.source(Span::new(start, start + phrase.len())))
    })
}
