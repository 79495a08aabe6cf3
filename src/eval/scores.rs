//! Scores of results against labelled sentences.

use serde::Serialize;

use crate::frame::{Label, LabelledFrame};

const BINS: usize = 10;

/// The right frame, the one that was found, and the confidence in that. `None` is "not understood".
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub right: Option<&'a LabelledFrame>,
    pub found: Option<&'a LabelledFrame>,
    pub confidence: f32,
}

/// Rates run from 0 to 1, and are null where there is nothing to count.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    pub rows: usize,
    pub intent_accuracy: Option<f64>,
    /// Over top-level slots, whatever the intent.
    pub slot_f1: Option<f64>,
    pub frame_accuracy: Option<f64>,
    pub semer: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_scope_accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oos_recall: Option<f64>,
    /// The mean gap between confidence and accuracy, over ten bins of confidence.
    pub ece: Option<f64>,
    /// Feng's measures, over meaning items.
    pub item_precision: Option<f64>,
    pub item_recall: Option<f64>,
    pub item_f: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Bin {
    pub rows: usize,
    pub confidence: f64,
    pub accuracy: f64,
}

impl Pair<'_> {
    pub fn has_right_intent(&self) -> bool {
        self.right.map(|frame| &frame.intent) == self.found.map(|frame| &frame.intent)
    }

    pub fn is_right(&self) -> bool {
        items(self.right) == items(self.found)
    }
}

/// A frame as sorted meaning items: its intent, and each slot with its path from the root.
fn items(frame: Option<&LabelledFrame>) -> Vec<String> {
    fn add(frame: &LabelledFrame, path: &str, items: &mut Vec<String>) {
        items.push(format!("{path}/{}", frame.intent));
        for Label { name, start, end, frame, .. } in &frame.slots {
            let item = format!("{path}.{name}@{start}-{end}");
            match frame {
                Some(frame) => add(frame, &item, items),
                None => items.push(item),
            }
        }
    }
    let mut items = Vec::new();
    frame.into_iter().for_each(|frame| add(frame, "", &mut items));
    items.sort();
    items
}

/// What is left of each list once the items that they share are gone.
fn unshared<T: PartialEq>(mut a: Vec<T>, mut b: Vec<T>) -> (Vec<T>, Vec<T>) {
    a.retain(|item| b.iter().position(|other| other == item).map(|at| b.swap_remove(at)).is_none());
    (a, b)
}

fn ratio(part: f64, whole: usize) -> Option<f64> {
    (whole > 0).then(|| (part / whole as f64 * 1e4).round() / 1e4)
}

impl Scores {
    pub fn of(pairs: &[Pair]) -> Self {
        let (mut slots, mut meaning, mut errors) = ([0; 3], [0; 3], 0);
        let tally = |[hits, wanted, found]: &mut [usize; 3], lengths: (usize, usize), missed: usize| {
            (*hits, *wanted, *found) = (*hits + lengths.0 - missed, *wanted + lengths.0, *found + lengths.1);
        };
        for pair in pairs {
            let [right, found]: [Vec<_>; 2] = [pair.right, pair.found].map(|frame| {
                frame.iter().flat_map(|frame| &frame.slots).map(|slot| (&slot.name, slot.start, slot.end)).collect()
            });
            let (lengths, (missed, spurious)) = ((right.len(), found.len()), unshared(right, found));
            tally(&mut slots, lengths, missed.len());
            // A missed and a spurious slot of one name are one substitution.
            let names = |slots: &[(&crate::Name, usize, usize)]| slots.iter().map(|slot| slot.0.clone()).collect();
            errors += missed.len()
                + unshared(names(&missed), names(&spurious)).1.len()
                + usize::from(!pair.has_right_intent());
            let (right, found) = (items(pair.right), items(pair.found));
            tally(&mut meaning, (right.len(), found.len()), unshared(right, found).0.len());
        }
        let share = |among: &dyn Fn(&Pair) -> bool, holds: fn(&Pair) -> bool| {
            ratio(
                pairs.iter().filter(|pair| among(pair) && holds(pair)).count() as f64,
                pairs.iter().filter(|pair| among(pair)).count(),
            )
        };
        let oos_recall = share(&|pair| pair.right.is_none(), |pair| pair.has_right_intent());
        let gaps = reliability(pairs).into_iter().map(|bin| bin.rows as f64 * (bin.confidence - bin.accuracy).abs());
        Self {
            rows: pairs.len(),
            intent_accuracy: share(&|_| true, |pair| pair.has_right_intent()),
            slot_f1: ratio(2.0 * slots[0] as f64, slots[1] + slots[2]),
            frame_accuracy: share(&|_| true, |pair| pair.is_right()),
            semer: ratio(errors as f64, slots[1] + pairs.len()),
            in_scope_accuracy: oos_recall
                .and_then(|_| share(&|pair| pair.right.is_some(), |pair| pair.has_right_intent())),
            oos_recall,
            ece: ratio(gaps.sum(), pairs.len()),
            item_precision: ratio(meaning[0] as f64, meaning[2]),
            item_recall: ratio(meaning[0] as f64, meaning[1]),
            item_f: ratio(2.0 * meaning[0] as f64, meaning[1] + meaning[2]),
        }
    }
}

pub fn reliability(pairs: &[Pair]) -> [Bin; BINS] {
    let mut bins = [Bin::default(); BINS];
    for pair in pairs {
        let bin = &mut bins[((pair.confidence * BINS as f32) as usize).min(BINS - 1)];
        (bin.rows, bin.confidence, bin.accuracy) =
            (bin.rows + 1, bin.confidence + f64::from(pair.confidence), bin.accuracy + f64::from(pair.is_right()));
    }
    bins.map(|bin| Bin {
        confidence: bin.confidence / bin.rows.max(1) as f64,
        accuracy: bin.accuracy / bin.rows.max(1) as f64,
        ..bin
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_slot_is_one_substitution() {
        let frame = |end| LabelledFrame {
            intent: "play".into(),
            slots: vec![Label { name: "song".into(), start: 5, end, ..Label::default() }],
        };
        let (right, moved) = (frame(10), frame(8));
        let pairs = [(&right, 1.0), (&moved, 0.5)].map(|(found, confidence)| Pair {
            right: Some(&right),
            found: Some(found),
            confidence,
        });
        let scores = Scores::of(&pairs);
        let rates = [scores.frame_accuracy, scores.slot_f1, scores.semer, scores.ece, scores.item_f];
        assert_eq!(rates, [0.5, 0.5, 0.25, 0.25, 0.75].map(Some));
    }
}
