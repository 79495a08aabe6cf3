//! Splits text into a model's pieces, by WordPiece or by SentencePiece's unigram model, as `tokenizer.json` says.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use smol_str::{SmolStr, format_smolstr};

use super::normalise::Normaliser;
use crate::text::Source;

/// How much less likely than the rarest piece an unknown character is, as a logarithm.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub id: u32,
    pub source: Source,
}

pub struct Tokenizer {
    normaliser: Normaliser,
    method: Method,
    ids: FxHashMap<SmolStr, u32>,
    /// In bytes.
    longest: usize,
    unknown: u32,
    /// The pieces that stand before and after a sentence.
    pub brackets: [u32; 2],
}

enum Method {
    WordPiece { prefix: SmolStr, longest_word: usize },
    Unigram { scores: Vec<f64>, unknown_score: f64 },
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    normalizer: &'a RawValue,
    model: Model<'a>,
}

#[derive(Deserialize)]
struct Model<'a> {
    #[serde(rename = "type")]
    kind: Option<SmolStr>,
    #[serde(borrow)]
    vocab: &'a RawValue,
    continuing_subword_prefix: Option<SmolStr>,
    max_input_chars_per_word: Option<usize>,
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| format!("not a tokenizer that sayso can use: {error}"))
}

impl Tokenizer {
    pub fn read(json: &str) -> Result<Self, String> {
        let File { normalizer, model } = parse(json)?;
        let (normaliser, method, ids, special): (_, _, FxHashMap<_, _>, _) = match model {
            Model { continuing_subword_prefix: Some(prefix), max_input_chars_per_word: Some(longest_word), .. } => {
                let (rules, ids) = (parse(normalizer.get())?, parse(model.vocab.get())?);
                (Normaliser::Bert(rules), Method::WordPiece { prefix, longest_word }, ids, ["[UNK]", "[CLS]", "[SEP]"])
            }
            Model { kind: Some(kind), .. } if kind != "Unigram" => {
                return Err(format!("the tokenizer is of type {kind}, not WordPiece or Unigram"));
            }
            _ => {
                let (pieces, scores): (Vec<_>, Vec<_>) =
                    parse::<Vec<(SmolStr, f64)>>(model.vocab.get())?.into_iter().unzip();
                let unknown_score = scores.iter().copied().fold(0.0, f64::min) - UNKNOWN_PENALTY;
                let (map, ids) = (parse(normalizer.get())?, pieces.into_iter().zip(0..).collect());
                (
                    Normaliser::SentencePiece(map),
                    Method::Unigram { scores, unknown_score },
                    ids,
                    ["<unk>", "<s>", "</s>"],
                )
            }
        };
        let [unknown, first, last] =
            special.map(|piece| ids.get(piece).copied().ok_or_else(|| format!("the vocabulary lacks {piece}")));
        let longest = ids.keys().map(|piece| piece.len()).max().unwrap_or(0);
        Ok(Self { normaliser, method, longest, unknown: unknown?, brackets: [first?, last?], ids })
    }

    /// One more than the highest id.
    pub fn size(&self) -> usize {
        self.ids.values().max().map_or(0, |&id| id as usize + 1)
    }

    /// The pieces of a text in order, without the [brackets](Self::brackets).
    pub fn pieces(&self, text: &str) -> Vec<Piece> {
        let (mut pieces, mut cuts) = (Vec::with_capacity(32), Vec::new());
        self.normaliser.runs(text, |run| {
            match &self.method {
                Method::WordPiece { prefix, longest_word } => {
                    if run.text.chars().count() > *longest_word
                        || self.cut_greedily(&run.text, prefix, &mut cuts).is_none()
                    {
                        cuts = vec![(self.unknown, 0..run.text.len())];
                    }
                }
                Method::Unigram { scores, unknown_score } => {
                    self.cut_best(&run.text, scores, *unknown_score, &mut cuts)
                }
            }
            let source = |bytes: Range<usize>| run.sources[bytes.start].join(run.sources[bytes.end - 1]);
            pieces.extend(cuts.drain(..).map(|(id, bytes)| Piece { id, source: source(bytes) }));
        });
        pieces
    }

    /// The ends that a piece which begins at `start` may have.
    fn ends(&self, text: &str, start: usize) -> impl DoubleEndedIterator<Item = usize> {
        (start + 1..=text.len().min(start + self.longest)).filter(|&end| text.is_char_boundary(end))
    }

    fn cut_greedily(&self, text: &str, prefix: &str, cuts: &mut Vec<(u32, Range<usize>)>) -> Option<()> {
        let mut start = 0;
        while start < text.len() {
            let (id, end) = self.ends(text, start).rev().find_map(|end| match start {
                0 => Some((*self.ids.get(&text[..end])?, end)),
                _ => Some((*self.ids.get(&format_smolstr!("{prefix}{}", &text[start..end]))?, end)),
            })?;
            cuts.push((id, start..end));
            start = end;
        }
        Some(())
    }

    fn cut_best(&self, text: &str, scores: &[f64], unknown_score: f64, cuts: &mut Vec<(u32, Range<usize>)>) {
        // For each byte, the best cut that ends there: its score, and its last piece's start and id.
        let mut best: Vec<Option<(f64, usize, u32)>> = vec![None; text.len() + 1];
        for (start, letter) in text.char_indices() {
            let before = best[start].map_or(0.0, |(score, ..)| score);
            for end in self.ends(text, start) {
                let (id, score) = match self.ids.get(&text[start..end]) {
                    Some(&id) => (id, before + scores[id as usize]),
                    None if end == start + letter.len_utf8() => (self.unknown, before + unknown_score),
                    None => continue,
                };
                if best[end].is_none_or(|(known, ..)| score > known) {
                    best[end] = Some((score, start, id));
                }
            }
        }
        let mut end = text.len();
        while let Some((_, start, id)) = best[end] {
            match cuts.last_mut() {
                Some((next, bytes)) if id == self.unknown && *next == id => bytes.start = start,
                _ => cuts.push((id, start..end)),
            }
            end = start;
        }
        cuts.reverse();
    }
}
