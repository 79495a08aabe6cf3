//! Parses a sentence and says why its reading won: `cargo run --example parse -- "play hello by adele" [PROJECT]`

use sayso::{Project, Request, Scratch};

fn main() -> Result<(), sayso::Diagnostic> {
    let mut arguments = std::env::args().skip(1);
    let text = arguments.next().unwrap_or_else(|| "play with the beatles".into());
    let (engine, problems) = arguments.next().map_or_else(|| Ok(Project::demo()), Project::open)?.engine();
    problems.iter().for_each(|problem| eprintln!("{problem}"));

    let request = Request { explain: true, now: jiff::ZonedDateTime::now(), ..Request::default() };
    let parse = engine.parse(&text, &request, &mut Scratch::default());
    println!("{:?}, with confidence {:.2}", parse.intent, parse.confidence);
    parse.slots.iter().for_each(|slot| println!("  {} = {}", slot.name, slot.value));
    if let Some([winner, runner_up, ..]) = parse.hypotheses.as_deref() {
        sayso::explain::compare(winner, runner_up)
            .iter()
            .for_each(|part| println!("  {:+.2} {}", part.amount, part.label));
    }
    Ok(())
}
