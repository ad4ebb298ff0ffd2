//! A thin owning layer over ash and gpu-allocator. It knows nothing of meshlets.
//!
//! Every object frees itself when dropped, but only once the GPU has finished the frames that could use it: see
//! [`Device::begin_frame`] and [`Device::complete_frame`]. Shaders reach buffers by address, so what they read and
//! write is the caller's to get right; the validation layer checks the rest.
#![allow(unsafe_code)]

mod allocator;
mod batch;
mod buffer;
mod capabilities;
mod commands;
mod descriptors;
mod device;
mod error;
mod image;
mod instance;
mod pipeline;
mod queue;
mod retire;
mod selection;
mod swapchain;
mod timer;

pub use ash;
pub use ash::vk;
pub use gpu_allocator;

pub use allocator::{Allocator, Block, Memory, Request};
pub use buffer::Buffer;
pub use capabilities::{Capabilities, Features};
pub use commands::{Attachments, Commands, Work};
pub use descriptors::{Binding, Descriptor, DescriptorSet, SetLayout};
pub use device::{Device, DeviceOptions, HostDevice};
pub use error::{Error, Result};
pub use image::{Attachment, Image, ImageShape, Sampler};
pub use instance::{Instance, ValidationLog};
pub use pipeline::{AttachmentFormats, Pipeline, PipelineLayout};
pub use queue::Queue;
#[cfg(feature = "egui")]
pub use swapchain::overlay::{Overlay, OverlayFrame};
pub use swapchain::{Surface, Swapchain, Window};
pub use timer::Timer;
