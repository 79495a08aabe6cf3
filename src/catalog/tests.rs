use proptest::prelude::*;

use super::*;
use crate::text::{Language, Sentence};
use crate::values::Locale;

fn top_hit(names: &[&str], language: &str, said: &str) -> Option<(String, f32)> {
    let locale = Locale::new(&Language::new(language));
    let catalog = Catalog::new("test", &Table::of_names(names), &locale);
    catalog.resolve(said, &locale, 1).pop().map(|hit| (hit.name, hit.similarity))
}

#[test]
fn folded_names_are_exact() {
    for (language, listed, said) in [
        ("en", "Petra's Blind", "petras blind"),
        ("en", "Dusk - Low", "dusk low"),
        ("en", "Arts & Crafts", "arts and crafts"),
        ("en", "Room for Two", "room for 2"),
        ("en", "a16z", "a sixteen z"),
        ("en", "Rocky II", "rocky two"),
        ("en", "÷", "÷"),
        ("de", "Kanal 4 Musik", "Kanal vier Musik"),
        ("de", "Straßentor", "STRASSENTOR"),
        ("es", "Balcón", "balcon"),
        ("zh", "台灯", "台 灯"),
    ] {
        assert_eq!(top_hit(&["Other", listed], language, said), Some((listed.into(), 1.0)), "{said}");
    }
    assert_eq!(top_hit(&["Balcón", "Balcon"], "es", "balcon").unwrap().0, "Balcon");
}

#[test]
fn near_names_are_forgiven_but_short_and_distant_ones_are_not() {
    let names = [
        "The Polar Express",
        "Help! (Remastered)",
        "Lionel Richie",
        "Adele",
        "Москва слезам",
        "Apollo 13",
        "Up",
        "Phoebe",
    ];
    for (said, listed) in [
        ("polar express", 0),
        ("help", 1),
        ("richie lionel", 2),
        ("lyonel ritchy", 2),
        ("adelle", 3),
        ("масква слезам", 4),
    ] {
        let (name, similarity) = top_hit(&names, "en", said).expect(said);
        assert!(name == names[listed] && similarity < 1.0, "{said}: {name} {similarity}");
    }
    for said in ["apollo 11", "us", "zorblat", ""] {
        assert_eq!(top_hit(&names, "en", said), None, "{said}");
    }
}

#[test]
fn a_large_catalog_finds_every_name_after_one_edit() {
    let mut rng = fastrand::Rng::with_seed(1);
    let names: Vec<String> = (0..6000).map(|_| (0..rng.usize(9..20)).map(|_| rng.lowercase()).collect()).collect();
    let locale = Locale::new(&Language::default());
    let catalog = Catalog::new("test", &Table::of_names(&names), &locale);
    for name in &names[..500] {
        let mut said = name.clone();
        said.remove(rng.usize(..name.len()));
        assert_eq!(catalog.resolve(&said, &locale, 1).pop().map(|hit| hit.name).as_ref(), Some(name), "{said}");
    }
}

#[test]
fn names_are_spotted_however_short_and_wherever_a_number_respells_their_beginning() {
    let locale = Locale::new(&Language::default());
    let catalog = Catalog::new("test", &Table::of_names(["M", "Up", "U2", "ABC 1", "Ten Years", "7 Rings"]), &locale);
    for (said, listed) in [
        ("m", "M"),
        ("up", "Up"),
        ("u two", "U2"),
        ("abc one", "ABC 1"),
        ("10 years", "Ten Years"),
        ("seven rings", "7 Rings"),
    ] {
        let sentence = Sentence::new(&format!("play {said} again"), locale.language());
        let mut found = Vec::new();
        catalog.names_at(&Spelling::new(&sentence, &locale), 5, |end, name| {
            found.extend(catalog.bearers(name).map(|entity| (end, catalog.spelling(entity))));
        });
        assert!(found.contains(&(5 + said.len(), listed.into())), "{said}: {found:?}");
    }
}

#[test]
fn spreadsheets_read_alike() {
    let locale = Locale::new(&Language::default());
    let read = |file: &str, text: &str| {
        let (table, diagnostics) = Table::read(file, text);
        assert_eq!(diagnostics, []);
        Catalog::build("song", &table, &locale)
    };
    let clean = read("a.tsv", "id\tname\tartist\ns1\tHello, you\tAdele\n");
    assert_eq!(
        read("a.csv", "\u{feff}My songs\r\n\r\nID;Name;Artist\r\n;;\r\ns1;Hello, you;Adele\r\ns1;Hello, you;Adele\r\n"),
        clean
    );
    assert_eq!(read("a.tsv", "\"id\"\t\"name\"\t\"artist\"\n\"s1\"\t\"Hello, you\"\t\"Adele\""), clean);
    assert_eq!(read("a.csv", "id,name,artist\ns1,\"Hello, you\",Adele"), clean);
    assert_eq!(read("a.jsonl", "{\"id\": \"s1\", \"name\": \"Hello, you\", \"artist\": \"Adele\"}\n\n"), clean);
}

#[test]
fn damaged_bytes_do_not_open() {
    let mut bytes = Catalog::build("song", &Table::of_names(["Hello"]), &Locale::new(&Language::default()));
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(Catalog::open(bytes.into()).unwrap_err(), OpenError::Damaged);
}

proptest! {
    #![proptest_config(crate::testing::seeded(128))]

    #[test]
    fn every_name_keeps_its_spelling_and_finds_itself(names in prop::collection::vec("[aÉж台1][ a'&ßé台1.(-]{0,6}", 1..8)) {
        let locale = Locale::new(&Language::default());
        let catalog = Catalog::new("test", &Table::of_names(&names), &locale);
        for (entity, name) in (0..).zip(&names) {
            prop_assert_eq!(&catalog.spelling(EntityId(entity)), name);
            prop_assert!(catalog.resolve(name, &locale, 99).iter().any(|hit| hit.name == *name && hit.similarity == 1.0));
        }
    }
}
