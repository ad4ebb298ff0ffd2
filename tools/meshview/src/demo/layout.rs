//! Where everything stands.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use meshlet_format::scene::{Node, Transform};

use super::landscape::ground;
use super::pattern::{GOLDEN, noise, scatter};
use super::pieces::Piece;
use super::surface::polar;
use super::theatre::{ARCHES, DAIS_HEIGHT, PEDESTAL_HEIGHT, RIM, TERRACES, terrace};

const SCULPTURES: [Piece; 6] = [Piece::Vase, Piece::Ammonite, Piece::Cone, Piece::Knot, Piece::Flame, Piece::Star];

pub fn nodes() -> Vec<Node> {
    let unique =
        [Piece::Mosaic, Piece::Terraces, Piece::Dais, Piece::Terrain].map(|it| place(it, Vec3::ZERO, 0.0, 1.0));
    let centrepiece = place(Piece::Knot, Vec3::Y * DAIS_HEIGHT, 0.0, 7.0);
    unique.into_iter().chain([centrepiece]).chain(circle()).chain(audience()).chain(arcade()).chain(woods()).collect()
}

/// Large sculptures round the centrepiece.
fn circle() -> impl Iterator<Item = Node> {
    const COUNT: usize = 10;
    const CIRCLE: [Piece; COUNT] = {
        use Piece::*;
        [Vase, Ammonite, Flame, Cone, Vase, Ammonite, Star, Vase, Cone, Flame]
    };
    (0..COUNT).flat_map(|index| {
        let turns = (index as f32 + 0.75) / COUNT as f32;
        exhibit(CIRCLE[index], polar(turns, 8.0, 0.0), 0.0, 1.9)
    })
}

/// Sculptures on every terrace, facing the centre, in bands of one kind that spiral outwards.
fn audience() -> impl Iterator<Item = Node> {
    const SPACING: f32 = 1.4;
    const BANDS: f32 = 36.0;
    (0..TERRACES - 1).flat_map(|row| {
        let [radius, height] = terrace(row);
        let count = (TAU * radius / SPACING) as u32;
        (0..count).flat_map(move |seat| {
            let turns = (seat as f32 + row as f32 * GOLDEN) / count as f32;
            let band = (turns * BANDS + row as f32 * 0.16) as usize;
            exhibit(SCULPTURES[band % SCULPTURES.len()], polar(turns, radius, height), turns + 0.5, 1.0)
        })
    })
}

fn arcade() -> impl Iterator<Item = Node> {
    let [radius, height] = terrace(TERRACES - 1);
    (0..ARCHES).flat_map(move |index| {
        let turns = index as f32 / ARCHES as f32;
        [Piece::Column, Piece::Arch].map(|piece| place(piece, polar(turns, radius, height), turns, 1.0))
    })
}

/// Trees on a sunflower's spiral, but for the clearings.
fn woods() -> impl Iterator<Item = Node> {
    const SITES: u32 = 24_000;
    const DEPTH: f32 = 720.0;
    (0..SITES).filter_map(|site| {
        let distance = RIM[0] + 14.0 + DEPTH * (site as f32 / SITES as f32).powf(0.6);
        let root = ground(polar(site as f32 * GOLDEN, distance + 8.0 * scatter(2 * site), 0.0));
        let height = 8.0 + 7.0 * scatter(2 * site + 1);
        (noise(root / 30.0, 2) > 0.1).then(|| place(Piece::Cypress, root - Vec3::Y, scatter(site), height))
    })
}

/// A sculpture on a pedestal.
fn exhibit(piece: Piece, at: Vec3, turns: f32, scale: f32) -> [Node; 2] {
    [place(Piece::Pedestal, at, turns, scale), place(piece, at + Vec3::Y * PEDESTAL_HEIGHT * scale, turns, scale * 1.1)]
}

fn place(piece: Piece, at: Vec3, turns: f32, scale: f32) -> Node {
    let (rotation, scale) = (Quat::from_rotation_y(turns * TAU), Vec3::splat(scale));
    let transform = Transform::Parts { translation: at.as_dvec3(), rotation, scale };
    Node { mesh: Some(piece as u32), transform, ..Node::default() }
}
