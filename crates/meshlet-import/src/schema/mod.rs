//! The parts of glTF's JSON that the importer reads. Unknown properties are skipped without being stored.

mod data;
mod integer;
mod material;
mod scene;

use serde::Deserialize;

pub use data::*;
pub use integer::{Id, List, Size};
pub use material::*;
pub use scene::*;

/// The root object.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub asset: Asset,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub extensions: RootExtensions,
    pub scene: Option<Id>,
    pub scenes: List<Scene>,
    pub nodes: List<Node>,
    pub cameras: List<Camera>,
    pub skins: List<Skin>,
    pub animations: List<Animation>,
    pub meshes: List<Mesh>,
    pub accessors: List<Accessor>,
    pub buffer_views: List<BufferView>,
    pub buffers: List<Buffer>,
    pub materials: List<Material>,
    pub textures: List<Texture>,
    pub samplers: List<Sampler>,
    pub images: List<Image>,
}

/// Just enough of the root to tell its version, when the rest does not parse.
#[derive(Deserialize)]
pub struct Versioned {
    pub asset: Asset,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Asset {
    pub version: Option<String>,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RootExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Lights,
    #[serde(rename = "CESIUM_RTC")]
    pub rtc: Option<RelativeToCenter>,
}

#[derive(Deserialize)]
pub struct RelativeToCenter {
    pub center: [f64; 3],
}

/// What messages call an object in one of the root's lists.
pub trait Noun {
    const NOUN: &str;
}

macro_rules! nouns {
    ($($object:ty: $noun:literal),+) => {
        $(impl Noun for $object {
            const NOUN: &str = $noun;
        })+
    };
}

nouns! {
    Scene: "scene", Node: "node", Camera: "camera", Light: "light", Skin: "skin", Animation: "animation",
    AnimationSampler: "sampler", Mesh: "mesh", Accessor: "accessor", BufferView: "buffer view", Buffer: "buffer",
    Material: "material", Texture: "texture", Sampler: "sampler", Image: "image"
}
