//! Meshes that are built apart and must meet.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use meshlet_build::{Error, Options, build_meshlets};
use meshlet_format::source::SourceMesh;

use crate::built::{Built, build_with, triangle_count};
use crate::cuts::{open_edges, random_cuts};
use crate::large::Split;
use crate::shapes::{rng, sheet};

/// A square of hills with 128 cells a side, whose left edge is at `x`.
fn tile(x: f32) -> SourceMesh {
    sheet(128, 128, |uv| {
        let at = uv + Vec2::X * x;
        at.extend((at.x * 5.0).sin() * (at.y * 7.0).cos() * 0.1 + at.x)
    })
}

/// For some cuts, the open edges at an X of one, in the source's space and without their direction.
fn shared_edges(built: &Built) -> Vec<BTreeSet<[[u32; 3]; 2]>> {
    let on_border = |cut: &Vec<_>| {
        let edges = open_edges(cut).into_iter().map(|edge| edge.map(|end| built.place(end)));
        let bits = |end: Vec3| end.to_array().map(f32::to_bits);
        let edges = edges.filter(|[a, b]| a.x == 1.0 && b.x == 1.0);
        edges.map(|[a, b]| [bits(a).min(bits(b)), bits(a).max(bits(b))]).collect()
    };
    random_cuts(built, &mut rng(1)).iter().map(on_border).collect()
}

#[test]
fn locked_tiles_on_one_grid_meet_on_every_level() {
    let options = Options { lock_borders: true, grid_exponent: Some(-13), ..Options::default() };
    let tiles = [build_with(&tile(0.0), &options), Split::new(&tile(1.0)).build(&options)];
    let borders: Vec<_> = tiles.iter().flat_map(shared_edges).collect();
    assert!(borders.iter().all(|border| border.len() == 128 && *border == borders[0]));
    for built in &tiles {
        assert!(built.0.mesh.grid.exponent == -13 && !built.0.mesh.stalled);
        assert!(triangle_count(&built.root()) < 2 * 512, "{} in the root", triangle_count(&built.root()));
    }
    let unlocked = build_with(&tile(0.0), &Options { lock_borders: false, ..options });
    assert!(shared_edges(&unlocked).iter().any(|border| *border != borders[0]));
}

#[test]
fn a_grid_that_the_mesh_overflows_is_refused() {
    let source = tile(0.0);
    for exponent in [-40, i32::MIN, i32::MAX] {
        let options = Options { grid_exponent: Some(exponent), ..Options::default() };
        assert_eq!(build_meshlets(&source.positions, &source.indices, &options), Err(Error::Grid(exponent)));
    }
}
