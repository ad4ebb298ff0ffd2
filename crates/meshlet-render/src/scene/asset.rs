//! A loaded file, and its share of what the scene holds on the GPU.

use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::{Contents, Reader, tree};
use meshlet_gpu::Device;
use meshlet_shaders::layout::{Mesh, Page};

use super::hierarchy::Hierarchy;
use super::images::{image_bytes, load_image};
use super::layout::Layout;
use super::materials::MaterialSet;
use super::pages::{load_resident, page_bytes};
use super::pool::Place;
use super::streaming::TAIL_SIDE;
use super::{Features, Scene};
use crate::Result;

/// How much of a file is loaded for good. The rest is streamed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Residence {
    /// Every page, or only the roots.
    pub all_pages: bool,
    /// Every mip level, or only the smallest.
    pub all_levels: bool,
}

impl Residence {
    pub const WHOLE: Self = Self { all_pages: true, all_levels: true };

    pub fn page_count(self, contents: &Contents) -> usize {
        if self.all_pages { contents.pages.len() } else { contents.root_page_count() as usize }
    }

    fn largest_side(self) -> u32 {
        if self.all_levels { u32::MAX } else { TAIL_SIDE }
    }

    pub fn footprint(self, contents: &Contents, device: &Device) -> Footprint {
        let tables = tree::resident_bytes(&contents.meshes, &contents.groups) + 8 * contents.pages.len() as u64;
        let pages: u64 = (0..self.page_count(contents)).map(|page| page_bytes(contents, page)).sum();
        let textures = contents.images.iter().map(|info| image_bytes(device, info, self.largest_side())).sum();
        Footprint { geometry: tables + pages, textures, whole_textures: if self.all_levels { textures } else { 0 } }
    }
}

/// The GPU memory that assets take for good, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    pub geometry: u64,
    pub textures: u64,
    /// The part of `textures` that is not the smallest levels of streamed ones.
    pub whole_textures: u64,
}

impl Footprint {
    pub fn combine(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            geometry: combine(self.geometry, other.geometry),
            textures: combine(self.textures, other.textures),
            whole_textures: combine(self.whole_textures, other.whole_textures),
        }
    }
}

pub(super) struct Asset {
    pub contents: Arc<Contents>,
    pub layout: Layout,
    /// For each posed placement, the record of its mesh at rest.
    pub posed_meshes: Vec<Mesh>,
    pub share: Share,
    pub residence: Residence,
    pub footprint: Footprint,
    /// The instances and materials that need it.
    pub users: usize,
}

/// What an asset has taken of the scene's tables, textures and pool.
#[derive(Default)]
pub(super) struct Share {
    pub meshes: Range<u32>,
    pub nodes: Range<u32>,
    pub pages: Range<u32>,
    pub images: Range<u32>,
    pub materials: MaterialSet,
    levels: Range<u32>,
    places: Vec<Place>,
}

impl Asset {
    /// Leaves the scene as it was if it fails.
    pub fn load(reader: &mut Reader<impl Read + Seek>, residence: Residence, scene: &mut Scene) -> Result<Self> {
        /// With more nodes and groups than this, they are worked through while the pages are read.
        const MANY: usize = 4096;
        let (contents, mut share, mut shape) = (reader.contents().clone(), Share::default(), None);
        let pages = rayon::in_place_scope(|scope| {
            let mut work_out = || {
                let hierarchy = Hierarchy::new(&contents);
                shape = Some((Layout::new(&contents, &hierarchy), hierarchy));
            };
            match contents.scene.nodes.len() + contents.groups.len() > MANY {
                true => scope.spawn(move |_| work_out()),
                false => work_out(),
            }
            share.read(reader, residence, scene)
        });
        let (layout, mut hierarchy) = shape.expect("the scope has ended");
        if let Err(error) = pages.and_then(|pages| share.enter(&contents, &pages, &mut hierarchy, scene)) {
            share.give_back(scene);
            return Err(error);
        }
        let (posed_meshes, footprint) =
            (layout.posed_meshes(&hierarchy.meshes), residence.footprint(&contents, &scene.uploads.device));
        Ok(Self { contents, layout, posed_meshes, share, residence, footprint, users: 0 })
    }

    pub fn features(&self) -> Features {
        let (deformation, streaming) =
            (!self.contents.scene.deformations.is_empty(), self.residence != Residence::WHOLE);
        Features { deformation, streaming, ..self.share.materials.features }
    }

    /// Whether its instances bring lights or cameras into the scene.
    pub fn has_fixtures(&self) -> bool {
        !self.contents.scene.lights.is_empty() || !self.contents.scene.cameras.is_empty()
    }
}

impl Share {
    /// Loads the resident pages and images, and returns the records of all pages.
    fn read(
        &mut self,
        reader: &mut Reader<impl Read + Seek>,
        residence: Residence,
        scene: &mut Scene,
    ) -> Result<Vec<Page>> {
        let (count, images) = (residence.page_count(reader.contents()), 0..reader.contents().images.len() as u32);
        let pages = load_resident(reader, count, &mut scene.pool, &mut self.places, &mut scene.uploads)?;
        let images = images.map(|index| load_image(&scene.uploads.device, reader, index, residence.largest_side()));
        self.images = scene.textures.add_images(images.collect::<Result<_>>()?, &mut scene.uploads);
        Ok(pages)
    }

    /// Fills its runs of the tables.
    fn enter(
        &mut self,
        contents: &Contents,
        pages: &[Page],
        hierarchy: &mut Hierarchy,
        scene: &mut Scene,
    ) -> Result<()> {
        let tables = &mut scene.tables;
        self.materials = MaterialSet::add(&contents.scene.materials, self.images.start, tables, &mut scene.textures)?;
        self.pages = tables.pages.take(pages.len())?;
        self.nodes = tables.nodes.take(hierarchy.nodes.len())?;
        self.levels = tables.levels.take(hierarchy.levels.len())?;
        self.meshes = tables.meshes.take(hierarchy.meshes.len())?;
        hierarchy.offset(contents.groups.len(), self.pages.start, self.nodes.start, self.levels.start);
        tables.pages.write(self.pages.start, pages);
        tables.nodes.write(self.nodes.start, &hierarchy.nodes);
        tables.missing_errors.edit(self.nodes.clone()).fill(0.0);
        tables.levels.write(self.levels.start, &hierarchy.levels);
        tables.meshes.write(self.meshes.start, &hierarchy.meshes);
        Ok(())
    }

    pub fn give_back(self, Scene { tables, textures, pool, uploads, .. }: &mut Scene) {
        tables.pages.give_back(self.pages);
        tables.nodes.give_back(self.nodes);
        tables.levels.give_back(self.levels);
        tables.meshes.give_back(self.meshes);
        self.materials.remove(tables, textures);
        textures.remove_images(self.images.clone());
        self.places.into_iter().for_each(|place| pool.give_back(place));
        if pool.trim() || !self.images.is_empty() {
            uploads.forget_dropped();
        }
    }
}
