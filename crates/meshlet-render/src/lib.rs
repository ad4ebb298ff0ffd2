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
mod bands;
mod calibration;
mod camera;
mod capacities;
mod environment;
mod error;
mod feedback;
mod host;
mod lights;
mod occlusion;
mod offscreen;
mod pace;
mod passes;
mod pipelines;
mod plan;
mod ranges;
mod renderer;
mod report;
mod resources;
mod round;
mod scene;
mod settings;
mod sighting;
mod surface_shader;
mod targets;
pub mod twin;
mod upload;

pub use glam;
pub use meshlet_format::material;
pub use meshlet_format::scene::{LightKind, Projection};
pub use meshlet_gpu as gpu;
pub use meshlet_gpu::ash;

pub use calibration::{measure_software_edge, software_edge};
pub use camera::Camera;
pub use capacities::Capacities;
pub use environment::Environment;
pub use error::{Error, Result};
pub use host::HostFrame;
pub use offscreen::Offscreen;
pub use renderer::Renderer;
pub use report::{Counts, Drawn, Fates, Report, Stage};
pub use scene::{
    AnimationInfo, AssetId, Bounds, Budgets, InstanceId, Light, LightId, MaterialId, Pick, Playback, Scene,
};
pub use settings::{Path, Raster, Settings, Show};
pub use surface_shader::SurfaceShader;
