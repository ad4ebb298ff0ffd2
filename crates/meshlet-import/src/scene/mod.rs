//! The chosen scene's nodes and what they carry: meshes, cameras, lights, skins and animations.

mod animation;
mod attachments;
mod hierarchy;
mod nodes;
mod transform;

use meshlet_format::scene::Scene;
use meshlet_format::source::SourceMesh;

use crate::Options;
use crate::document::Document;
use crate::error::{Result, ensure};
use crate::mesh::{MeshUse, is_surface};
use hierarchy::Hierarchy;

/// The scene without its materials, and the meshes that its nodes index.
pub fn read(document: &Document, options: &Options) -> Result<(Scene, Vec<MeshUse>)> {
    let hierarchy = Hierarchy::new(&document.root, options.scene)?;
    report_skipped(document, &hierarchy)?;
    let mut layout = nodes::lay_out(document, &hierarchy, options.up)?;
    layout.scene.cameras = attachments::cameras(document, &hierarchy, &layout)?;
    layout.scene.lights = attachments::lights(document, &hierarchy, &layout)?;
    layout.scene.skins = attachments::skins(document, &layout)?;
    layout.scene.animations = animation::read_all(document, &layout)?;
    transform::make_animatable(&mut layout.scene);
    transform::check_world(&layout)?;
    Ok((layout.scene, layout.meshes))
}

/// Counts the primitives that are not triangles, and refuses a scene that has nothing else.
fn report_skipped(document: &Document, hierarchy: &Hierarchy) -> Result<()> {
    let root = &document.root;
    let mut seen = vec![false; root.meshes.len()];
    let (mut kept, mut points_and_lines, mut placeless) = (0, 0, 0);
    for id in hierarchy.shown.iter().filter_map(|node| root.nodes[node.index()].mesh) {
        let mesh = root.meshes.find(id)?;
        if !std::mem::replace(&mut seen[id.index()], true) {
            for primitive in &mesh.primitives {
                match primitive.attributes.get("POSITION") {
                    _ if is_surface(primitive) => kept += 1,
                    Some(_) => points_and_lines += 1,
                    None => placeless += 1,
                }
            }
        }
    }
    ensure!(kept > 0 || points_and_lines == 0, "the scene has only points and lines, and no triangles to draw");
    for (count, kind) in [(points_and_lines, "of points or lines"), (placeless, "without positions")] {
        if count > 0 {
            document.warnings.add(format!("skipped {count} primitive{} {kind}", if count == 1 { "" } else { "s" }));
        }
    }
    Ok(())
}

/// What the scene needs to know of a mesh that has triangles.
#[derive(Clone, Copy)]
pub struct Outline {
    has_joints: bool,
    has_targets: bool,
}

impl Outline {
    pub fn of(mesh: &SourceMesh) -> Self {
        Self { has_joints: !mesh.influences.is_empty(), has_targets: !mesh.targets.is_empty() }
    }
}

/// About the memory of the parts of a scene that can outgrow its JSON: instances and keyframes.
pub fn bytes(scene: &Scene) -> u64 {
    let channels = scene.animations.iter().flat_map(|animation| &animation.channels);
    let keys: usize = channels.map(|channel| size_of_val(&channel.times[..]) + size_of_val(&channel.values[..])).sum();
    // Writing a table holds it twice.
    2 * (size_of_val(&scene.nodes[..]) + keys) as u64
}

/// Renumbers the meshes without those that have no outline, and removes what refers to these or to their joints.
pub fn drop_empty_meshes(scene: &mut Scene, outlines: &[Option<Outline>]) {
    scene.deformations.retain_mut(|deformation| {
        let mesh = scene.nodes[deformation.node as usize].mesh;
        let Some(outline) = mesh.and_then(|mesh| outlines[mesh as usize]) else { return false };
        deformation.skin.take_if(|_| !outline.has_joints);
        deformation.skin.is_some() || outline.has_targets
    });
    if outlines.iter().all(Option::is_some) {
        return;
    }
    let mut next = 0..;
    let numbers: Vec<_> = outlines.iter().map(|outline| outline.and_then(|_| next.next())).collect();
    for node in &mut scene.nodes {
        node.mesh = node.mesh.and_then(|mesh| numbers[mesh as usize]);
    }
    let has_mesh = |node: u32| scene.nodes[node as usize].mesh.is_some();

    for animation in &mut scene.animations {
        animation.channels.retain(|channel| animation::moves_node(channel) || has_mesh(channel.node));
    }
}
