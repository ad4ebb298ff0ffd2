//! Cuts through the hierarchy.

use std::collections::HashMap;

use glam::IVec3;
use meshlet_build::Options;
use meshlet_format::cluster::Cluster;
use rand::Rng;
use rand::rngs::SmallRng;

use crate::built::{Built, build, build_with, triangle_count, triangles};
use crate::shapes::{banded, joined, rng, scattered, tetrahedron, torus, unwelded};

/// The edges that are walked more often one way than the other.
pub fn open_edges(cut: &[&Cluster]) -> Vec<[IVec3; 2]> {
    let mut balance = HashMap::new();
    for [a, b, c] in cut.iter().flat_map(|cluster| triangles(cluster)) {
        for (from, to) in [(a, b), (b, c), (c, a)].map(|(from, to)| (from.to_array(), to.to_array())) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.into_iter().filter(|entry| entry.1 != 0).map(|((from, to), _)| [from.into(), to.into()]).collect()
}

pub fn is_closed(cut: &[&Cluster]) -> bool {
    !cut.is_empty() && open_edges(cut).is_empty()
}

/// Eight cuts that grow coarser, and the root.
pub fn random_cuts<'a>(built: &'a Built, rng: &mut SmallRng) -> Vec<Vec<&'a Cluster>> {
    let cut = |round: u32| {
        // A group whose replacement is refused forces the same on every group made from it.
        let mut open = Vec::new();
        for (group, clusters) in built.0.groups.iter().zip(&built.0.packed) {
            let forced = clusters.iter().any(|cluster| cluster.finer_group.is_some_and(|finer| open[finer as usize]));
            open.push(forced || group.error.is_infinite() || group.level >= round && rng.random_bool(0.2));
        }
        built.cut(|index| open[index])
    };
    [0, 0, 1, 1, 2, 3, 4, 6].into_iter().map(cut).chain([built.root()]).collect()
}

#[test]
fn random_cuts_of_closed_meshes_stay_closed() {
    let small = Options { max_vertices: 16, max_triangles: 12, ..Options::default() };
    let ring = torus(48, 0.05);
    let cases = [
        (torus(100, 0.05), Options::default()),
        (ring.clone(), Options { max_vertices: 64, ..Options::default() }),
        (torus(70, 0.1), small.clone()),
        (unwelded(&ring, true), Options::default()),
        (banded(&ring, 6), small.clone()),
        (joined(&ring, &scattered(&tetrahedron(), 1500, 0.02, 1)), small),
    ];
    let mut rng = rng(2);
    for (case, (source, options)) in cases.iter().enumerate() {
        let built = build_with(source, options);
        assert!(random_cuts(&built, &mut rng).iter().all(|cut| is_closed(cut)), "case {case}");
    }
}

#[test]
fn the_finest_cut_is_the_source_in_full_clusters() {
    let built = build(&torus(100, 0.05));
    let finest = built.cut_at(0.0);
    assert_eq!(triangle_count(&finest), 40_000);
    assert!(finest.len() <= 40_000 / 125, "{} clusters", finest.len());
    assert!(built.clusters().map(|(_, cluster)| cluster.triangles.len()).sum::<usize>() < 90_000);
}

#[test]
fn without_levels_every_group_is_a_root() {
    let built = build_with(&torus(48, 0.05), &Options { lod: false, ..Options::default() });
    assert!(built.0.groups.iter().all(|group| group.level == 0 && group.error.is_infinite()));
    assert_eq!(triangle_count(&built.root()), 48 * 48 * 4);
    assert!(!built.0.mesh.stalled);
}

#[test]
fn any_number_of_threads_builds_the_same() {
    let source = banded(&torus(96, 0.05), 3);
    let options = Options { max_vertices: 32, max_triangles: 32, ..Options::default() };
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| build_with(&source, &options).0)
    });
    assert!(one == five);
}
