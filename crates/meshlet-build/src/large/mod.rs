//! Builds a mesh that does not fit in memory: survey it, sort it into chunks, build those, and join them.

mod chunks;
mod deltas;
mod fragment;
mod remains;
mod stages;
mod survey;
mod targets;

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use meshlet_format::material::RasterClass;
use meshlet_format::source::{Detail, MeshSize, Pieces, SourceMesh};
use meshlet_format::{EncodedMesh, Spool};
use rayon::prelude::*;

use self::chunks::Chunks;
use self::survey::Overview;
use crate::{Error, Options, memory, validate};

/// What [`build_large`] may use.
#[derive(Clone, Copy, Debug)]
pub struct Workspace<'a> {
    /// The bytes of memory that it may take, apart from the spool's allowance. The result depends on this.
    pub memory: u64,
    /// Takes the finished groups, and a compressed copy of the mesh meanwhile.
    pub spool: &'a Spool,
}

/// Why [`build_large`] failed. `E` is the error of its source.
#[derive(Debug, thiserror::Error)]
pub enum LargeError<E> {
    /// A piece could not be read.
    #[error(transparent)]
    Source(E),
    /// The options are out of range, or a piece breaks a rule.
    #[error(transparent)]
    Mesh(#[from] Error),
    /// A temporary file could not be written or read.
    #[error("a temporary file failed: {0}")]
    Io(#[from] io::Error),
    /// The memory is too small for this mesh.
    #[error("it needs at least {needed} bytes of memory")]
    Memory {
        /// The least [`Workspace::memory`] that would have passed the step which failed.
        needed: u64,
    },
}

/// Builds a rigid mesh of any size, a few chunks at a time, on the current rayon pool. The result is the same on any pool.
///
/// The hierarchy keeps every rule of [`build_mesh`](crate::build_mesh)'s, and `classes` and `progress` are as there.
pub fn build_large<P: Pieces>(
    source: &P,
    classes: &[RasterClass],
    options: &Options,
    workspace: Workspace,
    progress: impl Fn(u64) + Sync,
) -> Result<EncodedMesh, LargeError<P::Error>> {
    options.validate()?;
    // No table exists before the survey is over, and it tells how large they will be.
    let mut job = Job { source, classes, options, workspace, table_memory: 0 };
    let Some(overview) = Overview::new(&job)? else { return Ok(EncodedMesh::default()) };
    job.table_memory = overview.sizes.iter().map(|size| memory::table_bytes(size, options)).sum();
    let chunks = Chunks::new(&job, &overview)?;
    stages::build(&job, &overview, chunks, progress)
}

/// What every step works from.
struct Job<'a, P> {
    source: &'a P,
    classes: &'a [RasterClass],
    options: &'a Options,
    workspace: Workspace<'a>,
    /// What the records of the finished groups will take.
    table_memory: u64,
}

impl<P: Pieces> Job<'_, P> {
    /// The memory for one step: the chunks being built, or the pieces that are being read. It leaves room for the
    /// tables, and a quarter of the rest for the seams and for what is left of other chunks.
    fn step_memory(&self) -> u64 {
        self.workspace.memory.saturating_sub(self.table_memory) / 4 * 3
    }

    /// Fails unless a step may take this many bytes.
    fn require(&self, bytes: u64) -> Result<(), LargeError<P::Error>> {
        if bytes <= self.step_memory() {
            return Ok(());
        }
        Err(LargeError::Memory { needed: self.table_memory + bytes.div_ceil(3) * 4 })
    }

    /// Reads and checks each piece, as many at once as fit, and returns in order what `visit` made of them.
    fn map_pieces<T: Send>(
        &self,
        sizes: &[MeshSize],
        detail: Detail,
        visit: impl Fn(usize, SourceMesh) -> Result<T, LargeError<P::Error>> + Sync,
    ) -> Result<Vec<T>, LargeError<P::Error>> {
        let largest = sizes.iter().map(memory::sorting_bytes).fold(1, u64::max);
        self.require(largest)?;
        let (count, next) = (sizes.len(), AtomicUsize::new(0));
        let read = |index: usize| {
            let piece = self.source.read(index, detail).map_err(LargeError::Source)?;
            validate::source(&piece, self.classes.len())?;
            if !piece.influences.is_empty() || !piece.targets.is_empty() {
                return Err(Error::Deforms.into());
            }
            visit(index, piece)
        };
        // Pieces start in order, so the earliest bad one is always among those that were read.
        let take_next = || {
            let index = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count)?;
            Some((index, read(index).inspect_err(|_| next.store(count, Ordering::Relaxed))))
        };
        let workers = (self.step_memory() / largest).min(rayon::current_num_threads() as u64) as usize;
        let workers = (0..workers).into_par_iter().with_max_len(1);
        let mut results: Vec<_> = workers.flat_map_iter(|_| std::iter::from_fn(&take_next)).collect();
        results.sort_unstable_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}
