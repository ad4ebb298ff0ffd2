//! Converts glTF scenes to `.mlet` files: import, build and write, in one call.
//!
//! ```no_run
//! # fn main() -> Result<(), meshletize::Error> {
//! let options = meshletize::Options::default();
//! let summary = meshletize::convert("dragon.glb".as_ref(), "dragon.mlet".as_ref(), &options, |_| {})?;
//! println!("{} clusters on {} levels", summary.clusters, summary.levels);
//! # Ok(())
//! # }
//! ```
//!
//! The work runs on the current rayon thread pool, or on a smaller one if memory is short. The number of threads
//! does not change the bytes written.

mod bounded;
mod budget;
mod convert;
mod depfile;
mod draft;
mod error;
mod import_args;
mod output;
mod scene;
mod stamp;
mod text;

pub use meshlet_build::Options as BuildOptions;
pub use meshlet_format::Summary;
pub use meshlet_import::{Options as ImportOptions, Up};

pub use self::budget::default_memory;
pub use self::convert::{Batch, Converted, Event, Options, Rebuild, convert};
pub use self::depfile::Depfile;
pub use self::draft::{abandon_and_exit, replace};
pub use self::error::Error;
pub use self::import_args::{Axis, ImportArgs};
pub use self::scene::write_scene;
pub use self::text::{is_terminal_control, printable};
