//! A patch in the form that edge collapses work on.
//!
//! A point is a place on the surface. A wedge is a vertex: the attributes that some of a point's triangles have there.

use glam::{IVec3, Vec3A, Vec4};

use super::channels::Block;
use super::quadric::{Fit, Quadric};
use crate::bounds;
use crate::id_map::{IdMap, mix};
use crate::locks::Locks;
use crate::patch::{Patch, each};
use crate::vertices::Vertices;

/// Ends a list of corners, and marks a removed triangle.
pub(super) const NONE: u16 = u16::MAX;
/// A patch is scaled to this size, which keeps fourth powers of lengths within `f32`.
const EXTENT: f32 = 1024.0;
/// The weight of the plane that holds an open border in place, for each unit of its length.
const BORDER: f32 = 1.5;
/// The same for each side of a seam between materials, colours or pieces of a texture.
const SEAM: f32 = 0.5;
/// An attribute has a seam where it jumps by this share of its change along the edge. Fitting leaves smaller jumps.
const SEAM_JUMP: f32 = 0.2;
/// A flat triangle's distances count this many times over, since its shading turns when it moves.
const FLAT: f32 = 1.5;

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub position: Vec3A,
    /// The original position, of those merged into it, that stands out most from the surface.
    pub tip: Vec3A,
    /// Weighted squared distances from planes.
    pub shape: Quadric,
    /// What its wedges' fits leave unexplained.
    pub look: Quadric,
    /// The sum of the weights of `shape`'s triangles.
    pub weight: f32,
    /// The first of its corners.
    pub corners: u16,
    /// One of its wedges.
    pub wedge: u16,
    pub has_many_wedges: bool,
    pub is_locked: bool,
    pub is_on_border: bool,
    pub has_moved: bool,
}

/// Corner `k` of triangle `t` has the number `4t + k`.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub points: [u16; 3],
    pub wedges: [u16; 3],
    /// The next corner of each corner's point. Lists may pass through removed triangles.
    pub next: [u16; 3],
}

/// A corner of a triangle that is still there.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub number: u16,
    /// The points that follow and precede it.
    pub others: [u16; 2],
}

pub(super) struct Mesh {
    pub points: Vec<Point>,
    /// For each point, the one it was collapsed into, or itself.
    pub heirs: Vec<u16>,
    /// For each point, a vertex of the patch that started on it.
    pub origins: Vec<u16>,
    pub triangles: Vec<Triangle>,
    pub blocks: Vec<Block>,
    /// Each block of each wedge.
    pub fits: Vec<Fit>,
    /// Whether another group may use the wedge, which must then keep its attributes.
    pub is_fixed: Vec<bool>,
    /// Twice the area that it started with.
    pub area: f32,
    /// The grid position of the origin.
    pub center: IVec3,
    /// The length of a grid unit.
    pub scale: f32,
}

impl Corner {
    #[inline]
    pub fn touches(&self, point: u16) -> bool {
        (self.others[0] == point) | (self.others[1] == point)
    }
}

impl Triangle {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.points[0] != NONE
    }
}

/// Follows links to one that leads to itself, and shortens the way for next time.
#[inline]
pub(super) fn find(links: &mut [u16], mut at: u16) -> u16 {
    while links[usize::from(at)] != at {
        links[usize::from(at)] = links[usize::from(links[usize::from(at)])];
        at = links[usize::from(at)];
    }
    at
}

impl Mesh {
    /// Also returns the edges.
    pub fn new(pool: &Vertices, patch: &Patch, locks: &Locks) -> (Self, Vec<[u16; 2]>) {
        let (min, max) = bounds::corners(patch.vertices.iter().map(|vertex| vertex.position));
        let (center, scale) = ((min + max) / 2, EXTENT / (max - min).max_element().max(1) as f32);
        let count = patch.vertices.len();
        let (mut numbers, mut points, mut origins) = (IdMap::new(2 * count), Vec::with_capacity(count), Vec::new());
        let mut point_of = Vec::with_capacity(count);
        for (vertex, wedge) in patch.vertices.iter().zip(0..) {
            let number = *numbers.entry(vertex.point, points.len() as u32) as usize;
            if number == points.len() {
                let position = (vertex.position - center).as_vec3a() * scale;
                points.push(Point { position, tip: position, corners: NONE, wedge, weight: 1e-12, ..Point::default() });
                origins.push(wedge);
            } else {
                points[number].has_many_wedges = true;
            }
            point_of.push(number as u16);
        }
        for point in &mut points {
            point.is_locked = locks.is_locked(patch.vertices[usize::from(point.wedge)].point);
        }
        let link = |(triangle, index): (&[u32; 3], u16)| {
            let corners = each(*triangle, |wedge| point_of[wedge as usize]);
            let head = |k: usize| std::mem::replace(&mut points[usize::from(corners[k])].corners, 4 * index + k as u16);
            Triangle { points: corners, wedges: each(*triangle, |wedge| wedge as u16), next: std::array::from_fn(head) }
        };
        let triangles = patch.triangles.iter().zip(0..).map(link).collect();
        let blocks = Block::all(pool, scale);
        let mut mesh = Self {
            heirs: (0..points.len() as u16).collect(),
            is_fixed: point_of.iter().map(|&point| points[usize::from(point)].is_locked).collect(),
            fits: Vec::with_capacity(count * blocks.len()),
            area: 0.0,
            points,
            origins,
            triangles,
            blocks,
            center,
            scale,
        };
        for (&id, vertex) in patch.ids.iter().zip(&patch.vertices) {
            let start = |block: &Block| Fit { value: block.value(pool, id, vertex.point), ..Fit::default() };
            mesh.fits.extend(mesh.blocks.iter().map(start));
        }
        let edges = mesh.find_edges(patch);
        mesh.add_triangles(pool, patch);
        mesh.finish_fits(&point_of);
        (mesh, edges)
    }

    #[inline]
    pub fn point(&self, point: u16) -> &Point {
        &self.points[usize::from(point)]
    }

    #[inline]
    pub fn positions(&self, triangle: &Triangle) -> [Vec3A; 3] {
        let [a, b, c] = triangle.points;
        [self.point(a).position, self.point(b).position, self.point(c).position]
    }

    #[inline]
    pub fn fits(&self, wedge: u16) -> &[Fit] {
        &self.fits[usize::from(wedge) * self.blocks.len()..][..self.blocks.len()]
    }

    /// The wedge at a corner, or at the one that is `turn` corners further round its triangle.
    #[inline]
    pub fn wedge(&self, corner: u16, turn: u16) -> u16 {
        self.triangles[usize::from(corner / 4)].wedges[usize::from((corner % 4 + turn) % 3)]
    }

    #[inline]
    pub fn corners(&self, point: u16) -> impl Iterator<Item = Corner> {
        let mut next = self.point(point).corners;
        std::iter::from_fn(move || {
            loop {
                let (number, triangle) = (next, self.triangles.get(usize::from(next / 4))?);
                let (k, [a, b, c]) = (usize::from(number % 4), triangle.points);
                next = triangle.next[k];
                if triangle.is_live() {
                    // Shifting a word spares the stall of indexing an array that was just written.
                    let turned =
                        (u64::from(b) | u64::from(c) << 16 | u64::from(a) << 32 | u64::from(b) << 48) >> (16 * k);
                    return Some(Corner { number, others: [turned as u16, (turned >> 16) as u16] });
                }
            }
        })
    }

    /// Merges the fits of one wedge into another's.
    #[inline]
    pub fn merge_wedges(&mut self, from: u16, into: u16) {
        let (count, is_fixed) = (self.blocks.len(), self.is_fixed[usize::from(into)]);
        for block in 0..count {
            let other = self.fits[usize::from(from) * count + block];
            self.fits[usize::from(into) * count + block].merge(&other, is_fixed);
        }
    }

    /// The error that [`Self::merge_wedges`] adds, measured from `origin`.
    #[inline(always)]
    pub fn merge_error(&self, from: u16, into: u16, origin: Vec3A) -> Quadric {
        let mut sum = Quadric::default();
        for (other, fit) in self.fits(from).iter().zip(self.fits(into)) {
            sum += fit.merge_error(other, self.is_fixed[usize::from(into)], origin);
        }
        sum
    }

    /// Lists the edges, and gives borders and seams planes that keep them from moving sideways.
    fn find_edges(&mut self, patch: &Patch) -> Vec<[u16; 2]> {
        let (mut edges, mut count) = (vec![[NONE; 2]; 3 * self.triangles.len()], 0);
        // Zero for a point whose edges all have a triangle on each side.
        let mut balances = vec![0u64; self.points.len()];
        for &Triangle { points: [a, b, c], .. } in &self.triangles {
            for [from, to, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                let [leaving, arriving] = [mix(0, to.into()) >> 24, mix(0, previous.into()) >> 24];
                let balance = &mut balances[usize::from(from)];
                *balance =
                    balance.wrapping_add(leaving.wrapping_mul(leaving)).wrapping_sub(arriving.wrapping_mul(arriving));
                edges[count] = [from, to];
                count += usize::from(from < to);
            }
        }
        edges.truncate(count);

        // For each point, the last point found to follow it in a triangle, and that one's corner.
        let mut arrivals = vec![(NONE, NONE); self.points.len()];
        let mut corners = Vec::new();
        for (from, balance) in (0..).zip(balances) {
            if balance == 0 && !self.point(from).has_many_wedges {
                continue;
            }
            corners.clear();
            corners.extend(self.corners(from));
            for corner in &corners {
                arrivals[usize::from(corner.others[1])] = (from, corner.number);
            }
            for &corner in &corners {
                let to = corner.others[0];
                let (follower, opposite) = arrivals[usize::from(to)];
                if self.point(from).is_locked && self.point(to).is_locked {
                    continue;
                }
                if follower != from {
                    self.hold_edge(from, corner, BORDER);
                    [from, to].iter().for_each(|&point| self.points[usize::from(point)].is_on_border = true);
                    edges.extend((from > to).then_some([from, to]));
                } else if self.point(from).has_many_wedges && self.is_seam(patch, corner.number, opposite) {
                    self.hold_edge(from, corner, SEAM);
                }
            }
        }
        edges
    }

    /// Whether a line shows along the edge that leaves `corner` and arrives at `opposite`, a corner of the same point.
    fn is_seam(&self, patch: &Patch, corner: u16, opposite: u16) -> bool {
        let wedges = [self.wedge(corner, 0), self.wedge(corner, 1), self.wedge(opposite, 0), self.wedge(opposite, 2)];
        let jumps = |block: usize| {
            let [start, end, other_start, other_end] = wedges.map(|wedge| self.fits(wedge)[block].value);
            start.distance(other_start).max(end.distance(other_end)) > start.distance(end) * SEAM_JUMP
        };
        patch.vertices[usize::from(wedges[0])].surface != patch.vertices[usize::from(wedges[2])].surface
            || self.blocks.iter().enumerate().any(|(index, block)| block.draws_seams() && jumps(index))
    }

    /// Adds the plane that stands upright on the edge which leaves a corner.
    fn hold_edge(&mut self, from: u16, corner: Corner, weight: f32) {
        let [edge, side] = corner.others.map(|point| self.point(point).position - self.point(from).position);
        let plane = Quadric::plane(edge.cross(side).cross(edge).normalize_or_zero()) * (edge.length() * weight);
        for point in [from, corner.others[0]] {
            self.points[usize::from(point)].shape.add_centered(&plane);
        }
    }

    /// Sums planes into the points, and weighted slopes into the wedges.
    fn add_triangles(&mut self, pool: &Vertices, patch: &Patch) {
        let count = self.blocks.len();
        for triangle in &self.triangles {
            let [a, b, c] = self.positions(triangle);
            let (u, v) = (b - a, c - a);
            let normal = u.cross(v);
            let squared = normal.length_squared();
            if squared < 1e-24 {
                continue;
            }
            let (area, inverse) = (squared.sqrt(), squared.recip());
            // A weight between none and the area keeps small faces beside large ones from being ignored.
            let weight = area.sqrt();
            let is_flat = patch.vertices[usize::from(triangle.wedges[0])].surface.is_flat();
            let plane = Quadric::plane(normal) * (inverse * weight * if is_flat { FLAT.powi(2) } else { 1.0 });
            self.area += area;

            let (along_u, along_v) = (v.cross(normal) * inverse, normal.cross(u) * inverse);
            let edge = u.length_squared().max(v.length_squared()).max(b.distance_squared(c));
            let mut look = Quadric::default();
            for (index, block) in self.blocks.iter().enumerate() {
                let fits = each(triangle.wedges, |wedge| usize::from(wedge) * count + index);
                let [at_a, at_b, at_c] = fits.map(|fit| self.fits[fit].value);
                let slope = std::array::from_fn(|axis| (at_b - at_a) * along_u[axis] + (at_c - at_a) * along_v[axis]);
                let weight = block.weight(pool, slope, area, edge);
                look.add_centered(&Quadric::channels(slope, Vec4::ZERO, weight));
                for fit in fits {
                    let fit = &mut self.fits[fit];
                    fit.slope = std::array::from_fn(|axis| fit.slope[axis] + slope[axis] * weight);
                    fit.weight += weight;
                }
            }
            for point in triangle.points {
                let point = &mut self.points[usize::from(point)];
                point.shape.add_centered(&plane);
                point.look.add_centered(&look);
                point.weight += weight;
            }
        }
    }

    /// Turns the sums of slopes into means, and leaves in each point's `look` the spread about those means.
    fn finish_fits(&mut self, point_of: &[u16]) {
        for (fits, &point) in self.fits.chunks_mut(self.blocks.len().max(1)).zip(point_of) {
            let point = &mut self.points[usize::from(point)];
            for fit in fits {
                fit.weight += 1e-20;
                let inverse = fit.weight.recip();
                fit.slope = fit.slope.map(|sum| sum * inverse);
                fit.value = fit.at(-point.position);
                point.look.add_centered(&Quadric::channels(fit.slope, Vec4::ZERO, -fit.weight));
            }
        }
    }
}
