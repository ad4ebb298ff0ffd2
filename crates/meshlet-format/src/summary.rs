//! The counts and sizes of a file.

use serde::Serialize;

use crate::container::{Directory, VERSION, tag};
use crate::geometry::Group;
use crate::mip::StoredLevel;
use crate::{Contents, tree};

/// A page's entry in the GPU's page table: an address.
const PAGE_TABLE_BYTES: u64 = 8;

/// The counts and sizes of a file. A mesh counts once, however many nodes show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the format.
    pub version: u32,
    /// The triangles that the meshes were built from.
    pub source_triangles: u64,
    /// The triangles of all levels.
    pub triangles: u64,
    /// The triangles of the coarsest cut.
    pub root_triangles: u64,
    /// The clusters of all levels.
    pub clusters: u64,
    /// The levels of the deepest hierarchy.
    pub levels: u32,
    /// The groups of clusters.
    pub groups: usize,
    /// The pages.
    pub pages: usize,
    /// The meshes.
    pub meshes: usize,
    /// The nodes that show a mesh.
    pub instances: usize,
    /// All nodes.
    pub nodes: usize,
    /// The materials.
    pub materials: usize,
    /// The images.
    pub images: usize,
    /// The cameras.
    pub cameras: usize,
    /// The lights.
    pub lights: usize,
    /// The skins.
    pub skins: usize,
    /// The animations.
    pub animations: usize,
    /// The whole file.
    pub file_bytes: u64,
    /// The stored pages and the tables of meshes, groups and pages.
    pub geometry_file_bytes: u64,
    /// The decoded pages, the page table and the hierarchy.
    pub geometry_gpu_bytes: u64,
    /// The stored mip levels.
    pub texture_file_bytes: u64,
    /// The mip levels in their own encodings.
    pub texture_gpu_bytes: u64,
    /// The meshes whose simplification stopped early.
    pub stalled_meshes: Vec<StalledMesh>,
}

/// A mesh whose simplification stopped early, so that it stays costly to draw at any distance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StalledMesh {
    /// Indexes [`Contents::meshes`].
    pub index: usize,
    /// Its name, or empty.
    pub name: String,
    /// The triangles that it was built from.
    pub source_triangles: u64,
    /// The triangles of its coarsest cut.
    pub root_triangles: u64,
}

fn root_triangles(groups: &[Group]) -> u64 {
    groups.iter().filter(|group| group.is_root()).map(|group| u64::from(group.triangle_count)).sum()
}

impl Summary {
    pub(crate) fn new(contents: &Contents, levels: &[StoredLevel], directory: &Directory) -> Self {
        let Contents { scene, meshes, groups, pages, images } = contents;
        let geometry_tables =
            directory.sections.iter().filter(|section| [tag::MESHES, tag::GROUPS, tag::PAGES].contains(&section.tag));
        let geometry_extents =
            geometry_tables.map(|section| section.extent).chain(pages.iter().map(|page| page.extent));
        let page_bytes: u64 = pages.iter().map(|page| u64::from(page.words) * 4 + PAGE_TABLE_BYTES).sum();
        let stalled = meshes.iter().enumerate().filter(|(_, mesh)| mesh.stalled).map(|(index, mesh)| StalledMesh {
            index,
            name: mesh.name.clone(),
            source_triangles: mesh.source_triangles,
            root_triangles: root_triangles(contents.groups_of(mesh)),
        });
        Self {
            version: VERSION,
            source_triangles: meshes.iter().fold(0, |sum, mesh| sum.saturating_add(mesh.source_triangles)),
            triangles: groups.iter().map(|group| u64::from(group.triangle_count)).sum(),
            root_triangles: root_triangles(groups),
            clusters: groups.iter().map(|group| u64::from(group.cluster_count)).sum(),
            levels: groups.iter().map(|group| group.level + 1).max().unwrap_or(0),
            groups: groups.len(),
            pages: pages.len(),
            meshes: meshes.len(),
            instances: scene.nodes.iter().filter(|node| node.mesh.is_some()).count(),
            nodes: scene.nodes.len(),
            materials: scene.materials.len(),
            images: images.len(),
            cameras: scene.cameras.len(),
            lights: scene.lights.len(),
            skins: scene.skins.len(),
            animations: scene.animations.len(),
            file_bytes: directory.extent.offset + directory.extent.length,
            geometry_file_bytes: geometry_extents.map(|extent| extent.length).sum(),
            geometry_gpu_bytes: page_bytes + tree::resident_bytes(meshes, groups),
            texture_file_bytes: levels.iter().map(|level| level.extent.length).sum(),
            texture_gpu_bytes: images
                .iter()
                .flat_map(|image| (0..image.level_count()).map(|level| image.level_bytes(level)))
                .sum(),
            stalled_meshes: stalled.collect(),
        }
    }
}
