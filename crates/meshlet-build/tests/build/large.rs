//! Meshes that are built in chunks.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec3, Vec3};
use meshlet_build::{Error, LargeError, Options, Workspace, build_large};
use meshlet_format::cluster::attribute;
use meshlet_format::source::{Detail, MeshSize, MorphTarget, Part, Pieces, SourceMesh};
use meshlet_format::{EncodedMesh, Spool};
use rand::seq::SliceRandom;

use crate::accuracy::distance_from_ring;
use crate::built::{Built, build, classes, triangle_count, triangles};
use crate::cuts::{is_closed, random_cuts};
use crate::files::decoded;
use crate::shapes::{banded, joined, plain, random_vector, rng, scattered, sheet, tetrahedron, torus};

/// Makes eight chunks, joined in two stages, of a textured mesh of 120,000 triangles.
const MEMORY: u64 = 2 << 20;

pub struct Split(pub Vec<SourceMesh>);

impl Split {
    pub fn new(mesh: &SourceMesh) -> Self {
        let (mut pieces, mut rest) = (Vec::new(), &mesh.indices[..]);
        for &part in &mesh.parts {
            for run in rest.split_off(..3 * part.triangle_count).unwrap().chunks(3 * 3000) {
                let (mut numbers, mut used) = (HashMap::new(), Vec::new());
                let mut number = |index: u32| {
                    *numbers.entry(index).or_insert_with(|| {
                        used.push(index as usize);
                        used.len() as u32 - 1
                    })
                };
                pieces.push(SourceMesh {
                    indices: run.iter().map(|&index| number(index)).collect(),
                    parts: vec![Part { triangle_count: run.len() / 3, ..part }],
                    positions: select(&mesh.positions, &used),
                    normals: select(&mesh.normals, &used),
                    uvs: mesh.uvs.each_ref().map(|uvs| select(uvs, &used)),
                    uv_texels: mesh.uv_texels,
                    tangents: select(&mesh.tangents, &used),
                    ..SourceMesh::default()
                });
            }
        }
        Self(pieces)
    }

    fn try_build(&self, options: &Options, memory: u64) -> Result<EncodedMesh, LargeError<Infallible>> {
        let (spool, reported) = (Spool::new(std::env::temp_dir(), 100_000), AtomicU64::new(0));
        let workspace = Workspace { memory, spool: &spool };
        let built =
            build_large(self, &classes(), options, workspace, |n| _ = reported.fetch_add(n, Ordering::Relaxed))?;
        let triangles = self.0.iter().map(|piece| piece.indices.len() as u64 / 3).sum();
        assert_eq!([reported.into_inner(), built.mesh.source_triangles], [triangles; 2]);
        Ok(built)
    }

    pub fn build(&self, options: &Options) -> Built {
        let built = decoded(self.try_build(options, MEMORY).unwrap());
        built.check(options);
        built
    }
}

fn select<T: Copy>(values: &[T], used: &[usize]) -> Vec<T> {
    used.iter().filter_map(|&index| values.get(index).copied()).collect()
}

impl Pieces for Split {
    type Error = Infallible;

    fn sizes(&self) -> Vec<MeshSize> {
        let size = |piece: &SourceMesh| MeshSize {
            triangles: piece.indices.len() as u64 / 3,
            vertices: piece.positions.len() as u64,
            vertex_bytes: if piece.normals.is_empty() { 12 } else { 32 },
            scratch_bytes: 0,
        };
        self.0.iter().map(size).collect()
    }

    fn read(&self, piece: usize, _: Detail) -> Result<SourceMesh, Infallible> {
        Ok(self.0[piece].clone())
    }
}

#[test]
fn random_cuts_stay_closed_across_chunks() {
    let (ring, mut rng) = (torus(120, 0.05), rng(7));
    let mut shuffled = plain(ring.positions.clone(), ring.indices.clone());
    shuffled.indices.as_chunks_mut::<3>().0.shuffle(&mut rng);
    let mut with_tangents = ring.clone();
    with_tangents.tangents =
        ring.normals.iter().map(|&n| Vec3::from(n).any_orthonormal_vector().extend(1.0).into()).collect();
    let heap = joined(&ring, &scattered(&tetrahedron(), 5000, 0.01, 1));
    for (case, source) in [with_tangents, shuffled, banded(&torus(90, 0.05), 6), heap].iter().enumerate() {
        let built = Split::new(source).build(&Options::default());
        assert_eq!(triangle_count(&built.cut_at(0.0)), source.indices.len() / 3, "case {case}");
        assert!(triangle_count(&built.root()) <= 32 && !built.0.mesh.stalled, "case {case}");
        assert!(random_cuts(&built, &mut rng).iter().all(|cut| is_closed(cut)), "case {case}");
    }
}

#[test]
fn chunks_cost_no_accuracy_and_few_triangles() {
    let source = torus(176, 0.0);
    let (whole, chunked) = (build(&source), Split::new(&source).build(&Options::default()));
    assert!(chunked.0.groups.len() != whole.0.groups.len() && chunked.0.mesh.grid == whole.0.mesh.grid);
    let finest = |built: &Built| -> HashSet<_> {
        let from_least = |[a, b, c]: [[i32; 3]; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
        built.cut_at(0.0).into_iter().flat_map(triangles).map(|corners| from_least(corners.map(Into::into))).collect()
    };
    assert!(finest(&chunked) == finest(&whole));
    for error in [0.0005, 0.002, 0.008, 0.032] {
        let [ours, theirs] = [&chunked, &whole].map(|built| triangle_count(&built.cut_at(error)));
        assert!(distance_from_ring(&chunked, error) < 1.5 * error, "at an error of {error}");
        assert!(ours < theirs * 5 / 4, "{ours} triangles against {theirs} at an error of {error}");
    }
}

#[test]
fn any_number_of_threads_builds_the_same_chunks() {
    let source = Split::new(&torus(120, 0.05));
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| source.try_build(&Options::default(), MEMORY).unwrap())
    });
    assert!((one.mesh, one.groups, one.encoded) == (five.mesh, five.groups, five.encoded));
}

#[test]
fn pieces_may_differ_in_their_attributes() {
    let smooth = sheet(120, 120, |uv| uv.extend(0.0));
    let bare = sheet(120, 120, |uv| uv.extend(0.0) + Vec3::X);
    let mut pieces = Split::new(&smooth);
    pieces.0.extend(Split::new(&plain(bare.positions, bare.indices)).0);
    let built = pieces.build(&Options::default());
    assert!((built.area(&built.root()) - 2.0).abs() < 0.01);
    for cluster in built.cut_at(0.0) {
        let is_smooth = cluster.ranges.iter().any(|range| !range.flat);
        assert_eq!(cluster.attributes, attribute::UV0 | if is_smooth { attribute::NORMAL } else { 0 });
        let xs = || cluster.positions.iter().map(|&at| built.place(at).x);
        assert!(if is_smooth { xs().any(|x| x < 1.0) } else { xs().all(|x| x >= 1.0) });
    }
}

#[test]
fn a_piece_for_each_triangle_makes_one_mesh() {
    let ring = torus(100, 0.0);
    let piece = |corners: &[u32]| plain(corners.iter().map(|&at| ring.positions[at as usize]).collect(), vec![0, 1, 2]);
    let pieces = Split(ring.indices.chunks(3).map(piece).collect());
    let built = decoded(pieces.try_build(&Options::default(), 64 << 20).unwrap());
    assert!(triangle_count(&built.cut_at(0.0)) == pieces.0.len() && is_closed(&built.root()));
}

#[test]
fn a_lining_stays_apart_and_levels_are_optional() {
    let layer = |height| sheet(140, 140, |uv| uv.extend(height));
    let built = Split::new(&joined(&layer(0.0), &layer(3e-6))).build(&Options { lod: false, ..Options::default() });
    let heights: HashSet<_> =
        built.root().iter().flat_map(|cluster| &cluster.positions).map(|at: &IVec3| at.z).collect();
    assert_eq!((heights.len(), triangle_count(&built.root())), (2, 4 * 140 * 140));
}

#[test]
fn what_cannot_be_built_in_chunks_is_an_error() {
    let (options, mut rng) = (Options::default(), rng(3));
    let mut ring = Split::new(&torus(40, 0.0));
    assert!(matches!(ring.try_build(&options, 50_000), Err(LargeError::Memory { needed: 50_001.. })));
    ring.0[1].targets.push(MorphTarget::default());
    assert!(matches!(ring.try_build(&options, MEMORY), Err(LargeError::Mesh(Error::Deforms))));
    // Every one of these triangles crosses the whole mesh.
    let tangle = plain((0..150_000).map(|_| random_vector(&mut rng).into()).collect(), (0..150_000).collect());
    assert!(matches!(Split::new(&tangle).try_build(&options, MEMORY), Err(LargeError::Memory { .. })));
    assert!(Split(Vec::new()).try_build(&options, MEMORY).unwrap().groups.is_empty());
}
