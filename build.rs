//! Fingerprints the source, so that built files from any other version are never trusted.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() -> std::io::Result<()> {
    // `include_dir!` does not tell Cargo which folders it embeds.
    for folder in ["src", "languages", "grammars", "catalogs"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let mut hasher = DefaultHasher::new();
    hash(Path::new("src"), &mut hasher)?;
    hash(Path::new("languages"), &mut hasher)?;
    println!("cargo::rustc-env=SAYSO_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        std::fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}
