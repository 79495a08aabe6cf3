//! Keeps a correction in the project: as a case, as an example or as a pattern.

use super::correction::Correction;
use super::panes::describe;
use super::session::Session;
use crate::Name;
use crate::eval::dialog_case;
use crate::formats::{edit, labelled};

impl Session {
    /// The correction under way, or else one that starts from the selected reading.
    pub fn correct(&mut self) -> Result<&mut Correction, String> {
        let current = &self.current;
        if current.text().is_empty() {
            return Err("type a sentence first".into());
        }
        let is_chosen = current.winner().is_some() || current.selected > 0;
        let start = || Correction::new(current.text(), current.reading().filter(|_| is_chosen));
        Ok(self.correction.get_or_insert_with(start))
    }

    /// Selects a reading, and starts the correction again from it.
    pub fn pick(&mut self, reading: usize) {
        self.current.select(reading);
        self.correction = Some(Correction::new(self.current.text(), self.current.reading()));
    }

    pub fn keep_case(&mut self) -> Result<String, String> {
        let sentence = self.correct()?.sentence.clone();
        let mut line = labelled::write(&sentence);
        if !self.request.context.is_empty() {
            let context = serde_json::to_string(&self.request.context).map_err(|error| error.to_string())?;
            line.insert_str(line.rfind('}').unwrap_or(0), &format!(r#","context":{context}"#));
        }
        self.append("case", sentence.domain.as_deref().unwrap_or("out_of_scope"), "cases", &line)
    }

    pub fn keep_example(&mut self) -> Result<String, String> {
        let sentence = self.correct()?.sentence.clone();
        let domain = sentence.domain.as_deref().unwrap_or("out_of_scope");
        self.append("example", domain, "examples", &labelled::write(&sentence))
    }

    pub fn keep_dialog(&mut self) -> Result<String, String> {
        if self.exchanges.is_empty() {
            return Err("say something first".into());
        }
        let line = dialog_case(self.exchanges.iter().map(|it| (it.said.as_str(), &it.request, &it.turn)));
        self.append("dialog", "dialogs", "cases", &line)
    }

    /// An empty `written` takes the pattern that the correction suggests.
    pub fn keep_pattern(&mut self, written: &str) -> Result<String, String> {
        // The places of the other patterns must be those of the file as it is now.
        self.documents.live.refresh();
        self.reload();
        let (correction, snapshot) = (self.correct()?.clone(), self.snapshot.clone());
        let schema = snapshot.engine.schema();
        let (Some(frame), Some(suggested)) = (&correction.sentence.frame, correction.pattern(&snapshot.engine)) else {
            return Err("a pattern needs an intent; give it one with :intent NAME".into());
        };
        let pattern = if written.is_empty() { &suggested } else { written };
        let sibling = correction.sibling(schema).map(|sibling| &sibling.template.origin);
        let domain = correction.sentence.domain.as_deref().unwrap_or("main");
        let home = sibling.or_else(|| Some(&schema[schema.domain_named(domain)?].origin));
        let home = home.map(|origin| origin.file.clone()).filter(|file| sibling.is_some() || file.ends_with(".ron"));
        let file = home.unwrap_or_else(|| file_of(domain, "ron"));
        if self.problems().any(|problem| problem.is_error() && problem.origin.file == file) {
            return Err(format!("{file} has an error; fix that first"));
        }
        let intent = correction.intent(schema);
        if schema.patterns.iter().any(|old| old.template.text == pattern && Some(schema[old.block].intent) == intent) {
            return Err(format!("{} has this pattern already", frame.intent));
        }
        let empty = format!("Domain(\n    name: {domain:?},\n    intents: {{\n    }},\n)\n");
        let saved = self.documents.change(&file, |text| match sibling {
            Some(sibling) => edit::add_pattern_beside(text, sibling, pattern),
            None => {
                edit::add_pattern_to_intent(&file, if text.is_empty() { &empty } else { text }, &frame.intent, pattern)
            }
        });
        Ok(kept(&format!("pattern “{pattern}”"), &file, saved.map_err(|problem| describe(&problem))?))
    }

    fn append(&mut self, what: &str, stem: &str, kind: &str, line: &str) -> Result<String, String> {
        let file = file_of(stem, &format!("{kind}.jsonl"));
        let line = line.trim_end();
        if self.documents.text(&file).is_ok_and(|text| text.lines().any(|known| known == line)) {
            return Err(format!("{file} has this {what} already"));
        }
        let saved = self.documents.change(&file, |text| {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            Ok(format!("{text}{gap}{line}\n"))
        });
        Ok(kept(what, &file, saved.map_err(|problem| describe(&problem))?))
    }
}

fn kept(what: &str, file: &str, saved: bool) -> String {
    format!("Added the {what} to {file}{}", if saved { "" } else { " (not saved)" })
}

/// A domain may be called anything, so only its letters and digits go into a file's name.
fn file_of(domain: &str, extension: &str) -> Name {
    let stem = domain.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    format!("grammars/{stem}.{extension}").into()
}
