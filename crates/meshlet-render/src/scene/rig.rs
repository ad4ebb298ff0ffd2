//! The nodes of an asset that its animations can move.

use glam::{DAffine3, Vec3};
use meshlet_format::scene::{Deformation, Property, Scene, Transform};

use super::animation::{rotation, sample};

/// Which animation plays, and how far it has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// One of the asset's animations.
    pub animation: usize,
    /// From its start. Beyond its keyframes it holds the nearest.
    pub seconds: f32,
}

pub(super) struct Rig {
    /// The animated nodes and all below them, in order.
    moving: Vec<u32>,
    /// Where each node up to the last of those is among them, if it is.
    slots: Vec<Option<u32>>,
    /// Every node's transform in the asset's space, at rest. Empty if only meshes need theirs.
    rest: Vec<DAffine3>,
}

/// What an animation makes of a rig.
#[derive(Default)]
pub(super) struct Stance {
    /// For each moving node.
    transforms: Vec<DAffine3>,
    /// For each deformation.
    pub weights: Vec<Vec<f32>>,
}

pub(super) fn find_deformation(scene: &Scene, node: u32) -> Option<(usize, &Deformation)> {
    let index = scene.deformations.binary_search_by_key(&node, |deformation| deformation.node).ok()?;
    Some((index, &scene.deformations[index]))
}

impl Rig {
    pub fn new(scene: &Scene, rest: &[DAffine3]) -> Self {
        let mut moves = vec![false; scene.nodes.len()];
        for channel in scene.animations.iter().flat_map(|animation| &animation.channels) {
            moves[channel.node as usize] |= channel.property != Property::Weights;
        }
        for (index, node) in scene.nodes.iter().enumerate() {
            moves[index] |= node.parent.is_some_and(|parent| moves[parent as usize]);
        }
        let moving: Vec<_> = (0..).zip(moves).filter_map(|(node, moves)| moves.then_some(node)).collect();
        let is_plain =
            moving.is_empty() && scene.deformations.is_empty() && scene.lights.is_empty() && scene.cameras.is_empty();
        let mut slots = vec![None; moving.last().map_or(0, |last| *last as usize + 1)];
        (0..).zip(&moving).for_each(|(slot, node)| slots[*node as usize] = Some(slot));
        Self { moving, slots, rest: if is_plain { Vec::new() } else { rest.to_vec() } }
    }

    fn slot(&self, node: u32) -> Option<usize> {
        self.slots.get(node as usize)?.map(|slot| slot as usize)
    }

    /// Whether a node's mesh needs a pose.
    pub fn poses(&self, scene: &Scene, node: u32) -> bool {
        self.slot(node).is_some() || find_deformation(scene, node).is_some()
    }

    /// A node's transform in the asset's space.
    pub fn transform(&self, stance: Option<&Stance>, node: u32) -> DAffine3 {
        let posed = self.slot(node).and_then(|index| stance?.transforms.get(index));
        *posed.unwrap_or(&self.rest[node as usize])
    }

    pub fn stance(&self, scene: &Scene, playback: Option<Playback>) -> Stance {
        let mut locals: Vec<_> = self.moving.iter().map(|node| scene.nodes[*node as usize].transform.clone()).collect();
        let mut weights: Vec<_> = scene.deformations.iter().map(|deformation| deformation.weights.clone()).collect();
        let channels = playback
            .iter()
            .flat_map(|it| scene.animations[it.animation].channels.iter().map(|channel| (channel, it.seconds)));
        for (channel, seconds) in channels {
            if channel.property == Property::Weights {
                if let Some((index, _)) = find_deformation(scene, channel.node) {
                    sample(channel, seconds, &mut weights[index]);
                }
                continue;
            }
            let local = self.slot(channel.node).map(|index| &mut locals[index]);
            let Some(Transform::Parts { translation, rotation: turn, scale }) = local else { continue };
            let mut value = [0.0; 4];
            sample(channel, seconds, &mut value[..if channel.property == Property::Rotation { 4 } else { 3 }]);
            match channel.property {
                Property::Translation => *translation = Vec3::from_slice(&value).as_dvec3(),
                Property::Rotation => *turn = rotation(&value),
                _ => *scale = Vec3::from_slice(&value),
            }
        }

        let mut stance = Stance { transforms: Vec::with_capacity(locals.len()), weights };
        for (node, local) in self.moving.iter().zip(locals) {
            let parent = scene.nodes[*node as usize].parent.map(|parent| self.transform(Some(&stance), parent));
            let local = local.to_affine();
            stance.transforms.push(parent.map_or(local, |parent| parent * local));
        }
        stance
    }
}
