//! Asks Vulkan what this machine has.
#![allow(unsafe_code)]

use std::env;

use anyhow::Result;
use ash::{Entry, vk};
use serde::{Deserialize, Serialize};

use crate::environment::Environment;
use crate::process;

/// What the loader offers.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// A device that does not run on the CPU.
    pub gpu: bool,
    /// A device of any kind.
    pub device: bool,
    /// The Khronos validation layer.
    pub validation_layer: bool,
}

/// Whether the Vulkan loader can be loaded.
pub fn has_loader() -> bool {
    load().is_some()
}

/// Asks in a child process: the library search path is fixed when a process starts, and a broken driver may crash.
pub fn run(environment: &Environment) -> Result<Findings> {
    let text = process::output(environment.command(env::current_exe()?).arg("probe"))?;
    // Drivers and layers may print too, so the answer is one line among others.
    Ok(text.lines().find_map(|line| serde_json::from_str(line).ok()).unwrap_or_default())
}

/// The child's side of [`run`].
pub fn print() -> Result<()> {
    let findings = load().and_then(|entry| query(&entry).ok()).unwrap_or_default();
    println!("\n{}", serde_json::to_string(&findings)?);
    Ok(())
}

fn load() -> Option<Entry> {
    // SAFETY: the loader's initialization has no preconditions, and nothing made from an entry outlives it.
    unsafe { Entry::load() }.ok()
}

fn query(entry: &Entry) -> Result<Findings, vk::Result> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    // SAFETY: the create info outlives the call, the devices belong to the instance, and it is destroyed last.
    let (layers, kinds) = unsafe {
        let layers = entry.enumerate_instance_layer_properties()?;
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let devices = instance.enumerate_physical_devices().unwrap_or_default();
        let kinds: Vec<_> =
            devices.iter().map(|&one| instance.get_physical_device_properties(one).device_type).collect();
        instance.destroy_instance(None);
        (layers, kinds)
    };
    Ok(Findings {
        gpu: kinds.iter().any(|&kind| kind != vk::PhysicalDeviceType::CPU),
        device: !kinds.is_empty(),
        validation_layer: layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation")),
    })
}
