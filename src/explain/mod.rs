//! Answers for a grammar's author: why a reading won, why a pattern did not match, and what may come next.

mod compare;
mod complete;
mod coverage;
mod lints;
mod probe;
mod verdict;
mod why_not;

pub use compare::compare;
pub use complete::complete;
pub use coverage::Coverage;
pub use lints::lints;
pub use verdict::{Verdict, why};
pub use why_not::{NearMiss, why_not};
