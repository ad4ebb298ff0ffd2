//! The awkward inputs: each scene has a great deal of one thing that real files have.

use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use rayon::prelude::*;

use super::layouts::{alone, count, hills, lattice, on_ground, placed, plain, rows_of_statues, side, statue};
use super::material::{Alpha, Material};
use super::mesh::{Closure, Grid, Mesh};
use super::random::{Random, fractal};
use super::{Recipe, Scene, shapes, textures};

/// Rubble in which no two stones are alike, seen from its edge.
pub fn parts(recipe: &Recipe) -> Scene {
    const MATERIALS: usize = 16;
    let mut random = Random::new(recipe.seed);
    let stones = count(1_000_000, recipe);
    let reach = 0.06 * (stones as f32).sqrt();
    let stone = |index: usize| {
        let (size, lean) = (random.point(0.03) + 0.07, random.point(0.4));
        let cells = uvec2(3 + index as u32 % 4, 2 + index as u32 / 4 % 2);
        let mesh = Grid { closure: Closure::Sphere, cells, repeats: None }.sample(|uv| {
            let (width, depth) = (uv.y * TAU / 2.0).sin_cos();
            let round = (Vec2::from_angle(uv.x * TAU) * width).extend(-depth);
            round * size * (1.0 + round.dot(lean))
        });
        let place = random.point(reach);
        let place = place.with_y(hills(recipe, place) / 2.0 + random.between(0.0, 0.2));
        (mesh.part(&mesh.triangles).made_of(index / 8 % MATERIALS), placed(index, place, random.rotation(), 1.0))
    };
    let (meshes, instances) = (0..stones).map(stone).unzip();
    let materials = (0..MATERIALS).map(|_| Material::paint(random.tint(0.2))).collect();
    let eye = vec3(0.0, 3.0 + 0.15 * reach, reach + 1.0);
    Scene { materials, ..plain(meshes, instances, eye, Vec3::Z * 0.4 * reach) }
}

/// Hills divided into crooked fields, each a primitive with a material of its own. Every tenth is two-sided.
pub fn palette(recipe: &Recipe) -> Scene {
    const WIDTH: f32 = 100.0;
    let mut random = Random::new(recipe.seed);
    let land = shapes::land(WIDTH, side(1000, recipe), None, |point| hills(recipe, point));
    let across = side(32, recipe);
    let mut fields = vec![Vec::new(); (across * across) as usize];
    for triangle in &land.triangles {
        let point = land.positions[triangle[0] as usize];
        let at = (vec2(point.x, point.z) / WIDTH + 0.5) * across as f32;
        let bend = Vec2::from_array([1.0, 2.0].map(|layer| fractal(recipe.seed, at.extend(10.0 * layer), 3)));
        let field = (at + 0.4 * bend).as_uvec2().min(UVec2::splat(across - 1));
        fields[(field.y * across + field.x) as usize].push(*triangle);
    }
    fields.retain(|triangles| !triangles.is_empty());
    let primitives = fields.iter().zip(0..).map(|(triangles, index)| land.part(triangles).made_of(index)).collect();
    let material = |index: usize| Material {
        roughness: random.between(0.2, 1.0),
        is_two_sided: index % 10 == 9,
        ..Material::paint(random.tint(0.05))
    };
    let materials = (0..fields.len()).map(material).collect();
    let instances = vec![placed(0, Vec3::ZERO, Quat::IDENTITY, 1.0)];
    let (eye, target) = (vec3(0.0, 30.0, 60.0), vec3(0.0, 0.0, 15.0));
    Scene { meshes: vec![primitives], materials, instances, lights: Vec::new(), eye, target }
}

/// A plant of pipe racks, each a mesh of its own: four pipes along each axis, in tiers.
pub fn cad(recipe: &Recipe) -> Scene {
    let mut random = Random::new(recipe.seed);
    let axes = [Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_2), Quat::from_rotation_x(FRAC_PI_2)];
    let rack = |(index, place)| {
        let mut mesh = Mesh::default();
        for rotation in axes.repeat(4) {
            let pipe = shapes::pipe(random.between(5.0, 8.0), random.between(0.03, 0.2), 96);
            mesh.append(&pipe, rotation, rotation * random.point(3.5).with_z(0.0) + Vec3::Y * 4.0);
        }
        (mesh, placed(index, place, Quat::IDENTITY, 1.0))
    };
    let (meshes, instances) = lattice(side(10, recipe), 8.0).enumerate().map(rack).unzip();
    on_ground(plain(meshes, instances, vec3(3.0, 5.0, 9.0), vec3(-1.0, 3.5, -4.0)))
}

/// A forest of three kinds of tree, seen from just above the treetops at its edge.
pub fn foliage(recipe: &Recipe) -> Result<Scene> {
    const GREENS: [Vec3; 3] = [vec3(0.25, 0.5, 0.15), vec3(0.4, 0.55, 0.2), vec3(0.15, 0.4, 0.2)];
    let mut random = Random::new(recipe.seed);
    let mut materials = vec![Material::paint(vec3(0.15, 0.1, 0.06))];
    let mut meshes = Vec::new();
    for green in GREENS {
        let (wood, leaves) = tree(&mut random);
        meshes.push(vec![wood, leaves.made_of(materials.len())]);
        materials.push(textures::twig(recipe.seed, green)?);
    }
    let plant = |(index, place): (usize, Vec3)| {
        let place = place + random.point(2.5).with_y(0.0);
        statue(&mut random, index % GREENS.len(), place)
    };
    let instances = lattice(side(100, recipe), 7.0).enumerate().map(plant).collect();
    let (eye, target) = (vec3(2.0, 14.0, 9.0), vec3(0.0, 6.0, -15.0));
    Ok(on_ground(Scene { meshes, materials, instances, lights: Vec::new(), eye, target }))
}

/// A trunk with 40 boughs, and 3,000 cards along them.
fn tree(random: &mut Random) -> (Mesh, Mesh) {
    const HEIGHT: f32 = 9.0;
    let card = shapes::card(Vec2::splat(0.5), 1);
    let mut wood = shapes::tube(uvec2(12, 16), |along| (Vec3::Y * HEIGHT * along, 0.3 - 0.27 * along));
    let mut leaves = Mesh::default();
    for _ in 0..40 {
        let (up, heading) = (random.between(0.3, 1.0), Quat::from_rotation_y(random.between(0.0, TAU)));
        let length = random.between(3.5, 5.0) * (1.3 - up);
        let bough = |along: f32| Vec3::Y * HEIGHT * up + heading * vec3(along, 0.4 * along * along, 0.0) * length;
        let limb = shapes::tube(uvec2(5, 6), |along| (bough(along), 0.07 - 0.06 * along));
        wood.append(&limb, Quat::IDENTITY, Vec3::ZERO);
        for _ in 0..75 {
            leaves.append(&card, random.rotation(), bough(random.between(0.25, 1.0)) + random.point(0.45));
        }
    }
    (wood, leaves)
}

/// Tinted panes, one behind another and each wider than the view, with statues on the ground beyond them.
pub fn glass(recipe: &Recipe) -> Scene {
    const TINTS: usize = 8;
    let mut random = Random::new(recipe.seed);
    let (eye, target) = (vec3(0.0, 3.0, 4.0), vec3(0.0, 0.0, -4.0));
    let mut scene = on_ground(plain(recipe.statues.to_vec(), rows_of_statues(recipe, 16, 1.8), eye, target));
    let first = scene.meshes.len();
    for _ in 0..TINTS {
        scene.meshes.push(vec![shapes::card(vec2(4.0, 2.0), 8).made_of(scene.materials.len())]);
        let color = random.tint(0.3).extend(random.between(0.01, 0.04));
        scene.materials.push(Material {
            color,
            roughness: 0.1,
            alpha: Alpha::Blend,
            is_two_sided: true,
            ..Material::grey()
        });
    }
    let ahead = (target - eye).normalize();
    for index in 0..count(64, recipe) {
        let distance = random.between(0.5, 2.0);
        let facing = Quat::from_rotation_arc(Vec3::NEG_Z, (ahead + random.point(0.05)).normalize());
        scene.instances.push(placed(first + index % TINTS, eye + ahead * distance, facing, distance));
    }
    scene
}

/// Three pictures on each side of a passage. The nearest are close enough to need their finest texels.
pub fn murals(recipe: &Recipe) -> Result<Scene> {
    const WIDTH: f32 = 6.0;
    let picture = |index: u32| {
        let mut png = Vec::new();
        textures::write_ground(&mut png, recipe.seed, uvec2(index, 0), side(8192, recipe))?;
        Ok(Material::picture(png))
    };
    let pictures: Vec<_> = (0..6).into_par_iter().map(picture).collect::<Result<_>>()?;
    let hang = |index: usize| {
        let wall = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let place = vec3(2.0 * wall, WIDTH / 2.0, -(WIDTH + 0.5) * (index / 2) as f32);
        let mesh = shapes::card(Vec2::splat(WIDTH), 1).made_of(1 + index);
        (mesh, placed(index, place, Quat::from_rotation_y(-wall * FRAC_PI_2), 1.0))
    };
    let (meshes, instances) = (0..pictures.len()).map(hang).unzip();
    let mut scene = on_ground(plain(meshes, instances, vec3(-1.2, 1.7, 2.5), vec3(-1.2, 2.0, -8.0)));
    scene.materials.extend(pictures);
    Ok(scene)
}

/// A ball of steel wool a unit across, as one mesh, seen from its centre.
pub fn inside(recipe: &Recipe) -> Scene {
    let mut random = Random::new(recipe.seed);
    let mut wool = Mesh::default();
    for _ in 0..count(2000, recipe) {
        let (radius, phase) = (random.between(0.15, 0.3), random.point(TAU));
        let curl = |turn: f32| (vec3(5.0, 7.0, 3.0) * turn + phase).sin() * 0.03;
        let centre = |turn: f32| (Vec2::from_angle(turn) * radius).extend(0.0) + curl(turn);
        let wire = shapes::tube(uvec2(5, 200), |along| (centre(along * TAU), 0.0005));
        wool.append(&wire, random.rotation(), random.point(0.2));
    }
    alone(wool, Vec3::ZERO, Vec3::NEG_Z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_has_what_it_is_named_for_in_proportion_to_the_scale() {
        let recipe = Recipe { seed: 1, scale: 0.01, statues: [shapes::block(), shapes::block()] };
        let rubble = parts(&recipe).meshes;
        assert_eq!(rubble.len(), 10_000);
        assert!(rubble.iter().all(|stone| (6..=24).contains(&stone[0].triangles.len())));
        let fields = palette(&recipe);
        assert_eq!((fields.meshes[0].len(), fields.materials.len(), fields.triangle_count()), (9, 9, 20_000));
        assert_eq!([cad, inside].map(|make| make(&recipe).triangle_count()), [41_426, 40_000]);
        assert_eq!(foliage(&recipe).unwrap().instance_count(), 101);
        assert_eq!(murals(&recipe).unwrap().materials.iter().filter(|it| it.color_map.is_some()).count(), 6);
        let panes = glass(&Recipe { scale: 1.0, ..recipe });
        let is_blended = |mesh: usize| matches!(panes.materials[panes.meshes[mesh][0].material].alpha, Alpha::Blend);
        assert_eq!(panes.instances.iter().filter(|instance| is_blended(instance.mesh)).count(), 64);
    }
}
