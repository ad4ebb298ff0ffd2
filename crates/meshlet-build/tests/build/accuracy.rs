//! What quantization and simplification promise.

use std::collections::HashSet;

use glam::{Vec2, Vec3, Vec4};
use meshlet_format::cluster::{Cluster, attribute};
use meshlet_format::source::{Influences, MorphTarget, SourceMesh};
use rand::Rng;

use crate::built::{Built, build, triangle_count, triangles, value};
use crate::shapes::{joined, random_vector, rng, scattered, sheet, tetrahedron, torus};

/// Each vertex of the finest cut, with the source vertex that is nearest to it in position.
fn with_sources<'a>(built: &'a Built, source: &SourceMesh) -> Vec<(&'a Cluster, usize, usize)> {
    let nearest = |place: Vec3| {
        let distance = |index: &usize| Vec3::from(source.positions[*index]).distance_squared(place).to_bits();
        (0..source.positions.len()).min_by_key(distance).unwrap()
    };
    let vertices = built.cut_at(0.0).into_iter().flat_map(|c| (0..c.positions.len()).map(move |vertex| (c, vertex)));
    vertices.map(|(cluster, vertex)| (cluster, vertex, nearest(built.place(cluster.positions[vertex])))).collect()
}

fn normal(cluster: &Cluster, vertex: usize) -> Vec3 {
    let image = Vec2::from(value(cluster, 0, vertex));
    let z = 1.0 - image.abs().element_sum();
    (image + image.signum() * z.min(0.0)).extend(z).normalize()
}

#[test]
fn every_attribute_stays_within_its_bound() {
    let mut rng = rng(4);
    let mut source = sheet(60, 60, |uv| (uv * 3.0 + 100.0).extend((uv.x * 9.0).sin() * 0.1));
    let count = source.positions.len();
    let mut vectors = || (0..count).map(|_| random_vector(&mut rng)).collect::<Vec<_>>().into_iter();
    source.normals = vectors().map(|v| v.normalize().into()).collect();
    source.uvs[1] = vectors().map(|v| (v.truncate() * 5.0).into()).collect();
    source.uv_texels = [1000.0, 300.0];
    source.tangents = vectors().map(|v| v.normalize().extend(v.x.signum()).into()).collect();
    source.colors = vectors().map(|v| v.abs().extend(0.5).into()).collect();
    source.targets = vec![MorphTarget { positions: vectors().map(Into::into).collect(), ..MorphTarget::default() }];
    let weights = vectors().map(|v| (v.abs() / v.abs().element_sum()).extend(0.0).into()).collect();
    let joints = (0..count).map(|_| [0, 1, rng.random_range(3..9), 0]).collect();
    source.influences = vec![Influences { joints, weights }];

    let built = build(&source);
    let (step, mesh) = (built.0.mesh.grid.step() as f32, &built.0.mesh);
    assert!(mesh.joint_bounds.len() == 9 && mesh.joint_bounds[2].radius < 0.0);
    for (cluster, vertex, index) in with_sources(&built, &source) {
        assert_eq!(cluster.attributes, !attribute::SKIN1 & 255);
        assert!(built.place(cluster.positions[vertex]).distance(source.positions[index].into()) <= 3.0 / 32768.0);
        assert!(normal(cluster, vertex).angle_between(source.normals[index].into()) < 1f32.to_radians());
        for set in 0..2 {
            let moved = Vec2::from(value(cluster, 1 + set, vertex)).distance(source.uvs[set][index].into());
            assert!(moved * source.uv_texels[set] <= 0.25);
        }
        let (tangent, expected) = (Vec4::from(value(cluster, 3, vertex)), Vec4::from(source.tangents[index]));
        assert!(tangent.w == expected.w && tangent.truncate().angle_between(expected.truncate()) < 1f32.to_radians());
        assert!(Vec4::from(value(cluster, 4, vertex)).abs_diff_eq(source.colors[index].into(), 0.0005));
        let (joints, weights) = (value::<4>(cluster, 5, vertex), Vec4::from(value(cluster, 6, vertex)));
        assert!(weights.element_sum() == 1.0 && weights.abs_diff_eq(source.influences[0].weights[index].into(), 0.001));
        for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
            assert_eq!(joints[slot], f32::from(source.influences[0].joints[index][slot]));
            let sphere = mesh.joint_bounds[joints[slot] as usize];
            assert!(sphere.center.distance(cluster.positions[vertex].as_vec3()) <= sphere.radius);
        }
        let offset = Vec3::from(value(cluster, 7, vertex));
        assert!((offset * step).distance(source.targets[0].positions[index].into()) <= step);
        assert!(offset.length() <= mesh.target_reach[0]);
    }
}

#[test]
fn short_edges_make_the_grid_finer() {
    let source = sheet(3000, 1, |uv| Vec3::new(uv.x, uv.y / 3000.0, uv.x / 7.0));
    let built = build(&source);
    for (cluster, vertex, index) in with_sources(&built, &source) {
        assert!(built.place(cluster.positions[vertex]).distance(source.positions[index].into()) <= 1.0 / 3000.0 / 16.0);
    }
}

#[test]
fn a_small_part_of_a_large_model_survives() {
    let screw = scattered(&torus(4, 0.0), 1, 1e-5, 5);
    let source = joined(&torus(64, 0.0), &screw);
    assert_eq!(triangle_count(&build(&source).cut_at(0.0)), source.indices.len() / 3);
}

#[test]
fn surfaces_a_hair_apart_stay_apart() {
    let layer = |side, margin: f32, height| sheet(side, side, |uv| (margin + uv * (1.0 - 2.0 * margin)).extend(height));
    let decal = joined(&layer(1, 0.0, 0.0), &layer(1, 0.3, 3e-6));
    let lining = joined(&layer(80, 0.0, 0.0), &layer(80, 0.0, 3e-6));
    for source in [decal, lining] {
        let built = build(&source);
        let heights: HashSet<_> =
            built.cut_at(0.0).iter().flat_map(|cluster| &cluster.positions).map(|at| at.z).collect();
        assert_eq!(heights.len(), 2);
    }
}

#[test]
fn flat_parts_store_no_normals_and_stay_welded() {
    let mut source = torus(16, 0.0);
    (source.parts[0].flat, source.uvs[0]) = (true, Vec::new());
    for (_, cluster) in build(&source).clusters() {
        assert!(cluster.attributes == 0 && cluster.ranges.iter().all(|range| range.flat));
        assert!(cluster.positions.len() <= cluster.triangles.len() + 2);
    }
    assert_eq!(build(&tetrahedron()).root()[0].positions.len(), 4);
}

/// How far the cut for an error lies from a torus without bumps.
pub fn distance_from_ring(built: &Built, error: f32) -> f32 {
    let mut worst = 0f32;
    for [a, b, c] in built.cut_at(error).into_iter().flat_map(triangles).map(|t| t.map(|at| built.place(at))) {
        for place in [a, (a + b) / 2.0, (b + c) / 2.0, (a + b + c) / 3.0] {
            worst = worst.max((Vec2::new(place.truncate().length() - 1.0, place.z).length() - 0.4).abs());
        }
    }
    worst
}

#[test]
fn a_cut_lies_within_its_error_of_the_surface() {
    let mut source = torus(100, 0.0);
    source.uvs[0].clear();
    let built = build(&source);
    for error in [0.001, 0.004, 0.016, 0.064] {
        let worst = distance_from_ring(&built, error);
        assert!((0.25..1.5).contains(&(worst / error)), "{worst} at an error of {error}");
    }
}

#[test]
fn textures_slide_no_further_than_the_error() {
    let warp = |at: Vec2| at + 0.03 * Vec2::new((at.y * 12.0).sin(), (at.x * 9.0).sin());
    let mut source = sheet(100, 100, |uv| uv.extend(0.0));
    source.uvs[0].iter_mut().for_each(|uv| *uv = warp(Vec2::from(*uv)).into());
    let built = build(&source);
    let cut = built.cut_at(0.003);
    assert!(triangle_count(&cut) < 2000);
    for cluster in cut {
        for triangle in cluster.triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let place: Vec3 = triangle.iter().map(|&corner| built.place(cluster.positions[corner]) / 3.0).sum();
            let uv: Vec2 = triangle.iter().map(|&corner| Vec2::from(value(cluster, 1, corner)) / 3.0).sum();
            assert!(uv.distance(warp(place.truncate())) < 0.0045);
        }
    }
}
