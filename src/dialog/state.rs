//! All that a dialog remembers between turns.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::command::Command;
use crate::engine::Engine;
use crate::engine::commands::MOST_COMMANDS;
use crate::resolve::Request;

/// How long a question or a finished command is remembered.
const LIFETIME_SECONDS: u64 = 300;

/// A small value that the caller may store and send back. What no longer fits the project is forgotten.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// One sentence's commands, of which some wait for an answer. None is done until all can be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) pending: Vec<Command>,
    /// What a follow-up may lean on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) last: Vec<Command>,
    /// Whether the pending commands correct the last ones.
    pub(super) corrects: bool,
    /// How many turns in a row were not understood.
    pub(super) misses: u8,
    /// When a turn was last understood, in Unix seconds.
    pub(super) at: i64,
}

impl State {
    /// Whether a question waits for its answer.
    pub fn awaits_answer(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Forgets everything if any of it is too old or does not fit, and says why.
    pub(super) fn expire(&mut self, engine: &Engine, request: &Request) -> Option<&'static str> {
        let mut commands = self.pending.iter().chain(&self.last).peekable();
        commands.peek()?;
        let is_small = self.pending.len().max(self.last.len()) <= MOST_COMMANDS;
        let reason = if request.now.timestamp().as_second().abs_diff(self.at) > LIFETIME_SECONDS {
            "the earlier turns have expired"
        } else if !(is_small && commands.all(|command| command.fits(engine, request))) {
            "the earlier turns no longer fit the project"
        } else {
            return None;
        };
        *self = Self::default();
        Some(reason)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, commands) = match (&self.pending[..], &self.last[..]) {
            ([], []) => return f.write_str("no context"),
            ([], last) => ("after", last),
            (pending, _) => ("pending", pending),
        };
        write!(f, "{label}: {}", commands.iter().map(Command::to_string).collect::<Vec<_>>().join("; "))
    }
}
