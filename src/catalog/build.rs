//! From a table to the bytes of its index, in the order that `Index::read` reads them.
//!
//! Each part is written, and what it needed is freed, before the next is begun. That keeps the peak of memory low.

use std::ops::Range;

use rayon::prelude::*;

use super::Catalog;
use super::fold::KeyMaker;
use super::sketch::{self, Drawn};
use super::store::{Column, Packed, Strings, Writer, write_shape};
use super::table::{Table, values};
use crate::values::Locale;

const ENTITIES_A_JOB: usize = 1 << 14;

/// The keys of some entities.
#[derive(Default)]
struct Folded {
    keys: Strings,
    /// For each key.
    entities: Vec<u32>,
    /// For each entity.
    shapes: Strings,
    /// The hashes of the distinct words.
    words: Vec<u32>,
}

/// One key of one entity.
#[derive(Clone, Copy)]
struct Entry {
    /// The key's first bytes, which settle most comparisons.
    head: [u8; 8],
    index: u32,
    entity: u32,
}

impl Catalog {
    /// The same table always gives the same bytes.
    pub fn build(name: &str, table: &Table, locale: &Locale) -> Vec<u8> {
        let mut out = Writer::new();
        out.bytes(name.as_bytes());
        out.number(table.columns().len());
        table.columns().iter().for_each(|column| out.bytes(column.as_bytes()));
        write_rows(table, &mut out);
        write_names(table, locale, &mut out).write(&mut out);
        out.finish()
    }
}

fn write_rows(table: &Table, out: &mut Writer) {
    Column::write(table.ids().iter(), out);
    let popularity: Vec<[u8; 4]> = table.popularity().iter().map(|popularity| popularity.to_le_bytes()).collect();
    Column::write_distinct(popularity.iter().map(|bytes| &bytes[..]), out);
    for column in 0..table.columns().len() {
        let mut cells = Strings::default();
        (0..table.len()).for_each(|entity| cells.push(table.attribute(column, entity).as_bytes()));
        Column::write(cells.iter(), out);
    }
}

/// Returns the names' sketches, which can be written once the keys are gone.
fn write_names(table: &Table, locale: &Locale, out: &mut Writer) -> Drawn {
    let job = |start: usize| fold(table, start..table.len().min(start + ENTITIES_A_JOB), locale);
    let folded: Vec<Folded> = match table.len() {
        0..=ENTITIES_A_JOB => vec![job(0)],
        _ => (0..table.len()).into_par_iter().step_by(ENTITIES_A_JOB).map(job).collect(),
    };
    Column::write_distinct(folded.iter().flat_map(|job| job.shapes.iter()), out);
    let names = write_bearers(table, &folded, out);
    let mut write_keys = || out.section(|out| write_fst(&names, out).expect("the keys are sorted and distinct"));
    let draw = || Drawn::new(&names, folded.iter().flat_map(|job| job.words.iter().copied()));
    match folded.len() {
        // A grammar has many small classes, which are done before another thread could wake.
        1 => (write_keys(), draw()).1,
        _ => rayon::join(write_keys, draw).1,
    }
}

/// Writes which entities bear each name, and returns the names' keys in order.
fn write_bearers<'a>(table: &Table, folded: &'a [Folded], out: &mut Writer) -> Vec<&'a [u8]> {
    let job = |entry: &Entry| &folded[entry.entity as usize / ENTITIES_A_JOB];
    let key = |entry: &Entry| job(entry).keys.get(entry.index as usize);
    let popularity = |entry: &Entry| table.popularity()[entry.entity as usize];
    let mut entries: Vec<Entry> = folded.iter().flat_map(entries).collect();
    entries.par_sort_unstable_by(|a, b| {
        let by_key = a.head.cmp(&b.head).then_with(|| key(a).cmp(key(b)));
        by_key.then_with(|| popularity(b).total_cmp(&popularity(a))).then((a.entity, a.index).cmp(&(b.entity, b.index)))
    });
    entries.dedup_by(|a, b| a.entity == b.entity && key(a) == key(b));

    let (mut names, mut ranges, mut own_names) = (Vec::new(), vec![0], vec![0; table.len()]);
    for bearers in entries.chunk_by(|a, b| a.head == b.head && key(a) == key(b)) {
        for entry in bearers {
            if entry.index == 0 || job(entry).entities[entry.index as usize - 1] != entry.entity {
                own_names[entry.entity as usize] = names.len() as u32;
            }
        }
        names.push(key(&bearers[0]));
        ranges.push(ranges[ranges.len() - 1] + bearers.len() as u32);
    }
    let bearers: Vec<u32> = entries.into_iter().map(|entry| entry.entity).collect();
    [ranges, bearers, own_names].into_iter().for_each(|numbers| Packed::write(&numbers, out));
    names
}

/// Maps each key to its rank.
fn write_fst(keys: &[&[u8]], out: &mut Vec<u8>) -> fst::Result<()> {
    let mut builder = fst::MapBuilder::new(out)?;
    builder.extend_iter(keys.iter().zip(0..))?;
    builder.finish()
}

/// An entity's own key comes before its others.
fn fold(table: &Table, entities: Range<usize>, locale: &Locale) -> Folded {
    let (mut maker, mut folded) = (KeyMaker::new(locale), Folded::default());
    for entity in entities {
        let (own, aliases) = (folded.keys.len(), table.aliases(entity));
        for name in std::iter::once(table.name(entity)).chain(values(&aliases)) {
            folded.keys.push(maker.read(name));
            folded.words.extend(maker.words().map(sketch::hash_word));
            maker.variants(name, |key| folded.keys.push(key));
        }
        folded.entities.resize(folded.keys.len(), entity as u32);
        let key = folded.keys.text(own);
        folded.shapes.push_with(|out| write_shape(table.name(entity), key, |letter| maker.letters_in(letter), out));
    }
    folded.words.sort_unstable();
    folded.words.dedup();
    folded.words.shrink_to_fit();
    folded.entities.shrink_to_fit();
    folded.keys.shrink_to_fit();
    folded.shapes.shrink_to_fit();
    folded
}

fn entries(job: &Folded) -> impl Iterator<Item = Entry> {
    job.keys.iter().zip(&job.entities).zip(0..).map(|((key, &entity), index)| {
        let head = std::array::from_fn(|at| key.get(at).copied().unwrap_or_default());
        Entry { head, index, entity }
    })
}
