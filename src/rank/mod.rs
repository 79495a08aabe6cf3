//! Ranking hypotheses with entity resolution, after Wang et al., and turning ranks into confidences.

mod confidence;
mod descent;
mod features;
mod gazetteer;
mod loss;
mod matching;
mod reranker;

pub use confidence::{Confidence, Outcome, Outlook, Truth};
pub use features::{Columns, Feature, General, Lookup};
pub use gazetteer::{Cached, CachedSlot, Gazetteer};
pub use loss::Verdict;
pub use reranker::{Contest, Judged, Ranking, Rerankers};
