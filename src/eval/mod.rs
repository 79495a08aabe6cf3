//! Cases and scores.

mod case;
mod dialog;
mod report;
mod scores;

pub use case::{Case, CaseResult, summary};
pub use dialog::dialog_case;
pub use report::{Confusion, Mistake, Report, Trial};
pub use scores::{Bin, Scores};
