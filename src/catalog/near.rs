//! The forgiving layers: articles, suffixes and word order, then edits and sound.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;

use serde::Serialize;
use smallvec::SmallVec;

use super::exact::Key;
use super::fold::SHORTENED;
use super::similarity::{self, EDIT, distance};
use super::sketch::{self, SMALL, Sieve};
use super::{Catalog, NameId, Spelling};
use crate::Name;
use crate::text::{Sentence, Span, hash_word};
use crate::values::Locale;

const WITHOUT_ARTICLE: f32 = 0.96;
const WITHOUT_SUFFIX: f32 = 0.95;
const REORDERED: f32 = 0.9;
/// Names that are less similar than the best by more than this are left out.
const BEAM: f32 = 0.06;
/// The cost of edits that each letter allows, where [`EDIT`] is one edit.
const SLACK: f32 = 3.0;
const SLACK_IN_COMMON_WORDS: f32 = 1.6;
const MOST_SLACK: f32 = 35.0;
/// The share of slack that goes with each tenfold growth of a catalog.
const CROWDING: f32 = 0.04;
/// What the edits after the first count between names that sound alike.
const SOUND_ALIKE_PERCENT: u32 = 40;
/// Bounds the work of one lookup.
const MOST_COMPARED: usize = 40;
/// How many more are compared once they can hardly beat the best so far.
const MOST_RIVALS: usize = 6;
/// The least that half an ordinary edit costs.
const HALF_EDIT: u32 = 4;
/// The half edits that are forgiven to a name that sounds alike.
const SOUND_DISCOUNT: u32 = 2;
const LONGEST_QUERY: usize = 200;

/// A name that may be within reach.
#[derive(Clone, Copy)]
struct Candidate {
    /// At least this many half edits away.
    bound: u32,
    name: NameId,
}

/// A name that the words come near to. Its similarity is 1 if they are the name after folding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near {
    pub name: NameId,
    pub similarity: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    pub id: Name,
    pub name: String,
    pub similarity: f32,
}

/// Words to look up, prepared once for any number of catalogs.
pub struct Query<'a> {
    spelling: &'a Spelling,
    span: Span,
    locale: &'a Locale,
    key: &'a [u8],
    /// Ranges of `key`.
    words: SmallVec<[Range<usize>; 8]>,
    sound: OnceCell<Option<String>>,
    /// Times the usual slack.
    leniency: f32,
    most_compared: usize,
}

impl<'a> Query<'a> {
    pub fn new(spelling: &'a Spelling, span: Span, locale: &'a Locale) -> Self {
        let letters = spelling.letters_of(span);
        let words =
            spelling.words(letters.clone()).map(|word| word.start - letters.start..word.end - letters.start).collect();
        Self {
            spelling,
            span,
            locale,
            key: &spelling.letters()[letters],
            words,
            sound: OnceCell::new(),
            leniency: 1.0,
            most_compared: MOST_COMPARED,
        }
    }

    /// Reaches further than a match may, for suggesting what was meant.
    pub fn lenient(self) -> Self {
        Self { leniency: 3.0, ..self }
    }

    /// Reaches less far. Few names say little of which words are real, and "bathroom" must not become "Bedroom".
    pub fn careful(self) -> Self {
        Self { leniency: 0.75, ..self }
    }

    /// Compares only the likeliest few names, since one sentence makes many lookups.
    pub fn brief(self) -> Self {
        Self { most_compared: MOST_COMPARED / 6, ..self }
    }

    fn articles(&self) -> impl Iterator<Item = &[u8]> {
        self.locale.words().articles.iter().map(|article| article.trim_end_matches('\'').as_bytes())
    }

    fn sound(&self) -> Option<&str> {
        self.sound.get_or_init(|| sketch::sound(self.key)).as_deref()
    }

    /// What the edits to a listed key count, once its sound is considered.
    fn cost(&self, edits: u32, listed: &[u8], slack: u32) -> u32 {
        let edits = if self.leniency < 1.0 { self.among_few(edits, listed) } else { edits };
        let softened = EDIT + edits.saturating_sub(EDIT) * SOUND_ALIKE_PERCENT / 100;
        let is_of_use = (EDIT + 1..=2 * slack).contains(&edits) && softened <= slack;
        let is_alike = is_of_use && self.sound().is_some() && self.sound() == sketch::sound(listed).as_deref();
        if is_alike { softened } else { edits }
    }

    /// Words change at their ends, as "beers" does. Another beginning makes another word, as in "toffee".
    fn among_few(&self, edits: u32, listed: &[u8]) -> u32 {
        let is_plural =
            self.key.strip_suffix(b"s") == Some(listed) && listed.last().is_some_and(u8::is_ascii_alphabetic);
        let opens_otherwise = self.key.first() != listed.first() && self.key.get(1..) == listed.get(1..);
        if is_plural {
            edits.min(EDIT / 2)
        } else if opens_otherwise && edits >= EDIT {
            edits + EDIT / 2
        } else {
            edits
        }
    }
}

impl Catalog {
    /// The names nearest to the words, best first. A layer is tried only if those before it found nothing.
    pub fn near(&self, query: &Query) -> SmallVec<[Near; 4]> {
        let exact = self.names_of(query.spelling, query.span);
        let mut found: SmallVec<[Near; 4]> = exact.into_iter().map(|name| Near { name, similarity: 1.0 }).collect();
        if !found.is_empty() || !(1..=LONGEST_QUERY).contains(&query.key.len()) {
            return found;
        }
        self.rearranged(query, &mut found);
        if found.iter().all(|near| near.similarity <= REORDERED) {
            self.misspelt(query, &mut found);
        }
        found.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let best = found.first().map_or(0.0, |best| best.similarity);
        let mut seen = SmallVec::<[NameId; 8]>::new();
        found.retain(|near| {
            near.similarity >= best - BEAM * query.leniency
                && !seen.contains(&near.name)
                && (seen.push(near.name), true).1
        });
        found
    }

    /// Ranked entities for a name: by similarity, then an exact spelling, then popularity.
    pub fn resolve(&self, text: &str, locale: &Locale, limit: usize) -> Vec<Hit> {
        let sentence = Sentence::new(text, locale.language());
        let spelling = Spelling::new(&sentence, locale);
        let query = Query::new(&spelling, Span::new(0, sentence.text().len()), locale);
        let mut hits = Vec::new();
        for (rank, near) in self.near(&query).into_iter().enumerate() {
            for entity in self.bearers(near.name).take(limit.max(MOST_COMPARED)) {
                if hits.iter().all(|(_, known, _, _)| *known != entity) {
                    let name = self.spelling(entity);
                    let differences = is_spelt_otherwise(&name, sentence.text(), locale);
                    hits.push((
                        (differences, if near.similarity < 1.0 { 0 } else { rank }),
                        entity,
                        near.similarity,
                        name,
                    ));
                }
            }
        }
        hits.sort_by(|a, b| {
            b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)).then(self.popularity(b.1).total_cmp(&self.popularity(a.1)))
        });
        hits.into_iter()
            .take(limit)
            .map(|(_, entity, similarity, name)| Hit { id: self.id(entity), name, similarity })
            .collect()
    }

    fn rearranged(&self, query: &Query, found: &mut SmallVec<[Near; 4]>) {
        let mut look = |pieces: &[&[u8]], similarity: f32| {
            let Some(cursor) = self.walk(pieces) else { return };
            found.extend(cursor.name().map(|name| Near { name, similarity }));
            let shortened = cursor.step(SHORTENED).and_then(|cursor| cursor.name());
            found.extend(shortened.map(|name| Near { name, similarity: similarity * WITHOUT_SUFFIX }));
        };
        let key = query.key;
        look(&[key], 1.0);
        let first = query.words.first().map_or(&[][..], |word| &key[word.clone()]);
        for article in query.articles() {
            if first == article && query.words.len() > 1 {
                look(&[&key[article.len()..]], WITHOUT_ARTICLE * WITHOUT_ARTICLE);
            } else {
                // The definite article comes first in the list, and is the one that people drop.
                let is_usual = query.articles().next() == Some(article);
                look(&[article, key], WITHOUT_ARTICLE - if is_usual { 0.0 } else { 0.01 });
            }
        }
        let text = &query.spelling.text()[query.span.range()];
        if let Some(open) = text.rfind(['(', '[']).filter(|&open| open > 0) {
            let short =
                query.spelling.letters_of(Span::new(query.span.start as usize, query.span.start as usize + open));
            look(&[&query.spelling.letters()[short]], WITHOUT_SUFFIX);
        }
        for (index, pair) in query.words.windows(2).enumerate().take(8) {
            let (left, right) = (pair[0].clone(), pair[1].clone());
            look(&[&key[right.start..], &key[..left.end]], REORDERED);
            if index > 0 || query.words.len() > 2 {
                look(&[&key[..left.start], &key[right.clone()], &key[left], &key[right.end..]], REORDERED);
            }
        }
    }

    fn misspelt(&self, query: &Query, found: &mut SmallVec<[Near; 4]>) {
        let said = similarity::letters(query.key);
        let slack = self.slack(query, said.len());
        if slack == 0 {
            return;
        }
        let reach = (slack / HALF_EDIT).max(2);
        let candidates = self.candidates(query, reach);
        let (mut best, mut compared) = (slack, SmallVec::<[NameId; MOST_COMPARED]>::new());
        for bound in (0..=reach).filter(|&bound| candidates.iter().any(|one| one.bound == bound)) {
            if bound * HALF_EDIT > best + EDIT || compared.len() == query.most_compared {
                break;
            }
            let first = compared.len();
            let most = query.most_compared.min(if bound * HALF_EDIT > best { first + MOST_RIVALS } else { usize::MAX });
            take_likeliest(&candidates, bound, most, &mut compared);
            for (&name, key) in compared[first..].iter().zip(self.keys_of(&compared[first..])) {
                let letters = sketch::unmarked(&key);
                let listed = similarity::letters(letters);
                let cost = query.cost(distance(&said, &listed), letters, slack);
                if cost <= slack && (query.leniency > 1.0 || !self.differs_by_a_word(query, letters)) {
                    best = best.min(cost);
                    let similarity = 1.0 - cost.max(1) as f32 / (EDIT as usize * said.len().max(listed.len())) as f32;
                    let penalty = if key.ends_with(&[SHORTENED]) { WITHOUT_SUFFIX } else { 1.0 };
                    found.push(Near { name, similarity: similarity * penalty });
                }
            }
        }
    }

    /// The cost of edits that these words may have. It shrinks for short words, for words that names are made of,
    /// and for large catalogs, where something is near to anything.
    fn slack(&self, query: &Query, characters: usize) -> u32 {
        // An ideograph says as much as a few letters.
        let length = if query.key.len() >= 3 * characters { 2 * characters } else { characters } as f32;
        let crowding = (self.len().max(100) as f32).log10();
        let words = || query.words.iter().map(|word| &query.key[word.clone()]);
        let is_common = |word: &[u8]| self.0.sketches.has_word(word) || self.is_filler(query, word);
        let rate =
            if words().all(is_common) { SLACK_IN_COMMON_WORDS } else { SLACK } * (1.0 + CROWDING * (5.0 - crowding));
        let slack = (rate * (length - 1.5) * query.leniency).min(MOST_SLACK * query.leniency);
        if length < 4.0 && query.leniency <= 1.0 { 0 } else { slack as u32 }
    }

    /// "kitchen light off" is no slip for "Kitchen Light", "bedroom" for "Bedroom TV", or "unsalted" for "Salted".
    fn differs_by_a_word(&self, query: &Query, listed: &[u8]) -> bool {
        let key = query.key;
        let is_extra = |word: Range<usize>| {
            word.len() > 1
                && listed.len() + word.len() == key.len()
                && listed.starts_with(&key[..word.start])
                && listed.ends_with(&key[word.end..])
        };
        let is_cut_short = listed.len() > key.len() + 1 && (listed.starts_with(key) || listed.ends_with(key));
        // A prefix can turn a word into its opposite.
        let prefixes = query.words.iter().flat_map(|word| {
            (2..4).filter(|&length| length + 3 <= word.len()).map(|length| word.start..word.start + length)
        });
        let lacks_prefix = query.leniency < 1.0 && listed.len() > key.len() + 1 && listed.ends_with(key);
        query.words.iter().cloned().chain(prefixes.filter(|_| query.leniency < 1.0)).any(is_extra)
            || lacks_prefix
            || is_cut_short && query.words.iter().all(|word| self.0.sketches.has_word(&key[word.clone()]))
    }

    fn is_filler(&self, query: &Query, word: &[u8]) -> bool {
        str::from_utf8(word).is_ok_and(|word| query.locale.words().is_filler(hash_word(word)))
    }

    /// A name is there once for each piece that it shares with the words.
    fn candidates(&self, query: &Query, reach: u32) -> Vec<Candidate> {
        let (key, sketches) = (query.key, &self.0.sketches);
        let sieve = Sieve { signature: sketch::signature(key), reach };
        let mut candidates = Vec::new();
        let mut keep = |bound, name| candidates.push(Candidate { bound, name: NameId(name) });
        if self.0.keys.len() < SMALL {
            sketches.sift(0..self.0.keys.len(), sieve, &mut keep);
            return candidates;
        }
        let lengths = key.len().saturating_sub(2)..=key.len() + 2;
        let mut sizes: SmallVec<[usize; 5]> = lengths.map(sketch::piece_size).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sketches.sift(self.beginning_with(&key[..sizes[0].max(2).min(key.len())]), sieve, &mut keep);
        let ends = sizes.iter().map(|&size| sketch::end(key, size));
        let middles = sizes
            .iter()
            .filter(|_| reach > 3)
            .flat_map(|&size| (size.saturating_sub(1)..=size + 1).map(move |start| sketch::middle(key, start, size)));
        ends.chain(middles).flatten().for_each(|hash| sketches.sift_bucket(hash, sieve, &mut keep));
        if let Some(hash) = sketch::sound_hash(key) {
            let sieve = Sieve { reach: reach + SOUND_DISCOUNT, ..sieve };
            sketches.sift_bucket(hash, sieve, |bound, name| keep(bound.saturating_sub(SOUND_DISCOUNT), name));
        }
        candidates
    }
}

/// Adds the names with this bound to those taken, up to `most` in all. The ones that share most pieces come first.
fn take_likeliest(candidates: &[Candidate], bound: u32, most: usize, taken: &mut SmallVec<[NameId; MOST_COMPARED]>) {
    let mut names = Vec::from_iter(candidates.iter().filter(|one| one.bound == bound).map(|one| one.name));
    names.sort_unstable();
    let mut shared = Vec::from_iter(names.chunk_by(|a, b| a == b));
    shared.sort_by_key(|pieces| Reverse(pieces.len()));
    for name in shared.into_iter().map(|pieces| pieces[0]) {
        if taken.len() < most && !taken.contains(&name) {
            taken.push(name);
        }
    }
}

/// Whether a listed name has other accents, spaces or number words than these words.
pub fn is_spelt_otherwise(listed: &str, said: &str, locale: &Locale) -> bool {
    let words = |text: &str| -> Key {
        let text =
            crate::text::fold(text, locale.language()).replace('&', locale.words().and.as_deref().unwrap_or("&"));
        let parts = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
        parts.flat_map(|word| word.bytes().filter(|&byte| byte != b'\'').chain([b' '])).collect()
    };
    words(listed) != words(said)
}
