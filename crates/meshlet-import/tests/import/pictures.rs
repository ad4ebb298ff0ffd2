//! Makes image files, and reads the texels of imported images.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use meshlet_format::texture::{Encoding, Image};
use serde_json::{Value, json};

pub fn encode(format: ImageFormat, width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let image = DynamicImage::from(RgbaImage::from_fn(width, height, |x, y| Rgba(texel(x, y))));
    let image = if format == ImageFormat::Jpeg { image.to_rgb8().into() } else { image };
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png(width: u32, height: u32, texel: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encode(ImageFormat::Png, width, height, texel)
}

pub fn white(width: u32, height: u32) -> Vec<u8> {
    png(width, height, |_, _| [255; 4])
}

/// A 4x4 KTX2 image of one UASTC block, in the mode that holds a single colour.
pub fn ktx2(color: [u8; 4]) -> Vec<u8> {
    let header: [u32; 17] = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level: [u32; 6] = [160, 0, 16, 0, 16, 0];
    let descriptor: [u32; 11] =
        [44, 0, 40 << 16 | 2, 2 << 16 | 1 << 8 | 166, 0x303, 16, 0, 3 << 24 | 127 << 16, 0, 0, !0];
    let words = [&header[..], &level, &descriptor, &[0; 3]].concat().into_iter().flat_map(u32::to_le_bytes);
    let block = u128::from(u32::from_le_bytes(color)) << 5 | 0x17;
    b"\xABKTX 20\xBB\r\n\x1A\n".iter().copied().chain(words).chain(block.to_le_bytes()).collect()
}

/// A material that shows texture 0 as its base colour.
pub fn base_color(alpha_mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": alpha_mode})
}

/// A level's texels as a GPU would fetch them.
pub fn texels(image: &Image, level: u32) -> Vec<[u8; 4]> {
    let bytes = &image.levels[level as usize];
    if image.info.encoding == Encoding::Rgba8 {
        return bytes.as_chunks().0.to_vec();
    }
    let decode = |bits| {
        let mut block = [[0; 4]; 16];
        bcdec_rs::bc7(bits, block.as_flattened_mut(), 16);
        block
    };
    let blocks: Vec<_> = bytes.chunks(16).map(decode).collect();
    let [width, height] = image.info.level_size(level).map(|side| side as usize);
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    places.map(|(x, y)| blocks[y / 4 * width.div_ceil(4) + x / 4][y % 4 * 4 + x % 4]).collect()
}
