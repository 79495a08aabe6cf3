//! The browser: domains, intents with their patterns and sample sentences, catalogs' entries, and files.

use ratatui::text::Span;

use super::panes::{Pane, Target, place};
use super::session::Session;
use super::theme;
use crate::Name;
use crate::diagnostic::Origin;
use crate::engine::Engine;
use crate::project::Snapshot;
use crate::schema::{DomainId, IntentId};
use crate::train::Sampler;

const SAMPLES: usize = 8;
const ENTRIES: usize = 200;

/// Pages go by name, because ids change when the project is reloaded.
#[derive(Clone, Default)]
enum Page {
    #[default]
    Project,
    Domain(Name),
    Intent(Name, Name),
    Catalog(Name),
}

#[derive(Clone)]
enum Link {
    Page(Page),
    Leave(Target),
}

struct Item {
    kind: &'static str,
    name: String,
    detail: String,
    link: Link,
}

#[derive(Default)]
pub struct Browser {
    page: Page,
    /// The pages above, each with its selected item.
    trail: Vec<(Page, usize)>,
    pub filter: String,
    items: Vec<Item>,
    pub selected: usize,
}

impl Browser {
    pub fn refresh(&mut self, session: &Session) {
        let engine = &session.snapshot.engine;
        let filter = self.filter.to_lowercase();
        self.items = match &self.page {
            Page::Project => project(session),
            Page::Domain(name) => domain(engine, name),
            Page::Intent(domain, name) => intent(engine, domain, name),
            Page::Catalog(name) => catalog(engine, name, &filter),
        };
        if !matches!(self.page, Page::Catalog(_)) {
            self.items.retain(|item| item.name.to_lowercase().contains(&filter));
        }
        self.step(0);
    }

    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
    }

    /// Goes into the selected item, or returns what it leads to outside the browser.
    pub fn open(&mut self, session: &Session) -> Option<Target> {
        match self.items.get(self.selected)?.link.clone() {
            Link::Leave(target) => return Some(target),
            Link::Page(page) => self.trail.push((std::mem::replace(&mut self.page, page), self.selected)),
        }
        (self.filter, self.selected) = (String::new(), 0);
        self.refresh(session);
        None
    }

    /// Clears the filter, or else goes up. Says whether the browser stays open.
    pub fn back(&mut self, session: &Session) -> bool {
        if std::mem::take(&mut self.filter).is_empty() {
            let Some(above) = self.trail.pop() else { return false };
            (self.page, self.selected) = above;
        }
        self.refresh(session);
        true
    }

    pub fn pane(&self, width: u16) -> Pane {
        let title = match &self.page {
            Page::Project => "Browse".to_owned(),
            Page::Domain(name) | Page::Catalog(name) => format!("Browse › {name}"),
            Page::Intent(domain, name) => format!("Browse › {domain} › {name}"),
        };
        let mut pane = Pane::new(title, width);
        for (at, item) in self.items.iter().enumerate() {
            let left = vec![
                Span::styled(format!("{:8}", item.kind), theme::FAINT),
                Span::styled(item.name.clone(), if at == self.selected { theme::SELECTED } else { theme::PLAIN }),
                Span::styled(format!("  {}", item.detail), theme::FAINT),
            ];
            pane.columns(left, Vec::new(), Some(Target::Item(at)));
        }
        pane.focus = self.selected..self.selected + 1;
        pane
    }
}

fn item(kind: &'static str, name: &str, detail: String, link: Link) -> Item {
    Item { kind, name: name.to_owned(), detail, link }
}

fn intents_of(engine: &Engine, domain: DomainId) -> impl Iterator<Item = IntentId> {
    IntentId::all(engine.schema()).filter(move |&intent| engine.schema()[intent].domain == domain)
}

fn project(session: &Session) -> Vec<Item> {
    let engine = &session.snapshot.engine;
    let domains = DomainId::all(engine.schema()).map(|id| {
        let name = &engine.schema()[id].name;
        let intents = intents_of(engine, id).filter(|&intent| engine.schema()[intent].top_level).count();
        item("domain", name, format!("intents: {intents}"), Link::Page(Page::Domain(name.clone())))
    });
    let catalogs = engine.catalogs().iter().map(|catalog| {
        let link = Link::Page(Page::Catalog(catalog.name().clone()));
        item("catalog", catalog.name(), format!("entries: {}", catalog.len()), link)
    });
    let files = session.documents.files().into_iter();
    let files = files.map(|file| item("file", &file, String::new(), Link::Leave(Target::Place(Origin::file(&*file)))));
    domains.chain(catalogs).chain(files).collect()
}

fn domain(engine: &Engine, name: &Name) -> Vec<Item> {
    let schema = engine.schema();
    let intents = schema.domain_named(name).into_iter().flat_map(|domain| intents_of(engine, domain));
    let list = |id: IntentId| {
        let intent = &schema[id];
        let slots: Vec<_> = intent.slots.iter().map(|slot| schema[slot.slot].as_str()).collect();
        let link = Link::Page(Page::Intent(name.clone(), intent.name.clone()));
        item(if intent.top_level { "intent" } else { "frame" }, &intent.name, slots.join(" "), link)
    };
    intents.map(list).collect()
}

fn intent(engine: &Engine, domain: &str, name: &str) -> Vec<Item> {
    let schema = engine.schema();
    let Some(intent) = schema.intent_named(Some(domain), name) else { return Vec::new() };
    let samples = samples(engine, [intent; SAMPLES]).into_iter();
    let samples = samples.map(|text| item("sample", &text, String::new(), Link::Leave(Target::Sentence(text.clone()))));
    let patterns = schema[intent].blocks.iter().flat_map(|&block| &schema[block].patterns).map(|&pattern| {
        let template = &schema[pattern].template;
        item("pattern", &template.text, place(&template.origin), Link::Leave(Target::Place(template.origin.clone())))
    });
    samples.chain(patterns).collect()
}

fn catalog(engine: &Engine, name: &str, prefix: &str) -> Vec<Item> {
    let Some(catalog) = engine.catalog(name) else { return Vec::new() };
    let entry = |entity| {
        let name = catalog.spelling(entity);
        let attributes = catalog.attributes(entity).into_iter().map(|(column, value)| format!("{column}={value}  "));
        item("entry", &name, attributes.collect(), Link::Leave(Target::Sentence(name.clone())))
    };
    catalog.complete(prefix, engine.locale(), ENTRIES).into_iter().map(entry).collect()
}

/// A sentence for each of the intents, without repeats, and the same on every run.
fn samples(engine: &Engine, intents: impl IntoIterator<Item = IntentId>) -> Vec<String> {
    let (sampler, mut random) = (Sampler::new(engine), fastrand::Rng::with_seed(1));
    let sentences = intents.into_iter().filter_map(|intent| sampler.sample(intent, &mut random));
    sentences.map(|sentence| sentence.text).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// Sentences for a newcomer to try, from all over the project. Cases come first, as they read better than samples.
pub fn suggestions(snapshot: &Snapshot) -> Vec<String> {
    fn spread<T>(all: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = T> {
        all.clone().step_by(all.count().div_ceil(SAMPLES).max(1))
    }
    let cases = snapshot.cases.iter().filter(|case| case.intent.is_some() && case.context.is_empty());
    let sampled = samples(&snapshot.engine, spread(snapshot.engine.schema().top_level()));
    spread(cases).map(|case| case.text.clone()).chain(sampled).take(SAMPLES).collect()
}
