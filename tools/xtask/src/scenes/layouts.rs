//! Where the instances and the camera stand in each kind of scene. Cameras look along -Z, more or less.

use std::f32::consts::TAU;

use anyhow::Result;
use glam::{Quat, Vec2, Vec3, vec3};

use super::material::Material;
use super::mesh::Mesh;
use super::random::{Random, fractal};
use super::{Instance, Recipe, Scene, shapes, textures};

/// The index of the mesh that follows the two statues.
const SCENERY: usize = 2;

/// The larger statue, filling the view.
pub fn single(recipe: &Recipe) -> Scene {
    alone(recipe.statues[0].clone(), vec3(0.3, 0.7, 1.4), vec3(0.0, 0.5, 0.0))
}

/// Rows of statues out to the horizon, seen from a little above their heads.
pub fn crowd(recipe: &Recipe) -> Scene {
    let instances = rows_of_statues(recipe, side(316, recipe), 1.8);
    plain(recipe.statues.to_vec(), instances, vec3(0.0, 3.0, 2.0), vec3(0.0, 0.0, -10.0))
}

/// Blocks with statues along two of their sides, seen from a street at eye level.
pub fn city(recipe: &Recipe) -> Scene {
    const KERB: f32 = 6.7;
    let mut random = Random::new(recipe.seed);
    let mut instances = Vec::new();
    for centre in lattice(side(100, recipe), 16.0) {
        instances.push(placed(SCENERY, centre, Quat::IDENTITY, random.between(9.0, 11.0)));
        for step in 0..10 {
            let along = (step as f32 - 4.5) * 4.0 / 3.0;
            instances.push(statue(&mut random, 0, centre + vec3(along, 0.0, KERB)));
            instances.push(statue(&mut random, 1, centre + vec3(KERB, 0.0, along)));
        }
    }
    let meshes = recipe.statues.iter().cloned().chain([shapes::block()]).collect();
    plain(meshes, instances, vec3(8.6, 1.7, 11.0), vec3(4.0, 1.5, -20.0))
}

/// Tumbled statues throughout a cube, equally dense at every scale, seen from its centre.
pub fn cloud(recipe: &Recipe) -> Scene {
    let mut random = Random::new(recipe.seed);
    let reach = 300.0 * recipe.scale.cbrt() as f32;
    let instances = (0..count(1_000_000, recipe))
        .map(|index| placed(index % 2, random.point(reach), random.rotation(), random.between(1.5, 3.0)));
    plain(recipe.statues.to_vec(), instances.collect(), Vec3::ZERO, Vec3::NEG_Z)
}

/// Hills 100 units across, rough down to single triangles, seen from above the near edge.
pub fn terrain(recipe: &Recipe) -> Scene {
    let land = shapes::land(100.0, side(2829, recipe), None, |point| hills(recipe, point));
    let foreground = land.positions.iter().filter(|point| point.x.abs() < 10.0 && point.z > 20.0);
    let height = foreground.map(|point| point.y).reduce(f32::max).unwrap_or(10.0) + 2.0;
    alone(land, vec3(0.0, height, 42.0), vec3(0.0, height - 14.0, 0.0))
}

/// The terrain's height at a point of the plane.
pub fn hills(recipe: &Recipe, point: Vec3) -> f32 {
    4.8 * fractal(recipe.seed, point / 16.0, 9)
}

/// Statues of veined stone on a floor of the same, so that most pixels read three textures.
pub fn textured(recipe: &Recipe) -> Result<Scene> {
    const SPACING: f32 = 1.8;
    const PALETTES: [[Vec3; 2]; 3] = [
        [vec3(0.25, 0.55, 0.42), vec3(0.85, 0.92, 0.8)],
        [vec3(0.9, 0.86, 0.8), vec3(0.45, 0.25, 0.2)],
        [vec3(0.45, 0.42, 0.4), vec3(0.2, 0.18, 0.17)],
    ];
    let rows = side(100, recipe);
    let width = (rows + 4) as f32 * SPACING;
    let floor = shapes::land(width, 64, Some(Vec2::splat(width / 4.0)), |_| 0.0);
    let mut instances = rows_of_statues(recipe, rows, SPACING);
    instances.push(placed(SCENERY, Vec3::Z * (2.0 * SPACING - width / 2.0), Quat::IDENTITY, 1.0));

    let stone = |(palette, index)| textures::stone(recipe.seed.wrapping_add(index), 1024, palette);
    let materials = PALETTES.into_iter().zip(0..).map(stone).collect::<Result<_>>()?;
    let meshes = shapes::statues(recipe.seed, true).into_iter().chain([floor]);
    let meshes = meshes.zip(0..).map(|(mesh, material)| mesh.made_of(material)).collect();
    Ok(Scene { materials, ..plain(meshes, instances, vec3(0.9, 2.0, 2.0), vec3(0.0, 0.0, -3.0)) })
}

/// Adds a square of flat ground, as the last mesh, that reaches a little beyond every instance.
pub fn on_ground(mut scene: Scene) -> Scene {
    const MARGIN: f32 = 20.0;
    let places = scene.instances.iter().map(|instance| instance.translation);
    let (low, high) = places.fold((Vec3::ZERO, Vec3::ZERO), |(low, high), at| (low.min(at), high.max(at)));
    let mut ground = shapes::land((high - low).max_element() + 2.0 * MARGIN, 1, None, |_| 0.0);
    ground.positions.iter_mut().for_each(|point| *point += low.midpoint(high));
    scene.instances.push(placed(scene.meshes.len(), Vec3::ZERO, Quat::IDENTITY, 1.0));
    scene.meshes.push(vec![ground]);
    scene
}

/// Grey meshes of one primitive each, in the default light.
pub fn plain(meshes: Vec<Mesh>, instances: Vec<Instance>, eye: Vec3, target: Vec3) -> Scene {
    let meshes = meshes.into_iter().map(|mesh| vec![mesh]).collect();
    Scene { meshes, materials: vec![Material::grey()], instances, lights: Vec::new(), eye, target }
}

/// One grey mesh at the origin.
pub fn alone(mesh: Mesh, eye: Vec3, target: Vec3) -> Scene {
    plain(vec![mesh], vec![placed(0, Vec3::ZERO, Quat::IDENTITY, 1.0)], eye, target)
}

/// A count that follows the recipe's scale.
pub fn count(at_full_scale: u32, recipe: &Recipe) -> usize {
    (f64::from(at_full_scale) * recipe.scale).round().max(1.0) as usize
}

/// The side of a square whose area follows the recipe's scale.
pub fn side(at_full_scale: u32, recipe: &Recipe) -> u32 {
    (f64::from(at_full_scale) * recipe.scale.sqrt()).round().max(1.0) as u32
}

/// A square of points on the ground, with the origin in the middle of its nearest row.
pub fn lattice(side: u32, spacing: f32) -> impl Iterator<Item = Vec3> {
    let columns = (0..side).map(move |column| column as f32 - (side / 2) as f32);
    (0..side).flat_map(move |row| columns.clone().map(move |x| vec3(x, 0.0, -(row as f32)) * spacing))
}

/// The two statues in turn, on a [`lattice`].
pub fn rows_of_statues(recipe: &Recipe, side: u32, spacing: f32) -> Vec<Instance> {
    let mut random = Random::new(recipe.seed);
    lattice(side, spacing).enumerate().map(|(index, place)| statue(&mut random, index % 2, place)).collect()
}

/// Upright, facing any way, and a little larger or smaller than its neighbours.
pub fn statue(random: &mut Random, mesh: usize, place: Vec3) -> Instance {
    placed(mesh, place, Quat::from_rotation_y(random.between(0.0, TAU)), random.between(0.8, 1.2))
}

/// An instance that is scaled evenly.
pub fn placed(mesh: usize, translation: Vec3, rotation: Quat, size: f32) -> Instance {
    Instance { mesh, translation, rotation, scale: Vec3::splat(size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recipe(seed: u64, scale: f64) -> Recipe {
        Recipe { seed, scale, statues: [shapes::block(), shapes::block()] }
    }

    #[test]
    fn counts_are_the_documented_ones_and_follow_the_scale() {
        let counts = |scale| [crowd, city, cloud].map(|layout| layout(&recipe(1, scale)).instance_count());
        assert_eq!(counts(1.0), [99_856, 210_000, 1_000_000]);
        assert_eq!(counts(0.01), [1_024, 2_100, 10_000]);
        assert_eq!(counts(1e-12), [1, 21, 1]);
        assert_eq!(terrain(&recipe(1, 0.01)).triangle_count(), 160_178);
    }

    #[test]
    fn the_seed_alone_decides_a_scene() {
        let instances = |seed| cloud(&recipe(seed, 0.001)).instances;
        assert!(instances(1) == instances(1) && instances(1) != instances(2));
        assert!(instances(1).iter().all(|instance| instance.rotation.is_normalized()));
    }
}
