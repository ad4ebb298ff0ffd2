//! The flags that take one of a few words.

use clap::ValueEnum;
use meshlet_render::Path;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum PathName {
    /// Task shaders cull, and launch mesh shaders
    Task,
    /// Compute culls, and mesh shaders draw
    Mesh,
    /// Compute culls, and the vertex pipeline draws
    Indirect,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum RasterName {
    Auto,
    Hardware,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ViewName {
    Shaded,
    Clusters,
    Triangles,
    Lod,
    BaseColor,
    Normal,
    Spheres,
    Overdraw,
    Rasterizer,
    Pyramid,
    Cascades,
}

impl From<PathName> for Path {
    fn from(name: PathName) -> Self {
        match name {
            PathName::Task => Self::Task,
            PathName::Mesh => Self::Mesh,
            PathName::Indirect => Self::Indirect,
        }
    }
}

/// A choice as the command line spells it.
pub fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is skipped").get_name().to_owned()
}
