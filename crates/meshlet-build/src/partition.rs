//! Gathers a level's clusters into groups.
//!
//! Clusters that share many points are merged first. Borders that the last level left unsimplified have the most
//! points, so they end up inside the new groups.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Quat, Vec3A};
use meshlet_format::geometry::MAX_GROUP_CLUSTERS;
use rayon::prelude::*;

use crate::id_map::IdMap;
use crate::kd::{self, Item};
use crate::patch::Meshlet;

/// The most clusters that one task groups.
const CELL: usize = 1024;
/// A group looks for a partner until it has this many clusters.
const ENOUGH: usize = 11;
/// Merging stops at this many. Larger groups lock fewer points, but have looser bounds and switch level sooner.
const LIMIT: usize = 20;

/// Returns groups of at most [`MAX_GROUP_CLUSTERS`], with neighbours close together.
pub(crate) fn partition(meshlets: Vec<Meshlet>, level: u32) -> Vec<Vec<Meshlet>> {
    if meshlets.len() <= MAX_GROUP_CLUSTERS {
        return vec![meshlets];
    }
    // No group crosses a cell's wall, so the walls turn from level to level.
    let turn = (0..level).fold(Quat::IDENTITY, |turn, _| turn * Quat::from_xyzw(0.2, 0.4, 0.1, 0.9).normalize());
    let place = |meshlet: &Meshlet| (turn * meshlet.center.as_vec3()).as_ivec3().to_array();
    let mut items: Vec<_> =
        meshlets.iter().zip(0..).map(|(meshlet, index)| Item { place: place(meshlet), index }).collect();
    let cells = kd::cells(&mut items, CELL).into_par_iter();
    let groups: Vec<Node> = cells.flat_map_iter(|cell| merge(connect(&meshlets, cell))).collect();

    let places = groups.iter().zip(0..).map(|(node, index)| Item { place: node.center.as_ivec3().to_array(), index });
    let mut order: Vec<_> = places.collect();
    sort_spatially(&mut order);
    let mut meshlets: Vec<_> = meshlets.into_iter().map(Some).collect();
    let mut take = |node: &Node| node.members.iter().filter_map(|&index| meshlets[index as usize].take()).collect();
    order.iter().map(|item| take(&groups[item.index as usize])).collect()
}

/// Orders items so that each aligned run of a power of two is one cell of a k-d tree.
pub(crate) fn sort_spatially(items: &mut [Item]) {
    if items.len() > 2 {
        let count = items.len().next_power_of_two() / 2;
        kd::split(items, count);
        let (low, high) = items.split_at_mut(count);
        sort_spatially(low);
        sort_spatially(high);
    }
}

/// A group in the making. It has no members once it is merged into another.
#[derive(Default)]
struct Node {
    members: Vec<u32>,
    center: Vec3A,
    /// Its neighbours, and the points shared with each.
    links: Vec<(usize, u32)>,
}

impl Node {
    fn link(&mut self, other: usize, shared: u32) {
        match self.links.iter_mut().find(|link| link.0 == other) {
            Some(link) => link.1 += shared,
            None => self.links.push((other, shared)),
        }
    }

    fn border(&self) -> f32 {
        self.links.iter().map(|link| link.1).sum::<u32>() as f32
    }
}

/// One node for each cluster of a cell.
fn connect(meshlets: &[Meshlet], cell: &[Item]) -> Vec<Node> {
    let mut last_user = IdMap::new(cell.iter().map(|item| meshlets[item.index as usize].vertices.len()).sum());
    let mut nodes: Vec<Node> = Vec::with_capacity(cell.len());
    for (index, item) in cell.iter().enumerate() {
        let meshlet = &meshlets[item.index as usize];
        let mut node = Node { members: vec![item.index], center: meshlet.center.as_vec3a(), links: Vec::new() };
        for &[_, point] in &meshlet.vertices {
            let other = std::mem::replace(last_user.entry(point, index as u32), index as u32) as usize;
            if other != index {
                node.link(other, 1);
            }
        }
        for &(other, shared) in &node.links {
            nodes[other].links.push((index, shared));
        }
        nodes.push(node);
    }
    nodes
}

/// Merges the smallest node into its best partner until all are large enough or have none.
fn merge(mut nodes: Vec<Node>) -> impl Iterator<Item = Node> {
    let mut queue: BinaryHeap<_> = (0..nodes.len()).map(|index| Reverse((1, index))).collect();
    while let Some(Reverse((size, index))) = queue.pop() {
        if nodes[index].members.len() != size || size >= ENOUGH {
            continue;
        }
        let Some(partner) = best_partner(&nodes, index) else { continue };
        let node = std::mem::take(&mut nodes[index]);
        for &(other, shared) in &node.links {
            nodes[other].links.retain(|link| link.0 != index);
            if other != partner {
                nodes[other].link(partner, shared);
                nodes[partner].link(other, shared);
            }
        }
        let merged = &mut nodes[partner];
        merged.members.extend(node.members);
        merged.center = merged.center.lerp(node.center, size as f32 / merged.members.len() as f32);
        queue.push(Reverse((merged.members.len(), partner)));
    }
    nodes.into_iter().filter(|node| !node.members.is_empty())
}

/// The neighbour that shares the most border for its size, or for a node without neighbours the nearest node.
fn best_partner(nodes: &[Node], index: usize) -> Option<usize> {
    let node = &nodes[index];
    let limit = if node.members.len() < ENOUGH / 2 { MAX_GROUP_CLUSTERS } else { LIMIT };
    let fits = |other: usize| other != index && (1..=limit - node.members.len()).contains(&nodes[other].members.len());
    let best = |a: &(usize, f32), b: &(usize, f32)| a.1.total_cmp(&b.1);
    let found = if node.links.is_empty() {
        let closeness = |other: usize| (other, -nodes[other].center.distance_squared(node.center));
        (0..nodes.len()).filter(|&other| fits(other)).map(closeness).max_by(best)
    } else {
        let affinity = |&(other, shared): &(usize, u32)| (other, shared as f32 / nodes[other].border().sqrt());
        node.links.iter().filter(|link| fits(link.0)).map(affinity).max_by(best)
    };
    found.map(|(other, _)| other)
}
