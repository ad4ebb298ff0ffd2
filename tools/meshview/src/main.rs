//! Shows, screenshots and benchmarks `.mlet` and glTF scenes.

mod args;
mod bench;
mod compare;
mod demo;
mod headless;
mod output;
mod scene;
mod setup;
mod stats;
mod terminal;
mod viewpoint;
mod window;

use std::process::ExitCode;

use clap::Parser;
use meshlet_render::gpu::ValidationLog;

use crate::args::Args;

fn main() -> ExitCode {
    let args = Args::parse();
    let validation =
        std::env::var_os("MESHLET_VALIDATE").is_some_and(|value| value == "1").then(ValidationLog::default);
    let run = if args.is_headless() { headless::run } else { window::run };
    let result = run(&args, validation.clone());
    let messages = validation.map(|log| log.take()).unwrap_or_default();
    for message in &messages {
        message.lines().for_each(|line| terminal::message(format_args!("validation: {line}")));
    }
    if let Err(error) = &result {
        terminal::message(format_args!("{error:#}"));
    }
    if result.is_ok() && messages.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
