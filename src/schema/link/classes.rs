//! Classes as types, and their values as catalogs, so that every listed name is matched in one way.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Linker;
use super::scope::Scopes;
use crate::catalog::{self, Catalog, Table};
use crate::diagnostic::{Diagnostic, Origin, closest};
use crate::frame::Value;
use crate::grammar::{Class, ClassKind, ClassValue, NumberRange, Template};
use crate::schema::spell::{Speller, Unlistable, bytes};
use crate::schema::{EntryValue, List, ListEntry, RegexType, TypeId, TypeKind};

/// How many ways there may be to say one value or filter.
const MAX_SPELLINGS: usize = 10_000;
/// Of all values and filters together.
const MAX_PROJECT_SPELLINGS: usize = 2_000_000;
const MAX_PROJECT_BYTES: usize = 64 << 20;
/// A class with more values has a list of its own, so that it does not crowd the others' near matches.
const LARGEST_SHARED: usize = 1000;
const MOST_SAMPLED_SPELLINGS: usize = 8;

pub(super) struct Row<'a> {
    value: &'a ClassValue,
    /// The ways to say it, if it is a template.
    spellings: Option<Vec<String>>,
}

impl<'a> Linker<'a> {
    pub(super) fn link_class(&mut self, name: &str, parts: &[&'a Class], scopes: &mut Scopes<'a>) -> Option<TypeId> {
        let origin = &parts[0].origin;
        let kind = match &parts[0].kind {
            ClassKind::Values(_) => TypeKind::Class { list: None },
            ClassKind::Range(range) => self.range_kind(*range, origin)?,
            ClassKind::Regex(source) => {
                let regex = RegexType::new(&source.text).map_err(|error| {
                    let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                    self.diagnostics
                        .push(source.error_at(0..source.text.len(), format!("bad regular expression: {cause}")));
                });
                TypeKind::Regex(regex.ok()?)
            }
            ClassKind::Wildcard { catalogs } if catalogs.is_empty() => {
                TypeKind::Wildcard { listed: self.catalog_types.get(name).copied().into_iter().collect() }
            }
            ClassKind::Wildcard { catalogs } => TypeKind::Wildcard {
                listed: catalogs.iter().filter_map(|name| self.bound_catalog(name, origin)).collect(),
            },
        };
        let id = self.add_type(name, origin.clone(), kind);
        let values =
            parts.iter().flat_map(|part| if let ClassKind::Values(values) = &part.kind { &values[..] } else { &[] });
        let rows: Vec<Row> = values
            .filter_map(|value| {
                let spellings =
                    if value.say.has_syntax() { Some(self.spell_out(&value.say, "a value", scopes)?) } else { None };
                Some(Row { value, spellings })
            })
            .collect();
        self.class_rows.extend((!rows.is_empty()).then_some((id, rows)));
        Some(id)
    }

    fn bound_catalog(&mut self, name: &str, origin: &Origin) -> Option<TypeId> {
        let kind = self.catalog_types.get(name).copied();
        if kind.is_none() {
            let meant = closest(name, self.catalog_types.keys().map(|name| name.as_str()));
            let help =
                meant.map_or_else(|| format!("add catalogs/{name}.tsv"), |meant| format!("did you mean `{meant}`?"));
            self.diagnostics
                .push(Diagnostic::error(origin.clone(), format!("there is no catalog `{name}`")).with_help(help));
        }
        kind
    }

    pub(super) fn range_kind(&mut self, range: NumberRange, origin: &Origin) -> Option<TypeKind> {
        let fault = match range {
            NumberRange { from, to, .. } if from > to => "this range ends before it starts",
            NumberRange { step: ..=0, .. } => "a range's step must be 1 or more",
            NumberRange { digits: false, words: false, .. } => "this range takes neither digits nor words",
            _ => return Some(TypeKind::Range(range)),
        };
        self.diagnostics.push(Diagnostic::error(origin.clone(), fault));
        None
    }

    /// Every text of a template that has no slots.
    pub(super) fn spell_out(
        &mut self,
        template: &'a Template,
        what: &str,
        scopes: &mut Scopes<'a>,
    ) -> Option<Vec<String>> {
        let node = self.link_template(template, scopes, 0).filter(|_| self.has_room_for_spellings())?;
        let texts = Speller { schema: &self.schema, limit: MAX_SPELLINGS, slot: &mut |_| None }.texts(&node);
        if let Ok(texts) = &texts {
            self.spelled = (self.spelled.0 + texts.len(), self.spelled.1 + bytes(texts));
        }
        let fault = match texts {
            Ok(_) if !self.has_room_for_spellings() => {
                let message = format!(
                    "the ways to say values exceed {MAX_PROJECT_SPELLINGS}, or {} MiB, here; \
                     all values with brackets from here on are disabled",
                    MAX_PROJECT_BYTES >> 20
                );
                self.diagnostics.push(Diagnostic::error(template.origin.clone(), message));
                return None;
            }
            Ok(texts) => {
                let tidy = texts.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
                return Some(tidy.filter(|text| !text.is_empty()).collect());
            }
            Err(Unlistable::TooMany) => format!("{what} may be said in at most {MAX_SPELLINGS} ways"),
            Err(Unlistable::TooLong) => format!("the ways to say {what} are too long to list"),
            Err(Unlistable::Endless) => format!("{what} can hold neither slots nor repetition"),
        };
        self.diagnostics.push(template.error_at(0..template.text.len(), fault).with_help("make it a frame or a rule"));
        None
    }

    fn has_room_for_spellings(&self) -> bool {
        self.spelled.0 <= MAX_PROJECT_SPELLINGS && self.spelled.1 <= MAX_PROJECT_BYTES
    }

    pub(super) fn index_classes(&mut self) {
        let (large, small): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.class_rows).into_iter().partition(|(_, rows)| rows.len() > LARGEST_SHARED);
        for classes in large.chunks(1).chain([&small[..]]).filter(|classes| !classes.is_empty()) {
            for (kind, _) in classes {
                self.schema[*kind].kind = TypeKind::Class { list: Some(self.schema.lists.len() as u32) };
            }
            self.schema.lists.push(self.list(classes));
        }
    }

    fn list(&self, classes: &[(TypeId, Vec<Row>)]) -> List {
        let (mut table, mut entries, mut values, mut contexts) = (Table::new([]), Vec::new(), Vec::new(), Vec::new());
        let (mut context_ids, mut other_spellings) = (FxHashMap::default(), Vec::new());
        for (kind, row) in classes.iter().flat_map(|(kind, rows)| rows.iter().map(move |row| (*kind, row))) {
            let (name, aliases) = match row.spellings.as_deref() {
                None => (row.value.say.text.trim(), Cow::Borrowed("")),
                Some([first, others @ ..]) => (first.as_str(), others.join("|").into()),
                Some([]) => continue,
            };
            let value = match (&row.value.value, &row.spellings) {
                (None, Some(_)) => EntryValue::Said,
                // Short lists keep their values, which is quicker than spelling a name from its key.
                (value, None)
                    if classes[0].1.len() > LARGEST_SHARED
                        && value.as_ref().is_none_or(|value| value.as_text() == Some(name)) =>
                {
                    EntryValue::Name
                }
                (value, _) => {
                    values.push(value.clone().unwrap_or_else(|| Value::from(name)));
                    EntryValue::Given(values.len() as u32 - 1)
                }
            };
            let context =
                *context_ids.entry(postcard::to_stdvec(&row.value.context).unwrap_or_default()).or_insert_with(|| {
                    contexts.push(row.value.context.clone());
                    contexts.len() as u32 - 1
                });
            table.push(catalog::Row {
                id: &entries.len().to_string(),
                name,
                aliases: &aliases,
                ..catalog::Row::default()
            });
            let others = row.spellings.iter().flatten().skip(1);
            let others = others.clone().step_by(others.count().div_ceil(MOST_SAMPLED_SPELLINGS).max(1));
            other_spellings.extend(others.map(|other| (entries.len() as u32, other.as_str().into())));
            entries.push(ListEntry { kind, value, context });
        }
        List { catalog: Catalog::new("", &table, self.locale), entries, values, contexts, other_spellings }
    }
}
