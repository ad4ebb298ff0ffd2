//! Seeded random files that use every part of the format.

use std::io::Cursor;

use meshlet_format::cluster::{Cluster, Cone, MaterialRange, Stream, attribute, stream_channels};
use meshlet_format::geometry::{Group, Mesh, Sphere};
use meshlet_format::glam::{Affine2, DAffine3, IVec3, Mat4, Vec3};
use meshlet_format::material::{Alpha, Material, Sampler, Slot, TextureUse};
use meshlet_format::scene::*;
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_format::{EncodedMesh, Error, Reader, encode_group, write_file};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

pub const JOINTS: usize = 3;
pub const TARGETS: usize = 2;
const LARGEST_POSITION: i32 = (1 << 30) - 1;
const EVERYTHING: Sphere = Sphere { center: Vec3::ZERO, radius: 2e9 };

/// What a file is written from.
#[derive(Clone)]
pub struct Sample {
    pub scene: Scene,
    pub meshes: Vec<SampleMesh>,
    pub images: Vec<Image>,
}

#[derive(Clone)]
pub struct SampleMesh {
    pub mesh: Mesh,
    pub groups: Vec<Group>,
    pub clusters: Vec<Vec<Cluster>>,
}

impl Sample {
    /// A mesh for each entry of `depths`, with that many levels, and clusters of up to `size` vertices and triangles.
    pub fn new(seed: u64, depths: &[u32], size: usize) -> Self {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let meshes = depths.iter().map(|&levels| mesh(rng, levels, size)).collect();
        Self { scene: scene(), meshes, images: images(rng) }
    }

    /// A file of a few kilobytes.
    pub fn small(seed: u64) -> Self {
        Self::new(seed, &[2, 0, 1], 6)
    }

    pub fn try_write(&self) -> Result<Vec<u8>, Error> {
        let encode = |mesh: &SampleMesh| EncodedMesh {
            mesh: mesh.mesh.clone(),
            groups: mesh.groups.clone(),
            encoded: mesh.clusters.iter().map(|clusters| encode_group(clusters)).collect(),
        };
        let mut file = Cursor::new(Vec::new());
        write_file(&mut file, self.scene.clone(), self.meshes.iter().map(encode).collect(), &self.images)?;
        Ok(file.into_inner())
    }

    pub fn write(&self) -> Vec<u8> {
        self.try_write().unwrap()
    }
}

pub fn open(file: &[u8]) -> Result<Reader<Cursor<&[u8]>>, Error> {
    Reader::open(Cursor::new(file))
}

pub fn verify(file: &[u8]) -> Result<(), Error> {
    open(file)?.verify()
}

/// A binary tree of groups with two clusters each.
fn mesh(rng: &mut SmallRng, levels: u32, size: usize) -> SampleMesh {
    let (mut groups, mut clusters) = (Vec::new(), Vec::new());
    let mut unclaimed = 0..;
    for level in 0..levels {
        for _ in 0..1 << (levels - 1 - level) {
            let error = if level + 1 == levels { f32::INFINITY } else { level as f32 + 1.0 };
            let (bounds, finest_error) = (EVERYTHING, level as f32);
            groups.push(Group { bounds, lod_bounds: bounds, error, finest_error, level, ..Group::default() });
            let mut member =
                || Cluster { finer_group: (level > 0).then(|| unclaimed.next().unwrap()), ..cluster(rng, size) };
            clusters.push(vec![member(), member()]);
        }
    }
    let mesh = Mesh {
        name: format!("{levels} levels"),
        min: IVec3::splat(-LARGEST_POSITION),
        max: IVec3::splat(LARGEST_POSITION),
        bounds: EVERYTHING,
        max_vertices: size as u32,
        max_triangles: size as u32,
        source_triangles: 100,
        joint_bounds: vec![EVERYTHING; JOINTS],
        target_reach: vec![1.0; TARGETS],
        ..Mesh::default()
    };
    SampleMesh { mesh, groups, clusters }
}

/// The triangles of a sheet with this many vertices along each side.
pub fn sheet(columns: u8, rows: u8) -> Vec<[u8; 3]> {
    let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
    corners.flat_map(|a| [[a, a + 1, a + columns], [a + 1, a + columns + 1, a + columns]]).collect()
}

/// Either a shuffled sheet with holes, or a soup with repeated, degenerate and non-manifold triangles.
fn cluster(rng: &mut SmallRng, size: usize) -> Cluster {
    let [mut vertices, count] = [(); 2].map(|()| if rng.random_bool(0.3) { size } else { rng.random_range(1..=size) });
    let mut triangles: Vec<[u8; 3]>;
    if rng.random() {
        let columns = rng.random_range(2..=size / 2);
        vertices = size;
        triangles = sheet(columns as u8, (size / columns) as u8);
        triangles.shuffle(rng);
        triangles.truncate(count);
    } else {
        triangles = (0..count).map(|_| [(); 3].map(|()| rng.random_range(0..vertices) as u8)).collect();
    }

    let masked = rng.random_bool(0.3);
    let last = triangles.len() as u8 - 1;
    let chance = [0.0, 0.05, 1.0][rng.random_range(0..3)];
    let ends: Vec<u8> = (0..=last).filter(|&triangle| triangle == last || rng.random_bool(chance)).collect();
    let range = |last_triangle| MaterialRange {
        last_triangle,
        flat: rng.random(),
        material: if masked { 2 } else { rng.random_range(0..2) },
    };
    let ranges = ends.into_iter().map(range).collect();

    let attributes = rng.random_range(0..256);
    let stream = |channels| Stream {
        exponent: rng.random(),
        channels,
        values: values(rng, vertices * usize::from(channels), (1 << 26) - 1),
    };
    let mut streams: Vec<Stream> = stream_channels(attributes, TARGETS).map(stream).collect();
    for bit in [attribute::SKIN0, attribute::SKIN1].into_iter().filter(|bit| attributes & bit != 0) {
        let joints = &mut streams[stream_channels(attributes & (bit - 1), 0).count()];
        joints.exponent = 0;
        joints.values.fill_with(|| rng.random_range(0..JOINTS as i32));
    }
    Cluster {
        bounds: EVERYTHING,
        cone: Cone { axis: rng.random(), cutoff: rng.random() },
        finer_group: None,
        class: materials()[if masked { 2 } else { 0 }].raster_class(),
        triangles,
        positions: values(rng, vertices * 3, LARGEST_POSITION).chunks(3).map(IVec3::from_slice).collect(),
        ranges,
        attributes,
        streams,
    }
}

/// Constant, narrow or wide, and sometimes with repeats or with outliers at the limits.
fn values(rng: &mut SmallRng, count: usize, largest: i32) -> Vec<i32> {
    let spread = largest >> rng.random_range(0..32);
    let middle = rng.random_range(spread - largest..=largest - spread);
    let outliers = if rng.random_bool(0.3) { 0.05 } else { 0.0 };
    let value = |_| match rng.random_bool(outliers) {
        true => [-largest, largest][rng.random_range(0..2)],
        false => middle + rng.random_range(-spread..=spread),
    };
    let mut values: Vec<i32> = (0..count).map(value).collect();
    // Twelve values are whole vertices at any number of channels.
    let repeats = if rng.random() { 0.7 } else { 0.0 };
    for block in 1..count / 12 {
        if rng.random_bool(repeats) {
            let earlier = rng.random_range(0..block) * 12;
            values.copy_within(earlier..earlier + 12, block * 12);
        }
    }
    values
}

fn materials() -> Vec<Material> {
    let texture = TextureUse {
        slot: Slot::BaseColor,
        image: 1,
        sampler: Sampler::default(),
        uv_set: 1,
        transform: Affine2::IDENTITY,
    };
    vec![
        Material::default(),
        Material { name: "painted".into(), textures: vec![texture], ..Material::default() },
        Material { alpha: Alpha::Mask { cutoff: 0.5 }, double_sided: true, ..Material::default() },
    ]
}

fn scene() -> Scene {
    let channel = |property, interpolation, components: usize| Channel {
        node: 0,
        property,
        interpolation,
        times: vec![0.0, 1.0],
        values: vec![0.5; 2 * components],
    };
    let sheared = Transform::Matrix(Box::new(DAffine3::from_cols_array(&std::array::from_fn(|i| i as f64))));
    Scene {
        nodes: vec![
            Node { name: "figure".into(), mesh: Some(0), ..Node::default() },
            Node { parent: Some(0), transform: sheared, ..Node::default() },
        ],
        materials: materials(),
        cameras: vec![Camera {
            name: "eye".into(),
            node: 1,
            projection: Projection::Perspective { fov_y: 1.0, near: 0.1 },
        }],
        lights: vec![Light {
            name: "lamp".into(),
            node: 1,
            kind: LightKind::Spot { inner_angle: 0.1, outer_angle: 0.5 },
            color: Vec3::ONE,
            intensity: 10.0,
            range: Some(5.0),
        }],
        skins: vec![Skin { joints: vec![1; JOINTS], inverse_binds: vec![Mat4::IDENTITY; JOINTS] }],
        deformations: vec![Deformation { node: 0, skin: Some(0), weights: vec![0.25; TARGETS] }],
        animations: vec![Animation {
            name: "wave".into(),
            channels: vec![
                channel(Property::Rotation, Interpolation::Linear, 4),
                channel(Property::Weights, Interpolation::CubicSpline, 3 * TARGETS),
            ],
        }],
    }
}

/// One image that compresses and one that does not.
fn images(rng: &mut SmallRng) -> Vec<Image> {
    let image = |width, height, encoding, byte: &mut dyn FnMut() -> u8| {
        let info = ImageInfo { name: "picture".into(), width, height, encoding, srgb: true };
        let levels = (0..info.level_count()).map(|level| (0..info.level_bytes(level)).map(|_| byte()).collect());
        Image { levels: levels.collect(), info }
    };
    vec![image(33, 20, Encoding::Rgba8, &mut || 7), image(5, 9, Encoding::Bc7, &mut || rng.random())]
}
