//! Simplifies one group. Points move and attributes are fitted afresh, which needs fewer triangles for an error than
//! picking among the old vertices does.

mod channels;
mod collapse;
mod coverage;
mod mesh;
mod quadric;
mod queue;

use std::collections::HashSet;

use glam::{IVec3, Vec3A, Vec4};

use self::channels::Block;
use self::mesh::{Mesh, NONE};
use crate::locks::Locks;
use crate::patch::Patch;
use crate::vertices::{Field, Vertex, Vertices};

/// From the root of the highest cost, a mean over planes, to a distance that nearly all of the surface stays within.
const CALIBRATION: f32 = 1.25;
/// Rounding moved points to the grid costs about this much.
const LEAST_ERROR: f32 = 0.5;
/// The largest share of the free points that a level removes. A group that is mostly border would otherwise reach its
/// target at an error that all coarser levels inherit.
const MOST_REMOVED: f32 = 0.7;
/// Coverage is restored when more than this share of the area has eroded.
const ERODED: f32 = 0.005;
/// The most wedges of a point that each of its others is compared with.
const MAX_WEDGES: usize = 16;
/// The format's bound on coordinates.
const MAX_COORDINATE: i32 = (1 << 30) - 1;

/// A simplified group. The pool does not have its vertices until they are stored.
pub(crate) struct Simplified {
    pub patch: Patch,
    /// From the source, in grid units.
    pub error: f32,
    /// The vertices that belong to this group alone.
    owned: Vec<u32>,
    /// Their ids and new attributes.
    values: Vec<(u32, Field, Vec4)>,
}

impl Simplified {
    pub fn store(&self, pool: &Vertices) {
        for &index in &self.owned {
            pool.set(self.patch.ids[index as usize], self.patch.vertices[index as usize]);
        }
        for &(id, field, value) in &self.values {
            pool.set_value(id, field, value);
        }
    }
}

/// Reduces a group to at most `target` triangles if its locked points allow. `inherited` is the error that it has.
pub(crate) fn simplify(pool: &Vertices, patch: &Patch, locks: &Locks, target: usize, inherited: f32) -> Simplified {
    let (mut mesh, edges) = Mesh::new(pool, patch, locks);
    let free = mesh.points.iter().filter(|point| !point.is_locked).count() as f32 / mesh.points.len() as f32;
    let target = target.max((patch.triangles.len() as f32 * (1.0 - MOST_REMOVED * free)) as usize);
    // Joints and morph offsets hold only at the place they were made for.
    let outcome = collapse::collapse(&mut mesh, &edges, target, pool.deformation.is_rigid());
    if outcome.triangles == patch.triangles.len() {
        remove_repeats(&mut mesh);
    }
    heal_seams(&mut mesh, pool, patch, outcome.cost);
    let own = outcome.cost.sqrt() * CALIBRATION / mesh.scale;
    // The levels' deviations are independent, so their squares add.
    let error = (own * own + inherited * inherited).sqrt().max(inherited).max(LEAST_ERROR);

    // Attributes are taken before leaves grow, so that their textures grow with them.
    let places: Vec<Vec3A> = mesh.points.iter().map(|point| point.position).collect();
    if outcome.eroded > mesh.area * ERODED && pool.deformation.influences.is_empty() {
        coverage::restore(&mut mesh, patch, error);
    }
    extract(&mesh, pool, patch, &places, error)
}

/// Removes triangles that repeat another. Collapses can only remove all of those at once.
fn remove_repeats(mesh: &mut Mesh) {
    let mut seen = HashSet::new();
    for triangle in mesh.triangles.iter_mut().filter(|triangle| triangle.is_live()) {
        let [a, b, c] = triangle.points;
        if !seen.insert([a, b, c].min([b, c, a]).min([c, a, b])) {
            triangle.points[0] = NONE;
        }
    }
}

/// Merges the wedges of each point where that costs no more than `budget`. Facets become smooth as they shrink.
fn heal_seams(mesh: &mut Mesh, pool: &Vertices, patch: &Patch, budget: f32) {
    let may_merge = |a: u16, b: u16| {
        let tangent = |wedge: u16| {
            pool.tangents.get(patch.ids[usize::from(wedge)] as usize).map_or(Vec4::ONE, |&t| Vec4::from_array(t))
        };
        // The sign of the bitangent is in W, so this asks for equal signs and tangents within 60 degrees.
        patch.vertices[usize::from(a)].surface == patch.vertices[usize::from(b)].surface
            && tangent(a).dot(tangent(b)) > 1.5
    };
    let (mut heirs, mut kept) = (vec![NONE; patch.vertices.len()], Vec::new());
    let mut wedges = Vec::new();
    for point in 0..mesh.points.len() as u16 {
        if !mesh.point(point).has_many_wedges || mesh.heirs[usize::from(point)] != point {
            continue;
        }
        let place = mesh.point(point).position;
        wedges.clear();
        wedges.extend(mesh.corners(point).map(|corner| mesh.wedge(corner.number, 0)));
        wedges.sort_unstable_by_key(|&wedge| (!mesh.is_fixed[usize::from(wedge)], wedge));
        wedges.dedup();
        kept.clear();
        for &wedge in &wedges {
            let is_free =
                |&into: &u16| may_merge(wedge, into) && mesh.merge_error(wedge, into, place).at(Vec3A::ZERO) <= budget;
            match kept.iter().copied().take(MAX_WEDGES).find(is_free).filter(|_| !mesh.is_fixed[usize::from(wedge)]) {
                Some(into) => {
                    mesh.merge_wedges(wedge, into);
                    heirs[usize::from(wedge)] = into;
                }
                None => kept.push(wedge),
            }
        }
    }
    if !wedges.is_empty() {
        for wedge in mesh.triangles.iter_mut().flat_map(|triangle| &mut triangle.wedges) {
            *wedge = Some(heirs[usize::from(*wedge)]).filter(|&heir| heir != NONE).unwrap_or(*wedge);
        }
    }
}

/// Collects what is left of `old`. Each wedge takes the attributes fitted at its point's entry in `places`.
fn extract(mesh: &Mesh, pool: &Vertices, old: &Patch, places: &[Vec3A], error: f32) -> Simplified {
    let (mut numbers, mut wedges) = (vec![NONE; old.vertices.len()], Vec::with_capacity(old.vertices.len()));
    let mut triangles = Vec::with_capacity(old.triangles.len());
    for triangle in mesh.triangles.iter().filter(|triangle| triangle.is_live()) {
        triangles.push(std::array::from_fn(|k| {
            let number = &mut numbers[usize::from(triangle.wedges[k])];
            if *number == NONE {
                *number = wedges.len() as u16;
                wedges.push((triangle.wedges[k], usize::from(triangle.points[k])));
            }
            u32::from(*number)
        }));
    }
    let patch = Patch { ids: Vec::with_capacity(wedges.len()), vertices: Vec::with_capacity(wedges.len()), triangles };
    let mut result = Simplified { patch, error, owned: Vec::new(), values: Vec::new() };
    for ((wedge, point), index) in wedges.into_iter().zip(0..) {
        let (id, surface) = (old.ids[usize::from(wedge)], old.vertices[usize::from(wedge)].surface);
        let mut vertex = Vertex { surface, ..old.vertices[usize::from(mesh.origins[point])] };
        if mesh.points[point].has_moved {
            let offset = mesh.points[point].position / mesh.scale;
            let position = mesh.center.saturating_add((offset + Vec3A::splat(0.5).copysign(offset)).as_ivec3());
            vertex.position = position.clamp(IVec3::splat(-MAX_COORDINATE), IVec3::splat(MAX_COORDINATE));
        }
        result.patch.ids.push(id);
        result.patch.vertices.push(vertex);
        if mesh.is_fixed[usize::from(wedge)] {
            continue;
        }
        result.owned.push(index);
        for (block, fit) in mesh.blocks.iter().zip(mesh.fits(wedge)) {
            if let Block::Stored(field) = *block
                && let Some(value) = channels::repair(field.attribute, fit.at(places[point]), pool.value(id, field))
            {
                result.values.push((id, field, value));
            }
        }
    }
    result
}
