//! From a glTF path to a `.mlet` path.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::path::{Path, PathBuf};

use meshlet_format::source::SourceScene;
use meshlet_format::{Summary, write_file};
use meshlet_import::{Imported, import};

use crate::output::Output;
use crate::scene::build_meshes;
use crate::{BuildOptions, Error, ImportOptions};

/// How to convert a model.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to read it.
    pub import: ImportOptions,
    /// How to build its meshes.
    pub build: BuildOptions,
}

/// What a conversion reports while it runs, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The importer skipped or repaired something. The text may quote the model.
    Warning(&'a str),
    /// The model has been read, and building starts.
    Building {
        /// The source triangles of all its meshes.
        triangles: u64,
    },
    /// Part of the build is done. Comes from many threads.
    Built {
        /// That part's share of [`Event::Building`]'s triangles.
        triangles: u64,
    },
    /// The meshes are built, and the file is being written.
    Writing,
}

/// Converts a `.gltf` or `.glb` file to a `.mlet` file, creating the output's folder if need be.
///
/// The output appears complete or not at all: after an error, a file that was there is as it was. The input is never
/// replaced, and nor is any other file but a `.mlet` or an empty one.
pub fn convert(
    input: &Path,
    output: &Path,
    options: &Options,
    report: impl Fn(Event) + Sync,
) -> Result<Summary, Error> {
    Batch::default().convert(input, output, options, report)
}

/// A series of conversions in which no two inputs share an output.
#[derive(Debug, Default)]
pub struct Batch {
    inputs_by_output: HashMap<PathBuf, PathBuf>,
}

impl Batch {
    /// As [`convert`], but refuses an output that an earlier call was given, under any name.
    pub fn convert(
        &mut self,
        input: &Path,
        output: &Path,
        options: &Options,
        report: impl Fn(Event) + Sync,
    ) -> Result<Summary, Error> {
        let cannot_write = |cause| Error::Output { path: output.to_owned(), cause };
        let target = self.claim(input, output).map_err(cannot_write)?;

        let Imported { source: SourceScene { scene, meshes, images }, warnings } = import(input, &options.import)?;
        warnings.iter().for_each(|warning| report(Event::Warning(warning)));
        report(Event::Building { triangles: meshes.iter().map(|mesh| mesh.indices.len() as u64 / 3).sum() });
        let meshes =
            build_meshes(meshes, &scene.materials, &options.build, |triangles| report(Event::Built { triangles }))?;

        // The temporary file is made only now, so that interrupting the long steps leaves nothing behind.
        report(Event::Writing);
        let file = target.temporary().map_err(cannot_write)?;
        let summary = write_file(file.as_file(), scene, meshes, &images).map_err(|error| match error {
            meshlet_format::Error::Io(cause) => cannot_write(cause),
            other => other.into(),
        })?;
        target.replace_with(file).map_err(cannot_write)?;
        Ok(summary)
    }

    fn claim(&mut self, input: &Path, output: &Path) -> io::Result<Output> {
        let target = Output::prepare(output, input)?;
        match self.inputs_by_output.entry(target.path.clone()) {
            Entry::Occupied(owner) => Err(io::Error::other(format!("it is the output of {}", owner.get().display()))),
            Entry::Vacant(entry) => {
                entry.insert(input.to_owned());
                Ok(target)
            }
        }
    }
}
