//! Feng's naive Bayes recogniser: every word votes for the meaning items that it was seen with.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::input::{Input, Lesson, Tagged};
use super::items::{Item, Paths};
use crate::numeric::{Rows, RowsBuilder, lanes, mix};
use crate::text::Shape;

const EDGE: u64 = 1;
/// Stands for the words that training saw once or never.
const RARE: u64 = 2;
/// The weights of the unigram, bigram and trigram estimates.
const BLEND: [f32; 3] = [0.2, 0.3, 0.5];
/// An item whose vote is less than this share of the one before it lies below the first large gap.
const GAP: f32 = 0.5;

/// Which of Feng's three estimates scores an item `m` for a word `w`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Estimate {
    /// P(m)·P(w | m, history)
    #[default]
    Joint,
    /// P(w | m, history)
    Likelihood,
    /// P(m | w), from plain counts.
    Posterior,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bayes {
    /// For each n-gram, its votes: for the intents, then for "in no slot", then for the paths.
    votes: Rows,
    intents: usize,
    paths: Paths,
    /// By intent.
    allowed: Vec<Vec<u32>>,
}

/// The votes of one sentence.
#[derive(Debug, Default)]
pub struct Ballot {
    tokens: Vec<(u64, Range<usize>)>,
    /// A row for each token.
    votes: Vec<f32>,
    totals: Vec<f32>,
    items: Vec<(Item, f32)>,
    pub intent: Option<u32>,
}

/// An n-gram in training, with the n-gram one word shorter, and how often it went with each column.
struct Gram {
    order: usize,
    history: u64,
    shorter: u64,
    counts: SmallVec<[(u32, u32); 2]>,
}

impl Bayes {
    pub fn train(lessons: &[Lesson], intents: u32, estimate: Estimate) -> Self {
        let mut bayes =
            Self { intents: intents as usize, allowed: vec![Vec::new(); intents as usize], ..Self::default() };
        let (mut tokens, mut seen) = (Vec::new(), FxHashMap::<u64, u32>::default());
        for lesson in lessons {
            tokenise(lesson.input, &mut tokens);
            tokens.iter().for_each(|(token, _)| *seen.entry(*token).or_default() += 1);
        }
        let (mut grams, mut histories) = (FxHashMap::<u64, Gram>::default(), FxHashMap::<(u64, u32), u32>::default());
        let mut priors = FxHashMap::<u32, u32>::default();
        for (lesson, intent) in lessons.iter().filter_map(|lesson| Some((lesson, lesson.intent?))) {
            let items = bayes.paths.flatten(lesson.slots);
            bayes.allowed[intent as usize].extend(items.iter().map(|item| item.path));
            tokenise(lesson.input, &mut tokens);
            let mut history = [EDGE; 2];
            for (token, words) in &tokens {
                let token = if seen[token] > 1 { *token } else { RARE };
                let holder = items.iter().find(|item| item.words.contains(&words.start));
                let (keys, pasts) = (gram_keys(history, token), [EDGE, history[1], mix(history[0], history[1])]);
                for column in [intent, intents + holder.map_or(0, |item| 1 + item.path)] {
                    *priors.entry(column).or_default() += 1;
                    for order in 0..if estimate == Estimate::Posterior { 1 } else { 3 } {
                        let (history, shorter) = (mix(order as u64, pasts[order]), keys[order.saturating_sub(1)]);
                        let gram = grams.entry(keys[order]).or_insert(Gram {
                            order,
                            history,
                            shorter,
                            counts: SmallVec::new(),
                        });
                        match gram.counts.iter_mut().find(|(known, _)| *known == column) {
                            Some((_, count)) => *count += 1,
                            None => gram.counts.push((column, 1)),
                        }
                        *histories.entry((history, column)).or_default() += 1;
                    }
                }
                history = [history[1], token];
            }
        }
        for allowed in &mut bayes.allowed {
            allowed.sort_unstable();
            allowed.dedup();
        }

        let score = |gram: &Gram, column: u32| {
            let backoff = std::iter::successors(Some(gram), |gram| (gram.order > 0).then(|| &grams[&gram.shorter]));
            let count = |gram: &Gram| {
                gram.counts.iter().find(|(known, _)| *known == column).map_or(0.0, |(_, count)| *count as f32)
            };
            let likelihood: f32 = backoff
                .map(|gram| BLEND[gram.order] * count(gram) / (1 + histories[&(gram.history, column)]) as f32)
                .sum();
            match estimate {
                Estimate::Joint => priors[&column] as f32 * likelihood,
                Estimate::Likelihood => likelihood,
                Estimate::Posterior => count(gram),
            }
        };
        let (mut rows, mut scores) =
            (RowsBuilder::new(lanes::padded(bayes.intents + 1 + bayes.paths.len())), Vec::new());
        for (&key, gram) in grams
            .iter()
            .filter(|(_, gram)| gram.order == 0 || gram.counts.iter().map(|(_, count)| count).sum::<u32>() > 2)
        {
            scores.clear();
            scores.extend(gram.counts.iter().map(|&(column, _)| (column, score(gram, column))));
            // Intents compete with intents, and slots with slots.
            let totals = [false, true].map(|slots| {
                scores.iter().filter(|(column, _)| (*column >= intents) == slots).map(|(_, score)| score).sum::<f32>()
            });
            rows.push(
                key,
                scores.iter().map(|&(column, score)| (column as usize, score / totals[usize::from(column >= intents)])),
                0.01,
            );
        }
        Self { votes: rows.finish(), ..bayes }
    }

    pub fn vote(&self, input: Input, ballot: &mut Ballot) {
        let width = self.votes.width();
        tokenise(input, &mut ballot.tokens);
        ballot.votes.clear();
        ballot.votes.resize(ballot.tokens.len() * width, 0.0);
        ballot.totals.clear();
        ballot.totals.resize(lanes::padded(self.intents), 0.0);
        let mut history = [EDGE; 2];
        for ((token, _), votes) in ballot.tokens.iter().zip(ballot.votes.chunks_mut(width)) {
            let token = if self.votes.find(gram_keys(history, *token)[0]).is_some() { *token } else { RARE };
            gram_keys(history, token).into_iter().rev().any(|key| self.votes.add(key, 1.0, votes));
            lanes::add(&mut ballot.totals, votes);
            history = [history[1], token];
        }
        let intents = (0..).zip(&ballot.totals[..self.intents]).filter(|(_, votes)| **votes > 0.0);
        ballot.intent = intents.max_by(|a, b| a.1.total_cmp(b.1)).map(|(intent, _)| intent);
    }

    /// The slots of [`Ballot::intent`], without those whose words `contradicted` rules out.
    pub fn slots(&self, ballot: &mut Ballot, contradicted: impl Fn(&Range<usize>) -> bool) -> Vec<Tagged> {
        let Ballot { tokens, votes, items, intent, .. } = ballot;
        let allowed = intent.map_or(&[][..], |intent| &self.allowed[intent as usize]);
        items.clear();
        for ((_, words), votes) in tokens.iter().zip(votes.chunks(self.votes.width())) {
            let (outside, votes) = (votes[self.intents], &votes[self.intents + 1..]);
            let best = allowed.iter().map(|&path| (path, votes[path as usize])).max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((path, vote)) = best.filter(|(_, vote)| *vote > outside) else { continue };
            match items.last_mut() {
                Some((last, most)) if last.path == path && last.words.end == words.start => {
                    (last.words.end, *most) = (words.end, vote.max(*most))
                }
                _ => items.push((Item { path, words: words.clone() }, vote)),
            }
        }
        let mut ranked: SmallVec<[f32; 16]> = items.iter().map(|(_, vote)| *vote).collect();
        ranked.sort_by(|a, b| b.total_cmp(a));
        let floor = ranked.windows(2).find(|pair| pair[1] < GAP * pair[0]).map_or(0.0, |pair| pair[0]);
        let kept = items.drain(..).filter(|(item, vote)| *vote >= floor && !contradicted(&item.words));
        self.paths.restore(&kept.map(|(item, _)| item).collect::<SmallVec<[_; 8]>>())
    }
}

impl Ballot {
    /// The share of all votes that an intent got.
    pub fn share(&self, intent: u32) -> f32 {
        self.totals.get(intent as usize).map_or(0.0, |votes| votes / self.tokens.len().max(1) as f32)
    }
}

fn gram_keys(history: [u64; 2], token: u64) -> [u64; 3] {
    let unigram = mix(500, token);
    let bigram = mix(unigram, history[1]);
    [unigram, bigram, mix(bigram, history[0])]
}

/// Words, but for names and values of several words or with digits, which become one token of their type.
fn tokenise(input: Input, tokens: &mut Vec<(u64, Range<usize>)>) {
    tokens.clear();
    let mut mentions = input.longest_mentions().peekable();
    let mut at = 0;
    while let Some(word) = input.words.get(at) {
        while mentions.next_if(|mention| mention.words().start < at).is_some() {}
        let here = mentions.peek().filter(|mention| mention.words().start == at);
        let typed = here.filter(|mention| mention.words().len() > 1 || word.shape == Shape::Digits);
        let (token, end) =
            typed.map_or((word.hash, at + 1), |mention| (mix(501, mention.kind.into()), mention.words().end));
        tokens.extend((typed.is_some() || word.shape != Shape::Mark).then_some((token, at..end)));
        at = end;
    }
}
