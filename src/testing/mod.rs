//! What unit tests share.

pub mod fuzz;

use proptest::test_runner::{Config, RngSeed};

/// Settings that make a property test draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The untrained engine of one RON grammar, which must have no errors.
pub fn engine(grammar: &str) -> crate::Engine {
    let (domain, mut problems) = crate::formats::ron::read("test.ron", grammar);
    let locale =
        crate::values::Locale::new(&domain.as_ref().and_then(|domain| domain.language.clone()).unwrap_or_default());
    let (schema, more) = crate::schema::Schema::link(&domain, [], &[], &locale);
    problems.extend(more);
    assert_eq!(problems, []);
    crate::Engine::new(crate::engine::Compiled::new(schema, Default::default()).into(), Vec::new(), locale.into())
}
