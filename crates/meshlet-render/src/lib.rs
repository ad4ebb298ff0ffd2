//! A meshlet renderer on Vulkan, as a library.
//!
//! [`Renderer`] records a frame into a command buffer that it is given, and never submits or waits. [`Offscreen`]
//! wraps one in a device and a queue of its own, for pictures and benchmarks:
//!
//! ```no_run
//! use meshlet_render::{Offscreen, Scene, Settings, gpu};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let device = gpu::Device::new(&gpu::Instance::new(None, None)?, Default::default())?;
//! let scene = Scene::load(&device, std::fs::File::open("dragon.mlet")?)?;
//! let settings = Settings::default();
//! let camera = scene.default_camera(settings.size);
//! let rgba = Offscreen::new(&device, scene)?.picture(&camera, &settings)?;
//! # Ok(())
//! # }
//! ```

mod antialias;
mod calibration;
mod camera;
mod environment;
mod error;
mod feedback;
mod lights;
mod offscreen;
mod passes;
mod pipelines;
mod renderer;
mod report;
mod round;
mod scene;
mod settings;
mod sighting;
mod targets;
pub mod twin;
mod upload;

pub use glam;
pub use meshlet_format::scene::Projection;
pub use meshlet_gpu as gpu;

pub use calibration::{measure_software_edge, software_edge};
pub use camera::Camera;
pub use environment::Environment;
pub use error::{Error, Result};
pub use offscreen::Offscreen;
pub use renderer::Renderer;
pub use report::{Counts, Drawn, Fates, Report, Stage};
pub use round::Capacities;
pub use scene::{Bounds, Scene};
pub use settings::{Path, Raster, Settings, Show};
