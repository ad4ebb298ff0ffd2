//! Samplers, mip levels, texture coordinates, encodings, vertex colours and the slots of a material.

use meshlet_format::material::{Filter, Material, Mipmaps, Sampler, Slot, TextureUse, Wrap};
use meshlet_format::scene::LightKind;
use meshlet_format::source::SourceMesh;
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_render::glam::{Affine2, DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, dvec3, vec2, vec3};
use meshlet_render::{Camera, Settings, Show};

use crate::support::caster::Ray;
use crate::support::chart::{Chart, SWATCH};
use crate::support::looks::{NEAREST, bc7_block, image, matte, one_sided, solid, texture, textured};
use crate::support::picture::decode_srgb;
use crate::support::rig::with_rig;
use crate::support::shapes::{ball, plane, quad};
use crate::support::views::{PERSPECTIVE, plain};
use crate::support::world::{World, sized};

/// A colour for each of 4x4 texels.
fn tile(x: u32, y: u32) -> [u8; 4] {
    [(30 + 70 * x) as u8, (20 + 70 * y) as u8, 128, 255]
}

fn linear([r, g, b, _]: [u8; 4]) -> Vec3 {
    Vec3::from([r, g, b].map(f32::from)) / 255.0
}

/// The coordinates at the centre of a swatch's pixel.
fn uv(pixel: UVec2) -> Vec2 {
    (pixel.as_vec2() + 0.5) / SWATCH as f32
}

fn repeated_tile(uv: Vec2) -> Option<Vec3> {
    let texel = (uv.rem_euclid(Vec2::ONE) * 4.0).as_uvec2();
    Some(linear(tile(texel.x, texel.y)))
}

/// A chart whose first image is of tiles, and whose second has 64 texels a side and a grey for each level.
fn chart() -> Chart {
    let mut chart = Chart::new();
    chart.world.image(image([4, 4], false, |_, x, y| tile(x, y)));
    chart.world.image(image([64, 64], false, |level, _, _| [30 * level as u8; 4]));
    chart
}

fn level_grey(level: f32) -> Vec3 {
    Vec3::splat(30.0 * level / 255.0)
}

fn showing(image: u32, sampler: Sampler, transform: Affine2) -> Material {
    textured(one_sided(), TextureUse { sampler, transform, ..texture(Slot::BaseColor, image) })
}

/// Low over a quad ten times the usual size, so that perspective matters.
fn low_camera() -> Camera {
    Camera::look_along(dvec3(1.0, -9.0, 2.0), dvec3(-0.1, 1.0, -0.6), DVec3::Z, PERSPECTIVE)
}

/// Where a point of the picture meets that quad, from -1 to 1.
fn on_large_quad(size: [u32; 2], point: DVec2) -> Option<Vec2> {
    let ray = Ray::through(&low_camera(), size, point);
    let hit = ray.at(-ray.origin.z / ray.direction.z).truncate().as_vec2() / 10.0;
    (ray.direction.z < 0.0 && hit.abs().max_element() < 0.9).then_some(hit)
}

#[test]
fn each_axis_repeats_mirrors_or_clamps_as_its_sampler_says() {
    let transform = Affine2::from_scale_angle_translation(Vec2::splat(4.0), 0.0, Vec2::splat(-2.0));
    let mut chart = chart();
    for wrap in [[Wrap::Repeat, Wrap::Mirror], [Wrap::Mirror, Wrap::Clamp], [Wrap::Clamp, Wrap::Repeat]] {
        let fold = |axis: usize, pixel: UVec2| match wrap[axis] {
            Wrap::Repeat => pixel[axis] % 4,
            Wrap::Mirror => (pixel[axis] % 8).min(7 - pixel[axis] % 8),
            Wrap::Clamp => pixel[axis].clamp(8, 11) - 8,
        };
        chart.swatch(showing(0, Sampler { wrap, ..NEAREST }, transform));
        chart.expect_each(|pixel| Some(linear(tile(fold(0, pixel), fold(1, pixel)))));
    }
    chart.assert(Show::BaseColor, 1.0);
}

#[test]
fn magnifying_and_minifying_each_have_their_own_filter() {
    let mut chart = chart();
    let clamped = Sampler { wrap: [Wrap::Clamp; 2], ..NEAREST };
    let (magnifies, minifies) =
        (Sampler { magnify: Filter::Linear, ..clamped }, Sampler { minify: Filter::Linear, ..NEAREST });
    chart.swatch(showing(0, magnifies, Affine2::IDENTITY)).expect_each(|pixel| {
        let texel = (uv(pixel) * 4.0 - 0.5).clamp(Vec2::ZERO, Vec2::splat(3.0));
        Some(linear(tile(0, 0)) + (texel * 70.0 / 255.0).extend(0.0))
    });
    chart.swatch(showing(0, minifies, Affine2::IDENTITY)).expect_each(|pixel| repeated_tile(uv(pixel)));

    // Four texels a pixel, with each centre a quarter of the way from texel 1 to texel 2.
    let shrunk = Affine2::from_scale_angle_translation(Vec2::splat(16.0), 0.0, Vec2::splat(-1.0 / 16.0));
    chart.swatch(showing(0, minifies, shrunk)).expect(linear(tile(1, 1)).lerp(linear(tile(2, 2)), 0.25));
    chart.swatch(showing(0, Sampler { magnify: Filter::Linear, ..NEAREST }, shrunk)).expect(linear(tile(1, 1)));
    chart.assert(Show::BaseColor, 1.0);
}

#[test]
fn the_mip_level_follows_the_texels_in_a_pixel() {
    let mut chart = chart();
    let at_level = |level: f32| Affine2::from_scale(Vec2::splat((level - 2.0).exp2()));
    for level in [-1f32, 0.0, 1.0, 3.0, 6.0, 8.0] {
        chart.swatch(showing(1, Sampler::default(), at_level(level))).expect(level_grey(level.clamp(0.0, 6.0)));
    }
    let with = |mipmaps| Sampler { mipmaps, ..NEAREST };
    chart.swatch(showing(1, with(Mipmaps::Linear), at_level(3.5))).expect(level_grey(3.5));
    chart.swatch(showing(1, with(Mipmaps::Nearest), at_level(3.25))).expect(level_grey(3.0));
    chart.swatch(showing(1, with(Mipmaps::Nearest), at_level(3.75))).expect(level_grey(4.0));
    chart.swatch(showing(1, with(Mipmaps::Off), at_level(4.0))).expect(level_grey(0.0));
    chart.assert(Show::BaseColor, 3.0);
}

#[test]
fn a_squeezed_texture_stays_sharp_where_the_device_filters_anisotropically() {
    let mut chart = chart();
    chart.swatch(showing(1, Sampler::default(), Affine2::from_scale(vec2(4.0, 0.5))));
    with_rig(&chart.world, |rig| {
        let capabilities = rig.device.capabilities();
        // Vulkan lets a driver take fewer samples than it is asked for, and lavapipe takes one.
        let filters = capabilities.anisotropy && !capabilities.name.contains("llvmpipe");
        let grey = decode_srgb(rig.picture(&chart.camera(), &chart.settings(Show::BaseColor)).pixels[0].x);
        let level = grey / level_grey(1.0).x;
        assert!((0.9..if filters { 2.1 } else { 4.1 }).contains(&level), "level {level}");
    });
}

#[test]
fn the_mip_level_follows_perspective_up_to_a_triangles_edges() {
    let mut world = chart().world;
    let sampler = Sampler { mipmaps: Mipmaps::Linear, ..NEAREST };
    world.add(quad(), showing(1, sampler, Affine2::from_scale(Vec2::splat(32.0))), sized(10.0));
    with_rig(&world, |rig| {
        for mode in rig.modes(Settings { show: Show::BaseColor, ..plain([64, 48]) }) {
            // Vulkan lets a driver be half a level off, which is twelve steps of these greys at most.
            rig.picture(&low_camera(), &mode).assert_shows(12.0, |center| {
                let step = |way: DVec2| {
                    Some(on_large_quad(mode.size, center + way)?.distance(on_large_quad(mode.size, center - way)?))
                };
                let texels = step(DVec2::X / 2.0)?.max(step(DVec2::Y / 2.0)?) * 32.0 * 32.0;
                Some(level_grey(texels.log2().min(6.0)))
            });
        }
    });
}

#[test]
fn a_texture_reads_its_own_set_of_coordinates_through_its_transform() {
    let mut mesh = quad();
    mesh.uvs[1] = mesh.uvs[0].iter().map(|[u, v]| [v + 1000.0, -u]).collect();
    let turn = Affine2::from_cols(vec2(0.0, -2.0), vec2(1.0, 0.0), vec2(0.25, 0.5));
    let mut chart = chart();
    for (uv_set, transform) in [(0, Affine2::IDENTITY), (1, Affine2::IDENTITY), (0, turn), (1, turn)] {
        let material = textured(one_sided(), TextureUse { uv_set, transform, ..texture(Slot::BaseColor, 0) });
        chart.add(mesh.clone(), material, DAffine3::IDENTITY).expect_each(|pixel| {
            let uv = uv(pixel);
            repeated_tile(transform.transform_point2(if uv_set == 0 { uv } else { vec2(uv.y, -uv.x) }))
        });
    }
    chart.assert(Show::BaseColor, 1.0);
}

#[test]
fn plain_and_bc7_images_are_decoded_as_linear_or_srgb() {
    let block_color = |level: u32, x, y| tile(x + level, y).map(|channel| channel | 1);
    let mut chart = Chart::new();
    for (srgb, encoding) in [false, true].into_iter().flat_map(|srgb| [(srgb, Encoding::Rgba8), (srgb, Encoding::Bc7)])
    {
        // Neither side is a whole number of blocks.
        let plain = image([10, 6], srgb, |level, x, y| block_color(level, x / 4, y / 4));
        let blocks = |level| {
            let [across, down] = plain.info.level_size(level).map(|side| side.div_ceil(4));
            (0..across * down).flat_map(|index| bc7_block(block_color(level, index % across, index / across))).collect()
        };
        let packed = Image { info: ImageInfo { encoding, ..plain.info.clone() }, levels: (0..4).map(blocks).collect() };
        let image = chart.world.image(if encoding == Encoding::Bc7 { packed } else { plain });
        let decode = |texel| if srgb { (linear(texel) * 255.0).map(decode_srgb) } else { linear(texel) };
        chart.swatch(showing(image, NEAREST, Affine2::IDENTITY)).expect_each(|pixel| {
            let block = (uv(pixel) * vec2(10.0, 6.0)).as_uvec2() / 4;
            Some(decode(block_color(0, block.x, block.y)))
        });
        let smallest = Affine2::from_scale(Vec2::splat(100.0));
        chart.swatch(showing(image, Sampler::default(), smallest)).expect(decode(block_color(3, 0, 0)));
    }
    chart.assert(Show::BaseColor, 1.0);
}

#[test]
fn vertex_colours_are_interpolated_in_perspective_and_multiply_the_factor_and_texture() {
    let color = |at: Vec2| (0.6 + 0.4 * at).extend(0.6 - 0.2 * (at.x + at.y));
    let mut mesh = plane(2);
    mesh.colors = mesh.positions.iter().map(|&[x, y, _]| color(vec2(x, y)).extend(1.0).into()).collect();
    let (factor, texel) = (vec3(1.0, 0.5, 0.8), [200, 255, 150, 255]);
    let mut world = World::default();
    let image = world.image(solid(texel));
    world.add(mesh, textured(matte(factor), texture(Slot::BaseColor, image)), sized(10.0));
    with_rig(&world, |rig| {
        for mode in rig.modes(Settings { show: Show::BaseColor, ..plain([64, 48]) }) {
            let expected = |center| Some(color(on_large_quad(mode.size, center)?) * factor * linear(texel));
            rig.picture(&low_camera(), &mode).assert_shows(1.0, expected);
        }
    });
}

#[test]
fn each_slot_scales_its_factors_by_the_channels_that_gltf_names() {
    let texel = [60, 130, 200, 90];
    let (rgb, alpha) = (linear(texel), 90.0 / 255.0);
    let base = Material {
        base_color: vec3(0.8, 0.5, 0.3).extend(1.0),
        metallic: 0.4,
        roughness: 0.6,
        emissive: Vec3::splat(0.2),
        ior: 2.2,
        clearcoat: 1.0,
        clearcoat_roughness: 0.8,
        ..Material::default()
    };
    let like = |change: &dyn Fn(&mut Material)| {
        let mut material = base.clone();
        change(&mut material);
        material
    };
    let (glass, glossy) = (like(&|it| it.transmission = 1.0), like(&|it| it.specular_glossiness = true));
    let cases = [
        (Slot::MetallicRoughness, base.clone(), like(&|it| (it.roughness, it.metallic) = (0.6 * rgb.y, 0.4 * rgb.z))),
        (Slot::Emissive, base.clone(), like(&|it| it.emissive *= rgb)),
        (Slot::Specular, base.clone(), like(&|it| it.specular = alpha)),
        (Slot::SpecularColor, base.clone(), like(&|it| it.specular_color = rgb)),
        (Slot::Clearcoat, base.clone(), like(&|it| it.clearcoat = rgb.x)),
        (Slot::ClearcoatRoughness, base.clone(), like(&|it| it.clearcoat_roughness *= rgb.y)),
        (Slot::Transmission, glass, like(&|it| it.transmission = rgb.x)),
        (Slot::SpecularColor, glossy.clone(), Material { specular_color: rgb, roughness: 1.0 - 0.4 * alpha, ..glossy }),
    ];
    // Under the default sun and sky, which show roughness.
    let mut charts = [Chart::new(), Chart::new()];
    for chart in &mut charts {
        chart.world = World::default();
        chart.world.image(solid(texel));
    }
    let mesh = SourceMesh { uvs: [vec![[0.5; 2]; ball(4).positions.len()], Vec::new()], ..ball(4) };
    for (slot, material, equivalent) in cases {
        charts[0].add(mesh.clone(), textured(material, texture(slot, 0)), DAffine3::IDENTITY);
        charts[1].add(mesh.clone(), textured(equivalent, texture(Slot::Occlusion, 1)), DAffine3::IDENTITY);
    }
    charts[1].world.image(solid([255; 4]));
    with_rig(&World::default(), |rig| {
        let [mapped, factored] = charts.each_ref().map(|chart| {
            rig.load(&chart.world);
            rig.picture(&chart.camera(), &chart.settings(Show::Shaded))
        });
        mapped.assert_close(&factored, 1.0);
    });
}

#[test]
fn an_occlusion_map_darkens_the_environments_light_and_no_other() {
    let mut chart = Chart::new();
    chart.world.light(LightKind::Directional, 0.2 * std::f32::consts::PI, DVec3::ZERO, DVec3::NEG_Z);
    let image = chart.world.image(solid([51, 255, 255, 255]));
    for (occlusion_strength, share) in [(1.0, 0.2), (0.5, 0.6), (0.0, 1.0)] {
        let material = textured(Material { occlusion_strength, ..one_sided() }, texture(Slot::Occlusion, image));
        chart.swatch(material).expect(Vec3::splat(0.2 + 0.5 * share));
    }
    chart.assert_shaded(0.5, 1.0);
}
