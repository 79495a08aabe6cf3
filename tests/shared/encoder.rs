//! The encoders against the reference's output, which `encoder_reference.py` writes.

use sayso::encoder::Depth;
use sayso::project::Hub;
use sayso::recognise::vectors::Encode;
use sayso::text::{Language, Sentence, Words};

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
