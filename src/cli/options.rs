//! Options that every command takes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::ProgressBar;

use super::Failure;
use crate::project::{Progress, Project};
use crate::resolve::Request;
use crate::text::printable;

#[derive(clap::Args)]
pub struct ProjectOptions {
    /// The project's folder [default: the current one if it has grammars/, else the demo]
    #[arg(short, long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Override a setting for this run
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct Circumstances {
    /// What is known beside the words, such as area=kitchen
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = pair)]
    context: Vec<(String, String)>,
    /// The time that dates are read against, such as 2027-03-10T09:00:00+01:00[Europe/Berlin]
    #[arg(long, global = true, value_name = "TIME", value_parser = crate::formats::time::read_time)]
    now: Option<jiff::ZonedDateTime>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.to_owned())).ok_or("write it as key=value")
}

impl ProjectOptions {
    pub fn open(&self) -> Result<Project, Failure> {
        self.configure(self.project.clone().map_or_else(|| Ok(Project::here()), Project::open)?)
    }

    pub fn configure(&self, mut project: Project) -> Result<Project, Failure> {
        self.set.iter().try_for_each(|(key, value)| project.set(key, value)).map_err(Failure::Usage)?;
        project.on_progress(spinner());
        Ok(project)
    }
}

impl Circumstances {
    pub fn is_time_fixed(&self) -> bool {
        self.now.is_some()
    }

    pub fn request(&self) -> Request {
        let context = self.context.iter().map(|(key, value)| (key.into(), value.as_str().into())).collect();
        Request { context, now: self.now.clone().unwrap_or_else(jiff::ZonedDateTime::now), ..Request::default() }
    }
}

/// It draws only on a terminal.
fn spinner() -> Progress {
    let shown = Mutex::new(None::<ProgressBar>);
    Arc::new(move |doing| {
        let Ok(mut shown) = shown.lock() else { return };
        if doing.is_empty() {
            return shown.take().into_iter().for_each(|bar| bar.finish_and_clear());
        }
        let bar = shown.get_or_insert_with(|| {
            let style =
                indicatif::ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
            let bar = ProgressBar::new_spinner().with_style(style);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        bar.set_message(printable(doing).into_owned());
    })
}
