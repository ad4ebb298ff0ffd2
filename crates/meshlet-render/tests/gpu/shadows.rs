//! Shadows, against the ray caster.

use std::io::Cursor;

use meshlet_format::material::{Alpha, Material};
use meshlet_format::scene::LightKind;
use meshlet_render::glam::{DAffine3, DVec2, DVec3, Vec3, dvec3};
use meshlet_render::{Camera, Capacities, Settings};

use crate::support::caster::{Caster, Ray, pixel_centers, pixel_index};
use crate::support::looks::{one_sided, veil};
use crate::support::rig::{label, with_rig};
use crate::support::shapes::{ball, plane, rock, sheet};
use crate::support::views::{PERSPECTIVE, orthographic, plain};
use crate::support::world::{World, at, scaled, sized};

const SIZE: [u32; 2] = [96, 72];
/// How far from a shadow's edge a point must be for the filter not to reach it.
const MARGIN: f64 = 0.2;
const SPOT: LightKind = LightKind::Spot { inner_angle: 0.7, outer_angle: 0.9 };
const KINDS: [LightKind; 3] = [LightKind::Directional, SPOT, LightKind::Point];

/// A light that shines towards the origin, and gives it about the same light whatever its kind.
#[derive(Clone, Copy)]
struct Lamp {
    kind: LightKind,
    position: DVec3,
}

impl Lamp {
    fn added_to(self, world: &World) -> World {
        let mut world = world.clone();
        let falloff = if self.kind == LightKind::Directional { 1.0 } else { self.position.length_squared() };
        world.light(self.kind, 2.5 * falloff as f32, self.position, -self.position);
        world
    }

    fn ray_from(self, origin: DVec3) -> Ray {
        match self.kind {
            LightKind::Directional => Ray { origin, direction: self.position, near: 0.0, far: f64::INFINITY },
            _ => Ray { origin, direction: self.position - origin, near: 0.0, far: 1.0 },
        }
    }
}

/// Every frame draws every view, so that no path shows what another drew.
fn shadowed() -> Settings {
    Settings { shadows: true, shadow_cache: false, ..plain(SIZE) }
}

/// The plane of Z = 0, which is the ground here.
fn ground() -> World {
    let mut world = World::default();
    world.add(plane(2), one_sided(), sized(8.0));
    world
}

fn above(eye: DVec3) -> Camera {
    Camera::look_along(eye, -eye, DVec3::Z, PERSPECTIVE)
}

/// Whether the light reaches what a pixel shows, if all points near that one agree.
fn is_lit(caster: &Caster, camera: &Camera, lamp: Lamp, center: DVec2) -> Option<bool> {
    let sight = Ray::through(camera, SIZE, center);
    let hit = caster.hit(&sight)?;
    let (x, y) = hit.normal.any_orthonormal_pair();
    let beside = pixel_centers([3, 3]).map(|step| (x * (step.x - 1.5) + y * (step.y - 1.5)) * MARGIN);
    let points = beside.chain([hit.normal * MARGIN]).map(|offset| sight.at(hit.t) + hit.normal * 1e-3 + offset);
    // The pixel may show either side of a silhouette, so its corners must show this surface too.
    let is_whole = pixel_centers([2, 2]).all(|step| {
        let corner = Ray::through(camera, SIZE, center + step - 1.0);
        caster.hit(&corner).is_some_and(|other| (corner.at(other.t) - sight.at(hit.t)).dot(hit.normal).abs() < 1e-3)
    });
    let lit = points.filter(|point| !caster.blocks(&lamp.ray_from(*point))).count();
    (is_whole && (lit == 0 || lit == 10)).then_some(lit > 0)
}

/// Away from the edges, a pixel is black or as bright as without shadows, as rays through `solids` say.
#[track_caller]
fn assert_shadows(world: &World, solids: &World, camera: Camera, lamps: &[Lamp]) {
    let caster = Caster::new(solids);
    for lamp in lamps {
        let lit: Vec<_> = pixel_centers(SIZE).map(|center| is_lit(&caster, &camera, *lamp, center)).collect();
        with_rig(&lamp.added_to(world), |rig| {
            rig.surround_evenly(0.0);
            let open = rig.picture(&camera, &plain(SIZE));
            for wanted in [false, true] {
                let telling = lit.iter().zip(&open.pixels).filter(|(lit, open)| **lit == Some(wanted) && open.x > 30.0);
                assert!(telling.count() > 30, "{:?}: too few pixels with lit = {wanted}", lamp.kind);
            }
            println!("{:?}", lamp.kind);
            for mode in rig.modes(shadowed()) {
                let expected = |center| Some(open.at(center) * f32::from(lit[pixel_index(SIZE, center)]?));
                rig.picture(&camera, &mode).assert_pixels(1.0, expected);
            }
        });
    }
}

fn each_kind(position: DVec3) -> [Lamp; 3] {
    KINDS.map(|kind| Lamp { kind, position })
}

fn garden() -> World {
    let mut world = ground();
    world.add(rock(8, 0.1), one_sided(), at(-1.5, 0.0, 1.0));
    world.add(rock(8, 0.1), one_sided(), at(1.8, 0.5, 1.5) * scaled(-1.2, 0.7, 0.5));
    world.add(plane(1), one_sided(), at(0.0, -2.2, 1.2) * scaled(-0.8, 0.6, 1.0));
    world
}

#[test]
fn plain_and_mirrored_casters_shadow_the_ground_from_each_kind_of_light() {
    let camera = above(dvec3(0.5, -6.0, 5.0));
    assert_shadows(&garden(), &garden(), camera, &each_kind(dvec3(2.0, 3.0, 6.0)));
    let camera = Camera { projection: orthographic(3.5), ..camera };
    assert_shadows(&garden(), &garden(), camera, &each_kind(dvec3(-3.0, 2.0, 6.0)));
}

#[test]
fn a_caster_behind_the_camera_still_casts() {
    let mut world = ground();
    world.add(rock(6, 0.1), one_sided(), at(0.0, -2.0, 5.0) * sized(0.5));
    assert_shadows(&world, &world, above(dvec3(0.0, -1.5, 3.5)), &each_kind(dvec3(0.3, -3.2, 8.0)));
}

#[test]
fn a_caster_hidden_from_the_camera_still_casts() {
    let mut world = ground();
    world.add(plane(1), one_sided(), at(1.2, 0.0, 4.0) * scaled(1.0, 1.2, 1.0));
    world.add(rock(6, 0.1), one_sided(), at(2.2, 0.0, 1.6) * sized(0.7));
    let camera = Camera::look_along(DVec3::Z * 7.0, DVec3::NEG_Z, DVec3::Y, PERSPECTIVE);
    with_rig(&world, |rig| {
        rig.frame(&camera, &plain(SIZE));
        assert_eq!(rig.frame(&camera, &plain(SIZE)).1.drawn().triangles, 8 + 2, "the rock is not hidden");
    });
    assert_shadows(&world, &world, camera, &each_kind(dvec3(7.0, 0.0, 4.0)));
}

#[test]
fn a_mask_casts_only_what_it_keeps_and_a_blended_surface_nothing() {
    let place = at(0.0, 0.0, 1.5) * scaled(2.0, 1.2, 1.0);
    let mut faded = plane(6);
    faded.colors = faded.positions.iter().map(|[x, ..]| [1.0, 1.0, 1.0, 0.5 + 0.5 * x]).collect();
    let (mut world, mut solids) = (ground(), ground());
    world.add(faded, Material { alpha: Alpha::Mask { cutoff: 0.5 }, ..one_sided() }, place);
    world.add(plane(1), veil(Vec3::ZERO, 0.5), at(0.0, 2.5, 4.5));
    solids.add(sheet(1, |at| at.with_x(at.x.max(0.0)).extend(0.0)), one_sided(), place);
    assert_shadows(&world, &solids, above(dvec3(0.0, -6.0, 4.0)), &each_kind(dvec3(0.5, 3.0, 6.0)));
}

#[test]
fn shadows_and_light_cross_the_seams_and_corners_of_a_cube() {
    // From the lamp, these lie towards two edges and a corner of the cube, and the ground is on five of its faces.
    let mut world = ground();
    for [x, y] in [[1.0, 0.0], [0.0, -1.0], [-1.0, 1.0]] {
        world.add(rock(5, 0.0), one_sided(), at(x, y, 1.0) * sized(0.35));
    }
    let wide = LightKind::Spot { inner_angle: 1.3, outer_angle: 1.5 };
    let lamps = [LightKind::Point, wide].map(|kind| Lamp { kind, position: DVec3::Z * 2.0 });
    assert_shadows(&world, &world, above(dvec3(0.0, -1.0, 7.0)), &lamps);
}

#[test]
fn the_ground_does_not_shadow_itself_even_in_grazing_light() {
    for lamp in [dvec3(1.0, 2.0, 5.0), dvec3(6.0, 3.0, 0.6)].into_iter().flat_map(each_kind) {
        with_rig(&lamp.added_to(&ground()), |rig| {
            for camera in [above(dvec3(0.5, -6.0, 5.0)), above(dvec3(0.5, -6.0, 0.4))] {
                let bright = Settings { exposure: 1.0, lod_error: 1.0, ..shadowed() };
                let open = rig.picture(&camera, &Settings { shadows: false, ..bright });
                println!("{:?} at {}", lamp.kind, lamp.position);
                rig.modes(bright).iter().for_each(|mode| rig.picture(&camera, mode).assert_close(&open, 1.0));
            }
        });
    }
}

#[test]
fn a_simplified_ball_does_not_shadow_its_lit_side() {
    let world = World::of(ball(24), one_sided()).with_clusters(32, 32);
    let caster = Caster::new(&world);
    for lamp in each_kind(dvec3(5.0, -2.0, 3.0)) {
        with_rig(&lamp.added_to(&world), |rig| {
            for (distance, lod_error) in [(2.2, 0.0), (2.2, 1.0), (2.2, 4.0), (7.0, 1.0)] {
                let camera = above(dvec3(0.0, -0.8, 0.6) * distance);
                let faces_light = |center| {
                    let sight = Ray::through(&camera, SIZE, center);
                    let point = sight.at(caster.hit(&sight)?.t);
                    (point.dot(lamp.ray_from(point).direction.normalize()) > 0.25).then_some(())
                };
                println!("{:?} from {distance}", lamp.kind);
                for mode in rig.modes(Settings { lod_error, ..shadowed() }) {
                    let open = rig.picture(&camera, &Settings { shadows: false, ..mode });
                    rig.picture(&camera, &mode)
                        .assert_pixels(2.0, |center| faces_light(center).map(|()| open.at(center)));
                }
            }
        });
    }
}

#[test]
fn cached_shadows_equal_redrawn_ones_as_the_camera_the_sun_and_a_caster_move() {
    let lamps = KINDS.into_iter().zip([dvec3(2.0, 3.0, 6.0), dvec3(-3.0, 2.0, 5.0), dvec3(0.0, -1.0, 4.0)]);
    let world = lamps.fold(garden(), |world, (kind, position)| Lamp { kind, position }.added_to(&world));
    let boulder = World::of(rock(4, 0.1), one_sided()).file();
    with_rig(&world, |rig| {
        let scene = rig.offscreen.renderer.scene_mut();
        let asset = scene.load_asset(Cursor::new(&boulder)).unwrap();
        let boulder = scene.add_instance(asset, DAffine3::IDENTITY).unwrap();
        let modes = rig.modes(Settings { shadow_cache: true, exposure: -1.5, ..shadowed() });
        let (mut camera, mut sun) = (above(dvec3(0.5, -6.0, 5.0)), None);
        for (step, mode) in (0..4u8).zip(modes.into_iter().cycle()) {
            let (sin, cos) = f64::from(step).sin_cos();
            match step % 3 {
                0 => camera = above(dvec3(6.0 * sin, -6.0 * cos, 5.0 + cos)),
                1 => rig.offscreen.renderer.scene_mut().set_transform(boulder, at(3.0 * cos, 3.0 * sin, 1.0)).unwrap(),
                _ => sun = Some(dvec3(sin, cos, 1.0).as_vec3()),
            }
            let cached = Settings { sun, ..mode };
            let picture = rig.picture(&camera, &cached);
            assert_eq!(rig.offscreen.draw(&camera, &cached).unwrap().shadow_views, 0, "step {step}");
            let report = rig.offscreen.draw(&camera, &Settings { shadow_cache: false, ..cached }).unwrap();
            assert_eq!(report.shadow_views, 4 + 1 + 6, "{}", label(&mode));
            rig.last_picture(&cached).assert_close(&picture, 0.0);
        }
    });
}

#[test]
fn shadows_that_were_drawn_with_full_queues_are_not_kept() {
    let lamp = Lamp { kind: LightKind::Point, position: dvec3(2.0, 3.0, 6.0) };
    let (world, camera) = (lamp.added_to(&garden().with_clusters(16, 16)), above(dvec3(0.5, -6.0, 5.0)));
    with_rig(&world, |rig| {
        for mode in rig.modes(Settings { shadow_cache: true, ..shadowed() }) {
            let [roomy, cramped] = [1 << 14, 2].map(|room| {
                rig.load(&world);
                let capacities =
                    Capacities { nodes: room, clusters: room, triangles: room, tiles: room, fragments: room };
                rig.offscreen.renderer.set_capacities(capacities);
                rig.picture(&camera, &mode)
            });
            cramped.assert_close(&roomy, 0.0);
        }
    });
}
