//! Times `Engine::parse` on one thread: `cargo bench --bench library -- [PROJECT SENTENCES.jsonl [--exact]]`
//!
//! With no project it takes the demo's cases. It prints one JSON line, in microseconds.

use std::time::{Duration, Instant};

use sayso::{Project, Request, Scratch, wire::Utterance};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, paths): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let exact = flags.iter().any(|flag| flag == "--exact");
    let mut project = paths.first().map_or_else(|| Ok(Project::demo()), Project::open)?;
    let started = Instant::now();
    let engine = if exact { project.load().engine } else { project.engine().0 };
    let load = started.elapsed();
    let lines = match paths.get(1) {
        Some(file) => std::fs::read_to_string(file)?,
        None => project
            .files()
            .iter()
            .filter(|file| file.ends_with(".cases.jsonl"))
            .map(|file| project.read(file))
            .collect::<Result<_, _>>()?,
    };
    let (defaults, mut rows) = (Request { exact, ..Request::default() }, Vec::new());
    for mut utterance in lines.lines().filter_map(|line| serde_json::from_str::<Utterance>(line).ok()) {
        let mut request = defaults.clone();
        utterance.prepare(&mut request, &defaults, &engine)?;
        rows.push((utterance.text, request));
    }
    let mut scratch = Scratch::default();
    let understood =
        rows.iter().filter(|(text, request)| engine.parse(text, request, &mut scratch).intent.is_some()).count();
    let (mut times, started) = (Vec::new(), Instant::now());
    while started.elapsed() < Duration::from_secs(1) && !rows.is_empty() {
        for (text, request) in &rows {
            let started = Instant::now();
            std::hint::black_box(engine.parse(text, request, &mut scratch));
            times.push(started.elapsed().as_secs_f64() * 1e6);
        }
    }
    times.sort_by(f64::total_cmp);
    let (mean, p99) = (times.iter().sum::<f64>() / times.len() as f64, times.get(times.len() * 99 / 100));
    println!(
        "{}",
        serde_json::json!({ "mean_us": mean, "p99_us": p99, "load_us": load.as_micros(), "rows": rows.len(), "understood": understood })
    );
    Ok(())
}
