//! Skinned and morphed meshes, in the pose that the file gives them.

use meshlet_format::scene::{Deformation, Skin};
use meshlet_format::source::{Influences, MorphTarget, SourceMesh};
use meshlet_render::glam::{DAffine3, DVec3, Mat4, Vec3, vec3};
use meshlet_render::{Camera, Settings, Show};

use crate::support::caster::Caster;
use crate::support::chart::Chart;
use crate::support::looks::one_sided;
use crate::support::rig::{label, with_rig};
use crate::support::shapes::{hills, quad, rock, smooth};
use crate::support::views::{flat_front, front, plain};
use crate::support::world::{World, at, scaled, sized};

/// Places a mesh, and binds it to new joints that move it by these transforms.
fn deform(world: &mut World, mesh: u32, transform: DAffine3, moves: &[DAffine3], weights: &[f32]) {
    let node = world.place(mesh, transform);
    let bind = at(1.0, 2.0, -3.0);
    let joints: Vec<_> = moves.iter().map(|moved| world.node(None, *moved * bind)).collect();
    let scene = &mut world.source.scene;
    let skin = (!joints.is_empty()).then(|| {
        let inverse_binds = vec![Mat4::from_translation(-bind.translation.as_vec3()); joints.len()];
        scene.skins.push(Skin { joints, inverse_binds });
        scene.skins.len() as u32 - 1
    });
    scene.deformations.push(Deformation { node, skin, weights: weights.to_vec() });
}

fn target(mesh: &SourceMesh, offset: impl Fn(Vec3) -> Vec3) -> MorphTarget {
    let positions = mesh.positions.iter().map(|position| offset((*position).into()).into()).collect();
    MorphTarget { positions, ..MorphTarget::default() }
}

/// A rock with two morph targets, whose bottom follows one joint and whose top four others, over two sets.
fn creature() -> SourceMesh {
    let mut mesh = rock(8, 0.1);
    mesh.targets = vec![target(&mesh, |at| at * at.x * 0.4), target(&mesh, |_| Vec3::X * 3.0)];
    // Eighths are stored exactly.
    let tops = || mesh.positions.iter().map(|[_, y, _]| ((y + 1.0).clamp(0.0, 2.0) * 4.0).round() / 8.0);
    let set = |joints, weights: Vec<_>| Influences { joints: vec![joints; weights.len()], weights };
    mesh.influences = vec![
        set([0, 1, 2, 3], tops().map(|top| [1.0 - top, top / 4.0, top / 4.0, top / 4.0]).collect()),
        set([4, 0, 0, 0], tops().map(|top| [top / 4.0, 0.0, 0.0, 0.0]).collect()),
    ];
    mesh
}

fn menagerie() -> World {
    let mut world = World::default().with_clusters(32, 32);
    // Unposed, this sheet is off the screen and faces away.
    let mut sheet = hills(12);
    sheet.targets = vec![target(&sheet, |at| vec3(-2.0 * at.x + 40.0, 0.0, 0.0))];
    let sheet = world.mesh(sheet, one_sided());
    deform(&mut world, sheet, at(41.5, 1.5, 0.0) * scaled(-1.0, 1.0, -1.0), &[], &[1.0]);

    let creature = world.mesh(creature(), one_sided());
    let bend = |place: DAffine3| {
        [0.0, 0.3, 0.5, 0.7, 0.9].map(|angle| place * DAffine3::from_rotation_z(angle) * at(angle, 0.0, 0.0))
    };
    // The joints alone place a skinned mesh, so its node may be anywhere.
    deform(&mut world, creature, at(500.0, 0.0, 0.0), &bend(at(-2.0, 1.0, 0.0)), &[0.0, 0.0]);
    deform(&mut world, creature, sized(1.0), &bend(at(2.0, -1.5, 0.0) * scaled(1.5, 0.7, 1.0)), &[0.8, -0.5]);
    world.add(rock(4, 0.1), one_sided(), at(-2.0, -1.5, 0.0));
    world
}

#[test]
fn skinned_and_morphed_instances_match_rays() {
    let world = menagerie();
    let caster = Caster::new(&world);
    with_rig(&world, |rig| {
        let close = Camera::look_at(DVec3::new(3.0, -1.0, 2.5), DVec3::new(1.0, -1.0, 0.0), front(1.0).projection);
        for camera in [front(7.0), flat_front(3.0), close] {
            rig.assert_matches_rays(&caster, &camera, plain([80, 60]));
        }
    });
}

#[test]
fn culling_loses_nothing_of_a_simplified_pose() {
    with_rig(&menagerie(), |rig| {
        for mode in rig.modes(Settings { lod_error: 2.0, ..plain([80, 60]) }) {
            let (expected, counts) = rig.frame(&front(9.0), &Settings { culling: false, ..mode });
            assert!(
                u64::from(counts.drawn().triangles) < rig.offscreen.renderer.scene().source_triangles(),
                "{}",
                label(&mode)
            );
            (0..2).for_each(|_| rig.frame(&front(9.0), &mode).0.assert_same(&expected));
        }
    });
}

#[test]
fn normals_follow_joints_and_morph_targets() {
    let leaning = vec3(0.6, 0.0, 0.8);
    let mut mesh = smooth(quad(), |_| leaning);
    mesh.targets = vec![MorphTarget { normals: vec![[0.0, 1.0, 0.0]; 4], ..target(&mesh, |_| Vec3::Z) }];
    mesh.influences = vec![Influences { joints: vec![[0; 4]; 4], weights: vec![[1.0, 0.0, 0.0, 0.0]; 4] }];
    let cases = [
        (DAffine3::IDENTITY, 0.5, vec3(0.6, 0.5, 0.8)),
        (DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2), 0.5, vec3(-0.5, 0.6, 0.8)),
        (scaled(1.0, 1.0, 2.0), 0.0, vec3(0.6, 0.0, 0.4)),
        (scaled(-1.0, 1.0, 1.0), 0.0, vec3(-0.6, 0.0, 0.8)),
    ];
    let mut chart = Chart::new();
    let mesh = chart.world.mesh(mesh, one_sided());
    for (joint, weight, normal) in cases {
        let column = chart.column();
        deform(&mut chart.world, mesh, DAffine3::IDENTITY, &[column * joint], &[weight]);
        chart.expect(normal);
    }
    chart.assert(Show::Normal, 3.0);
}
