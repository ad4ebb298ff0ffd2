//! Why a conversion failed.

use std::io;
use std::path::PathBuf;

/// Why a conversion failed. Each message is complete, except that the caller names the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model could not be read.
    #[error(transparent)]
    Import(#[from] meshlet_import::Error),
    /// A mesh could not be built.
    #[error("mesh {index}{}: {cause}", if name.is_empty() { String::new() } else { format!(" ({name})") })]
    Build {
        /// Its place among the scene's meshes.
        index: usize,
        /// Its name, or empty.
        name: String,
        /// What is wrong with it.
        cause: meshlet_build::Error,
    },
    /// The scene breaks a rule of the format, or the stream failed.
    #[error(transparent)]
    Format(#[from] meshlet_format::Error),
    /// The bound on memory is too small.
    #[error("{} MiB of memory is too little for {what}; try --memory {}M", bound >> 20, needed.div_ceil(1 << 20))]
    Memory {
        /// The bound, in bytes.
        bound: u64,
        /// A bound to try instead.
        needed: u64,
        /// The part of the model that does not fit.
        what: String,
    },
    /// A temporary file could not be written or read.
    #[error("cannot keep temporary files in {}: {cause}", folder.display())]
    Temporary {
        /// Where it was.
        folder: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The output, its stamp or a depfile could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Output {
        /// That file.
        path: PathBuf,
        /// What the system said, or why the file there must not be replaced.
        cause: io::Error,
    },
}
