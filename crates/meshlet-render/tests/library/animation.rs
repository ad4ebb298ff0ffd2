//! Animated nodes, skins and morph targets, against glTF's formulas and a ray caster.

use meshlet_format::scene::{
    Animation, Camera as Lens, Channel, Deformation, Interpolation, Node, Property, Skin, Transform,
};
use meshlet_format::source::{Influences, MorphTarget};
use meshlet_render::glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3, Vec4};
use meshlet_render::{AnimationInfo, Camera, Playback, Settings};

use crate::stage::{on_stage, unlit};
use crate::support::caster::{Ray, pixel_centers};
use crate::support::looks::one_sided;
use crate::support::random::Random;
use crate::support::shapes::rock;
use crate::support::views::{PERSPECTIVE, front};
use crate::support::world::{World, at, sized};

const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline];
const TIMES: [f32; 3] = [0.5, 1.0, 3.0];

// The nodes. The hip carries the knee, the prop and a camera.
const HIP: u32 = 0;
const KNEE: u32 = 1;
const PROP: u32 = 2;
const BODY: u32 = 3;
const BLOB: u32 = 4;

/// A skinned and morphed body, a rigid prop, a blob that is only morphed, and a stone that never moves.
fn puppet() -> World {
    let mut world = World::default().with_clusters(32, 32);
    let mut blob = rock(5, 0.1);
    let target = |offset: fn(Vec3) -> Vec3| MorphTarget {
        positions: blob.positions.iter().map(|position| offset((*position).into()).into()).collect(),
        ..MorphTarget::default()
    };
    blob.targets = vec![target(|at| Vec3::Y * at.x * 0.5), target(|_| Vec3::X)];
    let mut body = blob.clone();
    // Eighths are stored exactly.
    let shares = body.positions.iter().map(|[_, y, _]| ((y + 1.0).clamp(0.0, 2.0) * 4.0).round() / 8.0);
    let weights: Vec<_> = shares.map(|share| [1.0 - share, share, 0.0, 0.0]).collect();
    body.influences = vec![Influences { joints: vec![[0, 1, 0, 0]; weights.len()], weights }];
    let [prop, body, blob] = [rock(2, 0.1), body, blob].map(|mesh| Some(world.mesh(mesh, one_sided())));

    let node = |parent, mesh, translation: [f64; 3], scale| {
        let (translation, scale) = (translation.into(), Vec3::splat(scale));
        Node {
            parent,
            mesh,
            transform: Transform::Parts { translation, rotation: Quat::IDENTITY, scale },
            ..Node::default()
        }
    };
    let scene = &mut world.source.scene;
    scene.nodes = vec![
        node(None, None, [0.0; 3], 1.0),
        node(Some(HIP), None, [0.0, 1.0, 0.0], 1.0),
        node(Some(HIP), prop, [2.0, 0.0, 0.0], 0.5),
        node(None, body, [50.0, 0.0, 0.0], 1.0),
        node(None, blob, [-3.0, 1.0, 0.0], 0.7),
        node(None, prop, [0.0, -2.5, 0.0], 0.5),
    ];
    scene.cameras = vec![Lens { name: String::new(), node: KNEE, projection: PERSPECTIVE }];
    let inverse_binds = vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)];
    scene.skins = vec![Skin { joints: vec![HIP, KNEE], inverse_binds }];
    scene.deformations = [(BODY, Some(0)), (BLOB, None)]
        .map(|(node, skin)| Deformation { node, skin, weights: vec![0.25, 0.0] })
        .to_vec();
    world
}

/// Random keyframes for every kind of property.
fn dance(interpolation: Interpolation, random: &mut Random) -> Animation {
    let mut channel = |(node, property)| {
        let is_cubic = interpolation == Interpolation::CubicSpline;
        let element = |index| {
            let is_tangent = is_cubic && index % 3 != 1;
            match property {
                _ if is_tangent && property != Property::Weights => {
                    let tangent = random.point(0.3).extend(0.1).as_vec4().to_array();
                    tangent[..if property == Property::Rotation { 4 } else { 3 }].to_vec()
                }
                Property::Translation => random.point(1.0).as_vec3().to_array().to_vec(),
                Property::Scale => random.point(0.3).exp().as_vec3().to_array().to_vec(),
                Property::Weights => random.point(0.8).as_vec3().to_array()[..2].to_vec(),
                Property::Rotation => {
                    // Either of a rotation's two quaternions will do, except in a spline.
                    let sign = if !is_cubic && random.chance(0.5) { -1.0 } else { 1.0 };
                    (DQuat::from_scaled_axis(random.point(0.6)) * sign).as_quat().to_array().to_vec()
                }
            }
        };
        let values = (0..TIMES.len() * if is_cubic { 3 } else { 1 }).flat_map(element).collect();
        Channel { node, property, interpolation, times: TIMES.to_vec(), values }
    };
    let targets = [
        (HIP, Property::Translation),
        (HIP, Property::Rotation),
        (HIP, Property::Scale),
        (KNEE, Property::Rotation),
        (PROP, Property::Rotation),
        (BODY, Property::Weights),
        (BLOB, Property::Weights),
    ];
    Animation { name: format!("{interpolation:?}"), channels: targets.map(&mut channel).to_vec() }
}

/// A channel's value, padded with zeros, by the formulas in the appendix of glTF's specification.
fn evaluate(channel: &Channel, seconds: f32) -> Vec4 {
    let (times, is_cubic) = (&channel.times, channel.interpolation == Interpolation::CubicSpline);
    let size = channel.values.len() / times.len() / if is_cubic { 3 } else { 1 };
    let pad = |values: &[f32]| Vec4::from(std::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0)));
    let elements: Vec<_> = channel.values.chunks(size).map(pad).collect();
    let key = (1..times.len() - 1).filter(|key| times[*key] <= seconds).count();
    let span = times[key + 1] - times[key];
    let t = ((seconds - times[key]) / span).clamp(0.0, 1.0);
    if let [_, from, out, into, to, ..] = elements[(3 * key).min(elements.len())..]
        && is_cubic
    {
        let (t2, t3) = (t * t, t * t * t);
        let values = (2.0 * t3 - 3.0 * t2 + 1.0) * from + (3.0 * t2 - 2.0 * t3) * to;
        return values + span * ((t3 - 2.0 * t2 + t) * out + (t3 - t2) * into);
    }
    let (from, to) = (elements[key], elements[key + 1]);
    match (channel.interpolation, channel.property) {
        (Interpolation::Step, _) => elements[key + t as usize],
        (_, Property::Rotation) => {
            let angle = from.dot(to).abs().acos();
            (((1.0 - t) * angle).sin() * from + from.dot(to).signum() * (t * angle).sin() * to) / angle.sin()
        }
        _ => from + t * (to - from),
    }
}

/// The world whose rest pose is that of a playback.
fn frozen(world: &World, Playback { animation, seconds }: Playback) -> World {
    let mut frozen = world.clone();
    let scene = &mut frozen.source.scene;
    for channel in &world.source.scene.animations[animation].channels {
        let (node, value) = (channel.node, evaluate(channel, seconds));
        let Transform::Parts { translation, rotation, scale } = &mut scene.nodes[node as usize].transform else {
            unreachable!("only parts are animated")
        };
        match channel.property {
            Property::Translation => *translation = value.truncate().into(),
            Property::Rotation => *rotation = Quat::from_vec4(value.normalize()),
            Property::Scale => *scale = value.truncate(),
            Property::Weights => {
                scene.deformations.iter_mut().find(|it| it.node == node).unwrap().weights = vec![value.x, value.y];
            }
        }
    }
    frozen
}

fn dancer() -> World {
    let (mut world, mut random) = (puppet(), Random::new(4));
    world.source.scene.animations = INTERPOLATIONS.map(|interpolation| dance(interpolation, &mut random)).to_vec();
    world
}

#[test]
fn every_interpolation_poses_nodes_skins_morphs_and_cameras() {
    let world = dancer();
    on_stage(|rig| {
        let asset = rig.asset(&world);
        let listed = INTERPOLATIONS.map(|it| AnimationInfo { name: format!("{it:?}"), seconds: 3.0 });
        assert_eq!(rig.scene().animations(asset).unwrap(), listed);
        let instance = rig.scene().add_instance(asset, sized(1.0)).unwrap();
        for animation in 0..INTERPOLATIONS.len() {
            for seconds in [0.0, 0.7, 1.0, 2.3, 9.0] {
                let playback = Playback { animation, seconds };
                println!("{playback:?}");
                rig.scene().set_animation(instance, Some(playback)).unwrap();
                let expected = frozen(&world, playback);
                rig.assert_shows_world(&expected, &front(7.0));
                let knee = expected.source.scene.world_transforms()[KNEE as usize];
                assert!(rig.scene().cameras()[0].eye.abs_diff_eq(knee.translation, 1e-4));
            }
        }
        rig.scene().set_animation(instance, None).unwrap();
        rig.assert_shows_world(&world, &front(7.0));
    });
}

#[test]
fn instances_of_one_asset_keep_their_own_poses_as_they_come_move_and_go() {
    let (world, mut random) = (dancer(), Random::new(5));
    on_stage(|rig| {
        let asset = rig.asset(&world);
        let mut cast = Vec::new();
        for step in 0..6 {
            let playback = Playback { animation: step % 3, seconds: random.between(0.5, 3.0) as f32 };
            let instance = rig.scene().add_instance(asset, sized(1.0)).unwrap();
            rig.scene().set_animation(instance, Some(playback)).unwrap();
            cast.push((instance, playback));
            if step % 3 == 2 {
                rig.scene().remove_instance(cast.remove(0).0).unwrap();
            }
            // Each is moved to a stage of its own, and looked at there.
            let places: Vec<_> = (0..cast.len()).map(|index| at(100.0 * (index + step) as f64, 0.0, 0.0)).collect();
            let places: Vec<_> = places.iter().map(|place| *place * DAffine3::from_quat(random.rotation())).collect();
            rig.scene().set_transforms(&cast.iter().map(|it| it.0).collect::<Vec<_>>(), &places).unwrap();
            for ((_, playback), place) in cast.iter().zip(places) {
                let mut expected = frozen(&world, *playback);
                for node in expected.source.scene.nodes.iter_mut().filter(|node| node.parent.is_none()) {
                    node.transform = Transform::Matrix(Box::new(place * node.transform.to_affine()));
                }
                rig.assert_shows_world(&expected, &Camera { eye: place.translation + DVec3::Z * 7.0, ..front(1.0) });
            }
        }
    });
}

#[test]
fn bounds_hold_in_extreme_poses() {
    // With each, a point near the part that has gone farthest.
    let poses = [
        (KNEE, Property::Translation, vec![0.0, 30.0, 0.0], [0.0, 29.0, 0.0]),
        (KNEE, Property::Scale, vec![10.0, 1.0, 2.0], [6.0, 0.4, 0.0]),
        (KNEE, Property::Rotation, Quat::from_rotation_z(3.0).to_array().to_vec(), [0.0, 2.0, 0.0]),
        (HIP, Property::Translation, vec![-40.0, 0.0, 20.0], [-40.0, 0.0, 20.0]),
        (HIP, Property::Scale, vec![0.0; 3], [0.0, -2.0, 0.0]),
        (BODY, Property::Weights, vec![-12.0, 25.0], [26.0, -5.0, 0.0]),
        (BLOB, Property::Weights, vec![12.0, -25.0], [-20.0, 4.5, 0.0]),
    ];
    let mut world = puppet();
    for (node, property, values, _) in poses.clone() {
        let channel = Channel { node, property, interpolation: Interpolation::Step, times: vec![0.0], values };
        world.source.scene.animations.push(Animation { name: String::new(), channels: vec![channel] });
    }
    on_stage(|rig| {
        for (animation, (.., tip)) in poses.into_iter().enumerate() {
            // A new scene's bounds are those of this pose alone.
            rig.clear();
            let instance = rig.place(&world, sized(1.0));
            rig.scene().set_animation(instance, Some(Playback { animation, seconds: 0.0 })).unwrap();
            let camera = Camera { eye: DVec3::from(tip) + DVec3::Z * 3.5, ..front(1.0) };
            for settings in [0.0, 2.0].map(|lod_error| Settings { lod_error, ..unlit([48, 36]) }) {
                let (expected, _) = rig.frame(&camera, &Settings { culling: false, ..settings });
                assert!(expected.covered() > 10, "pose {animation}");
                (0..2).for_each(|_| rig.frame(&camera, &settings).0.assert_same(&expected));

                let bounds = rig.scene().bounds();
                for center in pixel_centers(settings.size).filter(|center| expected.at(*center) > 0.0) {
                    let point = Ray::through(&camera, settings.size, center).at(expected.at(center).into());
                    assert!(point.clamp(bounds.min, bounds.max).abs_diff_eq(point, 0.01), "pose {animation}");
                }
            }
        }
    });
}
