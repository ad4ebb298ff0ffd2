//! The building: a round mosaic floor, terraces and an arcade. Lengths are in metres.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec3};
use meshlet_format::source::SourceMesh;

use super::pattern::{bump, ease, ridges, scatter};
use super::surface::{Rows, facets, polar, tube, turned};

pub const FLOOR_RADIUS: f32 = 22.0;
pub const TERRACES: u32 = 26;
const TREAD: f32 = 2.2;
const RISE: f32 = 0.42;
/// The radius and height of the top terrace's outer edge.
pub const RIM: [f32; 2] = [FLOOR_RADIUS + TERRACES as f32 * TREAD, TERRACES as f32 * RISE];
pub const ARCHES: u32 = 120;
pub const PEDESTAL_HEIGHT: f32 = 0.5;
pub const DAIS_HEIGHT: f32 = 1.0;
const DAIS_RADIUS: f32 = 3.0;
const COLUMN_HEIGHT: f32 = 5.0;

const SANDSTONE: Vec3 = vec3(0.62, 0.49, 0.34);
const MARBLE: Vec3 = vec3(0.76, 0.71, 0.62);
const SLATE: Vec3 = vec3(0.045, 0.06, 0.08);
const TERRACOTTA: Vec3 = vec3(0.42, 0.14, 0.07);

/// The radius and height of the middle of a terrace, from 0.
pub fn terrace(index: u32) -> [f32; 2] {
    [FLOOR_RADIUS + (index as f32 + 0.5) * TREAD, (index + 1) as f32 * RISE]
}

/// Rings of triangles, each ring half a triangle further round, so that spirals appear.
pub fn mosaic() -> SourceMesh {
    const SIDES: u32 = 72;
    const RINGS: u32 = 32;
    let corner = |ring: u32, half_steps: u32| {
        let radius = 0.9 * DAIS_RADIUS * (FLOOR_RADIUS * 1.02 / (0.9 * DAIS_RADIUS)).powf(ring as f32 / RINGS as f32);
        polar((half_steps % (2 * SIDES)) as f32 / (2 * SIDES) as f32, radius, 0.0)
    };
    facets((0..RINGS * SIDES).flat_map(|tile| {
        let (ring, side) = (tile / SIDES, tile % SIDES);
        let first = 2 * side + ring;
        let dark = if side % 6 < 2 { TERRACOTTA.lerp(SANDSTONE, 0.2) } else { SLATE.lerp(SANDSTONE, 0.55) };
        let shade = |seed| 0.85 + 0.15 * scatter(2 * tile + seed);
        [
            ([corner(ring, first), corner(ring + 1, first + 1), corner(ring, first + 2)], dark * shade(0)),
            ([corner(ring, first + 2), corner(ring + 1, first + 1), corner(ring + 1, first + 3)], MARBLE * shade(1)),
        ]
    }))
}

/// Steps of stone blocks, with a wall down their outside.
pub fn terraces() -> SourceMesh {
    let steps = (0..TERRACES)
        .rev()
        .map(terrace)
        .flat_map(|[radius, height]| [[radius - TREAD / 2.0, height], [radius - TREAD / 2.0, height - RISE]]);
    let outline: Vec<_> = [[RIM[0], 0.0], RIM].into_iter().chain(steps).collect();
    turned(ARCHES, &outline, |edge, side| {
        let riser = if edge % 2 == 0 { 0.7 } else { 1.0 };
        SANDSTONE * riser * (0.82 + 0.18 * scatter(edge as u32 * ARCHES + side))
    })
}

pub fn dais() -> SourceMesh {
    let steps = [[1.0, 0.0], [1.0, 0.2], [0.85, 0.2], [0.85, 0.4], [0.7, 0.4], [0.7, 0.6], [0.55, 0.6], [0.55, 0.9]];
    let outline: Vec<_> = steps.into_iter().chain([[0.58, 0.9], [0.58, 1.0], [0.0, 1.0]]).collect();
    let outline: Vec<_> = outline.iter().map(|[radius, height]| [radius * DAIS_RADIUS, height * DAIS_HEIGHT]).collect();
    turned(96, &outline, |_, _| SLATE)
}

/// A fluted drum between two mouldings.
pub fn pedestal() -> SourceMesh {
    tube([96, 40], Rows::Open, |at| {
        let (height, top) = ((at.y / 0.95).min(1.0), ease(0.95, 1.0, at.y));
        let moulding = 0.08 * bump(0.06, 0.12, height) + 0.06 * bump(0.93, 0.09, height);
        let flute = ridges(16.0 * at.x) * ease(0.2, 0.26, height) * ease(0.82, 0.76, height);
        let radius = (0.27 + moulding - 0.02 * flute) * (1.0 - top);
        (polar(at.x, radius, height * PEDESTAL_HEIGHT), MARBLE * (1.0 - 0.3 * flute))
    })
}

/// A column with spiral flutes.
pub fn column() -> SourceMesh {
    tube([64, 110], Rows::Open, |at| {
        let rings: f32 = [0.015, 0.055, 0.89].iter().map(|centre| bump(*centre, 0.025, at.y)).sum();
        let flute = ridges(8.0 * at.x + 14.0 * at.y) * ease(0.07, 0.1, at.y) * ease(0.87, 0.84, at.y);
        let radius = 0.4 - 0.08 * at.y + 0.1 * rings - 0.06 * flute + 0.22 * ease(0.91, 0.99, at.y);
        (polar(at.x, radius, at.y * COLUMN_HEIGHT), MARBLE * (1.0 - 0.25 * flute))
    })
}

/// An arch of wedges from a column at the origin to the next, with the wall above it.
pub fn arch() -> SourceMesh {
    const WEDGES: u32 = 13;
    const HALF_DEPTH: f32 = 0.45;
    let half_span = PI * terrace(TERRACES - 1)[0] / ARCHES as f32;
    let along = Vec2::from_angle(-TAU / ARCHES as f32 / 2.0);
    let place = |at: Vec2, depth: f32| {
        let ground = along.rotate(Vec2::new(half_span + at.x, depth));
        vec3(ground.x, COLUMN_HEIGHT + at.y, ground.y)
    };
    // The edge of one wedge, from the arch's underside out to the wall's outline.
    let joint = |index: u32| {
        let outwards = Vec2::from_angle(PI * index as f32 / WEDGES as f32);
        let outer = (outwards * 2.0 * half_span).clamp(Vec2::splat(-half_span), Vec2::new(half_span, half_span + 0.4));
        let inner = outwards * (half_span - 0.4);
        [place(inner, HALF_DEPTH), place(outer, HALF_DEPTH), place(outer, -HALF_DEPTH), place(inner, -HALF_DEPTH)]
    };
    facets((0..WEDGES).flat_map(|wedge| {
        let (from, to) = (joint(wedge), joint(wedge + 1));
        let color = if wedge % 2 == 0 { MARBLE } else { TERRACOTTA.lerp(SANDSTONE, 0.25) };
        (0..4).flat_map(move |face| {
            let next = (face + 1) % 4;
            [([from[face], from[next], to[next]], color), ([from[face], to[next], to[face]], color)]
        })
    }))
}
