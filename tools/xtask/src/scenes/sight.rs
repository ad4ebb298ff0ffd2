//! Estimates what a scene's camera sees, by projecting vertices into a small picture.

use glam::{Mat4, UVec2, Vec2, Vec3, uvec2, vec2};

use super::Scene;
use super::glb_writer::{FIELD_OF_VIEW, world_from_camera};

const SIZE: UVec2 = uvec2(480, 270);
/// Enough that few pixels inside a statue's outline get none.
const VERTICES_A_PIXEL: f32 = 16.0;

/// The surface point in each pixel, or none for the sky. The scene must end with its ground, at height zero. Other
/// meshes count only as far as their vertices cover them, so coarse ones hide nothing. Each has one primitive.
pub fn surfaces(scene: &Scene) -> Vec<Option<Vec3>> {
    let world_from_view = world_from_camera(scene.eye, scene.target);
    let view_from_world = world_from_view.inverse();
    let (centre, focal) = (SIZE.as_vec2() / 2.0, SIZE.y as f32 / 2.0 / (FIELD_OF_VIEW / 2.0).tan());

    let (low, high) = scene.meshes.last().map(|ground| ground[0].bounds()).unwrap_or_default();
    let ground = |pixel: u32| {
        let offset = (uvec2(pixel % SIZE.x, pixel / SIZE.x).as_vec2() + 0.5 - centre) / focal;
        let ray = world_from_view.transform_vector3(offset.extend(-1.0));
        let point = (scene.eye - ray * (scene.eye.y / ray.y)).with_y(0.0);
        (ray.y < 0.0 && point.clamp(low, high) == point).then_some(point)
    };
    let mut pixels = Vec::from_iter((0..SIZE.element_product()).map(ground));

    for instance in &scene.instances {
        let positions = &scene.meshes[instance.mesh][0].positions;
        let world_from_mesh =
            Mat4::from_scale_rotation_translation(instance.scale, instance.rotation, instance.translation);
        let span = focal * instance.scale.max_element() / instance.translation.distance(scene.eye);
        // An odd stride does not fall into step with the rows of a generated mesh.
        let stride = (positions.len() as f32 / (VERTICES_A_PIXEL * span * span)) as usize | 1;
        for point in positions.iter().step_by(stride).map(|&point| world_from_mesh.transform_point3(point)) {
            let seen = view_from_world.transform_point3(point);
            let at = centre + vec2(seen.x, seen.y) * (focal / -seen.z);
            if seen.z < 0.0 && at.cmpge(Vec2::ZERO).all() && at.cmplt(SIZE.as_vec2()).all() {
                let pixel = &mut pixels[at.y as usize * SIZE.x as usize + at.x as usize];
                if pixel.is_none_or(|old| point.distance_squared(scene.eye) < old.distance_squared(scene.eye)) {
                    *pixel = Some(point);
                }
            }
        }
    }
    pixels
}
