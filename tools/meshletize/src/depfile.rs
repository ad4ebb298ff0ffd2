//! Writes the rules that tell Make and Ninja which files an output was made from.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Error, draft};

/// How much of an existing file is read to tell whether it is a depfile.
const EXAMINED_BYTES: u64 = 1 << 16;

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

    /// Writes the file at `path`, whole or not at all. It replaces nothing but a depfile or an empty file.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let write = || match path.metadata() {
            Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
            Ok(_) if !is_depfile(path)? => Err(io::Error::other("it exists and is not a depfile")),
            _ => draft::replace(path, self.text()?.as_bytes()),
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

/// Whether a file holds rules without recipes, and nothing else.
fn is_depfile(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(EXAMINED_BYTES).read_to_end(&mut start)?;
    let is_plain = |&byte: &u8| byte == b'\n' || !byte.is_ascii_control() && !is_syntax(byte.into());
    let is_rule =
        |line: &[u8]| line.iter().all(is_plain) && line.contains(&b':') && !line.trim_ascii().starts_with(b"{");
    // The last line may have been cut short.
    let mut lines = start.split_inclusive(|&byte| byte == b'\n');
    Ok(lines.next().is_none_or(is_rule) && lines.all(|line| is_rule(line) || !line.ends_with(b"\n")))
}

/// Whether a character means something to Make or Ninja that no escape takes away in both.
fn is_syntax(character: char) -> bool {
    matches!(character, ';' | '=' | '|')
}

/// A path as both programs read it. A model chooses its files' names, and so must not be able to write rules with them.
fn escape(path: &Path) -> io::Result<String> {
    let refused = || io::Error::other(format!("Make and Ninja cannot both read the name {}", path.display()));
    let name = path.to_str().ok_or_else(refused)?.replace(std::path::MAIN_SEPARATOR, "/");
    // Make takes `.IGNORE` and its like for settings.
    let hidden = name.trim_start_matches("./").strip_prefix('.');
    if hidden.is_some_and(|rest| rest.chars().all(|character| matches!(character, 'A'..='Z' | '_'))) {
        return Err(refused());
    }
    let mut escaped = String::new();
    for (index, character) in name.char_indices() {
        match character {
            ':' if cfg!(windows) && index == 1 => {}
            ' ' | '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ if character == '\\' || is_syntax(character) || character.is_control() => return Err(refused()),
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}
