//! Checks that the nodes form trees and finds those in the chosen scene. Nothing here recurses.

use crate::error::{Result, Within, bail, ensure};
use crate::schema::{Id, Root};

pub struct Hierarchy {
    /// Of every node in the file.
    pub parents: Vec<Option<Id>>,
    /// The scene's nodes, depth first.
    pub shown: Vec<Id>,
}

impl Hierarchy {
    pub fn new(root: &Root, scene: Option<usize>) -> Result<Self> {
        let mut parents = vec![None; root.nodes.len()];
        let mut shared = None;
        for (parent, node) in (0..).map(Id).zip(root.nodes.iter()) {
            for &child in &node.children {
                root.nodes.find(child).within(|| format!("the children of node {parent}"))?;
                if let Some(other) = parents[child.index()].replace(parent).filter(|&other| other != parent) {
                    shared.get_or_insert((child, other, parent));
                }
            }
        }
        if let Some((child, first, second)) = shared {
            bail!(
                "node {child} is a child of both node {first} and node {second}; nodes must form trees, with no cycle"
            );
        }

        let tops: Vec<Id> =
            (0..).map(Id).zip(&parents).filter(|(_, parent)| parent.is_none()).map(|(id, _)| id).collect();
        let (all, reached) = descend(root, &tops);
        if let Some(mut node) = reached.iter().position(|reached| !reached) {
            // It hangs from a cycle, so enough steps upwards end on that cycle.
            (0..parents.len()).for_each(|_| node = parents[node].map_or(node, Id::index));
            bail!("node {node} is its own ancestor: the hierarchy has a cycle");
        }

        let count = root.scenes.len();
        let chosen = match scene {
            Some(index) => {
                ensure!(index < count, "there is no scene {index}: the file has {count}, numbered from 0");
                &root.scenes[index]
            }
            None if count == 0 => return Ok(Self { parents, shown: all }),
            None => root.scenes.find(root.scene.unwrap_or(Id(0)))?,
        };
        for &node in &chosen.nodes {
            root.nodes.find(node).within(|| "the scene's nodes")?;
        }
        Ok(Self { parents, shown: descend(root, &chosen.nodes).0 })
    }
}

/// Lists the nodes at and below `tops` once each, and marks them.
fn descend(root: &Root, tops: &[Id]) -> (Vec<Id>, Vec<bool>) {
    let (mut order, mut reached) = (Vec::new(), vec![false; root.nodes.len()]);
    let mut pending: Vec<Id> = tops.iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node.index()], true) {
            order.push(node);
            pending.extend(root.nodes[node.index()].children.iter().rev());
        }
    }
    (order, reached)
}
