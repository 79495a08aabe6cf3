//! From domains as written to a schema. An error disables only the pattern, value or filter that has it.

mod classes;
mod examples;
mod literal;
mod merge;
mod scope;
mod size;

use rustc_hash::FxHashMap;

use self::classes::Row;
use self::merge::{MergedDomain, MergedIntent};
use self::scope::Scopes;
use self::size::Size;
use super::{
    Block, BlockId, CatalogHeader, CatalogId, Domain, DomainId, Filter, Intent, IntentId, IntentSlot, Node, Pattern,
    PatternId, RuleId, Schema, SlotId, Type, TypeId, TypeKind,
};
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin, closest};
use crate::frame::LabelledSentence;
use crate::grammar::{self, SlotOptions, Syntax, Template};
use crate::text::Sentence;
use crate::values::{BuiltIn, Locale};

const BUILT_INS: [&str; 6] = ["number", "ordinal", "percent", "duration", "date", "time"];

impl Schema {
    /// Links the domains, their inline examples and the given examples. Of two files, the later one wins.
    pub fn link<'a>(
        domains: impl IntoIterator<Item = &'a grammar::Domain>,
        examples: impl IntoIterator<Item = &'a LabelledSentence>,
        catalogs: &[CatalogHeader],
        locale: &Locale,
    ) -> (Self, Vec<Diagnostic>) {
        let mut linker = Linker::new(catalogs, locale);
        let merged = merge::merge(domains, locale.language(), &mut linker.diagnostics);
        let mut scopes: Vec<_> = merged.iter().map(|domain| linker.link_domain(domain)).collect();
        let inline = merged.iter().flat_map(|domain| &domain.files).flat_map(|file| {
            file.examples.iter().map(|example| (example.domain.as_ref().or(Some(&file.name)), example))
        });
        linker.learn(
            inline.chain(examples.into_iter().map(|example| (example.domain.as_ref(), example)).collect::<Vec<_>>()),
        );
        linker.type_untyped_slots(&mut scopes);
        scopes.iter().for_each(|scopes| linker.note_unused(scopes));
        linker.index_classes();
        linker.check_narrowing(&merged);
        linker.list_readers_in_use();
        linker.diagnostics.sort();
        linker.diagnostics.dedup();
        (linker.schema, linker.diagnostics)
    }
}

struct Linker<'a> {
    schema: Schema,
    locale: &'a Locale,
    diagnostics: Vec<Diagnostic>,
    slots: FxHashMap<Name, SlotId>,
    catalog_types: FxHashMap<Name, TypeId>,
    built_in_types: FxHashMap<Name, TypeId>,
    /// Types that are made on first use: frames, `{x*}`, ranges written in place and empty lists.
    made_types: FxHashMap<Made, TypeId>,
    /// The rules of each name, of which a block's own definitions can make several.
    rules: FxHashMap<Name, Vec<RuleId>>,
    rule_sizes: Vec<Size>,
    /// The parts of all patterns so far, with their rules written out.
    total_parts: u64,
    /// The ways to say all values and filters so far, and their bytes.
    spelled: (usize, usize),
    class_rows: Vec<(TypeId, Vec<Row<'a>>)>,
}

#[derive(PartialEq, Eq, Hash)]
enum Made {
    Frame(IntentId),
    Open(TypeId),
    Range(i64, i64, i64),
    Empty(Name),
}

impl<'a> Linker<'a> {
    fn new(catalogs: &[CatalogHeader], locale: &'a Locale) -> Self {
        let mut linker = Self {
            schema: Schema { language: locale.language().clone(), catalogs: catalogs.to_vec(), ..Schema::default() },
            locale,
            diagnostics: Vec::new(),
            slots: FxHashMap::default(),
            catalog_types: FxHashMap::default(),
            built_in_types: FxHashMap::default(),
            made_types: FxHashMap::default(),
            rules: FxHashMap::default(),
            rule_sizes: Vec::new(),
            total_parts: 0,
            spelled: (0, 0),
            class_rows: Vec::new(),
        };
        let built_ins = BUILT_INS.into_iter().filter_map(|name| Some((name, TypeKind::BuiltIn(BuiltIn::named(name)?))));
        for (name, kind) in built_ins.chain([("text", TypeKind::Wildcard { listed: Vec::new() })]) {
            let id = linker.add_type(name, Origin::default(), kind);
            linker.built_in_types.insert(name.into(), id);
        }
        for (index, catalog) in catalogs.iter().enumerate() {
            let id = linker.add_type(&catalog.name, Origin::default(), TypeKind::Catalog(CatalogId::new(index)));
            linker.catalog_types.insert(catalog.name.clone(), id);
        }
        linker
    }

    fn link_domain(&mut self, merged: &'a MergedDomain<'a>) -> Scopes<'a> {
        let mut skip = self.normalised(merged.files.iter().flat_map(|file| &file.skip));
        skip.sort_by(|a, b| b.chars().count().cmp(&a.chars().count()).then_with(|| a.cmp(b)));
        skip.dedup();
        let domain = DomainId::new(self.schema.domains.len());
        self.schema.domains.push(Domain {
            name: merged.files[0].name.clone(),
            origin: merged.files[0].origin.clone(),
            skip,
            ignore_whitespace: merged.files.iter().any(|file| file.ignore_whitespace),
            unused: Vec::new(),
        });
        // Every intent has its id before any pattern is linked, so frames may refer to later ones and to themselves.
        let intents: Vec<_> = merged.intents.values().map(|intent| self.declare(domain, intent)).collect();
        let frames = merged.intents.keys().copied().zip(intents.iter().copied()).collect();
        let mut scopes = Scopes::new(domain, &merged.definitions, frames);
        self.define_classes(&mut scopes);
        for (&intent, written) in intents.iter().zip(merged.intents.values()) {
            for (name, options) in written.parts.iter().flat_map(|part| &part.slots) {
                self.apply_options(intent, name, options, &mut scopes);
            }
            for block in written.parts.iter().flat_map(|part| &part.blocks) {
                self.link_block(intent, block, merged, &mut scopes);
            }
            for filter in written.parts.iter().flat_map(|part| &part.filters) {
                if let Some(phrases) = self.spell_out(&filter.words, "a filter", &mut scopes) {
                    let (origin, phrases) = (filter.words.origin.clone(), self.normalised(&phrases));
                    self.schema[intent].filters.push(Filter { origin, phrases, slots: filter.slots.clone() });
                }
            }
        }
        scopes
    }

    fn declare(&mut self, domain: DomainId, written: &MergedIntent) -> IntentId {
        self.add_intent(Intent {
            name: written.parts[0].name.clone(),
            domain,
            origin: written.parts[0].origin.clone(),
            top_level: written.top_level,
            reply: written.parts.iter().rev().find_map(|part| part.reply.clone()),
            confirm: written.parts.iter().any(|part| part.confirm),
            ..Intent::default()
        })
    }

    fn apply_options(&mut self, intent: IntentId, name: &str, options: &SlotOptions, scopes: &mut Scopes<'a>) {
        let kind = options.type_name.as_ref().and_then(|name| {
            let kind = self.find_type(name, Syntax::Sayso, scopes);
            if let Err(scope::Missing::Undefined) = kind {
                let error = Diagnostic::error(options.origin.clone(), format!("there is no type `{name}`"));
                self.diagnostics.push(error.with_help(self.type_help(name, scopes)));
            }
            kind.ok()
        });
        let narrowed_by: Vec<_> =
            options.narrowed_by.iter().map(|(other, column)| (self.slot_id(other), column.clone())).collect();
        let slot = self.slot_id(name);
        let slot = self.intent_slot(intent, slot, kind);
        slot.ask = options.ask.clone().or(slot.ask.take());
        slot.many |= options.many;
        slot.narrowed_by.extend(narrowed_by);
    }

    fn link_block(
        &mut self,
        intent: IntentId,
        written: &'a grammar::Block,
        domain: &MergedDomain,
        scopes: &mut Scopes<'a>,
    ) {
        let id = BlockId::new(self.schema.blocks.len());
        let response = domain.response(&self.schema[intent].name, written.response.as_ref()).map(|text| Template {
            text: text.into(),
            origin: self.schema[intent].origin.clone(),
            syntax: Syntax::Hassil,
            escapes: Vec::new(),
        });
        let mut block = Block {
            intent,
            fixed: written.fixed.clone(),
            requires: written.requires.clone(),
            excludes: written.excludes.clone(),
            from_context: written.from_context.clone(),
            keywords: self.normalised(&written.keywords),
            reply: written.reply.clone().or(response),
            custom: written.custom,
            ..Block::default()
        };
        scopes.enter_block(&written.definitions);
        for template in &written.patterns {
            let Some((root, size)) = self.link_pattern(template, scopes) else { continue };
            for (slot_use, times) in size.uses {
                if !block.uses.contains(&slot_use) {
                    block.uses.push(slot_use);
                }
                if !slot_use.capture {
                    // In hassil's files the later of two values stands, as it does in hassil.
                    let many = times > 1 && template.syntax == Syntax::Sayso;
                    self.intent_slot(intent, slot_use.slot, Some(slot_use.kind)).many |= many;
                }
            }
            block.patterns.push(PatternId::new(self.schema.patterns.len()));
            self.schema.patterns.push(Pattern { block: id, template: template.clone(), root });
        }
        scopes.leave_block();
        // A block that lost all its patterns must not lend its fixed slots to guesses.
        if !block.patterns.is_empty() || written.patterns.is_empty() {
            self.schema.blocks.push(block);
            self.schema[intent].blocks.push(id);
        }
    }

    fn link_pattern(&mut self, template: &'a Template, scopes: &mut Scopes<'a>) -> Option<(Node, Size)> {
        let root = self.link_template(template, scopes, 0)?;
        let size = self.measure(&root, template)?;
        self.count_towards_total(&size, template)?;
        Some((root, size))
    }

    /// A slot that nothing gives a type takes the class, catalog or built-in of its own name.
    fn type_untyped_slots(&mut self, scopes: &mut [Scopes<'a>]) {
        for intent in IntentId::all(&self.schema) {
            for index in 0..self.schema[intent].slots.len() {
                let slot = &self.schema[intent].slots[index];
                if self.schema.frames_of(slot).count() < slot.types.len() {
                    continue;
                }
                let name = self.schema[slot.slot].clone();
                let scopes = scopes.get_mut(self.schema[intent].domain.index());
                let class = scopes.and_then(|scopes| self.find_class(&name, scopes).ok());
                let kind = class.or_else(|| self.catalog_or_built_in(&name));
                self.schema[intent].slots[index].types.extend(kind);
            }
        }
    }

    fn check_narrowing(&mut self, domains: &[MergedDomain]) {
        let written = domains.iter().flat_map(|domain| domain.intents.values());
        for (intent, written) in self.schema.intents.iter().zip(written) {
            for (name, options) in written.parts.iter().flat_map(|part| &part.slots) {
                let slots = intent.slots.iter().map(|slot| self.schema[slot.slot].as_str());
                let types = intent.slot(self.slots[name]).into_iter().flat_map(|slot| &slot.types);
                let readers = types.flat_map(|kind| self.schema.readers(kind));
                let columns: Vec<&str> = readers.flat_map(|&kind| self.schema.columns(kind)).collect();
                for (other, column) in &options.narrowed_by {
                    let (message, meant) = if !slots.clone().any(|slot| slot == other) {
                        (format!("`{}` has no slot `{other}`", intent.name), closest(other, slots.clone()))
                    } else if !columns.contains(&column.as_str()) {
                        (format!("no catalog of `{name}` has a column `{column}`"), closest(column, columns.clone()))
                    } else {
                        continue;
                    };
                    let help = meant.map(|meant| format!("did you mean `{meant}`?"));
                    self.diagnostics.push(Diagnostic { help, ..Diagnostic::error(options.origin.clone(), message) });
                }
            }
        }
    }

    fn list_readers_in_use(&mut self) {
        let types = self
            .schema
            .intents
            .iter()
            .flat_map(|intent| &intent.slots)
            .flat_map(|slot| slot.types.iter().chain(&slot.hints));
        let mut readers: Vec<TypeId> = types.flat_map(|kind| self.schema.readers(kind)).copied().collect();
        readers.sort_unstable();
        readers.dedup();
        self.schema.readers_in_use = readers;
    }

    fn add_intent(&mut self, intent: Intent) -> IntentId {
        self.schema.intents.push(intent);
        IntentId::new(self.schema.intents.len() - 1)
    }

    fn add_type(&mut self, name: &str, origin: Origin, kind: TypeKind) -> TypeId {
        self.schema.types.push(Type { name: name.into(), origin, kind });
        TypeId::new(self.schema.types.len() - 1)
    }

    fn made_type(&mut self, key: Made, name: &str, origin: Origin, kind: TypeKind) -> TypeId {
        if let Some(&id) = self.made_types.get(&key) {
            return id;
        }
        let id = self.add_type(name, origin, kind);
        self.made_types.insert(key, id);
        id
    }

    fn frame_type(&mut self, intent: IntentId) -> TypeId {
        let (name, origin) = (self.schema[intent].name.clone(), self.schema[intent].origin.clone());
        self.made_type(Made::Frame(intent), &name, origin, TypeKind::Frame(intent))
    }

    fn catalog_or_built_in(&self, name: &str) -> Option<TypeId> {
        self.catalog_types.get(name).or_else(|| self.built_in_types.get(name)).copied()
    }

    fn slot_id(&mut self, name: &str) -> SlotId {
        *self.slots.entry(name.into()).or_insert_with(|| {
            self.schema.slots.push(name.into());
            SlotId::new(self.schema.slots.len() - 1)
        })
    }

    /// The intent's slot, added if it is new, and with `kind` among its types.
    fn intent_slot(&mut self, intent: IntentId, slot: SlotId, kind: Option<TypeId>) -> &mut IntentSlot {
        let slots = &mut self.schema[intent].slots;
        let index = slots.iter().position(|known| known.slot == slot).unwrap_or_else(|| {
            slots.push(IntentSlot { slot, ..IntentSlot::default() });
            slots.len() - 1
        });
        let types = &mut slots[index].types;
        types.extend(kind.filter(|kind| !types.contains(kind)));
        &mut slots[index]
    }

    fn normalised<'s>(&self, phrases: impl IntoIterator<Item = &'s String>) -> Vec<String> {
        let normalise = |phrase: &String| Sentence::new(phrase, &self.schema.language).text().to_owned();
        phrases.into_iter().map(normalise).filter(|phrase| !phrase.is_empty()).collect()
    }
}
