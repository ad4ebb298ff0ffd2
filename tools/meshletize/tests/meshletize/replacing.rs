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

    /// A limit on the size of files, in blocks of 512 bytes, stands in for a full disk.
    #[track_caller]
    fn assert_full_disk(folder: &Folder, blocks: u32, arguments: &str, message: &str) {
        let output = after(&format!("trap '' XFSZ; ulimit -f {blocks}"), folder, arguments).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && printed.contains(message), "{printed}");
    }

    #[test]
    fn a_write_that_fails_changes_nothing() {
        let folder = Folder::new();
        Model::default().with_torus(Vec3::ZERO, 1.0, 400).write(&folder.path("large.gltf"));
        let assert_unchanged = snapshot(&folder);
        for (arguments, message) in
            [("ring.gltf", "cannot write ring.mlet"), ("large.gltf --memory 32M", "cannot keep temporary files")]
        {
            assert_full_disk(&folder, 8, &format!("{arguments} -o ring.mlet"), message);
            assert_unchanged();
        }
    }

    #[test]
    fn a_depfile_or_a_stamp_that_cannot_be_written_stays_as_it_was() {
        let folder = Folder::new();
        // Its output fits in one block, and its stamp, which has both paths, does not.
        let name = "x".repeat(200);
        std::fs::create_dir(folder.path("in")).unwrap();
        std::fs::write(folder.path(&format!("in/{name}.gltf")), r#"{"asset": {"version": "2.0"}}"#).unwrap();
        let (batch, stamp) = ("in -o . --depfile all.d", format!(".{name}.mlet.stamp"));
        folder.run(batch, 0);
        let state = || (folder.names(), folder.read("all.d"), folder.read(&stamp));
        let before = state();
        assert_full_disk(&folder, 0, batch, "cannot write all.d");
        assert_full_disk(&folder, 1, &format!("{batch} --double-sided"), &stamp);
        assert!(state() == before);
        // The output is the new one, which the old stamp must not vouch for.
        folder.run(&format!("verify {name}.mlet"), 0);
        assert_eq!(folder.json(&format!("{batch} --json"))["skipped"], false);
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
