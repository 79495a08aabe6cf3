//! hassil documents, each as a grammar file of the same domain.

use super::detect::{Source, stem};
use super::utterance::{safe_name, template};
use super::{Conversion, File, write};
use crate::diagnostic::Diagnostic;
use crate::formats;
use crate::grammar::{Definitions, Domain, Syntax};

pub(super) fn convert(sources: &[&Source], name: &str, conversion: &mut Conversion) {
    let mut domains = Vec::new();
    for source in sources {
        let (domain, diagnostics) = formats::hassil::read(source.name, source.text);
        conversion.diagnostics.extend(diagnostics);
        domains.extend(domain.map(|domain| (stem(source.name), domain)));
    }
    let mut responses: Vec<Response> = domains.iter().rev().flat_map(|(_, domain)| responses(domain)).collect();
    for (_, domain) in &mut domains {
        inline_responses(domain, &mut responses);
    }
    conversion.diagnostics.extend(domains.iter().flat_map(|(_, domain)| unused_responses(domain, &responses)));
    domains.retain(|(_, domain)| {
        !(domain.intents.is_empty() && domain.skip.is_empty() && domain.definitions == Definitions::default())
            || domain.ignore_whitespace
    });
    for (index, (stem, domain)) in domains.iter().enumerate() {
        let is_repeated = domains[..index].iter().any(|(other, _)| safe_name(other) == safe_name(stem));
        let name = match (domains.len(), is_repeated) {
            (1, _) => format!("grammars/{name}.ron"),
            (_, false) => format!("grammars/{name}/{}.ron", safe_name(stem)),
            (_, true) => format!("grammars/{name}/{}_{index}.ron", safe_name(stem)),
        };
        conversion.files.push(File { name, text: write::domain(domain, Syntax::Hassil) });
    }
}

struct Response {
    intent: String,
    key: String,
    text: String,
    is_used: bool,
}

fn responses(domain: &Domain) -> impl Iterator<Item = Response> {
    domain.responses.iter().flat_map(|(intent, by_key)| {
        by_key.iter().map(|(key, text)| Response {
            intent: intent.to_string(),
            key: key.to_string(),
            text: text.clone(),
            is_used: false,
        })
    })
}

/// RON has no table of responses: each block holds its own reply.
fn inline_responses(domain: &mut Domain, responses: &mut [Response]) {
    for intent in &mut domain.intents {
        for block in &mut intent.blocks {
            let key = block.response.take().unwrap_or("default".into());
            if let Some(response) = responses.iter_mut().find(|one| one.intent == intent.name && one.key == key) {
                block.reply = Some(template(&response.text));
                response.is_used = true;
            }
        }
    }
}

fn unused_responses(domain: &Domain, all: &[Response]) -> Option<Diagnostic> {
    let is_used = |own: &Response| all.iter().any(|one| one.is_used && one.intent == own.intent && one.key == own.key);
    let unused = responses(domain).filter(|own| !is_used(own));
    let names: Vec<_> = unused.map(|own| format!("{}.{}", own.intent, own.key)).collect();
    let message = format!("responses that no sentence here uses are left out: {}", names.join(", "));
    let help = "import them together with the sentences that use them";
    (!names.is_empty()).then(|| Diagnostic::warning(domain.origin.clone(), message).with_help(help))
}
