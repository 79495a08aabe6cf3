//! Answers for a grammar's author: why a reading won, why a pattern did not match, and what may come next.

mod compare;
mod complete;
mod probe;
mod why_not;

pub use compare::compare;
pub use complete::complete;
pub use why_not::{NearMiss, why_not};
