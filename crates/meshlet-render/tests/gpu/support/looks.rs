//! Materials and their images.

use meshlet_format::material::{Alpha, Filter, Material, Mipmaps, Sampler, Slot, TextureUse, Wrap};
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_render::glam::{Affine2, Vec3};

pub const NEAREST: Sampler =
    Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmaps: Mipmaps::Off, wrap: [Wrap::Repeat; 2] };

/// Reflects by Lambert's law alone.
pub fn matte(color: Vec3) -> Material {
    Material { base_color: color.extend(1.0), metallic: 0.0, specular: 0.0, ..Material::default() }
}

pub fn one_sided() -> Material {
    matte(Vec3::ONE)
}

pub fn two_sided() -> Material {
    Material { double_sided: true, ..one_sided() }
}

/// Gives this radiance in any light.
pub fn glowing(emissive: Vec3) -> Material {
    Material { emissive, ..matte(Vec3::ZERO) }
}

/// Glows, and covers this share of what is behind it from either side.
pub fn veil(emissive: Vec3, alpha: f32) -> Material {
    Material { base_color: Vec3::ZERO.extend(alpha), alpha: Alpha::Blend, double_sided: true, ..glowing(emissive) }
}

/// An image whose texels are a function of level, column and row.
pub fn image([width, height]: [u32; 2], srgb: bool, texel: impl Fn(u32, u32, u32) -> [u8; 4]) -> Image {
    let info = ImageInfo { name: String::new(), width, height, encoding: Encoding::Rgba8, srgb };
    let level = |level| {
        let [width, height] = info.level_size(level);
        (0..width * height).flat_map(|index| texel(level, index % width, index / width)).collect()
    };
    Image { levels: (0..info.level_count()).map(level).collect(), info }
}

/// A BC7 block of one colour, in the mode whose endpoints have seven bits a channel and a shared eighth, here set.
pub fn bc7_block(color: [u8; 4]) -> [u8; 16] {
    let endpoints = (0..8).map(|field| u128::from(color[field / 2] >> 1) << (7 + 7 * field));
    (1 << 6 | endpoints.sum::<u128>() | 0b11 << 63).to_le_bytes()
}

/// One linear texel.
pub fn solid(texel: [u8; 4]) -> Image {
    image([1, 1], false, |_, _, _| texel)
}

/// Reads the first set of coordinates as they are, without filtering.
pub fn texture(slot: Slot, image: u32) -> TextureUse {
    TextureUse { slot, image, sampler: NEAREST, uv_set: 0, transform: Affine2::IDENTITY }
}

pub fn textured(material: Material, texture: TextureUse) -> Material {
    Material { textures: vec![texture], ..material }
}

pub const FILM_ALPHA: f32 = 0.2;

/// A faint white, so that a pixel's brightness tells how often it was covered.
pub fn film() -> Material {
    Material { base_color: Vec3::ONE.extend(FILM_ALPHA), ..veil(Vec3::ZERO, 0.0) }
}
