//! The transforms of nodes and instances, and of the scene as a whole.

use std::f32::consts::FRAC_PI_2;

use glam::{DAffine3, DMat4, DVec3, Quat, Vec3, Vec4};
use meshlet_format::scene::{Scene, Transform};

use super::animation::moves_node;
use super::nodes::Layout;
use crate::Up;
use crate::data::{Accessor, Selection};
use crate::document::Document;
use crate::error::{Result, Within, bail, ensure};
use crate::schema::{Instancing, Node, Root};

pub fn of_node(node: &Node) -> Result<Transform> {
    // Some exporters write an identity matrix beside the parts that they mean.
    match node.matrix.as_deref().map(DMat4::from_cols_array).filter(|&matrix| matrix != DMat4::IDENTITY) {
        Some(matrix) => Ok(Transform::Matrix(Box::new(DAffine3::from_mat4(matrix)))),
        None => from_parts(node.translation.into(), node.rotation, node.scale),
    }
}

fn from_parts(translation: DVec3, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Result<Transform> {
    let (rotation, scale) = (rotation.map_or(Vec4::W, Vec4::from_array), scale.map_or(Vec3::ONE, Vec3::from));
    ensure!(rotation.is_finite() && scale.is_finite(), "its transform is not finite");
    Ok(Transform::Parts { translation, rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)), scale })
}

/// The transform above all nodes, if the scene needs one.
pub fn of_scene(root: &Root, up: Up) -> Option<Transform> {
    let center = root.extensions.rtc.as_ref().map(|rtc| rtc.center);
    (center.is_some() || up == Up::Z).then(|| Transform::Parts {
        // The centre is in Earth-fixed coordinates, whose Z is up even when the model's Y is.
        translation: center.map_or(DVec3::ZERO, |[x, y, z]| DVec3::new(x, z, -y)),
        rotation: if up == Up::Z { Quat::from_rotation_x(-FRAC_PI_2) } else { Quat::IDENTITY },
        scale: Vec3::ONE,
    })
}

/// The transforms that `EXT_mesh_gpu_instancing` gives.
pub fn of_instances(document: &Document, instancing: &Instancing) -> Result<Vec<Transform>> {
    // Custom attributes count too: they may be the only ones.
    let mut count = None;
    for (name, id) in instancing.attributes.iter() {
        let own = Accessor::open(document, id).and_then(|accessor| accessor.sound_count()).within(|| name)?;
        ensure!(*count.get_or_insert(own) == own, "its attributes differ in count");
    }
    let count = count.unwrap_or(1);
    document.budget.spend::<meshlet_format::scene::Node>(count)?;

    fn read<const N: usize>(document: &Document, from: &Instancing, name: &str, count: usize) -> Result<Vec<[f32; N]>> {
        let Some(id) = from.attributes.get(name) else { return Ok(Vec::new()) };
        Accessor::open(document, id)?.read_finite(&Selection::Run(0..count)).within(|| name)
    }
    let translations = read(document, instancing, "TRANSLATION", count)?;
    let rotations = read(document, instancing, "ROTATION", count)?;
    let scales = read(document, instancing, "SCALE", count)?;
    (0..count)
        .map(|index| {
            let translation = translations.get(index).map_or(DVec3::ZERO, |&value| Vec3::from(value).as_dvec3());
            from_parts(translation, rotations.get(index).copied(), scales.get(index).copied())
        })
        .collect()
}

/// Splits the matrix of each animated node into parts. glTF forbids such nodes, but exporters write them.
pub fn make_animatable(scene: &mut Scene) {
    for channel in scene.animations.iter().flat_map(|animation| &animation.channels).filter(|c| moves_node(c)) {
        let transform = &mut scene.nodes[channel.node as usize].transform;
        if let Transform::Matrix(matrix) = transform {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            let rotation = Quat::from_vec4(Vec4::from(rotation.as_quat()).normalize_or(Vec4::W));
            *transform = Transform::Parts { translation, rotation, scale: scale.as_vec3() };
        }
    }
}

/// Refuses transforms that, alone or multiplied together, leave the range of the renderer's floats.
pub fn check_world(layout: &Layout) -> Result<()> {
    let fits = |world: &DAffine3| world.to_cols_array().iter().all(|&value| (value as f32).is_finite());
    let Some(place) = layout.scene.world_transforms().iter().position(|world| !fits(world)) else { return Ok(()) };
    match layout.places.iter().position(|&other| other == Some(place as u32)) {
        Some(node) => bail!("node {node}: its world transform is not finite"),
        None => bail!("the world transform of a GPU instance or of CESIUM_RTC is not finite"),
    }
}
