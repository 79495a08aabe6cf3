//! A few typical sentence vectors for each class. A sentence that is like none of them is probably off topic.

use serde::{Deserialize, Serialize};

use super::Syllabus;
use crate::numeric::lanes;
use crate::numeric::matrix::Matrix;
use crate::recognise::input::Lesson;

const MOST_PROTOTYPES: usize = 16;
const ROUNDS: usize = 4;

/// By class, with a row for each prototype.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prototypes(Vec<Matrix>);

impl Prototypes {
    pub fn new(lessons: &[Lesson], syllabus: &Syllabus) -> Self {
        let mut by_class = vec![Vec::new(); syllabus.classes()];
        for lesson in lessons {
            by_class[syllabus.class(lesson)].extend(lesson.input.vectors.map(|vectors| &vectors.sentence[..]));
        }
        Self(by_class.iter().map(|sentences| cluster(sentences)).collect())
    }

    /// The cosine of the class's nearest prototype.
    pub fn likeness(&self, class: usize, sentence: &[f32]) -> Option<f32> {
        Some(nearest(self.0.get(class)?, sentence)?.1)
    }
}

fn nearest(centres: &Matrix, sentence: &[f32]) -> Option<(usize, f32)> {
    (0..centres.height()).map(|row| (row, lanes::dot(centres.row(row), sentence))).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The centres that k-means finds.
fn cluster(sentences: &[&[f32]]) -> Matrix {
    let Some(width) = sentences.first().map(|sentence| sentence.len()) else { return Matrix::default() };
    let count = sentences.len().isqrt().min(MOST_PROTOTYPES);
    let mut centres = Matrix::zeros(0, width);
    (0..count).for_each(|index| centres.push(sentences[index * sentences.len() / count]));
    for _ in 0..ROUNDS {
        let mut sums = Matrix::zeros(count, width);
        for sentence in sentences {
            lanes::add(sums.row_mut(nearest(&centres, sentence).map_or(0, |(row, _)| row)), sentence);
        }
        (0..count).for_each(|row| lanes::normalise(sums.row_mut(row)));
        centres = sums;
    }
    centres
}
