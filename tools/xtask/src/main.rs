//! Set-up, tests and benchmarks for this workspace.

mod environment;
mod paths;
mod process;
mod setup;

use std::ffi::OsString;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::setup::Driver;

/// Set-up, tests and benchmarks. Whatever a command lacks, it sets up under target/, without root.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Run a command on a software Vulkan driver, and return its exit code
    #[command(after_help = "Example:\n  cargo xtask with lavapipe -- target/release/meshview --screenshot demo.png")]
    With {
        driver: Driver,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

fn main() -> Result<()> {
    let code = match Arguments::parse().task {
        Task::With { driver, command } => {
            let environment = setup::software(driver)?.and(setup::validation_layer()?).and(setup::spirv_val()?);
            process::exit_code(environment.command(&command[0]).args(&command[1..]))?
        }
    };
    std::process::exit(code)
}
