//! Image formats, mip levels and compression.

use glam::Vec3;
use image::ImageFormat;
use meshlet_format::texture::{Encoding, Image};
use meshlet_import::Options;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::model::*;
use crate::pictures::*;

fn convert(file: &[u8], material: Value) -> Image {
    Model::textured(file, material).source().images.remove(0)
}

fn smooth(x: u32, y: u32) -> [u8; 4] {
    [x as u8, y as u8, ((x + y) / 2) as u8, 255]
}

fn largest_difference(a: &[[u8; 4]], b: &[[u8; 4]]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn every_format_is_known_by_its_content_whatever_its_mime_type() {
    let color = [200, 100, 50, 255];
    let files =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP].map(|format| encode(format, 4, 4, |_, _| color));
    for file in files.into_iter().chain([ktx2(color)]) {
        assert!(largest_difference(&texels(&convert(&file, base_color("BLEND")), 0), &[color; 16]) <= 2);
    }
}

#[test]
fn an_extensions_image_comes_before_the_fallback() {
    let webp = encode(ImageFormat::WebP, 4, 4, |_, _| [9, 8, 7, 255]);
    for (extension, file) in [("EXT_texture_webp", webp), ("KHR_texture_basisu", ktx2([9, 8, 7, 255]))] {
        let mut model =
            Model::textured(&white(1, 1), base_color("OPAQUE")).with("extensionsRequired", json!([extension]));
        model.texture(&file);
        let images = model.with(&format!("textures/0/extensions/{extension}/source"), json!(1)).source().images;
        assert_eq!((images.len(), texels(&images[0], 0)[0]), (1, [9, 8, 7, 255]));
    }
}

#[test]
fn colour_is_averaged_as_light_and_data_as_numbers() {
    let checker = png(2, 2, |x, y| if x == y { [255; 4] } else { [0, 0, 0, 255] });
    let mut material = base_color("OPAQUE");
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({"index": 0});
    material["occlusionTexture"] = json!({"index": 0});
    let images = Model::textured(&checker, material).source().images;
    let found: Vec<_> = images.iter().map(|image| (image.info.srgb, texels(image, 1)[0])).collect();
    assert_eq!(found, [(true, [188, 188, 188, 255]), (false, [128, 128, 128, 255])]);
}

#[test]
fn a_flat_colour_is_the_same_in_every_level() {
    for value in (0..=255u8).step_by(3) {
        let color = [value, value.saturating_add(1), value.saturating_add(2), 255];
        let image = convert(&png(7, 5, |_, _| color), base_color("BLEND"));
        assert!((0..3).flat_map(|level| texels(&image, level)).all(|texel| texel == color), "{color:?}");
    }
}

#[test]
fn odd_sides_lose_no_texel() {
    let corner = png(5, 3, |x, y| if (x, y) == (4, 2) { [240; 4] } else { [0; 4] });
    let image = convert(&corner, json!({"occlusionTexture": {"index": 0}}));
    assert_eq!(texels(&image, 2)[0][0], 240 / 15);
}

#[test]
fn normal_maps_are_renormalized() {
    let ridges = png(2, 2, |x, _| if x == 0 { [37, 128, 218, 255] } else { [218, 128, 218, 255] });
    let [x, y, z, _] = texels(&convert(&ridges, json!({"normalTexture": {"index": 0}})), 1)[0].map(f32::from);
    assert!((Vec3::new(x, y, z) / 127.5 - 1.0).abs_diff_eq(Vec3::Z, 0.01));
}

#[test]
fn masks_keep_their_coverage_in_every_level() {
    let mut random = SmallRng::seed_from_u64(1);
    let speckles = png(128, 128, |_, _| [0, 200, 0, if random.random_bool(0.3) { 255 } else { 0 }]);
    let fence = png(128, 128, |x, _| [0, 200, 0, if x % 4 == 0 { 255 } else { 0 }]);
    let ramp = png(128, 128, |x, _| [0, 200, 0, x as u8 * 2]);
    for (file, cutoff, factor) in [(&speckles, 0.5, 1.0), (&fence, 0.5, 1.0), (&fence, 1.0, 1.0), (&ramp, 0.4, 0.5)] {
        let mut material = base_color("MASK");
        material["alphaCutoff"] = json!(cutoff);
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, factor]);
        let image = convert(file, material);
        let coverage = |level| {
            let texels = texels(&image, level);
            texels.iter().filter(|texel| f64::from(texel[3]) / 255.0 * factor >= cutoff).count() as f64
                / texels.len() as f64
        };
        for level in 1..6 {
            assert!(
                (coverage(level) - coverage(0)).abs() < 0.04,
                "level {level}: {} of {}",
                coverage(level),
                coverage(0)
            );
        }
        assert!(coverage(7) > 0.0, "the last level vanishes");
    }
}

#[test]
fn transparent_texels_take_the_colour_beside_them() {
    let leaf = png(32, 32, |x, y| match (x, y) {
        (3..8, 3..8) => [40, 200, 10, 255],
        _ => [0; 4],
    });
    for mode in ["MASK", "BLEND"] {
        let image = convert(&leaf, base_color(mode));
        assert!((0..6).flat_map(|level| texels(&image, level)).all(|texel| texel[..3] == [40, 200, 10]), "{mode}");
    }
    assert_eq!(texels(&convert(&leaf, base_color("OPAQUE")), 0)[0], [0, 0, 0, 255]);
}

#[test]
fn ordinary_images_are_compressed_with_little_error_at_any_size() {
    for (width, height) in [(128, 128), (253, 131), (67, 250)] {
        let image = convert(&png(width, height, smooth), base_color("OPAQUE"));
        assert_eq!(image.info.encoding, Encoding::Bc7);
        let expected: Vec<_> = (0..height).flat_map(|y| (0..width).map(move |x| smooth(x, y))).collect();
        assert!(largest_difference(&texels(&image, 0), &expected) <= 4);
    }
}

#[test]
fn images_that_compression_would_harm_are_exact() {
    let mut random = SmallRng::seed_from_u64(2);
    let colors: [[u8; 3]; 64] = std::array::from_fn(|_| [(); 3].map(|()| random.random_range(100..140)));
    let palette = png(88, 88, |x, y| {
        let [r, g, b] = colors[(x / 11 + y / 11 * 8) as usize];
        [r, g, b, 255]
    });
    let noise = png(128, 128, |_, _| random.random());
    for file in [png(64, 64, smooth), palette, noise] {
        let image = convert(&file, base_color("OPAQUE"));
        assert_eq!(image.info.encoding, Encoding::Rgba8);
        let opaque = image::DynamicImage::from(image::load_from_memory(&file).unwrap().to_rgb8()).to_rgba8();
        assert!(image.levels[0] == opaque.into_raw());
    }
    let pixel_art = Model::textured(&png(128, 128, smooth), base_color("OPAQUE")).with("textures/0/sampler", json!(0));
    assert_eq!(
        pixel_art.with("samplers", json!([{"magFilter": 9728}])).source().images[0].info.encoding,
        Encoding::Rgba8
    );
}

#[test]
fn sides_up_to_32768() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        assert_eq!(convert(&encode(format, 32768, 2, smooth), base_color("OPAQUE")).levels.len(), 16);
    }
    Model::textured(&white(32769, 1), base_color("OPAQUE")).assert_refused(&["32769x1", "32768"]);
}

#[test]
fn a_header_that_claims_a_huge_image_is_refused() {
    let mut jpeg = encode(ImageFormat::Jpeg, 8, 8, smooth);
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&[0x80, 0, 0x80, 0]);
    Model::textured(&jpeg, base_color("OPAQUE")).assert_refused(&["32768x32768 in only"]);
    let mut inflating = ktx2([0; 4]);
    inflating[101] = 1;
    Model::textured(&inflating, base_color("OPAQUE")).assert_refused(&["stated size"]);
}

#[test]
fn a_jpeg_may_have_bytes_after_its_end() {
    let jpeg = encode(ImageFormat::Jpeg, 32, 32, smooth);
    let longer = [&jpeg[..], b"trailer"].concat();
    assert!(convert(&longer, base_color("OPAQUE")) == convert(&jpeg, base_color("OPAQUE")));
}

#[test]
fn a_missing_or_broken_texture_is_named_or_left_out() {
    let mut material = base_color("OPAQUE");
    material["emissiveTexture"] = json!({"index": 0});
    material["emissiveFactor"] = json!([1, 1, 1]);
    material["normalTexture"] = json!({"index": 0});
    let with = |file: &[u8]| Model::textured(file, material.clone()).with("images/0/name", json!("bark"));
    let cut = |format| {
        let file = encode(format, 200, 200, smooth);
        with(&file[..file.len() * 3 / 4])
    };
    for model in [
        with(b"not an image"),
        cut(ImageFormat::Png),
        cut(ImageFormat::Jpeg),
        cut(ImageFormat::WebP),
        with(&ktx2([0; 4])[..165]),
        with(b"").with("images/0", json!({"uri": "maps/bark.png"})),
    ] {
        model.assert_refused(&["image 0", "bark", "--allow-missing-textures"]);
        let imported = model.import_with(&Options { allow_missing_textures: true, ..Options::default() }).unwrap();
        assert!(imported.warnings.len() == 1 && imported.warnings[0].contains("bark"), "{:?}", imported.warnings);
        let (material, mesh) = (&imported.source.scene.materials[0], &imported.source.meshes[0]);
        assert!(material.textures.is_empty() && material.emissive == Vec3::ZERO);
        assert!(mesh.uvs[0].is_empty() && mesh.tangents.is_empty());
    }
}

#[test]
fn images_after_a_missing_one_are_renumbered() {
    let mut material = base_color("OPAQUE");
    material["occlusionTexture"] = json!({"index": 1});
    let mut model = Model::textured(b"broken", material);
    model.texture(&white(4, 2));
    let source = model.import_with(&Options { allow_missing_textures: true, ..Options::default() }).unwrap().source;
    assert_eq!((source.scene.materials[0].textures[0].image, source.images[0].info.width), (0, 4));
}

#[test]
fn an_animated_webp_is_refused() {
    let chunk = |tag: &[u8], data: &[u8]| [tag, &(data.len() as u32).to_le_bytes(), data].concat();
    let still = encode(ImageFormat::WebP, 1, 1, |_, _| [255; 4]);
    let frame = chunk(b"ANMF", &[&[0; 16], &still[12..]].concat());
    let chunks = [&b"WEBP"[..], &chunk(b"VP8X", &[2, 0, 0, 0, 0, 0, 0, 0, 0, 0]), &chunk(b"ANIM", &[0; 6]), &frame];
    Model::textured(&chunk(b"RIFF", &chunks.concat()), base_color("OPAQUE")).assert_refused(&["animated WebP"]);
}
