//! What the GPU says about a frame once it has drawn it.

use meshlet_shaders::layout;

use crate::round::Tally;
use crate::{Path, Pick, Raster};

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// From the first command to the camera's finished visibility buffer.
    Geometry,
    /// Drawing the shadow views.
    Shadows,
    /// Blended surfaces, lighting and anti-aliasing.
    Shading,
}

/// What became of the things that one stage tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fates {
    /// Passed on.
    pub visible: u32,
    /// Outside the frustum.
    pub outside: u32,
    /// Facing away.
    pub facing_away: u32,
    /// Behind something else.
    pub hidden: u32,
}

impl Fates {
    /// How many were tested.
    pub fn tested(&self) -> u32 {
        self.visible + self.outside + self.facing_away + self.hidden
    }
}

/// The clusters that went to one rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    /// How many.
    pub clusters: u32,
    /// Their triangles, before each is culled on its own.
    pub triangles: u32,
}

/// What the camera's passes culled and drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Cells of instances. A scene with few has no such stage.
    pub cells: Fates,
    /// Instances.
    pub instances: Fates,
    /// Tree nodes and groups that meet the cut.
    pub nodes: Fates,
    /// Clusters of the cut that were tested in compute.
    pub clusters: Fates,
    /// Clusters of the cut that were tested in the task shader.
    pub task: Fates,
    /// What the hardware rasterizer drew.
    pub hardware: Drawn,
    /// What the compute rasterizer drew.
    pub software: Drawn,
}

impl Counts {
    pub(crate) fn new(tally: &Tally) -> Self {
        let counter = |first: u32, offset: u32| tally.counters[(first + offset) as usize];
        let fates = |stage| Fates {
            visible: counter(stage, layout::VISIBLE),
            outside: counter(stage, layout::OUTSIDE),
            facing_away: counter(stage, layout::FACING_AWAY),
            hidden: counter(stage, layout::HIDDEN),
        };
        let drawn = |kind| Drawn {
            clusters: counter(layout::COUNT_DRAWN, kind),
            triangles: counter(layout::COUNT_TRIANGLES, kind),
        };
        Self {
            cells: fates(layout::COUNT_CELLS),
            instances: fates(layout::COUNT_INSTANCES),
            nodes: fates(layout::COUNT_NODES),
            clusters: fates(layout::COUNT_CLUSTERS),
            task: fates(layout::COUNT_TASK),
            hardware: drawn(0),
            software: drawn(1),
        }
    }

    /// The clusters that reached the cluster test, wherever it ran.
    pub fn clusters_tested(&self) -> u32 {
        self.clusters.tested() + self.task.tested()
    }

    /// What both rasterizers drew.
    pub fn drawn(&self) -> Drawn {
        Drawn {
            clusters: self.hardware.clusters + self.software.clusters,
            triangles: self.hardware.triangles.saturating_add(self.software.triangles),
        }
    }
}

/// One finished frame.
#[derive(Clone, Debug)]
pub struct Report {
    /// The frame's number.
    pub frame: u64,
    /// The path that drew it.
    pub path: Path,
    /// The rasterizers that drew it.
    pub raster: Raster,
    /// The GPU milliseconds of consecutive spans, each with its stage and the name of its first pass.
    /// With [`crate::Settings::time_passes`], each pass is a span.
    pub spans: Vec<((Stage, &'static str), f64)>,
    /// With [`crate::Settings::count`].
    pub counts: Option<Counts>,
    /// With [`crate::Settings::pick`], what is under that pixel, unless it has been removed since.
    pub pick: Option<Pick>,
    /// How many shadow views it drew. The others were cached or out of sight.
    pub shadow_views: u32,
    /// Whether a queue was full, so that some instances were drawn at their roots or some blended fragments left out.
    pub overflowed: bool,
    /// If the view needs more geometry than the budget holds, the error in pixels that it gets instead.
    pub forced_error: Option<f32>,
    /// If it needs more of the textures than their budget holds, how many mip levels each has given up.
    pub dropped_mip_levels: u32,
}

impl Report {
    /// The GPU milliseconds of the whole frame.
    pub fn frame_ms(&self) -> f64 {
        self.spans.iter().map(|(_, ms)| ms).sum()
    }

    /// The GPU milliseconds of one stage.
    pub fn stage_ms(&self, stage: Stage) -> f64 {
        self.spans.iter().filter(|((of, _), _)| *of == stage).fold(0.0, |sum, (_, ms)| sum + ms)
    }
}
