//! Makes finished clusters: orders the triangles, bounds them and quantizes the attributes.

use glam::{Vec2, Vec3A, Vec4, Vec4Swizzles};
use meshlet_format::cluster::{Cluster, MaterialRange, Stream, attribute};

use crate::bounds;
use crate::deformation::{WEIGHT_EXPONENT, quantized_influences};
use crate::patch::Meshlet;
use crate::vertices::{Attribute, Vertices};

/// The coarsest octahedral lattice on which every normal has a point within one degree.
const NORMAL_EXPONENT: i8 = -7;
/// Turns a tangent by at most 0.8 degrees.
const TANGENT_EXPONENT: i8 = -6;
const COLOR_EXPONENT: i8 = -10;
/// For what morph targets add to normals and tangents.
const DIRECTION_OFFSET_EXPONENT: i8 = -9;
/// Stream values stay below this, with room to round.
const VALUE_LIMIT: f32 = (1 << 25) as f32;

pub(crate) fn encode(pool: &Vertices, meshlet: &Meshlet) -> Cluster {
    let (triangles, vertices) = (meshlet.triangles.to_vec(), &meshlet.vertices);
    let positions: Vec<_> = vertices.iter().map(|&[id, _]| pool.get(id).position).collect();
    let mut ranges: Vec<MaterialRange> = Vec::new();
    for (triangle, last_triangle) in triangles.iter().zip(0..) {
        let surface = pool.get(vertices[usize::from(triangle[0])][0]).surface;
        let range = MaterialRange { last_triangle, flat: surface.is_flat(), material: surface.material() };
        match ranges.last_mut() {
            Some(last) if (last.flat, last.material) == (range.flat, range.material) => *last = range,
            _ => ranges.push(range),
        }
    }
    let class = pool.classes[ranges[0].material as usize];
    let can_face_away = !class.double_sided && pool.deformation.is_rigid();
    let mut cluster = Cluster {
        bounds: bounds::round_points(&positions),
        cone: if can_face_away { bounds::cone(&positions, &triangles) } else { bounds::OPEN_CONE },
        finer_group: meshlet.finer.map(|finer| finer.group),
        class,
        triangles,
        positions,
        ranges,
        attributes: 0,
        streams: Vec::new(),
    };
    add_surface_streams(&mut cluster, pool, vertices);
    add_deformation_streams(&mut cluster, pool, vertices);
    cluster
}

fn add_surface_streams(cluster: &mut Cluster, pool: &Vertices, vertices: &[[u32; 2]]) {
    let values = |wanted: Attribute| {
        let field = pool.fields.iter().find(|field| field.attribute == wanted)?;
        Some(vertices.iter().map(|&[id, _]| pool.value(id, *field)))
    };
    let is_smooth = cluster.ranges.iter().any(|range| !range.flat);
    let mut add = |bit, stream| {
        cluster.attributes |= bit;
        cluster.streams.push(stream);
    };
    if let Some(normals) = values(Attribute::Normal).filter(|_| is_smooth) {
        let values = normals.map(|normal| octahedral(Vec3A::from_vec4(normal))).collect::<Vec<_>>().into_flattened();
        add(attribute::NORMAL, Stream { exponent: NORMAL_EXPONENT, channels: 2, values });
    }
    for (set, bit) in [attribute::UV0, attribute::UV1].into_iter().enumerate() {
        if let (Some(texels), Some(uvs)) = (pool.uv_texels[set], values(Attribute::Uv)) {
            // A step of a third of a texel moves a coordinate pair by less than a quarter.
            let exponent = -(((3.0 * texels) as u64).next_power_of_two().ilog2() as i8);
            add(bit, fixed_point(exponent, uvs.map(|uv| if set == 0 { uv.xy() } else { uv.zw() }.to_array())));
        }
    }
    if !pool.tangents.is_empty() {
        add(attribute::TANGENT, fixed_point(TANGENT_EXPONENT, vertices.iter().map(|v| pool.tangents[v[0] as usize])));
    }
    if let Some(colors) = values(Attribute::Color) {
        add(attribute::COLOR, fixed_point(COLOR_EXPONENT, colors.map(|color| color.to_array())));
    }
}

/// Whatever moves a vertex comes from its point, so that vertices on one point never part.
fn add_deformation_streams(cluster: &mut Cluster, pool: &Vertices, vertices: &[[u32; 2]]) {
    let sets = &pool.deformation.influences;
    for (set, bit) in [attribute::SKIN0, attribute::SKIN1].into_iter().enumerate().take(sets.len()) {
        let slots =
            |&[_, point]: &[u32; 2]| quantized_influences(sets, point as usize).into_iter().skip(4 * set).take(4);
        let (joints, weights) =
            vertices.iter().flat_map(slots).map(|(joint, weight)| (i32::from(joint), weight)).unzip();
        cluster.attributes |= bit;
        cluster.streams.push(Stream { exponent: 0, channels: 4, values: joints });
        cluster.streams.push(Stream { exponent: WEIGHT_EXPONENT, channels: 4, values: weights });
    }
    for target in &pool.deformation.targets {
        let stream = |exponent, offsets: &[[f32; 3]], key: usize| {
            let offset = |vertex: &[u32; 2]| offsets.get(vertex[key] as usize).copied().unwrap_or_default();
            fixed_point(exponent, vertices.iter().map(offset).map(|[x, y, z]| [x, y, z, 0.0]))
        };
        cluster.attributes |= attribute::MORPH;
        cluster.streams.extend([
            stream(0, &target.positions, 1),
            stream(DIRECTION_OFFSET_EXPONENT, &target.normals, 0),
            stream(DIRECTION_OFFSET_EXPONENT, &target.tangents, 0),
        ]);
    }
}

/// Rounds to multiples of two to the power `exponent`, or of a higher power where the values would not fit.
fn fixed_point<const N: usize>(mut exponent: i8, values: impl Iterator<Item = [f32; N]>) -> Stream {
    let values = values.collect::<Vec<_>>().into_flattened();
    let largest = values.iter().fold(0f32, |largest, value| largest.max(value.abs()));
    while exponent < i8::MAX && f64::from(largest) >= f64::from(VALUE_LIMIT) * 2f64.powi(exponent.into()) {
        exponent += 1;
    }
    let scale = 2f64.powi(-i32::from(exponent));
    let round = |value: f32| (f64::from(value) * scale + 0.5f64.copysign(value.into())) as i32;
    Stream { exponent, channels: N as u8, values: values.into_iter().map(round).collect() }
}

/// Of the four lattice points round a unit normal's image, the one that decodes nearest to it.
fn octahedral(normal: Vec3A) -> [i32; 2] {
    const ONE: f32 = (1 << -NORMAL_EXPONENT) as f32;
    // All of this is in the quadrant of positive X and Y; the signs return at the end.
    let size = normal.abs();
    let upper = Vec2::new(size.x, size.y) * (ONE / size.element_sum());
    let image = if normal.z < 0.0 { ONE - Vec2::new(upper.y, upper.x) } else { upper };
    let low = image.as_ivec2().min(glam::IVec2::splat(ONE as i32 - 1));
    let (u, v) = (Vec4::new(0.0, 1.0, 0.0, 1.0) + low.x as f32, Vec4::new(0.0, 0.0, 1.0, 1.0) + low.y as f32);
    let z = ONE - u - v;
    let (x, y) = (u + z.min(Vec4::ZERO), v + z.min(Vec4::ZERO));
    let dot = x * size.x + y * size.y + z * normal.z;
    let closeness = dot * dot / (x * x + y * y + z * z);
    let best = closeness.cmpeq(Vec4::splat(closeness.max_element())).bitmask().trailing_zeros() as i32;
    let signed = |value: i32, sign: f32| if sign < 0.0 { -value } else { value };
    [signed(low.x + (best & 1), normal.x), signed(low.y + (best >> 1 & 1), normal.y)]
}
