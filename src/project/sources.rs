//! A project's grammars and labelled sentences, read once for each version of each file.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::Settings;
use super::files::{Files, Role};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};
use crate::formats::{hassil, labelled, ron};
use crate::frame::LabelledSentence;
use crate::grammar::Domain;
use crate::rank::Cached;
use crate::text::Language;
use crate::train::Corpus;

/// Files, each with its text.
type Texts<'a> = [(&'a str, &'a str)];

/// What one file holds; the authors' layout counts as one file.
#[derive(Debug, Default)]
pub struct Source {
    hash: u64,
    pub domains: Vec<Domain>,
    pub examples: Vec<LabelledSentence>,
    pub cached: Vec<Cached>,
    dev: Vec<LabelledSentence>,
    pub diagnostics: Vec<Diagnostic>,
}

/// In the order in which they are merged: built-in sentences first, so that users' own can replace their rules.
#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<(Name, Arc<Source>)>);

impl Sources {
    /// Reads the files that have changed since `self`, and becomes the result.
    pub fn read(&mut self, files: &Files, listed: &[(Name, Role)], settings: &Settings) -> &Self {
        let known: BTreeMap<Name, Arc<Source>> = self.0.drain(..).collect();
        let mut add =
            |name: &Name, texts: Vec<(&Name, Result<String, Diagnostic>)>, read: &dyn Fn(&Texts) -> Source| {
                let hash = super::store::key(
                    texts
                        .iter()
                        .map(|(file, text)| (file, text.as_ref().ok().map(|text| xxh3_64(text.as_bytes()))))
                        .collect::<Vec<_>>(),
                );
                let source = known.get(name).filter(|source| source.hash == hash).cloned().unwrap_or_else(|| {
                    let readable: Vec<(&str, &str)> =
                        texts.iter().filter_map(|(file, text)| Some((file.as_str(), text.as_deref().ok()?))).collect();
                    let mut source = if readable.is_empty() { Source::default() } else { read(&readable) };
                    source.diagnostics.extend(texts.into_iter().filter_map(|(_, text)| text.err()));
                    Arc::new(Source { hash, ..source })
                });
                self.0.push((name.clone(), source));
            };
        let layout: Vec<_> =
            listed.iter().filter(|(_, role)| *role == Role::Layout).map(|(file, _)| (file, files.text(file))).collect();
        if let Some((first, _)) = layout.first() {
            add(&(*first).clone(), layout, &|texts| {
                let (domains, diagnostics) =
                    hassil::read_layout(texts, settings.language.clone().unwrap_or_default().tag());
                Source { domains, diagnostics, ..Source::default() }
            });
        }
        let mut singles: Vec<_> = listed
            .iter()
            .filter(|(_, role)| matches!(role, Role::Ron | Role::Hassil | Role::Examples | Role::Dev | Role::Gazetteer))
            .collect();
        singles.sort_by_key(|(file, _)| !file.ends_with(".json"));
        for (file, role) in singles {
            add(file, vec![(file, files.text(file))], &|texts| Source::read(texts[0].0, texts[0].1, *role));
        }
        self
    }

    pub fn domains(&self) -> impl Iterator<Item = &Domain> {
        self.0.iter().flat_map(|(_, source)| &source.domains)
    }

    /// The setting, or else the first that a file names.
    pub fn language(&self, settings: &Settings) -> Language {
        settings
            .language
            .clone()
            .or_else(|| self.domains().find_map(|domain| domain.language.clone()))
            .unwrap_or_default()
    }

    pub fn corpus(&self) -> Corpus {
        let inline = self.domains().flat_map(|domain| {
            domain
                .examples
                .iter()
                .map(|example| LabelledSentence { domain: Some(domain.name.clone()), ..example.clone() })
        });
        let all = || self.0.iter().map(|(_, source)| source);
        Corpus {
            examples: inline.chain(all().flat_map(|source| source.examples.clone())).collect(),
            dev: all().flat_map(|source| source.dev.clone()).collect(),
        }
    }
}

impl Source {
    pub fn hash(&self) -> u64 {
        self.hash
    }

    fn read(file: &str, text: &str, role: Role) -> Self {
        let grammar = |(domain, diagnostics): (Option<Domain>, _)| Self {
            domains: domain.into_iter().collect(),
            diagnostics,
            ..Self::default()
        };
        match role {
            Role::Ron => grammar(ron::read(file, text)),
            Role::Hassil => grammar(hassil::read(file, text)),
            Role::Gazetteer => {
                let (cached, diagnostics) = labelled::read_lines(file, text, |entry, _| Ok(entry));
                Self { cached, diagnostics, ..Self::default() }
            }
            _ => match (labelled::read(file, text), role) {
                ((dev, diagnostics), Role::Dev) => Self { dev, diagnostics, ..Self::default() },
                ((examples, diagnostics), _) => Self { examples, diagnostics, ..Self::default() },
            },
        }
    }
}

pub fn stray(file: &Name) -> Diagnostic {
    let help = if file.starts_with("catalogs/") {
        "save it as .tsv, .csv or .jsonl"
    } else {
        "end its name with .examples.jsonl, .dev.jsonl or .cases.jsonl"
    };
    Diagnostic::warning(Origin::file(file.clone()), "this file is not read").with_help(help)
}
