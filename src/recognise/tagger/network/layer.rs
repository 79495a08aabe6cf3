//! A linear layer, and its training by Adam.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::numeric::lanes::{self, vectorised};
use crate::numeric::matrix::{Matrix, STRIP};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub weights: Matrix,
    pub bias: Vec<f32>,
}

impl Layer {
    /// The outputs are padded to whole strips. `gain` is their spread for inputs with a spread of one.
    pub fn random(inputs: usize, outputs: usize, gain: f32, rng: &mut Rng) -> Self {
        let mut weights = Matrix::zeros(inputs, outputs.next_multiple_of(STRIP));
        let reach = gain * (3.0 / inputs as f32).sqrt();
        weights.cells_mut().fill_with(|| reach * (2.0 * rng.f32() - 1.0));
        Self { bias: vec![0.0; weights.width()], weights }
    }

    pub fn apply(&self, input: &Matrix, output: &mut Matrix) {
        output.repeat(input.height(), &self.bias);
        self.weights.multiply(input.view(), output.cells_mut());
    }

    /// Adds to `input_slopes` what follows for them from the slopes of the outputs.
    pub fn pass_back(&self, slopes: &Matrix, input_slopes: &mut Matrix) {
        let mut turned = Matrix::default();
        self.weights.transpose_into(&mut turned);
        turned.multiply(slopes.view(), input_slopes.cells_mut());
    }
}

/// Adam's running averages for one layer: the weights' and then the bias's.
#[derive(Default)]
pub struct Adam {
    gradient: Matrix,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn descend(&mut self, layer: &mut Layer, input: &Matrix, slopes: &Matrix, rate: f32) {
        let Self { gradient, means, squares, steps } = self;
        let inputs = layer.weights.height();
        gradient.reset(inputs + 1, layer.bias.len());
        slopes.multiply(input.view().transposed(), gradient.cells_mut());
        means.resize(gradient.cells().len(), 0.0);
        squares.resize(gradient.cells().len(), 0.0);
        *steps += 1;
        let rate = rate * (1.0 - SQUARE_DECAY.powi(*steps)).sqrt() / (1.0 - MEAN_DECAY.powi(*steps));
        vectorised(
            #[inline(always)]
            || {
                (0..slopes.height()).for_each(|row| lanes::add(gradient.row_mut(inputs), slopes.row(row)));
                // The tiny terms keep idle averages from becoming denormal, which is slow.
                lanes::zip(means, gradient.cells(), |mean, slope| mean + (1.0 - MEAN_DECAY) * (slope - mean) + 1e-20);
                lanes::zip(squares, gradient.cells(), |square, slope| {
                    square + (1.0 - SQUARE_DECAY) * (slope * slope - square) + 1e-10
                });
                let step = |weight: f32, mean: f32, square: f32| weight - rate * mean / square.sqrt();
                let count = layer.weights.cells().len();
                lanes::zip2(layer.weights.cells_mut(), means, squares, step);
                lanes::zip2(&mut layer.bias, &means[count..], &squares[count..], step);
            },
        );
    }
}
