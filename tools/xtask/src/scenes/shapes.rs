//! The meshes that the scenes are made of.

use std::f32::consts::{PI, TAU};

use glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec2, vec3};

use super::mesh::{Closure, Grid, Mesh};
use super::random::fractal;

/// Two statues with the size and the fine relief of laser scans, each a unit tall and standing on the origin.
pub fn statues(seed: u64, textured: bool) -> [Mesh; 2] {
    [serpent(seed, textured).standing(), idol(seed, textured).standing()]
}

/// A scaly body tied in a trefoil knot, of 200,000 triangles. It hides parts of itself from every side.
fn serpent(seed: u64, textured: bool) -> Mesh {
    let spine = |turn: f32| {
        let (lift, swing) = (3.0 * turn).sin_cos();
        (Vec2::from_angle(2.0 * turn) * (1.0 + 0.45 * swing) * vec2(1.35, 1.0)).extend(0.55 * lift)
    };
    let grid = Grid { closure: Closure::Torus, cells: uvec2(100, 1000), repeats: textured.then_some(vec2(1.0, 8.0)) };
    grid.sample(|uv| {
        let (around, along) = (uv.x * TAU, uv.y * TAU);
        let ahead = (spine(along + 0.01) - spine(along - 0.01)).normalize();
        let outward = Quat::from_axis_angle(ahead, around) * ahead.cross(Vec3::Z).normalize();
        let girth = 0.3 + 0.06 * along.sin();
        let scales = (60.0 * along + 6.0 * around).sin() * (60.0 * along - 6.0 * around).sin();
        let wear = fractal(seed, (spine(along) + outward * girth) * 3.0, 5);
        spine(along) + outward * (girth + 0.012 * scales + 0.04 * wear)
    })
}

/// A squat figure with a head and folded robes, of 70,000 triangles.
fn idol(seed: u64, textured: bool) -> Mesh {
    let grid = Grid { closure: Closure::Sphere, cells: uvec2(200, 176), repeats: textured.then_some(vec2(3.0, 2.0)) };
    grid.sample(|uv| {
        let (around, (width, depth)) = (uv.x * TAU, (uv.y * PI).sin_cos());
        let neck = 0.5 * (-((uv.y - 0.63) * 12.0).powi(2)).exp();
        let folds = 0.05 * (1.0 - uv.y) * (11.0 * around + 9.0 * uv.y).sin();
        let radius = width * (1.25 - 0.7 * uv.y) * (1.0 - neck + folds);
        let smooth = vec3(radius * around.sin(), -depth, 0.8 * radius * around.cos());
        smooth * (1.0 + 0.09 * fractal(seed.wrapping_add(1), smooth * 2.5, 5))
    })
}

/// A unit cube with sharp edges, standing on the origin.
pub fn block() -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for facing in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let right = vec3(facing.y, facing.z, facing.x);
        let up = facing.cross(right);
        let first = positions.len() as u32;
        positions.extend([right + up, up - right, -right - up, right - up].map(|corner| facing + corner));
        triangles.extend([[first, first + 1, first + 2], [first + 2, first + 3, first]]);
    }
    Mesh::new(positions, triangles).standing()
}

/// A square of land centred on the origin, with `cells` quads a side and a height for each point of the plane.
pub fn land(width: f32, cells: u32, repeats: Option<Vec2>, height: impl Fn(Vec3) -> f32) -> Mesh {
    Grid { closure: Closure::Sheet, cells: uvec2(cells, cells), repeats }.sample(|uv| {
        let point = vec3(uv.x - 0.5, 0.0, 0.5 - uv.y) * width;
        point.with_y(height(point))
    })
}

/// An upright rectangle centred on the origin that faces +Z, with one texture across it.
pub fn card(size: Vec2, cells: u32) -> Mesh {
    let grid = Grid { closure: Closure::Sheet, cells: uvec2(cells, cells), repeats: Some(Vec2::ONE) };
    grid.sample(|uv| ((uv - 0.5) * size).extend(0.0))
}

/// An open tube of `cells.x` sides round a path. `path` gives the centre and the radius, from zero to one.
pub fn tube(cells: UVec2, path: impl Fn(f32) -> (Vec3, f32)) -> Mesh {
    Grid { closure: Closure::Tube, cells, repeats: None }.sample(|uv| {
        let (centre, radius) = path(uv.y);
        let ahead = (path(uv.y + 1e-3).0 - centre).normalize();
        centre + Quat::from_rotation_arc(Vec3::Z, ahead) * (Vec2::from_angle(uv.x * TAU) * radius).extend(0.0)
    })
}

/// A pipe along Z with a blind flange at each end, tessellated as CAD programs do: one span for the whole length,
/// a fan from the rim for each end, and every face with vertices of its own.
pub fn pipe(length: f32, radius: f32, sides: u32) -> Mesh {
    let (fillet, rim, thickness) = (0.25 * radius, 1.7 * radius, 0.3 * radius);
    let back = length / 2.0 - thickness;
    let ring = |turn: f32, at: Vec2| (Vec2::from_angle(turn * TAU) * at.x).extend(at.y);
    let turned = |spans: u32, profile: &dyn Fn(f32) -> Vec2| {
        Grid { closure: Closure::Tube, cells: uvec2(sides, spans), repeats: None }
            .sample(|uv| ring(uv.x, profile(uv.y)))
    };
    let straight = |from: Vec2, to: Vec2| turned(1, &|along| from.lerp(to, along));
    let outline = (0..sides).map(|side| ring(side as f32 / sides as f32, vec2(rim, length / 2.0)));
    let flange = [
        turned(6, &|along| vec2(radius + fillet, back - fillet) + Vec2::from_angle(PI - along * PI / 2.0) * fillet),
        straight(vec2(radius + fillet, back), vec2(rim, back)),
        straight(vec2(rim, back), vec2(rim, length / 2.0)),
        Mesh::new(outline.collect(), (2..sides).map(|side| [0, side - 1, side]).collect()),
    ];
    let mut pipe = straight(vec2(radius, fillet - back), vec2(radius, back - fillet));
    for end in [Quat::IDENTITY, Quat::from_rotation_x(PI)] {
        flange.iter().for_each(|face| pipe.append(face, end, Vec3::ZERO));
    }
    pipe
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
        mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
    }

    /// Negative if the mesh is inside out.
    fn volume(mesh: &Mesh) -> f32 {
        corners(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn statues_are_closed_and_face_outwards() {
        for (statue, count) in statues(1, false).iter().zip([200_000, 70_000]) {
            assert_eq!(statue.triangles.len(), count);
            let edges: HashSet<_> = statue.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            assert!(edges.len() == 3 * count && edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
            assert!(volume(statue) > 0.05);
        }
    }

    #[test]
    fn texture_seams_leave_the_surface_as_it_is() {
        for (plain, textured) in statues(1, false).iter().zip(&statues(1, true)) {
            assert!(corners(plain).eq(corners(textured)));
            let normals = |mesh: &Mesh| -> Vec<_> {
                mesh.triangles.as_flattened().iter().map(|&vertex| mesh.normals[vertex as usize]).collect()
            };
            assert!(normals(plain) == normals(textured));
            assert_eq!(textured.uvs.len(), textured.positions.len());
        }
    }

    #[test]
    fn a_pipe_encloses_its_volume_and_a_tube_faces_outwards() {
        let (bore, flanges) = (PI * 10.0, 2.0 * 0.3 * PI * (1.7 * 1.7 - 1.0));
        assert!((volume(&pipe(10.0, 1.0, 96)) - bore - flanges).abs() < 0.25);
        assert!(volume(&tube(uvec2(8, 2), |along| (Vec3::X * along, 0.1))) > 0.0);
    }

    #[test]
    fn blocks_face_outwards_and_land_upwards() {
        assert!((volume(&block()) - 1.0).abs() < 1e-5);
        assert!(land(1.0, 2, None, |_| 0.0).normals.iter().all(|normal| normal.y > 0.99));
    }
}
