//! Spheres and normal cones. Each holds despite the rounding of whoever tests it in `f32`.

use glam::{DVec3, IVec3, Mat4, Vec3, Vec3A, Vec4};
use meshlet_format::cluster::Cone;
use meshlet_format::geometry::Sphere;

use crate::patch::each;

/// A cone that rejects nothing.
pub(crate) const OPEN_CONE: Cone = Cone { axis: [0; 3], cutoff: 127 };
/// Steps of the search for a centre. The radius ends within a few percent of the least.
const POINT_STEPS: usize = 4;
const SPHERE_STEPS: usize = 48;

/// The lowest and highest corner of a box round some points.
#[inline]
pub(crate) fn corners(points: impl IntoIterator<Item = IVec3>) -> (IVec3, IVec3) {
    points.into_iter().fold((IVec3::MAX, IVec3::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

/// A sphere round at least one point.
pub(crate) fn round_points(points: &[IVec3]) -> Sphere {
    let (min, max) = corners(points.iter().copied());
    let origin = (min + max) / 2;
    // X, Y and Z of four points at a time. The last point fills up the last four.
    let lanes = |four: &[IVec3]| {
        let offset = |lane: usize| (four[lane.min(four.len() - 1)] - origin).as_vec3().extend(0.0);
        Mat4::from_cols(offset(0), offset(1), offset(2), offset(3)).transpose()
    };
    let offsets: Vec<Mat4> = points.chunks(4).map(lanes).collect();
    let farthest = |center: Vec3A| {
        let (mut longest, mut at, mut index) = (Vec4::ZERO, Vec4::ZERO, Vec4::ZERO);
        for four in &offsets {
            let (x, y, z) = (four.x_axis - center.x, four.y_axis - center.y, four.z_axis - center.z);
            let squared = x * x + y * y + z * z;
            at = Vec4::select(squared.cmpgt(longest), index, at);
            (longest, index) = (longest.max(squared), index + 1.0);
        }
        let lane = longest.max_position();
        (Vec3A::from_vec4(offsets[at[lane] as usize].row(lane)), longest[lane].sqrt())
    };
    let (center, radius) = search(POINT_STEPS, farthest);
    padded(origin.as_dvec3() + center.as_dvec3(), radius.into())
}

/// A sphere with this centre round some points.
pub(crate) fn about(center: Vec3, points: &[IVec3]) -> Sphere {
    let farthest = points.iter().map(|point| point.as_vec3a().distance_squared(center.into()).to_bits()).max();
    padded(center.as_dvec3(), f32::from_bits(farthest.unwrap_or(0)).sqrt().into())
}

/// A sphere strictly round at least one sphere.
pub(crate) fn round_spheres(spheres: &[Sphere]) -> Sphere {
    let reach = |sphere: &Sphere, from: DVec3| sphere.center.as_dvec3().distance(from) + f64::from(sphere.radius);
    let largest = spheres.iter().fold(&spheres[0], |a, b| if b.radius > a.radius { b } else { a });
    let origin = largest.center;
    let farthest = |center: Vec3A| {
        let far_side = |sphere: &Sphere| {
            let offset = Vec3A::from(sphere.center - origin);
            (offset + (offset - center).normalize_or_zero() * sphere.radius, offset.distance(center) + sphere.radius)
        };
        spheres.iter().map(far_side).fold((center, 0.0), |a, b| if b.1 > a.1 { b } else { a })
    };
    let center = origin.as_dvec3() + search(if spheres.len() > 1 { SPHERE_STEPS } else { 0 }, farthest).0.as_dvec3();
    padded(center, spheres.iter().map(|sphere| reach(sphere, center)).fold(0.0, f64::max))
}

/// Walks from zero towards the farthest point in shrinking steps (Bădoiu and Clarkson's method), and returns the best
/// centre met, with its radius. `farthest` gives the point farthest from a centre, and its distance.
fn search(steps: usize, farthest: impl Fn(Vec3A) -> (Vec3A, f32)) -> (Vec3A, f32) {
    let mut center = Vec3A::ZERO;
    let (mut point, mut radius) = farthest(center);
    let mut best = (center, radius);
    // A short search only polishes a good start.
    let first = if steps < SPHERE_STEPS { 12 } else { 3 };
    for step in first..first + steps {
        center += (point - center) / step as f32;
        (point, radius) = farthest(center);
        if radius < best.1 {
            best = (center, radius);
        }
    }
    best
}

/// Rounds to `f32`, and grows by a few units in the last place of both the centre and the radius.
fn padded(center: DVec3, radius: f64) -> Sphere {
    let slack = (center.abs().max_element() + 2.0 * radius) * 4.0 * f64::from(f32::EPSILON);
    Sphere { center: center.as_vec3(), radius: (radius + slack) as f32 }
}

/// The cone round the normals of some triangles.
pub(crate) fn cone(positions: &[IVec3], triangles: &[[u8; 3]]) -> Cone {
    let normal = |triangle: &[u8; 3]| {
        let [a, b, c] = each(*triangle, |corner| positions[usize::from(corner)]);
        // In f64, because the products cancel for a sliver.
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
        let length = normal.length();
        (length > 0.0).then(|| (normal * length.recip()).as_vec3a())
    };
    let mut normals = Vec::with_capacity(triangles.len());
    normals.extend(triangles.iter().filter_map(normal));
    let (min, max) = normals.iter().fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &n| (min.min(n), max.max(n)));
    let Some(axis) = (min + max).try_normalize() else { return OPEN_CONE };
    let axis = (axis * 127.0).round();
    let direction = axis.normalize();
    let cosine = normals.iter().map(|normal| normal.dot(direction)).fold(1.0, f32::min);
    // The last unit covers an axis that rounding made longer than 127, which weakens the radius's term.
    let cutoff = ((1.0 - cosine * cosine).max(0.0).sqrt() * axis.length()).ceil() + 1.0;
    if cosine <= 0.0 || cutoff >= 127.0 {
        return OPEN_CONE;
    }
    Cone { axis: axis.to_array().map(|value| value as i8), cutoff: cutoff as i8 }
}
