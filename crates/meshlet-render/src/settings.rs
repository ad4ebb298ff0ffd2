//! How a frame is drawn.

use std::fmt;

use glam::Vec3;
use meshlet_gpu::Capabilities;
use meshlet_shaders::layout;

use crate::{Error, Result};

/// The widest and tallest picture, on any device.
const MAX_SIDE: u32 = 16384;

/// How clusters reach the hardware rasterizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// Task shaders cull, and launch mesh shaders for the survivors.
    Task,
    /// A compute pass culls, and one grid of mesh shaders draws.
    Mesh,
    /// Compute passes cull clusters and triangles, and the vertex pipeline draws.
    Indirect,
}

impl Path {
    /// Every path, the preferred one first.
    pub const ALL: [Self; 3] = [Self::Task, Self::Mesh, Self::Indirect];

    /// The first path that a device can run.
    pub fn best(capabilities: &Capabilities) -> Self {
        Self::ALL.into_iter().find(|path| path.runs_on(capabilities)).unwrap_or(Self::Indirect)
    }

    /// Whether a device can run it.
    pub fn runs_on(self, capabilities: &Capabilities) -> bool {
        self.missing(capabilities).is_none()
    }

    fn missing(self, capabilities: &Capabilities) -> Option<&'static str> {
        match self {
            Self::Task | Self::Mesh if !capabilities.mesh_shaders => Some("mesh shaders (VK_EXT_mesh_shader)"),
            Self::Task if !capabilities.task_shaders => Some("task shaders with subgroup ballots and buffer writes"),
            _ => None,
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::Indirect => "indirect",
        })
    }
}

/// Which rasterizers draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Raster {
    /// The compute rasterizer takes the clusters of small triangles, where the device has it.
    #[default]
    Auto,
    /// The hardware takes everything.
    Hardware,
}

impl Raster {
    /// What this choice comes to on a device. The compute rasterizer needs 64-bit atomics, and can imitate the
    /// hardware's snapping down to 1/256 of a pixel.
    pub fn on(self, capabilities: &Capabilities) -> Self {
        if capabilities.atomics_64 && capabilities.limits.sub_pixel_precision_bits <= 8 { self } else { Self::Hardware }
    }
}

impl fmt::Display for Raster {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Hardware => "hardware",
        })
    }
}

/// What the picture shows. Only the shaded one is lit, tone-mapped and anti-aliased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Show {
    /// The lit scene.
    #[default]
    Shaded = layout::SHOW_SHADED,
    /// Base colours, in sRGB.
    BaseColor = layout::SHOW_BASE_COLOR,
    /// World-space shading normals, as `(n + 1) / 2` with no sRGB curve.
    Normal = layout::SHOW_NORMAL,
    /// A colour for each cluster.
    Clusters = layout::SHOW_CLUSTERS,
    /// A colour for each triangle.
    Triangles = layout::SHOW_TRIANGLES,
    /// A colour for each level of detail, red for source triangles.
    Lod = layout::SHOW_LOD,
}

/// Everything about a frame but the scene and the camera. Any of it may change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// `None` takes [`Path::best`].
    pub path: Option<Path>,
    /// Which rasterizers draw.
    pub raster: Raster,
    /// With [`Raster::Auto`], clusters whose edges are all shorter than this many pixels go to the compute rasterizer,
    /// and infinity sends it everything. `None` takes a figure without measuring; [`crate::software_edge`] measures.
    pub software_edge: Option<f32>,
    /// The error that the level of detail may have, in pixels. Zero draws the source triangles.
    pub lod_error: f32,
    /// Frustum, cone and occlusion culling.
    pub culling: bool,
    /// Occlusion culling, if `culling` is on.
    pub occlusion: bool,
    /// Whether lights cast shadows.
    pub shadows: bool,
    /// Whether a shadow view is kept until it changes. Without this, every frame draws every view.
    pub shadow_cache: bool,
    /// Temporal anti-aliasing.
    pub antialiasing: bool,
    /// What the picture shows.
    pub show: Show,
    /// The direction towards the sun. It turns the scene's first directional light, or adds one.
    pub sun: Option<Vec3>,
    /// Brightens the picture by this many stops.
    pub exposure: f32,
    /// Times every pass instead of every [`crate::Stage`], which slows the frame a little.
    pub time_passes: bool,
    /// Counts what each stage culls and draws, which slows the frame a little.
    pub count: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1920, 1080],
            path: None,
            raster: Raster::Auto,
            software_edge: None,
            lod_error: 1.0,
            culling: true,
            occlusion: true,
            shadows: true,
            shadow_cache: true,
            antialiasing: true,
            show: Show::Shaded,
            sun: None,
            exposure: 0.0,
            time_passes: false,
            count: false,
        }
    }
}

impl Settings {
    /// Whether both draw the same picture.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        *self == Self { time_passes: self.time_passes, count: self.count, shadow_cache: self.shadow_cache, ..*other }
    }

    /// Checks the settings, and turns off whatever cannot apply on this device or beside the other settings.
    pub(crate) fn resolve(&self, capabilities: &Capabilities) -> Result<(Self, Path)> {
        let limits = &capabilities.limits;
        let most = MAX_SIDE.min(limits.max_image_dimension2_d).min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        let fits = self.size.iter().all(|side| (1..=most).contains(side));
        Error::check(fits, &format!("each side of the picture must be from 1 to {most} pixels"))?;
        Error::check((0.0..=1e6).contains(&self.lod_error), "the error in pixels must be from 0 to a million")?;
        Error::check((-60.0..=60.0).contains(&self.exposure), "the exposure must be from -60 to 60 stops")?;
        Error::check(self.sun.is_none_or(|sun| sun.try_normalize().is_some()), "the sun's direction must have a length")?;
        Error::check(self.software_edge.is_none_or(|edge| edge >= 0.0), "the rasterizers' threshold must not be negative")?;
        let path = self.path.unwrap_or_else(|| Path::best(capabilities));
        if let Some(missing) = path.missing(capabilities) {
            return Err(Error::PathUnavailable { path, missing, device: capabilities.name.clone() });
        }
        let shaded = self.show == Show::Shaded;
        let resolved = Self {
            raster: self.raster.on(capabilities),
            occlusion: self.occlusion && self.culling,
            shadows: self.shadows && shaded,
            antialiasing: self.antialiasing && shaded,
            ..*self
        };
        Ok((resolved, path))
    }
}
