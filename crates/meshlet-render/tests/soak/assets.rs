//! Random files, with every kind of material, attribute, deformation and light.

use meshlet_format::material::{Alpha, Filter, Material, Mipmaps, Sampler, Slot, TextureUse, Wrap};
use meshlet_format::scene::{Animation, Channel, Deformation, Interpolation, Property, Skin, Transform};
use meshlet_format::source::{Influences, MorphTarget, SourceMesh};
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_render::glam::{Affine2, Mat4, Vec3, Vec4Swizzles};

use crate::support::random::Random;
use crate::support::shapes::{hills, join, plane, rock, smooth, soup};
use crate::support::world::World;

const JOINTS: u16 = 5;
const SLOTS: [Slot; 11] = [
    Slot::BaseColor,
    Slot::MetallicRoughness,
    Slot::Normal,
    Slot::Occlusion,
    Slot::Emissive,
    Slot::Specular,
    Slot::SpecularColor,
    Slot::Clearcoat,
    Slot::ClearcoatRoughness,
    Slot::ClearcoatNormal,
    Slot::Transmission,
];

/// Meshes within about 4 of the origin, or none. A large world has enough pages and texels to be streamed.
pub fn world(random: &mut Random, is_large: bool) -> World {
    let (vertices, triangles) = random.one_of(&[(128, 128), (64, 124), (32, 32), (24, 7)]);
    let mut world = World::default().with_clusters(vertices, triangles);
    for _ in 0..random.below(3) {
        world.image(image(random, is_large));
    }
    let deforms = random.chance(0.3);
    for index in 0..random.below(4).max(is_large.into()) {
        let mut mesh = mesh(random, &mut world, is_large && index == 0);
        if deforms && random.chance(0.7) {
            add_deformation(random, &mut mesh);
        }
        let (is_skinned, targets) = (!mesh.influences.is_empty(), mesh.targets.len());
        let mesh = world.painted_mesh(mesh);
        for _ in 0..random.one_of(&[1, 1, 2, 5]) {
            let node = world.place(mesh, random.placement(3.0));
            if is_skinned || targets > 0 {
                pose(random, &mut world, node, is_skinned, targets);
            }
        }
    }
    for _ in 0..random.one_of(&[0, 0, 0, 1, 2]) {
        let (kind, range) = (random.light_kind(), random.chance(0.5).then_some(6.0));
        world.light(kind, 20.0 * random.factor(), random.point(5.0), random.direction()).range = range;
    }
    add_animation(random, &mut world);
    world
}

/// Its textures name any of so many images.
pub fn material(random: &mut Random, images: usize) -> Material {
    let mut textures = Vec::new();
    for slot in SLOTS {
        if images > 0 && random.chance(if slot == Slot::BaseColor { 0.7 } else { 0.25 }) {
            textures.push(texture(random, slot, images));
        }
    }
    let mask = Alpha::Mask { cutoff: random.factor() };
    Material {
        name: String::new(),
        base_color: random.color(),
        metallic: random.factor(),
        roughness: random.factor(),
        emissive: random.color().xyz() * random.one_of(&[0.0, 1.0, 1e6]),
        normal_scale: 2.0 * random.factor(),
        occlusion_strength: random.factor(),
        ior: random.one_of(&[0.0, 1.0, 1.5, 2.4]),
        specular: random.factor(),
        specular_color: random.color().xyz(),
        clearcoat: if random.chance(0.1) { random.factor() } else { 0.0 },
        clearcoat_roughness: random.factor(),
        clearcoat_normal_scale: random.factor(),
        transmission: if random.chance(0.08) { random.factor() } else { 0.0 },
        alpha: random.one_of(&[Alpha::Opaque, Alpha::Opaque, Alpha::Opaque, Alpha::Opaque, mask, Alpha::Blend]),
        double_sided: random.chance(0.4),
        unlit: random.chance(0.1),
        specular_glossiness: random.chance(0.1),
        textures,
    }
}

fn texture(random: &mut Random, slot: Slot, images: usize) -> TextureUse {
    let [magnify, minify] = [(); 2].map(|()| random.one_of(&[Filter::Nearest, Filter::Linear]));
    let mipmaps = random.one_of(&[Mipmaps::Off, Mipmaps::Nearest, Mipmaps::Linear]);
    let wrap = [(); 2].map(|()| random.one_of(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]));
    let scale = random.unit().truncate() * random.one_of(&[0.0, 0.1, 1.0, 1.0, 300.0]);
    TextureUse {
        slot,
        image: random.below(images) as u32,
        sampler: Sampler { magnify, minify, mipmaps, wrap },
        uv_set: random.below(2) as u32,
        transform: Affine2::from_scale_angle_translation(scale, random.factor(), random.unit().truncate()),
    }
}

/// Noise, which is valid in either encoding.
fn image(random: &mut Random, is_large: bool) -> Image {
    let [width, height] = [(); 2].map(|()| random.one_of(if is_large { &[130, 256, 301] } else { &[1, 7, 64] }));
    let encoding = random.one_of(&[Encoding::Rgba8, Encoding::Bc7]);
    let info = ImageInfo { name: String::new(), width, height, encoding, srgb: random.chance(0.5) };
    let level = |level| (0..info.level_bytes(level)).map(|_| random.below(256) as u8).collect();
    Image { levels: (0..info.level_count()).map(level).collect(), info }
}

/// Of one to three materials, with any of the attributes.
fn mesh(random: &mut Random, world: &mut World, is_large: bool) -> SourceMesh {
    let parts = (0..random.one_of(&[1, 1, 3])).map(|index| {
        let shape = match random.below(4) {
            _ if is_large && index == 0 => rock(40, 0.15),
            0 => rock(random.one_of(&[1, 5, 12]), 0.2),
            1 => hills(random.one_of(&[2, 20])),
            2 => plane(1),
            _ => soup((0..random.one_of(&[1, 40])).map(|_| {
                let corner = random.unit();
                [0.0, 1.0, random.one_of(&[0.0, 1e-3, 1.0])].map(|length| corner + random.unit() * length)
            })),
        };
        let material = material(random, world.source.images.len());
        world.paint(shape, material)
    });
    let mut mesh = join(parts);
    let count = mesh.positions.len();
    if random.chance(0.6) {
        mesh = smooth(mesh, |position| position.normalize_or(Vec3::Z));
        if random.chance(0.5) {
            mesh.tangents = (0..count).map(|_| random.unit().extend(random.one_of(&[-1.0, 1.0])).into()).collect();
        }
    }
    for set in 0..if is_large { 2 } else { random.below(3) } {
        mesh.uvs[set] = mesh.positions.iter().map(|[x, y, z]| [x + z, y - z]).collect();
        mesh.uv_texels[set] = random.one_of(&[64.0, 16384.0]);
    }
    if random.chance(0.3) {
        mesh.colors = (0..count).map(|_| random.color().into()).collect();
    }
    mesh
}

fn add_deformation(random: &mut Random, mesh: &mut SourceMesh) {
    let sets = random.below(3);
    for _ in 0..sets {
        let joints = vec![[(); 4].map(|()| random.below(JOINTS.into()) as u16); mesh.positions.len()];
        let shares = mesh.positions.iter().map(|[_, y, _]| (0.5 + y / 2.0).clamp(0.0, 1.0));
        let weights = shares.map(|top| [1.0 - top, top / 2.0, top / 2.0, 0.0].map(|it| it / sets as f32)).collect();
        mesh.influences.push(Influences { joints, weights });
    }
    for _ in 0..random.below(3) {
        let mut offsets = |wanted: bool| {
            let (way, positions) = (random.unit(), mesh.positions.iter().filter(|_| wanted));
            positions.map(|[x, ..]| (way * *x).into()).collect()
        };
        let [positions, normals, tangents] =
            [true, !mesh.normals.is_empty(), !mesh.tangents.is_empty()].map(&mut offsets);
        mesh.targets.push(MorphTarget { positions, normals, tangents });
    }
}

fn pose(random: &mut Random, world: &mut World, node: u32, is_skinned: bool, targets: usize) {
    let skin = is_skinned.then(|| {
        let joints = (0..JOINTS).map(|_| world.node(None, random.placement(1.5))).collect();
        let inverse_binds = (0..JOINTS).map(|_| Mat4::from_translation(random.unit())).collect();
        world.source.scene.skins.push(Skin { joints, inverse_binds });
        world.source.scene.skins.len() as u32 - 1
    });
    let weights = (0..targets).map(|_| 3.0 * random.factor() - 1.0).collect();
    world.source.scene.deformations.push(Deformation { node, skin, weights });
}

/// Moves some of the nodes, which may be meshes, joints or lights, and every morph target.
fn add_animation(random: &mut Random, world: &mut World) {
    let (scene, mut moved) = (&mut world.source.scene, Vec::new());
    for (index, node) in (0..).zip(&mut scene.nodes) {
        if random.chance(0.2) {
            node.transform = Transform::default();
            node.parent = (index > 0 && random.chance(0.3)).then(|| random.below(index as usize) as u32);
            let kinds = [(Property::Translation, 3), (Property::Rotation, 4), (Property::Scale, 3)];
            moved.push((index, random.one_of(&kinds)));
        }
    }
    let morphed = scene.deformations.iter().filter(|it| !it.weights.is_empty());
    moved.extend(morphed.map(|it| (it.node, (Property::Weights, it.weights.len()))));
    let channel = |(node, (property, components))| {
        let (interpolation, parts) =
            random.one_of(&[(Interpolation::Step, 1), (Interpolation::Linear, 1), (Interpolation::CubicSpline, 3)]);
        let times = vec![0.0, 0.5, 0.5, 2.0];
        let values = (0..times.len() * parts * components).map(|_| 2.0 * random.factor() - 1.0).collect();
        Channel { node, property, interpolation, times, values }
    };
    let channels: Vec<_> = moved.into_iter().map(channel).collect();
    scene.animations.extend((!channels.is_empty()).then(|| Animation { name: String::new(), channels }));
}
