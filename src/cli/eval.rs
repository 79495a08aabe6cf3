//! `sayso eval`

use std::path::PathBuf;

use super::loading::{self, Mode};
use super::output::{print, write_json, write_text};
use super::{Failure, Outcome, report};
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::Engine;
use crate::eval::{Report, Scores, Trial};
use crate::formats::labelled;
use crate::frame::Sources;
use crate::project::{Project, read_text};
use crate::resolve::Request;
use crate::wire::Utterance;

const PLOT_WIDTH: f64 = 40.0;

#[derive(clap::Args)]
pub struct Args {
    /// Labelled sentences, one JSON object a line
    #[arg(required_unless_present = "folds", conflicts_with = "folds")]
    file: Option<PathBuf>,
    /// Cross-validate the project's own examples instead
    #[arg(long, value_name = "N", conflicts_with = "exact", value_parser = clap::value_parser!(u16).range(2..))]
    folds: Option<u16>,
    /// Let only these propose frames: single, series, bayes, tagger
    #[arg(long, value_delimiter = ',', value_name = "NAMES", value_parser = |name: &str| Sources::named(name).ok_or("it is none of single, series, bayes and tagger"))]
    recognisers: Vec<Sources>,
    #[command(flatten)]
    mode: Mode,
    /// Never refuse a sentence
    #[arg(long)]
    always_answer: bool,
    /// Write the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, mut project: Project, request: Request) -> Outcome {
        let text = self.file.as_deref().map(read_text).transpose()?;
        let (engine, mut is_sound) = match self.folds {
            Some(_) => untrained(&mut project),
            None => loading::engine(&mut project, self.mode.exact),
        };
        let recognisers =
            if self.recognisers.is_empty() { Sources::all() } else { self.recognisers.into_iter().collect() };
        let defaults = Request { exact: self.mode.exact, always_answer: self.always_answer, recognisers, ..request };
        let trials = if let Some((file, text)) = self.file.map(|file| file.display().to_string()).zip(text) {
            let (rows, errors) = labelled::read_lines(&file, &text, |row: serde_json::Value, _| {
                let mut request = defaults.clone();
                serde_json::from_value::<Utterance>(row.clone()).map_err(|error| error.to_string())?.prepare(
                    &mut request,
                    &defaults,
                    &engine,
                )?;
                Ok((labelled::from_json(row)?, request))
            });
            is_sound &= report::tell_of_others(&errors);
            if rows.is_empty() {
                return Err(Diagnostic::error(Origin::file(file), "there is no labelled sentence in it").into());
            }
            Trial::run(&engine, &rows)
        } else {
            let (corpus, folds) = (project.corpus(), self.folds.unwrap_or_default().into());
            if corpus.examples.len() < folds {
                return Err(Failure::Usage(format!(
                    "the project has {} examples, too few for {folds} folds",
                    corpus.examples.len()
                )));
            }
            Trial::cross_validate(&engine, &corpus, project.settings().0.training(), folds, &defaults)
        };
        let (report, mut out) = (Report::new(&trials), Vec::new());
        if self.json {
            write_json(&mut out, &report)
        } else {
            describe(&report).iter().for_each(|line| write_text(&mut out, line))
        }
        print(&out)?;
        Ok(is_sound)
    }
}

/// The engine with its encoder, for each fold to train, and whether the project had no errors.
fn untrained(project: &mut Project) -> (Engine, bool) {
    let loaded = project.load();
    let (engine, _, more) = loaded.training.pupil();
    (engine, report::tell(project, &[loaded.diagnostics, more].concat(), false))
}

fn describe(report: &Report) -> Vec<String> {
    let percent = |rate: Option<f64>| rate.map_or_else(|| "-".into(), |rate| format!("{:.1}", 100.0 * rate));
    let width = report.domains.keys().chain(report.intents.keys()).map(|name| name.chars().count()).fold(6, usize::max);
    let row = |name: &str, rows: String, cells: [String; 4]| {
        cells.iter().fold(format!("{name:width$} {rows:>6}"), |line, cell| format!("{line} {cell:>7}"))
    };
    let scored = |name: &str, of: &Scores| {
        row(name, of.rows.to_string(), [of.intent_accuracy, of.slot_f1, of.frame_accuracy, of.semer].map(percent))
    };
    let mut lines = Vec::new();
    for (title, groups) in
        [("Domain", &report.domains), ("Intent", &report.intents)].into_iter().filter(|(_, groups)| groups.len() > 1)
    {
        lines.push(row(title, "rows".into(), ["intent", "slot F1", "frame", "SemER"].map(String::from)));
        lines.extend(groups.iter().map(|(name, scores)| scored(name, scores)).chain([String::new()]));
    }
    if !report.confusions.is_empty() {
        lines.push("Commonest confusions".into());
        lines.extend(
            report
                .confusions
                .iter()
                .map(|one| format!("{:5}  {} taken for {}", one.count, one.expected, one.actual))
                .chain([String::new()]),
        );
    }
    lines.extend((!report.errors.is_empty()).then(|| "Most confident errors".into()));
    for error in &report.errors {
        lines.push(format!(" {:.2}  {}", error.confidence, error.text));
        let details = [("expected", &error.expected), ("actual", &error.actual), ("reason", &error.reason)];
        lines
            .extend(details.map(|(label, text)| format!("       {label:9} {text}")).into_iter().chain([String::new()]));
    }
    lines.push("Reliability: the bar is the share that is right, and | the confidence".into());
    for (index, bin) in report.reliability.iter().enumerate().filter(|(_, bin)| bin.rows > 0) {
        let mark = |at: usize| match at {
            _ if at == (bin.confidence * PLOT_WIDTH) as usize => '|',
            _ if (at as f64) < bin.accuracy * PLOT_WIDTH => '█',
            _ => '·',
        };
        let bar: String = (0..=PLOT_WIDTH as usize).map(mark).collect();
        lines.push(format!(
            " {:3}–{:<3} {bar} {:>5}% of {}",
            10 * index,
            10 * index + 10,
            percent(Some(bin.accuracy)),
            bin.rows
        ));
    }
    let all = &report.scores;
    lines.extend([
        String::new(),
        row("", "rows".into(), ["intent", "slot F1", "frame", "SemER"].map(String::from)),
        scored("All", all),
    ]);
    let [precision, recall, f] = [all.item_precision, all.item_recall, all.item_f].map(percent);
    lines.push(format!(
        "Meaning items: precision {precision}, recall {recall}, F {f}. Calibration error {:.3}.",
        all.ece.unwrap_or_default()
    ));
    lines.extend(all.oos_recall.map(|_| {
        format!(
            "In scope {}% right; out of scope {}% refused.",
            percent(all.in_scope_accuracy),
            percent(all.oos_recall)
        )
    }));
    lines
}
