//! Builds an engine, taking from memory or from `.sayso/` whatever has not changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;

use super::files::Role;
use super::pretrained::Choice;
use super::sources::{self, Source, Sources};
use super::store::{Store, key};
use super::{Project, Settings};
use crate::Name;
use crate::catalog::{Catalog, Table};
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::{Compiled, Engine};
use crate::rank::Gazetteer;
use crate::schema::{CatalogHeader, Schema};
use crate::text::{Language, composed};
use crate::train::Options;
use crate::values::{LanguageFile, Locale};

/// An engine that has its machine and catalogs, but no model yet.
pub struct Loaded {
    pub engine: Engine,
    pub diagnostics: Vec<Diagnostic>,
    pub settings: Settings,
    pub training: Training,
}

/// What is left to do after loading. It can run on another thread.
pub struct Training {
    project: Project,
    engine: Engine,
    store: Store,
    encoder: Option<Choice>,
    options: Options,
    /// Equal keys give equal models.
    pub(super) key: u64,
}

/// What earlier loads of one [`Project`] made.
#[derive(Clone, Default)]
pub(super) struct Memory {
    pub sources: Sources,
    /// Whether a file with errors gives way to its last version without any.
    pub keeps_last_good: bool,
    last_good: BTreeMap<Name, Arc<Source>>,
    catalogs: BTreeMap<Name, (u64, Catalog, Vec<Diagnostic>)>,
    compiled: Option<(u64, Linked)>,
}

/// With a hash of the last good versions that stand in for broken files, or 0.
type Linked = (Arc<Compiled>, Vec<Diagnostic>, u64);

impl Project {
    /// Compiles the grammars and indexes the catalogs where they are stale. It never trains.
    pub fn load(&mut self) -> Loaded {
        let (settings, error) = self.settings();
        let (listed, mut store) = (self.files.list(&settings), Store::new(&self.files, self.store_failure.clone()));
        let mut diagnostics: Vec<Diagnostic> = error.into_iter().collect();
        diagnostics
            .extend(listed.iter().filter(|(_, role)| *role == Role::Stray).map(|(file, _)| sources::stray(file)));
        let having =
            |roles: &'static [Role]| listed.iter().filter(move |(_, role)| roles.contains(role)).map(|(file, _)| file);
        let inputs = listed.iter().filter(|(_, role)| !matches!(role, Role::Cases | Role::Stray | Role::Settings));
        let hashes = store.hashes(&self.files, inputs.map(|(file, _)| file.clone()));
        let key_of = |roles| key(having(roles).map(|file| (file, hashes[file])).collect::<Vec<_>>());
        let sources_key = key((
            key_of(&[Role::Ron, Role::Hassil, Role::Layout, Role::Examples, Role::Dev, Role::Gazetteer]),
            &settings.language,
        ));

        let language: Language =
            store.get("language", sources_key).map(|(language, _)| language).unwrap_or_else(|| {
                let language = self.memory.sources.read(&self.files, &listed, &settings).language(&settings);
                store.put("language", sources_key, &language, &[]);
                language
            });
        let own = having(&[Role::Language])
            .filter(|file| language.fallbacks().any(|tag| file.split('/').nth(1) == Some(tag)));
        let own = own.filter_map(|file| {
            Some(LanguageFile {
                file: file.clone(),
                text: self.read(file).map_err(|error| diagnostics.push(error)).ok()?,
            })
        });
        let (locale, errors) = Locale::with_files(&language, own.collect());
        diagnostics.extend(errors);
        let locale_key = key((&language, key_of(&[Role::Language])));

        let files = having(&[Role::Catalog]).map(|file| (file, key((hashes[file], file, locale_key))));
        let catalogs = self.catalogs(files.collect(), &locale, &store, &mut diagnostics);
        let headers: Vec<_> = catalogs
            .iter()
            .map(|catalog| CatalogHeader { name: catalog.name().clone(), columns: catalog.columns().to_vec() })
            .collect();
        let compiled_key = key((sources_key, locale_key, &headers));
        let remembered =
            self.memory.compiled.take().filter(|(known, _)| *known == compiled_key).map(|(_, linked)| linked);
        // Last good versions come only from reading the files.
        let stored =
            || (!self.memory.keeps_last_good).then(|| store.get("grammar", compiled_key))?.map(|(linked, _)| linked);
        let (compiled, errors, fallbacks) = remembered.or_else(stored).unwrap_or_else(|| {
            self.memory.sources.read(&self.files, &listed, &settings);
            let linked = self.memory.link(&headers, &locale);
            store.writes &= linked.2 == 0;
            store.put("grammar", compiled_key, &linked, &[]);
            linked
        });
        self.memory.compiled = Some((compiled_key, (compiled.clone(), errors.clone(), fallbacks)));
        diagnostics.extend(errors);
        diagnostics.sort();
        store.writes &= fallbacks == 0;

        let engine = Engine::new(compiled, catalogs, Arc::new(locale));
        let has_rows: Vec<bool> = engine.catalogs().iter().map(|catalog| !catalog.is_empty()).collect();
        let (encoder, options) = (Choice::new(&settings, &language), settings.training());
        let key = key((compiled_key, fallbacks, has_rows, &encoder, format!("{options:?}")));
        Loaded {
            training: Training { project: self.clone(), engine: engine.clone(), store, encoder, options, key },
            engine,
            diagnostics,
            settings,
        }
    }

    fn catalogs(
        &mut self,
        mut files: Vec<(&Name, u64)>,
        locale: &Locale,
        store: &Store,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Catalog> {
        let name = |file: &str| {
            let stem = file.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or(file, |(stem, _)| stem);
            Name::from(composed(stem))
        };
        files.sort_by_key(|(file, _)| name(file));
        files.dedup_by(|(later, _), (first, _)| {
            let error =
                Diagnostic::error(Origin::file((*later).clone()), format!("{first} is a catalog of the same name"));
            let is_double = name(later) == name(first);
            diagnostics.extend(is_double.then(|| error.with_help("rename or remove one of them")));
            is_double
        });
        let stored = |file: &Name, key: u64| {
            let (errors, bytes) = store.get(&format!("catalogs/{}", name(file)), key)?;
            Some((key, Catalog::open(bytes).ok()?, errors))
        };
        let known = |&(file, key): &(&Name, u64)| {
            self.memory.catalogs.get(file).filter(|(known, ..)| *known == key).cloned().or_else(|| stored(file, key))
        };
        let build = |&(file, key): &(&Name, u64)| {
            (self.progress)(&format!("indexing {file}"));
            let (table, errors) =
                self.read(file).map_or_else(|error| (Table::new([]), vec![error]), |text| Table::read(file, &text));
            let last_good = self
                .memory
                .catalogs
                .get(file)
                .filter(|_| self.memory.keeps_last_good && table.is_empty() && !errors.is_empty());
            if let Some((_, catalog, _)) = last_good {
                return (key, catalog.clone(), errors);
            }
            let bytes = Bytes::from(Catalog::build(&name(file), &table, locale));
            drop(table);
            store.put(&format!("catalogs/{}", name(file)), key, &errors, &bytes);
            // The mapped file spares memory.
            stored(file, key).unwrap_or_else(|| (key, Catalog::open(bytes).expect("a fresh index opens"), errors))
        };
        let mut opened: Vec<_> = files.iter().map(known).collect();
        if opened.iter().any(Option::is_none) {
            opened
                .par_iter_mut()
                .zip(&files)
                .with_max_len(1)
                .for_each(|(opened, file)| *opened = opened.take().or_else(|| Some(build(file))));
            (self.progress)("");
        }
        self.memory.catalogs =
            files.iter().map(|(file, _)| (*file).clone()).zip(opened.into_iter().flatten()).collect();
        diagnostics.extend(self.memory.catalogs.values().flat_map(|(_, _, errors)| errors.clone()));
        files.iter().map(|(file, _)| self.memory.catalogs[*file].1.clone()).collect()
    }
}

impl Memory {
    fn link(&mut self, headers: &[CatalogHeader], locale: &Locale) -> Linked {
        let link = |sources: &Sources| {
            Schema::link(sources.domains(), sources.0.iter().flat_map(|(_, source)| &source.examples), headers, locale)
        };
        let (mut schema, mut diagnostics) = link(&self.sources);
        diagnostics.extend(self.sources.0.iter().flat_map(|(_, source)| source.diagnostics.clone()));
        let mut fallbacks = Vec::new();
        for (file, source) in self.sources.0.iter_mut().filter(|_| self.keeps_last_good) {
            let is_broken = diagnostics.iter().any(|problem| problem.is_error() && problem.origin.file == *file);
            match self.last_good.get(file) {
                Some(good) if is_broken && !Arc::ptr_eq(good, source) => {
                    *source = good.clone();
                    fallbacks.push(good.hash());
                }
                _ if is_broken => {}
                _ => drop(self.last_good.insert(file.clone(), source.clone())),
            }
        }
        if !fallbacks.is_empty() {
            schema = link(&self.sources).0;
        }
        let gazetteer = Gazetteer::new(self.sources.0.iter().flat_map(|(_, source)| source.cached.clone()));
        (Arc::new(Compiled::new(schema, gazetteer)), diagnostics, if fallbacks.is_empty() { 0 } else { key(fallbacks) })
    }
}

impl Training {
    /// The engine with the model that `.sayso/` has for it, if that is up to date.
    pub fn stored(&self) -> Option<Engine> {
        let (engine, key) = self.with_encoder(false).ok()?;
        self.store.get("model", key).map(|(model, _)| engine.with_model(model))
    }

    /// The engine with the pretrained model that the settings ask for, and the key of a model trained with it.
    fn with_encoder(&self, may_download: bool) -> Result<(Engine, u64), Diagnostic> {
        let Some(choice) = &self.encoder else { return Ok((self.engine.clone(), self.key)) };
        let (encoder, fingerprint) = choice.load(&self.project, may_download)?;
        Ok((self.engine.with_encoder(encoder), key((self.key, fingerprint))))
    }

    /// The engine to train, and the key of its model. Without its encoder, a project works as it would with none.
    pub(crate) fn pupil(&self) -> (Engine, u64, Vec<Diagnostic>) {
        match self.with_encoder(true) {
            Ok((engine, key)) => (engine, key, Vec::new()),
            Err(error) => (self.engine.clone(), self.key, vec![error]),
        }
    }

    /// Tells no progress.
    pub fn quietly(mut self) -> Self {
        self.project.on_progress(Arc::new(|_| {}));
        self
    }

    /// The engine with its model, trained now unless it is stored. `None` if it was cancelled.
    pub fn run(mut self, cancelled: &(dyn Fn() -> bool + Sync)) -> (Option<Engine>, Vec<Diagnostic>) {
        if self.engine.schema().intents.is_empty() {
            return (Some(self.engine), Vec::new());
        }
        let (engine, key, diagnostics) = self.pupil();
        if let Some((model, _)) = self.store.get("model", key) {
            return (Some(engine.with_model(model)), diagnostics);
        }
        (self.project.progress)("training");
        let corpus = if self.project.memory.keeps_last_good {
            self.project.memory.sources.corpus()
        } else {
            self.project.corpus()
        };
        self.store.finish_reading();
        let model = crate::train::train(&engine, &corpus, self.options, cancelled);
        model.iter().for_each(|model| self.store.put("model", key, model, &[]));
        (self.project.progress)("");
        (model.map(|model| engine.with_model(Arc::new(model))), diagnostics)
    }
}
