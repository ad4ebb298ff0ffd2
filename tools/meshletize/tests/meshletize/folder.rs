//! Runs the program in a temporary folder.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use meshlet_format::{Contents, Reader};
use serde_json::Value;

use crate::model::Model;

/// A folder with the model `ring.gltf` in it.
pub struct Folder(tempfile::TempDir);

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        Model::small().write(&folder.path("ring.gltf"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn contents(&self, name: &str) -> Arc<Contents> {
        self.open(name).contents().clone()
    }

    pub fn open(&self, name: &str) -> Reader<File> {
        Reader::open(File::open(self.path(name)).unwrap()).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        let mut names: Vec<_> = fs::read_dir(&self.0).unwrap().map(name).collect();
        names.sort();
        names
    }

    /// Runs the program here and checks its exit code. Nothing that it prints to a pipe may control a terminal.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Printed {
        let mut command = Command::new(env!("CARGO_BIN_EXE_meshletize"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "meshletize {arguments}\n{out}{err}");
        assert!(out.chars().chain(err.chars()).all(|c| !c.is_control() || c == '\n'), "{out:?} {err:?}");
        Printed { out, err }
    }

    /// Expects exit code 1, no result, and a message with each of these pieces.
    #[track_caller]
    pub fn fail(&self, arguments: &str, pieces: &[&str]) {
        let Printed { out, err } = self.run(arguments, 1);
        assert_eq!(out, "");
        assert!(pieces.iter().all(|piece| err.contains(piece)), "{err:?} lacks one of {pieces:?}");
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments, 0).out).unwrap()
    }
}
