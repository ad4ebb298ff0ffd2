//! Runs the `meshview` program on the current Vulkan driver, with validation.

mod cameras;
#[cfg(target_os = "linux")]
mod desktop;
mod failures;
mod files;
mod model;
mod picture;
mod pictures;
mod program;
mod reports;
mod shader;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod x11;
