//! The rules for the scene's objects and images.

use std::f32::consts::{FRAC_PI_2, PI};

use super::{all_finite, each, lookup};
use crate::error::require;
use crate::material::{Alpha, Material};
use crate::scene::{
    Camera, Channel, Deformation, Interpolation, Light, LightKind, Node, Projection, Property, Scene, Skin, Transform,
};
use crate::texture::{ImageInfo, MAX_IMAGE_SIDE};
use crate::{Contents, Error};

/// How far the square of a rotation's length may be from one.
const ROTATION_TOLERANCE: f32 = 2e-4;

pub fn check(contents: &Contents) -> Result<(), Error> {
    let scene = &contents.scene;
    each("image", &contents.images, |_, image| check_image(image))?;
    each("material", &scene.materials, |_, material| check_material(material, &contents.images))?;
    each("node", &scene.nodes, |index, node| check_node(index, node, contents))?;
    each("camera", &scene.cameras, |_, camera| check_camera(camera, scene))?;
    each("light", &scene.lights, |_, light| check_light(light, scene))?;
    each("skin", &scene.skins, |_, skin| check_skin(skin, scene))?;
    require!(scene.deformations.is_sorted_by(|a, b| a.node < b.node), "deformations are not in the order of nodes");
    each("deformation", &scene.deformations, |_, deformation| check_deformation(deformation, contents))?;
    each("animation", &scene.animations, |_, animation| {
        each("channel", &animation.channels, |_, channel| check_channel(channel, scene))
    })
}

fn check_image(image: &ImageInfo) -> Result<(), Error> {
    let (width, height) = (image.width, image.height);
    require!(width.min(height) > 0 && width.max(height) <= MAX_IMAGE_SIDE, "its size is {width}x{height}");
    Ok(())
}

fn check_material(material: &Material, images: &[ImageInfo]) -> Result<(), Error> {
    let factors = [
        material.metallic,
        material.roughness,
        material.normal_scale,
        material.occlusion_strength,
        material.ior,
        material.specular,
        material.clearcoat,
        material.clearcoat_roughness,
        material.clearcoat_normal_scale,
        material.transmission,
        if let Alpha::Mask { cutoff } = material.alpha { cutoff } else { 0.0 },
    ];
    let colors =
        material.base_color.is_finite() && material.emissive.is_finite() && material.specular_color.is_finite();
    require!(colors && all_finite(&factors), "a factor is not finite");
    each("texture", &material.textures, |index, texture| {
        lookup("image", images, texture.image)?;
        require!(texture.uv_set < 2, "there is no set {} of texture coordinates", texture.uv_set);
        require!(texture.transform.is_finite(), "its transform is not finite");
        require!(material.textures[..index].iter().all(|other| other.slot != texture.slot), "its slot is taken");
        Ok(())
    })
}

fn check_node(index: usize, node: &Node, contents: &Contents) -> Result<(), Error> {
    require!(node.parent.is_none_or(|parent| (parent as usize) < index), "its parent is not an earlier node");
    if let Some(mesh) = node.mesh {
        lookup("mesh", &contents.meshes, mesh)?;
    }
    match &node.transform {
        Transform::Parts { translation, rotation, scale } => {
            require!(translation.is_finite() && scale.is_finite(), "its transform is not finite");
            let is_unit = (rotation.length_squared() - 1.0).abs() <= ROTATION_TOLERANCE;
            require!(is_unit, "its rotation is not a unit quaternion");
        }
        Transform::Matrix(matrix) => require!(matrix.is_finite(), "its transform is not finite"),
    }
    Ok(())
}

fn check_camera(camera: &Camera, scene: &Scene) -> Result<(), Error> {
    lookup("node", &scene.nodes, camera.node)?;
    let usable = match camera.projection {
        Projection::Perspective { fov_y, near } => fov_y > 0.0 && fov_y < PI && near > 0.0 && near.is_finite(),
        Projection::Orthographic { half_height, near, far } => {
            all_finite(&[half_height, near, far]) && half_height > 0.0 && near < far
        }
    };
    require!(usable, "its projection is out of range");
    Ok(())
}

fn check_light(light: &Light, scene: &Scene) -> Result<(), Error> {
    lookup("node", &scene.nodes, light.node)?;
    require!((light.color * light.intensity).is_finite(), "its colour times its intensity is not finite");
    require!(light.color.min_element() >= 0.0 && light.intensity >= 0.0, "its colour or intensity is negative");
    if let LightKind::Spot { inner_angle, outer_angle } = light.kind {
        let ordered = [0.0, inner_angle, outer_angle, FRAC_PI_2].is_sorted();
        require!(ordered, "its angles are not in order, from zero to a right angle");
    }
    require!(light.range.is_none_or(|range| range > 0.0 && range.is_finite()), "its range is not above zero");
    Ok(())
}

fn check_skin(skin: &Skin, scene: &Scene) -> Result<(), Error> {
    require!(skin.inverse_binds.len() == skin.joints.len(), "it does not have one matrix for each joint");
    require!(skin.inverse_binds.iter().all(|matrix| matrix.is_finite()), "a matrix is not finite");
    skin.joints.iter().try_for_each(|&joint| lookup("node", &scene.nodes, joint).map(drop))
}

fn check_deformation(deformation: &Deformation, contents: &Contents) -> Result<(), Error> {
    let Some(mesh) = lookup("node", &contents.scene.nodes, deformation.node)?.mesh else {
        return Err(Error::Invalid("its node has no mesh".into()));
    };
    let mesh = &contents.meshes[mesh as usize];
    if let Some(skin) = deformation.skin {
        let joints = lookup("skin", &contents.scene.skins, skin)?.joints.len();
        require!(joints >= mesh.joint_bounds.len(), "its skin lacks joints that its mesh names");
    }
    require!(deformation.weights.len() == mesh.target_reach.len(), "it does not have one weight for each morph target");
    require!(all_finite(&deformation.weights), "a weight is not finite");
    Ok(())
}

fn check_channel(channel: &Channel, scene: &Scene) -> Result<(), Error> {
    let node = lookup("node", &scene.nodes, channel.node)?;
    let components = match channel.property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::Weights => {
            let found = scene.deformations.binary_search_by_key(&channel.node, |deformation| deformation.node);
            found.map_or(0, |index| scene.deformations[index].weights.len())
        }
    };
    require!(components > 0, "its node has no morph targets");
    require!(
        channel.property == Property::Weights || matches!(node.transform, Transform::Parts { .. }),
        "its node's transform is a matrix"
    );
    require!(all_finite(&channel.times) && all_finite(&channel.values), "a keyframe is not finite");
    require!(!channel.times.is_empty() && channel.times.is_sorted(), "its times are missing or out of order");
    let per_keyframe = components * if channel.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    require!(
        channel.times.len().checked_mul(per_keyframe) == Some(channel.values.len()),
        "its values do not match its times"
    );
    Ok(())
}
