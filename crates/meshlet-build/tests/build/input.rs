//! Bad and strange input.

use meshlet_build::{Error, Options, build_mesh};
use meshlet_format::source::{Influences, MorphTarget, Part, SourceMesh};
use rand::Rng;

use crate::built::{build, build_with, classes, triangle_count};
use crate::shapes::{joined, plain, random_vector, rng, tetrahedron, torus};

#[test]
fn broken_sources_are_refused() {
    let refusal = |spoil: fn(&mut SourceMesh)| {
        let mut source = tetrahedron();
        spoil(&mut source);
        build_mesh(source, &classes(), &Options::default(), |_| (), |_| ()).unwrap_err()
    };
    assert_eq!(refusal(|mesh| mesh.indices[5] = 4), Error::Index { index: 4, vertices: 4 });
    assert_eq!(refusal(|mesh| mesh.indices.push(0)), Error::PartsMismatch(13));
    assert_eq!(refusal(|mesh| mesh.parts[0].triangle_count = usize::MAX), Error::PartsMismatch(12));
    assert_eq!(refusal(|mesh| mesh.parts[0].material = 99), Error::Material(99));
    assert_eq!(refusal(|mesh| mesh.positions[1][2] = f32::NAN), Error::NotFinite("positions"));
    assert_eq!(refusal(|mesh| mesh.influences = vec![Influences::default(); 3]), Error::InfluenceSets(3));
    assert_eq!(
        refusal(|mesh| mesh.normals = vec![[0.0, 0.0, 1.0]]),
        Error::AttributeCount { attribute: "normals", count: 1, vertices: 4 }
    );
    assert_eq!(
        refusal(|mesh| mesh.parts = [0, 1].map(|material| Part { triangle_count: 2, material, flat: true }).into()),
        Error::SharedVertex
    );
}

#[test]
fn a_stray_vertex_keeps_every_triangle_or_is_refused() {
    let with_stray = |x| joined(&torus(32, 0.0), &plain(vec![[0.0; 3], [0.0, x, 0.0], [x, 0.0, 0.0]], vec![0, 1, 2]));
    assert_eq!(triangle_count(&build(&with_stray(1e6)).cut_at(0.0)), 32 * 32 * 4 + 1);
    for x in [1e8, 1e30] {
        let refusal = build_mesh(with_stray(x), &classes(), &Options::default(), |_| (), |_| ()).unwrap_err();
        assert_eq!(refusal, Error::Range);
    }
}

#[test]
fn limits_out_of_range_are_refused() {
    let refusal = |max_vertices, max_triangles| {
        let options = Options { max_vertices, max_triangles, ..Options::default() };
        build_mesh(tetrahedron(), &classes(), &options, |_| (), |_| ()).unwrap_err()
    };
    assert_eq!([refusal(2, 64), refusal(129, 64)], [2, 129].map(Error::VertexLimit));
    assert_eq!([refusal(64, 0), refusal(64, 129)], [0, 129].map(Error::TriangleLimit));
}

#[test]
fn a_mesh_without_a_real_triangle_has_no_groups() {
    let collapsed = plain(vec![[1.0, 2.0, 3.0]; 3], vec![0, 1, 2]);
    let line = plain(vec![[0.0; 3], [1.0; 3]], vec![0, 1, 1]);
    for source in [SourceMesh::default(), collapsed, line] {
        assert_eq!(build(&source).0.groups, []);
    }
}

#[test]
fn a_part_that_a_morph_target_unfolds_from_one_point_is_kept() {
    let mut source = torus(64, 0.0);
    let folded = vec![[0.0; 3]; source.positions.len()];
    let positions = std::mem::replace(&mut source.positions, folded);
    source.targets = vec![MorphTarget { positions, ..MorphTarget::default() }];
    let built = build(&source);
    assert_eq!(triangle_count(&built.cut_at(0.0)), 64 * 64 * 4);
    assert!(built.0.mesh.grid.step() < 1e-4);
}

#[test]
fn random_soups_build_with_any_limits() {
    for seed in 0..150 {
        let mut rng = rng(seed);
        let (vertices, triangles) = (rng.random_range(3..300), rng.random_range(1..600));
        let scale = 10f32.powi([0, 0, 0, -30, -42, 12, 37][seed as usize % 7]);
        // A coarse lattice makes equal and collinear points common.
        let lattice = [2.0, 8.0, 1e6][seed as usize % 3];
        let positions = (0..vertices).map(|_| ((random_vector(&mut rng) * lattice).round() / lattice * scale).into());
        let mut source =
            plain(positions.collect(), (0..3 * triangles).map(|_| rng.random_range(0..vertices)).collect());
        if seed % 2 == 0 {
            source.parts[0].flat = false;
            source.normals = (0..vertices).map(|_| random_vector(&mut rng).round().into()).collect();
            source.uvs[1] = (0..vertices).map(|_| (random_vector(&mut rng) * scale).truncate().into()).collect();
            source.colors = (0..vertices).map(|_| (random_vector(&mut rng) * scale).extend(1.0).into()).collect();
        }
        let options = Options {
            max_vertices: rng.random_range(3..=128),
            max_triangles: rng.random_range(1..=128),
            ..Options::default()
        };
        let built = build_with(&source, &options);
        assert!(triangle_count(&built.root()) <= triangle_count(&built.cut_at(0.0)), "seed {seed}");
    }
}

#[test]
fn thousands_of_triangles_on_one_vertex_or_one_edge_reduce() {
    let rim = (0..6000).map(|step| step as f32 / 1000.0).map(|angle| [angle.cos(), angle.sin(), 0.0]);
    let positions: Vec<_> = [[0.0; 3], [0.0, 0.0, 1.0]].into_iter().chain(rim).collect();
    let fan = (2..6000).flat_map(|at| [0, at, at + 1]).collect();
    let book = (2..6000).flat_map(|at| [0, 1, at]).collect();
    for indices in [fan, book, [0, 1, 2].repeat(6000)] {
        let built = build(&plain(positions.clone(), indices));
        assert!(!built.0.mesh.stalled, "{} triangles", triangle_count(&built.root()));
    }
}
