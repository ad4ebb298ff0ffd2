//! The lights of the scenes that time shadows and light binning.

use glam::{Quat, Vec3, vec3};
use rayon::prelude::*;

use super::glb_writer::world_from_camera;
use super::random::Random;
use super::{Scene, sight};

/// How many lanterns must reach a pixel, on average over the whole picture.
const LANTERNS_A_PIXEL: f64 = 4.0;

/// A light of KHR_lights_punctual.
pub struct Light {
    pub shape: Shape,
    pub position: Vec3,
    /// Turns -Z to where it shines.
    pub rotation: Quat,
    pub colour: Vec3,
    pub intensity: f32,
}

/// What a light reaches.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Sun,
    Point { range: f32 },
    Spot { range: f32, outer_angle: f32 },
}

/// 64 spot lights and 16 point lights above the street that the city's camera looks along, and no sun.
pub fn street_lamps(seed: u64) -> Vec<Light> {
    const RANGE: f32 = 20.0;
    let mut random = Random::new(seed);
    let lamp = |index: u32| {
        let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let shape = match index % 5 {
            2 => Shape::Point { range: RANGE },
            _ => Shape::Spot { range: RANGE, outer_angle: 50f32.to_radians() },
        };
        let position = vec3(8.0 + 1.5 * side, random.between(4.0, 6.0), 5.0 - 1.5 * index as f32);
        let rotation = shining(vec3(-0.3 * side, -1.0, random.between(-0.3, 0.3)));
        Light { shape, position, rotation, colour: random.tint(0.4), intensity: 20.0 }
    };
    (0..80).map(lamp).collect()
}

/// A sun, as the scene would have by default, and 1,000 point lights strewn evenly over the nearer ground in view.
/// Their range is the least at which enough of them reach a pixel. Also returns how many do, on average.
pub fn lanterns(seed: u64, scene: &Scene) -> (Vec<Light>, f64) {
    const DEPTH: f32 = 60.0;
    let mut random = Random::new(seed);
    let camera = world_from_camera(scene.eye.with_y(0.0), scene.target.with_y(0.0));
    let place = |_| {
        let depth = DEPTH * random.between(0.0, 1.0).sqrt();
        camera.transform_point3(vec3(depth * random.between(-1.0, 1.0), random.between(1.3, 1.8), -depth))
    };
    let positions = Vec::from_iter((0..1000).map(place));

    let pixels = sight::surfaces(scene);
    let average = |range: f32| {
        let reaching = |point: &Vec3| positions.iter().filter(|at| at.distance_squared(*point) < range * range).count();
        pixels.par_iter().flatten().map(reaching).sum::<usize>() as f64 / pixels.len() as f64
    };
    let halve = |(short, enough): (f32, f32), _| match short.midpoint(enough) {
        range if average(range) >= LANTERNS_A_PIXEL => (short, range),
        range => (range, enough),
    };
    let (_, range) = (0..10).fold((0.0, DEPTH), halve);

    let rotation = shining(vec3(-0.4, -0.8, -0.45));
    let sun = Light { shape: Shape::Sun, position: Vec3::ZERO, rotation, colour: Vec3::ONE, intensity: 1.0 };
    let shape = Shape::Point { range };
    let lantern = |&position| Light { shape, position, rotation, colour: random.tint(0.4), intensity: 2.0 };
    (positions.iter().map(lantern).chain([sun]).collect(), average(range))
}

fn shining(direction: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::NEG_Z, direction.normalize())
}

#[cfg(test)]
mod tests {
    use super::super::glb_writer::FIELD_OF_VIEW;
    use super::super::{Recipe, layouts};
    use super::*;

    #[test]
    fn every_street_lamp_reaches_ground_that_the_camera_sees() {
        let city = layouts::city(&Recipe::new(1, 0.01, &[]).unwrap());
        // Nothing stands on the line that runs down the street from the camera.
        assert!(city.instances.iter().all(|it| (it.translation.x - city.eye.x).abs() > 0.65 * it.scale.x));
        let mut views = 0;
        for lamp in street_lamps(1) {
            let (range, angle, faces) = match lamp.shape {
                Shape::Spot { range, outer_angle } => (range, outer_angle, 1),
                Shape::Point { range } => (range, f32::INFINITY, 6),
                Shape::Sun => panic!("the street has no sun"),
            };
            let ground = vec3(city.eye.x, 0.0, lamp.position.z);
            let way = ground - lamp.position;
            assert!(way.length() < range && way.angle_between(lamp.rotation * Vec3::NEG_Z) < angle);
            assert!((ground - city.eye).angle_between(city.target - city.eye) < FIELD_OF_VIEW / 2.0);
            views += faces;
        }
        assert_eq!(views, 160);
    }

    #[test]
    fn lanterns_are_just_dense_enough() {
        let crowd = layouts::on_ground(layouts::crowd(&Recipe::new(1, 0.01, &[]).unwrap()));
        let (lights, average) = lanterns(1, &crowd);
        assert_eq!(lights.iter().filter(|light| light.shape != Shape::Sun).count(), 1000);
        assert!((4.0..4.5).contains(&average), "{average}");
    }
}
