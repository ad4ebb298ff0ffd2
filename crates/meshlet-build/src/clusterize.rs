//! Cuts a patch into as few clusters as hold it, by repeated bisection.

use glam::IVec3;

use crate::Options;
use crate::kd::{self, Item};
use crate::patch::{Meshlet, Patch};

/// Where a triangle counts as being: the highest corner of its box. A cut then follows a path of edges, where one by
/// centroids would leave teeth, each with a vertex of its own.
#[inline]
pub(crate) fn anchor([a, b, c]: [IVec3; 3]) -> [i32; 3] {
    a.max(b).max(c).to_array()
}

pub(crate) fn clusterize(patch: &Patch, options: &Options) -> Vec<Meshlet> {
    let place = |triangle: &[u32; 3]| anchor(triangle.map(|corner| patch.vertices[corner as usize].position));
    let items = patch.triangles.iter().zip(0..).map(|(triangle, index)| Item { place: place(triangle), index });
    let mut items: Vec<_> = items.collect();
    let mut cutter = Cutter { patch, options, seen: vec![(0, 0); patch.vertices.len()], visit: 0, done: Vec::new() };
    if patch.vertices.iter().all(|vertex| vertex.surface.class_key() == patch.vertices[0].surface.class_key()) {
        cutter.cut(&mut items);
    } else {
        let class = |item: &Item| patch.vertices[patch.triangles[item.index as usize][0] as usize].surface.class_key();
        items.sort_by_key(class);
        items.chunk_by_mut(|a, b| class(a) == class(b)).for_each(|items| cutter.cut(items));
    }
    cutter.done
}

struct Cutter<'a> {
    patch: &'a Patch,
    options: &'a Options,
    /// For each vertex, the last visit that met it and its index in that visit.
    seen: Vec<(u32, u32)>,
    visit: u32,
    done: Vec<Meshlet>,
}

impl Cutter<'_> {
    fn cut(&mut self, items: &mut [Item]) {
        if !items.is_empty() {
            let parts = self.parts_needed(items);
            self.cut_into(items, parts);
        }
    }

    /// An estimate that is exact when it is one.
    fn parts_needed(&mut self, items: &[Item]) -> usize {
        let (vertices, limit) = (self.count_vertices(items), self.options.max_vertices);
        let by_triangles = items.len().div_ceil(self.options.max_triangles);
        if vertices <= limit {
            return by_triangles;
        }
        // Cuts repeat the vertices along them, the more so the more triangles share a vertex.
        let sharing = (items.len() as f32 / vertices as f32 - 0.5).clamp(0.0, 1.5);
        let repeated = 1.0 + sharing * 1.6 / (limit as f32).sqrt();
        let by_vertices = (vertices as f32 * repeated / (limit - limit % 3) as f32).ceil() as usize;
        by_triangles.max(by_vertices.clamp(2, items.len()))
    }

    fn cut_into(&mut self, items: &mut [Item], parts: usize) {
        if parts == 1 {
            match self.meshlet(items) {
                Some(meshlet) => self.done.push(meshlet),
                None => self.cut(items),
            }
            return;
        }
        let before = self.done.len();
        self.bisect(items, parts);
        // Where several parts overflowed and were halved, one more part for all of them is fewer.
        if parts <= 8 && self.done.len() - before > parts + 1 {
            self.done.truncate(before);
            self.cut_into(items, parts + 1);
        }
    }

    fn bisect(&mut self, items: &mut [Item], parts: usize) {
        let count = items.len() * (parts / 2) / parts;
        kd::split(items, count);
        let (low, high) = items.split_at_mut(count);
        self.cut_into(low, parts / 2);
        self.cut_into(high, parts - parts / 2);
    }

    fn count_vertices(&mut self, items: &[Item]) -> usize {
        self.visit += 1;
        let corners = items.iter().flat_map(|item| self.patch.triangles[item.index as usize]);
        corners.filter(|&corner| std::mem::replace(&mut self.seen[corner as usize].0, self.visit) != self.visit).count()
    }

    /// `None` if the triangles have too many vertices.
    fn meshlet(&mut self, items: &mut [Item]) -> Option<Meshlet> {
        let patch = self.patch;
        items.sort_by_key(|item| patch.vertices[patch.triangles[item.index as usize][0] as usize].surface);
        self.visit += 1;
        let (mut used, mut count) = ([0; 512], 0);
        let mut local = |corner: u32| {
            let seen = &mut self.seen[corner as usize];
            let new = seen.0 != self.visit;
            *seen = (self.visit, if new { count as u32 } else { seen.1 });
            used[count % 512] = corner as usize;
            count += usize::from(new);
            seen.1 as u8
        };
        let triangles = items.iter().map(|item| patch.triangles[item.index as usize].map(&mut local)).collect();
        let used = Some(&used[..count]).filter(|used| used.len() <= self.options.max_vertices)?;
        let (min, max) = crate::bounds::corners(used.iter().map(|&vertex| patch.vertices[vertex].position));
        let vertices = used.iter().map(|&vertex| [patch.ids[vertex], patch.vertices[vertex].point]).collect();
        Some(Meshlet { vertices, triangles, center: (min + max) / 2, finer: None })
    }
}
