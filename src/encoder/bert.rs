//! BERT's forward pass.

use serde::Deserialize;

use super::tensors::Tensors;
use crate::numeric::lanes::{self, LANES, bounded_exp, vectorised};
use crate::numeric::matrix::{Matrix, STRIP, Strips};

/// Sentence encoders are trained on no more pieces than this.
const LONGEST_WINDOW: usize = 128;

#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
    hidden_act: String,
}

impl Config {
    pub fn read(json: &str) -> Result<Self, String> {
        let file: serde_json::Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        if file["model_type"] != "bert" {
            return Err(format!("the model's type is {}, not \"bert\"", file["model_type"]));
        }
        let config = Self::deserialize(file).map_err(|error| error.to_string())?;
        let fits = |size: usize, step: usize| size > 0 && size.is_multiple_of(step);
        let usable = fits(config.hidden_size, STRIP)
            && fits(config.intermediate_size, STRIP)
            && fits(config.hidden_size, config.num_attention_heads.saturating_mul(LANES))
            && config.max_position_embeddings > 2
            && config.type_vocab_size > 0
            && config.hidden_act == "gelu";
        usable.then_some(config).ok_or_else(|| "the model's sizes or activation are not those of a usual BERT".into())
    }
}

pub struct Bert {
    heads: usize,
    /// With the first segment's vector added.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values side by side.
    attention: Linear,
    merge: Linear,
    merge_norm: Norm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: Norm,
}

struct Linear {
    weights: Strips,
    bias: Vec<f32>,
}

struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn read(config: &Config, tensors: &Tensors) -> Result<Self, String> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let norm = |name: &str| {
            let [scale, shift] =
                ["weight", "bias"].map(|part| tensors.read(&format!("{name}.LayerNorm.{part}"), &[width]));
            Ok::<_, String>(Norm { scale: scale?, shift: shift?, epsilon: config.layer_norm_eps })
        };
        let layer = |index: usize| {
            let linear = |names: &[&str], inputs: usize, outputs: usize| {
                let (mut columns, mut bias) = (Vec::new(), Vec::new());
                for name in names {
                    columns.extend(tensors.read(&format!("encoder.layer.{index}.{name}.weight"), &[outputs, inputs])?);
                    bias.extend(tensors.read(&format!("encoder.layer.{index}.{name}.bias"), &[outputs])?);
                }
                Ok::<_, String>(Linear { weights: Strips::from_columns(&columns, inputs), bias })
            };
            Ok(Layer {
                attention: linear(
                    &["attention.self.query", "attention.self.key", "attention.self.value"],
                    width,
                    width,
                )?,
                merge: linear(&["attention.output.dense"], width, width)?,
                merge_norm: norm(&format!("encoder.layer.{index}.attention.output"))?,
                widen: linear(&["intermediate.dense"], width, wide)?,
                narrow: linear(&["output.dense"], wide, width)?,
                narrow_norm: norm(&format!("encoder.layer.{index}.output"))?,
            })
        };
        let mut positions =
            tensors.read("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?;
        let segments = tensors.read("embeddings.token_type_embeddings.weight", &[config.type_vocab_size, width])?;
        positions.truncate(LONGEST_WINDOW * width);
        positions.chunks_mut(width).for_each(|position| lanes::add(position, &segments));
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Result<_, String>>()?;
        Ok(Self { heads: config.num_attention_heads, positions, norm: norm("embeddings")?, layers })
    }

    /// The most pieces that it reads at once.
    pub fn window(&self) -> usize {
        self.positions.len() / self.norm.scale.len()
    }

    /// Turns the vectors of pieces on their own into the last layer's. Returns those from two thirds of the way,
    /// which tag slots better: a sentence encoder's last layers make all its words alike.
    pub fn run(&self, states: &mut Matrix) -> Matrix {
        let mut local = states.clone();
        let (mut wide, mut mixed, mut change) = (Matrix::default(), Matrix::default(), Matrix::default());
        self.norm.add_and_apply(states, &self.positions);
        for (depth, layer) in (1..).zip(&self.layers) {
            layer.attention.apply(states, &mut wide);
            attend(&wide, self.heads, &mut mixed);
            layer.merge.apply(&mixed, &mut change);
            layer.merge_norm.add_and_apply(states, change.cells());
            layer.widen.apply(states, &mut wide);
            vectorised(
                #[inline(always)]
                || wide.cells_mut().iter_mut().for_each(|cell| *cell = gelu(*cell)),
            );
            layer.narrow.apply(&wide, &mut change);
            layer.narrow_norm.add_and_apply(states, change.cells());
            if depth == (2 * self.layers.len()).div_ceil(3) {
                local.clone_from(states);
            }
        }
        local
    }
}

impl Linear {
    fn apply(&self, input: &Matrix, output: &mut Matrix) {
        output.repeat(input.height(), &self.bias);
        self.weights.multiply(input.view(), output.cells_mut());
    }
}

impl Norm {
    fn add_and_apply(&self, states: &mut Matrix, change: &[f32]) {
        let width = self.scale.len();
        let evenly = vec![1.0 / width as f32; width];
        vectorised(
            #[inline(always)]
            || {
                lanes::add(states.cells_mut(), change);
                for row in states.cells_mut().chunks_mut(width) {
                    let mean = lanes::dot(row, &evenly);
                    lanes::map(row, |value| value - mean);
                    let factor = (lanes::dot(row, row) / width as f32 + self.epsilon).sqrt().recip();
                    lanes::zip2(row, &self.scale, &self.shift, |value, scale, shift| value * factor * scale + shift);
                }
            },
        );
    }
}

fn attend(projected: &Matrix, heads: usize, mixed: &mut Matrix) {
    let (pieces, width) = (projected.height(), projected.width() / 3);
    let (size, mut shares) = (width / heads, vec![0.0; lanes::padded(pieces)]);
    let sharpness = (size as f32).sqrt().recip();
    mixed.reset(pieces, width);
    vectorised(
        #[inline(always)]
        || {
            for (piece, head) in (0..pieces).flat_map(|piece| (0..heads).map(move |head| (piece, head))) {
                let part = |piece: usize, part: usize| &projected.row(piece)[part * width + head * size..][..size];
                let mut peak = f32::MIN;
                for (other, share) in shares[..pieces].iter_mut().enumerate() {
                    *share = lanes::dot(part(piece, 0), part(other, 1)) * sharpness;
                    peak = lanes::larger(peak, *share);
                }
                lanes::map(&mut shares, |share| bounded_exp(share - peak));
                let (total, sums) = (shares[..pieces].iter().sum::<f32>(), &mut mixed.row_mut(piece)[head * size..]);
                for (other, share) in shares[..pieces].iter().enumerate() {
                    lanes::add_scaled(sums, part(other, 2), share / total);
                }
            }
        },
    );
}

/// With the error function of Abramowitz and Stegun, 7.1.26.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    0.5 * (x + x.abs() * (1.0 - series * bounded_exp(-z * z)))
}
