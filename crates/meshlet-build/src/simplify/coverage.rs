//! Gives the area that leaves, blades and grains lose to the ones that are left, so that a canopy stays as dense.

use glam::Vec3A;

use super::mesh::{Mesh, find};
use crate::patch::Patch;

/// A part is thin when about half its width, its area over its rate of growth, is below this many errors.
const THIN: f32 = 2.0;
/// A part is small when it has less than this share of the patch's area.
const SMALL: f32 = 0.1;
/// Area grows faster than linearly with the offset, so the offset is found in a few steps.
const STEPS: usize = 3;

/// Moves the points of thin parts outwards, by at most `error` grid units.
/// `patch` is what `mesh` was before it was simplified.
pub(super) fn restore(mesh: &mut Mesh, patch: &Patch, error: f32) {
    let (part_of, error) = (parts(mesh), error * mesh.scale);
    let part = |point: u16| usize::from(part_of[usize::from(point)]);
    let mut before = vec![0.0; part_of.len()];
    for (corners, triangle) in patch.triangles.iter().zip(&mesh.triangles) {
        let [a, b, c] = corners.map(|corner| (patch.vertices[corner as usize].position - mesh.center).as_vec3a());
        before[part(triangle.points[1])] += (b - a).cross(c - a).length() * mesh.scale * mesh.scale;
    }
    // A large closed part loses area as it is smoothed, but covers as much as before.
    let mut can_erode: Vec<_> = before.iter().map(|&area| area < mesh.area * SMALL).collect();
    for (point, &part) in mesh.points.iter().zip(&part_of) {
        can_erode[usize::from(part)] |= point.is_on_border;
    }
    let (mut is_thin, mut moved) = (Vec::new(), 0.0);
    for _ in 0..STEPS {
        let growth = Growth::of(mesh, &part_of);
        if is_thin.is_empty() {
            is_thin.extend(
                (0..before.len()).map(|at| can_erode[at] && growth.areas[at] <= growth.rates[at] * THIN * error),
            );
        }
        let thin_sum =
            |values: &[f32]| values.iter().zip(&is_thin).filter(|pair| *pair.1).map(|pair| pair.0).sum::<f32>();
        let wanted = (thin_sum(&before) - thin_sum(&growth.areas)) / thin_sum(&growth.rates);
        if !wanted.is_finite() {
            return;
        }
        let step = wanted.clamp(-moved, error - moved);
        moved += step;
        for ((point, direction), &part) in mesh.points.iter_mut().zip(growth.directions).zip(&part_of) {
            if is_thin[usize::from(part)] && direction * step != Vec3A::ZERO {
                point.position += direction * step;
                point.has_moved = true;
            }
        }
    }
}

/// For each point, removed ones too, one point that stands for its connected part.
fn parts(mesh: &Mesh) -> Vec<u16> {
    let mut links = mesh.heirs.clone();
    for triangle in &mesh.triangles {
        // A removed triangle has lost its first point, which the collapse joined to one of the others.
        for &point in &triangle.points[usize::from(!triangle.is_live())..2] {
            let [from, to] = [point, triangle.points[2]].map(|point| find(&mut links, point));
            links[usize::from(from)] = to;
        }
    }
    (0..links.len() as u16).map(|point| find(&mut links, point)).collect()
}

/// How a mesh's area answers to moving its points. Areas are doubled.
struct Growth {
    /// Of each part.
    areas: Vec<f32>,
    /// How fast each part's area grows when its points follow `directions`.
    rates: Vec<f32>,
    /// For each point, the way that adds most area: of unit length at a sharp tip, and zero inside a plane.
    directions: Vec<Vec3A>,
}

impl Growth {
    fn of(mesh: &Mesh, part_of: &[u16]) -> Self {
        let (mut areas, mut rates) = (vec![0.0; part_of.len()], vec![0.0; part_of.len()]);
        let mut pulls = vec![(Vec3A::ZERO, f32::MIN_POSITIVE); part_of.len()];
        for triangle in mesh.triangles.iter().filter(|triangle| triangle.is_live()) {
            let [a, b, c] = mesh.positions(triangle);
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            areas[usize::from(part_of[usize::from(triangle.points[0])])] += area;
            for (point, opposite) in triangle.points.into_iter().zip([c - b, a - c, b - a]).filter(|_| area > 0.0) {
                let (sum, lengths) = &mut pulls[usize::from(point)];
                (*sum, *lengths) = (*sum + normal.cross(opposite), *lengths + opposite.length());
            }
        }
        let mut directions = Vec::with_capacity(pulls.len());
        for (((sum, lengths), point), &part) in pulls.into_iter().zip(&mesh.points).zip(part_of) {
            let direction = if point.is_locked { Vec3A::ZERO } else { sum / lengths };
            rates[usize::from(part)] += direction.dot(sum);
            directions.push(direction);
        }
        Self { areas, rates, directions }
    }
}
