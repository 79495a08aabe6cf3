//! Reads words as the types of a schema, within what one request allows.

use smallvec::SmallVec;

use super::{Lattice, Request, Said, Thesaurus};
use crate::catalog::{Catalog, EntityId, NameId, Query};
use crate::numeric::mix;
use crate::schema::{IntentId, Meaning, Named, Schema, Shelf, TypeId, TypeKind};
use crate::text::{Span, Word};
use crate::values::{Locale, digits};

/// Bounds the search for misspelt names in one sentence.
const MOST_NEAR_LOOKUPS: usize = 32;
const FEW_NAMES: usize = 2000;
const REMEMBERED_LOOKUPS: usize = 12;
const LONGEST_REGEX_MATCH: usize = 128;

#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    pub schema: &'a Schema,
    pub catalogs: &'a [Catalog],
    pub locale: &'a Locale,
    pub request: &'a Request,
    /// Only with a pretrained model.
    pub thesaurus: Option<&'a Thesaurus>,
    /// For training: a seed, and the share of the catalogs' names that it hides.
    pub hidden: Option<(u64, f32)>,
}

impl<'a> Lexicon<'a> {
    pub fn enables(&self, intent: IntentId) -> bool {
        self.request.intents.as_ref().is_none_or(|enabled| enabled.contains(&self.schema[intent].name))
    }

    pub fn catalog(&self, shelf: Shelf) -> &'a Catalog {
        match shelf {
            Shelf::Catalog(catalog) => &self.catalogs[catalog.index()],
            Shelf::List(list) => &self.schema.lists[list as usize].catalog,
            Shelf::Added(index) => &self.request.entities[index as usize],
        }
    }

    /// Where the names of a class or catalog are; the request's own come first.
    pub fn shelves(&self, kind: TypeId) -> impl Iterator<Item = Shelf> + use<'a> {
        let kind = &self.schema[kind];
        let own = match kind.kind {
            TypeKind::Catalog(catalog) => Some(Shelf::Catalog(catalog)),
            TypeKind::Class { list } => list.map(Shelf::List),
            _ => None,
        };
        let added = (0..)
            .zip(&self.request.entities)
            .filter(move |(_, added)| kind.kind.is_listed() && *added.name() == kind.name);
        added.map(|(index, _)| Shelf::Added(index)).chain(own)
    }

    /// The entities of this type that bear a name and that the request allows, the most popular first.
    pub fn bearers(&self, kind: TypeId, shelf: Shelf, name: NameId) -> impl Iterator<Item = EntityId> {
        let only = self.request.only.get(&self.schema[kind].name);
        self.catalog(shelf).bearers(name).filter(move |&entity| match shelf {
            Shelf::List(list) => {
                self.schema.lists[list as usize].entries[entity.0 as usize].kind == kind
                    && only.is_none_or(|only| only.contains(self.value(shelf, entity, "").to_string().as_str()))
            }
            Shelf::Catalog(_) => only.is_none_or(|only| only.contains(&self.catalog(shelf).id(entity))),
            Shelf::Added(_) => true,
        })
    }

    fn has(&self, kind: TypeId, shelf: Shelf, name: NameId) -> bool {
        let is_hidden =
            |(seed, share): (u64, f32)| (mix(seed, name.0.into()) >> 40) as f32 / ((1 << 24) as f32) < share;
        match shelf {
            Shelf::Catalog(_) if self.hidden.is_some_and(is_hidden) => false,
            Shelf::Catalog(_) if self.request.only.is_empty() => true,
            _ => self.bearers(kind, shelf, name).next().is_some(),
        }
    }

    /// Gives everything that a type reads exactly from a byte of the normalised text on, with where it ends.
    /// Wildcards and frames read nothing here.
    #[inline]
    pub fn read_at(&self, kind: TypeId, lattice: &mut Lattice, at: usize, mut each: impl FnMut(usize, Said)) {
        match &self.schema[kind].kind {
            TypeKind::Class { .. } | TypeKind::Catalog(_) => {
                for shelf in self.shelves(kind) {
                    let names = self.names_at(shelf, lattice, at);
                    for &(end, name, class) in &lattice.names[names] {
                        let is_sure = class.is_some() && self.request.only.is_empty();
                        if class.is_none_or(|class| class == kind) && (is_sure || self.has(kind, shelf, name)) {
                            each(end, Said::Name { kind, shelf, name });
                        }
                    }
                }
            }
            TypeKind::Range(range) => {
                for &(end, number, in_words) in self.numbers_at(lattice, at) {
                    if let Some(value) =
                        range.value_of(number).filter(|_| if in_words { range.words } else { range.digits })
                    {
                        each(end, Said::Number { value, in_words });
                    }
                }
            }
            TypeKind::BuiltIn(built_in) if !is_inside_digits(lattice.sentence.text(), at) => {
                let Lattice { sentence, reads, .. } = lattice;
                let mut ends = SmallVec::<[usize; 8]>::new();
                self.locale.read(*built_in, sentence.text(), at, &self.request.now, &mut |end, read| {
                    if !ends.contains(&end) {
                        ends.push(end);
                        reads.push(read);
                        each(end, Said::Read(reads.len() - 1));
                    }
                });
            }
            TypeKind::Regex(regex) => {
                let sentence = &lattice.sentence;
                for end in (at + 1..=sentence.text().len().min(at + LONGEST_REGEX_MATCH))
                    .filter(|&end| sentence.is_boundary(end))
                {
                    let span = Span::new(at, end);
                    if !sentence.slice(span).ends_with(' ')
                        && regex.matches(&sentence.original()[sentence.source(span).range()])
                    {
                        each(end, Said::Text);
                    }
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn names_at(&self, shelf: Shelf, lattice: &mut Lattice, at: usize) -> std::ops::Range<usize> {
        let mut latest = lattice.name_lookups.iter().rev().take(REMEMBERED_LOOKUPS);
        if let Some((_, _, names)) = latest.find(|(known, start, _)| *start == at && *known == shelf) {
            return names.clone();
        }
        lattice.spell(self.locale);
        let (first, names, catalog) = (lattice.names.len(), &mut lattice.names, self.catalog(shelf));
        if !is_inside_digits(lattice.sentence.text(), at) {
            catalog.names_at(&lattice.spelling, at, |end, name| {
                let Shelf::List(list) = shelf else { return names.push((end, name, None)) };
                for entity in catalog.bearers(name) {
                    let found = (end, name, Some(self.schema.lists[list as usize].entries[entity.0 as usize].kind));
                    names.extend((names[first..].last() != Some(&found)).then_some(found));
                }
            });
        }
        lattice.name_lookups.push((shelf, at, first..names.len()));
        first..names.len()
    }

    /// The end and value of each number that starts here, and whether it is in words.
    pub fn numbers_at<'l>(&self, lattice: &'l mut Lattice, at: usize) -> &'l [(usize, f64, bool)] {
        let (text, (place, numbers)) = (lattice.sentence.text(), &mut lattice.numbers);
        if std::mem::replace(place, at) != at {
            numbers.clear();
            match digits(text, at) {
                _ if is_inside_digits(text, at) => {}
                Some((end, number)) => numbers.push((end, number, false)),
                None => self.locale.numbers().cardinals(text, at, |end, number| numbers.push((end, number, true))),
            }
        }
        numbers
    }

    pub fn meaning(&self, kind: TypeId, said: Said, lattice: &Lattice, span: Span) -> Meaning {
        let (value, alternatives) = match said {
            Said::Name { kind, shelf, name } => return Meaning::Named(Named::new(kind, shelf, name, 1.0)),
            Said::Number { value, .. } => (value.into(), Vec::new()),
            Said::Read(index) => (lattice.reads[index].value.clone(), lattice.reads[index].alternatives.clone()),
            Said::Text => (lattice.sentence.original()[lattice.sentence.source(span).range()].into(), Vec::new()),
        };
        Meaning::Value { kind, value, alternatives }
    }

    /// What a type reads in exactly these words.
    pub fn read(&self, kind: TypeId, lattice: &mut Lattice, span: Span) -> Option<Meaning> {
        if self.schema[kind].kind.is_listed() {
            return self.shelves(kind).find_map(|shelf| {
                let name = self
                    .catalog(shelf)
                    .names_of(lattice.spell(self.locale), span)
                    .into_iter()
                    .find(|&name| self.has(kind, shelf, name))?;
                Some(Meaning::Named(Named::new(kind, shelf, name, 1.0)))
            });
        }
        let mut found = None;
        self.read_at(kind, lattice, span.start as usize, |end, said| {
            found = found.or((end == span.end as usize).then_some(said))
        });
        Some(self.meaning(kind, found?, lattice, span))
    }

    /// The names of a type that these words come near to, best first.
    pub fn read_near(&self, kind: TypeId, lattice: &mut Lattice, span: Span) -> SmallVec<[Named; 1]> {
        let mut found = SmallVec::<[Named; 1]>::new();
        for shelf in self.shelves(kind) {
            let known = lattice.near.iter().position(|(known, place, _)| (*known, *place) == (shelf, span));
            if known.is_none() && lattice.near.len() < MOST_NEAR_LOOKUPS {
                let (catalog, query) = (self.catalog(shelf), Query::new(lattice.spell(self.locale), span, self.locale));
                let mut near = catalog.near(&if catalog.len() < FEW_NAMES { query.careful() } else { query.brief() });
                if let Some(thesaurus) = self.thesaurus.filter(|_| near.is_empty()) {
                    near.extend(thesaurus.near(lattice.sentence.slice(span), self.catalog(shelf), self.locale));
                }
                lattice.near.push((shelf, span, near));
            } else if known.is_none() {
                continue;
            }
            let near = lattice.near[known.unwrap_or(lattice.near.len() - 1)]
                .2
                .iter()
                .filter(|near| self.has(kind, shelf, near.name));
            found.extend(near.map(|near| Named::new(kind, shelf, near.name, near.similarity)));
        }
        found.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        found
    }

    /// All ranges are spotted as one kind, since the words around a number say more than its size.
    pub fn spotted_kind(schema: &Schema, kind: TypeId) -> TypeId {
        if matches!(schema[kind].kind, TypeKind::Range(_)) { TypeId::NUMBER } else { kind }
    }

    /// Gives the type and the range of words of every name and value that is made of whole words.
    pub fn spot(&self, lattice: &mut Lattice, words: &[Word], mut each: impl FnMut(TypeId, std::ops::Range<usize>)) {
        for (first, word) in words.iter().enumerate().filter(|(_, word)| !word.span.is_empty()) {
            for &kind in &self.schema.readers_in_use {
                self.read_at(kind, lattice, word.span.start as usize, |end, _| {
                    let count = words[first..].iter().take_while(|word| (word.span.end as usize) < end).count();
                    if words.get(first + count).is_some_and(|last| last.span.end as usize == end) {
                        each(Self::spotted_kind(self.schema, kind), first..first + count + 1);
                    }
                });
            }
        }
    }
}

/// No value starts in the middle of "180" or "18,5".
fn is_inside_digits(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    after.first().is_some_and(u8::is_ascii_digit)
        && matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.' | b','])
}
