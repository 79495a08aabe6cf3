//! The statistical parser: a classifier for the intent, and one CRF for the slots of all intents.

mod adagrad;
mod chart;
mod classifier;
mod crf;
mod cues;
mod exercise;
mod habits;
mod intent_features;
mod labeller;
mod layout;
mod learn_intents;
mod learn_network;
mod learn_slots;
mod marginals;
mod memory;
mod nbest;
mod network;
mod phrasing;
mod prototypes;
mod scaling;
mod scores;
#[cfg(test)]
mod tests;
mod unfold;
mod word_features;

use super::input::{Input, Lesson, Tagged};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::classifier::Classifier;
use self::cues::Cues;
use self::habits::Habits;
pub use self::habits::Usualness;
use self::labeller::Labeller;
use self::memory::Memory;
use self::network::Network;
use self::phrasing::Phrasing;
use self::prototypes::Prototypes;

/// What training needs to know beside the sentences.
pub struct Syllabus<'a> {
    pub intents: u32,
    /// The types that a slot of an intent takes.
    pub types: &'a (dyn Fn(u32, u32) -> SmallVec<[u32; 2]> + Sync),
    /// The hashes of the language's function words.
    pub small_words: &'a [u64],
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Syllabus<'_> {
    /// One for each intent, then one for "out of scope".
    fn classes(&self) -> usize {
        self.intents as usize + 1
    }

    fn class(&self, lesson: &Lesson) -> usize {
        lesson.intent.unwrap_or(self.intents) as usize
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tagger {
    memory: Memory,
    habits: Habits,
    phrasing: Phrasing,
    classifier: Classifier,
    labeller: Labeller,
    /// Only if the lessons had vectors.
    network: Option<Network>,
    prototypes: Prototypes,
}

#[derive(Debug, Default)]
pub struct Scratch {
    cues: Cues,
    classifier: classifier::Scratch,
    labeller: labeller::Scratch,
    network: network::Pass,
}

impl Tagger {
    /// Returns `None` if it was cancelled.
    pub fn train(lessons: &[Lesson], syllabus: &Syllabus) -> Option<Self> {
        let memory = Memory::new(lessons, syllabus.small_words);
        let (labeller, classifier) = rayon::join(
            || learn_slots::learn(lessons, &memory, syllabus),
            || learn_intents::learn(lessons, &memory, syllabus),
        );
        let (labeller, network) = labeller?;
        Some(Self {
            memory,
            habits: Habits::new(lessons, syllabus.intents),
            phrasing: Phrasing::new(lessons),
            classifier: classifier?,
            labeller,
            network,
            prototypes: Prototypes::new(lessons, syllabus),
        })
    }

    /// Whether a word is a small one, or training saw it with this intent.
    pub fn is_familiar(&self, word: u64, intent: u32) -> bool {
        self.memory.is_familiar(word, intent)
    }

    /// Scores the intents of a sentence that has at least one word.
    pub fn read<'a>(&'a self, input: Input<'a>, scratch: &'a mut Scratch) -> Tagging<'a> {
        scratch.cues.read(&self.memory, input, None);
        self.classifier.score(input, &scratch.cues, &mut scratch.classifier);
        if let Some((network, vectors)) = self.network.as_ref().zip(input.vectors) {
            network.read(vectors, &mut scratch.network);
            scratch.network.adjust(&mut scratch.classifier.margins);
        }
        Tagging { tagger: self, input, scratch, words_scored: false, weighed: None }
    }
}

/// One sentence under the tagger. Slots are worked out only for the intents that are asked about.
pub struct Tagging<'a> {
    tagger: &'a Tagger,
    input: Input<'a>,
    scratch: &'a mut Scratch,
    words_scored: bool,
    weighed: Option<u32>,
}

impl Tagging<'_> {
    /// For each intent, then for "out of scope". Above zero speaks for it, and -1 or less clearly against.
    pub fn margins(&self) -> &[f32] {
        &self.scratch.classifier.margins
    }

    /// With a pretrained model: the cosine between the sentence and the nearest typical sentence of an intent.
    pub fn likeness(&self, intent: u32) -> Option<f32> {
        self.tagger.prototypes.likeness(intent as usize, &self.input.vectors?.sentence)
    }

    /// What each word gave to an intent's margin.
    pub fn votes(&self, intent: u32) -> Vec<f32> {
        self.tagger.classifier.votes(intent as usize, self.input, &self.scratch.cues, &self.scratch.classifier)
    }

    /// Gives an intent's readings with their probabilities, best first, while `each` wants more and they have at
    /// least `beam` times the best one's.
    pub fn readings(&mut self, intent: u32, beam: f32, mut each: impl FnMut(Vec<Tagged>, f32) -> bool) {
        if self.weigh(intent) {
            self.tagger.labeller.readings(intent, beam, &mut self.scratch.labeller, each);
        } else {
            each(Vec::new(), 1.0);
        }
    }

    /// The probability of these slots, given the intent.
    pub fn probability(&mut self, intent: u32, slots: &[Tagged]) -> f32 {
        if self.weigh(intent) {
            self.tagger.labeller.probability(intent, slots, &self.scratch.labeller)
        } else {
            f32::from(slots.is_empty())
        }
    }

    pub fn usualness(&self, intent: u32, slots: &[Tagged]) -> Usualness {
        self.tagger.habits.usualness(intent, slots, self.input)
    }

    /// How much likelier the words are under this reading than under none, as a logarithm.
    pub fn surplus(&self, intent: u32, slots: &[Tagged]) -> f32 {
        self.tagger.phrasing.surplus(intent, slots, self.input)
    }

    /// How many of these words are not everyday wording.
    pub fn distinctive(&self, words: std::ops::Range<usize>) -> usize {
        self.scratch.cues.words[words].iter().filter(|word| !word.is_wording()).count()
    }

    /// Whether training saw a word at all, and whether with this intent.
    pub fn knows(&self, word: usize, intent: u32) -> (bool, bool) {
        let known = self.scratch.cues.words[word];
        (known.seen > 0 || known.small, self.tagger.is_familiar(self.input.words[word].hash, intent))
    }

    /// Tells whether the intent has slots at all.
    fn weigh(&mut self, intent: u32) -> bool {
        let (labeller, Scratch { cues, labeller: scratch, network: pass, .. }) =
            (&self.tagger.labeller, &mut *self.scratch);
        if !labeller.has_slots(intent) {
            return false;
        }
        if !std::mem::replace(&mut self.words_scored, true) {
            let network = self.tagger.network.as_ref().filter(|_| self.input.vectors.is_some());
            labeller.read(self.input, cues, network.map(|network| network.score_words(pass)), scratch);
        }
        if self.weighed.replace(intent) != Some(intent) {
            labeller.weigh(intent, cues, scratch);
        }
        true
    }
}
