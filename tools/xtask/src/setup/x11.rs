//! A virtual X11 display for the window test, run from unpacked packages.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::apt::Request;
use super::store::{self, Source, Tool};
use crate::environment::Environment;
use crate::{paths, process};

/// The server, a program that sends it input, and what winit loads at run time.
pub const TOOL: Tool = Tool {
    name: "xvfb",
    sources: &[Source::Apt(Request {
        packages: &[
            "xvfb",
            "xdotool",
            "x11-xkb-utils",
            "xkb-data",
            "libx11-xcb1",
            "libxcursor1",
            "libxi6",
            "libxkbcommon-x11-0",
        ],
        at_least: "1",
        dependencies: true,
    })],
    finish: relocate_server,
    advice: "The window test needs Xvfb, xdotool, libXcursor, libXi and libxkbcommon-x11: install those packages.",
};

const KEYMAPS: &str = "usr/share/X11/xkb";

/// Whether the system already has all of it.
pub fn is_installed() -> bool {
    let libraries = process::output(Command::new("/sbin/ldconfig").arg("-p")).unwrap_or_default();
    ["Xvfb", "xdotool"].iter().all(|program| paths::is_on_path(program))
        && ["libXcursor.so", "libXi.so", "libxkbcommon-x11.so"].iter().all(|library| libraries.contains(library))
}

/// Selects the unpacked programs, libraries and keymaps.
pub fn environment(folder: &Path) -> Environment {
    store::programs(folder).set("XKB_CONFIG_ROOT", folder.join(KEYMAPS))
}

/// The server has the paths of its keymaps and of their compiler built in. A wrapper passes a flag for the first.
/// The second has no flag, so our copy has it blanked, which makes the server look on `PATH`.
fn relocate_server(folder: &Path) -> Result<()> {
    const COMPILER_FOLDER: &[u8] = b"\0/usr/bin\0";
    let server = folder.join("usr/bin/Xvfb");
    let mut code = fs::read(&server).context("the package has no Xvfb")?;
    let start = code.windows(COMPILER_FOLDER.len()).position(|bytes| bytes == COMPILER_FOLDER);
    code[start.context("this Xvfb does not name its keymap compiler's folder")? + 1] = 0;
    fs::write(&server, code)?;

    let wrapper = folder.join("bin/Xvfb");
    paths::make(&folder.join("bin"))?;
    let script =
        format!("#!/bin/sh\nroot=${{0%/bin/Xvfb}}\nexec \"$root/usr/bin/Xvfb\" \"$@\" -xkbdir \"$root/{KEYMAPS}\"\n");
    fs::write(&wrapper, script)?;
    Ok(fs::set_permissions(wrapper, fs::metadata(server)?.permissions())?)
}
