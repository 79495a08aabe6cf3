//! `include_dir!` does not tell Cargo which folders it embeds.

fn main() {
    for folder in ["languages", "grammars", "catalogs"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
