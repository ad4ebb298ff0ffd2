//! What each instance of an asset is made of.

use glam::DAffine3;
use meshlet_format::Contents;
use meshlet_shaders::layout::Mesh;
use rayon::prelude::*;

use super::hierarchy::Hierarchy;
use super::rig::Rig;
use super::{Bounds, Load};

/// A node with a mesh. Each instance of the asset has one GPU instance for each.
pub(super) struct Placement {
    pub node: u32,
    pub mesh: u32,
}

pub(super) struct Layout {
    /// Those that never move within the asset, then those that `rig` poses.
    pub placements: Vec<Placement>,
    /// For each still one, from its mesh's grid to the asset's space.
    pub still: Vec<DAffine3>,
    pub still_bounds: Bounds,
    pub rig: Rig,
    pub load: Load,
}

impl Layout {
    pub fn new(contents: &Contents, hierarchy: &Hierarchy) -> Self {
        let (scene, mut transforms) = (&contents.scene, contents.scene.world_transforms());
        let rig = Rig::new(scene, &transforms);
        let placement = |(node, mesh): (u32, Option<u32>)| {
            mesh.filter(|mesh| !contents.meshes[*mesh as usize].groups.is_empty()).map(|mesh| Placement { node, mesh })
        };
        let all = (0..).zip(scene.nodes.iter().map(|node| node.mesh)).filter_map(placement);
        let (posed, mut placements): (Vec<_>, Vec<_>) = all.partition(|it| rig.poses(scene, it.node));

        // No placement comes later than its node, so the nodes' array can be reused.
        (0..).zip(&placements).for_each(|(index, it)| transforms[index] = transforms[it.node as usize]);
        transforms.truncate(placements.len());
        transforms.shrink_to_fit();
        let place = |(transform, placement): (&mut DAffine3, &Placement)| {
            *transform *= contents.meshes[placement.mesh as usize].grid.source_from_grid();
            Bounds::of_mesh(&hierarchy.meshes[placement.mesh as usize], transform)
        };
        let bounds = transforms.par_iter_mut().zip(&placements).with_min_len(4096).map(place);
        let still_bounds = bounds.reduce(|| Bounds::EMPTY, Bounds::union);

        placements.extend(posed);
        let load = Load { tree_layers: hierarchy.layers, ..measure(contents, &placements) };
        Self { placements, still: transforms, still_bounds, rig, load }
    }

    pub fn posed(&self) -> &[Placement] {
        &self.placements[self.still.len()..]
    }

    /// The records of the posed placements' meshes.
    pub fn posed_meshes(&self, meshes: &[Mesh]) -> Vec<Mesh> {
        self.posed().iter().map(|placement| meshes[placement.mesh as usize]).collect()
    }
}

fn measure(contents: &Contents, placements: &[Placement]) -> Load {
    let of_mesh = |mesh| {
        let clusters = |roots_only: bool| {
            let groups = contents.groups_of(mesh).iter().filter(|group| group.is_root() || !roots_only);
            groups.map(|group| u64::from(group.cluster_count)).sum()
        };
        Load {
            instances: 1,
            root_clusters: clusters(true),
            clusters: clusters(false),
            triangles: mesh.source_triangles,
            tree_layers: 0,
        }
    };
    let meshes: Vec<_> = contents.meshes.iter().map(of_mesh).collect();
    placements.iter().fold(Load::default(), |sum, placement| sum.plus(&meshes[placement.mesh as usize]))
}
