//! With a pretrained model, finds other words for what an intent is about: "speakers" for its "volume".

use super::Recognisers;
use crate::recognise::input::Input;
use crate::recognise::synonyms::Swaps;
use crate::resolve::Lexicon;
use crate::text::Shape;

/// A sentence with more meaningful words is left alone: each may cost a run of the model.
const MOST_WORDS: usize = 8;

/// Adds to the swaps of each intent, which are in order.
pub fn add_swaps<'a>(recognisers: &'a Recognisers, lexicon: Lexicon, input: Input, all: &mut Vec<(u32, Swaps<'a>)>) {
    let (Some(thesaurus), topics, words) = (lexicon.thesaurus, &recognisers.topics, input.words) else { return };
    let is_meaningful = |at: &usize| {
        let is_in_a_name = input.mentions.iter().any(|name| name.words().len() > 1 && name.words().contains(at));
        words[*at].shape != Shape::Mark && !lexicon.locale.words().is_filler(words[*at].hash) && !is_in_a_name
    };
    let meaningful: Vec<usize> = (0..words.len()).filter(is_meaningful).collect();
    if meaningful.len() > MOST_WORDS {
        return;
    }
    for intent in topics.intents() {
        let place = all.binary_search_by_key(&intent, |(intent, _)| *intent);
        let mut swaps = place.map(|place| all[place].1.clone()).unwrap_or_default();
        let is_open = |&at: &usize| {
            !recognisers.tagger.is_familiar(words[at].hash, intent)
                && swaps.iter().all(|(swapped, _)| !swapped.contains(&at))
        };
        let open: Vec<usize> = meaningful.iter().copied().filter(is_open).collect();
        // Something else must speak for the intent.
        for &at in open.iter().filter(|_| open.len() < meaningful.len()) {
            // The grammar gives its own words their meaning.
            let word = input.spelling(at);
            if lexicon.schema.outline().word(words[at].hash).is_some() && !topics.is_about(intent, word) {
                continue;
            }
            let least = thesaurus.encoder.thresholds().topic;
            let Some(thing) = topics.nearness(&thesaurus.vector(word)).stands_for(intent, least) else { continue };
            // "The music room" is a room.
            let next = (at + 1 < words.len()).then(|| input.spelling(at + 1));
            if next.is_none_or(|next| next == thing || !topics.is_thing(next)) {
                let is_said = (0..words.len()).any(|other| input.spelling(other) == thing)
                    || swaps.iter().any(|(_, instead)| instead.split(' ').any(|word| word == thing));
                let after = swaps.partition_point(|(swapped, _)| swapped.start < at);
                swaps.insert(after, (at..at + 1, if is_said { "" } else { thing }));
            }
        }
        match place {
            Ok(place) => all[place].1 = swaps,
            Err(place) if !swaps.is_empty() => all.insert(place, (intent, swaps)),
            Err(_) => {}
        }
    }
}
