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
//! The work runs on the current rayon thread pool. Its size does not change the bytes written.

mod convert;
mod error;
mod output;
mod scene;

pub use meshlet_build::Options as BuildOptions;
pub use meshlet_format::Summary;
pub use meshlet_import::{Options as ImportOptions, Up};

pub use self::convert::{Batch, Event, Options, convert};
pub use self::error::Error;
pub use self::scene::write_scene;
