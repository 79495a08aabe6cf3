//! One turn: what a sentence does to the state, and what is said back.

use minijinja::context;

use super::command::{Command, Need};
use super::hearing::Heard;
use super::reply::Voice;
use super::{State, Status, Turn};
use crate::engine::commands::Commands;
use crate::engine::ellipsis::Splicer;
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
enum Move {
    /// The command that was asked about is now this.
    Answer(Box<Command>),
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
            Some((index, need)) => self.answer(state, index, need, &heard, said),
            None => {
                state.pending.clear();
                self.start(&state.last, &heard, said)
            }
        };
        let turn = match (made, question) {
            (Move::Answer(command), Some((index, _))) => {
                state.pending[index] = *command;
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

    fn answer(&mut self, state: &State, index: usize, need: Need, heard: &Heard, said: Commands) -> Move {
        let command = &state.pending[index];
        let answered = match need {
            Need::Confirmation if heard.is_yes() => Some(Command { is_confirmed: true, ..command.clone() }),
            Need::Confirmation => None,
            Need::Reading | Need::Entity(_) => {
                self.pick(self.choices(command, need), heard).map(|choice| choice.command)
            }
            Need::Slot(slot) => self.fill(command, slot.slot, heard),
        };
        let clause = if let Commands::One(clause) = &said { Some(&**clause) } else { None };
        let asked = if let Need::Slot(slot) = need { Some(slot.slot) } else { None };
        if answered.is_none() && (heard.cancels() || heard.is_no() && asked.is_none()) {
            return Move::Cancel;
        }
        let whole = clause.filter(|clause| clause.is_pattern());
        let is_command = whole.is_some() || matches!(said, Commands::Several(_));
        let answered = answered.or_else(|| self.merge(command, asked?, whole?)).or_else(|| {
            (!is_command && !heard.core.is_empty()).then_some(())?;
            // Words that were not asked for change the command only if they say so, or fill another slot.
            let may_vary = heard.corrects() || !matches!(need, Need::Confirmation);
            let varied = may_vary.then(|| self.vary(command, heard)).flatten();
            varied
                .filter(|varied| {
                    varied.frame.slots != command.frame.slots || varied.frame.intent != command.frame.intent
                })
                .or_else(|| {
                    self.merge(
                        command,
                        asked?,
                        clause.filter(|clause| clause.is_understood() && clause.free.is_empty())?,
                    )
                })
                .or_else(|| self.fill_verbatim(command, asked?, heard, false))
        });
        if let Some(answered) = answered {
            self.notes.push(format!("answers the question about \"{}\"", command.frame.text));
            return Move::Answer(Box::new(answered));
        }
        self.notes.clear();
        // A wildcard takes any answer but a command that a pattern matches.
        let dictated = asked.filter(|_| !is_command).and_then(|asked| self.fill_verbatim(command, asked, heard, true));
        let started = if dictated.as_ref().is_some_and(|dictated| !dictated.is_doubtful) {
            Move::Miss
        } else {
            self.start(&state.last, heard, said)
        };
        match started {
            Move::Start { ref commands, .. } if commands.iter().all(|command| !command.is_doubtful) => started,
            Move::Partly(_) => started,
            _ => dictated.map_or(Move::Miss, |dictated| Move::Answer(Box::new(dictated))),
        }
    }

    /// A sentence that answers no question. A pattern of the project comes before any of the dialog's own words.
    fn start(&mut self, last: &[Command], heard: &Heard, said: Commands) -> Move {
        if is_sure(&said) {
            return self.take(said, false);
        }
        if heard.cancels() {
            return Move::Cancel;
        }
        let corrects = heard.corrects();
        let leans = (corrects || heard.carries_on()) && !heard.core.is_empty();
        if leans {
            let rest = self.engine.commands(&heard.core.text(), &self.request, self.scratch);
            if is_sure(&rest) && !heard.may_negate {
                return self.take(rest, corrects);
            }
        }
        let referring = self
            .refer(last, &heard.whole)
            .or_else(|| (leans && !heard.may_negate).then(|| self.refer(last, &heard.core))?);
        let varied =
            || last.iter().rev().filter(|_| leans).find_map(|earlier| self.vary(earlier, heard)).map(|one| vec![one]);
        match referring.or_else(varied) {
            Some(commands) => Move::Start { commands, corrects },
            None => self.take(said, false),
        }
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
                (Status::Confirm, self.voice.stock(stock, context! { command => self.describe(command) }))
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

fn is_sure(said: &Commands) -> bool {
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
