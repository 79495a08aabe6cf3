//! The dialog so far, and the correction under way.

use ratatui::text::Span;

use super::{Pane, Target};
use crate::dialog::{State, Turn};
use crate::engine::Engine;
use crate::shell::correction::Correction;
use crate::shell::session::Session;
use crate::shell::theme;

const EXCHANGES_SHOWN: usize = 100;

/// `rehearsal` is the answer to the sentence that is being typed.
pub fn dialog(session: &Session, rehearsal: Option<&Turn>, width: u16) -> Pane {
    let mut pane = Pane::new("Dialog", width);
    for exchange in &session.exchanges[session.exchanges.len().saturating_sub(EXCHANGES_SHOWN)..] {
        pane.text("› ", &exchange.said, theme::STRONG, Some(Target::Sentence(exchange.said.clone())));
        pane.text("", &exchange.turn.reply, theme::PLAIN, None);
        exchange.turn.notes.iter().for_each(|note| pane.text("· ", note, theme::FAINT, None));
    }
    if session.state.awaits_answer() || rehearsal.is_none() && session.state.to_string() != State::default().to_string()
    {
        pane.text("", &session.state.to_string(), theme::slot(0), None);
    }
    for (key, value) in &session.request.context {
        pane.text("@ ", &format!("{key}={value}"), theme::DOUBTFUL, None);
    }
    if let Some(turn) = rehearsal {
        pane.text("↵ ", &turn.reply, theme::FAINT, None);
        turn.notes.iter().for_each(|note| pane.text("· ", note, theme::FAINT, None));
    }
    pane.focus = pane.rows.len().saturating_sub(1)..pane.rows.len();
    pane
}

pub fn correction(correction: &Correction, engine: &Engine, width: u16) -> Pane {
    let mut pane = Pane::new("Correction", width);
    let sentence = &correction.sentence;
    match &sentence.frame {
        None => pane.text("", "out of scope", theme::STRONG, None),
        Some(frame) => {
            let novelty = if correction.intent(engine.schema()).is_none() { " (a new intent)" } else { "" };
            let domain = Span::styled(format!("{} ", sentence.domain.as_deref().unwrap_or_default()), theme::FAINT);
            pane.row(vec![domain, Span::styled(frame.intent.to_string(), theme::STRONG), novelty.into()], None);
            for (nth, label) in frame.slots.iter().enumerate() {
                let words: String = sentence.text.chars().take(label.end).skip(label.start).collect();
                pane.row(
                    vec![Span::styled(format!("  {}", label.name), theme::slot(nth)), format!(" “{words}”").into()],
                    None,
                );
            }
        }
    }
    correction.pattern(engine).iter().for_each(|pattern| pane.text("as a pattern: ", pattern, theme::STRING, None));
    pane.text("change: ", ":pick N  :intent NAME  :slot NAME WORDS", theme::FAINT, None);
    pane.text("keep:   ", ":case  :example  :pattern", theme::FAINT, None);
    pane
}
