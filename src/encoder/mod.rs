//! Pretrained sentence encoders of the BERT family, run on the processor.

mod bert;
mod normalise;
mod tensors;
mod tokenizer;

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::bert::{Bert, Config};
use self::tensors::{Tensors, floats};
use self::tokenizer::{Piece, Tokenizer};
use crate::diagnostic::{Diagnostic, Origin};
use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;
use crate::recognise::vectors::{Encode, Thresholds, Vectors};
use crate::text::{Sentence, Word};

/// The files of a model, in the order in which [`Encoder::read`] takes them.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// How much of a model is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only its table of word vectors.
    Words,
    /// All its layers.
    Sentence,
}

pub struct Encoder {
    tokenizer: Tokenizer,
    width: usize,
    /// A vector for each piece, left in the file because few are ever read.
    table: Bytes,
    bert: Option<Bert>,
    fingerprint: u64,
}

impl Encoder {
    /// `name` is for messages, and `files` holds the contents of [`FILES`].
    pub fn read(name: &str, files: &[Bytes; 3], depth: Depth) -> Result<Self, Diagnostic> {
        let blame = |file: usize| {
            move |message: String| {
                Diagnostic::error(Origin::file(format!("{name}/{}", FILES[file])), message)
                    .with_help("set encoder_model to a BERT model, such as sentence-transformers/all-MiniLM-L6-v2")
            }
        };
        let text = |file: usize| str::from_utf8(&files[file]).map_err(|error| error.to_string());
        let config = text(0).and_then(Config::read).map_err(blame(0))?;
        let tokenizer = text(1).and_then(Tokenizer::read).map_err(blame(1))?;
        if tokenizer.size() > config.vocab_size {
            return Err(blame(1)("the tokenizer has more pieces than the model".into()));
        }
        let (tensors, width) = (Tensors::new(&files[2]).map_err(blame(2))?, config.hidden_size);
        let table =
            tensors.bytes("embeddings.word_embeddings.weight", &[config.vocab_size, width]).map_err(blame(2))?;
        let bert = (depth == Depth::Sentence).then(|| Bert::read(&config, &tensors)).transpose().map_err(blame(2))?;
        // Other weights differ everywhere, so a sample tells them apart without reading the whole file.
        let weights = files[2].chunks(4096).step_by(1024);
        let fingerprint =
            [&*files[0], &*files[1]].into_iter().chain(weights).fold(0, |seed, part| xxh3_64_with_seed(part, seed));
        Ok(Self { tokenizer, width, table, bert, fingerprint })
    }

    /// Differs between models, and between versions of one.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The ids that the model reads for a text.
    pub fn token_ids(&self, text: &str) -> Vec<u32> {
        self.bracketed(&self.tokenizer.pieces(text)).collect()
    }

    fn bracketed(&self, pieces: &[Piece]) -> impl Iterator<Item = u32> {
        let [first, last] = self.tokenizer.brackets;
        [first].into_iter().chain(pieces.iter().map(|piece| piece.id)).chain([last])
    }

    fn look_up(&self, ids: impl Iterator<Item = u32>, count: usize) -> Matrix {
        let (mut states, size) = (Matrix::zeros(count, self.width), self.width * size_of::<f32>());
        for (row, id) in ids.enumerate() {
            let vector = floats(&self.table[id as usize * size..][..size]);
            states.row_mut(row).iter_mut().zip(vector).for_each(|(cell, value)| *cell = value);
        }
        states
    }

    /// A vector for each piece. `total` gains the sum that makes the sentence's vector.
    fn states(&self, pieces: &[Piece], total: &mut [f32]) -> Matrix {
        let mut add_up = |states: &Matrix| (0..states.height()).for_each(|row| lanes::add(total, states.row(row)));
        let Some(bert) = &self.bert else {
            let states = self.look_up(pieces.iter().map(|piece| piece.id), pieces.len());
            add_up(&states);
            return states;
        };
        let mut all = Matrix::zeros(0, self.width);
        for window in pieces.chunks(bert.window() - 2) {
            let mut states = self.look_up(self.bracketed(window), window.len() + 2);
            let mut local = bert.run(&mut states);
            add_up(&states);
            all.push(local.rows_mut(1..window.len() + 1));
        }
        all
    }
}

impl Encode for Encoder {
    fn encode(&self, sentence: &Sentence, words: &[Word]) -> Vectors {
        let pieces = self.tokenizer.pieces(sentence.original());
        let (sentence, wording) = (vec![0.0; self.width], vec![0.0; self.bert.as_ref().map_or(0, |_| self.width)]);
        let mut vectors = Vectors { words: Matrix::zeros(words.len(), self.width), sentence, wording };
        let states = self.states(&pieces, &mut vectors.sentence);
        lanes::normalise(&mut vectors.sentence);
        if self.bert.is_some() {
            (0..states.height()).for_each(|piece| lanes::add(&mut vectors.wording, states.row(piece)));
            lanes::normalise(&mut vectors.wording);
        }
        for (index, word) in words.iter().enumerate() {
            let first = pieces.partition_point(|piece| piece.source.end <= word.source.start);
            let end = pieces.partition_point(|piece| piece.source.start < word.source.end);
            let vector = vectors.words.row_mut(index);
            (first..end).for_each(|piece| lanes::add(vector, states.row(piece)));
            lanes::normalise(vector);
        }
        vectors
    }

    fn thresholds(&self) -> Thresholds {
        match self.bert {
            Some(_) => Thresholds { synonym: 0.8, topic: 0.62, paraphrase: 0.56 },
            None => Thresholds { synonym: 0.6, topic: 0.40, paraphrase: 0.72 },
        }
    }
}
