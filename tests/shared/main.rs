//! Tests that need `../shared` or a download. Run them with `cargo test --release --test shared -- --ignored`.

#[cfg(feature = "encoder")]
mod encoder;
mod import;
