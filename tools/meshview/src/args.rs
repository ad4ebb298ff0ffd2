//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use glam::DVec3;
use meshlet_render::{Path, Raster, Settings, Show};

const EXAMPLES: &str = "\
Examples:
  meshview                                  show the demo scene
  meshview dragon.mlet                      show a scene, through task shaders where the GPU has them
  meshview dragon.mlet --fallback           the same with compute culling and indirect draws
  meshview dragon.mlet --compare            time every path, and count the pixels that differ
  meshview dragon.glb --screenshot out.png  convert in passing, and write a picture
  meshview city.mlet --bench 200 --orbit 0.05 --stats city.json";

/// Shows a .mlet or glTF scene in a window, or draws it without one.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Args {
    /// .mlet, .gltf or .glb files, shown as one scene. Without any, the demo scene
    #[arg(value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    /// Pose the scene by its first animation [default: the rest pose in a still picture]
    #[arg(long, value_name = "SECONDS", value_parser = number(f32::is_finite, "finite"), allow_hyphen_values = true)]
    pub time: Option<f32>,
    /// The most GPU memory that geometry may take [default: a third of what is free]
    #[arg(long, value_name = "MIB", value_parser = number(|it| it > 0.0, "above 0"))]
    pub budget: Option<f32>,
    /// The most GPU memory that textures may take [default: a third of what is free]
    #[arg(long, value_name = "MIB", value_parser = number(|it| it > 0.0, "above 0"))]
    pub texture_budget: Option<f32>,

    /// How clusters reach the hardware rasterizer [default: the first that the device can run]
    #[arg(long, help_heading = "Drawing")]
    pub path: Option<PathName>,
    /// The indirect path, with the mesh shader extension not even enabled
    #[arg(long, conflicts_with = "path", help_heading = "Drawing")]
    pub fallback: bool,
    /// Whether small triangles go to the compute rasterizer
    #[arg(long, default_value = "auto", help_heading = "Drawing")]
    pub raster: RasterName,
    /// The longest edge that the compute rasterizer takes, or `inf` [default: what suits the device]
    #[arg(long, value_name = "PIXELS", value_parser = number(|it| it >= 0.0, "at least 0"), help_heading = "Drawing")]
    pub raster_threshold: Option<f32>,
    /// The error that the level of detail may have; 0 draws the source triangles
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, help_heading = "Drawing")]
    #[arg(value_parser = number(|it| (0.0..=1e6).contains(&it), "from 0 to 1000000"))]
    pub lod_error: f32,
    /// Turn off frustum, cone and occlusion culling
    #[arg(long, help_heading = "Drawing")]
    pub no_cull: bool,
    /// Turn off occlusion culling
    #[arg(long, help_heading = "Drawing")]
    pub no_occlusion: bool,

    /// What the picture shows
    #[arg(long, default_value = "shaded", help_heading = "Picture")]
    pub view: ViewName,
    /// The picture's size [default: 1920x1080 without a window]
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "Picture")]
    pub size: Option<[u32; 2]>,
    /// Turn off shadows
    #[arg(long, help_heading = "Picture")]
    pub no_shadows: bool,
    /// Draw every shadow view in every frame, for timing
    #[arg(long, help_heading = "Picture")]
    pub no_shadow_cache: bool,
    /// Turn off anti-aliasing
    #[arg(long, help_heading = "Picture")]
    pub no_antialiasing: bool,
    /// The direction towards the sun; turns the scene's first directional light, or adds one
    #[arg(long, value_name = "X,Y,Z", value_parser = direction, allow_hyphen_values = true, help_heading = "Picture")]
    pub sun: Option<DVec3>,
    /// Light the scene with an equirectangular image instead of the built-in sky
    #[arg(long, value_name = "FILE.hdr", help_heading = "Picture")]
    pub environment: Option<PathBuf>,
    /// Brighten the picture, or with a negative number darken it
    #[arg(long, value_name = "STOPS", default_value_t = 0.0, allow_hyphen_values = true, help_heading = "Picture")]
    #[arg(value_parser = number(|it| it.abs() <= 60.0, "from -60 to 60"))]
    pub exposure: f32,

    /// One of the scene's cameras, from 0 [default: the first, else one that frames the scene]
    #[arg(long, value_name = "N", conflicts_with = "eye", help_heading = "Camera")]
    pub camera: Option<usize>,
    /// Where the camera is; Y is up
    #[arg(long, value_name = "X,Y,Z", value_parser = point, requires = "target", allow_hyphen_values = true)]
    #[arg(help_heading = "Camera")]
    pub eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, requires = "eye", allow_hyphen_values = true)]
    #[arg(help_heading = "Camera")]
    pub target: Option<DVec3>,
    /// The vertical field of view [default: the scene camera's, else 60]
    #[arg(long, value_name = "DEGREES", help_heading = "Camera")]
    #[arg(value_parser = number(|it| it > 0.0 && it < 180.0, "between 0 and 180"))]
    pub fov: Option<f32>,
    /// The distance to the near plane [default: the scene camera's, else one that suits the scene]
    #[arg(long, value_name = "D", help_heading = "Camera")]
    #[arg(value_parser = number(|it| it > 0.0 && it.is_finite(), "above 0"))]
    pub near: Option<f32>,
    /// Move the camera round its target by this much each frame
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_hyphen_values = true, help_heading = "Camera")]
    #[arg(value_parser = number(f32::is_finite, "finite"))]
    pub orbit: f32,

    /// Write the frame once it has settled
    #[arg(long, value_name = "FILE.png", help_heading = "Without a window")]
    pub screenshot: Option<PathBuf>,
    /// Write each pixel's distance along the camera's axis, 0 where there is no surface
    #[arg(long, value_name = "FILE.pfm", help_heading = "Without a window")]
    pub depth: Option<PathBuf>,
    /// Draw this many timed frames after a warm-up
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Without a window")]
    pub bench: Option<u32>,
    /// Time every path and rasterizer that the device has, and count the pixels that differ
    #[arg(long, conflicts_with = "path", help_heading = "Without a window")]
    pub compare: bool,
    /// Write the frame's times and counts. With a window, those of the last view when it closes
    #[arg(long, value_name = "FILE.json", help_heading = "Without a window")]
    pub stats: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PathName {
    /// Task shaders cull, and launch mesh shaders
    Task,
    /// Compute culls, and mesh shaders draw
    Mesh,
    /// Compute culls, and the vertex pipeline draws
    Indirect,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum RasterName {
    Auto,
    Hardware,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum ViewName {
    Shaded,
    BaseColor,
    Normal,
    Clusters,
    Triangles,
    Lod,
}

impl Args {
    pub fn is_headless(&self) -> bool {
        self.screenshot.is_some() || self.depth.is_some() || self.bench.is_some() || self.compare
    }

    pub fn settings(&self) -> Settings {
        let defaults = Settings::default();
        Settings {
            size: self.size.unwrap_or(defaults.size),
            path: self.path.map(|path| match path {
                PathName::Task => Path::Task,
                PathName::Mesh => Path::Mesh,
                PathName::Indirect => Path::Indirect,
            }),
            raster: match self.raster {
                RasterName::Auto => Raster::Auto,
                RasterName::Hardware => Raster::Hardware,
            },
            software_edge: self.raster_threshold,
            lod_error: self.lod_error,
            culling: !self.no_cull,
            occlusion: !self.no_occlusion,
            shadows: !self.no_shadows,
            shadow_cache: !self.no_shadow_cache,
            antialiasing: !self.no_antialiasing,
            show: match self.view {
                ViewName::Shaded => Show::Shaded,
                ViewName::BaseColor => Show::BaseColor,
                ViewName::Normal => Show::Normal,
                ViewName::Clusters => Show::Clusters,
                ViewName::Triangles => Show::Triangles,
                ViewName::Lod => Show::Lod,
            },
            sun: self.sun.map(|sun| sun.as_vec3()),
            exposure: self.exposure,
            time: self.time.unwrap_or_default(),
            ..defaults
        }
    }
}

fn number(allowed: fn(f32) -> bool, range: &'static str) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| text.parse().ok().filter(|it| allowed(*it)).ok_or_else(|| format!("expected a number that is {range}"))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| *side > 0);
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a width and a height, such as 1280x720")
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| numbers.try_into().ok()).map(DVec3::from_array);
    point.filter(|point| point.is_finite()).ok_or("expected three numbers, such as 0,1.5,-4")
}

fn direction(text: &str) -> Result<DVec3, &'static str> {
    point(text)?.try_normalize().ok_or("a direction cannot be zero")
}
