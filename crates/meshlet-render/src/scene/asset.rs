//! A loaded file: its share of the scene's tables, and what an instance of it is made of.

use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;
use meshlet_format::{Contents, Reader, tree};
use meshlet_gpu::Buffer;
use meshlet_shaders::layout::Mesh;

use super::hierarchy::Hierarchy;
use super::materials::MaterialSet;
use super::pages::ResidentPages;
use super::rig::Rig;
use super::streaming::Source;
use super::tables::Tables;
use super::textures::{Textures, load_image};
use super::{Bounds, Load};
use crate::Result;
use crate::upload::Uploads;

/// A node with a mesh. Each instance of the asset has one GPU instance for each.
pub(super) struct Placement {
    pub node: u32,
    pub mesh: u32,
    /// From the mesh's grid to the asset's space, at rest.
    pub transform: DAffine3,
}

/// How much of a file is loaded for good.
#[derive(Clone, Copy)]
pub(super) struct Residence {
    /// Every page, or only the roots.
    pub all_pages: bool,
    /// The side of the largest mip levels.
    pub largest_side: u32,
}

pub(super) struct Asset {
    pub contents: Arc<Contents>,
    /// Those that never move within the asset, then those that `rig` poses.
    pub placements: Vec<Placement>,
    pub still_count: usize,
    /// Round the still ones.
    pub still_bounds: Bounds,
    pub rig: Rig,
    /// The records of its meshes at rest.
    pub meshes: Vec<Mesh>,
    pub mesh_run: Range<u32>,
    pub node_run: Range<u32>,
    pub page_run: Range<u32>,
    pub image_run: Range<u32>,
    pub materials: MaterialSet,
    /// Of one instance.
    pub load: Load,
    /// The GPU memory of its tables and of the pages that it keeps resident.
    pub fixed_bytes: u64,
    /// Where the rest is read from.
    pub source: Option<Source>,
    /// The instances and materials that need it.
    pub users: usize,
    level_run: Range<u32>,
    _chunks: Vec<Arc<Buffer>>,
}

/// The GPU memory that a file's geometry takes for good.
pub(super) fn fixed_bytes(contents: &Contents, all_pages: bool) -> u64 {
    let pages = &contents.pages[..resident_count(contents, all_pages)];
    let tables = tree::resident_bytes(&contents.meshes, &contents.groups) + 8 * contents.pages.len() as u64;
    tables + pages.iter().map(|page| 4 * u64::from(page.words)).sum::<u64>()
}

pub(super) fn resident_count(contents: &Contents, all_pages: bool) -> usize {
    if all_pages { contents.pages.len() } else { contents.root_page_count() as usize }
}

impl Asset {
    pub fn load(
        reader: &mut Reader<impl Read + Seek>,
        residence: Residence,
        tables: &mut Tables,
        textures: &mut Textures,
        uploads: &mut Uploads,
    ) -> Result<Self> {
        // Whatever a damaged file can make fail comes before anything is entered in the tables.
        let contents = reader.contents().clone();
        let pages = ResidentPages::load(reader, resident_count(&contents, residence.all_pages), uploads)?;
        let indices = 0..contents.images.len() as u32;
        let images = indices
            .map(|index| load_image(&uploads.device, reader, index, residence.largest_side))
            .collect::<Result<_>>()?;
        let image_run = textures.add_images(images, uploads);
        let materials = MaterialSet::add(&contents.scene.materials, image_run.start, tables, textures);
        let materials = materials.inspect_err(|_| textures.remove_images(image_run.clone()))?;

        let mut hierarchy = Hierarchy::new(&contents);
        let page_run = tables.pages.take(pages.table.len())?;
        let node_run = tables.nodes.take(hierarchy.nodes.len())?;
        let level_run = tables.levels.take(hierarchy.levels.len())?;
        let mesh_run = tables.meshes.take(hierarchy.meshes.len())?;
        hierarchy.offset(contents.groups.len(), page_run.start, node_run.start, level_run.start);
        tables.pages.write(page_run.start, &pages.table);
        tables.nodes.write(node_run.start, &hierarchy.nodes);
        tables.missing_errors.edit(node_run.clone()).fill(0.0);
        tables.levels.write(level_run.start, &hierarchy.levels);
        tables.meshes.write(mesh_run.start, &hierarchy.meshes);

        let world = contents.scene.world_transforms();
        let mut placements = place(&contents, &world);
        let rig = Rig::new(&contents.scene, world);
        placements.sort_by_key(|placement| rig.poses(&contents.scene, placement.node));
        let still_count = placements.partition_point(|placement| !rig.poses(&contents.scene, placement.node));
        let bounds = |it: &Placement| Bounds::of_mesh(&hierarchy.meshes[it.mesh as usize], &it.transform);
        Ok(Self {
            still_bounds: placements[..still_count].iter().map(bounds).fold(Bounds::EMPTY, Bounds::union),
            load: Load { tree_layers: hierarchy.layers, ..measure(&contents, &placements) },
            fixed_bytes: fixed_bytes(&contents, residence.all_pages),
            contents,
            placements,
            still_count,
            rig,
            meshes: hierarchy.meshes,
            mesh_run,
            node_run,
            page_run,
            image_run,
            materials,
            source: None,
            users: 0,
            level_run,
            _chunks: pages.chunks,
        })
    }

    pub fn unload(self, tables: &mut Tables, textures: &mut Textures) {
        tables.pages.give_back(self.page_run);
        tables.nodes.give_back(self.node_run);
        tables.levels.give_back(self.level_run);
        tables.meshes.give_back(self.mesh_run);
        self.materials.remove(tables, textures);
        textures.remove_images(self.image_run);
    }

    /// Whether its instances bring lights or cameras into the scene.
    pub fn has_fixtures(&self) -> bool {
        !self.contents.scene.lights.is_empty() || !self.contents.scene.cameras.is_empty()
    }
}

fn place(contents: &Contents, world: &[DAffine3]) -> Vec<Placement> {
    let placement = |(node, mesh): (u32, Option<u32>)| {
        let source = Some(&contents.meshes[mesh? as usize]).filter(|source| !source.groups.is_empty())?;
        Some(Placement { node, mesh: mesh?, transform: world[node as usize] * source.grid.source_from_grid() })
    };
    (0..).zip(contents.scene.nodes.iter().map(|node| node.mesh)).filter_map(placement).collect()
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
