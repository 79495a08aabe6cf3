//! A project that follows its files. The machines answer at once, while the model retrains behind them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use notify::{EventKind, RecursiveMode, Watcher};

use super::files::{FOLDERS, Role};
use super::{Loaded, Project, Settings, Training, store};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::Engine;
use crate::eval::Case;

/// Editors save in several steps.
const SAVE_TAKES: Duration = Duration::from_millis(15);
/// Training waits for a pause in the edits.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Snapshot {
    /// Has the newest grammars, and perhaps no model yet.
    pub engine: Arc<Engine>,
    /// The newest engine that has a model. A server answers with this, so that an edit never makes it deaf.
    pub trained: Option<Arc<Engine>>,
    pub diagnostics: Vec<Diagnostic>,
    pub cases: Arc<[Case]>,
    pub training: bool,
    pub settings: Settings,
    pub generation: u64,
}

/// Dropping it stops its threads.
pub struct Live {
    snapshot: Arc<RwLock<Arc<Snapshot>>>,
    events: Sender<Event>,
}

enum Event {
    Changed,
    Overlay(Name, Option<String>),
    Trained(u64, Engine, Vec<Diagnostic>),
    /// Reloads, and then drops the sender.
    Refresh(Sender<()>),
    Stop,
}

impl Live {
    /// Returns once the grammars are loaded. `on_change` runs on another thread after each new snapshot.
    pub fn start(mut project: Project, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        project.memory.keeps_last_good = true;
        let (events, inbox) = mpsc::channel();
        let mut keeper = Keeper {
            watcher: None,
            problem: None,
            project,
            events: events.clone(),
            wanted: Arc::default(),
            model_key: 0,
            trainer: Arc::default(),
            cases: None,
            last: None,
            waiting: Vec::new(),
        };
        keeper.watch();
        let snapshot = Arc::new(RwLock::new(keeper.reload()));
        keeper.project.on_progress(Arc::new(|_| {}));
        let shared = snapshot.clone();
        std::thread::spawn(move || {
            while let Some(next) = keeper.next(&inbox) {
                *shared.write().unwrap_or_else(PoisonError::into_inner) = next;
                keeper.waiting.clear();
                on_change();
            }
            keeper.wanted.store(0, Ordering::Relaxed);
        });
        Self { snapshot, events }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns once the snapshot holds every change made so far. The model may still be training.
    pub fn refresh(&self) {
        let (waiter, done) = mpsc::channel();
        self.events.send(Event::Refresh(waiter)).ok();
        done.recv().ok();
    }

    /// Lets an unsaved buffer stand in for a file, or with `None` goes back to the file.
    pub fn overlay(&self, file: &str, text: Option<String>) {
        self.events.send(Event::Overlay(file.into(), text)).ok();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.events.send(Event::Stop).ok();
    }
}

type Cases = (Arc<[Case]>, Vec<Diagnostic>);

struct Keeper {
    project: Project,
    watcher: Option<notify::RecommendedWatcher>,
    /// Why the files are not being watched.
    problem: Option<Diagnostic>,
    events: Sender<Event>,
    /// The key of the model that the newest engine needs, and of the one that it has.
    wanted: Arc<AtomicU64>,
    model_key: u64,
    /// Held while training. A stale run takes a while to notice, and several at once would slow every edit.
    trainer: Arc<Mutex<()>>,
    /// With a key of their files.
    cases: Option<(u64, Cases)>,
    last: Option<Arc<Snapshot>>,
    waiting: Vec<Sender<()>>,
}

impl Keeper {
    /// Watches folders, since saving replaces files. It runs before each load, to take in new folders.
    fn watch(&mut self) {
        let Some(root) = self.project.root().and_then(|root| root.canonicalize().ok()) else { return };
        if self.watcher.is_none() {
            let (events, own) = (self.events.clone(), root.clone());
            let is_ours = move |path: &std::path::PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                !name.starts_with('.')
                    && (path.parent() != Some(&own)
                        || FOLDERS.contains(&&*name)
                        || name.ends_with(".ron")
                        || name.ends_with(".yaml"))
            };
            let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if event.is_ok_and(|event| {
                    event.need_rescan()
                        || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(&is_ours)
                }) {
                    events.send(Event::Changed).ok();
                }
            });
            let watcher =
                watcher.and_then(|mut watcher| watcher.watch(&root, RecursiveMode::NonRecursive).map(|()| watcher));
            self.problem = watcher
                .as_ref()
                .err()
                .map(|error| Diagnostic::warning(Origin::file("."), format!("changes will go unnoticed: {error}")));
            self.watcher = watcher.ok();
        }
        for watcher in self.watcher.iter_mut() {
            FOLDERS.iter().for_each(|folder| drop(watcher.watch(&root.join(folder), RecursiveMode::Recursive)));
        }
    }

    /// Waits for something to change; of many edits only the newest is loaded.
    fn next(&mut self, inbox: &Receiver<Event>) -> Option<Arc<Snapshot>> {
        let (mut is_stale, mut snapshot) = (false, None);
        while !is_stale && snapshot.is_none() {
            let first = inbox.recv().ok()?;
            if matches!(first, Event::Changed) {
                std::thread::sleep(SAVE_TAKES);
                self.watch();
            }
            for event in std::iter::once(first).chain(inbox.try_iter()) {
                is_stale |= matches!(event, Event::Changed | Event::Overlay(..) | Event::Refresh(_));
                match event {
                    Event::Overlay(file, text) => self.project.overlay(&file, text),
                    Event::Trained(key, engine, diagnostics) if key == self.wanted.load(Ordering::Relaxed) => {
                        snapshot = self.adopt(key, &engine, diagnostics)
                    }
                    Event::Refresh(waiter) => self.waiting.push(waiter),
                    Event::Stop => return None,
                    _ => {}
                }
            }
        }
        if is_stale { Some(self.reload()) } else { snapshot }
    }

    fn adopt(&mut self, key: u64, trained: &Engine, diagnostics: Vec<Diagnostic>) -> Option<Arc<Snapshot>> {
        let mut snapshot = Snapshot::clone(self.last.as_ref()?);
        // A catalog may have changed meanwhile.
        snapshot.engine = Arc::new(trained.with_catalogs_of(&snapshot.engine));
        (snapshot.trained, snapshot.training, self.model_key) = (Some(snapshot.engine.clone()), false, key);
        snapshot.diagnostics.extend(diagnostics);
        snapshot.generation += 1;
        Some(self.last.insert(Arc::new(snapshot)).clone())
    }

    fn reload(&mut self) -> Arc<Snapshot> {
        let Loaded { engine, mut diagnostics, settings, training } = self.project.load();
        // The first guess would otherwise build this on the thread that draws or serves.
        engine.schema().outline();
        let (cases, errors) = self.cases(&settings);
        diagnostics.extend(errors.into_iter().chain(self.problem.clone()));
        let earlier = self.last.as_ref().and_then(|last| last.trained.clone());
        let stored = (training.key != self.model_key).then(|| training.stored()).flatten();
        let kept = earlier.as_ref().and_then(|earlier| engine.with_model_of(earlier));
        self.model_key = if stored.is_some() {
            training.key
        } else if kept.is_some() {
            self.model_key
        } else {
            0
        };
        let trained = stored.or(kept).map(Arc::new);
        let is_training = training.key != self.model_key;
        if self.wanted.swap(training.key, Ordering::Relaxed) != training.key && is_training {
            self.train(training);
        }
        let generation = self.last.as_ref().map_or(0, |last| last.generation + 1);
        let engine = trained.clone().unwrap_or_else(|| Arc::new(engine));
        let snapshot = Snapshot {
            engine,
            trained: trained.or(earlier),
            diagnostics,
            cases,
            training: is_training,
            settings,
            generation,
        };
        self.last.insert(Arc::new(snapshot)).clone()
    }

    /// Reading thousands of cases again would hold up every edit of a grammar.
    fn cases(&mut self, settings: &Settings) -> Cases {
        let files = &self.project.files;
        let listed = files.list(settings).into_iter().filter(|(_, role)| *role == Role::Cases);
        let key = store::key(Vec::from_iter(listed.map(|(file, _)| (files.bytes(&file).ok(), file))));
        self.cases.take_if(|(known, _)| *known != key);
        let read = || {
            let (cases, errors) = self.project.cases();
            (key, (cases.into(), errors))
        };
        self.cases.get_or_insert_with(read).1.clone()
    }

    fn train(&self, training: Training) {
        let (events, wanted, key) = (self.events.clone(), self.wanted.clone(), training.key);
        let pause = if self.last.is_some() { PAUSE } else { Duration::ZERO };
        let trainer = self.trainer.clone();
        std::thread::spawn(move || {
            std::thread::sleep(pause);
            let _turn = trainer.lock();
            let is_stale = || wanted.load(Ordering::Relaxed) != key;
            // A pool of its own leaves a core for typing and serving, and never makes a reload wait.
            let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().saturating_sub(1).max(1));
            let pool =
                (!is_stale()).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
            if let Some((Some(engine), diagnostics)) =
                pool.map(|pool| pool.install(|| training.quietly().run(&is_stale)))
            {
                events.send(Event::Trained(key, engine, diagnostics)).ok();
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_are_read_again_only_when_their_files_change() {
        let folder = tempfile::tempdir().unwrap();
        let live = Live::start(Project::open(folder.path()).unwrap(), || {});
        let cases_after = |file: &str, text: &str| {
            live.overlay(file, Some(text.into()));
            live.refresh();
            live.snapshot().cases.clone()
        };
        let first = cases_after("grammars/a.cases.jsonl", r#"{"text": "one"}"#);
        assert!(Arc::ptr_eq(&first, &cases_after("grammars/a.ron", "Domain()")));
        assert_eq!(cases_after("grammars/a.cases.jsonl", r#"{"text": "two"}"#)[0].text, "two");
    }
}
