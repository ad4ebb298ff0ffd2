//! Changes to the environment of the programs we start.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// Variables to replace, and folders to put at the front of search paths.
#[derive(Clone, Default)]
pub struct Environment {
    values: BTreeMap<&'static str, OsString>,
    searches: BTreeMap<&'static str, Vec<PathBuf>>,
}

impl Environment {
    /// Replaces a variable.
    pub fn set(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.values.insert(name, value.into());
        self
    }

    /// Has folders searched before those that a search path already lists.
    pub fn search(mut self, name: &'static str, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        for folder in folders {
            self.searches.entry(name).or_default().push(folder);
        }
        self
    }

    /// Both sets of changes. The other's folders are searched after ours.
    pub fn and(mut self, other: Self) -> Self {
        self.values.extend(other.values);
        other.searches.into_iter().fold(self, |both, (name, folders)| both.search(name, folders))
    }

    /// A command that runs with these changes.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(&self.values);
        for (name, folders) in &self.searches {
            command.env(name, search_path(folders, env::var_os(name)));
        }
        command
    }
}

/// Whether a variable of our own environment has a value.
pub fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// An empty entry would stand for the current directory, so an empty inherited value is left out.
fn search_path(folders: &[PathBuf], inherited: Option<OsString>) -> OsString {
    let ours = folders.iter().map(|folder| folder.as_os_str());
    let all: Vec<_> = ours.chain(inherited.as_deref().filter(|value| !value.is_empty())).collect();
    all.join(OsStr::new(LIST_SEPARATOR))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_folders_come_first_and_no_entry_is_empty() {
        let split = |inherited: &str| -> Vec<_> {
            env::split_paths(&search_path(&["a".into(), "b".into()], Some(inherited.into()))).collect()
        };
        assert_eq!(split("c"), ["a", "b", "c"].map(PathBuf::from));
        assert_eq!(split(""), ["a", "b"].map(PathBuf::from));
    }
}
