//! Builds and writes a scene that is already in memory.

use std::io::{Seek, Write};
use std::path::Path;

use meshlet_format::source::SourceScene;
use meshlet_format::{Spool, Summary, write_encoded};

use crate::bounded::{Encoded, Encoder};
use crate::{BuildOptions, Error, Event};

/// Builds a scene's meshes in parallel, and writes the whole `.mlet` file from the start of `out`.
///
/// `progress` is called from many threads, as by [`meshlet_build::build_mesh`]. No temporary file is made.
pub fn write_scene(
    source: SourceScene,
    options: &BuildOptions,
    out: impl Write + Seek,
    progress: impl Fn(u64) + Sync,
) -> Result<Summary, Error> {
    let report = |event: Event| {
        if let Event::Built { triangles } = event {
            progress(triangles);
        }
    };
    let folder = Path::new("");
    let encoder = Encoder { options, folder, spool: Spool::new(folder, u64::MAX), report: &report };
    let Encoded { scene, meshes, images } = encoder.scene(source)?;
    Ok(write_encoded(out, scene, meshes, &images)?)
}
