//! Blended and transmissive surfaces, against values worked out from the glTF specification.

use meshlet_format::material::{Alpha, Material};
use meshlet_render::glam::{DAffine3, Vec3, vec3};

use crate::support::chart::{Chart, SWATCH};
use crate::support::looks::{glowing, veil};
use crate::support::random::Random;
use crate::support::shapes::{join, plane, sheet};
use crate::support::world::at;

const BACKDROP: Vec3 = vec3(0.5, 0.4, 0.6);
const SURROUNDINGS: f32 = 0.3;
/// Colours and alphas, from the farthest.
const LAYERS: [(Vec3, f32); 4] =
    [(vec3(0.9, 0.1, 0.1), 0.7), (vec3(0.1, 0.8, 0.1), 0.4), (vec3(0.1, 0.1, 2.0), 0.25), (vec3(0.0, 0.0, 0.0), 0.1)];

fn over(behind: Vec3, layers: impl IntoIterator<Item = (Vec3, f32)>) -> Vec3 {
    layers.into_iter().fold(behind, |behind, (color, alpha)| behind.lerp(color, alpha))
}

/// Starts a swatch with an opaque backdrop one unit behind it.
fn backed(chart: &mut Chart) -> DAffine3 {
    let column = chart.column();
    chart.world.add(plane(1), glowing(BACKDROP), column * at(0.0, 0.0, -1.0));
    column
}

#[test]
fn layers_are_composed_by_depth_whatever_their_order_in_the_scene() {
    let mut chart = Chart::new();
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let layers =
            order.map(|index| (sheet(1, |at| at.extend(index as f32)), veil(LAYERS[index].0, LAYERS[index].1)));

        let column = backed(&mut chart);
        for (mesh, material) in layers.clone() {
            chart.world.add(mesh, material, column);
        }
        chart.expect(over(BACKDROP, LAYERS));

        let column = backed(&mut chart);
        let parts = layers.map(|(mesh, material)| chart.world.paint(mesh, material));
        let mesh = chart.world.painted_mesh(join(parts));
        chart.world.place(mesh, column);
        chart.expect(over(BACKDROP, LAYERS));
    }
    chart.assert_shaded(SURROUNDINGS, 1.0);
}

#[test]
fn any_number_of_layers_is_put_in_order() {
    let (mut chart, mut random) = (Chart::new(), Random::new(21));
    for count in [1, 2, 3, 7, 8, 9, 31, 100] {
        let column = backed(&mut chart);
        let mut layer = |index| (random.point(1.0).abs().as_vec3() * 0.7, [0.03, 0.6][usize::from(index % 7 == 0)]);
        let layers: Vec<_> = (0..count).map(&mut layer).collect();
        let mut waiting: Vec<_> = layers.iter().zip(0..).collect();
        while !waiting.is_empty() {
            let (&(color, alpha), z) = waiting.swap_remove(random.below(waiting.len()));
            chart.world.add(plane(1), veil(color, alpha), column * at(0.0, 0.0, 0.05 * f64::from(z)));
        }
        chart.expect(over(BACKDROP, layers));
    }
    chart.assert_shaded(SURROUNDINGS, 1.0);
}

#[test]
fn layers_that_cross_change_order_from_one_pixel_to_the_next() {
    let mut chart = Chart::new();
    let column = backed(&mut chart);
    for ((color, alpha), slope) in LAYERS.into_iter().zip([0.5, -0.5]) {
        chart.world.add(sheet(1, |at| at.extend(slope * at.x)), veil(color, alpha), column);
    }
    let order = |left| if left { [LAYERS[0], LAYERS[1]] } else { [LAYERS[1], LAYERS[0]] };
    chart.expect_each(|pixel| Some(over(BACKDROP, order(pixel.x < SWATCH / 2))));
    chart.assert_shaded(SURROUNDINGS, 1.0);
}

#[test]
fn a_layer_shows_only_in_front_of_opaque_surfaces_and_on_the_sides_it_has() {
    let (color, alpha) = LAYERS[0];
    let turned = DAffine3::from_rotation_y(std::f64::consts::PI);
    let one_sided = Material { double_sided: false, ..veil(color, alpha) };
    let cases = [
        (veil(color, alpha), at(0.0, 0.0, -2.0), BACKDROP),
        (veil(color, alpha), turned, BACKDROP.lerp(color, alpha)),
        (one_sided.clone(), DAffine3::IDENTITY, BACKDROP.lerp(color, alpha)),
        (one_sided, turned, BACKDROP),
        (veil(color, 0.0), DAffine3::IDENTITY, BACKDROP),
        (veil(color, 1.0), DAffine3::IDENTITY, color),
        (Material { alpha: Alpha::Opaque, ..veil(color, 0.0) }, DAffine3::IDENTITY, color),
    ];
    let mut chart = Chart::new();
    for (material, transform, expected) in cases {
        let column = backed(&mut chart);
        chart.world.add(plane(3), material, column * transform);
        chart.expect(expected);
    }
    chart.swatch(veil(color, alpha)).expect(Vec3::splat(SURROUNDINGS).lerp(color, alpha));
    chart.assert_shaded(SURROUNDINGS, 1.0);
}

#[test]
fn glass_tints_what_it_does_not_reflect() {
    let tint = vec3(1.0, 0.6, 0.3);
    let glass = Material {
        base_color: tint.extend(1.0),
        metallic: 0.0,
        roughness: 0.0,
        transmission: 1.0,
        ..Material::default()
    };
    let through = |behind: Vec3, reflectance: f32| (tint * behind).lerp(Vec3::splat(SURROUNDINGS), reflectance);
    let faded = |alpha, opacity| Material { alpha, base_color: tint.extend(opacity), ..glass.clone() };
    let cases = [
        (vec![glass.clone()], through(BACKDROP, 0.04)),
        (vec![Material { ior: 2.0, ..glass.clone() }], through(BACKDROP, 1.0 / 9.0)),
        (vec![Material { transmission: 0.25, ..glass.clone() }], through(0.25 * BACKDROP + 0.75 * SURROUNDINGS, 0.04)),
        (vec![Material { metallic: 1.0, ..glass.clone() }], tint * SURROUNDINGS),
        (vec![faded(Alpha::Blend, 0.4)], BACKDROP.lerp(through(BACKDROP, 0.04), 0.4)),
        (vec![faded(Alpha::Mask { cutoff: 0.5 }, 0.4)], BACKDROP),
        (vec![faded(Alpha::Mask { cutoff: 0.5 }, 0.6)], through(BACKDROP, 0.04)),
        (vec![faded(Alpha::Opaque, 0.0)], through(BACKDROP, 0.04)),
        (vec![glass.clone(), glass.clone()], through(through(BACKDROP, 0.04), 0.04)),
        (vec![veil(Vec3::ONE, 0.5), glass.clone()], through(BACKDROP.lerp(Vec3::ONE, 0.5), 0.04)),
        (vec![glass.clone(), veil(Vec3::ONE, 0.5)], through(BACKDROP, 0.04).lerp(Vec3::ONE, 0.5)),
    ];
    let mut chart = Chart::new();
    for (materials, expected) in cases {
        let column = backed(&mut chart);
        for (z, material) in (0..).zip(materials) {
            chart.world.add(plane(1), material, column * at(0.0, 0.0, z.into()));
        }
        chart.expect(expected);
    }
    chart.assert_shaded(SURROUNDINGS, 1.0);
}
