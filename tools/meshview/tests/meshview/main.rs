//! Runs the `meshview` program on the current Vulkan driver, with validation.

mod cameras;
mod failures;
mod model;
mod picture;
mod pictures;
mod program;
mod reports;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod x11;
