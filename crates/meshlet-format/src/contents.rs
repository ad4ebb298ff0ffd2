//! The tables of a file: everything but its pages and texels.

use serde::{Deserialize, Serialize};

use crate::container::Extent;
use crate::geometry::{Group, Mesh};
use crate::scene::Scene;
use crate::texture::ImageInfo;

/// The tables of a file. In those that a [`Reader`](crate::Reader) gives, every index is in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// The objects.
    pub scene: Scene,
    /// Indexed by the scene's nodes. Their ranges of groups follow one another and cover `groups`.
    pub meshes: Vec<Mesh>,
    /// The groups of every mesh.
    pub groups: Vec<Group>,
    /// Coarse first: see [`Contents::root_page_count`] and [`PageInfo::parents`].
    pub pages: Vec<PageInfo>,
    /// Indexed by the scene's materials.
    pub images: Vec<ImageInfo>,
}

/// A page: whole groups that are read, checked and decoded together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageInfo {
    /// Its stored bytes.
    pub extent: Extent,
    /// Its decoded size, padding included: a multiple of four.
    pub words: u32,
    /// The other pages that hold a cluster simplified from one of its groups, in order. All are earlier pages.
    pub parents: Vec<u32>,
    /// Its groups, as indices into [`Contents::groups`], in the order of their offsets.
    pub groups: Vec<u32>,
}

impl Contents {
    /// The groups of a mesh. [`Cluster::finer_group`](crate::cluster::Cluster::finer_group) indexes this slice.
    pub fn groups_of(&self, mesh: &Mesh) -> &[Group] {
        &self.groups[mesh.groups.start as usize..mesh.groups.end as usize]
    }

    /// The index of the mesh that a group belongs to.
    pub fn mesh_of(&self, group: u32) -> usize {
        self.meshes.partition_point(|mesh| mesh.groups.end <= group)
    }

    /// How many pages at the start of the table hold the root groups of all meshes.
    pub fn root_page_count(&self) -> u32 {
        self.groups.iter().filter(|group| group.is_root()).map(|group| group.page + 1).max().unwrap_or(0)
    }
}
