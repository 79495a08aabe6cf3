//! The binary, run as its users run it.

mod built;
mod chat;
mod check;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod demo;
mod files;
mod guesses;
mod import;
mod languages;
#[cfg(target_os = "linux")]
mod limits;
mod pitfalls;
#[cfg(all(unix, feature = "shell"))]
mod shell;
#[cfg(all(unix, feature = "shell"))]
mod terminal;
#[cfg(all(unix, feature = "shell"))]
mod tutorial;
mod why;
