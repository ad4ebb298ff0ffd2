//! Shows, screenshots and benchmarks `.mlet` and glTF scenes.

mod args;
mod bench;
mod compare;
mod headless;
mod output;
mod setup;
mod stats;
mod viewpoint;

use std::process::ExitCode;

use clap::Parser;
use meshlet_render::gpu::ValidationLog;

use crate::args::Args;

fn main() -> ExitCode {
    let args = Args::parse();
    let validation = std::env::var_os("MESHLET_VALIDATE").is_some_and(|value| value == "1").then(ValidationLog::default);
    let result = headless::run(&args, validation.clone());
    let messages = validation.map(|log| log.take()).unwrap_or_default();
    for message in &messages {
        eprintln!("meshview: validation: {message}");
    }
    if let Err(error) = &result {
        eprintln!("meshview: {error:#}");
    }
    if result.is_ok() && messages.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
