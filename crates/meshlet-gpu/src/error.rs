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
    /// The driver could not make something else, such as a pipeline.
    #[error("out of GPU memory: the driver has no room for its own objects ({0:?})")]
    DriverOutOfMemory(vk::Result),
    /// The allocator failed for another reason.
    #[error("cannot allocate GPU memory: {0}")]
    Allocator(gpu_allocator::AllocationError),
    /// The window system gave no handle.
    #[error("the window cannot be drawn to: {0}")]
    Window(String),
    /// Something that submits was asked of a host's device.
    #[error("an adopted device has no queue of ours: its host submits")]
    Adopted,
    /// The device can draw nothing more. Everything made from it can still be dropped.
    #[error("the GPU was lost: its driver was reset or refused a frame, or it was removed")]
    DeviceLost,
    /// Any other failed Vulkan call.
    #[error("Vulkan failed with {0:?}: {0}")]
    Vulkan(vk::Result),
}

impl Error {
    /// Whether the same call may succeed once more memory is free.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::OutOfMemory { .. } | Self::DriverOutOfMemory(_))
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::Window("the window system has taken its surface away".into()),
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_POOL_MEMORY
            | vk::Result::ERROR_FRAGMENTATION => Self::DriverOutOfMemory(result),
            other => Self::Vulkan(other),
        }
    }
}
