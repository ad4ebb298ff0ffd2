//! Set-up, tests and benchmarks for this workspace.

mod bench;
mod demo;
mod device;
mod environment;
mod paths;
mod probe;
mod process;
mod scenes;
mod setup;
mod test;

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
    /// Build the viewer and show the demo scene, or write it to target/demo.png where there is no display
    Demo {
        /// Passed to meshview
        #[arg(last = true)]
        flags: Vec<OsString>,
    },
    /// Run every test: on the GPU, or without one on lavapipe and SwiftShader
    Test {
        /// Passed to each test program, such as part of a test's name
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Make the benchmark scenes, convert them, and time every path that the device has
    #[command(after_help = "Examples:\n  cargo xtask bench\n  cargo xtask bench --size 3840x2160 --seed 2 crowd city")]
    Bench(bench::Options),
    /// Run a command on a software Vulkan driver, and return its exit code
    #[command(after_help = "Example:\n  cargo xtask with lavapipe -- target/release/meshview --screenshot demo.png")]
    With {
        driver: Driver,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    /// Print what the Vulkan loader offers
    #[command(hide = true)]
    Probe,
}

fn main() {
    let code = run(Arguments::parse().task).unwrap_or_else(|error| {
        eprintln!("xtask: {error:#}");
        1
    });
    std::process::exit(code)
}

/// Returns the exit code.
fn run(task: Task) -> Result<i32> {
    match task {
        Task::Demo { flags } => demo::run(&flags),
        Task::Test { arguments } => test::run(&arguments).map(|()| 0),
        Task::Bench(options) => bench::run(&options).map(|()| 0),
        Task::With { driver, command } => {
            let environment = setup::software(driver)?.and(setup::validation_layer()?).and(setup::spirv_val()?);
            process::exit_code(environment.command(&command[0]).args(&command[1..]))
        }
        Task::Probe => probe::print().map(|()| 0),
    }
}
