//! Mutates good inputs and checks that nothing panics. Set `SAYSO_FUZZ_SECONDS` to search longer, from a new seed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::catalog::{Catalog, Table};
use crate::engine::Compiled;
use crate::formats::{hassil, labelled, ron};
use crate::schema::Schema;
use crate::text::Language;
use crate::train::{Corpus, Options, Sampler, train};
use crate::values::Locale;
use crate::{Engine, Request, Scratch, dialog, explain, import};

const ROUNDS: usize = 150;
const HOME: &str = include_str!("seeds/home.yaml");
const TIMERS: &str = include_str!("../../grammars/timers.ron");
const ODD: [&str; 34] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "|",
    ";",
    "\\",
    "\"",
    "'",
    ":",
    ",",
    "\n",
    "\r",
    "\t",
    " ",
    "-",
    "*",
    "+",
    "&",
    "é",
    "ß",
    "İ",
    "\u{301}",
    "台",
    "🙂",
    "\0",
    "0",
    "9223372036854775807",
    "-1",
    " and ",
];

fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let [at, from] = [(); 2].map(|()| rng.usize(..=letters.len()));
        let removed = at..letters.len().min(at + [0, 0, 1, 3, 20][rng.usize(..5)]);
        let added: Vec<char> = match rng.u8(..3) {
            0 => Vec::new(),
            1 => letters[from..].iter().take(rng.usize(1..30)).copied().collect(),
            _ => ODD[rng.usize(..ODD.len())].chars().collect(),
        };
        letters.splice(removed, added);
    }
    letters.into_iter().collect()
}

/// Gives `check` a mutation of each seed in turn, with the seed's name.
pub(crate) fn fuzz(seeds: &[(&str, &str)], mut check: impl FnMut(&str, &str, &mut Rng)) {
    let seconds = std::env::var("SAYSO_FUZZ_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    let (mut rng, started) = (if seconds.is_some() { Rng::new() } else { Rng::with_seed(1) }, Instant::now());
    let goes_on =
        |(round, _): &(usize, _)| *round < ROUNDS || started.elapsed() < Duration::from_secs(seconds.unwrap_or(0));
    for (_, (name, seed)) in seeds.iter().cycle().enumerate().take_while(goes_on) {
        let text = mutate(seed, &mut rng);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(name, &text, &mut rng)));
        assert!(outcome.is_ok(), "{name}: {text:?}");
    }
}

#[test]
fn grammars() {
    let locale = Arc::new(Locale::new(&Language::default()));
    fuzz(
        &[("a.yaml", HOME), ("a.ron", TIMERS), ("b.ron", include_str!("../../grammars/local.ron"))],
        |file, text, rng| {
            let (domain, _) = if file.ends_with(".ron") { ron::read(file, text) } else { hassil::read(file, text) };
            let (schema, _) = Schema::link(&domain, [], &[], &locale);
            let engine = Engine::new(Compiled::new(schema, Default::default()).into(), Vec::new(), locale.clone());
            let sampler = Sampler::new(&engine);
            for sample in engine.schema().top_level().filter_map(|intent| sampler.sample(intent, rng)) {
                engine.parse(&sample.text, &Request::default(), &mut Scratch::default());
            }
        },
    );
}

#[test]
fn importers() {
    let seeds = [
        ("home.yaml", HOME),
        ("nlu.yml", include_str!("seeds/nlu.yml")),
        ("snips.yaml", include_str!("seeds/snips.yaml")),
        ("sentences.ini", include_str!("seeds/sentences.ini")),
        ("model.json", include_str!("seeds/model.json")),
    ];
    fuzz(&seeds, |name, text, _| {
        let target = import::Target { name: "a", language: None, exists: &|_| false };
        for file in import::convert(&[import::File { name: name.into(), text: text.into() }], &target).files {
            assert!(
                !file.name.starts_with("grammars/")
                    || !file.name.ends_with(".ron")
                    || ron::read(&file.name, &file.text).0.is_some()
            );
        }
    });
}

#[test]
fn tables_and_built_files() {
    let locale = Locale::new(&Language::default());
    let seeds = [
        ("a.csv", "id;name;popularity;aliases;artist\n1;\"Rocky II (Live)\";1,5;Two & 2|÷;A|B\n2;Ünö 10,000;;;\n"),
        (
            "a.jsonl",
            r#"{"text": "é tea", "name": "Tea", "intent": "a", "slots": [{"name": "b", "start": 2, "end": 5}]}"#,
        ),
    ];
    fuzz(&seeds, |file, text, rng| {
        labelled::read(file, text);
        let mut bytes = Catalog::build("a", &Table::read(file, text).0, &locale);
        let catalog = Catalog::open(bytes.clone().into()).unwrap();
        text.split([';', '"']).for_each(|name| drop(catalog.resolve(&mutate(name, rng), &locale, 5)));
        let at = rng.usize(..bytes.len());
        bytes[at] ^= rng.u8(1..);
        assert!(Catalog::open(bytes.into()).is_err());
    });
}

#[test]
fn sentences() {
    let engine = super::engine(TIMERS);
    let engine = engine.with_model(train(&engine, &Corpus::default(), Options::default(), &|| false).unwrap().into());
    let (sampler, mut rng) = (Sampler::new(&engine), Rng::with_seed(1));
    let samples: Vec<_> =
        engine.schema().top_level().cycle().take(200).filter_map(|intent| sampler.sample(intent, &mut rng)).collect();
    let seeds: Vec<_> = samples
        .iter()
        .map(|sample| sample.text.as_str())
        .chain(["yes", "no, make that five", "the first"])
        .map(|text| ("", text))
        .collect();
    let (mut state, mut scratch, request) =
        (dialog::State::default(), Scratch::default(), Request { explain: true, ..Request::default() });
    fuzz(&seeds, |_, text, _| {
        let parse = engine.parse(text, &request, &mut scratch);
        assert!(
            (0.0..=1.0).contains(&parse.confidence)
                && parse.slots.iter().all(|slot| slot.end <= Some(text.chars().count()))
        );
        explain::why_not(&engine, text, None, &request);
        explain::complete(&engine, text, 5);
        dialog::turn(&engine, &mut state, text, &request, &mut scratch);
    });
}
