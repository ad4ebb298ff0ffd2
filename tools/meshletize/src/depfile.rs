//! Writes the rules that tell Make and Ninja which files an output was made from.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, draft};

/// The rules for some outputs.
#[derive(Clone, Debug, Default)]
pub struct Depfile {
    rules: Vec<(PathBuf, Vec<PathBuf>)>,
}

impl Depfile {
    /// Adds a rule. `inputs` is as in [`Converted::inputs`](crate::Converted::inputs): the model comes first.
    pub fn add(&mut self, output: &Path, inputs: Vec<PathBuf>) {
        self.rules.push((output.to_owned(), inputs));
    }

    /// Replaces the file at `path`, whole or not at all, unless it is one of the files that the rules name.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let write = || {
            let mut named = self.rules.iter().flat_map(|(output, inputs)| inputs.iter().chain([output]));
            if path
                .canonicalize()
                .is_ok_and(|path| named.any(|file| file.canonicalize().is_ok_and(|file| file == path)))
            {
                return Err(io::Error::other("it is an input or an output"));
            }
            if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            draft::replace(path, self.text()?.as_bytes())
        };
        write().map_err(|cause| Error::Output { path: path.to_owned(), cause })
    }

    fn text(&self) -> io::Result<String> {
        let (mut text, mut resources) = (String::new(), BTreeSet::new());
        for (output, inputs) in &self.rules {
            let inputs = inputs.iter().map(|input| escape(input)).collect::<io::Result<Vec<_>>>()?;
            text += &format!("{}: {}\n", escape(output)?, inputs.join(" "));
            resources.extend(inputs.into_iter().skip(1));
        }
        // Without a rule of its own, Make would stop at a texture that has since been removed from the model.
        Ok(resources.into_iter().fold(text, |text, resource| text + &resource + ":\n"))
    }
}

/// A path as both programs read it. A model chooses its files' names, and so must not be able to write rules with them.
fn escape(path: &Path) -> io::Result<String> {
    let refused = || io::Error::other(format!("Make and Ninja cannot both read the name {}", path.display()));
    let name = path.to_str().ok_or_else(refused)?.replace(std::path::MAIN_SEPARATOR, "/");
    let mut escaped = String::new();
    for (index, character) in name.char_indices() {
        match character {
            ':' if cfg!(windows) && index == 1 => {}
            ' ' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            ';' | '=' | '|' | '\\' => return Err(refused()),
            _ if character.is_control() => return Err(refused()),
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
