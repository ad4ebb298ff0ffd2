//! The greatest error among each mesh's groups that are not resident. Traversal may prune only above it.

use meshlet_format::Contents;

/// What a mesh lacks without a page.
struct Lack {
    mesh: usize,
    page: usize,
    error: f32,
}

pub(super) struct MissingErrors {
    first_node: u32,
    /// By mesh, and the greatest errors first, so that a search ends among the resident pages.
    lacks: Vec<Lack>,
}

impl MissingErrors {
    /// For an asset whose groups start at `first_node`, and whose first `fixed` pages are always resident.
    pub fn new(contents: &Contents, first_node: u32, fixed: usize) -> Self {
        let mut lacks = Vec::new();
        for (mesh, source) in contents.meshes.iter().enumerate() {
            let (start, runs) = (lacks.len(), contents.groups_of(source).chunk_by(|a, b| a.page == b.page));
            for run in runs.filter(|run| run[0].page as usize >= fixed) {
                let error = run.iter().map(|group| group.error).fold(0.0, f32::max);
                lacks.push(Lack { mesh, page: run[0].page as usize, error });
            }
            lacks[start..].sort_unstable_by(|a, b| b.error.total_cmp(&a.error));
        }
        Self { first_node, lacks }
    }

    /// A mesh's index in the scene's table, and its error.
    pub fn entry(&self, contents: &Contents, mesh: usize, is_resident: impl Fn(usize) -> bool) -> (u32, f32) {
        let own = self.lacks[self.lacks.partition_point(|lack| lack.mesh < mesh)..].iter();
        let worst = own.take_while(|lack| lack.mesh == mesh).find(|lack| !is_resident(lack.page));
        (self.first_node + contents.meshes[mesh].groups.start, worst.map_or(0.0, |lack| lack.error))
    }

    /// The entries while nothing has been streamed.
    pub fn at_first(&self, contents: &Contents) -> impl Iterator<Item = (u32, f32)> {
        self.lacks.chunk_by(|a, b| a.mesh == b.mesh).map(|lacks| self.entry(contents, lacks[0].mesh, |_| false))
    }
}
