//! Grows clusters triangle by triangle, for pieces that a plane would cut badly.
//!
//! A cluster takes the neighbour that brings the fewest new vertices, and of those the one that keeps it roundest and
//! flattest. When it has no neighbour left, it jumps to the nearest triangle that is still free.

use glam::Vec3A;

use crate::Options;
use crate::patch::each;

/// How much a triangle's squared distance grows, as a share, when it stands at right angles to the cluster.
const TURN: f32 = 2.0;
/// Weighs a triangle by the fewest free triangles at any of its corners. Finishing a corner leaves no scraps behind.
const CROWDING: [f32; 5] = [0.0, 0.0, 0.1, 0.4, 1.0];
/// In [`Grower::missing`]: in a cluster.
const TAKEN: u8 = u8::MAX;
/// In [`Grower::slots`]: not in this cluster.
const OUTSIDE: u8 = u8::MAX;

/// Calls `visit` with each cluster's vertices, and corners that index those. No triangle names a vertex twice.
pub(crate) fn grow_clusters(
    triangles: &[[u32; 3]],
    positions: &[Vec3A],
    options: &Options,
    mut visit: impl FnMut(&[u32], &[u8]),
) {
    let mut grower = Grower::new(triangles, positions);
    let mut left = triangles.len();
    while left > 0 {
        let mut next = Some(grower.seed());
        while let Some(triangle) = next
            && grower.cluster.vertices.len() + usize::from(grower.missing[triangle as usize]) <= options.max_vertices
        {
            grower.take(triangle);
            left -= 1;
            let room = left.min(options.max_triangles - grower.cluster.corners.len() / 3);
            next = (room > 0).then(|| grower.neighbour().unwrap_or_else(|| grower.nearest(room)));
        }
        visit(&grower.cluster.vertices, &grower.cluster.corners);
        grower.close();
    }
}

struct Face {
    center: Vec3A,
    normal: Vec3A,
}

/// The cluster that is growing.
#[derive(Default)]
struct Growing {
    vertices: Vec<u32>,
    corners: Vec<u8>,
    /// Of its triangles' centres and normals.
    sums: [Vec3A; 2],
    /// The triangles that have come to lack no, one and two of its vertices. Some have been taken since.
    neighbours: [Vec<u32>; 3],
    /// Triangles to jump to, the nearest last, each with its squared distance in the upper half.
    nearby: Vec<u64>,
}

impl Growing {
    fn center(&self) -> Vec3A {
        self.sums[0] * (3.0 / self.corners.len() as f32)
    }
}

struct Grower<'a> {
    triangles: &'a [[u32; 3]],
    faces: Vec<Face>,
    /// Each vertex's triangles are `fans[starts[vertex]..starts[vertex + 1]]`.
    starts: Vec<u32>,
    fans: Vec<u32>,
    /// For each vertex, how many of its triangles are free.
    free: Vec<u32>,
    /// For each vertex, its number in the cluster.
    slots: Vec<u8>,
    /// For each triangle, how many of its vertices the cluster lacks.
    missing: Vec<u8>,
    /// Includes every free triangle.
    remaining: Vec<u32>,
    /// Triangles that finished clusters have touched.
    fringe: Vec<u32>,
    /// Clusters spread from this corner of the piece's box.
    origin: Vec3A,
    cluster: Growing,
}

impl<'a> Grower<'a> {
    fn new(triangles: &'a [[u32; 3]], positions: &[Vec3A]) -> Self {
        let mut free = vec![0; positions.len()];
        triangles.as_flattened().iter().for_each(|&vertex| free[vertex as usize] += 1);
        // Each starts as its fan's end, and counts down as the fan is filled.
        let ends = free.iter().chain(&[0]).scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        let (mut starts, mut fans) = (Vec::from_iter(ends), vec![0; 3 * triangles.len()]);
        for (triangle, number) in triangles.iter().zip(0..) {
            for &vertex in triangle {
                starts[vertex as usize] -= 1;
                fans[starts[vertex as usize] as usize] = number;
            }
        }
        let face = |&triangle: &[u32; 3]| {
            let [a, b, c] = each(triangle, |vertex| positions[vertex as usize]);
            Face { center: (a + b + c) / 3.0, normal: (b - a).cross(c - a).normalize_or_zero() }
        };
        Self {
            triangles,
            faces: triangles.iter().map(face).collect(),
            starts,
            fans,
            free,
            slots: vec![OUTSIDE; positions.len()],
            missing: vec![3; triangles.len()],
            remaining: (0..triangles.len() as u32).collect(),
            fringe: Vec::new(),
            origin: positions.iter().copied().fold(Vec3A::INFINITY, Vec3A::min),
            cluster: Growing::default(),
        }
    }

    /// Where a cluster starts: in the tightest nook that the others have left, or else nearest the origin.
    fn seed(&mut self) -> u32 {
        let Self { fringe, remaining, missing, faces, free, triangles, origin, .. } = self;
        let distance = |triangle: u32| faces[triangle as usize].center.distance_squared(*origin).to_bits();
        let room = |triangle: u32| triangles[triangle as usize].iter().map(|&at| free[at as usize]).sum::<u32>();
        fringe.retain(|&triangle| missing[triangle as usize] != TAKEN);
        fringe.iter().copied().min_by_key(|&triangle| (room(triangle), distance(triangle))).unwrap_or_else(|| {
            remaining.retain(|&triangle| missing[triangle as usize] != TAKEN);
            remaining.iter().copied().min_by_key(|&triangle| distance(triangle)).expect("a triangle is left")
        })
    }

    fn take(&mut self, triangle: u32) {
        let Self { cluster, missing, .. } = self;
        let Face { center, normal } = self.faces[triangle as usize];
        cluster.sums = [cluster.sums[0] + center, cluster.sums[1] + normal];
        missing[triangle as usize] = TAKEN;
        for vertex in each(self.triangles[triangle as usize], |vertex| vertex as usize) {
            self.free[vertex] -= 1;
            if self.slots[vertex] == OUTSIDE {
                self.slots[vertex] = cluster.vertices.len() as u8;
                cluster.vertices.push(vertex as u32);
                for &other in &self.fans[self.starts[vertex] as usize..self.starts[vertex + 1] as usize] {
                    let missing = &mut missing[other as usize];
                    if *missing != TAKEN {
                        *missing -= 1;
                        cluster.neighbours[usize::from(*missing)].push(other);
                    }
                }
            }
            cluster.corners.push(self.slots[vertex]);
        }
    }

    /// The best free triangle that shares a vertex with the cluster.
    fn neighbour(&mut self) -> Option<u32> {
        if let Some(enclosed) = self.cluster.neighbours[0].pop() {
            return Some(enclosed);
        }
        let (center, axis) = (self.cluster.center(), self.cluster.sums[1].normalize_or_zero());
        let cost = |triangle: u32| {
            let face = &self.faces[triangle as usize];
            let [a, b, c] = each(self.triangles[triangle as usize], |vertex| self.free[vertex as usize]);
            let crowding = CROWDING[(a.min(b).min(c) as usize).min(CROWDING.len() - 1)];
            face.center.distance_squared(center) * (1.0 + TURN * (1.0 - face.normal.dot(axis))) * crowding
        };
        self.cluster.neighbours[1..].iter_mut().find_map(|neighbours| {
            neighbours.retain(|&triangle| self.missing[triangle as usize] != TAKEN);
            neighbours.iter().map(|&triangle| ranked(cost(triangle), triangle)).min().map(|best| best as u32)
        })
    }

    /// A free triangle near the cluster. At least `room` are free, and the cluster will take no more than that.
    fn nearest(&mut self, room: usize) -> u32 {
        let center = self.cluster.center();
        let Self { cluster: Growing { nearby, .. }, remaining, missing, faces, .. } = self;
        if nearby.is_empty() {
            remaining.retain(|&triangle| missing[triangle as usize] != TAKEN);
            let rank = |&triangle: &u32| ranked(faces[triangle as usize].center.distance_squared(center), triangle);
            nearby.extend(remaining.iter().map(rank));
            nearby.select_nth_unstable(room - 1);
            nearby.truncate(room);
            nearby.sort_unstable_by(|a, b| b.cmp(a));
        }
        let mut candidates = std::iter::from_fn(|| nearby.pop()).map(|ranked| ranked as u32);
        candidates.find(|&triangle| missing[triangle as usize] != TAKEN).expect("there is one for each place left")
    }

    /// Makes way for the next cluster.
    fn close(&mut self) {
        let Growing { vertices, corners, sums, neighbours, nearby } = &mut self.cluster;
        vertices.drain(..).for_each(|vertex| self.slots[vertex as usize] = OUTSIDE);
        // Every neighbour once lacked two vertices.
        for &triangle in &neighbours[2] {
            let missing = &mut self.missing[triangle as usize];
            if *missing < 2 {
                self.fringe.push(triangle);
            }
            *missing = (*missing).max(3);
        }
        neighbours.iter_mut().for_each(Vec::clear);
        corners.clear();
        nearby.clear();
        *sums = [Vec3A::ZERO; 2];
    }
}

/// Orders triangles by a cost that is not negative, whose bits then order as it does.
fn ranked(cost: f32, triangle: u32) -> u64 {
    u64::from(cost.to_bits()) << 32 | u64::from(triangle)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each cluster's vertex count and triangles, once it is known that they hold every triangle once.
    fn grow(triangles: &[[u32; 3]], positions: &[Vec3A], options: &Options) -> Vec<(usize, Vec<[u32; 3]>)> {
        let mut clusters = Vec::new();
        grow_clusters(triangles, positions, options, |vertices, corners| {
            let triangle = |&corners: &[u8; 3]| each(corners, |corner| vertices[usize::from(corner)]);
            assert!(vertices.len() <= options.max_vertices && corners.len() <= 3 * options.max_triangles);
            clusters.push((vertices.len(), Vec::from_iter(corners.as_chunks().0.iter().map(triangle))));
        });
        let mut sets = [clusters.iter().flat_map(|cluster| cluster.1.clone()).collect(), triangles.to_vec()];
        sets.iter_mut().for_each(|set| set.sort_unstable());
        assert_eq!(sets[0], sets[1]);
        clusters
    }

    #[test]
    fn a_sheet_gives_full_and_compact_clusters() {
        let positions = Vec::from_iter((0..33 * 33).map(|at| Vec3A::new((at % 33) as f32, (at / 33) as f32, 0.0)));
        let corners = (0..32 * 33).filter(|at| at % 33 < 32);
        let triangles = Vec::from_iter(corners.flat_map(|at| [[at, at + 1, at + 34], [at, at + 34, at + 33]]));
        let clusters = grow(&triangles, &positions, &Options::default());
        assert_eq!(clusters.len(), 16);
        // Squares would have 81 vertices each, and strips 130.
        assert!(clusters.iter().map(|cluster| cluster.0).sum::<usize>() < 16 * 90);
        for (max_vertices, max_triangles) in [(3, 128), (128, 1), (10, 7)] {
            grow(&triangles, &positions, &Options { max_vertices, max_triangles, ..Options::default() });
        }
    }

    #[test]
    fn loose_triangles_go_with_those_nearest() {
        // Two heaps of 42, a hundred apart, whose triangles alternate.
        let corner =
            |at: u32| Vec3A::AXES[at as usize % 3] + Vec3A::new((at / 3 % 2 * 100) as f32, (at / 6) as f32, 0.0);
        let triangles = Vec::from_iter((0..84).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]));
        let clusters = grow(&triangles, &Vec::from_iter((0..252).map(corner)), &Options::default());
        assert_eq!(clusters.len(), 2);
        assert!(clusters.iter().all(|(_, heap)| heap.iter().all(|triangle| triangle[0] % 6 == heap[0][0] % 6)));
    }
}
