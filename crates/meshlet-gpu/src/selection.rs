//! Listing an instance's devices, and choosing one.

use ash::vk;

use crate::{Capabilities, DeviceOptions, Error, Instance, Result};

/// A device that can draw, and the queue family to draw with.
pub(crate) struct Candidate {
    pub physical: vk::PhysicalDevice,
    pub family: u32,
    pub capabilities: Capabilities,
}

impl Instance {
    /// Each device's capabilities, or a sentence that says what it lacks. [`DeviceOptions::index`] counts these.
    pub fn devices(&self, options: DeviceOptions) -> Result<Vec<std::result::Result<Capabilities, String>>> {
        Ok(self.candidates(options)?.into_iter().map(|candidate| candidate.map(|it| it.capabilities)).collect())
    }

    /// The device asked for, or else the best: discrete before integrated before software.
    pub(crate) fn choose(&self, options: DeviceOptions) -> Result<Candidate> {
        let mut candidates = self.candidates(options)?;
        if candidates.is_empty() {
            return Err(Error::NoDriver);
        }
        if let Some(index) = options.index {
            let count = candidates.len();
            let absent = || Err(format!("there is no device {index}: there are {count}, counted from 0"));
            candidates = vec![candidates.into_iter().nth(index).unwrap_or_else(absent)];
        }
        let reasons: Vec<_> = candidates.iter().filter_map(|candidate| candidate.as_ref().err().cloned()).collect();
        let rank = |candidate: &Candidate| match candidate.capabilities.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::CPU => 2,
            _ => 1,
        };
        candidates.into_iter().flatten().min_by_key(rank).ok_or_else(|| Error::Unsuitable(reasons.join("; ")))
    }

    fn candidates(&self, options: DeviceOptions) -> Result<Vec<std::result::Result<Candidate, String>>> {
        // SAFETY: a query without arguments.
        let devices = match unsafe { self.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result?,
        };
        let examine = |physical| {
            // SAFETY: `physical` came from this instance.
            let (capabilities, families) = unsafe {
                (
                    Capabilities::query(&self.raw, physical, options),
                    self.raw.get_physical_device_queue_family_properties(physical),
                )
            };
            let capabilities = match capabilities {
                Err(Error::Unsuitable(reason)) => return Ok(Err(reason)),
                result => result?,
            };
            let draws = |(index, family): &(u32, vk::QueueFamilyProperties)| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                    && family.timestamp_valid_bits > 0
                    && options.surface.is_none_or(|surface| surface.is_supported(physical, *index))
            };
            Ok(match (0..).zip(families).find(draws) {
                Some((family, _)) => Ok(Candidate { physical, family, capabilities }),
                None => Err(format!("{} lacks a queue with timestamps that can draw to the output", capabilities.name)),
            })
        };
        devices.into_iter().map(examine).collect()
    }
}
