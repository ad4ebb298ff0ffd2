//! Collapses edges, cheapest first. A cost is a squared length.
//!
//! Any edge may collapse, whatever that does to the topology, so nothing stalls. Every triangle keeps its neighbours
//! along the edges that remain, so a closed surface stays closed.

use glam::Vec3A;

use super::mesh::{Corner, Mesh, NONE, Point, find};
use super::quadric::Quadric;
use super::queue::{MOST, Queue};

/// The share of an edge's squared length in its cost: short edges go first where nothing else decides.
const LENGTH: f32 = 2e-6;
/// A triangle is folded when the cosine of its turn is below this.
const FOLD_COSINE: f32 = 0.2;
/// The share of a folded triangle's squared edge that the fold costs.
const FOLD: f32 = 0.007;
/// The share of the squared retreat of a tip or a rim that it costs.
const RETREAT: f32 = 0.7;
/// Smoothing may leave this share of a neighbourhood's area at no cost.
const AREA_KEPT: f32 = 0.8;
/// The share of any further lost area that it costs.
const AREA: f32 = 0.3;
/// The farthest that a merged point lies from the middle of its edge, in squared lengths of the edge.
const REACH: f32 = 3.0;
/// Limits the shift that keeps the volume where the triangles face opposite ways, and no shift would do.
const DAMPING: f32 = 0.4;
/// An edge is looked at again by the time that the cost has grown this much, since its neighbourhood changes.
const PATIENCE: f32 = 4.0;

/// What a run of collapses did.
pub(super) struct Outcome {
    pub triangles: usize,
    /// The highest cost paid.
    pub cost: f32,
    /// Twice the area lost at open borders and by thin parts.
    pub eroded: f32,
}

/// What moving an edge's ends to one place does to the triangles round it.
#[derive(Clone, Copy)]
struct Placement {
    /// From the edge's first point.
    offset: Vec3A,
    cost: f32,
    tip: Vec3A,
    /// Twice the area lost.
    lost: f32,
    /// Whether that is more than smoothing explains.
    is_crushing: bool,
}

struct Collapser<'a> {
    mesh: &'a mut Mesh,
    /// Whether a point may move anywhere, or only on to another.
    moves_freely: bool,
    /// Wedges of the edge's second and first point that meet along it.
    pairs: Vec<[u16; 2]>,
    /// The corners of each end whose triangles survive.
    rings: [Vec<Corner>; 2],
    /// The second end's corners whose triangles do not.
    doomed: Vec<Corner>,
}

/// Collapses until at most `target` triangles are left, or nothing can. Always leaves one.
pub(super) fn collapse(mesh: &mut Mesh, edges: &[[u16; 2]], target: usize, moves_freely: bool) -> Outcome {
    let mut outcome = Outcome { triangles: mesh.triangles.len(), cost: 0.0, eroded: 0.0 };
    let mut queue = Queue::with_capacity(2 * edges.len());
    let mut collapser =
        Collapser { mesh, moves_freely, pairs: Vec::new(), rings: [vec![], vec![]], doomed: Vec::new() };
    for &edge in edges {
        if let Some(edge) = collapser.current(edge) {
            let error = collapser.error(edge);
            queue.push(edge, error.at(collapser.best_offset(edge, &error, collapser.span(edge) * 0.5)));
        }
    }
    // Costs are not updated when a neighbour collapses. They mostly rise, and are worked out afresh at their turn.
    while outcome.triangles > target
        && let Some(edge) = queue.pop()
    {
        let Some(edge) = collapser.current(edge) else { continue };
        let error = collapser.error(edge);
        let offset = collapser.best_offset(edge, &error, collapser.span(edge) * 0.5);
        if queue.postpone(edge, error.at(offset)) {
            continue;
        }
        collapser.gather(edge);
        if collapser.doomed.is_empty() || collapser.doomed.len() == outcome.triangles {
            continue;
        }
        // A second step keeps corners sharp.
        let offset = collapser.keep_volume(edge, collapser.best_offset(edge, &error, offset));
        let placement = collapser.place(edge, &error, offset, queue.level());
        if queue.postpone(edge, placement.cost.min(queue.level() * PATIENCE)) {
            continue;
        }
        outcome.triangles -= collapser.doomed.len();
        outcome.cost = outcome.cost.max(placement.cost.min(MOST));
        if edge.iter().any(|&end| collapser.mesh.point(end).is_on_border) || placement.is_crushing {
            outcome.eroded += placement.lost;
        }
        collapser.apply(edge, placement);
    }
    outcome
}

impl Collapser<'_> {
    /// An edge's present ends, a locked one first. `None` if it is gone or cannot move.
    #[inline(always)]
    fn current(&mut self, edge: [u16; 2]) -> Option<[u16; 2]> {
        let [a, b] = [find(&mut self.mesh.heirs, edge[0]), find(&mut self.mesh.heirs, edge[1])];
        let [a, b] = if self.mesh.point(b).is_locked { [b, a] } else { [a, b] };
        (a != b && !self.mesh.point(b).is_locked).then_some([a, b])
    }

    /// The cost of each place for the merged point, measured from the first end. Sets `pairs`.
    #[inline(always)]
    fn error(&mut self, [a, b]: [u16; 2]) -> Quadric {
        let (first, second) = (self.mesh.point(a), self.mesh.point(b));
        let back = first.position - second.position;
        let mean = (first.weight + second.weight).recip();
        let mut error = (second.shape * mean + second.look).measured_from(back) + first.shape * mean + first.look;
        error += Quadric::constant(back.length_squared() * LENGTH);
        self.pairs.clear();
        if !first.has_many_wedges && !second.has_many_wedges {
            self.pairs.push([second.wedge, first.wedge]);
            return error + self.mesh.merge_error(second.wedge, first.wedge, first.position);
        }
        error + self.seam_error([a, b])
    }

    /// The part of [`Self::error`] that merging wedges adds, where there is more than one at an end.
    fn seam_error(&mut self, [a, b]: [u16; 2]) -> Quadric {
        let mut error = Quadric::default();
        for corner in self.mesh.corners(b).filter(|corner| corner.touches(a)) {
            let turn = if corner.others[0] == a { 1 } else { 2 };
            let pair = [self.mesh.wedge(corner.number, 0), self.mesh.wedge(corner.number, turn)];
            if !self.pairs.contains(&pair) {
                self.pairs.push(pair);
                error += self.mesh.merge_error(pair[0], pair[1], self.mesh.point(a).position);
            }
        }
        error
    }

    #[inline]
    fn span(&self, [a, b]: [u16; 2]) -> Vec3A {
        self.mesh.point(b).position - self.mesh.point(a).position
    }

    #[inline]
    fn best_offset(&self, edge: [u16; 2], error: &Quadric, guess: Vec3A) -> Vec3A {
        let span = self.span(edge);
        if self.mesh.point(edge[0]).is_locked {
            Vec3A::ZERO
        } else if self.moves_freely {
            let best = error.minimum(guess);
            // This also turns down the NaN that a quadric of degenerate triangles gives.
            if best.distance_squared(span * 0.5) <= span.length_squared() * REACH { best } else { guess }
        } else if error.at(span) < error.at(Vec3A::ZERO) {
            span
        } else {
            Vec3A::ZERO
        }
    }

    /// Sets `rings` and `doomed`.
    #[inline]
    fn gather(&mut self, [a, b]: [u16; 2]) {
        let [first, second] = &mut self.rings;
        for (ring, end, other) in [(first, a, b), (second, b, a)] {
            ring.clear();
            self.doomed.clear();
            // Pushing to both and dropping from one spares a branch that cannot be predicted.
            for corner in self.mesh.corners(end) {
                let is_doomed = usize::from(corner.touches(other));
                ring.push(corner);
                ring.truncate(ring.len() - is_doomed);
                self.doomed.push(corner);
                self.doomed.truncate(self.doomed.len() - 1 + is_doomed);
            }
        }
    }

    /// Shifts a place so that the surface encloses what it did. Quadrics alone shrink round things at every level.
    #[inline]
    fn keep_volume(&self, edge: [u16; 2], offset: Vec3A) -> Vec3A {
        let mesh = &*self.mesh;
        if !self.moves_freely || mesh.point(edge[0]).is_locked {
            return offset;
        }
        let (mut facing, mut swept, mut squares) = (Vec3A::ZERO, 0.0, 0.0);
        for (corners, end) in [(&self.rings[0], edge[0]), (&self.rings[1], edge[1]), (&self.doomed, edge[1])] {
            let from = mesh.point(end).position;
            let mut sum = Vec3A::ZERO;
            for [u, v] in corners.iter().map(|corner| corner.others.map(|point| mesh.point(point).position - from)) {
                let normal = u.cross(v);
                sum += normal;
                squares += normal.length_squared();
            }
            facing += sum;
            swept += sum.dot(mesh.point(edge[0]).position - from + offset);
        }
        let shift = facing * (swept / (facing.length_squared() + squares * DAMPING));
        if shift.is_finite() { offset - shift } else { offset }
    }

    /// The given place if it costs less than `enough`, or else the best of it and the edge's ends.
    #[inline]
    fn place(&self, edge: [u16; 2], error: &Quadric, offset: Vec3A, enough: f32) -> Placement {
        let mut best = self.judge(edge, error, offset);
        if best.cost >= enough && !self.mesh.point(edge[0]).is_locked {
            for end in [Vec3A::ZERO, self.span(edge)] {
                if end != offset && error.at(end) < best.cost {
                    let other = self.judge(edge, error, end);
                    best = if other.cost < best.cost { other } else { best };
                }
            }
        }
        best
    }

    /// Counts what quadrics cannot see: folds, tips and rims that retreat within their planes, and thin parts that
    /// vanish.
    fn judge(&self, edge: [u16; 2], error: &Quadric, offset: Vec3A) -> Placement {
        let mesh = &*self.mesh;
        let place = mesh.point(edge[0]).position + offset;
        let sides = |corner: &Corner| corner.others.map(|point| mesh.point(point).position - place);
        let ends = [-offset, self.span(edge) - offset];
        let tips = edge.map(|end| mesh.point(end).tip - place);
        let (mut before, mut after, mut fold) = (0.0, 0.0, 0f32);
        // How far the new triangles reach towards each tip, times the distance to it.
        let mut reach = [0f32; 2];
        for (ring, end) in self.rings.iter().zip(ends) {
            for [u, v] in ring.iter().map(sides) {
                let (old, new) = ((u - end).cross(v - end), u.cross(v));
                let (old_area, new_area) = (old.length(), new.length());
                (before, after) = (before + old_area, after + new_area);
                if old.dot(new) < FOLD_COSINE * old_area * new_area {
                    fold = fold.max(u.distance_squared(v).max(end.length_squared()));
                }
                reach = std::array::from_fn(|k| reach[k].max(u.dot(tips[k])).max(v.dot(tips[k])));
            }
        }
        for [u, v] in self.doomed.iter().map(sides) {
            before += (u - ends[1]).cross(v - ends[1]).length();
        }
        let retreats = [0, 1].map(|k| (tips[k].length_squared() - reach[k]) / (tips[k].length() + f32::MIN_POSITIVE));
        let farther = usize::from(retreats[1] > retreats[0]);
        let retreat = if after > 0.0 { retreats[farther].max(0.0) } else { 0.0 };
        let crushed = before - after / AREA_KEPT;
        let unseen = (fold * FOLD).max(retreat * retreat * RETREAT).max(crushed * AREA);
        let cost = error.at(offset).min(MOST).max(unseen);
        Placement { offset, cost, tip: place + tips[farther], lost: before - after, is_crushing: crushed > 0.0 }
    }

    /// Needs `pairs`, `rings` and `doomed` for this edge.
    fn apply(&mut self, [a, b]: [u16; 2], Placement { offset, tip, .. }: Placement) {
        let mesh = &mut *self.mesh;
        let (first, second) = (*mesh.point(a), *mesh.point(b));
        let span = second.position - first.position;
        let mut merged = Point { tip, ..first };
        merged.position += offset;
        merged.shape = (first.shape + second.shape.measured_from(-span)).measured_from(offset);
        merged.look = (first.look + second.look.measured_from(-span)).measured_from(offset);
        merged.weight += second.weight;
        merged.has_many_wedges |= second.has_many_wedges;
        merged.is_on_border |= second.is_on_border;
        if offset == span && !first.is_locked {
            merged.has_moved = second.has_moved;
            mesh.origins[usize::from(a)] = mesh.origins[usize::from(b)];
        } else {
            merged.has_moved |= offset != Vec3A::ZERO;
        }
        // A wedge that meets two follows the first. One that meets none moves with the point and stays itself.
        for (index, &[from, into]) in self.pairs.iter().enumerate() {
            merged.look += mesh.merge_error(from, into, merged.position);
            if self.pairs[..index].iter().all(|pair| pair[0] != from) {
                mesh.merge_wedges(from, into);
            }
        }
        for corner in &self.doomed {
            mesh.triangles[usize::from(corner.number / 4)].points[0] = NONE;
        }
        for corner in &self.rings[1] {
            let (triangle, k) = (&mut mesh.triangles[usize::from(corner.number / 4)], usize::from(corner.number % 4));
            triangle.points[k] = a;
            if let Some(pair) = self.pairs.iter().find(|pair| pair[0] == triangle.wedges[k]) {
                triangle.wedges[k] = pair[1];
            }
        }
        merged.corners = NONE;
        for corner in self.rings.iter().flatten() {
            let next = std::mem::replace(&mut merged.corners, corner.number);
            mesh.triangles[usize::from(corner.number / 4)].next[usize::from(corner.number % 4)] = next;
        }
        mesh.points[usize::from(a)] = merged;
        mesh.heirs[usize::from(b)] = a;
    }
}
