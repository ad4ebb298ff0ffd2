//! Cuts a patch into as few clusters as hold it.
//!
//! A piece that is one compact sheet is bisected, which is quick and fills every cluster. A ragged piece, or one that
//! would run out of vertices first, has its clusters grown along the connections.

use glam::IVec3;

use crate::grow::grow_clusters;
use crate::kd::{self, Item};
use crate::patch::{Meshlet, Patch, each};
use crate::{Options, bounds};

/// Pieces are bisected until they are this many clusters or fewer, and then judged.
const PIECE: usize = 32;
/// A sheet of `t` triangles has `t / 2 + k √t` vertices, where `k` is 1.4 for a square. Above this it is ragged.
const RAGGED: f32 = 3.5;
/// The `k` of a typical cluster that bisection makes.
const BISECTED: f32 = 2.0;

/// Where a triangle counts as being: the highest corner of its box. A cut then follows a path of edges, where one by
/// centroids would leave teeth, each with a vertex of its own.
#[inline]
pub(crate) fn anchor([a, b, c]: [IVec3; 3]) -> [i32; 3] {
    a.max(b).max(c).to_array()
}

pub(crate) fn clusterize(patch: &Patch, options: &Options) -> Vec<Meshlet> {
    let place = |triangle: &[u32; 3]| anchor(each(*triangle, |corner| patch.vertices[corner as usize].position));
    let items = patch.triangles.iter().zip(0..).map(|(triangle, index)| Item { place: place(triangle), index });
    let mut items: Vec<_> = items.collect();
    let seen = vec![(0, 0); patch.vertices.len()];
    let mut cutter = Cutter { patch, options, seen, visit: 0, used: Vec::new(), corners: Vec::new(), done: Vec::new() };
    let class = |item: &Item| patch.vertices[patch.triangles[item.index as usize][0] as usize].surface.class_key();
    if patch.vertices.windows(2).any(|pair| pair[0].surface.class_key() != pair[1].surface.class_key()) {
        items.sort_by_key(class);
        items.chunk_by_mut(|a, b| class(a) == class(b)).for_each(|items| cutter.cut(items, false));
    } else if !items.is_empty() {
        cutter.cut(&mut items, false);
    }
    cutter.done
}

struct Cutter<'a> {
    patch: &'a Patch,
    options: &'a Options,
    /// For each vertex, the last visit that met it and its number in that visit.
    seen: Vec<(u32, u32)>,
    visit: u32,
    /// The vertices of the last visit, and its triangles' corners as indices into them.
    used: Vec<u32>,
    corners: Vec<u32>,
    done: Vec<Meshlet>,
}

impl Cutter<'_> {
    fn cut(&mut self, items: &mut [Item], mut is_sheet: bool) {
        let Options { max_vertices, max_triangles, .. } = *self.options;
        let parts = items.len().div_ceil(max_triangles);
        if parts == 1 || parts <= PIECE && !is_sheet {
            self.visit(items);
            if parts == 1 && self.used.len() <= max_vertices {
                let corners: Vec<_> = self.corners.iter().map(|&corner| corner as u8).collect();
                return self.done.push(meshlet(self.patch, &self.used, &corners));
            }
            let sheet_vertices = |triangles: usize, k: f32| triangles as f32 / 2.0 + k * (triangles as f32).sqrt();
            is_sheet = parts > 1
                && self.used.len() as f32 <= sheet_vertices(items.len(), RAGGED)
                && sheet_vertices(max_triangles, BISECTED) <= max_vertices as f32;
            if !is_sheet {
                return self.grow();
            }
        }
        let count = items.len() * (parts / 2) / parts;
        kd::split(items, count);
        let (low, high) = items.split_at_mut(count);
        self.cut(low, is_sheet);
        self.cut(high, is_sheet);
    }

    /// Sets `used` and `corners`.
    fn visit(&mut self, items: &[Item]) {
        self.visit += 1;
        self.used.resize(3 * items.len(), 0);
        self.corners.resize(3 * items.len(), 0);
        let mut count = 0;
        for (item, corners) in items.iter().zip(self.corners.as_chunks_mut::<3>().0) {
            // Whether a vertex is new cannot be predicted, so nothing here branches on it.
            *corners = each(self.patch.triangles[item.index as usize], |vertex| {
                let seen = &mut self.seen[vertex as usize];
                let is_new = seen.0 != self.visit;
                *seen = (self.visit, std::hint::select_unpredictable(is_new, count, seen.1));
                self.used[count as usize] = vertex;
                count += u32::from(is_new);
                seen.1
            });
        }
        self.used.truncate(count as usize);
    }

    /// Grows clusters from the triangles of the last visit.
    fn grow(&mut self) {
        let position = |&vertex: &u32| self.patch.vertices[vertex as usize].position;
        let origin = position(&self.used[0]);
        let positions: Vec<_> = self.used.iter().map(|vertex| (position(vertex) - origin).as_vec3a()).collect();
        grow_clusters(self.corners.as_chunks().0, &positions, self.options, |vertices, corners| {
            let vertices: Vec<_> = vertices.iter().map(|&index| self.used[index as usize]).collect();
            self.done.push(meshlet(self.patch, &vertices, corners));
        });
    }
}

/// A cluster of these vertices of the patch, and of triangles whose corners index them.
fn meshlet(patch: &Patch, vertices: &[u32], corners: &[u8]) -> Meshlet {
    let vertex = |&index: &u32| &patch.vertices[index as usize];
    let mut triangles: Box<[[u8; 3]]> = corners.as_chunks().0.into();
    if vertices.windows(2).any(|pair| vertex(&pair[0]).surface != vertex(&pair[1]).surface) {
        triangles.sort_by_key(|triangle| vertex(&vertices[usize::from(triangle[0])]).surface);
    }
    let (min, max) = bounds::corners(vertices.iter().map(|index| vertex(index).position));
    let vertices = vertices.iter().map(|index| [patch.ids[*index as usize], vertex(index).point]).collect();
    Meshlet { vertices, triangles, center: (min + max) / 2, finer: None }
}
