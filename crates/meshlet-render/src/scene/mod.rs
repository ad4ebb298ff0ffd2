//! What is drawn: assets, their instances, and lights.

mod animation;
mod asset;
mod assets;
mod bounds;
mod cells;
mod family;
mod features;
mod fixtures;
mod handle;
mod hierarchy;
mod images;
mod instances;
mod layout;
mod load;
mod materials;
mod moves;
mod objects;
mod pages;
mod pool;
mod pose;
mod rig;
mod shard;
mod spread;
mod streaming;
mod table;
mod tables;
mod textures;
mod update;

use std::collections::{BTreeSet, HashMap};
use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;
use meshlet_gpu::Device;
use meshlet_shaders::layout::SceneTables;

use self::asset::{Asset, Footprint};
pub use self::assets::{AnimationInfo, Budgets};
pub use self::bounds::Bounds;
use self::cells::Cells;
use self::family::Family;
use self::features::Census;
pub(crate) use self::features::Features;
pub use self::fixtures::Light;
use self::handle::Arena;
pub(crate) use self::handle::Key;
pub use self::handle::{AssetId, InstanceId, LightId, MaterialId};
pub use self::instances::Pick;
pub(crate) use self::load::Load;
use self::materials::Override;
use self::moves::Moves;
pub(crate) use self::moves::to_move;
use self::objects::Objects;
use self::pool::Pool;
pub(crate) use self::pose::stretch;
pub use self::rig::Playback;
use self::streaming::Streamer;
use self::tables::Tables;
use self::textures::Textures;
pub(crate) use self::textures::texture_layout;
pub(crate) use self::update::Changes;
use crate::upload::Uploads;
use crate::{Camera, Result};

/// Everything that is drawn. Edits reach the GPU with the next frame, and only what they change is sent.
///
/// An edit that fails changes nothing. Every method that takes a handle fails with
/// [`Error::Stale`](crate::Error::Stale) if its object is gone or belongs to another scene.
pub struct Scene {
    budgets: Budgets,
    assets: Arena<Asset>,
    /// Of all assets together.
    footprint: Footprint,
    /// Holds the pages that are not streamed.
    pool: Pool,
    census: Census,
    objects: Objects,
    family: Family,
    overrides: Arena<Override>,
    /// The material of each instance that has one of `overrides`.
    overridden: HashMap<Key, Key>,
    own_lights: Arena<Light>,
    /// Those and the instances' lights.
    light_count: usize,
    /// The instances that bring lights or cameras, oldest first.
    fixture_owners: BTreeSet<Key>,
    tables: Tables,
    cells: Cells,
    /// The parts of removed instances, which the next update hides and frees.
    removed: Vec<Range<u32>>,
    cameras: Vec<Camera>,
    bounds: Bounds,
    load: Load,
    fixtures_changed: bool,
    pub(crate) lights: Vec<Light>,
    pub(crate) features: Features,
    pub(crate) changes: Changes,
    pub(crate) addresses: SceneTables,
    pub(crate) streamer: Option<Streamer>,
    pub(crate) moves: Moves,
    pub(crate) textures: Textures,
    pub(crate) uploads: Uploads,
}

impl Scene {
    /// An empty scene, with budgets that follow the device's free memory.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Self::with_budgets(device, Budgets::for_device(device))
    }

    /// An empty scene.
    pub fn with_budgets(device: &Arc<Device>, budgets: Budgets) -> Result<Self> {
        let mut uploads = Uploads::new(device);
        Ok(Self {
            budgets,
            assets: Arena::new("asset"),
            footprint: Footprint::default(),
            pool: Pool::default(),
            census: Census::default(),
            objects: Objects::default(),
            family: Family::default(),
            overrides: Arena::new("material"),
            overridden: HashMap::new(),
            own_lights: Arena::new("light"),
            light_count: 0,
            fixture_owners: BTreeSet::new(),
            tables: Tables::new(),
            cells: Cells::default(),
            removed: Vec::new(),
            cameras: Vec::new(),
            bounds: Bounds::EMPTY,
            load: Load::default(),
            fixtures_changed: false,
            lights: Vec::new(),
            features: Features::default(),
            changes: Changes::default(),
            addresses: SceneTables::default(),
            streamer: None,
            moves: Moves::default(),
            textures: Textures::new(&mut uploads)?,
            uploads,
        })
    }

    /// A scene of one whole `.mlet` file, where the file puts it.
    pub fn load(device: &Arc<Device>, file: impl Read + Seek) -> Result<Self> {
        let mut scene = Self::new(device)?;
        let asset = scene.load_asset(file)?;
        scene.add_instance(asset, DAffine3::IDENTITY)?;
        scene.update()?;
        Ok(scene)
    }

    /// A box round every instance as of the last [`Self::update`], or a unit box if there is none. After instances
    /// have moved or gone it can be larger than it need be.
    pub fn bounds(&self) -> Bounds {
        if self.bounds.is_empty() { Bounds::UNIT } else { self.bounds }
    }

    /// How many meshes are placed, over all instances.
    pub fn instance_count(&self) -> u32 {
        self.load.instances
    }

    /// The source triangles of all instances together.
    pub fn source_triangles(&self) -> u64 {
        self.load.triangles
    }

    /// What the queues must be ready for.
    pub(crate) fn queue_load(&self) -> Load {
        Load { instances: self.tables.parts.len(), ..self.load }.rounded_up()
    }
}
