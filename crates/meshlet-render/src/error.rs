//! Why a scene could not be loaded or drawn.

use crate::Path;

const MIB: f64 = 1048576.0;

/// The result of loading or drawing.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure to load or draw.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The GPU or its driver failed.
    #[error(transparent)]
    Gpu(#[from] meshlet_gpu::Error),
    /// The file is damaged or unreadable.
    #[error(transparent)]
    File(#[from] meshlet_format::Error),
    /// The device cannot run a path.
    #[error("the {path} path needs {missing}, which {device} does not offer; the indirect path works without")]
    PathUnavailable {
        /// The path that was asked for.
        path: Path,
        /// What it needs.
        missing: &'static str,
        /// The device's name.
        device: String,
    },
    /// A setting, a camera or an environment is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The scene has more of something than the renderer or the device can hold.
    #[error("the scene has {count} {what}, and the limit is {limit}")]
    SceneTooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// A handle's object has been removed, or belongs to another scene.
    #[error("the {0} does not exist in this scene")]
    Stale(&'static str),
    /// What must stay resident does not fit its budget.
    #[error("the {what} that must stay resident needs {:.1} MiB, and the budget is {:.1} MiB", *bytes as f64 / MIB, *budget as f64 / MIB)]
    OverBudget {
        /// Geometry or textures.
        what: &'static str,
        /// What it needs.
        bytes: u64,
        /// What it may have.
        budget: u64,
    },
    /// A surface shader could not be made. The text is the compiler's, or says how to get one.
    #[error("{0}")]
    Shader(String),
    /// The queues cannot grow enough to draw a view as asked.
    #[error(
        "this view has more clusters or blended fragments than one frame can hold; accept a larger error in pixels"
    )]
    ViewTooLarge,
}

impl Error {
    pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
        if count > limit { Err(Self::SceneTooLarge { what, count, limit }) } else { Ok(()) }
    }

    pub(crate) fn check(holds: bool, demand: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Self::Invalid(demand.into())) }
    }
}
