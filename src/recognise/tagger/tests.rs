use fastrand::Rng;
use proptest::prelude::*;

use super::chart::{Chart, Pass};
use super::layout::{Group, Kind, Layout, Segment};
use super::marginals::Marginals;
use super::nbest::NBest;
use super::scores::{Role, WordScores};
use super::unfold::Unfolder;
use super::*;
use crate::recognise::input::Tag;
use crate::recognise::vectors::Vectors;
use crate::text::{Language, Sentence, Words};

fn plain(slot: u32, words: std::ops::Range<usize>) -> Tagged {
    Tagged { tag: Tag { slot, ..Tag::default() }, words, slots: Vec::new() }
}

fn nested(slot: u32, frame: u32, words: std::ops::Range<usize>, slots: Vec<Tagged>) -> Tagged {
    Tagged { tag: Tag { slot, frame: Some(frame), ..Tag::default() }, words, slots }
}

/// A layout three levels deep, and a chart over it, both with random weights.
fn random_chart(words: usize, spread: f32, seed: u64) -> (Layout, Chart, Pass) {
    let sentence = Sentence::default();
    let slots = [plain(0, 0..1), nested(1, 1, 1..3, vec![plain(0, 1..2), nested(2, 2, 2..3, Vec::new())])];
    let input = Input { sentence: &sentence, words: &[], mentions: &[], vectors: None };
    let mut unfolder = Unfolder::new(&[Lesson { input, intent: Some(0), slots: &slots, sampled: false }]);
    let (mut layout, features) = unfolder.unfold(0, &|_, _| SmallVec::new());
    let mut rng = Rng::with_seed(seed);
    layout.factors = features.iter().map(|features| features.map_or(0.0, |_| 0.2 + rng.f32())).collect();
    let mut scores = WordScores::default();
    scores.reset(words, unfolder.columns());
    for (word, role) in (0..words).flat_map(|word| Role::ALL.map(|role| (word, role))) {
        scores.row_mut(word, role).fill_with(|| spread * (rng.f32() - 0.5));
    }
    let (mut chart, mut pass) = (Chart::default(), Pass::default());
    chart.fill(&layout, &scores);
    chart.sum(&layout, &mut pass);
    (layout, chart, pass)
}

fn every_reading(layout: &Layout, group: &Group, start: u32, end: u32) -> Vec<Vec<Segment>> {
    let mut readings = if start == end { vec![Vec::new()] } else { Vec::new() };
    for (node, cut) in
        (group.first..group.first + group.count).flat_map(|node| (start + 1..=end).map(move |cut| (node, cut)))
    {
        let insides = match layout.nodes[node].kind {
            Kind::Gap if cut > start + 1 => continue,
            Kind::Frame => every_reading(layout, &layout.groups[layout.nodes[node].children as usize], start, cut),
            _ => vec![Vec::new()],
        };
        for rest in every_reading(layout, group, cut, end) {
            let head = [Segment { node: node as u32, start, end: cut }];
            readings.extend(insides.iter().map(|inside| [&head[..], inside, &rest].concat()));
        }
    }
    readings
}

proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn the_chart_agrees_with_listing_every_reading(words in 1..5usize, seed: u64) {
        let (layout, mut chart, all) = random_chart(words, 3.0, seed);
        let readings = every_reading(&layout, &layout.groups[0], 0, words as u32);
        let mut shares: Vec<f32> = readings.iter().map(|reading| chart.weight(&layout, reading) / all.total).collect();
        prop_assert!((shares.iter().sum::<f32>() - 1.0).abs() < 1e-3);

        let (mut marginals, mut expected) = (Marginals::default(), vec![0.0; layout.factors.len()]);
        marginals.compute(&layout, &chart, &all);
        let mut opening = vec![0.0; layout.nodes.len()];
        for (reading, share) in readings.iter().zip(&shares) {
            layout.transitions(reading, |factor| expected[factor] += share);
            for segment in reading {
                opening[segment.node as usize] += if segment.start as usize == words / 2 { *share } else { 0.0 };
                let is_leaf = layout.nodes[segment.node as usize].kind != Kind::Frame;
                expected[layout.length(segment.words().len())][segment.node as usize] += if is_leaf { *share } else { 0.0 };
            }
        }
        let found = marginals.factors.iter().chain(marginals.open.row(words / 2));
        prop_assert!(found.zip(expected.iter().chain(&opening)).all(|(found, expected)| (found - expected).abs() < 1e-3));

        let (mut best, mut nbest) = (Pass::default(), NBest::default());
        chart.best(&layout, &mut best);
        nbest.start(&layout, &chart, &best, 0.0);
        shares.sort_by(|a, b| b.total_cmp(a));
        for share in shares.iter().take(8) {
            let (reading, weight) = nbest.next(&layout, &chart, &best).unwrap();
            prop_assert!((weight / all.total - share).abs() < 1e-4);
            prop_assert!((chart.weight(&layout, reading) / all.total - share).abs() < 1e-4);
        }
    }

    #[test]
    fn long_sentences_with_strong_scores_stay_in_range(seed: u64) {
        let (_, _, all) = random_chart(300, 12.0, seed);
        prop_assert!(all.total.is_normal());
    }
}

#[test]
fn it_learns_nested_and_repeated_slots_and_carries_them_to_new_words() {
    let order = || vec![plain(0, 1..2), plain(0, 3..4), nested(1, 2, 4..6, vec![plain(0, 5..6)])];
    let foods = ["ham", "egg", "corn", "leek", "tuna", "kale", "feta", "okra"];
    let orders =
        foods.windows(3).map(|food| (format!("add {} and {} without {}", food[0], food[1], food[2]), 0, order()));
    let rows: Vec<_> =
        orders.chain(["cancel it", "cancel my order"].map(|text| (text.to_owned(), 1, Vec::new()))).collect();
    let read = |text: &str| {
        let sentence = Sentence::new(text, &Language::default());
        (Words::new(&sentence), sentence)
    };
    let sentences: Vec<_> = rows.iter().map(|(text, ..)| read(text)).collect();
    let lessons: Vec<_> = (rows.iter().zip(&sentences))
        .map(|((_, intent, slots), (words, sentence))| Lesson {
            input: Input { sentence, words, mentions: &[], vectors: None },
            intent: Some(*intent),
            slots,
            sampled: false,
        })
        .collect();
    let syllabus = Syllabus { intents: 3, types: &|_, _| SmallVec::new(), small_words: &[], cancelled: &|| false };
    let tagger = Tagger::train(&lessons, &syllabus).unwrap();

    let ((words, sentence), mut scratch) = (read("add figs and brie without mint"), Scratch::default());
    let mut tagging =
        tagger.read(Input { sentence: &sentence, words: &words, mentions: &[], vectors: None }, &mut scratch);
    assert!(tagging.margins()[0] > tagging.margins()[1]);
    let mut best = None;
    tagging.readings(0, 0.5, |slots, probability| best.replace((slots, probability)).is_some());
    let (slots, probability) = best.unwrap();
    assert_eq!(slots, order());
    assert!((tagging.probability(0, &slots) - probability).abs() < 1e-4);
}

/// Gives all words with the same first letter the same vector.
fn by_initial(text: &str) -> (Sentence, Words, Vectors) {
    let mut vectors = Vectors { sentence: vec![0.0; 32], ..Vectors::default() };
    vectors.words.reset(text.split(' ').count(), 32);
    for (index, word) in text.split(' ').enumerate() {
        let letter = usize::from(word.as_bytes()[0] - b'a');
        (vectors.words.row_mut(index)[letter], vectors.sentence[letter]) = (1.0, 0.5);
    }
    let sentence = Sentence::new(text, &Language::default());
    (sentence.clone(), Words::new(&sentence), vectors)
}

#[test]
fn vectors_carry_intents_and_slots_to_words_that_training_never_saw() {
    // The intent is the order of the a-word and the b-word, and the slot is the s-word.
    let mut rng = Rng::with_seed(1);
    let mut draw = || {
        let mut initials = ['a', 'b', 's', 'x'];
        rng.shuffle(&mut initials);
        let place = |letter| initials.iter().position(|&initial| initial == letter).unwrap();
        let text = initials.map(|initial| format!("{initial}{}", rng.u32(..))).join(" ");
        (by_initial(&text), u32::from(place('a') < place('b')), vec![plain(0, place('s')..place('s') + 1)])
    };
    let rows: Vec<_> = (0..120).map(|_| draw()).collect();
    let lessons: Vec<_> = (rows.iter())
        .map(|((sentence, words, vectors), intent, slots)| Lesson {
            input: Input { sentence, words, mentions: &[], vectors: Some(vectors) },
            intent: Some(*intent),
            slots,
            sampled: false,
        })
        .collect();
    let syllabus = Syllabus { intents: 2, types: &|_, _| SmallVec::new(), small_words: &[], cancelled: &|| false };
    let (tagger, mut scratch) = (Tagger::train(&lessons[..100], &syllabus).unwrap(), Scratch::default());
    for lesson in &lessons[100..] {
        let (mut tagging, intent) = (tagger.read(lesson.input, &mut scratch), lesson.intent.unwrap());
        assert!(tagging.margins()[intent as usize] > tagging.margins()[1 - intent as usize]);
        assert!(tagging.probability(intent, lesson.slots) > 0.8);
        assert!(tagging.likeness(intent).unwrap() > 0.99);
    }
}
