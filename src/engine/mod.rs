//! The way of a sentence: propose, resolve, describe, guard, rank, decide and present.

mod cached;
mod candidate;
pub(crate) mod clause;
pub(crate) mod commands;
mod cutter;
mod describe;
pub(crate) mod ellipsis;
mod excuses;
mod guard;
mod guesses;
mod matches;
mod misfit;
mod misleading;
mod model;
mod odds;
mod pool;
mod present;
mod ranking;
mod rewording;
mod things;
mod transcripts;
pub(crate) mod wording;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub(crate) use self::candidate::Candidate;
pub use self::model::Model;
pub(crate) use self::model::{Ranker, Recognisers, lesson_key, sentence_key};
use self::rewording::Rewording;
use crate::catalog::Catalog;
use crate::frame::Parse;
use crate::rank::Gazetteer;
use crate::recognise::input::Mention;
use crate::recognise::single::{self, Machine};
use crate::recognise::vectors::{Encode, Vectors};
use crate::recognise::{bayes, series, tagger};
use crate::resolve::{Lattice, Lexicon, Request, Thesaurus};
use crate::schema::Schema;
use crate::text::{Sentence, Source, Words};
use crate::values::Locale;

/// Longer text is refused at once, in bytes.
pub const LONGEST_SENTENCE: usize = 16 * 1024;

/// What the grammars and examples of a project compile to.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compiled {
    pub schema: Schema,
    pub machine: Machine,
    pub gazetteer: Gazetteer,
}

/// Immutable, cheap to clone, and shared between threads.
#[derive(Clone)]
pub struct Engine {
    compiled: Arc<Compiled>,
    catalogs: Arc<[Catalog]>,
    locale: Arc<Locale>,
    thesaurus: Option<Arc<Thesaurus>>,
    model: Option<Arc<Model>>,
    untrained: Arc<OnceLock<Ranker>>,
}

/// Working memory for one thread. Reusing it makes parsing several times faster.
#[derive(Debug, Default)]
pub struct Scratch {
    /// One for each transcript.
    texts: Vec<Text>,
    machine: single::Scratch,
    tagger: tagger::Scratch,
    sifted: series::Sifted,
    ballot: bayes::Ballot,
    pub(crate) candidates: Vec<Candidate>,
    /// The next text's vectors, where the caller has them already.
    pub(crate) encoded: Option<Vectors>,
}

#[derive(Debug, Default)]
struct Text {
    lattice: Lattice,
    words: Words,
    mentions: Vec<Mention>,
    /// Where these are not the words that were said.
    rewording: Option<Rewording>,
}

impl Text {
    fn as_said(&self) -> &str {
        self.rewording.as_ref().map_or(self.lattice.sentence.original(), |rewording| &rewording.original)
    }

    /// The code points of what was said that a part stands for.
    fn place(&self, part: Source) -> Range<usize> {
        let place = self.lattice.sentence.code_points(part);
        self.rewording.as_ref().and_then(|rewording| rewording.origin(place.clone())).unwrap_or(place)
    }
}

impl Compiled {
    pub fn new(schema: Schema, gazetteer: Gazetteer) -> Self {
        Self { machine: Machine::compile(&schema), schema, gazetteer }
    }
}

impl Engine {
    /// An engine with the single machine alone. `catalogs` are in the order of the schema's.
    pub fn new(compiled: Arc<Compiled>, catalogs: Vec<Catalog>, locale: Arc<Locale>) -> Self {
        Self { compiled, catalogs: catalogs.into(), locale, thesaurus: None, model: None, untrained: Arc::default() }
    }

    /// Adds a pretrained model: before training, and the same one whenever what was trained is used.
    pub fn with_encoder(&self, encoder: Arc<dyn Encode>) -> Self {
        Self { thesaurus: Some(Arc::new(Thesaurus::new(encoder))), ..self.clone() }
    }

    pub(crate) fn encode(&self, sentence: &Sentence, words: &Words) -> Option<Vectors> {
        Some(self.thesaurus.as_ref()?.encoder.encode(sentence, words))
    }

    /// Adds a model that was trained for this engine's schema.
    pub fn with_model(&self, model: Arc<Model>) -> Self {
        Self { model: Some(model), ..self.clone() }
    }

    /// Takes over the model of an earlier version of the project, unless an edit has changed what its ids mean.
    pub fn with_model_of(&self, earlier: &Self) -> Option<Self> {
        let (new, old) = (self.schema(), earlier.schema());
        let intents = |schema: &'_ Schema| {
            schema
                .intents
                .iter()
                .map(|intent| (intent.name.clone(), intent.domain, intent.filters.len()))
                .collect::<Vec<_>>()
        };
        let types = |schema: &'_ Schema| schema.types.iter().map(|kind| kind.name.clone()).collect::<Vec<_>>();
        let fits = new.slots == old.slots
            && new.domains.len() == old.domains.len()
            && intents(new) == intents(old)
            && types(new) == types(old);
        fits.then(|| Self {
            compiled: self.compiled.clone(),
            locale: self.locale.clone(),
            ..earlier.with_catalogs_of(self)
        })
    }

    pub(crate) fn with_catalogs_of(&self, other: &Self) -> Self {
        Self { catalogs: other.catalogs.clone(), ..self.clone() }
    }

    pub(crate) fn thesaurus(&self) -> Option<&Thesaurus> {
        self.thesaurus.as_deref()
    }

    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    pub fn schema(&self) -> &Schema {
        &self.compiled.schema
    }

    pub fn catalogs(&self) -> &[Catalog] {
        &self.catalogs
    }

    pub fn catalog(&self, name: &str) -> Option<&Catalog> {
        self.catalogs.iter().find(|catalog| catalog.name() == name)
    }

    pub fn locale(&self) -> &Locale {
        &self.locale
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        self.model.as_ref()
    }

    pub(crate) fn lexicon<'a>(&'a self, request: &'a Request) -> Lexicon<'a> {
        let (schema, thesaurus) = (self.schema(), self.thesaurus.as_deref());
        Lexicon { schema, catalogs: &self.catalogs, locale: &self.locale, request, thesaurus, hidden: None }
    }

    /// Reads the whole text as one command.
    pub(crate) fn parse_command(&self, text: &str, request: &Request, scratch: &mut Scratch) -> Parse {
        let lexicon = self.lexicon(request);
        let model = self.model.as_deref().filter(|_| !request.exact);
        scratch.candidates.clear();
        for (index, (text, heard)) in transcripts::to_read(text, &request.alternatives, &self.locale).enumerate() {
            self.propose(lexicon, model.map(|model| &model.recognisers), text, (index, heard), scratch);
        }
        let decision = if request.exact {
            ranking::decide_exactly(&mut scratch.candidates)
        } else {
            let ranker = model
                .map_or_else(|| self.untrained.get_or_init(|| Ranker::untrained(self.schema())), |model| &model.ranker);
            ranker.rank(self.schema(), &mut scratch.candidates, request.always_answer);
            let decide =
                |scratch: &Scratch, always_answer| ranker.decide(self.schema(), &scratch.candidates, always_answer);
            let decision = decide(scratch, request.always_answer);
            // A word's known meaning comes before passing over it.
            let is_understood = || {
                let answers = if request.always_answer { decide(scratch, false).answers } else { decision.answers };
                answers && !scratch.candidates[0].is_loose
            };
            match model.filter(|model| model.recognisers.can_reword() && !is_understood()) {
                Some(model) => {
                    self.reword(lexicon, model, scratch);
                    decide(scratch, request.always_answer)
                }
                None => decision,
            }
        };
        present::parse(lexicon, text, &decision, scratch)
    }

    /// Adds one transcript's candidates to the scratch, with their features.
    pub(crate) fn propose(
        &self,
        lexicon: Lexicon,
        recognisers: Option<&Recognisers>,
        text: &str,
        (transcript, heard): (usize, f32),
        scratch: &mut Scratch,
    ) {
        if scratch.texts.len() <= transcript {
            scratch.texts.resize_with(transcript + 1, Text::default);
        }
        let Text { lattice, rewording, .. } = &mut scratch.texts[transcript];
        *rewording = None;
        lattice.read(if text.len() > LONGEST_SENTENCE { "" } else { text }, lexicon.locale);
        if lattice.sentence.text().is_empty() {
            return;
        }
        let first = scratch.candidates.len();
        matches::propose(&self.compiled.machine, lexicon, lattice, &mut scratch.machine, &mut scratch.candidates);
        if !lexicon.request.exact {
            guesses::propose(self, lexicon, recognisers, transcript, first, scratch);
        }
        scratch.candidates[first..].iter_mut().for_each(|candidate| candidate.heard_as(transcript, heard));
    }
}
