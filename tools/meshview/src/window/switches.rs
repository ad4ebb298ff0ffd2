//! The settings that change while the window is open.

use meshlet_render::gpu::Capabilities;
use meshlet_render::{Path, Raster, Settings, Show};

/// Each view, by its name for `--view`.
const VIEWS: [(Show, &str); 6] = [
    (Show::Shaded, "shaded"),
    (Show::Clusters, "clusters"),
    (Show::Triangles, "triangles"),
    (Show::Lod, "lod"),
    (Show::BaseColor, "base-color"),
    (Show::Normal, "normal"),
];

#[derive(Clone, Copy)]
pub enum Switch {
    Path,
    Raster,
    View,
    Culling,
    Occlusion,
    Shadows,
    Antialiasing,
}

impl Switch {
    /// Moves a setting to the next value that the device can run.
    pub fn apply(self, settings: &mut Settings, capabilities: &Capabilities) {
        match self {
            Self::Path => {
                let paths = Path::ALL.into_iter().filter(|path| path.runs_on(capabilities));
                settings.path = Some(after(path(settings, capabilities), paths));
            }
            Self::Raster => settings.raster = after(settings.raster, [Raster::Auto, Raster::Hardware].into_iter()),
            Self::View => settings.show = after(settings.show, VIEWS.into_iter().map(|(show, _)| show)),
            Self::Culling => settings.culling ^= true,
            Self::Occlusion => settings.occlusion ^= true,
            Self::Shadows => settings.shadows ^= true,
            Self::Antialiasing => settings.antialiasing ^= true,
        }
    }
}

/// The path and the rasterizer, then whatever else is not as by default.
pub fn describe(settings: &Settings, capabilities: &Capabilities) -> String {
    let mut words =
        vec![format!("{} path", path(settings, capabilities)), format!("{} raster", settings.raster.on(capabilities))];
    words.extend(VIEWS[1..].iter().filter(|(show, _)| *show == settings.show).map(|(_, name)| format!("{name} view")));
    let stages = [
        (settings.culling, "culling"),
        (settings.occlusion, "occlusion"),
        (settings.shadows, "shadows"),
        (settings.antialiasing, "anti-aliasing"),
    ];
    words.extend(stages.iter().filter(|(is_on, _)| !is_on).map(|(_, name)| format!("no {name}")));
    words.join(", ")
}

fn path(settings: &Settings, capabilities: &Capabilities) -> Path {
    settings.path.unwrap_or_else(|| Path::best(capabilities))
}

/// The choice that follows `current`, the first following the last.
fn after<T: Copy + PartialEq>(current: T, mut choices: impl Iterator<Item = T> + Clone) -> T {
    choices.clone().skip_while(|choice| *choice != current).nth(1).or_else(|| choices.next()).unwrap_or(current)
}
