//! The single machine's candidates: whole patterns, first with names as listed and then with corrected ones.

use super::candidate::{Candidate, Tier};
use crate::frame::Sources;
use crate::recognise::single::{self, Machine};
use crate::resolve::{Fault, Lattice, Lexicon, Resolver};
use crate::schema::{Reading, Schema};

const MOST_KEPT: usize = 8;
/// Matches that break a context rule are kept only to show why they lost.
const MOST_REFUSED: usize = 3;

pub fn propose(
    machine: &Machine,
    lexicon: Lexicon,
    lattice: &mut Lattice,
    scratch: &mut single::Scratch,
    candidates: &mut Vec<Candidate>,
) {
    let (request, first) = (lexicon.request, candidates.len());
    if !request.recognisers.contains(Sources::SINGLE) {
        return;
    }
    for loose in [false, true] {
        machine.run(lexicon, lattice, loose, scratch);
        let mut kept = 0;
        for found in &scratch.matches {
            let mut reading = scratch.reading(found, lexicon, lattice);
            let mut resolver = Resolver { lexicon, lattice, words: &[], near: !request.exact };
            if loose && !resolver.can_correct(&reading) {
                continue;
            }
            let resolution = resolver.resolve(&mut reading);
            let earlier = &candidates[first..];
            let is_wanted = match resolution.fault {
                Some(Fault::Context(_) | Fault::Keywords(_)) => !loose && earlier.len() - kept < MOST_REFUSED,
                Some(_) => false,
                None => !earlier
                    .iter()
                    .any(|other| other.refusal.is_none() && is_same_frame(lexicon.schema, &other.reading, &reading)),
            };
            if !is_wanted {
                continue;
            }
            let mut candidate = Candidate {
                pattern: Some((found.pattern, found.precedence)),
                ..Candidate::new(reading, resolution, Sources::SINGLE)
            };
            if request.explain {
                let skipped = scratch.skipped(found, lattice).into_iter();
                candidate.notes.extend(
                    skipped.map(|words| format!("skipped \"{}\"", &lattice.sentence.original()[words.range()])),
                );
            }
            kept += usize::from(candidate.refusal.is_none());
            let is_final = request.exact && candidate.tier() <= Tier::Settled;
            candidates.push(candidate);
            if is_final
                || kept >= MOST_KEPT && candidates[first..].iter().any(|candidate| candidate.tier() < Tier::Open)
            {
                break;
            }
        }
        if request.exact || candidates[first..].iter().any(Candidate::needs_no_correction) {
            return;
        }
    }
}

fn is_same_frame(schema: &Schema, a: &Reading, b: &Reading) -> bool {
    let unsaid = |reading: &Reading| reading.block.map(|block| (&schema[block].fixed, &schema[block].from_context));
    a.intent == b.intent && a.fillers == b.fillers && unsaid(a) == unsaid(b)
}
