//! The shape of the wide tree that a renderer builds over each level's groups.
//!
//! The file stores no tree. A level's groups are its leaves, and each node above covers [`WIDTH`] consecutive nodes
//! of the layer below, so a damaged file cannot describe a cycle.

use crate::geometry::{Group, Mesh};

/// The children of one node.
pub const WIDTH: usize = 32;
/// The most nodes in a level's top layer. A wide top saves a pass over the tree.
pub const TOP_WIDTH: usize = 16 * WIDTH;
/// The GPU bytes of one node or leaf.
pub const NODE_BYTES: usize = 48;
/// The GPU bytes that describe one level of a mesh.
pub const LEVEL_BYTES: usize = 32;
/// The GPU bytes that describe one mesh.
pub const MESH_BYTES: usize = 96;

/// Splits a mesh's groups into its levels, finest first.
pub fn levels(groups: &[Group]) -> impl Iterator<Item = &[Group]> {
    groups.chunk_by(|a, b| a.level == b.level)
}

/// The size of each layer over a level of this many groups, from the leaves up.
pub fn layers(groups: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(groups), |&below| (below > TOP_WIDTH).then(|| below.div_ceil(WIDTH)))
}

/// The GPU bytes of the tables that select clusters, for all of a file's meshes.
pub fn resident_bytes(meshes: &[Mesh], groups: &[Group]) -> u64 {
    let level_bytes = |level: &[Group]| LEVEL_BYTES + NODE_BYTES * layers(level.len()).sum::<usize>();
    let mesh_bytes = |mesh: &Mesh| {
        let groups = &groups[mesh.groups.start as usize..mesh.groups.end as usize];
        (MESH_BYTES + levels(groups).map(level_bytes).sum::<usize>()) as u64
    };
    meshes.iter().map(mesh_bytes).sum()
}
