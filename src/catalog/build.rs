//! From a table to the bytes of its index, in the order that `Index::read` reads them.

use std::ops::Range;

use rayon::prelude::*;

use super::Catalog;
use super::fold::KeyMaker;
use super::sketch::{self, Sketches};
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
        let job = |start: usize| fold(table, start..table.len().min(start + ENTITIES_A_JOB), locale);
        let folded: Vec<Folded> = match table.len() {
            0..=ENTITIES_A_JOB => vec![job(0)],
            _ => (0..table.len()).into_par_iter().step_by(ENTITIES_A_JOB).map(job).collect(),
        };
        let key = |entry: &Entry| folded[entry.entity as usize / ENTITIES_A_JOB].keys.get(entry.index as usize);
        let mut entries: Vec<Entry> = folded.iter().flat_map(entries).collect();
        let popularity = |entry: &Entry| table.popularity()[entry.entity as usize];
        entries.par_sort_unstable_by(|a, b| {
            let by_key = a.head.cmp(&b.head).then_with(|| key(a).cmp(key(b)));
            by_key
                .then_with(|| popularity(b).total_cmp(&popularity(a)))
                .then((a.entity, a.index).cmp(&(b.entity, b.index)))
        });
        entries.dedup_by(|a, b| a.entity == b.entity && key(a) == key(b));

        let (mut names, mut ranges, mut own_names) = (Vec::new(), vec![0], vec![0; table.len()]);
        for bearers in entries.chunk_by(|a, b| a.head == b.head && key(a) == key(b)) {
            for entry in bearers {
                let job = &folded[entry.entity as usize / ENTITIES_A_JOB];
                if entry.index == 0 || job.entities[entry.index as usize - 1] != entry.entity {
                    own_names[entry.entity as usize] = names.len() as u32;
                }
            }
            names.push(key(&bearers[0]));
            ranges.push(ranges[ranges.len() - 1] + bearers.len() as u32);
        }
        let words = folded.iter().flat_map(|job| job.words.iter().copied());
        let build_keys =
            || fst::raw::Fst::from_iter_map(names.iter().zip(0..)).expect("the keys are sorted and distinct");
        let (keys, sketches) = rayon::join(build_keys, || Sketches::draw(&names, words));

        let mut out = Writer::new();
        out.bytes(name.as_bytes());
        out.number(table.columns().len());
        table.columns().iter().for_each(|column| out.bytes(column.as_bytes()));
        out.bytes(keys.as_bytes());
        Packed::write(&ranges, &mut out);
        Packed::write(&entries.iter().map(|entry| entry.entity).collect::<Vec<_>>(), &mut out);
        Packed::write(&own_names, &mut out);
        sketches.write(&mut out);
        Column::write_distinct(folded.iter().flat_map(|job| job.shapes.iter()), &mut out);
        write_rows(table, &mut out);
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
    folded
}

fn entries(job: &Folded) -> impl Iterator<Item = Entry> {
    job.keys.iter().zip(&job.entities).zip(0..).map(|((key, &entity), index)| {
        let head = std::array::from_fn(|at| key.get(at).copied().unwrap_or_default());
        Entry { head, index, entity }
    })
}
