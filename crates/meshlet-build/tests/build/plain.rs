//! Plain slices in, plain arrays out.

use glam::{Vec2, Vec3};
use meshlet_build::{Error, Options, build_mesh, build_meshlets};
use meshlet_format::encode_group;

use crate::built::classes;
use crate::files::written;
use crate::shapes::{area_vector, plain, tetrahedron, torus};

#[test]
fn arrays_are_in_the_sources_units_and_a_file_gives_the_same() {
    let (ring, middle, options) = (torus(40, 0.0), Vec3::new(500.0, 0.0, -20.0), Options::default());
    let positions: Vec<_> = ring.positions.iter().map(|&at| (Vec3::from(at) * 10.0 + middle).to_array()).collect();
    let built = build_meshlets(&positions, &ring.indices, &options).unwrap();
    let source = built.meshlets.iter().filter(|meshlet| meshlet.error == 0.0);
    assert_eq!(source.map(|meshlet| meshlet.triangles.len() * 3).sum::<usize>(), ring.indices.len());
    let mut culled = 0;
    for meshlet in &built.meshlets {
        let points: Vec<_> = built.positions[meshlet.vertices.clone()].iter().map(|&at| Vec3::from(at)).collect();
        for &point in &points {
            let at = point - middle;
            assert!((Vec2::new(at.truncate().length() - 10.0, at.z).length() - 4.0).abs() < 0.02 + 1.5 * meshlet.error);
            assert!(point.distance(meshlet.bounds.center) <= meshlet.bounds.radius);
        }
        let (own, parents) = (meshlet.lod_bounds, meshlet.parent_bounds);
        assert!(own.center.distance(parents.center) + own.radius <= parents.radius);
        assert!(
            meshlet.error <= meshlet.parent_error && meshlet.parents.is_empty() == meshlet.parent_error.is_infinite()
        );
        for parent in meshlet.parents.iter().map(|&index| &built.meshlets[index]) {
            assert_eq!((parent.error, parent.lod_bounds), (meshlet.parent_error, parents));
        }
        let eye = middle + Vec3::Z * 90.0;
        let away = meshlet.bounds.center - eye;
        if away.dot(meshlet.cone_axis) >= meshlet.cone_cutoff * away.length() + meshlet.bounds.radius {
            let triangles =
                built.triangles[meshlet.triangles.clone()].iter().map(|t| t.map(|at| points[usize::from(at)]));
            assert!(triangles.into_iter().all(|corners| area_vector(corners).dot(corners[0] - eye) >= 0.0));
            culled += 1;
        }
    }
    assert!(culled > 0);

    let encode = |source| build_mesh(source, &classes(), &options, encode_group, |_| {}).unwrap().into();
    let mut file = written(vec![encode(tetrahedron()), encode(plain(positions, ring.indices))]);
    assert!(file.read_meshlets(1).unwrap() == built);
    assert!(file.read_meshlets(2).is_err());
}

#[test]
fn bad_slices_are_errors() {
    let build = |indices: &[u32]| build_meshlets(&[[0.0; 3]; 3], indices, &Options::default());
    assert_eq!(build(&[0, 1, 3]), Err(Error::Index { index: 3, vertices: 3 }));
    assert_eq!(build(&[0, 1]), Err(Error::PartsMismatch(2)));
    assert_eq!(build(&[]), Ok(Default::default()));
}
