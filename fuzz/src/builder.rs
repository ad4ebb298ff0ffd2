//! The builder. The input's bytes choose options, shapes and attributes.

use std::convert::Infallible;

use arbitrary::{Result, Unstructured};
use glam::{Vec3, vec3};
use meshlet_build::{Options, Workspace, build_large, build_mesh};
use meshlet_format::material::{Alpha, Material};
use meshlet_format::scene::Scene;
use meshlet_format::source::{Detail, Influences, MeshSize, MorphTarget, Part, Pieces, SourceMesh};
use meshlet_format::{EncodedMesh, Spool, encode_group};

use crate::assert_verifies;

/// Builds a mesh, whole or in pieces, and verifies the result.
pub fn build(bytes: &[u8]) -> bool {
    let opaque = Material::default();
    let masked = Material { alpha: Alpha::Mask { cutoff: 0.5 }, double_sided: true, ..Material::default() };
    let materials = vec![opaque.clone(), opaque, masked, Material { alpha: Alpha::Blend, ..Material::default() }];
    let Ok(Some(built)) = try_build(&mut Unstructured::new(bytes), &materials) else { return false };
    assert_verifies(Scene { materials, ..Scene::default() }, vec![built], &[]);
    true
}

fn try_build(input: &mut Unstructured, materials: &[Material]) -> Result<Option<EncodedMesh>> {
    let options = Options {
        max_vertices: *input.choose(&[128, 64, 17, 8, 4, 3])?,
        max_triangles: *input.choose(&[128, 64, 9, 4, 2, 1])?,
        lod: !input.ratio(1, 8)?,
        lock_borders: input.ratio(1, 4)?,
        grid_exponent: if input.ratio(1, 8)? { Some(input.arbitrary::<i8>()?.into()) } else { None },
    };
    let classes: Vec<_> = materials.iter().map(Material::raster_class).collect();
    let shapes = (0..input.int_in_range(1..=4)?).map(|_| shape(input)).collect::<Result<Vec<_>>>()?;
    if input.ratio(1, 6)? {
        let pieces = Shapes(shapes.into_iter().map(|shape| dressed(shape, input)).collect::<Result<_>>()?);
        let (spool, memory) = (Spool::new(std::env::temp_dir(), u64::MAX), input.int_in_range(1..=64)? << 14);
        let workspace = Workspace { memory, spool: &spool };
        return Ok(build_large(&pieces, &classes, &options, workspace, |_| {}).ok());
    }
    let mesh = deformed(dressed(joined(shapes), input)?, input)?;
    Ok(build_mesh(mesh, &classes, &options, encode_group, |_| {}).ok().map(Into::into))
}

/// Mostly of an ordinary size, and sometimes any float at all.
fn number(input: &mut Unstructured) -> Result<f32> {
    Ok(match input.arbitrary::<u8>()? {
        0..200 => f32::from(input.arbitrary::<i8>()?) / 32.0,
        200..240 => 2f32.powi(input.arbitrary::<i8>()?.into()),
        240..250 => *input.choose(&[f32::MAX, f32::MIN, f32::MIN_POSITIVE, 1e-45])?,
        250.. => input.arbitrary()?,
    })
}

/// A value for each vertex, from a cycle of a few.
fn values<const N: usize>(input: &mut Unstructured, count: usize) -> Result<Vec<[f32; N]>> {
    let numbers = (0..N * input.int_in_range(1..=7)?).map(|_| number(input)).collect::<Result<Vec<_>>>()?;
    Ok(numbers.as_chunks().0.iter().copied().cycle().take(count).collect())
}

fn optional<const N: usize>(input: &mut Unstructured, count: usize) -> Result<Vec<[f32; N]>> {
    if input.arbitrary::<u8>()? % 3 == 1 { values(input, count) } else { Ok(Vec::new()) }
}

/// A mesh of one part: a sheet, a torus, a fan or a soup, perhaps unwelded, and with a few corners and vertices moved.
fn shape(input: &mut Unstructured) -> Result<SourceMesh> {
    const SIDES: [u32; 8] = [1, 2, 3, 4, 5, 7, 12, 24];
    let (columns, rows) = (*input.choose(&SIDES)?, *input.choose(&SIDES)?);
    let (kind, count) = (input.int_in_range(0..=4)?, (columns + 1) * (rows + 1));
    let place = |vertex: u32| {
        let (u, v) = ((vertex % (columns + 1)) as f32 / columns as f32, (vertex / (columns + 1)) as f32 / rows as f32);
        let [(sin_u, cos_u), (sin_v, cos_v)] = [u, v].map(|turn| (turn.fract() * std::f32::consts::TAU).sin_cos());
        if kind == 0 { vec3(u, v, 0.0) } else { vec3(cos_u * (2.0 + cos_v), sin_u * (2.0 + cos_v), sin_v) }
    };
    let step: u32 = input.int_in_range(1..=50)?;
    let corners = |quad: u32| match (kind, quad / columns * (columns + 1) + quad % columns) {
        (0..=2, a) => [a, a + 1, a + columns + 2, a, a + columns + 2, a + columns + 1],
        (3, a) => [0, a, a + 1, 0, 1, a + 1],
        (_, a) => [0, 1, 2, 3, 4, 5].map(|corner| (a + corner * corner * step) % count),
    };
    let mut indices: Vec<u32> = (0..columns * rows).flat_map(corners).collect();
    let [scale, offset] = [optional::<3>(input, 1)?, optional(input, 1)?].map(|it| it.first().map(|&it| it.into()));
    let moved = |vertex| (place(vertex) * scale.unwrap_or(Vec3::ONE) + offset.unwrap_or_default()).into();
    let mut positions: Vec<[f32; 3]> = (0..count).map(moved).collect();

    for _ in 0..input.int_in_range(0..=3)? {
        let (corner, vertex) = (input.choose_index(indices.len())?, input.choose_index(positions.len())?);
        match input.arbitrary()? {
            true => indices[corner] = vertex as u32,
            false => positions[vertex][corner % 3] = number(input)?,
        }
    }
    if kind == 2 {
        positions = indices.iter().map(|&index| positions[index as usize]).collect();
        indices = (0..positions.len() as u32).collect();
    }
    let part = Part { triangle_count: indices.len() / 3, material: input.int_in_range(0..=3)?, flat: true };
    Ok(SourceMesh { indices, positions, parts: vec![part], ..SourceMesh::default() })
}

fn joined(shapes: Vec<SourceMesh>) -> SourceMesh {
    let append = |mut all: SourceMesh, shape: SourceMesh| {
        let first = all.positions.len() as u32;
        all.indices.extend(shape.indices.into_iter().map(|index| first + index));
        all.parts.extend(shape.parts);
        all.positions.extend(shape.positions);
        all
    };
    shapes.into_iter().fold(SourceMesh::default(), append)
}

/// Adds the attributes of a rigid mesh.
fn dressed(mut mesh: SourceMesh, input: &mut Unstructured) -> Result<SourceMesh> {
    let count = mesh.positions.len();
    mesh.normals = optional(input, count)?;
    mesh.tangents = optional(input, count)?;
    mesh.colors = optional(input, count)?;
    mesh.uvs = [optional(input, count)?, optional(input, count)?];
    if input.arbitrary()? {
        mesh.normals.iter_mut().for_each(|normal| *normal = Vec3::from(*normal).normalize_or(Vec3::Z).into());
        mesh.uvs[0] = mesh.positions.iter().map(|&[x, y, _]| [x, y]).collect();
    }
    mesh.uv_texels = [number(input)? * 1024.0, number(input)?];
    for part in &mut mesh.parts {
        part.flat = input.ratio(1, 4)?;
    }
    Ok(mesh)
}

fn deformed(mut mesh: SourceMesh, input: &mut Unstructured) -> Result<SourceMesh> {
    let count = mesh.positions.len();
    for _ in 0..*input.choose(&[0, 0, 0, 1, 2])? {
        let joints = values::<4>(input, count)?.iter().map(|joints| joints.map(|joint| (joint as u8).into())).collect();
        mesh.influences.push(Influences { joints, weights: values(input, count)? });
    }
    for _ in 0..*input.choose(&[0, 0, 0, 1, 3])? {
        let (positions, normals) = (optional(input, count)?, optional(input, count)?);
        mesh.targets.push(MorphTarget { positions, normals, tangents: optional(input, count)? });
    }
    Ok(mesh)
}

struct Shapes(Vec<SourceMesh>);

impl Pieces for Shapes {
    type Error = Infallible;

    fn sizes(&self) -> Vec<MeshSize> {
        let size = |mesh: &SourceMesh| MeshSize {
            triangles: mesh.indices.len() as u64 / 3,
            vertices: mesh.positions.len() as u64,
            vertex_bytes: 72,
            scratch_bytes: 0,
        };
        self.0.iter().map(size).collect()
    }

    fn read(&self, piece: usize, _: Detail) -> Result<SourceMesh, Infallible> {
        Ok(self.0[piece].clone())
    }
}
