//! One turn: what a sentence does to the state, and what is said back.

use minijinja::context;

use super::command::{Command, Need, SURE};
use super::hearing::Heard;
use super::reply::Voice;
use super::{State, Status, Turn};
use crate::engine::commands::Commands;
use crate::engine::ellipsis::Splicer;
use crate::engine::wording::Wording;
use crate::engine::{Engine, LONGEST_SENTENCE, Scratch};
use crate::resolve::Request;
use crate::values::Stock;

/// How often a question is repeated, and how many strange sentences the context outlives.
const MOST_MISSES: u8 = 2;

pub(super) struct Talk<'a> {
    pub engine: &'a Engine,
    pub request: Request,
    pub scratch: &'a mut Scratch,
    pub splicer: Splicer<'a>,
    pub voice: Voice<'a>,
    pub notes: Vec<String>,
}

/// What a sentence turned out to be.
pub(super) enum Move {
    /// The command that was asked about is now the first of these. The others came with the answer.
    Answer(Vec<Command>),
    Start {
        commands: Vec<Command>,
        corrects: bool,
    },
    Cancel,
    Partly(String),
    Miss,
}

impl<'a> Talk<'a> {
    pub fn new(engine: &'a Engine, request: &Request, scratch: &'a mut Scratch) -> Self {
        let (splicer, voice) = (Splicer::new(engine, request), Voice::new(engine, request));
        // Close readings are found among the hypotheses.
        let request = Request { explain: true, ..request.clone() };
        Self { engine, request, scratch, splicer, voice, notes: Vec::new() }
    }

    pub fn turn(mut self, state: &mut State, text: &str) -> Turn {
        self.notes.extend(state.expire(self.engine, &self.request).map(str::to_owned));
        let text = if text.len() > LONGEST_SENTENCE { "" } else { text };
        let (heard, said) =
            (Heard::new(text, self.engine.locale()), self.engine.commands(text, &self.request, self.scratch));
        // The other transcripts are of the whole sentence, not of the parts that are parsed from here on.
        self.request.alternatives.clear();
        let question = self.question(state);
        let made = match question {
            Some((index, need)) => self.answer(&state.pending[index], need, &state.last, &heard, said),
            None => {
                state.pending.clear();
                self.start(&state.last, &heard, said)
            }
        };
        let turn = match (made, question) {
            (Move::Answer(mut commands), Some((index, _))) => {
                self.notes.push(format!("answers the question about \"{}\"", state.pending[index].frame.text));
                let further = commands.split_off(1);
                state.pending.splice(index..=index, commands);
                state.pending.extend(further);
                self.advance(state)
            }
            (Move::Start { commands, corrects }, _) => {
                self.notes.extend(state.pending.iter().map(|dropped| format!("dropped \"{}\"", dropped.frame.text)));
                (state.pending, state.corrects) = (commands, corrects && question.is_none() && !state.last.is_empty());
                self.advance(state)
            }
            (Move::Cancel, _) => {
                *state = State::default();
                self.stock(Stock::Cancelled, context! {})
            }
            (Move::Partly(part), _) => {
                state.pending.clear();
                self.stock(Stock::Partly, context! { part })
            }
            (Move::Miss | Move::Answer(_), _) => self.miss(state),
        };
        Turn { notes: self.notes, ..turn }
    }

    /// The first pending command that needs something. The state does not hold the question, so it cannot be stale.
    fn question(&self, state: &State) -> Option<(usize, Need<'a>)> {
        state.pending.iter().enumerate().find_map(|(index, command)| Some((index, command.need(self.engine)?)))
    }

    /// A sentence that answers no question. A pattern of the project comes before any of the dialog's own words.
    pub fn start(&mut self, last: &[Command], heard: &Heard, said: Commands) -> Move {
        if is_sure(&said) {
            return self.take(said, false);
        }
        let corrects = heard.corrects();
        let leans = (corrects || heard.carries_on()) && !heard.core.is_empty();
        let core = Some(&heard.core).filter(|_| leans && !heard.may_negate);
        let rest = core.map(|core| self.commands(core)).filter(is_sure);
        let is_bare = matches!(&rest, Some(Commands::One(clause)) if self.splicer.is_bare_name(clause));
        if let Some(rest) = rest.filter(|_| !is_bare || last.is_empty()) {
            return self.take(rest, corrects);
        }
        if let Some(commands) = self.refer(last, &heard.whole).or_else(|| self.refer(last, core?)) {
            return Move::Start { commands, corrects };
        }
        if heard.cancels() && !is_confident(&said) {
            return Move::Cancel;
        }
        let is_strange = matches!(&said, Commands::One(clause) if !clause.is_understood());
        let varied = last.iter().rev().filter(|_| leans).find_map(|earlier| self.vary(earlier, heard));
        match varied.or_else(|| self.replace_text(last.last().filter(|_| is_strange)?, core?)) {
            Some(command) => Move::Start { commands: vec![command], corrects },
            None => self.take(said, false),
        }
    }

    pub fn commands(&mut self, words: &Wording) -> Commands {
        self.engine.commands(&words.text(), &self.request, self.scratch)
    }

    fn take(&mut self, said: Commands, corrects: bool) -> Move {
        let clauses = match said {
            Commands::One(clause) if clause.is_understood() => vec![*clause],
            Commands::One(_) => return Move::Miss,
            Commands::Several(clauses) => clauses,
            Commands::Partly(part) => return Move::Partly(part),
        };
        let borrowers = clauses.iter().filter(|clause| clause.borrows);
        self.notes.extend(borrowers.map(|clause| format!("one part is read as \"{}\"", clause.parse.text)));
        Move::Start {
            commands: clauses.into_iter().map(|clause| Command::new(self.engine, clause)).collect(),
            corrects,
        }
    }

    /// Asks the next question, or finishes.
    fn advance(&mut self, state: &mut State) -> Turn {
        (state.misses, state.at) = (0, self.request.now.timestamp().as_second());
        if let Some((index, need)) = self.question(state) {
            return self.ask(&state.pending[index], need);
        }
        state.last = std::mem::take(&mut state.pending);
        state.last.iter_mut().for_each(|command| (command.is_doubtful, command.is_confirmed) = (false, false));
        let mut replies: Vec<_> = state.last.iter().map(|command| self.voice.reply(command, &mut self.notes)).collect();
        replies.dedup();
        let frames = state.last.iter().map(Command::result).collect();
        Turn {
            status: Status::Done,
            reply: replies.join(" "),
            frames,
            corrects: std::mem::take(&mut state.corrects),
            ..Turn::default()
        }
    }

    fn ask(&mut self, command: &Command, need: Need) -> Turn {
        let (status, reply) = match need {
            Need::Reading | Need::Entity(_) => {
                let options: Vec<_> = self.choices(command, need).into_iter().map(|choice| choice.label).collect();
                (Status::Choose, capitalised(&self.voice.stock(Stock::Choose, context! { options })))
            }
            Need::Slot(slot) => (Status::Ask, self.voice.question(command, slot, &mut self.notes)),
            Need::Confirmation => {
                let stock = if command.is_doubtful { Stock::Doubt } else { Stock::Confirm };
                (
                    Status::Confirm,
                    self.voice.stock(
                        stock,
                        context! { command => self.describe(command), text => command.frame.text.as_str() },
                    ),
                )
            }
        };
        Turn { status, reply, ..Turn::default() }
    }

    fn miss(&mut self, state: &mut State) -> Turn {
        let question = self.question(state);
        state.misses = state.misses.saturating_add(1);
        if state.misses > MOST_MISSES {
            *state = State::default();
            return self.stock(if question.is_some() { Stock::GiveUp } else { Stock::Unknown }, context! {});
        }
        let Some((index, need)) = question else { return self.stock(Stock::Unknown, context! {}) };
        let asked = self.ask(&state.pending[index], need);
        Turn { reply: self.voice.stock(Stock::Again, context! { question => asked.reply.as_str() }), ..asked }
    }

    fn stock(&self, stock: Stock, values: minijinja::Value) -> Turn {
        Turn { reply: self.voice.stock(stock, values), ..Turn::default() }
    }
}

/// Whether it is one command that need not be confirmed, as a project's own "cancel" may be.
pub(super) fn is_confident(said: &Commands) -> bool {
    matches!(said, Commands::One(clause) if clause.is_understood() && clause.parse.confidence >= SURE)
}

pub(super) fn is_sure(said: &Commands) -> bool {
    match said {
        Commands::One(clause) => clause.is_pattern(),
        Commands::Several(_) => true,
        Commands::Partly(_) => false,
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
