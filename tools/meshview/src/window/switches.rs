//! The flags that keys change while the window is open.

use clap::ValueEnum;
use meshlet_render::Path;
use meshlet_render::gpu::Capabilities;

use crate::args::{Args, PathName, RasterName, ViewName, name};

#[derive(Clone, Copy)]
pub enum Switch {
    Path,
    Raster,
    View,
    Culling,
    Occlusion,
    Shadows,
    Antialiasing,
    Inspect,
    Split,
    Panel,
}

impl Switch {
    /// Moves a flag to the next value that the device can run.
    pub fn apply(self, args: &mut Args, capabilities: &Capabilities) {
        match self {
            Self::Path => args.path = Some(after(path(args, capabilities), &paths(capabilities))),
            Self::Raster => args.raster = after(args.raster, RasterName::value_variants()),
            Self::View => args.view = after(args.view, ViewName::value_variants()),
            Self::Culling => args.no_cull ^= true,
            Self::Occlusion => args.no_occlusion ^= true,
            Self::Shadows => args.no_shadows ^= true,
            Self::Antialiasing => args.no_antialiasing ^= true,
            Self::Inspect => (args.inspect, args.split) = (!args.inspect, false),
            Self::Split => (args.inspect, args.split) = (false, !args.split),
            Self::Panel => args.no_panel ^= true,
        }
    }
}

/// The path and the rasterizer, then whatever else is not as by default.
pub fn describe(args: &Args, capabilities: &Capabilities) -> String {
    let (path, raster) = (name(path(args, capabilities)), args.settings().raster.on(capabilities));
    let view = format!("{} view", name(args.view));
    let unusual = [
        (args.view != ViewName::Shaded, &*view),
        (args.no_cull, "no culling"),
        (args.no_frustum, "no frustum"),
        (args.no_cones, "no cones"),
        (args.no_occlusion, "no occlusion"),
        (args.no_shadows, "no shadows"),
        (args.no_antialiasing, "no anti-aliasing"),
        (args.inspect, "frozen"),
        (args.split, "split"),
    ];
    let unusual = unusual.iter().filter(|(applies, _)| *applies);
    unusual.fold(format!("{path} path, {raster} raster"), |text, (_, words)| format!("{text}, {words}"))
}

/// Those that the device can run, the preferred one first.
pub fn paths(capabilities: &Capabilities) -> Vec<PathName> {
    PathName::value_variants().iter().copied().filter(|path| Path::from(*path).runs_on(capabilities)).collect()
}

pub fn path(args: &Args, capabilities: &Capabilities) -> PathName {
    args.path.unwrap_or_else(|| paths(capabilities)[0])
}

/// The choice that follows `current`, the first following the last.
fn after<T: Copy + PartialEq>(current: T, choices: &[T]) -> T {
    *choices.iter().skip_while(|choice| **choice != current).nth(1).unwrap_or(&choices[0])
}
