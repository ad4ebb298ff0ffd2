//! How a frame is drawn.

use std::fmt;

use glam::{Vec2, Vec3};
use meshlet_gpu::Capabilities;
use meshlet_shaders::layout::{self, View};

use crate::calibration::known_software_edge;
use crate::camera::{HUGE, set_lens};
use crate::{Camera, Error, Result};

/// The widest and tallest picture, on any device.
const MAX_SIDE: u32 = 16384;
/// The threshold between the rasterizers where it is neither known nor measured.
const TYPICAL_SOFTWARE_EDGE: f32 = 16.0;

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
    /// The outline of each drawn cluster's bounding sphere.
    Spheres = layout::SHOW_SPHERES,
    /// How often each pixel was covered, from blue for once through green to red for eight times or more.
    Overdraw = layout::SHOW_OVERDRAW,
    /// Blue for the hardware rasterizer, orange for the compute one.
    Rasterizer = layout::SHOW_RASTERIZER,
    /// One level of the depth pyramid, brighter for nearer. Black without occlusion culling.
    Pyramid = layout::SHOW_PYRAMID,
    /// The sun's shadows, with a colour for each cascade.
    Cascades = layout::SHOW_CASCADES,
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
    /// All culling, of clusters and of triangles.
    pub culling: bool,
    /// Frustum culling, if `culling` is on.
    pub frustum: bool,
    /// Normal cone culling, if `culling` is on.
    pub cones: bool,
    /// Occlusion culling, if `culling` is on. It pauses by itself while it hides next to nothing.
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
    /// Whether a scene without lights gets a sun.
    pub default_sun: bool,
    /// Brightens the picture by this many stops.
    pub exposure: f32,
    /// Whether the environment is seen behind the scene. Without it, alpha says how much of a pixel is covered.
    pub sky: bool,
    /// Whether radiance goes through Khronos's neutral tone curve.
    pub tone_mapping: bool,
    /// Moves the picture's centre off the camera's axis, in half pictures to the right and down.
    pub shift: Vec2,
    /// A pixel's width over its height.
    pub pixel_aspect: f32,
    /// The seconds that a surface shader is told.
    pub time: f32,
    /// A pixel of the camera's view, from the top left, for [`crate::Report::pick`] to describe.
    pub pick: Option<[u32; 2]>,
    /// Shows the camera's frustum and cut from here. Clusters are green if drawn, blue if outside the frustum,
    /// yellow if they face away and red if they are hidden.
    pub observer: Option<Camera>,
    /// With an observer, shows the camera's view on the left half of the picture and the observer's on the right.
    pub split: bool,
    /// The level that [`Show::Pyramid`] shows, from 1. Its texels are two to this power pixels wide.
    pub pyramid_level: u32,
    /// Cuts every pass into this many submissions, which leaves the picture as it is. `None` cuts them only where
    /// one might keep the GPU busy for long.
    pub slices: Option<u32>,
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
            frustum: true,
            cones: true,
            occlusion: true,
            shadows: true,
            shadow_cache: true,
            antialiasing: true,
            show: Show::Shaded,
            sun: None,
            default_sun: true,
            exposure: 0.0,
            sky: true,
            tone_mapping: true,
            shift: Vec2::ZERO,
            pixel_aspect: 1.0,
            time: 0.0,
            pick: None,
            observer: None,
            split: false,
            pyramid_level: 3,
            slices: None,
            time_passes: false,
            count: false,
        }
    }
}

impl Settings {
    /// The size of the camera's view, which is the picture's unless that is split. The halves of an odd width overlap.
    pub fn view_size(&self) -> [u32; 2] {
        if self.split && self.observer.is_some() { [self.size[0].div_ceil(2), self.size[1]] } else { self.size }
    }

    /// A camera's view, shifted by `jitter` pixels.
    pub(crate) fn view(&self, camera: &Camera, jitter: Vec2) -> View {
        let mut view = camera.view(self.view_size(), self.lod_error, jitter);
        set_lens(&mut view, self.pixel_aspect, self.shift);
        view
    }

    /// Whether anything but the frame's time would tell if occlusion culling paused.
    pub(crate) fn watches_occlusion(&self) -> bool {
        self.count || self.observer.is_some() || matches!(self.show, Show::Spheres | Show::Overdraw | Show::Pyramid)
    }

    pub(crate) fn culling_bits(&self) -> u32 {
        let stages =
            [(self.frustum, layout::CULL_FRUSTUM), (self.cones, layout::CULL_CONES), (true, layout::CULL_TRIANGLES)];
        stages.into_iter().filter(|(on, _)| *on && self.culling).map(|(_, bit)| bit).sum()
    }

    /// Whether both draw the same picture from one camera, as long as no surface shader tells the time.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        let Self { occlusion, time_passes, count, shadow_cache, pick, time, observer, slices, .. } = *self;
        *self == Self { occlusion, time_passes, count, shadow_cache, pick, time, observer, slices, ..*other }
    }

    /// Checks the settings, and turns off whatever cannot apply on this device or beside the other settings.
    pub(crate) fn resolve(&self, capabilities: &Capabilities) -> Result<(Self, Path)> {
        let limits = &capabilities.limits;
        let most = MAX_SIDE
            .min(limits.max_image_dimension2_d)
            .min(limits.max_framebuffer_width)
            .min(limits.max_framebuffer_height);
        let fits = self.size.iter().all(|side| (1..=most).contains(side));
        Error::check(fits, &format!("each side of the picture must be from 1 to {most} pixels"))?;
        Error::check((0.0..=1e6).contains(&self.lod_error), "the error in pixels must be from 0 to a million")?;
        Error::check((-60.0..=60.0).contains(&self.exposure), "the exposure must be from -60 to 60 stops")?;
        Error::check(
            self.sun.is_none_or(|sun| sun.try_normalize().is_some()),
            "the sun's direction must have a length",
        )?;
        Error::check(
            self.software_edge.is_none_or(|edge| edge >= 0.0),
            "the rasterizers' threshold must not be negative",
        )?;
        let has_lens = self.shift.is_finite() && (1e-3..1e3).contains(&self.pixel_aspect);
        Error::check(has_lens, "the shift must be finite, and the pixels' aspect from 0.001 to 1000")?;
        self.observer.iter().try_for_each(Camera::check)?;
        let path = self.path.unwrap_or_else(|| Path::best(capabilities));
        if let Some(missing) = path.missing(capabilities) {
            return Err(Error::PathUnavailable { path, missing, device: capabilities.name.clone() });
        }
        let (shaded, raster) = (self.show == Show::Shaded, self.raster.on(capabilities));
        let edge = self.software_edge.or(known_software_edge(capabilities)).unwrap_or(TYPICAL_SOFTWARE_EDGE);
        let resolved = Self {
            raster,
            software_edge: Some(if raster == Raster::Auto { edge.min(HUGE) } else { 0.0 }),
            pick: self.pick.filter(|[x, y]| *x < self.view_size()[0] && *y < self.size[1]),
            pyramid_level: self.pyramid_level.clamp(1, layout::PYRAMID_LEVELS - 1),
            occlusion: self.occlusion && self.culling,
            shadows: self.shadows && (shaded || self.show == Show::Cascades),
            antialiasing: self.antialiasing && shaded,
            ..*self
        };
        Ok((resolved, path))
    }
}
