//! The help, and what is shown before the first sentence.

use ratatui::text::Span;

use super::{Pane, Target};
use crate::shell::commands::COMMANDS;
use crate::shell::{keys, theme};

pub fn help(with_keys: bool, width: u16) -> Pane {
    let mut pane = Pane::new("Help", width);
    for (title, bindings) in keys::SECTIONS.iter().filter(|_| with_keys) {
        let names = |binding: &keys::Binding| binding.keys.iter().map(ToString::to_string).collect::<Vec<_>>();
        section(&mut pane, title, bindings.iter().map(|binding| (names(binding).join(", "), binding.help)));
    }
    let commands = COMMANDS.iter().map(|command| (format!(":{} {}", command.name, command.argument), command.help));
    section(&mut pane, "Commands", commands);
    pane
}

fn section(pane: &mut Pane, title: &'static str, entries: impl Iterator<Item = (String, &'static str)>) {
    pane.gap();
    pane.row(Span::styled(title, theme::ACCENT), None);
    entries.for_each(|(name, help)| pane.text(&format!("{name:23}"), help, theme::PLAIN, None));
}

pub fn welcome(samples: &[String], width: u16) -> Pane {
    let mut pane = Pane::new("sayso", width);
    pane.text("", "Type a command. The panes follow every key, and Enter says it to the dialog.", theme::PLAIN, None);
    pane.gap();
    let invitation = if samples.is_empty() { "There are no patterns yet: try :edit grammars/main.ron" } else { "Try:" };
    pane.text("", invitation, theme::FAINT, None);
    for sample in samples {
        pane.text("  ", sample, theme::slot(0), Some(Target::Sentence(sample.clone())));
    }
    pane
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_command_and_global_key() {
        let manual = include_str!("../../../docs/shell.md");
        let commands = COMMANDS.iter().map(|command| format!(":{} {}", command.name, command.argument));
        for name in commands.chain(keys::EVERYWHERE.iter().map(|binding| keys::name(binding.action))) {
            assert!(manual.contains(&format!("`{}`", name.trim_end())), "{name}");
        }
    }
}
