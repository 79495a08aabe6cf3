use serde::{Deserialize, Serialize};

/// A score unfolded into its contributions. Parts add up to their parent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Why {
    pub label: String,
    pub amount: f32,
    pub parts: Vec<Why>,
}

impl Why {
    pub fn leaf(label: impl Into<String>, amount: f32) -> Self {
        Self { label: label.into(), amount, parts: Vec::new() }
    }

    pub fn sum(label: impl Into<String>, parts: Vec<Why>) -> Self {
        Self { label: label.into(), amount: parts.iter().map(|part| part.amount).sum(), parts }
    }
}
