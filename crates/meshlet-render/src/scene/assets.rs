//! Loading and removing a scene's assets and materials.

use std::io::{Read, Seek};

use meshlet_format::Reader;
use meshlet_format::material::Material;
use meshlet_gpu::Device;

use super::asset::{Asset, Residence, fixed_bytes};
use super::materials::{MaterialSet, Override};
use super::streaming::{Source, Stream, TAIL_SIDE};
use super::textures::image_bytes;
use super::{AssetId, MaterialId, Scene, animation};
use crate::{Error, Result};

/// While a scene holds less than this of geometry, or of textures, a new file's is loaded at once instead of streamed.
const LOADED_AT_ONCE: u64 = 256 << 20;

/// The most GPU memory that a scene may take, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budgets {
    /// For pages and their hierarchy.
    pub geometry: u64,
    /// For textures.
    pub textures: u64,
}

impl Budgets {
    /// A third of the device's free memory for each, which leaves room for targets, shadows and other programs.
    pub fn for_device(device: &Device) -> Self {
        let third = device.free_bytes() / 3;
        Self { geometry: third, textures: third }
    }
}

/// One of an asset's animations.
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationInfo {
    /// The source's name, or empty.
    pub name: String,
    /// The time of its last keyframe.
    pub seconds: f32,
}

impl Scene {
    /// Reads and checks a whole `.mlet` file, decoding on the current rayon pool. Nothing shows until it has an instance.
    pub fn load_asset(&mut self, file: impl Read + Seek) -> Result<AssetId> {
        let residence = Residence { all_pages: true, largest_side: u32::MAX };
        let asset = self.read_asset(&mut Reader::open(file)?, residence)?;
        self.assets.insert(asset).map(AssetId)
    }

    /// As [`Self::load_asset`], but of a large file only the roots and the smallest mip levels are read now. The rest
    /// is read on another thread as frames ask for it, within the scene's [`Budgets`].
    pub fn stream_asset(&mut self, file: impl Read + Seek + Send + 'static) -> Result<AssetId> {
        let mut reader = Reader::open(Box::new(file) as Box<dyn Stream>)?;
        let contents = reader.contents().clone();
        let texels: u64 = contents.images.iter().map(|info| image_bytes(&self.uploads.device, info, u32::MAX)).sum();
        let is_small = |bytes: u64, budget: u64| bytes <= LOADED_AT_ONCE.min(budget / 2);
        let all_pages = is_small(self.fixed_bytes() + fixed_bytes(&contents, true), self.budgets.geometry);
        let all_levels = is_small(self.texture_bytes() + texels, self.budgets.textures);
        let residence = Residence { all_pages, largest_side: if all_levels { u32::MAX } else { TAIL_SIDE } };
        let mut asset = self.read_asset(&mut reader, residence)?;
        asset.source = (!all_pages || !all_levels).then(|| Source::new(reader, !all_pages, !all_levels));
        self.assets.insert(asset).map(AssetId)
    }

    fn read_asset(&mut self, reader: &mut Reader<impl Read + Seek>, residence: Residence) -> Result<Asset> {
        let contents = reader.contents();
        let texels = contents.images.iter().map(|info| image_bytes(&self.uploads.device, info, residence.largest_side));
        let geometry = self.fixed_bytes() + fixed_bytes(contents, residence.all_pages);
        let needs = [
            ("geometry", geometry, self.budgets.geometry),
            ("textures", self.fixed_texture_bytes() + self.tail_bytes() + texels.sum::<u64>(), self.budgets.textures),
        ];
        if let Some((what, bytes, budget)) = needs.into_iter().find(|(_, bytes, budget)| bytes > budget) {
            return Err(Error::OverBudget { what, bytes, budget });
        }
        // The next update starts a smaller pool.
        self.streamer.take_if(|streamer| geometry + streamer.resident_bytes > self.budgets.geometry);
        self.assets_changed = true;
        Asset::load(reader, residence, &mut self.tables, &mut self.textures, &mut self.uploads)
    }

    /// Frees an asset that no instance or material uses any more.
    pub fn remove_asset(&mut self, asset: AssetId) -> Result<()> {
        Error::check(self.assets.get(asset.0)?.users == 0, "the asset is still in use")?;
        self.assets.remove(asset.0)?.unload(&mut self.tables, &mut self.textures);
        self.assets_changed = true;
        Ok(())
    }

    /// An asset's animations, in the source's order.
    pub fn animations(&self, asset: AssetId) -> Result<Vec<AnimationInfo>> {
        let animations = self.assets.get(asset.0)?.contents.scene.animations.iter();
        Ok(animations.map(|it| AnimationInfo { name: it.name.clone(), seconds: animation::duration(it) }).collect())
    }

    /// An asset's own materials, which can serve as patterns for [`Self::add_material`].
    pub fn materials(&self, asset: AssetId) -> Result<&[Material]> {
        Ok(&self.assets.get(asset.0)?.contents.scene.materials)
    }

    /// Adds a material for [`Self::set_material`]. Its textures, if any, name images of the asset `images`.
    pub fn add_material(&mut self, material: &Material, images: Option<AssetId>) -> Result<MaterialId> {
        let owner = images.map(|asset| asset.0);
        let images = owner.map(|key| self.assets.get(key)).transpose()?.map_or(0..0, |asset| asset.image_run.clone());
        let has_images = material.textures.iter().all(|it| (it.image as usize) < images.len() && it.uv_set < 2);
        Error::check(has_images, "a texture names an image or a set of coordinates that does not exist")?;
        let set = MaterialSet::add(std::slice::from_ref(material), images.start, &mut self.tables, &mut self.textures)?;
        if let Some(key) = owner {
            self.assets.get_mut(key)?.users += 1;
        }
        self.assets_changed = true;
        self.overrides.insert(Override { set, class: material.raster_class().index(), owner, users: 0 }).map(MaterialId)
    }

    /// Frees a material that no instance uses any more.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        Error::check(self.overrides.get(material.0)?.users == 0, "the material is still in use")?;
        let Override { set, owner, .. } = self.overrides.remove(material.0)?;
        set.remove(&mut self.tables, &mut self.textures);
        if let Some(key) = owner {
            self.assets.get_mut(key)?.users -= 1;
        }
        self.assets_changed = true;
        Ok(())
    }

    /// The budgets.
    pub fn budgets(&self) -> Budgets {
        self.budgets
    }

    /// The GPU memory of the resident pages and their hierarchy.
    pub fn geometry_bytes(&self) -> u64 {
        self.fixed_bytes() + self.streamer.as_ref().map_or(0, |streamer| streamer.resident_bytes)
    }

    /// The GPU memory of the resident mip levels.
    pub fn texture_bytes(&self) -> u64 {
        self.textures.bytes(0..u32::MAX)
    }

    pub(super) fn fixed_bytes(&self) -> u64 {
        self.assets.values().map(|asset| asset.fixed_bytes).sum()
    }

    /// Of the smallest levels of the streamed textures, which are always resident.
    fn tail_bytes(&self) -> u64 {
        let streamed = self.assets.values().filter(|asset| asset.source.as_ref().is_some_and(|it| it.has_images));
        let images = streamed.flat_map(|asset| &asset.contents.images);
        images.map(|info| image_bytes(&self.uploads.device, info, TAIL_SIDE)).sum()
    }

    /// Of the textures that are not streamed.
    pub(super) fn fixed_texture_bytes(&self) -> u64 {
        let whole = self.assets.values().filter(|asset| asset.source.as_ref().is_none_or(|source| !source.has_images));
        whole.map(|asset| self.textures.bytes(asset.image_run.clone())).sum()
    }
}
