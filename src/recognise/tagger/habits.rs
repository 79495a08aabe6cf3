//! What whole frames tend to look like, which a chain that sees only neighbours cannot learn.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::numeric::mix;
use crate::recognise::input::{Input, Lesson, Tagged, each_leaf, visit};
use crate::text::{Shape, Word};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Habits {
    /// By intent: each slot with the log-probability of its being there never, once and more often.
    counts: Vec<Vec<(u32, [f32; 3])>>,
    /// How often each sequence of slots, and each wording with its slots, was seen.
    seen: FxHashMap<u64, u32>,
    /// By slot: the log-probability of each [`Novelty`], against the likeliest.
    novelty: FxHashMap<u32, [f32; 3]>,
}

/// Slots such as a unit always have a known value, and those such as a title seldom do.
#[derive(Clone, Copy)]
enum Novelty {
    Known,
    /// A listed name or a value of some type.
    Spotted,
    New,
}

impl Novelty {
    fn of(slot: &Tagged, input: Input, is_known: bool) -> usize {
        (match input.mentions.iter().any(|mention| mention.words() == slot.words) {
            true => Self::Spotted,
            false if is_known => Self::Known,
            false => Self::New,
        }) as usize
    }
}

/// How usual a reading is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usualness {
    /// The log-probability of each slot's count, against the likeliest counts.
    pub counts: f32,
    /// The same for how new each slot's value is.
    pub values: f32,
    /// How many training sentences have these slots in this order.
    pub order: u32,
    /// How many have these very words around them.
    pub wording: u32,
}

impl Habits {
    pub fn new(lessons: &[Lesson], intents: u32) -> Self {
        let mut frames = vec![(0.0, Vec::<(u32, [f32; 3])>::new()); intents as usize];
        let mut seen = FxHashMap::default();
        for lesson in lessons {
            let Some(intent) = lesson.intent else { continue };
            each_frame(intent, lesson.slots, |intent, slots| {
                let (total, counts) = &mut frames[intent as usize];
                *total += 1.0;
                for slot in slots.iter().map(|slot| slot.tag.slot) {
                    let at = counts.binary_search_by_key(&slot, |(slot, _)| *slot).unwrap_or_else(|at| {
                        counts.insert(at, (slot, [0.0; 3]));
                        at
                    });
                    let times = times(slots, slot);
                    counts[at].1[times.min(2)] += 1.0 / times as f32;
                }
            });
            each_leaf(lesson.slots, |slot| {
                *seen.entry(value(slot, lesson.input.words)).or_default() += u32::from(!lesson.sampled)
            });
            *seen.entry(order(intent, lesson.slots)).or_default() += 1;
            *seen.entry(wording(intent, lesson.slots, lesson.input.words)).or_default() += 1;
        }
        let log_shares = |total: f32, [_, once, more]: [f32; 3]| {
            let smoothed = [total - once - more + 0.5, once + 0.5, more + 0.1];
            smoothed.map(|count| (count / smoothed.into_iter().fold(0.0, f32::max)).ln())
        };
        let shares = |(total, counts): (f32, Vec<_>)| {
            counts.into_iter().map(|(slot, counts)| (slot, log_shares(total, counts))).collect()
        };
        let mut novelty = FxHashMap::<u32, [f32; 3]>::default();
        for lesson in lessons.iter().filter(|lesson| lesson.intent.is_some()) {
            each_leaf(lesson.slots, |slot| {
                let kind = Novelty::of(slot, lesson.input, seen[&value(slot, lesson.input.words)] > 1);
                novelty.entry(slot.tag.slot).or_insert([1.0, 0.5, 0.5])[kind] += 1.0;
            });
        }
        seen.retain(|_, times| *times > 0);
        for counts in novelty.values_mut() {
            // A value that the slot has had is never a surprise.
            let most = counts.iter().copied().fold(0.0, f32::max);
            *counts = [0.0, (counts[1] / most).ln().max(-1.0), (counts[2] / most).ln()];
        }
        Self { counts: frames.into_iter().map(shares).collect(), seen, novelty }
    }

    pub fn usualness(&self, intent: u32, slots: &[Tagged], input: Input) -> Usualness {
        let (mut counts, mut values, words) = (0.0, 0.0, input.words);
        each_frame(intent, slots, |intent, slots| {
            let known = self.counts.get(intent as usize).into_iter().flatten();
            counts += known.map(|(slot, shares)| shares[times(slots, *slot).min(2)]).sum::<f32>();
        });
        let seen = |key: u64| self.seen.get(&key).copied().unwrap_or_default();
        each_leaf(slots, |slot| {
            let kind = Novelty::of(slot, input, seen(value(slot, words)) > 0);
            values += self.novelty.get(&slot.tag.slot).map_or(0.0, |shares| shares[kind]);
        });
        Usualness { counts, values, order: seen(order(intent, slots)), wording: seen(wording(intent, slots, words)) }
    }
}

fn each_frame(intent: u32, slots: &[Tagged], mut each: impl FnMut(u32, &[Tagged])) {
    each(intent, slots);
    visit(slots, &mut |slot| slot.tag.frame.into_iter().for_each(|frame| each(frame, &slot.slots)));
}

fn value(slot: &Tagged, words: &[Word]) -> u64 {
    words[slot.words.clone()].iter().fold(mix(401, slot.tag.slot.into()), |key, word| mix(key, word.hash))
}

fn times(slots: &[Tagged], slot: u32) -> usize {
    slots.iter().filter(|tagged| tagged.tag.slot == slot).count()
}

fn order(intent: u32, slots: &[Tagged]) -> u64 {
    let mut key = mix(400, intent.into());
    visit(slots, &mut |slot| {
        key = mix(key, u64::from(slot.tag.slot) << 32 | u64::from(slot.tag.frame.unwrap_or(u32::MAX)))
    });
    key
}

fn wording(intent: u32, slots: &[Tagged], words: &[Word]) -> u64 {
    let mut kept: SmallVec<[u64; 32]> =
        words.iter().map(|word| if word.shape == Shape::Mark { 0 } else { word.hash }).collect();
    visit(slots, &mut |slot| {
        if slot.tag.frame.is_none() && !slot.words.is_empty() {
            kept[slot.words.clone()].fill(0);
            kept[slot.words.start] = 1;
        }
    });
    kept.into_iter().filter(|&word| word != 0).fold(order(intent, slots), mix)
}
