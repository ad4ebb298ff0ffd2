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

/// Removes the meshes that turned out to have no triangles, and what refers to them or to joints that went with them.
pub fn drop_empty_meshes(scene: &mut Scene, meshes: &mut Vec<SourceMesh>) {
    scene.deformations.retain_mut(|deformation| {
        let Some(mesh) = scene.nodes[deformation.node as usize].mesh else { return false };
        let mesh = &meshes[mesh as usize];
        deformation.skin.take_if(|_| mesh.influences.is_empty());
        deformation.skin.is_some() || !mesh.targets.is_empty()
    });

    let mut next = 0..;
    let numbers: Vec<_> = meshes.iter().map(|mesh| if mesh.parts.is_empty() { None } else { next.next() }).collect();
    meshes.retain(|mesh| !mesh.parts.is_empty());
    if meshes.len() == numbers.len() {
        return;
    }
    for node in &mut scene.nodes {
        node.mesh = node.mesh.and_then(|mesh| numbers[mesh as usize]);
    }
    let has_mesh = |node: u32| scene.nodes[node as usize].mesh.is_some();

    for animation in &mut scene.animations {
        animation.channels.retain(|channel| animation::moves_node(channel) || has_mesh(channel.node));
    }
}
