//! The binary, run as its users run it.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod demo;
mod files;
mod import;
mod pitfalls;
