//! What `sayso eval` tells: scores by domain and intent, confusions, the worst errors and reliability.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::scores::{Bin, Pair, Scores, reliability};
use super::summary;
use crate::Name;
use crate::engine::{Engine, Scratch};
use crate::explain::compare;
use crate::frame::{Hypothesis, LabelledFrame, LabelledSentence, Parse};
use crate::resolve::Request;
use crate::train::{Corpus, Options, train};

const LISTED: usize = 10;
const OUT_OF_SCOPE: &str = "(out of scope)";

/// One labelled sentence after parsing.
pub struct Trial {
    right: LabelledSentence,
    found: Option<LabelledFrame>,
    confidence: f32,
    mistake: Option<Mistake>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mistake {
    pub text: String,
    pub expected: String,
    pub actual: String,
    pub confidence: f32,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    pub expected: Name,
    pub actual: Name,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub scores: Scores,
    pub domains: BTreeMap<Name, Scores>,
    pub intents: BTreeMap<Name, Scores>,
    pub confusions: Vec<Confusion>,
    /// The most confident first.
    pub errors: Vec<Mistake>,
    pub reliability: Vec<Bin>,
}

impl Trial {
    pub fn run(engine: &Engine, rows: &[(LabelledSentence, Request)]) -> Vec<Self> {
        let run = |scratch: &mut Scratch, (right, request): &(LabelledSentence, Request)| {
            let parse = engine.parse(&right.text, request, scratch);
            let found = parse.intent.as_ref().map(|intent| LabelledFrame::of(intent, &parse.slots));
            let mut trial = Self { right: right.clone(), found, confidence: parse.confidence, mistake: None };
            if !trial.pair().is_right() {
                let reason =
                    reason(right, &engine.parse(&right.text, &Request { explain: true, ..request.clone() }, scratch));
                let expected = super::case::describe_frame(right.frame.as_ref(), &right.text);
                trial.mistake = Some(Mistake {
                    text: right.text.clone(),
                    expected,
                    actual: summary(&parse),
                    confidence: parse.confidence,
                    reason,
                });
            }
            trial
        };
        rows.par_iter().map_init(Scratch::default, run).collect()
    }

    /// Parses each example with a model that was trained on the other folds.
    pub fn cross_validate(
        engine: &Engine,
        corpus: &Corpus,
        options: Options,
        folds: usize,
        request: &Request,
    ) -> Vec<Self> {
        let mut order: Vec<&LabelledSentence> = corpus.examples.iter().collect();
        // Dealing in this order gives every fold its share of every intent.
        order.sort_by_cached_key(|example| {
            (example.frame.as_ref().map(|frame| frame.intent.clone()), crate::text::hash_word(&example.text))
        });
        let fold = |fold: usize| {
            let part = |held_out: bool| {
                order
                    .iter()
                    .enumerate()
                    .filter(move |(index, _)| (index % folds == fold) == held_out)
                    .map(|(_, &example)| example.clone())
            };
            let model =
                train(engine, &Corpus { examples: part(false).collect(), dev: corpus.dev.clone() }, options, &|| {
                    false
                })?;
            Some(Self::run(
                &engine.with_model(model.into()),
                &part(true).map(|example| (example, request.clone())).collect::<Vec<_>>(),
            ))
        };
        (0..folds).filter_map(fold).flatten().collect()
    }

    fn pair(&self) -> Pair<'_> {
        Pair { right: self.right.frame.as_ref(), found: self.found.as_ref(), confidence: self.confidence }
    }
}

fn reason(right: &LabelledSentence, explained: &Parse) -> String {
    let Some(frame) = &right.frame else { return "it was not seen to be out of scope".into() };
    let hypotheses = explained.hypotheses.as_deref().unwrap_or_default();
    let is_right = |found: &LabelledFrame| Pair { right: Some(frame), found: Some(found), confidence: 0.0 }.is_right();
    match hypotheses
        .iter()
        .enumerate()
        .find(|(_, hypothesis)| is_right(&LabelledFrame::of(&hypothesis.intent, &hypothesis.slots)))
    {
        None if hypotheses.iter().all(|hypothesis| hypothesis.intent != frame.intent) => {
            "no recogniser proposed the intent".into()
        }
        None => "no recogniser proposed these slots".into(),
        Some((_, Hypothesis { refused: Some(refusal), .. })) => format!("it was refused: {refusal}"),
        Some((0, _)) => "it came first, but seemed out of scope".into(),
        Some((rank, hypothesis)) => {
            let deciding = compare(&hypotheses[0], hypothesis).into_iter().filter(|part| part.amount > 0.0).take(2);
            let deciding: Vec<String> = deciding.map(|part| format!("{} {:+.1}", part.label, part.amount)).collect();
            format!("it ranked {}; the winner had: {}", rank + 1, deciding.join(", "))
        }
    }
}

impl Report {
    pub fn new(trials: &[Trial]) -> Self {
        let pairs: Vec<Pair> = trials.iter().map(Trial::pair).collect();
        let intent = |frame: Option<&LabelledFrame>| frame.map_or(OUT_OF_SCOPE.into(), |frame| frame.intent.clone());
        let by = |key: &dyn Fn(&Trial) -> Option<Name>| {
            let mut groups = BTreeMap::<Name, Vec<Pair>>::new();
            trials
                .iter()
                .filter_map(|trial| Some((key(trial)?, trial.pair())))
                .for_each(|(key, pair)| groups.entry(key).or_default().push(pair));
            groups.into_iter().map(|(key, pairs)| (key, Scores::of(&pairs))).collect()
        };
        let mut confused = BTreeMap::<(Name, Name), usize>::new();
        pairs
            .iter()
            .filter(|pair| !pair.has_right_intent())
            .for_each(|pair| *confused.entry((intent(pair.right), intent(pair.found))).or_default() += 1);
        let mut confusions: Vec<Confusion> =
            confused.into_iter().map(|((expected, actual), count)| Confusion { expected, actual, count }).collect();
        confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
        confusions.truncate(LISTED);
        let mut errors: Vec<Mistake> = trials.iter().filter_map(|trial| trial.mistake.clone()).collect();
        errors.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        errors.truncate(LISTED);
        let (domains, intents) =
            (by(&|trial| trial.right.domain.clone()), by(&|trial| Some(intent(trial.right.frame.as_ref()))));
        Self {
            scores: Scores::of(&pairs),
            domains,
            intents,
            confusions,
            errors,
            reliability: reliability(&pairs).into(),
        }
    }
}
