//! The Vulkan instance and its validation messages.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, khr, vk};

use crate::{Error, Result, Window};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The validation layer's warnings and errors. It outlives the instance, so it also hears of leaks.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A Vulkan 1.3 instance.
pub struct Instance {
    pub(crate) entry: ash::Entry,
    pub(crate) raw: ash::Instance,
    messenger: Option<(vk::DebugUtilsMessengerEXT, ValidationLog)>,
}

impl Instance {
    /// Makes an instance that can present to `window`. With a log, validation and synchronization validation are on.
    pub fn new(window: Option<&dyn Window>, validation: Option<ValidationLog>) -> Result<Arc<Self>> {
        // SAFETY: loads the system's Vulkan loader, which the entry keeps loaded for as long as it is used.
        Self::with_entry(unsafe { ash::Entry::load() }.map_err(Error::NoLoader)?, window, validation)
    }

    /// As [`Self::new`], through a loader that is not the system's.
    pub fn with_entry(
        entry: ash::Entry,
        window: Option<&dyn Window>,
        validation: Option<ValidationLog>,
    ) -> Result<Arc<Self>> {
        let mut extensions = Vec::new();
        if let Some(window) = window {
            let display = window.display_handle().map_err(|error| Error::Window(error.to_string()))?;
            extensions.extend(ash_window::enumerate_required_extensions(display.as_raw())?);
        }
        let mut flags = vk::InstanceCreateFlags::empty();
        // SAFETY: a query without arguments.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        if has_extension(&available, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default().engine_name(c"meshlet").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if validation.is_some() {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: everything that `info` points to lives until the call returns.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(Error::NoValidationLayer),
            result => result?,
        };

        let mut instance = Self { entry, raw, messenger: None };
        if let Some(log) = validation {
            type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
            type Kind = vk::DebugUtilsMessageTypeFlagsEXT;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(record_message))
                .user_data(Arc::as_ptr(&log.0).cast_mut().cast());
            // SAFETY: the log is stored beside the messenger, so the pointer stays valid while messages arrive.
            let messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?;
            instance.messenger = Some((messenger, log));
        }
        Ok(Arc::new(instance))
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold an `Arc` of the instance, so none is left.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(crate) fn has_extension(available: &[vk::ExtensionProperties], name: &CStr) -> bool {
    available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid callback data, and the pointer that `Instance::new` gave it.
    let (text, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    // Opening a device on NVIDIA's driver looks up a video function in a way that the layer warns of.
    // Nothing here names a video function, so the warning is not about this program.
    if text.contains("vkGetDeviceProcAddr") && text.contains("vkGetPhysicalDeviceVideo") {
        return vk::FALSE;
    }
    tracing::warn!("{text}");
    log.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    vk::FALSE
}
