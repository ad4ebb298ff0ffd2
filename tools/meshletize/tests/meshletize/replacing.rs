//! The old output stays whole until the new one is, and nothing else is left behind.

use crate::folder::Folder;

#[test]
fn a_file_that_is_open_can_be_rebuilt() {
    let folder = Folder::new();
    folder.run("ring.gltf", 0);
    let mut old = folder.open("ring.mlet");
    folder.run("ring.gltf --no-lod", 0);
    old.verify().unwrap();
    assert!(old.summary().levels > 1 && folder.open("ring.mlet").summary().levels == 1);
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use glam::Vec3;
    use serde_json::json;

    use super::Folder;
    use crate::model::Model;

    /// Converts the ring, and returns a check that the folder is as it is then.
    fn snapshot(folder: &Folder) -> impl Fn() {
        folder.run("ring.gltf", 0);
        let (bytes, names) = (folder.read("ring.mlet"), folder.names());
        move || assert!(folder.read("ring.mlet") == bytes && folder.names() == names, "{:?}", folder.names())
    }

    /// The program, after a line of the shell's.
    fn after(set_up: &str, folder: &Folder, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{set_up}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_meshletize")]);
        command.current_dir(folder.path(""));
        command
    }

    /// A limit on the size of files stands in for a full disk.
    #[test]
    fn a_write_that_fails_changes_nothing() {
        let folder = Folder::new();
        Model::default().with_torus(Vec3::ZERO, 1.0, 400).write(&folder.path("large.gltf"));
        let assert_unchanged = snapshot(&folder);
        for (arguments, message) in [("ring.gltf", "cannot write"), ("large.gltf --memory 32M", "temporary files")] {
            let output = after("trap '' XFSZ; ulimit -f 8", &folder, &format!("{arguments} -o ring.mlet")).output();
            let output = output.unwrap();
            assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains(message));
            assert_unchanged();
        }
    }

    /// The limit's signal ends the program in the middle of a write, with no more warning than SIGKILL gives.
    #[cfg(target_os = "linux")]
    #[test]
    fn sudden_death_while_writing_changes_nothing() {
        let folder = Folder::new();
        let assert_unchanged = snapshot(&folder);
        assert_eq!(after("ulimit -c 0; ulimit -f 8", &folder, "ring.gltf --no-lod").status().unwrap().code(), None);
        assert_unchanged();
    }

    #[test]
    fn an_interrupted_build_changes_nothing() {
        let folder = Folder::new();
        // The warning shows that the work has begun, and there is far more of it than the test waits for.
        Model::default().with_torus(Vec3::ZERO, 1.0, 200).write_edited(&folder.path("slow.gltf"), |gltf| {
            gltf["extensionsUsed"] = json!(["UNKNOWN"]);
            gltf["meshes"] = vec![gltf["meshes"][0].clone(); 100].into();
            gltf["nodes"] = (0..100).map(|mesh| json!({ "mesh": mesh })).collect();
            gltf["scenes"][0]["nodes"] = (0..100).collect();
        });
        let assert_unchanged = snapshot(&folder);
        for signal in ["TERM", "KILL"] {
            let mut command = after(":", &folder, "slow.gltf -o ring.mlet --memory 4G --threads 1");
            let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
            let first = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
            Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]).status().unwrap();
            assert!(first.contains("UNKNOWN") && !child.wait().unwrap().success());
            assert_unchanged();
        }
    }
}
