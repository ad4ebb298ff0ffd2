//! The command line.

mod choices;
mod settings;
mod values;

use std::path::PathBuf;

use clap::Parser;
use glam::DVec3;
use meshlet_render::Settings;
use meshletize::ImportArgs;

pub use self::choices::{PathName, RasterName, ViewName, name};
pub use self::values::bytes;
use self::values::{direction, number, output, point, size};

const EXAMPLES: &str = "\
Examples:
  meshview                                  show the demo scene
  meshview dragon.mlet                      show a scene, through task shaders where the GPU has them
  meshview dragon.mlet --fallback           the same with compute culling and indirect draws
  meshview dragon.mlet --compare            time every path, and count the pixels that differ
  meshview dragon.glb --screenshot out.png  convert in passing, and write a picture
  meshview city.mlet --split                show what is culled, beside the picture
  meshview city.mlet --bench 200 --orbit 0.05 --stats city.json";

/// Shows a .mlet or glTF scene in a window, or draws it without one.
#[derive(Clone, Debug, PartialEq, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Args {
    /// .mlet, .gltf or .glb files, shown as one scene. Without any, the demo scene
    #[arg(value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    /// Pose the scene by its first animation [default: the rest pose in a still picture]
    #[arg(long, value_name = "SECONDS", value_parser = number(f32::is_finite, "finite"), allow_hyphen_values = true)]
    pub time: Option<f32>,
    /// Which animation poses the scene, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub animation: usize,
    /// The most GPU memory that geometry may take [default: a third of what is free]
    #[arg(long, value_name = "MIB", value_parser = number(|it| it > 0.0, "above 0"))]
    pub budget: Option<f32>,
    /// The most GPU memory that textures may take [default: a third of what is free]
    #[arg(long, value_name = "MIB", value_parser = number(|it| it > 0.0, "above 0"))]
    pub texture_budget: Option<f32>,
    /// The most GPU memory that all buffers and images together may take [default: whatever the driver gives]
    #[arg(long, value_name = "MIB", value_parser = number(|it| it > 0.0, "above 0"))]
    pub gpu_memory: Option<f32>,

    /// A number from --list-devices, or part of a name [default: the best GPU that can present to the window]
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Print the Vulkan devices and what each can run
    #[arg(long)]
    pub list_devices: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,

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
    /// Turn off frustum culling
    #[arg(long, help_heading = "Drawing")]
    pub no_frustum: bool,
    /// Turn off normal cone culling
    #[arg(long, help_heading = "Drawing")]
    pub no_cones: bool,
    /// Turn off occlusion culling
    #[arg(long, help_heading = "Drawing")]
    pub no_occlusion: bool,

    /// What the picture shows
    #[arg(long, default_value = "shaded", help_heading = "Picture")]
    pub view: ViewName,
    /// The level that the pyramid view shows, whose texels are two to this power pixels wide
    #[arg(long, value_name = "N", default_value_t = Settings::default().pyramid_level, help_heading = "Picture")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub pyramid_level: u32,
    /// Change surfaces before they are lit, with HLSL (which needs DXC) or a .spv file
    #[arg(long, value_name = "FILE", help_heading = "Picture")]
    pub shader: Option<PathBuf>,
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
    /// Turn the camera anticlockwise about its axis
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_hyphen_values = true, help_heading = "Camera")]
    #[arg(value_parser = number(f32::is_finite, "finite"), requires = "eye")]
    pub roll: f32,
    /// A parallel projection of the whole scene's depth, this many units high
    #[arg(long, value_name = "HEIGHT", conflicts_with_all = ["fov", "near"], help_heading = "Camera")]
    #[arg(value_parser = number(|it| it > 0.0 && it.is_finite(), "above 0"))]
    pub orthographic: Option<f32>,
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

    /// Show the camera's frustum from outside. Clusters are green if drawn, blue if outside, yellow if they face
    /// away and red if hidden
    #[arg(long, help_heading = "Inspecting")]
    pub inspect: bool,
    /// As --inspect, with the camera's own picture on the left
    #[arg(long, help_heading = "Inspecting")]
    pub split: bool,
    /// Where to inspect from [default: above the camera and to its right]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Inspecting")]
    pub observer: Option<DVec3>,
    /// What the observer looks at [default: a point between the camera and what it sees]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Inspecting")]
    #[arg(requires = "observer")]
    pub observer_target: Option<DVec3>,

    #[command(flatten)]
    pub import: ImportArgs,
    /// The most that the cache of converted files may take
    #[arg(long, value_name = "MIB", default_value_t = 8192, help_heading = "Importing")]
    pub cache_limit: u32,
    /// Empty that cache, and exit unless a scene is given
    #[arg(long, help_heading = "Importing")]
    pub clear_cache: bool,

    /// Draw without waiting for the display's refresh
    #[arg(long, help_heading = "Window")]
    pub no_vsync: bool,
    /// Start with the panel hidden; Tab shows it
    #[arg(long, help_heading = "Window")]
    pub no_panel: bool,

    /// Write the frame once it has settled
    #[arg(long, value_name = "FILE.png", value_parser = output(), help_heading = "Without a window")]
    pub screenshot: Option<PathBuf>,
    /// Write each pixel's distance along the camera's axis, 0 where there is no surface
    #[arg(long, value_name = "FILE.pfm", value_parser = output(), help_heading = "Without a window")]
    pub depth: Option<PathBuf>,
    /// Draw this many timed frames after a warm-up
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Without a window")]
    pub bench: Option<u32>,
    /// Time every path and rasterizer that the device has, and count the pixels that differ
    #[arg(long, conflicts_with = "path", help_heading = "Without a window")]
    pub compare: bool,
    /// Write the comparison's table
    #[arg(long, value_name = "FILE.json", value_parser = output(), requires = "compare", help_heading = "Without a window")]
    pub compare_json: Option<PathBuf>,
    /// Write a picture in which the pixels that differ in any row are red
    #[arg(long, value_name = "FILE.png", value_parser = output(), requires = "compare", help_heading = "Without a window")]
    pub differences: Option<PathBuf>,
    /// Write the frame's times and counts. With a window, those of the last view when it closes
    #[arg(long, value_name = "FILE.json", value_parser = output(), help_heading = "Without a window")]
    pub stats: Option<PathBuf>,
}

impl Args {
    pub fn is_headless(&self) -> bool {
        self.screenshot.is_some() || self.depth.is_some() || self.bench.is_some() || self.compare
    }

    pub fn has_observer(&self) -> bool {
        self.inspect || self.split || self.observer.is_some()
    }

    /// The size of the camera's own part of a picture.
    pub fn view_size(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        [if self.split { width.div_ceil(2) } else { width }, height]
    }

    /// The files that results go to.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.screenshot, &self.depth, &self.compare_json, &self.differences, &self.stats].into_iter().flatten()
    }
}
