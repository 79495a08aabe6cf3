//! A dialog: questions, choices, confirmations and follow-ups, over a state that the caller holds.
//!
//! ```
//! # use sayso::{dialog, engine::{Engine, Scratch}, resolve::Request};
//! # fn talk(engine: &Engine) {
//! let (mut state, request, mut scratch) = (dialog::State::default(), Request::default(), Scratch::default());
//! for text in ["set a timer", "ten minutes"] {
//!     println!("{}", dialog::turn(engine, &mut state, text, &request, &mut scratch).reply);
//! }
//! # }
//! ```

mod amend;
mod amount;
mod answer;
mod check;
mod choice;
mod clash;
mod clock;
mod command;
mod fill;
mod follow;
mod hearing;
mod reply;
mod spoken;
mod state;
mod talk;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::check::check;
pub use self::reply::hassil_template;
pub use self::state::State;
use crate::engine::{Engine, Scratch};
use crate::frame::Parse;
use crate::resolve::Request;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The frames are to be carried out.
    Done,
    /// A slot is missing.
    Ask,
    Choose,
    Confirm,
    /// There is nothing to do and no question: the words were not understood, or they cancelled.
    #[default]
    Unknown,
}

/// The dialog's answer to one sentence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub status: Status,
    pub reply: String,
    /// Empty unless done. Each has its own text, with any words that earlier turns gave it.
    pub frames: Vec<Parse>,
    /// The frames take the place of the last ones that were done, as after "no, make that medium".
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub corrects: bool,
    /// What the context contributed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Status {
    /// Whether the reply is a question.
    pub fn awaits_answer(self) -> bool {
        matches!(self, Self::Ask | Self::Choose | Self::Confirm)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Answers a sentence, and moves the state on. Context expires by `request.now`.
pub fn turn(engine: &Engine, state: &mut State, text: &str, request: &Request, scratch: &mut Scratch) -> Turn {
    talk::Talk::new(engine, request, scratch).turn(state, text)
}
