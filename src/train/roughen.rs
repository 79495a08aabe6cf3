//! People do not speak as patterns do: they drop, add, swap and mistype words.

use fastrand::Rng;

use super::sample::Piece;
use crate::engine::Engine;
use crate::schema::TypeKind;

/// Gives one slot a word that no class has, so that the tagger learns where names stand and not only which they are.
pub fn rename(pieces: &mut [Piece], engine: &Engine, made_up: String, rng: &mut Rng) -> bool {
    let schema = engine.schema();
    let names = pieces.iter_mut().filter_map(|piece| match piece {
        Piece::Slot(used, words) if matches!(schema[used.kind].kind, TypeKind::Class { .. }) => Some(words),
        _ => None,
    });
    rng.choice(names.collect::<Vec<_>>()).map(|words| *words = made_up).is_some()
}

/// Changes one or two words outside the slots.
pub fn roughen(pieces: &mut [Piece], engine: &Engine, rng: &mut Rng) {
    let fillers = &engine.locale().words().fillers;
    let skippable: Vec<&String> = engine.schema().domains.iter().flat_map(|domain| &domain.skip).collect();
    let mut texts: Vec<&mut String> =
        pieces.iter_mut().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None }).collect();
    let count = texts.len();
    for _ in 0..rng.usize(1..=2).min(count) {
        let text = &mut *texts[rng.usize(..count)];
        let mut words: Vec<String> = text.split(' ').map(str::to_owned).collect();
        let (at, filled) = (rng.usize(..words.len()), words.iter().filter(|word| !word.is_empty()).count());
        match rng.u8(..10) {
            0..=2 if filled > 1 || fillers.contains(&words[at]) => words[at].clear(),
            3 if words[at].chars().count() > 4 => {
                let letter = words[at].char_indices().nth(rng.usize(1..4)).map_or(0, |(place, _)| place);
                words[at].remove(letter);
            }
            4 if at > 0 && !words[at].is_empty() && !words[at - 1].is_empty() => words.swap(at - 1, at),
            5 => words[at] = format!("{} {} ", words[at], rng.choice(&skippable).map_or("", |phrase| phrase.as_str())),
            _ => {
                let added = (0..rng.usize(1..=2))
                    .filter_map(|_| rng.choice(fillers))
                    .fold(String::from(" "), |added, word| added + word + " ");
                words.insert(at + rng.usize(..2), added);
            }
        }
        *text = words.join(" ");
    }
}
