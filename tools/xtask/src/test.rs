//! `cargo xtask test`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::device::{self, Kind};
use crate::environment::{self, Environment};
use crate::setup::{self, Driver};
use crate::{paths, process};

/// The packages whose tests use a device.
const GPU_PACKAGES: [&str; 3] = ["meshlet-gpu", "meshlet-render", "meshview"];

/// Runs every test, and without a GPU runs those that draw on both software drivers. `arguments` go to each test
/// program.
pub fn run(arguments: &[OsString]) -> Result<()> {
    let device = device::choose()?;
    let layer = if device.has_validation_layer { None } else { optional(setup::validation_layer())? };
    let tools = [layer, optional(setup::spirv_val())?, optional(setup::ninja())?, optional(setup::virtual_display())?];
    let tools = tools.into_iter().flatten().fold(Environment::default(), Environment::and);
    let first = device.environment.and(tools.clone());

    // A build that fails ends the run here, so that its errors are the last thing shown.
    let programs = build(&first)?;
    let swiftshader =
        if device.kind == Kind::Supplied { optional(setup::software(Driver::Swiftshader))? } else { None };
    let (mut failures, second) = (Vec::new(), swiftshader.map(|driver| driver.and(tools)));
    // A software driver spends most of a test compiling shaders on one core, so the two run side by side.
    let (code, second_runs) = std::thread::scope(|scope| {
        let others = scope.spawn(|| second.map_or(Ok(Vec::new()), |second| run_quietly(&programs, &second, arguments)));
        let code = process::exit_code(cargo_test(&first).args(["--no-fail-fast", "--"]).args(arguments));
        (code, others.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    if code? != 0 {
        failures.push("the workspace's run".to_owned());
    }
    for (program, output) in second_runs? {
        let label = format!("{} ({}) on SwiftShader", program.package(), program.name);
        eprintln!("xtask: tested {label}");
        std::io::stdout().write_all(&output.stdout)?;
        std::io::stderr().write_all(&output.stderr)?;
        failures.extend((!output.status.success()).then_some(label));
    }
    ensure!(failures.is_empty(), "tests failed in {}", failures.join(", and in "));
    Ok(())
}

/// Runs the programs that use a device, and keeps what they print.
fn run_quietly<'a>(
    programs: &'a [TestProgram],
    environment: &Environment,
    arguments: &[OsString],
) -> Result<Vec<(&'a TestProgram, Output)>> {
    let run = |program: &'a TestProgram| {
        let output = program.command(environment).args(arguments).output();
        Ok((program, output.with_context(|| format!("can't start {}", program.path.display()))?))
    };
    // Two at a time, so that neither core is left idle once the first driver's run is over.
    let waiting = Mutex::new(programs.iter().filter(|program| GPU_PACKAGES.contains(&program.package())));
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    let lane = || std::iter::from_fn(next).map(run).collect::<Vec<_>>();
    let (mine, others) = std::thread::scope(|scope| {
        let others = scope.spawn(lane);
        (lane(), others.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    mine.into_iter().chain(others).collect()
}

/// A developer still wants the other tests when one tool can't be had. In CI, none may be passed over.
fn optional(supplied: Result<Environment>) -> Result<Option<Environment>> {
    match supplied {
        Err(error) if !environment::is_set("CI") => {
            eprintln!("xtask: {error:#}\nxtask: going on without it");
            Ok(None)
        }
        supplied => supplied.map(Some),
    }
}

fn cargo_test(environment: &Environment) -> Command {
    let mut command = environment.command(process::cargo());
    command.args(["test", "--release", "--workspace"]);
    command
}

/// Builds the tests and lists them. The second driver runs these same programs: asking cargo for fewer packages
/// would change their dependencies' features and compile them again.
fn build(environment: &Environment) -> Result<Vec<TestProgram>> {
    let mut command = cargo_test(environment);
    command.args(["--no-run", "--message-format=json-render-diagnostics"]).stderr(Stdio::inherit());
    Ok(process::output(&mut command)?.lines().filter_map(TestProgram::parse).collect())
}

struct TestProgram {
    name: String,
    path: PathBuf,
    /// Its package's folder, which has the package's name.
    folder: PathBuf,
}

impl TestProgram {
    /// Reads one of cargo's messages, if it announces a test program.
    fn parse(message: &str) -> Option<Self> {
        let message =
            serde_json::from_str(message).ok().filter(|message: &Value| message["profile"]["test"] == true)?;
        Some(Self {
            name: message["target"]["name"].as_str()?.to_owned(),
            path: message["executable"].as_str()?.into(),
            folder: PathBuf::from(message["manifest_path"].as_str()?).parent()?.to_owned(),
        })
    }

    fn package(&self) -> &str {
        paths::file_name(&self.folder)
    }

    /// Starts it as cargo would.
    fn command(&self, environment: &Environment) -> Command {
        let mut command = environment.command(&self.path);
        command.current_dir(&self.folder).env("CARGO_MANIFEST_DIR", &self.folder);
        command
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn test_programs_are_told_from_the_programs_they_test() {
        let message = |test: bool| {
            let message = json!({"profile": {"test": test}, "target": {"name": "window"},
                "executable": "/t/window-1f", "manifest_path": "/w/tools/meshview/Cargo.toml"});
            TestProgram::parse(&message.to_string())
        };
        assert_eq!(message(true).unwrap().package(), "meshview");
        assert!(message(false).is_none());
    }
}
