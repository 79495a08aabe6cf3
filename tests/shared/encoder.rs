//! The encoders against the reference's output, which `encoder_reference.py` writes.

use sayso::encoder::Depth;
use sayso::project::Hub;
use sayso::recognise::vectors::Encode;
use sayso::text::{Language, Sentence, Words};

use crate::common::Folder;

#[derive(serde::Deserialize)]
struct Reference {
    model: String,
    text: String,
    ids: Vec<u32>,
    /// The first dimensions of the sentence's vector.
    start: Vec<f32>,
}

#[test]
#[ignore = "downloads two models"]
fn token_ids_and_vectors_agree_with_the_reference() {
    let references: Vec<Reference> =
        include_str!("encoder_reference.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for references in references.chunk_by(|a, b| a.model == b.model) {
        let encoder = Hub::from_environment(std::sync::Arc::new(|_| {}))
            .load(&references[0].model, None, Depth::Sentence)
            .unwrap();
        for Reference { model, text, ids, start } in references {
            assert_eq!(&encoder.token_ids(text), ids, "{model}: {text}");
            let sentence = Sentence::new(text, &Language::default());
            let vectors = encoder.encode(&sentence, &Words::new(&sentence));
            let agrees = vectors.sentence.iter().zip(start).all(|(found, expected)| (found - expected).abs() < 5e-5);
            assert!(agrees, "{model}: {text}: {:?}", &vectors.sentence[..start.len()]);
        }

        let long = Sentence::new(&"dim the light, ".repeat(100), &Language::default());
        let vectors = encoder.encode(&long, &Words::new(&long));
        assert!(vectors.words.row(399).iter().any(|&value| value != 0.0));
    }
}

const HOME: &str = r#"Domain(
    classes: {"lamp": ["sofa lamp", "desk lamp", "ceiling light"]},
    intents: {"on": (patterns: ["turn on the {lamp}"]), "time": (patterns: ["what time is it"])},
)"#;

#[test]
#[ignore = "downloads a model"]
fn an_encoder_finds_synonyms_but_not_other_things() {
    let project = Folder::with(&[("grammars/home.ron", HOME)]);
    for encoder in ["encoder=fast", "encoder=full"] {
        let sentences = "turn on the couch lamp\nturn on the garage lamp\nwho won the cup\n";
        let parses = project.json(&["--set", encoder, "parse"], sentences);
        assert_eq!(parses[0]["slots"][0]["value"], "sofa lamp", "{encoder}");
        assert!(parses[1..].iter().all(|parse| parse["intent"].is_null()), "{encoder}: {parses:?}");
    }
}

const PLAYER: &str = r#"
language: en
lists:
  area: {values: [kitchen, bedroom, garage, office]}
  name: {values: [{in: tv, out: tv, context: {domain: player}}]}
intents:
  volume:
    data:
      - sentences: ["turn up the volume [in the {area}]"]
      - {sentences: ["turn up the {name}"], requires_context: {domain: [player]}}
  mute:
    data:
      - sentences: ["mute the music [in the {area}]"]
      - {sentences: ["mute the {name}"], requires_context: {domain: [player]}}
  heat: {data: [{sentences: ["start the heating"]}]}
  coffee: {data: [{sentences: ["order a coffee"]}]}
  trunk: {data: [{sentences: ["open the trunk"]}]}
  window: {data: [{sentences: ["close the window"]}]}
"#;

#[test]
#[ignore = "downloads a model"]
fn another_word_for_the_thing_is_told_from_an_unknown_name() {
    let project = Folder::with(&[("grammars/home.yaml", PLAYER)]);
    let sentences = [
        "mute the speakers in the office",
        "mute the music in the attic",
        "mute the doorbell",
        "sell the speakers",
        "start the cooling",
        "order a tea",
        "close the trunk",
    ];
    for encoder in ["encoder=fast", "encoder=full"] {
        let parses = project.json(&["--set", encoder, "parse", "--explain"], &sentences.join("\n"));
        assert_eq!([&parses[0]["intent"], &parses[0]["slots"][0]["text"]], ["mute", "office"], "{encoder}");
        assert!(parses[0]["hypotheses"][0].to_string().contains(r#"took \"speakers\" for \"music\""#), "{encoder}");
        assert!(parses[1..].iter().all(|parse| parse["intent"].is_null()), "{encoder}: {parses:?}");
    }
}

#[test]
fn a_project_works_without_the_model_that_it_cannot_read() {
    let settings = r#"(encoder: "fast", encoder_model: "model")"#;
    let project = Folder::with(&[("grammars/home.ron", HOME), ("sayso.ron", settings), ("model/config.json", "{}")]);
    let run = project.run(&["parse", "--json", "what time is it"], "");
    assert_eq!(run.status, Some(1));
    assert!(run.errors.contains("model/tokenizer.json") && run.out.contains(r#""intent":"time""#), "{}", run.errors);
}
