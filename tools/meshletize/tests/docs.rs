//! The package's program accepts every command that the README and the docs show for it. meshview shares this file.
// Elsewhere, variables cannot keep a program from the screen and from the user's cache.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;

const NAME: &str = env!("CARGO_PKG_NAME");
const PROGRAM: &str = env!(concat!("CARGO_BIN_EXE_", env!("CARGO_PKG_NAME")));

/// The lines of a page's fenced and indented blocks.
fn code_lines(page: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    page.lines().filter(move |line| {
        is_fenced ^= line.starts_with("```");
        is_fenced || line.starts_with("    ")
    })
}

/// The program's arguments, if this line of a shell, Make or Ninja runs it and is not a synopsis.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let words = Vec::from_iter(line.split_whitespace().take_while(|word| !word.starts_with('#')));
    let starts_command = |at: usize| at == 0 || ["--", "&&"].contains(&words[at - 1]) || words[at - 1].contains('=');
    let at = (0..words.len()).find(|&at| words[at].rsplit('/').next() == Some(NAME) && starts_command(at))?;
    let is_ninja_label = words[0] == "description";
    let rest = words[at + 1..].iter().take_while(|word| !word.starts_with(['|', '>', '&']));
    (!is_ninja_label && !line.contains("...")).then(|| rest.map(|word| word.trim_matches(['"', '\''])).collect())
}

/// Runs the program without files, a display or a driver, so that it gets little further than its arguments. Returns
/// its complaint, unless it succeeded or failed as a right call may.
fn refusal(arguments: &[&str]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(PROGRAM);
    command.args(arguments).current_dir(&folder).env_clear().env("HOME", folder.path());
    let output = command.env("VK_DRIVER_FILES", folder.path().join("none.json")).output().unwrap();
    (!matches!(output.status.code(), Some(0 | 1))).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn the_commands_in_the_docs_are_accepted() {
    assert!(refusal(&["scene.glb", "--no-such-flag"]).is_some());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]) {
        for arguments in code_lines(&fs::read_to_string(&page).unwrap()).filter_map(arguments) {
            assert_eq!(refusal(&arguments), None, "{}: {NAME} {}", page.display(), arguments.join(" "));
            commands += 1;
        }
    }
    assert!(commands >= 8, "only {commands} commands were found");
}
