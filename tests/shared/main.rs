//! Tests that need `../shared` or a download. Run them with `cargo test --release --test shared -- --ignored`.

mod benchmarks;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "encoder")]
mod encoder;
mod explain;
mod import;
mod pairs;
