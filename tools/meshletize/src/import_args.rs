//! The flags that say how glTF is read, for every program that takes glTF files.

use clap::{Args, ValueEnum};
use meshlet_import::{Options, Up};

/// The command line's side of [`ImportOptions`](crate::ImportOptions). Flatten it into a `clap` parser, last.
#[derive(Clone, Copy, Debug, PartialEq, Args)]
#[command(next_help_heading = "Importing")]
pub struct ImportArgs {
    /// Which of a glTF file's scenes to use, from 0 [default: the one that the file names]
    #[arg(long, value_name = "N")]
    pub scene: Option<usize>,
    /// The axis that points up in the model
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true)]
    pub up: Axis,
    /// Draw both sides of every triangle
    #[arg(long)]
    pub double_sided: bool,
    /// Leave out textures that are missing or cannot be decoded, with a warning
    #[arg(long)]
    pub allow_missing_textures: bool,
    /// Let the model name any file outside its folder. Only for models that you trust
    #[arg(long)]
    pub allow_outside_files: bool,
}

/// [`Up`], as the command line spells it.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[allow(missing_docs, reason = "clap would print them")]
pub enum Axis {
    Y,
    Z,
}

impl From<ImportArgs> for Options {
    fn from(ImportArgs { scene, up, double_sided, allow_missing_textures, allow_outside_files }: ImportArgs) -> Self {
        let up = match up {
            Axis::Y => Up::Y,
            Axis::Z => Up::Z,
        };
        Self { scene, up, double_sided, allow_missing_textures, allow_outside_files }
    }
}
