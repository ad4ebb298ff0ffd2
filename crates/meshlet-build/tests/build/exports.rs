//! The kinds of mesh that stall a simplifier, or that it spoils.

use glam::{Vec2, Vec3};
use meshlet_format::source::{Influences, SourceMesh};

use crate::built::{Built, build, triangle_count, value};
use crate::shapes::{banded, joined, scattered, sheet, tetrahedron, torus, unwelded};

fn build_to_a_small_root(source: &SourceMesh) -> Built {
    let built = build(source);
    let root = triangle_count(&built.root());
    assert!((1..=16).contains(&root) && !built.0.mesh.stalled, "{root} triangles");
    built
}

/// The error is a pixel when the ring is 140 pixels wide.
fn assert_ring_reduces(source: &SourceMesh) {
    let triangles = triangle_count(&build_to_a_small_root(source).cut_at(0.02));
    assert!(triangles <= 1024, "{triangles} triangles");
}

#[test]
fn seamed_and_unwelded_meshes_reduce() {
    assert_ring_reduces(&torus(64, 0.0));
    assert_ring_reduces(&unwelded(&torus(64, 0.0), false));
}

#[test]
fn flat_shaded_meshes_reduce() {
    assert_ring_reduces(&unwelded(&torus(64, 0.0), true));
}

#[test]
fn a_chart_for_every_triangle_reduces() {
    let mut source = unwelded(&torus(32, 0.0), false);
    for (corner, uv) in source.uvs[0].iter_mut().enumerate() {
        uv[0] += (corner / 3) as f32 * 0.37 % 1.0;
    }
    build_to_a_small_root(&source);
}

#[test]
fn materials_keep_their_share_of_a_surface() {
    let built = build_to_a_small_root(&banded(&torus(64, 0.0), 2));
    let share = |error| {
        let cut = built.cut_at(error);
        built.area(&cut.iter().copied().filter(|cluster| cluster.class.double_sided).collect::<Vec<_>>())
            / built.area(&cut)
    };
    assert!((share(0.03) - share(0.0)).abs() < 0.02);
}

#[test]
fn non_manifold_edges_reduce() {
    let floor = sheet(64, 64, |uv| uv.extend(0.0));
    let wall = sheet(64, 32, |uv| Vec3::new(uv.x, 0.5, uv.y));
    let built = build_to_a_small_root(&joined(&floor, &wall));
    assert!((built.area(&built.cut_at(0.01)) - 2.0).abs() < 0.05);
    assert!(triangle_count(&built.cut_at(0.01)) <= 32);
}

#[test]
fn leaves_blades_and_pebbles_reduce_and_keep_their_coverage() {
    let leaf = sheet(1, 1, |uv| uv.extend(0.0));
    let blade = sheet(1, 3, |uv| Vec3::new(uv.x * 0.1, uv.y * 4.0, uv.y * uv.y));
    for (name, part) in [("leaf", leaf), ("blade", blade), ("pebble", tetrahedron())] {
        let built = build_to_a_small_root(&scattered(&part, 3000, 0.02, 3));
        let (area, triangles) = (built.area(&built.cut_at(0.0)), triangle_count(&built.cut_at(0.0)));
        let mut errors = (0..).map(|step| 0.001 * 1.2f32.powi(step));
        let coarse = errors.find(|&error| triangle_count(&built.cut_at(error)) < triangles / 16).unwrap();
        let kept = built.area(&built.cut_at(coarse)) / area;
        assert!((0.75..1.25).contains(&kept), "{name}: {kept} of the area at an error of {coarse}");
    }
}

#[test]
fn a_long_thin_spike_keeps_its_length() {
    let spike = sheet(6, 200, |uv| {
        (Vec2::from_angle(uv.x.fract() * std::f32::consts::TAU) * 0.004 * (1.001 - uv.y)).extend(0.4 + 2.0 * uv.y)
    });
    let built = build(&joined(&torus(32, 0.0), &spike));
    let cut = built.cut_at(0.01);
    let top = cut.iter().flat_map(|cluster| &cluster.positions).map(|&at| built.place(at).z).fold(0.0, f32::max);
    assert!(top > 2.35, "{top}");
}

#[test]
fn a_flat_skinned_sheet_keeps_the_vertices_of_its_joint() {
    let bend = |x: f32| ((x - 0.45) * 10.0).clamp(0.0, 1.0);
    let mut source = sheet(80, 40, |uv| uv.extend(0.0));
    let weights = source.positions.iter().map(|&[x, _, _]| [1.0 - bend(x), bend(x), 0.0, 0.0]).collect();
    source.influences = vec![Influences { joints: vec![[0, 1, 0, 0]; source.positions.len()], weights }];
    let built = build_to_a_small_root(&source);
    let cut = built.cut_at(0.005);
    assert!(triangle_count(&cut) < 400);
    for cluster in cut {
        for triangle in cluster.triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let x = triangle.map(|corner| built.place(cluster.positions[corner]).x).iter().sum::<f32>() / 3.0;
            let weight = triangle.map(|corner| value::<2>(cluster, 3, corner)[1]).iter().sum::<f32>() / 3.0;
            assert!((weight - bend(x)).abs() < 0.1, "{weight} at {x}");
        }
    }
}
