//! Chooses what to draw with when the user names no driver.

use anyhow::Result;

use crate::environment::{self, Environment};
use crate::probe::{self, Findings};
use crate::setup::{self, Driver};

/// The chosen device.
pub struct Device {
    /// Selects it.
    pub environment: Environment,
    /// How it came to be chosen.
    pub kind: Kind,
    /// Whether the validation layer is available without our help.
    pub has_validation_layer: bool,
}

/// How a device came to be chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The machine's own.
    Gpu,
    /// A software driver that the caller's environment selects, as under `cargo xtask with`.
    Selected,
    /// Our lavapipe, for want of anything else.
    Supplied,
}

/// The machine's GPU, or else a driver that the environment selects, or else lavapipe. A software driver that is
/// merely installed does not count, since it may be too old.
pub fn choose() -> Result<Device> {
    let loader = setup::loader()?;
    if !setup::LINUX {
        return Ok(Device { environment: loader, kind: Kind::Gpu, has_validation_layer: true });
    }
    let found = probe::run(&loader).unwrap_or_else(|error| {
        eprintln!("xtask: can't ask the installed Vulkan drivers for a GPU: {error:#}");
        Findings::default()
    });
    let selected = found.device && ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].into_iter().any(environment::is_set);
    if found.gpu || selected {
        let kind = if found.gpu { Kind::Gpu } else { Kind::Selected };
        return Ok(Device { environment: loader, kind, has_validation_layer: found.validation_layer });
    }
    eprintln!("xtask: found no GPU, so using lavapipe, a software driver");
    Ok(Device { environment: setup::software(Driver::Lavapipe)?, kind: Kind::Supplied, has_validation_layer: false })
}
