//! The environment, punctual lights and tone mapping, against values worked out from their specifications.

use std::f32::consts::PI;

use meshlet_format::material::Material;
use meshlet_format::scene::LightKind;
use meshlet_render::glam::{DAffine3, DVec2, DVec3, Vec3, dvec3, vec3};
use meshlet_render::{Camera, Projection, Settings, Show};

use crate::support::caster::{Ray, pixel_centers};
use crate::support::chart::Chart;
use crate::support::looks::{glowing, matte};
use crate::support::picture::{decode_srgb, displayed};
use crate::support::random::Random;
use crate::support::rig::with_rig;
use crate::support::shapes::{ball, plane};
use crate::support::views::{PERSPECTIVE, flat_front, plain};
use crate::support::world::{World, sized};

const COLOR: Vec3 = vec3(0.9, 0.5, 0.2);

fn surface(color: Vec3, metallic: f32, roughness: f32) -> Material {
    Material { base_color: color.extend(1.0), metallic, roughness, ..Material::default() }
}

/// glTF's BRDF for a surface that faces +Z, with the extensions for IOR, specular and clear coat.
fn brdf(material: &Material, to_eye: Vec3, to_light: Vec3) -> Vec3 {
    let halfway = (to_eye + to_light).normalize();
    let lobe = |roughness: f32| {
        let alpha2 = roughness.powi(4);
        let masking = |cosine: f32| 1.0 / (cosine + (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt());
        alpha2 / (PI * (halfway.z * halfway.z * (alpha2 - 1.0) + 1.0).powi(2)) * masking(to_eye.z) * masking(to_light.z)
    };
    let fresnel = |f0: Vec3, cosine: f32| f0 + (1.0 - f0) * (1.0 - cosine).powi(5);
    let (color, facing, specular) = (material.base_color.truncate(), to_eye.dot(halfway), lobe(material.roughness));
    let f0 = (material.specular_color * ((material.ior - 1.0) / (material.ior + 1.0)).powi(2)).min(Vec3::ONE);
    let reflected = material.specular * fresnel(f0, facing);
    let dielectric = color / PI * (1.0 - reflected.max_element()) + reflected * specular;
    let base = dielectric.lerp(fresnel(color, facing) * specular, material.metallic);
    let coat = material.clearcoat * fresnel(Vec3::splat(0.04), to_eye.z).x;
    if coat > 0.0 { base.lerp(Vec3::splat(lobe(material.clearcoat_roughness)), coat) } else { base }
}

/// A matte wall in the dark, lit by one light, shows the illuminance that a function of position gives.
fn assert_lights_a_wall(add_light: impl Fn(&mut World), illuminance: impl Fn(Vec3) -> Vec3) {
    let mut world = World::default();
    world.add(plane(1), matte(COLOR), sized(20.0));
    add_light(&mut world);
    let camera = Camera::look_at(dvec3(1.0, -1.0, 5.0), DVec3::ZERO, PERSPECTIVE);
    with_rig(&world, |rig| {
        rig.surround_evenly(0.0);
        for mode in rig.modes(plain([48, 40])) {
            rig.picture(&camera, &mode).assert_shows(1.0, |center| {
                let ray = Ray::through(&camera, mode.size, center);
                Some(COLOR / PI * illuminance(ray.at(-ray.origin.z / ray.direction.z).as_vec3()))
            });
        }
    });
}

/// What one candela at a place gives a point of the wall.
fn falloff(light: DVec3, point: Vec3) -> f32 {
    light.z as f32 / light.as_vec3().distance(point).powi(3)
}

#[test]
fn white_surfaces_vanish_in_a_white_furnace() {
    let mut chart = Chart::new();
    for roughness in [0.0, 0.1, 0.35, 0.6, 0.85, 1.0] {
        let (dielectric, metal) = (surface(Vec3::ONE, 0.0, roughness), surface(Vec3::ONE, 1.0, roughness));
        let materials = [
            surface(Vec3::ONE, 0.5, roughness),
            Material { ior: 2.4, specular: 0.7, ..dielectric.clone() },
            Material { clearcoat: 1.0, clearcoat_roughness: 1.0 - roughness, ..dielectric.clone() },
            Material { clearcoat: 0.6, clearcoat_roughness: roughness, ..metal.clone() },
            dielectric,
            metal,
        ];
        for material in materials {
            chart.add(ball(4), material, DAffine3::IDENTITY).expect(Vec3::splat(0.5));
        }
    }
    chart.assert_shaded(0.5, 1.0);
}

#[test]
fn smooth_surfaces_mirror_the_environment_by_their_reflectance_head_on() {
    let black = surface(Vec3::ZERO, 0.0, 0.0);
    let mut chart = Chart::new();
    chart.swatch(surface(COLOR * 0.2, 1.0, 0.0)).expect(COLOR * 0.2 * 4.0);
    chart.swatch(black.clone()).expect(Vec3::splat(0.04 * 4.0));
    chart.swatch(Material { ior: 2.0, ..black.clone() }).expect(Vec3::splat(4.0 / 9.0));
    chart.swatch(Material { specular: 0.5, specular_color: COLOR * 4.0, ..black.clone() }).expect(COLOR * 0.08 * 4.0);
    chart.swatch(Material { clearcoat: 1.0, ..glowing(COLOR * 0.5) }).expect(COLOR * 0.5 * 0.96 + 0.04 * 4.0);
    let glossy = Material { specular_glossiness: true, specular_color: COLOR * 0.1, metallic: 1.0, ..black };
    chart.swatch(glossy).expect(COLOR * 0.1 * 4.0);
    chart.swatch(Material { unlit: true, ..surface(COLOR, 1.0, 0.5) }).expect(COLOR);
    chart.assert_shaded(4.0, 1.0);
}

#[test]
fn a_directional_light_is_reflected_by_the_gltf_brdf() {
    let to_light = vec3(0.3, 0.2, 1.0).normalize();
    let mut chart = Chart::new();
    chart.world.light(LightKind::Directional, 1.5, DVec3::ZERO, -to_light.as_dvec3());
    // The renderer keeps the energy that the specification's sample BRDF loses, which is much only on rough metals.
    let metals = [0.2, 0.3].map(|roughness| surface(COLOR, 1.0, roughness));
    let dielectrics = [0.2, 0.4, 0.7, 1.0].map(|roughness| surface(COLOR, 0.0, roughness));
    let layered = [
        surface(COLOR, 0.5, 0.3),
        Material { ior: 2.0, specular: 0.8, specular_color: vec3(0.3, 1.0, 0.6), ..surface(COLOR, 0.0, 0.3) },
        Material { clearcoat: 1.0, clearcoat_roughness: 0.35, ..matte(COLOR) },
    ];
    for material in metals.into_iter().chain(dielectrics).chain(layered) {
        let radiance = brdf(&material, Vec3::Z, to_light) * 1.5 * to_light.z;
        chart.swatch(material).expect(radiance);
    }
    chart.assert_shaded(0.0, 3.0);
}

#[test]
fn point_lights_fall_off_with_the_square_of_distance_and_add_up() {
    let (near, far) = (dvec3(-1.0, 0.5, 0.7), dvec3(2.0, 0.0, 3.0));
    let add_lights = |world: &mut World| {
        world.light(LightKind::Point, 1.5, near, DVec3::X);
        world.light(LightKind::Point, 9.0, far, DVec3::X).color = vec3(0.2, 0.6, 1.0);
        world.light(LightKind::Point, 50.0, DVec3::NEG_Z, DVec3::X);
    };
    assert_lights_a_wall(add_lights, |point| {
        1.5 * falloff(near, point) + vec3(0.2, 0.6, 1.0) * 9.0 * falloff(far, point)
    });
}

#[test]
fn lights_fade_to_nothing_at_their_range_however_many_there_are() {
    let mut random = Random::new(14);
    for (count, range) in [(1, 4.0), (40, 1.5), (1100, 0.6)] {
        let places: Vec<_> = (0..count).map(|_| random.point(3.0).with_z(0.4 * f64::from(range))).collect();
        let intensity = 6.0 / count as f32;
        let share = |place: DVec3, point: Vec3| {
            falloff(place, point) * (1.0 - (point.distance(place.as_vec3()) / range).powi(4)).max(0.0)
        };
        assert_lights_a_wall(
            |world| {
                places.iter().for_each(|at| world.light(LightKind::Point, intensity, *at, DVec3::X).range = Some(range))
            },
            |point| Vec3::splat(intensity * places.iter().map(|place| share(*place, point)).sum::<f32>()),
        );
    }
}

#[test]
fn a_spot_light_fades_between_its_two_cones() {
    let (place, axis, inner_angle, outer_angle) = (dvec3(-1.0, 0.0, 2.0), dvec3(0.4, 0.1, -1.0), 0.25f32, 0.7f32);
    assert_lights_a_wall(
        |world| _ = world.light(LightKind::Spot { inner_angle, outer_angle }, 12.0, place, axis),
        |point| {
            let cosine = (point - place.as_vec3()).normalize().dot(axis.normalize().as_vec3());
            let inside = (cosine - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos());
            Vec3::splat(12.0 * falloff(place, point) * inside.clamp(0.0, 1.0).powi(2))
        },
    );
}

#[test]
fn the_sun_setting_turns_the_scenes_directional_light_or_the_default_one() {
    let unlit = World::of(plane(1), matte(COLOR));
    let mut world = unlit.clone();
    world.light(LightKind::Directional, 2.0, DVec3::ZERO, DVec3::Z);
    with_rig(&unlit, |rig| {
        rig.surround_evenly(0.0);
        let lit_from = |sun| Settings { sun, ..plain([4, 4]) };
        assert!(rig.picture(&flat_front(1.0), &lit_from(None)).pixels[0].x > 100.0);
        rig.picture(&flat_front(1.0), &lit_from(Some(Vec3::NEG_Z))).assert_shows(0.0, |_| Some(Vec3::ZERO));

        rig.load(&world);
        let picture = rig.picture(&flat_front(1.0), &lit_from(Some(vec3(4.0, 0.0, 3.0))));
        picture.assert_shows(1.0, |_| Some(COLOR / PI * 2.0 * 0.6));
    });
}

#[test]
fn radiance_is_exposed_and_then_follows_the_neutral_curve() {
    // Between its toe and its shoulder the curve takes 0.04 off, which here leaves the grey of sRGB level 188.
    assert_eq!(displayed(Show::Shaded, Vec3::splat(0.543)).round(), Vec3::splat(188.0));
    for exposure in [0f32, -2.5] {
        let mut chart = Chart::new();
        for brightness in [0.0, 0.02, 0.07, 0.3, 0.79, 0.9, 1.5, 6.0, 100.0, 1e9] {
            for color in [Vec3::ONE, COLOR, Vec3::Z] {
                chart
                    .swatch(glowing(color * brightness))
                    .expect((color * brightness * exposure.exp2()).min(Vec3::splat(1e6)));
            }
        }
        with_rig(&chart.world, |rig| chart.assert_on(rig, Settings { exposure, ..chart.settings(Show::Shaded) }, 1.0));
    }
}

#[test]
fn the_sky_is_bright_without_lights_and_at_most_a_tenth_with_them() {
    with_rig(&World::default(), |rig| {
        for (world, peak) in [(World::default(), 0.5..=1.0), (World::default().without_sun(), 0.02..=0.1f32)] {
            rig.load(&world);
            // This exposure puts the upper limit where the curve takes 0.04 off and does nothing else.
            let gain = 0.7 / peak.end();
            let ways = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
            let projection = Projection::Perspective { fov_y: PI / 2.0, near: 1.0 };
            let pixels = ways.into_iter().flat_map(|way| {
                let settings = Settings { exposure: gain.log2(), ..plain([33, 33]) };
                rig.picture(&Camera::look_at(DVec3::ZERO, way, projection), &settings).pixels
            });
            let brightest = (decode_srgb(pixels.map(Vec3::max_element).fold(0.0, f32::max)) + 0.04) / gain;
            assert!(peak.contains(&brightest), "{brightest}");
        }
    });
}

#[test]
fn a_panorama_is_seen_mirrored_and_diffused_the_right_way_round() {
    // Radiance that is linear in direction: a matte surface shows two thirds of its slope.
    let radiance = |way: Vec3| 0.4 + 0.3 * way;
    let texel = |center: DVec2| {
        let (turn, tilt) = ((center.x as f32 / 128.0 - 0.5) * 2.0 * PI, center.y as f32 / 64.0 * PI);
        radiance(vec3(tilt.sin() * turn.sin(), tilt.cos(), -tilt.sin() * turn.cos()))
    };
    let turn = DAffine3::from_rotation_y(0.5) * DAffine3::from_rotation_x(-0.4);
    let normal = turn.transform_vector3(DVec3::Z).as_vec3();
    let mut chart = Chart::new();
    chart.add(plane(1), matte(Vec3::ONE), turn * sized(0.9));
    chart.expect_each(|pixel| (pixel == [8, 8].into()).then(|| radiance(normal * 2.0 / 3.0)));
    chart.add(plane(1), surface(Vec3::ONE, 1.0, 0.0), turn * sized(0.9));
    chart.expect_each(|pixel| (pixel == [8, 8].into()).then(|| radiance(Vec3::NEG_Z.reflect(normal))));
    with_rig(&chart.world, |rig| {
        rig.surround([128, 64], pixel_centers([128, 64]).map(texel).collect());
        chart.assert_on(rig, chart.settings(Show::Shaded), 1.0);
        let camera = Camera::look_at(dvec3(0.0, 0.0, 9.0), dvec3(1.0, 1.0, 12.0), PERSPECTIVE);
        rig.picture(&camera, &plain([40, 30])).assert_shows(1.0, |center| {
            Some(radiance(Ray::through(&camera, [40, 30], center).direction.normalize().as_vec3()))
        });
    });
}
