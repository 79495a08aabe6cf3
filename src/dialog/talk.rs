//! One turn: what a sentence does to the state, and what is said back.

use minijinja::context;

use super::command::{Command, Need, SURE};
use super::hearing::Heard;
use super::reply::Voice;
use super::{State, Status, Turn};
use crate::engine::commands::{Commands, MOST_COMMANDS};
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
    Wait,
    Partly(String),
    Miss,
}

impl Move {
    /// "No turn on the oven" may lack a comma, or mean the opposite.
    fn doubted(mut self, is_doubtful: bool) -> Self {
        if let Self::Start { commands, .. } = &mut self {
            commands.iter_mut().for_each(|command| command.is_doubtful |= is_doubtful);
        }
        self
    }
}

impl<'a> Talk<'a> {
    pub fn new(engine: &'a Engine, request: &Request, scratch: &'a mut Scratch) -> Self {
        let (splicer, voice) = (Splicer::new(engine, request), Voice::new(engine, request));
        // Close readings are found among the hypotheses.
        let request = Request { explain: true, ..request.clone() };
        Self { engine, request, scratch, splicer, voice, notes: Vec::new() }
    }

    pub fn turn(mut self, state: &mut State, text: &str) -> Turn {
        // The user knows that a question went unanswered, but not that the sentence's other commands waited for it.
        let waiting = state.pending.iter().filter(|_| (2..=MOST_COMMANDS).contains(&state.pending.len()));
        let mut parts: Vec<_> = waiting.map(|command| command.frame.text.clone()).collect();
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
        let goes_on =
            matches!(made, Move::Answer(_) | Move::Wait) || matches!(made, Move::Miss) && state.misses < MOST_MISSES;
        if question.is_some() && goes_on {
            parts.clear();
        }
        let mut turn = match (made, question) {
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
            (Move::Wait, _) => self.wait(state),
            (Move::Partly(part), _) => {
                state.pending.clear();
                self.stock(Stock::Partly, context! { part })
            }
            (Move::Miss | Move::Answer(_), _) => self.miss(state),
        };
        let said_again = state.pending.iter().map(|command| &command.frame).chain(&turn.frames);
        parts.retain(|part| said_again.clone().all(|frame| frame.text != *part));
        if !parts.is_empty() {
            turn.reply = self.voice.stock(Stock::Dropped, context! { parts, reply => turn.reply.as_str() });
        }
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
        let is_own_word =
            is_confident(&said) && matches!(&said, Commands::One(clause) if clause.parse.slots.is_empty());
        if heard.hesitates() && !is_own_word {
            return Move::Wait;
        }
        let corrects = heard.corrects();
        let leans = (corrects || heard.carries_on()) && !heard.core.is_empty();
        let core = Some(&heard.core).filter(|_| leans && !(heard.may_negate && last.is_empty()));
        let alone = core.or(Some(&heard.core).filter(|_| heard.restarts() && !heard.may_negate));
        let rest = alone.map(|core| self.commands(core)).filter(is_sure);
        let is_bare = matches!(&rest, Some(Commands::One(clause)) if self.splicer.is_bare_name(clause));
        if let Some(rest) = rest.filter(|_| !is_bare || last.is_empty()) {
            return self.take(rest, corrects).doubted(heard.may_negate);
        }
        if let Some(commands) = self.refer(last, &heard.whole).or_else(|| self.refer(last, alone?)) {
            return Move::Start { commands, corrects }.doubted(heard.may_negate);
        }
        if heard.cancels() && !is_confident(&said) {
            return Move::Cancel;
        }
        let is_strange = matches!(&said, Commands::One(clause) if !clause.is_understood());
        let varied = last.iter().rev().filter(|_| leans).find_map(|earlier| self.vary(earlier, heard));
        match varied.or_else(|| {
            self.replace_text(
                last.last().filter(|_| is_strange && !heard.may_negate && heard.forbidden.is_none())?,
                core?,
            )
        }) {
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
        for command in &mut state.pending {
            self.check_names(command);
            command.is_doubtful |= self.overlooks_by(command);
        }
        if let Some((index, need)) = self.question(state) {
            return self.ask(&state.pending[index], need);
        }
        state.last = std::mem::take(&mut state.pending);
        for command in &mut state.last {
            (command.is_doubtful, command.clash, command.is_confirmed) = (false, None, false);
        }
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
            Need::Reading | Need::Entity(_) | Need::Half(_) => {
                let options: Vec<_> = self.choices(command, need).into_iter().map(|choice| choice.label).collect();
                (Status::Choose, capitalised(&self.voice.stock(Stock::Choose, context! { options })))
            }
            Need::Slot(slot) => (Status::Ask, self.voice.question(command, slot, &mut self.notes)),
            Need::Confirmation => (Status::Confirm, self.confirmation(command)),
        };
        Turn { status, reply, ..Turn::default() }
    }

    fn confirmation(&self, command: &Command) -> String {
        let stock = if command.is_doubtful { Stock::Doubt } else { Stock::Confirm };
        let values = context! { command => self.describe(command), text => command.frame.text.as_str() };
        let question = self.voice.stock(stock, values);
        match &command.clash {
            Some([name, other]) => self.voice.stock(Stock::Clash, context! { name, other, question }),
            None => question,
        }
    }

    /// Everything stays as it is, and a question is asked again.
    fn wait(&mut self, state: &State) -> Turn {
        let asked = self.question(state).map(|(index, need)| self.ask(&state.pending[index], need)).unwrap_or_default();
        Turn { reply: self.voice.stock(Stock::Waiting, context! { question => asked.reply.as_str() }), ..asked }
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
