//! `cargo xtask demo`.

use std::ffi::OsString;

use anyhow::Result;

use crate::{device, environment, paths, process, setup};

/// Builds the viewer and shows its demo scene, as a picture where there is no display. Returns its exit code.
pub fn run(flags: &[OsString]) -> Result<i32> {
    process::build(&["meshview"])?;
    let mut viewer = device::choose()?.environment.command(paths::program_in(&paths::release()?, "meshview"));
    viewer.args(flags);
    if !setup::LINUX || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(environment::is_set) {
        return process::exit_code(&mut viewer);
    }
    let picture = paths::target()?.join("demo.png");
    let code = process::exit_code(viewer.arg("--screenshot").arg(&picture))?;
    if code == 0 {
        eprintln!("xtask: there is no display, so the picture is in {}", picture.display());
    }
    Ok(code)
}
