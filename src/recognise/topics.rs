//! What each intent is about, in a pretrained model's vectors: tells another word for that thing from an unknown name.
//!
//! To an intent about the volume, "the speakers" adds nothing, but "the attic" is a place that it does not know.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::input::{Lesson, each_leaf, is_outside};
use crate::Name;
use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;
use crate::values::SmallWords;

/// A share of a word's uses, or of an intent's sentences. Roughened samples stay below it.
const OFTEN: f32 = 0.06;
const FEWEST_USES: f32 = 3.0;
/// A slot's names are summed up by at most this many, and only if there are at least so many.
const NAMES: (usize, usize) = (48, 3);
/// How much nearer to a thing than to any kind of name a word must be.
const LEAD_AS_NO_NAME: f32 = 0.03;
const LEAD_AS_A_THING: f32 = 0.1;
/// The share of the least cosine that a word needs with the further of two things.
const EACH_SHARE: f32 = 0.75;
/// From this cosine on, two centres are of one thing.
const SAME_THING: f32 = 0.97;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Topics {
    /// The words for what the intents are about, sorted.
    things: Vec<Name>,
    /// A row for each: the centre of that word and its synonyms.
    centres: Matrix,
    /// By intent.
    about: BTreeMap<u32, About>,
    /// A row for each slot that takes listed names: their centre.
    names: Matrix,
}

/// Indices of things.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct About {
    own: Vec<usize>,
    /// Those of all intents with its subject: the "music" of "pause the music" tells what has a volume.
    shared: BTreeSet<usize>,
}

/// How near a word is to each thing, and to the nearest kind of name.
pub struct Nearness<'a> {
    topics: &'a Topics,
    things: Vec<f32>,
    name: f32,
}

#[derive(Default)]
struct Uses {
    by_intent: BTreeMap<u32, f32>,
    as_a_noun: f32,
}

/// What learning needs to know beside the sentences.
pub struct Subjects<'a> {
    pub small: &'a SmallWords,
    pub vector: &'a (dyn Fn(&str) -> Arc<[f32]> + Sync),
    /// The intents that are about the same things as this one, itself included.
    pub kin: &'a dyn Fn(u32) -> Vec<u32>,
    /// Whether a slot of an intent takes listed names.
    pub is_listed: &'a dyn Fn(u32, u32) -> bool,
}

impl Topics {
    pub fn learn(lessons: &[Lesson], subjects: &Subjects) -> Self {
        let (things, mut about) = (things(lessons, subjects.small), BTreeMap::<u32, About>::new());
        for (thing, intents) in things.values().enumerate() {
            for &intent in intents {
                about.entry(intent).or_default().own.push(thing);
                (subjects.kin)(intent)
                    .into_iter()
                    .for_each(|kin| _ = about.entry(kin).or_default().shared.insert(thing));
            }
        }
        let families = things.keys().map(|&thing| subjects.small.words_for(thing).chain([thing]).collect()).collect();
        Self {
            things: things.keys().map(Name::new).collect(),
            centres: centres(families, subjects.vector),
            about,
            names: centres(names(lessons, subjects), subjects.vector),
        }
    }

    pub fn intents(&self) -> impl Iterator<Item = u32> {
        self.about.keys().copied()
    }

    pub fn is_thing(&self, word: &str) -> bool {
        self.find(word).is_some()
    }

    pub fn is_about(&self, intent: u32, word: &str) -> bool {
        self.find(word).zip(self.about.get(&intent)).is_some_and(|(thing, about)| about.shared.contains(&thing))
    }

    fn find(&self, word: &str) -> Option<usize> {
        self.things.binary_search_by(|thing| thing.as_str().cmp(word)).ok()
    }

    pub fn nearness(&self, word: &[f32]) -> Nearness<'_> {
        let cosines = |rows: &Matrix| (0..rows.height()).map(|row| lanes::dot(rows.row(row), word)).collect::<Vec<_>>();
        Nearness {
            topics: self,
            things: cosines(&self.centres),
            name: cosines(&self.names).into_iter().fold(0.0, f32::max),
        }
    }
}

impl<'a> Nearness<'a> {
    /// The cosine to the nearest thing that the intent is about.
    fn to(&self, intent: u32) -> f32 {
        let shared = self.topics.about.get(&intent).into_iter().flat_map(|about| &about.shared);
        shared.map(|&thing| self.things[thing]).fold(0.0, f32::max)
    }

    /// Whether it is more like what the intent is about than like any name.
    pub fn is_no_name(&self, intent: u32) -> bool {
        self.to(intent) > self.name + LEAD_AS_NO_NAME
    }

    /// The intent's own word for the thing, if this is another one for it.
    ///
    /// "Tea" is as near to "coffee" as any synonym. So the word must also be near a different thing that only the
    /// intent's siblings have, as "speakers" is to both "volume" and "music".
    pub fn stands_for(&self, intent: u32, least: f32) -> Option<&'a str> {
        let (Topics { things, centres, about, .. }, cosine) = (self.topics, |thing: &usize| self.things[*thing]);
        let about = about.get(&intent)?;
        let own = about.own.iter().max_by(|a, b| cosine(a).total_cmp(&cosine(b)))?;
        let is_near = |thing: &usize| cosine(thing) >= EACH_SHARE * least;
        let is_another = |thing: &&usize| {
            !about.own.contains(thing) && lanes::dot(centres.row(**thing), centres.row(*own)) < SAME_THING
        };
        let is_of_both = is_near(own) && about.shared.iter().filter(is_another).any(is_near);
        (is_of_both && self.to(intent) >= least.max(self.name + LEAD_AS_A_THING)).then(|| things[*own].as_str())
    }
}

/// The words outside slots that often stand alone after an article, each with the intents that often have it.
fn things<'a>(lessons: &'a [Lesson], small: &SmallWords) -> BTreeMap<&'a str, Vec<u32>> {
    let (mut words, mut sentences) = (BTreeMap::<&str, Uses>::new(), BTreeMap::<u32, f32>::new());
    for (Lesson { input, slots, .. }, intent) in lessons.iter().filter_map(|it| Some((it, it.intent?))) {
        let is_meaningful =
            |at: usize| input.words.get(at).is_some_and(|word| !small.is_filler(word.hash)) && is_outside(slots, at);
        *sentences.entry(intent).or_default() += 1.0;
        for at in (0..input.words.len()).filter(|&at| is_meaningful(at)) {
            let uses = words.entry(input.spelling(at)).or_default();
            *uses.by_intent.entry(intent).or_default() += 1.0;
            uses.as_a_noun += f32::from(at > 0 && small.is_article(input.spelling(at - 1)) && !is_meaningful(at + 1));
        }
    }
    words.retain(|_, uses| uses.as_a_noun >= (OFTEN * uses.by_intent.values().sum::<f32>()).max(FEWEST_USES));
    let owners = |uses: Uses| {
        uses.by_intent
            .into_iter()
            .filter(|(intent, times)| *times >= OFTEN * sentences[intent])
            .map(|(id, _)| id)
            .collect()
    };
    words.into_iter().map(|(word, uses)| (word, owners(uses))).collect()
}

/// For each slot, some of the listed names that fill it.
fn names<'a>(lessons: &'a [Lesson], subjects: &Subjects) -> Vec<BTreeSet<&'a str>> {
    let mut names = BTreeMap::<u32, BTreeSet<&str>>::new();
    for (Lesson { input, slots, .. }, intent) in lessons.iter().filter_map(|it| Some((it, it.intent?))) {
        each_leaf(slots, |slot| {
            let known = names.entry(slot.tag.slot).or_default();
            let is_spotted = input.mentions.iter().any(|mention| mention.words() == slot.words);
            if known.len() < NAMES.0 && is_spotted && (subjects.is_listed)(intent, slot.tag.slot) {
                let [first, last] = [slot.words.start, slot.words.end - 1].map(|at| input.words[at].span);
                known.insert(&input.sentence.text()[first.range().start..last.range().end]);
            }
        });
    }
    names.into_values().filter(|names| names.len() >= NAMES.1).collect()
}

fn centres(groups: Vec<BTreeSet<&str>>, vector: &(dyn Fn(&str) -> Arc<[f32]> + Sync)) -> Matrix {
    let groups: Vec<Vec<_>> = groups.par_iter().map(|texts| texts.iter().map(|text| vector(text)).collect()).collect();
    let mut centres = Matrix::zeros(groups.len(), groups.iter().flatten().next().map_or(0, |first| first.len()));
    for (row, vectors) in groups.iter().enumerate() {
        vectors.iter().for_each(|vector| lanes::add(centres.row_mut(row), vector));
        lanes::normalise(centres.row_mut(row));
    }
    centres
}
