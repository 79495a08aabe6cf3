//! The layout that Home Assistant's sentence authors keep: `intents.yaml`, and a file for each slot combination.

use super::document::Reader;
use crate::diagnostic::Diagnostic;
use crate::formats::tree::Node;
use crate::grammar::{Block, Domain, Intent};

/// Reads one language's files, each a path within the project and its text. Later files hide earlier definitions.
pub fn read_layout(files: &[(&str, &str)], language: &str) -> (Vec<Domain>, Vec<Diagnostic>) {
    let mut reader = Reader { custom: false, diagnostics: Vec::new() };
    let (mut domains, mut declared, mut sentences) = (Vec::<Domain>::new(), None, Vec::new());
    let mut files = files.to_vec();
    files.sort_by_key(|(file, _)| file.matches('/').count());
    for (file, text) in files {
        let Some(root) = reader.root(file, text) else { continue };
        match file
            .strip_prefix(&format!("sentences/{language}/"))
            .and_then(|path| path.strip_suffix(".yaml")?.split_once('/'))
        {
            _ if file == "intents.yaml" => declared = Some(root),
            Some((intent, combination)) => sentences.push((intent, combination, root)),
            None => {
                let domain = reader.domain(&root);
                for earlier in &mut domains {
                    earlier.definitions.classes.retain(|name, _| !domain.definitions.classes.contains_key(name));
                }
                domains.push(domain);
            }
        }
    }
    let mut intents = Vec::new();
    for (name, declaration) in declared.iter().flat_map(Node::entries) {
        let mut blocks = Vec::new();
        for (key, combination) in declaration.entries_of("slot_combinations") {
            let found = sentences.iter().position(|(intent, file, _)| (*intent, *file) == (name.text(), key.text()));
            let Some((_, _, root)) = found.map(|index| sentences.swap_remove(index)) else { continue };
            let is_lean = |block: &&Node| block.flag("speech_to_phrase") == Some(true);
            let data = root.items_of("data");
            let kept = data.iter().filter(|block| !is_lean(block) || data.iter().all(|block| is_lean(&block)));
            blocks.extend(kept.filter_map(|written| block(&mut reader, written, combination)));
        }
        let origin = name.origin.clone();
        intents.extend((!blocks.is_empty()).then(|| Intent {
            name: name.text().into(),
            origin,
            blocks,
            ..Intent::default()
        }));
    }
    for (intent, combination, root) in sentences {
        reader.error(
            &root,
            format!("`{intent}` has no slot combination `{combination}`"),
            "declare it in intents.yaml",
        );
    }
    domains.extend(declared.map(|declared| Domain {
        name: super::DOMAIN.into(),
        origin: declared.origin,
        intents,
        ..Domain::default()
    }));
    (domains, reader.diagnostics)
}

fn block(reader: &mut Reader, written: &Node, combination: &Node) -> Option<Block> {
    let mut block = reader.block(written)?;
    match (written.get("name_domains"), written.get("inferred_domain")) {
        (Some(domains), _) => {
            let group = || combination.get("name_domain_groups")?.get(domains.text());
            let Some(domains) = (if domains.is_list() { Some(domains) } else { group() }) else {
                reader.error(
                    domains,
                    format!("there is no group `{}`", domains.text()),
                    "add it to the combination's `name_domain_groups`",
                );
                return None;
            };
            block.requires.insert("domain".into(), domains.value().into_list());
        }
        (None, Some(domain)) => drop(block.fixed.insert("domain".into(), domain.value())),
        (None, None) => {}
    }
    if combination.flag("context_area") == Some(true) {
        block.requires.insert("area".into(), Vec::new());
        block.from_context.insert("area".into(), "area".into());
    }
    Some(block)
}
