//! Cases and scores.

mod case;

pub use case::{Case, CaseResult, run_cases, summary};
