//! Tells whether an output is still what its inputs would give, by a hidden file beside it.
//!
//! Sizes and times stand for the files' contents, so they stay out of the output, which depends on the contents alone.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Options, draft};

/// A description of everything that decides an output.
pub(crate) struct Stamp(String);

impl Stamp {
    pub fn new(options: &Options) -> Self {
        let Options { import, build, memory, temporary_folder: _ } = options;
        let version = format!("meshletize {}, format {}", env!("CARGO_PKG_VERSION"), meshlet_format::VERSION);
        Self(format!("{version}\n{import:?}\n{build:?}\n{memory:?}\n"))
    }

    /// Adds a file as it is now, which should be before it is read.
    pub fn add(&mut self, input: &Path) {
        self.0 += &describe(input);
    }

    /// Whether this is the stamp that was saved with the output, and the output has not changed since.
    pub fn matches(&self, output: &Path) -> bool {
        fs::read(place(output)).is_ok_and(|saved| saved == self.text(output).as_bytes())
    }

    pub fn save(&self, output: &Path) -> Result<(), Error> {
        let path = place(output);
        draft::replace(&path, self.text(output).as_bytes()).map_err(|cause| Error::Output { path, cause })
    }

    fn text(&self, output: &Path) -> String {
        self.0.clone() + &describe(output)
    }
}

fn describe(file: &Path) -> String {
    let state =
        fs::metadata(file).and_then(|metadata| Ok((file.canonicalize()?, metadata.len(), metadata.modified()?)));
    format!("{:?}\n", state.ok())
}

fn place(output: &Path) -> PathBuf {
    output.with_file_name(OsString::from_iter([
        ".".as_ref(),
        output.file_name().unwrap_or_default(),
        ".stamp".as_ref(),
    ]))
}
