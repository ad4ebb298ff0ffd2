//! Running other programs.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a command on our own standard streams and returns its exit code.
pub fn exit_code(command: &mut Command) -> Result<i32> {
    Ok(shell_code(command.status().with_context(|| format!("can't start {}", name(command)))?))
}

/// Builds packages of the workspace in release mode.
pub fn build(packages: &[&str]) -> Result<()> {
    let selection = packages.iter().flat_map(|package| ["--package", package]);
    let code = exit_code(Command::new(cargo()).args(["build", "--release"]).args(selection))?;
    ensure!(code == 0, "can't build {}", packages.join(" and "));
    Ok(())
}

/// The cargo that started us.
pub fn cargo() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// Runs a command quietly and returns its standard output. A failure carries its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("can't start {}", name(command)))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} failed ({}): {}", name(command), output.status, complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn name(command: &Command) -> String {
    command.get_program().display().to_string()
}

/// The code that a shell would report: 128 plus the signal's number for a program that was killed.
fn shell_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn exit_codes_and_signals_come_back_as_from_a_shell() {
        assert_eq!(exit_code(&mut shell("exit 7")).unwrap(), 7);
        assert_eq!(exit_code(&mut shell("kill -9 $$")).unwrap(), 137);
    }

    #[test]
    fn a_quiet_failure_keeps_its_message() {
        let error = output(&mut shell("echo no such mesh >&2; exit 1")).unwrap_err();
        assert!(error.to_string().ends_with("no such mesh"), "{error}");
    }
}
