//! The first pass over a large mesh: its extent, and a sample of its triangles.

use meshlet_format::source::{Detail, MeshSize, Pieces, SourceMesh};

use super::{Job, LargeError};
use crate::grid::Survey;
use crate::id_map::pick;
use crate::memory;

/// Triangles sampled for each chunk. The chunks' sizes then differ by a few percent.
const SAMPLES_PER_CHUNK: u64 = 256;
/// Enough for the median edge, and few enough to cost little memory.
const LEAST_SAMPLES: u64 = 1 << 15;

/// What is known of a mesh before it is sorted.
pub(super) struct Overview {
    pub survey: Survey,
    /// Positions and indices alone.
    pub sample: SourceMesh,
    pub triangles: u64,
    /// Of each piece, with the counts that it turned out to have.
    pub sizes: Vec<MeshSize>,
}

impl Overview {
    /// The memory that building it whole would take.
    pub fn bytes(&self) -> u64 {
        self.sizes.iter().map(memory::building_bytes).sum()
    }

    /// `None` if there are no triangles.
    pub fn new<P: Pieces>(job: &Job<P>) -> Result<Option<Self>, LargeError<P::Error>> {
        let sizes = &job.source.sizes();
        let most_chunks = sizes.iter().map(memory::building_bytes).sum::<u64>() / job.step_memory().max(1);
        let samples = most_chunks.saturating_mul(SAMPLES_PER_CHUNK).clamp(LEAST_SAMPLES, 16 * LEAST_SAMPLES);
        let stride = (sizes.iter().map(|size| size.triangles).sum::<u64>() / samples).max(1) as usize;
        let pieces = job.map_pieces(sizes, Detail::Shape, |index, piece| {
            let triangles = piece.indices.as_chunks::<3>().0;
            let sampled = triangles.chunks(stride).enumerate().flat_map(|(index, run)| pick(index, run));
            let corners: Vec<_> = sampled.map(|&corner| piece.positions[corner as usize]).collect();
            let (triangles, vertices) = (triangles.len() as u64, piece.positions.len() as u64);
            Ok((Survey::new(&piece), corners, MeshSize { triangles, vertices, ..sizes[index] }))
        })?;
        let mut all =
            Self { survey: Survey::default(), sample: SourceMesh::default(), triangles: 0, sizes: Vec::new() };
        for (survey, corners, size) in pieces {
            all.survey = all.survey.merge(survey);
            all.sample.positions.extend(corners);
            all.triangles += size.triangles;
            all.sizes.push(size);
        }
        all.sample.indices.extend(0..all.sample.positions.len() as u32);
        Ok((all.triangles > 0).then_some(all))
    }
}
