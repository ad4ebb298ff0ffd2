//! Surface materials, in glTF's terms. Colours are linear.

use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A metallic-roughness material with glTF's layers. Each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The source's name, or empty.
    pub name: String,
    /// RGB and alpha. The diffuse colour when `specular_glossiness` is set.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness. One minus the glossiness factor when `specular_glossiness` is set.
    pub roughness: f32,
    /// Emitted radiance, its strength included.
    pub emissive: Vec3,
    /// Scales X and Y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// The index of refraction.
    pub ior: f32,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// Tints a dielectric's reflection. The reflectance itself when `specular_glossiness` is set.
    pub specular_color: Vec3,
    /// The strength of the clear layer on top.
    pub clearcoat: f32,
    /// That layer's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// Scales X and Y of that layer's normal map.
    pub clearcoat_normal_scale: f32,
    /// The share of the diffuse light that passes through instead.
    pub transmission: f32,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Shows the base colour with no lighting.
    pub unlit: bool,
    /// Uses the specular-glossiness model, whose texture is in [`Slot::SpecularColor`].
    pub specular_glossiness: bool,
    /// At most one for each slot.
    pub textures: Vec<TextureUse>,
}

impl Default for Material {
    /// glTF's default material.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            transmission: 0.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            specular_glossiness: false,
            textures: Vec::new(),
        }
    }
}

impl Material {
    /// How triangles of this material are rasterized.
    pub fn raster_class(&self) -> RasterClass {
        let coverage = match self.alpha {
            Alpha::Blend => Coverage::Blended,
            _ if self.transmission > 0.0 => Coverage::Blended,
            Alpha::Mask { .. } => Coverage::Masked,
            Alpha::Opaque => Coverage::Opaque,
        };
        RasterClass { coverage, double_sided: self.double_sided }
    }
}

/// The meaning of a material's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Ignored.
    Opaque,
    /// The surface is absent wherever alpha is below the cutoff.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The share of the background that the surface covers.
    Blend,
}

/// What all triangles of one cluster have in common for a rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RasterClass {
    /// How the triangles cover what is behind them.
    pub coverage: Coverage,
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

impl RasterClass {
    /// The number of classes.
    pub const COUNT: u32 = 6;

    /// A number below [`Self::COUNT`]: twice the coverage, plus one if double-sided.
    pub fn index(self) -> u32 {
        self.coverage as u32 * 2 + u32::from(self.double_sided)
    }

    /// The class with this [`Self::index`].
    pub fn from_index(index: u32) -> Option<Self> {
        let coverage = *[Coverage::Opaque, Coverage::Masked, Coverage::Blended].get(index as usize / 2)?;
        Some(Self { coverage, double_sided: index % 2 == 1 })
    }
}

/// How triangles cover what is behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Coverage {
    /// Wholly.
    #[default]
    Opaque = 0,
    /// Wholly or not at all, pixel by pixel.
    Masked = 1,
    /// Partly: blended and transmissive surfaces.
    Blended = 2,
}

/// One texture of a material.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureUse {
    /// What it controls.
    pub slot: Slot,
    /// Indexes the scene's images.
    pub image: u32,
    /// How it is filtered and wrapped.
    pub sampler: Sampler,
    /// Which set of texture coordinates it reads: 0 or 1.
    pub uv_set: u32,
    /// Applied to the coordinates first.
    pub transform: Affine2,
}

/// The property that a texture controls, and the channels it is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    /// sRGB colour and linear alpha.
    BaseColor,
    /// Roughness in G, metalness in B.
    MetallicRoughness,
    /// A tangent-space normal.
    Normal,
    /// R.
    Occlusion,
    /// sRGB colour.
    Emissive,
    /// A.
    Specular,
    /// sRGB colour, with the glossiness in A for a specular-glossiness material.
    SpecularColor,
    /// R.
    Clearcoat,
    /// G.
    ClearcoatRoughness,
    /// A tangent-space normal.
    ClearcoatNormal,
    /// R.
    Transmission,
}

/// How a texture is filtered and wrapped. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    /// When a texel is larger than a pixel.
    pub magnify: Filter,
    /// When a texel is smaller than a pixel.
    pub minify: Filter,
    /// Between mip levels.
    pub mipmaps: Mipmaps,
    /// Along U and V.
    pub wrap: [Wrap; 2],
}

/// A texel filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A blend of the four nearest.
    #[default]
    Linear,
}

/// The use of mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mipmaps {
    /// The largest level alone.
    Off,
    /// The nearest level.
    Nearest,
    /// A blend of the two nearest.
    #[default]
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texels.
    Clamp,
}
