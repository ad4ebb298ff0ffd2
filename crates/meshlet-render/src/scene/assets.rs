//! Loading and removing a scene's assets and materials.

use std::io::{Read, Seek};

use meshlet_format::Reader;
use meshlet_format::material::Material;
use meshlet_gpu::Device;

use super::asset::{Asset, Residence};
use super::materials::{MaterialSet, Override};
use super::streaming::{Stream, Streamer};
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
        self.add_asset(&mut Reader::open(file)?, Residence::WHOLE)
    }

    /// As [`Self::load_asset`], but of a large file only the roots and the smallest mip levels are read now. The rest
    /// is read on another thread as frames ask for it, within the scene's [`Budgets`].
    pub fn stream_asset(&mut self, file: impl Read + Seek + Send + 'static) -> Result<AssetId> {
        let mut reader = Reader::open(Box::new(file) as Box<dyn Stream>)?;
        let whole = Residence::WHOLE.footprint(reader.contents(), &self.uploads.device);
        let is_small = |bytes: u64, budget: u64| bytes <= LOADED_AT_ONCE.min(budget / 2);
        let residence = Residence {
            all_pages: is_small(self.footprint.geometry + whole.geometry, self.budgets.geometry),
            all_levels: whole.textures == 0 || is_small(self.texture_bytes() + whole.textures, self.budgets.textures),
        };
        let asset = self.add_asset(&mut reader, residence)?;
        if residence != Residence::WHOLE {
            let rooms = self.rooms();
            let streamer = self.streamer.get_or_insert_with(|| Streamer::start(&self.uploads.device, rooms));
            streamer.add(asset.0, &self.assets[asset.0], reader, &mut self.tables, &self.textures);
        }
        Ok(asset)
    }

    fn add_asset(&mut self, reader: &mut Reader<impl Read + Seek>, residence: Residence) -> Result<AssetId> {
        let footprint =
            self.footprint.combine(residence.footprint(reader.contents(), &self.uploads.device), u64::saturating_add);
        let needs = [
            ("geometry", footprint.geometry, self.budgets.geometry),
            ("textures", footprint.textures, self.budgets.textures),
        ];
        if let Some((what, bytes, budget)) = needs.into_iter().find(|(_, bytes, budget)| bytes > budget) {
            return Err(Error::OverBudget { what, bytes, budget });
        }
        let key = self.assets.next_key()?;
        let asset = Asset::load(reader, residence, self)?;
        self.footprint = footprint;
        self.features = self.census.count(asset.features(), 1);
        self.assets.insert(key, asset);
        self.share_out_rooms();
        Ok(AssetId(key))
    }

    /// Frees an asset that no instance or material uses any more.
    pub fn remove_asset(&mut self, AssetId(key): AssetId) -> Result<()> {
        Error::check(self.assets.get(key)?.users == 0, "the asset is still in use")?;
        let asset = self.assets.remove(key)?;
        self.footprint = self.footprint.combine(asset.footprint, u64::strict_sub);
        self.features = self.census.count(asset.features(), -1);
        if let Some((streamer, mut sink)) = self.streaming().filter(|_| asset.residence != Residence::WHOLE) {
            streamer.remove(key, &mut sink);
        }
        self.streamer.take_if(|_| !self.features.streaming);
        asset.share.give_back(self);
        self.share_out_rooms();
        Ok(())
    }

    /// What the budgets leave for streaming.
    fn rooms(&self) -> Budgets {
        let Budgets { geometry, textures } = self.budgets;
        Budgets { geometry: geometry - self.footprint.geometry, textures: textures - self.footprint.whole_textures }
    }

    fn share_out_rooms(&mut self) {
        let rooms = self.rooms();
        self.streaming().into_iter().for_each(|(streamer, mut sink)| streamer.set_rooms(rooms, &mut sink));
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
        let images =
            owner.map(|key| self.assets.get(key)).transpose()?.map_or(0..0, |asset| asset.share.images.clone());
        let has_images = material.textures.iter().all(|it| (it.image as usize) < images.len() && it.uv_set < 2);
        Error::check(has_images, "a texture names an image or a set of coordinates that does not exist")?;
        let key = self.overrides.next_key()?;
        let set = MaterialSet::add(std::slice::from_ref(material), images.start, &mut self.tables, &mut self.textures)?;
        if let Some(key) = owner {
            self.assets.get_mut(key)?.users += 1;
        }
        self.features = self.census.count(set.features, 1);
        self.overrides.insert(key, Override { set, class: material.raster_class().index(), owner, users: 0 });
        Ok(MaterialId(key))
    }

    /// Frees a material that no instance uses any more.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        Error::check(self.overrides.get(material.0)?.users == 0, "the material is still in use")?;
        let Override { set, owner, .. } = self.overrides.remove(material.0)?;
        self.features = self.census.count(set.features, -1);
        set.remove(&mut self.tables, &mut self.textures);
        if let Some(key) = owner {
            self.assets.get_mut(key)?.users -= 1;
        }
        Ok(())
    }

    /// The budgets.
    pub fn budgets(&self) -> Budgets {
        self.budgets
    }

    /// The GPU memory of the resident pages and their hierarchy.
    pub fn geometry_bytes(&self) -> u64 {
        self.footprint.geometry + self.streamer.as_ref().map_or(0, |streamer| streamer.resident_bytes)
    }

    /// The GPU memory of the resident mip levels.
    pub fn texture_bytes(&self) -> u64 {
        self.textures.bytes
    }
}
