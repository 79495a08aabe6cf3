//! Each of Feng's statistical recognisers alone, on wording that no pattern has.

use crate::engine::Scratch;
use crate::frame::Sources;
use crate::resolve::Request;
use crate::train::{Corpus, Options, train};

#[test]
fn the_series_and_naive_bayes_each_find_the_frame_and_equal_frames_merge() {
    let engine = crate::testing::engine(
        r#"Domain(
            classes: {"colour": ["dark red", "pale blue"], "room": ["boot room", "box room"]},
            intents: {
                "paint": (patterns: ["paint the {room} {colour}"]),
                "sweep": (patterns: ["sweep the {room}"], filters: [(words: "sweep", slots: {"tool": "broom"})]),
            },
        )"#,
    );
    let engine = engine.with_model(train(&engine, &Corpus::default(), Options::default(), &|| false).unwrap().into());
    let parse = |text, recognisers| {
        engine.parse(text, &Request { recognisers, always_answer: true, ..Request::default() }, &mut Scratch::default())
    };
    for recogniser in [Sources::SERIES, Sources::BAYES] {
        let alone = parse("paint my box room in pale blue", recogniser);
        assert_eq!(
            (crate::eval::summary(&alone).as_str(), alone.sources),
            (r#"paint room="box room" colour="pale blue""#, recogniser)
        );
    }
    assert_eq!(parse("paint the box room pale blue", Sources::all()).sources, Sources::all());
    assert_eq!(
        crate::eval::summary(&parse("sweep my boot room", Sources::all())),
        r#"sweep room="boot room" tool="broom""#
    );
}
