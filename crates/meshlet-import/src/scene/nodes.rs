//! Lays the nodes out with parents first, gives them their meshes, and turns GPU instances into child nodes.

use std::collections::HashMap;
use std::ops::Range;

use meshlet_format::geometry::{MAX_JOINTS, MAX_MORPH_TARGETS};
use meshlet_format::scene::{Deformation, Node, Scene};

use super::hierarchy::Hierarchy;
use super::transform;
use crate::Up;
use crate::document::Document;
use crate::error::{Result, Within, ensure};
use crate::kept::Kept;
use crate::mesh::{MeshUse, surfaces, target_count};
use crate::schema::{self, Id};

/// The scene's nodes and deformations, and how they relate to the file's.
#[derive(Default)]
pub struct Layout {
    pub scene: Scene,
    pub meshes: Vec<MeshUse>,
    pub skins: Kept<Id>,
    /// Where each of the file's nodes went.
    pub places: Vec<Option<u32>>,
    /// For each of the file's nodes with a morphed mesh: the nodes that draw it, and its number of targets.
    pub morphed: HashMap<Id, (Range<u32>, usize)>,
}

impl Layout {
    /// Where a node that is shown or is a joint went.
    pub fn place(&self, node: Id) -> u32 {
        self.places[node.index()].expect("shown nodes and joints are laid out")
    }
}

/// What each node with one mesh needs to know of it.
#[derive(Clone, Copy)]
struct MeshFacts {
    number: u32,
    target_count: usize,
    has_joints: bool,
}

struct Builder<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    layout: Layout,
    /// The parent of the nodes that have none in the file.
    top: Option<u32>,
    /// Holds `None` for a mesh with nothing to draw.
    facts: HashMap<Id, Option<MeshFacts>>,
}

pub fn lay_out(document: &Document, hierarchy: &Hierarchy, up: Up) -> Result<Layout> {
    let root = &document.root;
    let layout = Layout { places: vec![None; root.nodes.len()], ..Layout::default() };
    let mut builder = Builder { document, hierarchy, layout, top: None, facts: HashMap::new() };
    builder.layout.scene.nodes.reserve(hierarchy.shown.len() + 1);
    if let Some(transform) = transform::of_scene(root, up) {
        builder.top = Some(builder.push(Node { transform, ..Node::default() })?);
    }
    for &id in &hierarchy.shown {
        let place = builder.place(id)?;
        builder.attach_mesh(id, place).within(|| format!("node {id}"))?;
    }
    builder.layout.scene.deformations.sort_by_key(|deformation| deformation.node);
    // Joints outside the scene move its meshes all the same, but show nothing of their own.
    for skin in builder.layout.skins.keys().to_vec() {
        for &joint in &root.skins[skin.index()].joints {
            root.nodes.find(joint).within(|| format!("the joints of skin {skin}"))?;
            builder.place(joint)?;
        }
    }
    Ok(builder.layout)
}

impl Builder<'_> {
    fn push(&mut self, node: Node) -> Result<u32> {
        let nodes = &mut self.layout.scene.nodes;
        ensure!(nodes.len() < u32::MAX as usize, "the scene has more than {} nodes", u32::MAX);
        nodes.push(node);
        Ok(nodes.len() as u32 - 1)
    }

    /// Adds a node, after those of its ancestors that are not there yet.
    fn place(&mut self, id: Id) -> Result<u32> {
        let parent_of = |id: Id| self.hierarchy.parents[id.index()];
        let lineage = std::iter::successors(Some(id), |&id| parent_of(id));
        let missing: Vec<Id> = lineage.take_while(|id| self.layout.places[id.index()].is_none()).collect();
        for &id in missing.iter().rev() {
            let source = &self.document.root.nodes[id.index()];
            let place = self.push(Node {
                name: source.name.clone().unwrap_or_default(),
                parent: self.hierarchy.parents[id.index()].map(|parent| self.layout.place(parent)).or(self.top),
                mesh: None,
                transform: transform::of_node(source).within(|| format!("node {id}"))?,
            })?;
            self.layout.places[id.index()] = Some(place);
        }
        Ok(self.layout.place(id))
    }

    fn mesh_facts(&mut self, id: Id) -> Option<MeshFacts> {
        *self.facts.entry(id).or_insert_with(|| {
            let mesh = &self.document.root.meshes[id.index()];
            surfaces(mesh).next()?;
            self.layout.meshes.push(MeshUse { id, joint_count: None });
            let has_joints = |(_, primitive): (_, &schema::Primitive)| {
                ["JOINTS_0", "WEIGHTS_0"].iter().all(|name| primitive.attributes.get(name).is_some())
            };
            Some(MeshFacts {
                number: self.layout.meshes.len() as u32 - 1,
                target_count: target_count(mesh),
                has_joints: surfaces(mesh).any(has_joints),
            })
        })
    }

    fn attach_mesh(&mut self, id: Id, place: u32) -> Result<()> {
        let document = self.document;
        let source = &document.root.nodes[id.index()];
        let Some(mesh) = source.mesh else { return Ok(()) };
        let Some(facts) = self.mesh_facts(mesh) else { return Ok(()) };
        let targets = facts.target_count;
        ensure!(
            targets <= MAX_MORPH_TARGETS,
            "mesh {mesh} has {targets} morph targets, above the limit of {MAX_MORPH_TARGETS}"
        );

        let drawn = match &source.extensions.instancing {
            None => {
                self.layout.scene.nodes[place as usize].mesh = Some(facts.number);
                place..place + 1
            }
            Some(instancing) => {
                let transforms = transform::of_instances(document, instancing).within(|| "EXT_mesh_gpu_instancing")?;
                let name = source.name.clone().unwrap_or_default();
                document.budget.spend::<u8>(name.len().saturating_mul(transforms.len()))?;
                let first = self.layout.scene.nodes.len() as u32;
                for transform in transforms {
                    self.push(Node { name: name.clone(), parent: Some(place), mesh: Some(facts.number), transform })?;
                }
                first..self.layout.scene.nodes.len() as u32
            }
        };

        let skin = source.skin.filter(|_| facts.has_joints).map(|skin| self.keep_skin(skin, facts)).transpose()?;
        if targets > 0 {
            self.layout.morphed.insert(id, (drawn.clone(), targets));
        } else if skin.is_none() {
            return Ok(());
        }
        document.budget.spend::<f32>(targets.saturating_mul(drawn.len()))?;
        let given = source.weights.as_ref().unwrap_or(&document.root.meshes[mesh.index()].weights);
        let weights: Vec<f32> = (0..targets).map(|target| given.get(target).copied().unwrap_or(0.0)).collect();
        ensure!(weights.iter().all(|weight| weight.is_finite()), "its morph weights are not finite");
        self.layout.scene.deformations.extend(drawn.map(|node| Deformation { node, skin, weights: weights.clone() }));
        Ok(())
    }

    fn keep_skin(&mut self, id: Id, mesh: MeshFacts) -> Result<u32> {
        let count = self.document.root.skins.find(id)?.joints.len();
        ensure!((1..=MAX_JOINTS).contains(&count), "skin {id} has {count} joints, which is not from 1 to {MAX_JOINTS}");
        let smallest = &mut self.layout.meshes[mesh.number as usize].joint_count;
        *smallest = Some(smallest.map_or(count, |other| other.min(count)));
        Ok(self.layout.skins.keep(id))
    }
}
