//! Supplies the Vulkan drivers and tools that a machine lacks. Each function returns the environment that selects
//! what it supplies. Outside Linux nothing is supplied, and the installed driver and tools are used.

mod apt;
mod conda;
mod manifest;
mod store;
mod x11;

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use self::apt::Request;
use self::store::{Source, Tool};
use crate::environment::Environment;
use crate::{paths, probe};

/// Whether this is the system on which things can be supplied.
pub const LINUX: bool = cfg!(target_os = "linux");

/// A Vulkan driver that runs on the CPU.
#[derive(Clone, Copy, ValueEnum)]
pub enum Driver {
    /// Mesa's driver, which has mesh shaders
    Lavapipe,
    /// Chromium's driver, which has no mesh shaders, 64-bit integers or indirect count
    Swiftshader,
}

const LOADER: Tool = Tool {
    name: "vulkan-loader",
    sources: &[
        Source::Apt(Request { packages: &["libvulkan1"], at_least: "1.3", dependencies: true }),
        Source::Conda("libvulkan-loader"),
    ],
    finish: |folder| expect(folder, "libvulkan.so.1"),
    advice: "Install your system's Vulkan loader (libvulkan1 or vulkan-loader).",
};

const LAVAPIPE: Tool = Tool {
    name: "lavapipe",
    sources: &[
        // Debian 12's own Mesa 22 has no mesh shaders, but its backports have Mesa 25.
        Source::Apt(Request { packages: &["mesa-vulkan-drivers"], at_least: "24", dependencies: true }),
        Source::Conda("mesa-lavapipe"),
    ],
    finish: |folder| manifest::relocate(folder, "lvp_icd"),
    advice: "Put micromamba on PATH, or install Mesa 24 or later and set VK_DRIVER_FILES to its lvp_icd manifest.",
};

const SWIFTSHADER: Tool = Tool {
    name: "swiftshader",
    sources: &[
        Source::Apt(Request { packages: &["chromium-common"], at_least: "110", dependencies: false }),
        Source::Installed {
            folders: &["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"],
            files: &["libvk_swiftshader.so", "vk_swiftshader_icd.json"],
        },
    ],
    finish: |folder| manifest::relocate(folder, "vk_swiftshader_icd"),
    advice: "Install Chromium or Chrome, which ship SwiftShader.",
};

const VALIDATION_LAYER: Tool = Tool {
    name: "validation-layer",
    sources: &[
        // First, since it is years newer than a stable distribution's and finds more.
        Source::Conda("vulkan-validation-layers"),
        Source::Apt(Request { packages: &["vulkan-validationlayers"], at_least: "1.3", dependencies: true }),
    ],
    finish: |folder| manifest::relocate(folder, "VkLayer_khronos_validation"),
    advice: "Put micromamba on PATH, or install the Khronos validation layer.",
};

const SPIRV_TOOLS: Tool = Tool {
    name: "spirv-tools",
    sources: &[
        Source::Conda("spirv-tools"),
        Source::Apt(Request { packages: &["spirv-tools"], at_least: "2022.4", dependencies: true }),
    ],
    finish: |folder| expect(folder, "spirv-val"),
    advice: "Install SPIRV-Tools, so that spirv-val is on PATH.",
};

const NINJA: Tool = Tool {
    name: "ninja",
    sources: &[
        Source::Apt(Request { packages: &["ninja-build"], at_least: "1.10", dependencies: true }),
        Source::Conda("ninja"),
    ],
    finish: |folder| expect(folder, "ninja"),
    advice: "Install Ninja, so that ninja is on PATH.",
};

/// Makes a software driver the only one that programs see.
pub fn software(driver: Driver) -> Result<Environment> {
    if !LINUX {
        eprintln!("xtask: software drivers are supplied on Linux only, so the installed driver is used");
        return Ok(Environment::default());
    }
    let folder = match driver {
        Driver::Lavapipe => LAVAPIPE.folder()?,
        Driver::Swiftshader => SWIFTSHADER.folder()?,
    };
    let manifest = manifest::file(&folder);
    // Loaders before 1.3.207 know only the second name.
    let selection = Environment::default().set("VK_DRIVER_FILES", &manifest).set("VK_ICD_FILENAMES", &manifest);
    Ok(selection.and(loader()?).and(store::libraries(&folder)))
}

/// Supplies a Vulkan loader, unless the system has one.
pub fn loader() -> Result<Environment> {
    if !LINUX || probe::has_loader() {
        return Ok(Environment::default());
    }
    Ok(store::libraries(&LOADER.folder()?))
}

/// Makes the Khronos validation layer available. Programs turn it on by themselves.
pub fn validation_layer() -> Result<Environment> {
    if !LINUX {
        return Ok(Environment::default());
    }
    let folder = VALIDATION_LAYER.folder()?;
    Ok(store::libraries(&folder).search("VK_LAYER_PATH", [manifest::folder(&folder)]))
}

/// Puts `spirv-val` on `PATH`, unless it is there.
pub fn spirv_val() -> Result<Environment> {
    program("spirv-val", &SPIRV_TOOLS)
}

/// Puts `ninja` on `PATH`, unless it is there.
pub fn ninja() -> Result<Environment> {
    program("ninja", &NINJA)
}

fn program(name: &str, tool: &Tool) -> Result<Environment> {
    if !LINUX || paths::is_on_path(name) {
        return Ok(Environment::default());
    }
    Ok(store::programs(&tool.folder()?))
}

/// Puts `Xvfb` and `xdotool` on `PATH`, with the libraries that a window needs, unless the system has them all.
pub fn virtual_display() -> Result<Environment> {
    if !LINUX || x11::is_installed() {
        return Ok(Environment::default());
    }
    Ok(x11::environment(&x11::TOOL.folder()?))
}

fn expect(folder: &Path, file: &str) -> Result<()> {
    paths::find(folder, &|name| name == file).map(drop).with_context(|| format!("the package has no {file}"))
}
