//! The sculptures. Each stands on the origin and is about one unit high, with its creases darkened.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec3};
use meshlet_format::source::SourceMesh;

use super::pattern::{bump, ease, ridges, wave};
use super::surface::{Rows, polar, tube};

/// A trefoil knot of rope, whose strands are twisted from threads.
pub fn knot() -> SourceMesh {
    const GOLD: Vec3 = vec3(1.0, 0.66, 0.2);
    tube([72, 1260], Rows::Joined, |at| {
        let strand = ridges(4.0 * at.x + 30.0 * at.y);
        let thread = ridges(12.0 * at.x - 150.0 * at.y);
        let thickness = 0.05 + 0.026 * strand.powf(0.7) + 0.005 * thread * strand;
        let shade = (0.3 + 0.9 * strand.sqrt()) * (0.8 + 0.2 * thread);
        (around_knot([2.0, 3.0], [0.31, 0.15], at, thickness), GOLD * shade.min(1.0))
    })
}

/// A five-pointed knot of beads.
pub fn star() -> SourceMesh {
    const SILVER: Vec3 = vec3(0.95, 0.95, 0.97);
    tube([28, 900], Rows::Joined, |at| {
        let bead = ridges(75.0 * at.y).sqrt();
        (around_knot([2.0, 5.0], [0.33, 0.13], at, 0.028 + 0.03 * bead), SILVER * (0.3 + 0.7 * bead))
    })
}

/// A point on a tube round a curve that winds about an upright ring.
fn around_knot([laps, coils]: [f32; 2], [ring, coil]: [f32; 2], at: Vec2, thickness: f32) -> Vec3 {
    let curve = |along: f32| {
        let outwards = Vec2::from_angle(TAU * laps * along + PI / 2.0).extend(0.0);
        let (sin, cos) = (TAU * coils * along).sin_cos();
        let off_ring = outwards * cos + Vec3::Z * sin;
        (outwards * ring + off_ring * coil, off_ring)
    };
    let (centre, normal) = curve(at.y);
    let tangent = (curve(at.y + 1e-3).0 - curve(at.y - 1e-3).0).normalize();
    centre + Quat::from_axis_angle(tangent, TAU * at.x) * normal * thickness + Vec3::Y * 0.435
}

/// A ribbed and striped spiral shell.
pub fn ammonite() -> SourceMesh {
    const IVORY: Vec3 = vec3(0.92, 0.8, 0.62);
    const RUST: Vec3 = vec3(0.7, 0.13, 0.03);
    const WHORLS: f32 = 3.4;
    tube([48, 720], Rows::Open, |at| {
        // The ribs get more of the rows where they are larger.
        let along = at.y.powf(0.7);
        let size = 0.43 * (0.82 * WHORLS * (along - 1.0)).exp();
        let (sin, cos) = (TAU * at.x).sin_cos();
        let phase = 90.0 * at.y + 0.7 * cos * cos;
        let ends = ease(0.0, 0.004, at.y) * ease(1.0, 0.994, at.y).sqrt();
        let thickness = size * (0.41 + 0.05 * ridges(phase)) * ends;
        let outwards = Vec2::from_angle(TAU * WHORLS * (along - 1.0) - 0.9);
        let position = (outwards * (size + thickness * cos)).extend(-0.85 * thickness * sin) + vec3(0.0, 0.52, 0.0);
        let stripe = ease(-0.3, 0.3, wave(phase / 4.0) + 0.5 * cos);
        (position, IVORY.lerp(RUST, stripe) * (0.55 + 0.45 * ridges(phase)))
    })
}

/// An egg of scales in two families of spirals, like a pine cone.
pub fn cone() -> SourceMesh {
    const DEEP: Vec3 = vec3(0.0, 0.06, 0.08);
    const TURQUOISE: Vec3 = vec3(0.02, 0.55, 0.5);
    tube([208, 180], Rows::Open, |at| {
        let (girth, height) = (PI * at.y).sin_cos();
        let scale = (ridges(13.0 * at.x + 7.0 * at.y) * ridges(8.0 * at.x - 11.0 * at.y)).powf(0.7);
        let swell = 1.0 + 0.2 * scale * girth.abs().sqrt();
        (polar(at.x, girth * (0.29 + 0.06 * height) * swell, 0.47 - 0.48 * height * swell), DEEP.lerp(TURQUOISE, scale))
    })
}

/// A vase with twisted ribs and pale bands.
pub fn vase() -> SourceMesh {
    const COBALT: Vec3 = vec3(0.015, 0.06, 0.5);
    const WHITE: Vec3 = vec3(0.85, 0.85, 0.8);
    tube([168, 170], Rows::Open, |at| {
        // The last rows turn back down inside the neck.
        let (height, inside) = ((at.y / 0.92).min(1.0), ease(0.92, 1.0, at.y));
        let body = ease(0.02, 0.5, height) * ease(0.82, 0.5, height);
        let bands: f32 = [0.02, 0.1, 0.76, 0.81, 0.985].iter().map(|centre| bump(*centre, 0.018, height)).sum();
        let rib = ridges(21.0 * at.x + 7.0 * height);
        let outline = 0.08 + 0.1 * ease(0.12, 0.0, height) + 0.11 * ease(0.78, 1.05, height) + 0.23 * body;
        let radius = (outline + 0.025 * rib * body + 0.014 * bands) * (1.0 - inside);
        let color = (COBALT * (0.4 + 0.6 * rib.max(1.0 - body))).lerp(WHITE, ease(0.1, 0.5, bands) * (1.0 - inside));
        (polar(at.x, radius, height - 0.2 * inside * inside), color)
    })
}

/// A twisted flame, for making of glass.
pub fn flame() -> SourceMesh {
    const AMBER: Vec3 = vec3(1.0, 0.62, 0.08);
    const RUBY: Vec3 = vec3(0.85, 0.03, 0.1);
    tube([100, 140], Rows::Open, |at| {
        let outline = 0.62 * at.y.sqrt() * (1.0 - at.y).powf(1.3);
        let fin = wave(5.0 * at.x - 4.0 * at.y * at.y - 2.0 * at.y);
        (polar(at.x, outline * (1.0 + 0.28 * fin), 1.2 * at.y), RUBY.lerp(AMBER, ease(0.1, 0.9, at.y + 0.15 * fin)))
    })
}
