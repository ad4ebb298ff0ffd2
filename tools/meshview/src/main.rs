//! Shows, screenshots and benchmarks `.mlet` and glTF scenes.

mod args;
mod bench;
mod cache;
mod compare;
mod demo;
mod devices;
mod headless;
mod observer;
mod output;
mod pivot;
mod scene;
mod setup;
mod stats;
mod terminal;
mod viewpoint;
mod window;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use meshlet_render::gpu::ValidationLog;

use crate::args::Args;

fn main() {
    let args = Args::parse();
    // Each streamed file stays open, and a scene may have more tiles than the usual limit. Past it, opening one says so.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let validation =
        std::env::var_os("MESHLET_VALIDATE").is_some_and(|value| value == "1").then(ValidationLog::default);
    let result = run(&args, validation.clone());
    let messages = validation.map(|log| log.take()).unwrap_or_default();
    for message in &messages {
        message.lines().for_each(|line| terminal::message(format_args!("validation: {line}")));
    }
    if let Err(error) = &result {
        terminal::error(error);
    }
    // A window may have closed in the middle of a conversion.
    meshletize::abandon_and_exit(i32::from(result.is_err() || !messages.is_empty()))
}

fn run(args: &Args, validation: Option<ValidationLog>) -> Result<()> {
    if args.clear_cache {
        cache::clear()?;
    }
    if let Some(shell) = args.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), env!("CARGO_BIN_NAME"), &mut script);
        output::print(&String::from_utf8(script)?)
    } else if args.list_devices {
        output::print(&devices::list(args, validation)?)
    } else if args.is_headless() {
        headless::run(args, validation)
    } else if args.clear_cache && args.scenes.is_empty() {
        Ok(())
    } else {
        window::run(args, validation)
    }
}
