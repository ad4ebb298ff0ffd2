//! What can go wrong on the way to a GPU.

use ash::vk;

/// The result of a GPU call.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, in words that name what is missing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system has no Vulkan loader.
    #[error("no Vulkan loader was found; install your graphics driver and the loader (libvulkan1 on Debian): {0}")]
    NoLoader(ash::LoadingError),
    /// The loader found no driver.
    #[error("the Vulkan loader found no driver; install the Vulkan driver for your GPU")]
    NoDriver,
    /// Validation was asked for without its layer.
    #[error("validation needs the layer VK_LAYER_KHRONOS_validation, which is not installed")]
    NoValidationLayer,
    /// Each device lacks something, as the text says.
    #[error("no suitable Vulkan device: {0}")]
    Unsuitable(String),
    /// An allocation failed.
    #[error("out of GPU memory: {name} needs {} MiB", bytes.div_ceil(1 << 20))]
    OutOfMemory {
        /// What it was for.
        name: &'static str,
        /// Its size.
        bytes: u64,
    },
    /// The allocator failed for another reason.
    #[error("cannot allocate GPU memory: {0}")]
    Allocator(gpu_allocator::AllocationError),
    /// The window system gave no handle.
    #[error("the window cannot be drawn to: {0}")]
    Window(String),
    /// Something that submits was asked of a host's device.
    #[error("an adopted device has no queue of ours: its host submits")]
    Adopted,
    /// The driver was reset or the GPU removed.
    #[error("the GPU was lost: its driver was reset or it was removed")]
    DeviceLost,
    /// Any other failed Vulkan call.
    #[error("Vulkan failed with {0:?}: {0}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            other => Self::Vulkan(other),
        }
    }
}
