//! The scenes that the kept files were made from. Their tables hold only exact numbers, the same on every machine.

use meshlet_format::material::{Alpha, Filter, Material, Mipmaps, Sampler, Slot, TextureUse, Wrap};
use meshlet_format::scene::*;
use meshlet_format::source::{Influences, MorphTarget, SourceMesh};
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_render::glam::{Affine2, DAffine3, DVec3, Mat4, Quat, Vec3, dvec3, vec2, vec3, vec4};

use crate::support::looks::{bc7_block, image, matte, texture};
use crate::support::shapes::{ball, hills, join, plane, smooth, soup};
use crate::support::world::{World, at, scaled, sized};

/// Turns -Z down and to the left, by a quaternion that needs no rounding but that of its digits.
const TILT: Quat = Quat::from_xyzw(-0.36, 0.48, 0.0, 0.8);

impl World {
    fn joint(&mut self, name: &str, parent: Option<u32>, translation: DVec3, rotation: Quat) -> u32 {
        let transform = Transform::Parts { translation, rotation, scale: Vec3::ONE };
        self.source.scene.nodes.push(Node { name: name.into(), parent, mesh: None, transform });
        self.source.scene.nodes.len() as u32 - 1
    }

    fn camera(&mut self, projection: Projection) {
        let node = self.joint("eye", None, dvec3(0.0, 0.0, 6.0), Quat::IDENTITY);
        self.source.scene.cameras.push(Camera { name: "front".into(), node, projection });
    }

    fn lamp(&mut self, kind: LightKind, place: DVec3, rotation: Quat, color: Vec3, intensity: f32, range: Option<f32>) {
        let node = self.joint("lamp", None, place, rotation);
        self.source.scene.lights.push(Light { name: "lámpara".into(), node, kind, color, intensity, range });
    }
}

/// Levels of detail over several pages, meshes with and without normals, and every kind of transform.
pub fn levels() -> World {
    let mut world = World::default();
    world.options.grid_exponent = Some(-9);
    world.camera(Projection::Perspective { fov_y: 0.75, near: 0.25 });
    world.lamp(LightKind::Directional, DVec3::ZERO, TILT, vec3(1.0, 0.9, 0.8), 2.0, None);
    let land = SourceMesh { name: "land".into(), ..hills(96) };
    world.add(land, matte(vec3(0.2, 0.5, 0.1)), at(0.0, 0.0, -1.0) * scaled(3.0, 2.0, 2.0));

    // Its smooth and its flat part share clusters.
    let spike = soup([[vec3(-0.5, 0.9, 0.0), vec3(0.5, 0.9, 0.0), vec3(0.0, 1.75, 0.25)]]);
    let parts = [(ball(6), vec3(0.8, 0.1, 0.1)), (spike, vec3(0.9, 0.8, 0.1))];
    let mut fruit = smooth(join(parts.map(|(mesh, color)| world.paint(mesh, matte(color)))), Vec3::normalize);
    fruit.parts[1].flat = true;
    let fruit = world.painted_mesh(fruit);
    let sheared = DAffine3::from_cols(DVec3::X * -0.75, dvec3(0.25, 0.5, 0.0), DVec3::Z * 0.5, dvec3(-1.5, 0.0, 1.0));
    world.place(fruit, sheared);
    // Only doubles bring the child back from so far.
    let far = world.joint("far", None, dvec3(1e9, 0.0, 0.0), Quat::IDENTITY);
    let transform =
        Transform::Parts { translation: dvec3(1.25 - 1e9, 0.0, 1.0), rotation: TILT, scale: vec3(0.5, 0.75, 0.625) };
    world.source.scene.nodes.push(Node { name: "near".into(), parent: Some(far), mesh: Some(fruit), transform });
    let empty = world.painted_mesh(SourceMesh::default());
    world.place(empty, DAffine3::IDENTITY);
    world
}

/// A small dome with every attribute of a rigid mesh but colours.
fn swatch() -> SourceMesh {
    let mut mesh = smooth(plane(2), |at| (at * 0.5 + Vec3::Z).normalize());
    let uvs = |place: fn(f32, f32) -> [f32; 2]| mesh.positions.iter().map(|&[x, y, _]| place(x, y)).collect();
    mesh.uvs = [uvs(|x, y| [(x + 1.0) / 2.0, (1.0 - y) / 2.0]), uvs(|x, y| [y, x])];
    mesh.uv_texels = [64.0; 2];
    mesh.tangents = mesh.normals.iter().map(|&[x, _, z]| vec3(z, 0.0, -x).normalize().extend(1.0).into()).collect();
    mesh
}

/// Four patches whose channels all differ. The last level is a fifth colour.
fn patches(encoding: Encoding, srgb: bool) -> Image {
    const COLORS: [[u8; 4]; 4] = [[231, 41, 91, 255], [61, 201, 31, 71], [21, 111, 241, 191], [181, 161, 141, 21]];
    let color = |level, x: u32, y: u32| match level {
        4 => [255, 1, 255, 255],
        _ => COLORS[((x << level) / 8 + (y << level) / 8 * 2) as usize],
    };
    let plain = image([16, 14], srgb, color);
    let info = ImageInfo { name: "patches".into(), encoding, ..plain.info };
    let blocks = |level| {
        let [across, down] = info.level_size(level).map(|side| side.div_ceil(4));
        (0..across * down).flat_map(|block| bc7_block(color(level, block % across * 4, block / across * 4))).collect()
    };
    Image { levels: if encoding == Encoding::Bc7 { (0..5).map(blocks).collect() } else { plain.levels }, info }
}

fn looks(world: &mut World) -> Vec<Material> {
    let [color, data, packed_color, packed_data] = [Encoding::Rgba8, Encoding::Bc7]
        .map(|encoding| [true, false].map(|srgb| world.image(patches(encoding, srgb))))
        .as_flattened()
        .try_into()
        .unwrap();
    let bumps = world.image(image([2, 1], false, |_, x, _| [[190, 150, 230, 255], [90, 60, 230, 255]][x as usize]));
    let with = |textures: &[(Slot, u32)], material: &Material| Material {
        textures: textures.iter().map(|&(slot, image)| texture(slot, image)).collect(),
        ..material.clone()
    };
    let sampled = |image, uv_set, sampler, transform| Material {
        textures: vec![TextureUse { slot: Slot::BaseColor, image, sampler, uv_set, transform }],
        ..matte(Vec3::ONE)
    };
    let sampler = |filter, mipmaps, wrap| Sampler { magnify: filter, minify: Filter::Nearest, mipmaps, wrap };
    let slanted = Affine2::from_cols(vec2(1.5, 0.25), vec2(-0.125, 1.25), vec2(-0.25, 0.0625));
    let distant = Affine2::from_scale(vec2(4096.0, 4096.0));
    let plastic =
        Material { base_color: vec4(0.1, 0.2, 0.6, 1.0), metallic: 0.0, roughness: 0.5, ..Material::default() };
    let pale = matte(vec3(0.9, 0.8, 0.7));
    let masked = with(&[(Slot::BaseColor, color)], &Material { alpha: Alpha::Mask { cutoff: 0.4 }, ..pale.clone() });
    let blended = with(&[(Slot::BaseColor, packed_color)], &Material { alpha: Alpha::Blend, ..pale.clone() });
    let coat = Material { clearcoat: 0.9, clearcoat_roughness: 0.6, clearcoat_normal_scale: 0.75, ..plastic.clone() };
    let glossy = Material { specular_glossiness: true, specular_color: vec3(0.7, 0.6, 0.3), ..plastic.clone() };
    vec![
        Material { name: "plain".into(), ..pale.clone() },
        masked.clone(),
        blended.clone(),
        Material { double_sided: true, ..pale.clone() },
        Material { double_sided: true, ..masked },
        Material { double_sided: true, ..blended },
        sampled(packed_color, 0, sampler(Filter::Linear, Mipmaps::Off, [Wrap::Mirror, Wrap::Clamp]), slanted),
        sampled(color, 1, sampler(Filter::Nearest, Mipmaps::Off, [Wrap::Repeat, Wrap::Mirror]), Affine2::IDENTITY),
        sampled(color, 0, sampler(Filter::Nearest, Mipmaps::Nearest, [Wrap::Repeat; 2]), distant),
        sampled(packed_color, 0, Sampler::default(), distant),
        with(&[(Slot::MetallicRoughness, packed_data)], &Material { metallic: 0.9, roughness: 0.95, ..pale.clone() }),
        with(&[(Slot::Normal, bumps)], &Material { normal_scale: 1.5, ..pale.clone() }),
        with(&[(Slot::Occlusion, data)], &Material { occlusion_strength: 0.8, ..pale.clone() }),
        with(&[(Slot::Emissive, color)], &Material { emissive: vec3(1.25, 0.5, 0.75), ..matte(Vec3::ZERO) }),
        with(&[(Slot::BaseColor, color)], &Material { unlit: true, ..pale.clone() }),
        with(
            &[(Slot::Specular, data), (Slot::SpecularColor, color)],
            &Material { ior: 2.5, specular: 0.9, specular_color: vec3(2.0, 1.5, 1.0), ..plastic },
        ),
        with(&[(Slot::SpecularColor, packed_color)], &glossy),
        with(
            &[(Slot::Clearcoat, data), (Slot::ClearcoatRoughness, packed_data), (Slot::ClearcoatNormal, bumps)],
            &coat,
        ),
        with(&[(Slot::Transmission, data)], &Material { transmission: 0.85, ..pale.clone() }),
        pale,
    ]
}

/// Five columns of swatches in front of a wall, under a point light and a spot. Double-sided ones show their backs.
pub fn materials() -> World {
    /// Puts edges between pixels, at 24 of them a unit.
    const HALF: f64 = 10.0 / 24.0;
    let mut world = World::default();
    world.options.lod = false;
    world.camera(Projection::Orthographic { half_height: 2.0, near: 1.0, far: 9.0 });
    world.lamp(LightKind::Point, dvec3(-1.0, -1.0, 3.0), Quat::IDENTITY, vec3(1.0, 0.8, 0.6), 12.0, Some(8.0));
    let spot = LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 };
    world.lamp(spot, dvec3(3.5, 3.0, 1.0), TILT, vec3(0.5, 0.7, 1.0), 60.0, None);
    world.add(plane(1), matte(vec3(0.05, 0.2, 0.2)), at(0.0, 0.0, -1.0) * sized(3.0));
    for (index, material) in (0..).zip(looks(&mut world)) {
        let mut mesh = swatch();
        if index == 19 {
            mesh.colors = mesh.uvs[0].iter().map(|&[u, v]| [u, v, 0.25, 1.0]).collect();
        }
        let side = if material.double_sided { -HALF } else { HALF };
        let place = at(f64::from(index % 5) - 2.0, 1.5 - f64::from(index / 5), 0.0) * scaled(side, HALF, side);
        world.add(mesh, material, place);
    }
    world
}

/// Three keyframes. The tangents of a spline are shares of its values.
fn channel(node: u32, property: Property, interpolation: Interpolation, keys: [&[f32]; 3]) -> Channel {
    let shares: &[f32] = if interpolation == Interpolation::CubicSpline { &[0.25, 1.0, -0.5] } else { &[1.0] };
    let values = keys.into_iter().flat_map(|key| shares.iter().flat_map(|share| key.iter().map(|it| it * *share)));
    Channel { node, property, interpolation, times: vec![0.0, 0.5, 2.0], values: values.collect() }
}

/// A row for each interpolation, of swatches that move, turn, grow and morph, beside a ball with eight joints.
pub fn motion() -> World {
    let mut world = World::default();
    world.camera(Projection::Orthographic { half_height: 4.5, near: 0.0, far: 12.0 });
    let bumps = world.image(image([1, 1], false, |_, _, _| [200, 128, 230, 255]));
    let bumpy = Material { textures: vec![texture(Slot::Normal, bumps)], ..matte(vec3(0.2, 0.4, 0.9)) };
    let rigid = world.mesh(swatch(), matte(vec3(0.9, 0.4, 0.1)));
    let mut soft = swatch();
    let offsets = |offset: fn(Vec3) -> Vec3| soft.positions.iter().map(|&at| offset(at.into()).into()).collect();
    soft.targets = vec![
        MorphTarget { positions: offsets(|at| Vec3::X * at.y * 0.5), ..MorphTarget::default() },
        MorphTarget {
            positions: offsets(|at| at * -0.5 * at.x.abs()),
            normals: offsets(|_| Vec3::Y),
            tangents: offsets(|_| Vec3::NEG_Y),
        },
    ];
    let soft = world.mesh(soft, bumpy);

    let places = [(-4.75, 0.0, rigid), (-2.25, -3.0, rigid), (0.25, 0.0, rigid), (2.5, -3.0, soft)];
    let mut channels = Vec::new();
    for (y, curve) in [(3.0, Interpolation::Step), (0.0, Interpolation::Linear), (-3.0, Interpolation::CubicSpline)] {
        let [moving, turning, growing, morphing] = places.map(|(x, z, mesh)| {
            let node = world.joint("", None, dvec3(x, y.into(), z), Quat::IDENTITY);
            world.source.scene.nodes[node as usize].mesh = Some(mesh);
            node
        });
        world.source.scene.deformations.push(Deformation { node: morphing, skin: None, weights: vec![0.25, 0.0] });
        channels.extend([
            channel(moving, Property::Translation, curve, [&[-4.75, y, 0.0], &[-4.5, y + 0.25, 0.0], &[-5.0, y, 1.0]]),
            channel(
                turning,
                Property::Rotation,
                curve,
                [&[0.0, 0.0, 0.0, 1.0], &[0.0, 0.0, 0.28, 0.96], &TILT.to_array()],
            ),
            channel(growing, Property::Scale, curve, [&[1.0; 3], &[0.5, 1.25, 1.0], &[1.0, 0.25, 1.0]]),
            channel(morphing, Property::Weights, curve, [&[0.0; 2], &[-0.5, 0.5], &[0.5, 1.0]]),
        ]);
    }
    let elbow = add_arm(&mut world);
    let bend = [&[0.0, 0.0, 0.0, 1.0][..], &[0.0, 0.0, 0.28, 0.96], &[0.0, 0.0, 0.6, 0.8]];
    channels.push(channel(elbow, Property::Rotation, Interpolation::Linear, bend));
    world.source.scene.animations =
        vec![Animation { name: "all".into(), channels }, Animation { name: "none".into(), channels: Vec::new() }];
    world
}

/// A ball whose lower half follows four joints at a shoulder, and its upper half four below an elbow, which it returns.
fn add_arm(world: &mut World) -> u32 {
    let mut arm = ball(4);
    let set = |joints, share: fn(f32) -> f32| Influences {
        joints: vec![joints; arm.positions.len()],
        weights: arm.positions.iter().map(|at| [0.4, 0.3, 0.2, 0.1].map(|weight| weight * share(at[1]))).collect(),
    };
    arm.influences = vec![set([0, 1, 2, 3], |y| 0.5 - y / 2.0), set([5, 6, 7, 8], |y| 0.5 + y / 2.0)];
    let node = world.add(arm, matte(vec3(0.3, 0.8, 0.3)), at(100.0, 0.0, 0.0));
    let shoulder = world.joint("shoulder", None, dvec3(4.75, -1.5, 0.0), Quat::IDENTITY);
    let elbow = world.joint("elbow", Some(shoulder), dvec3(0.0, 2.0, 0.0), Quat::IDENTITY);
    let finger = |joint| world.joint("", Some(if joint < 5 { shoulder } else { elbow }), DVec3::ZERO, Quat::IDENTITY);
    let joints = (0..9).map(finger).collect();
    let inverse_binds = (0..9u8).map(|joint| Mat4::from_translation(Vec3::Y * f32::from(joint) / 8.0)).collect();
    world.source.scene.skins.push(Skin { joints, inverse_binds });
    world.source.scene.deformations.push(Deformation { node, skin: Some(0), weights: Vec::new() });
    elbow
}
