//! Holds a dialog from a bundle: `sayso build --out demo.sayso && cargo run --example chat -- demo.sayso`

use sayso::{Engine, Request, Scratch, dialog};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::from_bundle(&std::fs::read(std::env::args().nth(1).ok_or("name a bundle")?)?)?;
    let (mut state, mut scratch) = (dialog::State::default(), Scratch::default());
    for line in std::io::stdin().lines() {
        let request = Request { now: jiff::ZonedDateTime::now(), ..Request::default() };
        println!("{}", dialog::turn(&engine, &mut state, &line?, &request, &mut scratch).reply);
    }
    Ok(())
}
