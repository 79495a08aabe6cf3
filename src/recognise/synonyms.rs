//! Rewords a sentence for each intent: where the language has several words for one thing, the intent's own is put in.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::input::{Input, Lesson, each_leaf};
use crate::Name;
use crate::text::{Language, Sentence, Words, overlap};

type Hashes = SmallVec<[u64; 2]>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Synonyms {
    /// By their first word, longest first.
    phrases: FxHashMap<u64, Vec<Phrase>>,
    /// The single words that no lesson has, each with its commonest synonym in the examples, if there is one.
    unseen: FxHashMap<u64, Option<u64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Phrase {
    words: Hashes,
    /// The intents that say it otherwise, ascending, each with what it says.
    instead: Vec<(u32, Name)>,
}

/// Ranges of a sentence's words, in order, each with what to put there.
pub type Swaps<'a> = Vec<(Range<usize>, &'a str)>;

impl Synonyms {
    /// Each family is a line of phrases between commas. `is_wording` tells the slots whose words an intent owns.
    pub fn learn(
        families: &[String],
        language: &Language,
        lessons: &[Lesson],
        is_held: impl Fn(u32) -> bool,
        is_wording: impl Fn(u32, u32) -> bool,
    ) -> Self {
        let member = |text: &str| {
            let sentence = Sentence::new(text, language);
            let words: Hashes = Words::new(&sentence).iter().map(|word| word.hash).collect();
            (!words.is_empty()).then(|| (words, Name::from(sentence.text())))
        };
        let families: Vec<Vec<_>> = families.iter().map(|line| line.split(',').filter_map(member).collect()).collect();
        let members = || families.iter().flatten().map(|(words, _)| &words[..]);
        let uses = count_uses(
            members(),
            lessons.iter().copied().filter(|lesson| lesson.intent.is_some_and(&is_held)),
            is_wording,
        );
        let examples = lessons.iter().copied().filter(|lesson| !lesson.intent.is_some_and(&is_held));
        let in_examples = count_uses(members().filter(|words| words.len() == 1), examples, |_, _| true);
        let times = |word: u64| in_examples[&[word][..]].values().sum::<u32>();
        let mut unseen = FxHashMap::<u64, Option<u64>>::default();
        for family in &families {
            let single = family.iter().filter(|(words, _)| words.len() == 1).map(|(words, _)| words[0]);
            let commonest = single.clone().filter(|&word| times(word) > 0).max_by_key(|&word| times(word));
            for word in single.filter(|&word| times(word) == 0 && uses[&[word][..]].is_empty()) {
                let stand_in = unseen.entry(word).or_default();
                *stand_in = stand_in.or(commonest);
            }
        }
        let mut phrases = FxHashMap::<u64, Vec<Phrase>>::default();
        for family in &families {
            let mut said: Vec<_> = (family.iter())
                .flat_map(|(words, text)| uses[&words[..]].iter().map(move |(&intent, &times)| (intent, times, text)))
                .collect();
            said.sort_by_key(|&(intent, times, _)| (intent, std::cmp::Reverse(times)));
            for (words, _) in family {
                let others = said.iter().filter(|(intent, ..)| !uses[&words[..]].contains_key(intent));
                let instead = others.map(|&(intent, _, text)| (intent, text.clone()));
                let known = phrases.entry(words[0]).or_default();
                match known.iter_mut().find(|phrase| phrase.words == *words) {
                    Some(phrase) => phrase.instead.extend(instead),
                    None => known.push(Phrase { words: words.clone(), instead: instead.collect() }),
                }
            }
        }
        for known in phrases.values_mut() {
            for phrase in known.iter_mut() {
                phrase.instead.sort_by_key(|(intent, _)| *intent);
                phrase.instead.dedup_by_key(|(intent, _)| *intent);
            }
            known.retain(|phrase| !phrase.instead.is_empty());
            known.sort_by_key(|phrase| std::cmp::Reverse(phrase.words.len()));
        }
        phrases.retain(|_, known| !known.is_empty());
        Self { phrases, unseen }
    }

    /// Lets each word that training never saw count as a synonym that the examples have.
    pub fn stand_in(&self, words: &mut Words) {
        words.rehash(|word| *self.unseen.get(&word)?);
    }

    /// Whether a word that training never saw is in some family.
    pub fn has(&self, word: u64) -> bool {
        self.unseen.contains_key(&word)
    }

    /// The intents that have another way to say a word.
    pub fn takers(&self, word: u64) -> impl Iterator<Item = u32> + Clone {
        let alone = self.phrases.get(&word).into_iter().flatten().filter(|phrase| phrase.words.len() == 1);
        alone.flat_map(|phrase| &phrase.instead).map(|(intent, _)| *intent)
    }

    pub fn has_any(&self) -> bool {
        !self.phrases.is_empty()
    }

    /// For each intent that would say some of it otherwise, how. Listed names and values stay as they are.
    pub fn swaps(&self, input: Input) -> Vec<(u32, Swaps<'_>)> {
        let mut swaps = Vec::<(u32, Swaps)>::new();
        for (start, word) in input.words.iter().enumerate() {
            for phrase in self.phrases.get(&word.hash).into_iter().flatten() {
                let words = start..start + phrase.words.len();
                let is_in_a_name = input.mentions.iter().any(|mention| {
                    let named = mention.words();
                    named.len() > words.len() && overlap(&named, &words)
                });
                if is_in_a_name || !input.has_at(start, &phrase.words) {
                    continue;
                }
                for (intent, instead) in &phrase.instead {
                    match swaps.binary_search_by_key(intent, |(intent, _)| *intent) {
                        Ok(at) if swaps[at].1.last().is_some_and(|(earlier, _)| earlier.end > start) => {}
                        Ok(at) => swaps[at].1.push((words.clone(), instead)),
                        Err(at) => swaps.insert(at, (*intent, vec![(words.clone(), instead)])),
                    }
                }
            }
        }
        swaps
    }
}

/// How often each intent's lessons have each phrase.
fn count_uses<'p, 'a>(
    phrases: impl Iterator<Item = &'p [u64]>,
    lessons: impl Iterator<Item = Lesson<'a>>,
    is_wording: impl Fn(u32, u32) -> bool,
) -> FxHashMap<&'p [u64], FxHashMap<u32, u32>> {
    let mut uses: FxHashMap<_, FxHashMap<u32, u32>> = phrases.map(|words| (words, FxHashMap::default())).collect();
    let longest = uses.keys().map(|words| words.len()).max().unwrap_or(0);
    for (lesson, intent) in lessons.filter_map(|lesson| Some((lesson, lesson.intent?))) {
        let mut words: Vec<u64> = lesson.input.words.iter().map(|word| word.hash).collect();
        each_leaf(lesson.slots, |slot| {
            if !is_wording(intent, slot.tag.slot) {
                words[slot.words.clone()].fill(0);
            }
        });
        for phrase in (1..=longest).flat_map(|length| words.windows(length)) {
            if let Some(counts) = uses.get_mut(phrase) {
                *counts.entry(intent).or_default() += 1;
            }
        }
    }
    uses
}
