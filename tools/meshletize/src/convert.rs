//! From a glTF path to a `.mlet` path.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use meshlet_format::{Reader, Spool, Summary, write_encoded};
use meshlet_import::Model;

use crate::bounded::{Encoded, Encoder};
use crate::budget::{Budget, default_memory};
use crate::draft::Draft;
use crate::output::Output;
use crate::stamp::Stamp;
use crate::{BuildOptions, Error, ImportOptions};

/// How to convert a model.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to read it.
    pub import: ImportOptions,
    /// How to build its meshes.
    pub build: BuildOptions,
    /// The most bytes of memory to use, in place of [`default_memory`]. It changes the output only for a mesh that
    /// does not fit.
    pub memory: Option<u64>,
    /// Where to keep what does not fit in memory, in place of the output's folder.
    pub temporary_folder: Option<PathBuf>,
}

/// What a conversion reports while it runs, in this order, except that warnings about a model that does not fit in
/// memory come last before [`Event::Writing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The importer skipped or repaired something. The text may quote the model.
    Warning(&'a str),
    /// Building starts.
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
    Ok(Batch::default().update(input, output, options, Rebuild::Always, report)?.summary)
}

/// When [`Batch::update`] converts a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rebuild {
    /// Always, and it leaves nothing but the output.
    Always,
    /// Unless the stamp beside the output shows the same files, options and version. It leaves a new stamp.
    IfChanged,
    /// Always, and it leaves a new stamp.
    Forced,
}

/// The result of [`Batch::update`].
#[derive(Clone, Debug)]
pub struct Converted {
    /// Of the output.
    pub summary: Summary,
    /// The model, then its buffer and image files.
    pub inputs: Vec<PathBuf>,
    /// Whether the output was up to date, and so was left alone.
    pub skipped: bool,
}

/// A series of conversions in which no two inputs share an output.
#[derive(Debug, Default)]
pub struct Batch {
    inputs_by_output: HashMap<PathBuf, PathBuf>,
}

impl Batch {
    /// As [`convert`], but may skip the work, and tells which files the output depends on. It refuses an output that
    /// an earlier call was given, under any name.
    pub fn update(
        &mut self,
        input: &Path,
        output: &Path,
        options: &Options,
        rebuild: Rebuild,
        report: impl Fn(Event) + Sync,
    ) -> Result<Converted, Error> {
        let cannot_write = |cause| Error::Output { path: output.to_owned(), cause };
        let budget = Budget::new(options.memory.unwrap_or_else(default_memory))?;
        let target = self.claim(input, output).map_err(cannot_write)?;

        let mut stamp = Stamp::new(options);
        stamp.add(input);
        let model = Model::open(input, &options.import)?;
        let inputs = [vec![input.to_owned()], model.files()].concat();
        inputs[1..].iter().for_each(|file| stamp.add(file));
        if rebuild == Rebuild::IfChanged
            && stamp.matches(&target.path)
            && let Ok(Ok(reader)) = File::open(&target.path).map(Reader::open)
        {
            return Ok(Converted { summary: reader.summary(), inputs, skipped: true });
        }

        let folder = options.temporary_folder.as_deref().unwrap_or(target.nearest_folder());
        let spool = Spool::new(folder, budget.spool_allowance());
        let encoder = Encoder { options: &options.build, folder, spool, report: &report };
        let summary = on_at_most(budget.most_threads(), || {
            let Encoded { scene, meshes, images } = encoder.model(model, budget)?;
            report(Event::Writing);
            let draft = Draft::beside(&target.path).map_err(cannot_write)?;
            let summary = write_encoded(&draft.file, scene, meshes, &images).map_err(|error| match error {
                meshlet_format::Error::Io(cause) => cannot_write(cause),
                other => other.into(),
            })?;
            draft.commit(&target.path).map_err(cannot_write).map(|()| summary)
        })?;
        if rebuild != Rebuild::Always {
            stamp.save(&target.path)?;
        }
        Ok(Converted { summary, inputs, skipped: false })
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

/// Runs a job on the current pool, or on a new one if that has too many threads and the system can start more.
fn on_at_most<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    let smaller =
        (rayon::current_num_threads() > threads).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads));
    match smaller.and_then(|pool| pool.build().ok()) {
        Some(pool) => pool.install(job),
        None => job(),
    }
}
