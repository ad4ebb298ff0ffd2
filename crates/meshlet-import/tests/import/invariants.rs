//! What the documentation of the scene types promises, as assertions.

use glam::Vec3;
use meshlet_format::material::Slot;
use meshlet_format::scene::{Interpolation, Property, Transform};
use meshlet_format::source::{SourceMesh, SourceScene};

pub fn check(source: &SourceScene) {
    source.meshes.iter().for_each(|mesh| check_mesh(mesh, source));
    check_nodes(source);
    check_motion(source);
    for material in &source.scene.materials {
        assert!(material.base_color.is_finite() && material.emissive.is_finite() && material.ior.is_finite());
        for texture in &material.textures {
            let srgb = matches!(texture.slot, Slot::BaseColor | Slot::Emissive | Slot::SpecularColor);
            assert_eq!(source.images[texture.image as usize].info.srgb, srgb);
            assert!(texture.uv_set < 2 && texture.transform.is_finite());
        }
    }
    for image in &source.images {
        let lengths = image.levels.iter().map(|level| level.len() as u64);
        assert!(lengths.eq((0..image.info.level_count()).map(|level| image.info.level_bytes(level))));
    }
}

fn check_mesh(mesh: &SourceMesh, source: &SourceScene) {
    let count = mesh.positions.len();
    fn attribute<const N: usize>(values: &[[f32; N]], count: usize) {
        assert!(values.is_empty() || values.len() == count);
        assert!(values.as_flattened().iter().all(|value| value.is_finite()));
    }
    let deltas = mesh.targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
    deltas.chain([&mesh.positions, &mesh.normals]).for_each(|values| attribute(values, count));
    mesh.uvs.iter().for_each(|uvs| attribute(uvs, count));
    attribute(&mesh.tangents, count);
    attribute(&mesh.colors, count);
    assert!(mesh.normals.iter().all(|&normal| Vec3::from(normal).is_normalized()));
    assert!(mesh.tangents.iter().all(|tangent| Vec3::from_slice(tangent).is_normalized() && tangent[3].abs() == 1.0));
    assert!(mesh.uv_texels.iter().all(|texels| texels.is_finite()));

    assert!(mesh.influences.len() <= 2);
    assert!(mesh.influences.iter().all(|set| set.joints.len() == count && set.weights.len() == count));
    for vertex in (0..count).filter(|_| !mesh.influences.is_empty()) {
        let weights = mesh.influences.iter().flat_map(|set| set.weights[vertex]);
        assert!(weights.clone().all(|weight| weight >= 0.0) && (weights.sum::<f32>() - 1.0).abs() < 1e-5);
    }

    let (mut owners, mut indices) = (vec![None; count], mesh.indices.as_slice());
    for (number, part) in mesh.parts.iter().enumerate() {
        assert!(part.triangle_count > 0 && (part.flat || !mesh.normals.is_empty()));
        for &index in indices.split_off(..part.triangle_count * 3).unwrap() {
            assert_eq!(*owners[index as usize].get_or_insert(number), number, "two parts share a vertex");
        }
        for texture in &source.scene.materials[part.material as usize].textures {
            assert!(!mesh.uvs[texture.uv_set as usize].is_empty());
            assert!(texture.slot != Slot::Normal || part.flat || !mesh.tangents.is_empty());
        }
    }
    assert!(count > 0 && indices.is_empty() && owners.iter().all(Option::is_some));
}

fn check_nodes(source: &SourceScene) {
    let scene = &source.scene;
    for (index, node) in (0..).zip(&scene.nodes) {
        assert!(node.parent.is_none_or(|parent| parent < index));
        assert!(node.mesh.is_none_or(|mesh| (mesh as usize) < source.meshes.len()));
        assert!(!matches!(node.transform, Transform::Parts { rotation, .. } if !rotation.is_normalized()));
    }
    assert!(scene.world_transforms().iter().all(|world| world.is_finite()));
    let carriers = scene.cameras.iter().map(|camera| camera.node).chain(scene.lights.iter().map(|light| light.node));
    let joints = scene.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    assert!(carriers.chain(joints).all(|node| (node as usize) < scene.nodes.len()));
}

fn check_motion(source: &SourceScene) {
    let scene = &source.scene;
    let mesh_of = |node: u32| &source.meshes[scene.nodes[node as usize].mesh.unwrap() as usize];
    assert!(scene.skins.iter().all(|skin| skin.joints.len() == skin.inverse_binds.len()));
    assert!(scene.deformations.is_sorted_by(|a, b| a.node < b.node));
    for deformation in &scene.deformations {
        let mesh = mesh_of(deformation.node);
        assert_eq!(deformation.weights.len(), mesh.targets.len());
        if let Some(skin) = deformation.skin {
            let mut joints = mesh.influences.iter().flat_map(|set| set.joints.as_flattened());
            assert!(!mesh.influences.is_empty());
            assert!(joints.all(|&joint| usize::from(joint) < scene.skins[skin as usize].joints.len()));
        }
    }
    for channel in scene.animations.iter().flat_map(|animation| &animation.channels) {
        let width = match channel.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => mesh_of(channel.node).targets.len(),
        };
        let per_key = if channel.interpolation == Interpolation::CubicSpline { 3 * width } else { width };
        assert!(!channel.times.is_empty() && channel.times.is_sorted());
        assert_eq!(channel.values.len(), channel.times.len() * per_key);
        let has_parts = matches!(scene.nodes[channel.node as usize].transform, Transform::Parts { .. });
        assert!(has_parts || channel.property == Property::Weights);
    }
}
