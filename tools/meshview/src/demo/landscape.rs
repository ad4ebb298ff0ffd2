//! The country round the theatre: wooded hills that rise to mountains.

use glam::{Vec3, vec3};
use meshlet_format::source::SourceMesh;

use super::pattern::{ease, noise, octaves};
use super::surface::{Rows, polar, tube};
use super::theatre::RIM;

const RADIUS: f32 = 2400.0;

/// The ground at a place, whose own height is ignored.
pub fn ground(place: Vec3) -> Vec3 {
    let place = place.with_y(0.0);
    let distance = place.length();
    let hills = (24.0 + 17.0 * noise(place / 70.0 + 2.0, 3)) * ease(RIM[0], 420.0, distance);
    let crags: f32 =
        (0..6).zip(octaves(place / 330.0 + 7.0)).map(|(index, it)| (0.8 - it.abs()) * 0.55f32.powi(index)).sum();
    let mountains = (150.0 + 140.0 * crags) * ease(520.0, 1700.0, distance) * ease(RADIUS, 1900.0, distance);
    place.with_y(RIM[1] - 0.2 + hills + mountains)
}

/// Its rings are further apart the further out they are. The renderer has no haze, so that is painted on.
pub fn terrain() -> SourceMesh {
    const MEADOW: Vec3 = vec3(0.13, 0.2, 0.04);
    const STRAW: Vec3 = vec3(0.34, 0.3, 0.09);
    const ROCK: Vec3 = vec3(0.17, 0.17, 0.18);
    const SNOW: Vec3 = vec3(0.95, 0.95, 0.97);
    const HAZE: Vec3 = vec3(0.3, 0.41, 0.6);
    tube([720, 130], Rows::Open, |at| {
        let inner = RIM[0] - 0.5;
        let distance = inner + (RADIUS - inner) * (1.0 - at.y).powf(1.7);
        let position = ground(polar(at.x, distance, 0.0));
        let mottle = noise(position / 35.0, 3);
        let color =
            MEADOW.lerp(STRAW, ease(-0.6, 0.9, mottle)).lerp(ROCK, ease(100.0, 190.0, position.y + 30.0 * mottle));
        let color = color.lerp(HAZE, 0.7 * ease(250.0, 1900.0, distance));
        (position, color.lerp(SNOW, ease(255.0, 280.0, position.y + 30.0 * mottle)))
    })
}

/// A cypress one unit high.
pub fn cypress() -> SourceMesh {
    const SHADE: Vec3 = vec3(0.012, 0.035, 0.018);
    const LEAF: Vec3 = vec3(0.07, 0.15, 0.04);
    tube([64, 150], Rows::Open, |at| {
        let outline = 0.27 * at.y.sqrt() * (1.0 - at.y).powf(0.8);
        let tuft = noise(polar(at.x, outline, at.y * 0.45) * 70.0, 3);
        (polar(at.x, outline * (1.0 + 0.17 * tuft), at.y), SHADE.lerp(LEAF, ease(-0.8, 1.0, tuft)))
    })
}
