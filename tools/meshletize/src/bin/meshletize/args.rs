//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use meshlet_format::cluster::{MAX_TRIANGLES, MAX_VERTICES};
use meshletize::{BuildOptions, ImportArgs, Options, Rebuild};

use crate::size::{parse_bytes, parse_step};

const EXAMPLES: &str = "\
Examples:
  meshletize dragon.glb                   Writes dragon.mlet
  meshletize scan.gltf --up z -o s.mlet   Stands a Z-up scan upright
  meshletize models/ -o built/ --json     Converts every model in a folder
  meshletize scan.gltf --memory 8G        Builds in at most 8 GiB of memory
  meshletize info dragon.mlet             Prints counts and sizes
  meshletize verify dragon.mlet           Checks every byte

Exits with 0 on success, 1 on bad input or a failed run, and 2 on a wrong call.";

/// Converts glTF scenes to .mlet files: meshlets, levels of detail and textures, ready to draw.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true, disable_help_subcommand = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub convert: ConvertArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a file's counts and sizes, and any mesh whose simplification stalled
    Info {
        #[arg(value_name = "FILE.mlet")]
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Check a file's checksums, ranges and hierarchies
    Verify {
        #[arg(value_name = "FILE.mlet")]
        file: PathBuf,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ConvertArgs {
    /// .gltf or .glb files, or folders to search for them
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// The output file, or a folder for several [default: INPUT with the extension .mlet]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Threads to use. The output does not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The most memory to use, such as 512M or 8G [default: half of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory: Option<u64>,
    /// Where to keep what does not fit in memory [default: the output's folder]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Write the files that each output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// In a batch, convert unchanged models too
    #[arg(short, long)]
    force: bool,
    /// Print one JSON object a line for each output
    #[arg(long)]
    pub json: bool,
    /// Print only errors, and JSON if asked for
    #[arg(short, long)]
    pub quiet: bool,

    /// The most vertices in a cluster
    #[arg(long, value_name = "N", help_heading = "Building", default_value_t = BuildOptions::default().max_vertices)]
    #[arg(value_parser = limit(3, MAX_VERTICES))]
    max_vertices: usize,
    /// The most triangles in a cluster
    #[arg(long, value_name = "N", help_heading = "Building", default_value_t = BuildOptions::default().max_triangles)]
    #[arg(value_parser = limit(1, MAX_TRIANGLES))]
    max_triangles: usize,
    /// Store the source triangles alone, with no levels of detail
    #[arg(long, help_heading = "Building")]
    no_lod: bool,
    /// Keep open borders as they are on every level, so that tiles on one --grid meet without cracks
    #[arg(long, help_heading = "Building")]
    lock_borders: bool,
    /// Round positions to multiples of STEP, itself rounded down to a power of two [default: what suits each mesh]
    #[arg(long, value_name = "STEP", help_heading = "Building", value_parser = parse_step)]
    grid: Option<i32>,

    #[command(flatten)]
    import: ImportArgs,
}

fn limit(least: usize, most: usize) -> clap::builder::RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

impl ConvertArgs {
    /// A single file is always converted: whoever names it, such as a build system, has decided that.
    pub fn rebuild(&self) -> Rebuild {
        match &self.inputs[..] {
            [input] if !input.is_dir() => Rebuild::Always,
            _ if self.force => Rebuild::Forced,
            _ => Rebuild::IfChanged,
        }
    }

    pub fn options(&self) -> Options {
        Options {
            import: self.import.into(),
            build: BuildOptions {
                max_vertices: self.max_vertices,
                max_triangles: self.max_triangles,
                lod: !self.no_lod,
                lock_borders: self.lock_borders,
                grid_exponent: self.grid,
            },
            memory: self.memory,
            temporary_folder: self.temp_dir.clone(),
        }
    }
}
