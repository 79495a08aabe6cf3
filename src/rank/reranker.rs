//! One linear reranker for each domain, and the map that makes their scores comparable.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::descent::fit;
use super::features::{Columns, Feature, General};
use super::loss::{self, Terms, Verdict};
use super::matching::Matching;
use crate::frame::Why;

/// How strongly shared and particular weights are held near the priors, and then near those of all domains.
const COMMON_PULLS: (f32, f32) = (2.0, 20.0);
const DOMAIN_PULLS: (f32, f32) = (200.0, 50.0);

/// Which of Wang's steps are taken. Each includes those before it, but for the two ways of matching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ranking {
    /// General scores only.
    Baseline,
    /// Entity-resolution features.
    Er,
    /// The loss term against slots with no match.
    NoMatch,
    Regression,
    #[default]
    YeoJohnson,
}

/// A hypothesis for a sentence that its recognisers did not train on.
#[derive(Clone, Debug)]
pub struct Judged {
    pub domain: usize,
    pub features: Vec<(Feature, f32)>,
    pub verdict: Verdict,
}

/// All domains' hypotheses for one sentence, grouped by domain.
#[derive(Clone, Debug)]
pub struct Contest {
    pub entries: Vec<Judged>,
    pub weight: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rerankers {
    columns: Columns,
    domains: Vec<Reranker>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Reranker {
    weights: Vec<f32>,
    matching: Matching,
}

/// One domain's hypotheses for one sentence, and how much the sentence counts.
type List<'a> = (&'a [Judged], f32);

impl Rerankers {
    /// With no contests, every domain has the prior weights.
    pub fn train(columns: Columns, domains: usize, contests: &[Contest], ranking: Ranking) -> Self {
        let mut lists = vec![Vec::<List>::new(); domains];
        for contest in contests {
            for list in contest.entries.chunk_by(|a, b| a.domain == b.domain) {
                lists[list[0].domain].push((list, contest.weight));
            }
        }
        let looks_up = |lists: &[List]| lists.iter().flat_map(|(list, _)| *list).any(Judged::looks_up);
        let needs_baseline = match ranking {
            Ranking::Er | Ranking::NoMatch => false,
            _ => ranking == Ranking::Baseline || lists.iter().any(|lists| looks_up(lists)),
        };
        let (baseline, resolving) = rayon::join(
            || needs_baseline.then(|| Trainer { columns, lookups: false }.common_start(contests)),
            || (ranking != Ranking::Baseline).then(|| Trainer { columns, lookups: true }.common_start(contests)),
        );
        let domains = lists.par_iter().map(|lists| {
            let baseline =
                || Some(Trainer { columns, lookups: false }.domain(baseline.as_ref()?, lists, Terms::WITHOUT_NO_MATCH));
            let Some(start) = &resolving else {
                return Reranker { weights: baseline().unwrap_or_default(), matching: Matching::Identity };
            };
            let terms = if ranking == Ranking::Er { Terms::WITHOUT_NO_MATCH } else { Terms::WANG };
            let weights = Trainer { columns, lookups: true }.domain(start, lists, terms);
            let matching = looks_up(lists).then(baseline).flatten().map_or(Matching::Identity, |baseline| {
                let entries = lists.iter().flat_map(|(list, _)| *list);
                let pairs: Vec<_> = entries
                    .map(|entry| (columns.score(&weights, &entry.features), columns.score(&baseline, &entry.features)))
                    .collect();
                if ranking == Ranking::Regression {
                    Matching::regression(&pairs)
                } else {
                    Matching::yeo_johnson(&pairs)
                }
            });
            Reranker { weights, matching }
        });
        Self { columns, domains: domains.collect() }
    }

    pub fn score(&self, domain: usize, features: &[(Feature, f32)]) -> f32 {
        self.columns.score(&self.domains[domain].weights, features)
    }

    pub fn matching(&self, domain: usize) -> &Matching {
        &self.domains[domain].matching
    }

    /// One feature's share of a score.
    pub fn part(&self, domain: usize, feature: Feature, value: f32) -> Why {
        let label = match feature {
            Feature::General(general) => general.label(),
            Feature::Intent(_) => "this intent's base score",
            Feature::Lookup { what, .. } => what.label(),
        };
        Why::leaf(label, self.columns.weight(&self.domains[domain].weights, feature) * value)
    }
}

impl Judged {
    fn looks_up(&self) -> bool {
        self.features.iter().any(|(feature, _)| matches!(feature, Feature::Lookup { .. }))
    }
}

#[derive(Clone, Copy)]
struct Trainer {
    columns: Columns,
    /// Without them, this trains Wang's baseline.
    lookups: bool,
}

impl Trainer {
    /// The weights that every domain starts from. Most domains have too few sentences to find them alone.
    fn common_start(self, contests: &[Contest]) -> Vec<f32> {
        let mut priors = self.columns.priors();
        priors
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| self.is_fixed(*index))
            .for_each(|(index, weight)| *weight *= f32::from(index == General::Heard as usize));
        let lists: Vec<List> = contests.iter().map(|contest| (&contest.entries[..], contest.weight)).collect();
        self.fit(&priors, COMMON_PULLS, &lists, |scores, verdicts, slopes| {
            loss::listwise(scores, verdicts, slopes);
        })
    }

    fn domain(self, start: &[f32], lists: &[List], terms: Terms) -> Vec<f32> {
        self.fit(start, DOMAIN_PULLS, lists, |scores, verdicts, slopes| {
            loss::wang(scores, verdicts, terms, slopes);
            loss::listwise(scores, verdicts, slopes);
        })
    }

    fn is_fixed(self, index: usize) -> bool {
        !self.lookups && self.columns.is_lookup(index)
    }

    /// `pulls` hold the shared and the particular weights near `start`.
    fn fit(
        self,
        start: &[f32],
        pulls: (f32, f32),
        lists: &[List],
        add_slopes: impl Fn(&[f32], &[Verdict], &mut [f32]),
    ) -> Vec<f32> {
        let pull = |index: usize| match (self.is_fixed(index), self.columns.is_particular(index)) {
            (true, _) => f32::INFINITY,
            (false, particular) => {
                if particular {
                    pulls.1
                } else {
                    pulls.0
                }
            }
        };
        let (mut scores, mut verdicts, mut by_score) = (Vec::new(), Vec::new(), Vec::new());
        fit(start, pull, lists, |&(list, weight), weights, slopes| {
            scores.clear();
            scores.extend(list.iter().map(|entry| self.columns.score(weights, &entry.features)));
            verdicts.clear();
            verdicts.extend(list.iter().map(|entry| entry.verdict));
            by_score.clear();
            by_score.resize(list.len(), 0.0);
            add_slopes(&scores, &verdicts, &mut by_score);
            for (entry, slope) in list.iter().zip(&by_score) {
                for &(feature, value) in &entry.features {
                    self.columns.of(feature, |index| slopes[index] += weight * slope * value);
                }
            }
        })
    }
}
