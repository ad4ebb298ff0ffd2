//! However a transform changes, bounds, cells, occlusion and cached shadows follow.

use meshlet_format::scene::{Animation, Channel, Interpolation, Node, Property};
use meshlet_render::glam::{DAffine3, DVec3, Vec4};
use meshlet_render::{Camera, InstanceId, Light, Playback, Scene, Settings};

use crate::stage::{on_stage, unlit};
use crate::support::looks::one_sided;
use crate::support::picture::Picture;
use crate::support::random::Random;
use crate::support::rig::Rig;
use crate::support::shapes::{quad, rock};
use crate::support::views::{PERSPECTIVE, front, plain};
use crate::support::world::{World, at, sized};

#[derive(Clone, Copy, Debug)]
enum Way {
    Setter,
    Batch,
    Parent,
    Animation,
}

const WAYS: [Way; 4] = [Way::Setter, Way::Batch, Way::Parent, Way::Animation];

/// A position and a size.
type Stop = (DVec3, f64);

fn transform((position, size): Stop) -> DAffine3 {
    DAffine3::from_translation(position) * sized(size)
}

/// A rock that goes from stop to stop.
struct Traveller {
    way: Way,
    stops: Vec<Stop>,
    handle: InstanceId,
}

impl Traveller {
    fn new(rig: &mut Rig, way: Way, stops: &[Stop]) -> Self {
        let mut world = World::default();
        let mesh = Some(world.mesh(rock(4, 0.1), one_sided()));
        world.source.scene.nodes.push(Node { mesh, ..Node::default() });
        let channel = |property, value: fn(&Stop) -> DVec3| Channel {
            node: 0,
            property,
            interpolation: Interpolation::Step,
            times: (0..stops.len()).map(|index| index as f32).collect(),
            values: stops.iter().flat_map(|stop| value(stop).as_vec3().to_array()).collect(),
        };
        if let Way::Animation = way {
            let channels =
                vec![channel(Property::Translation, |it| it.0), channel(Property::Scale, |it| DVec3::splat(it.1))];
            world.source.scene.animations.push(Animation { name: String::new(), channels });
        }
        let mut handle = rig.place(&world, sized(1.0));
        if let Way::Parent = way {
            for _ in 0..2 {
                let parent = rig.place(&World::default(), sized(1.0));
                rig.scene().set_parent(std::mem::replace(&mut handle, parent), Some(parent)).unwrap();
            }
        }
        let traveller = Self { way, stops: stops.to_vec(), handle };
        traveller.go(rig.scene(), 0);
        traveller
    }

    fn go(&self, scene: &mut Scene, stop: usize) {
        match self.way {
            Way::Setter | Way::Parent => scene.set_transform(self.handle, transform(self.stops[stop])),
            Way::Batch => scene.set_transforms(&[self.handle], &[transform(self.stops[stop])]),
            Way::Animation => scene.set_animation(self.handle, Some(Playback { animation: 0, seconds: stop as f32 })),
        }
        .unwrap();
    }

    /// A world with the rock added at a stop.
    fn within(&self, world: &World, stop: usize) -> World {
        let mut world = world.clone();
        world.add(rock(4, 0.1), one_sided(), transform(self.stops[stop]));
        world
    }
}

#[test]
fn an_object_scaled_tenfold_is_seen_as_the_camera_turns_towards_it() {
    let position = DVec3::new(13.0, 0.0, 0.0);
    let turned = |angle: f64| Camera::look_at(DVec3::ZERO, DVec3::new(angle.cos(), 0.0, angle.sin()), PERSPECTIVE);
    on_stage(|rig| {
        for way in WAYS {
            rig.clear();
            let rock = Traveller::new(rig, way, &[(position, 1.0), (position, 10.0)]);
            assert_eq!(rig.frame(&turned(1.2), &unlit([48, 36])).0.covered(), 0);
            rock.go(rig.scene(), 1);
            // At first, only what has grown out of the old bounds is in view.
            for angle in [1.2, 0.6, 0.0] {
                rig.assert_shows_world(&rock.within(&World::default(), 1), &turned(angle));
            }
            assert!(rig.scene().bounds().max.x > 22.0, "{way:?}");
        }
    });
}

#[test]
fn cells_and_occlusion_follow_every_kind_of_motion() {
    // A wall hides a pebble, and there are enough pebbles out of view for cells to be culled.
    let mut world = World::of(quad(), one_sided());
    let (pebble, mut random) = (world.mesh(rock(1, 0.0), one_sided()), Random::new(1));
    world.place(pebble, at(3.0, 0.0, -6.0) * sized(0.5));
    for _ in 0..9000 {
        world.place(pebble, at(200.0, 0.0, 0.0) * DAffine3::from_translation(random.point(50.0)));
    }
    let among_pebbles = (DVec3::X * 200.0, 1.0);
    let (behind_wall, before_pebble) = ((DVec3::Z * -4.0, 0.5), (DVec3::new(2.0, 0.0, -2.0), 1.0));
    let stops = [among_pebbles, before_pebble, behind_wall, before_pebble, among_pebbles];
    on_stage(|rig| {
        let backdrop = rig.asset(&world);
        rig.scene().add_instance(backdrop, sized(1.0)).unwrap();
        world.source.scene.nodes.truncate(2);
        for way in WAYS {
            let rock = Traveller::new(rig, way, &stops);
            for (stop, hidden) in [0, 1, 1, 1, 0].into_iter().enumerate() {
                rock.go(rig.scene(), stop);
                rig.assert_shows_world(&rock.within(&world, stop), &front(6.0));
                let counts = rig.frame(&front(6.0), &unlit([48, 36])).1;
                assert!(counts.cells.outside > 256 && counts.instances.hidden >= hidden, "{way:?} {stop}: {counts:?}");
            }
        }
    });
}

fn shadow_frame(rig: &mut Rig, shadow_cache: bool) -> (u32, Picture) {
    let settings = Settings { shadows: true, shadow_cache, ..plain([40, 30]) };
    let views = rig.offscreen.draw(&front(6.0), &settings).unwrap().shadow_views;
    (views, Picture::new(&settings, rig.offscreen.read_picture().unwrap()))
}

#[test]
fn cached_shadows_follow_what_moves_near_a_lamp_and_nothing_else() {
    let (left, right, afar) = (DVec3::new(-0.5, 0.0, 1.5), DVec3::new(0.5, 0.3, 1.5), DVec3::X * 40.0);
    let stops = [left, right, afar, afar + DVec3::Y, left].map(|position| (position, 0.3));
    on_stage(|rig| {
        rig.surround_evenly(0.0);
        for way in WAYS {
            rig.clear();
            let wall = rig.place(&World::of(quad(), one_sided()), sized(4.0));
            rig.place(&World::of(quad(), one_sided()), at(42.0, 0.0, 0.0) * sized(4.0));
            let lamp = Light { position: DVec3::Z * 3.0, intensity: 15.0, range: Some(8.0), ..Light::default() };
            rig.scene().add_light(lamp).unwrap();
            let rock = Traveller::new(rig, way, &stops);
            assert_eq!(shadow_frame(rig, true).0, 6);
            for (stop, matters) in [(1, true), (2, true), (3, false), (4, true)] {
                rock.go(rig.scene(), stop);
                let (views, picture) = shadow_frame(rig, true);
                assert!(if matters { (1..6).contains(&views) } else { views == 0 }, "{way:?} {stop}: {views} views");
                picture.assert_close(&shadow_frame(rig, false).1, 0.0);
            }
            rig.scene().set_color(wall, Vec4::new(1.0, 0.5, 0.5, 1.0)).unwrap();
            assert_eq!(shadow_frame(rig, true).0, 0, "a colour casts no shadow");
            rig.scene().remove_instance(wall).unwrap();
            assert!(shadow_frame(rig, true).0 > 0);
        }
    });
}

#[test]
fn the_sun_s_shadows_follow_a_caster_that_the_camera_does_not_see() {
    let stops = [DVec3::new(-1.0, 0.0, 8.0), DVec3::new(1.0, 0.5, 30.0)].map(|position| (position, 0.5));
    let settings = Settings { shadows: true, sun: Some(DVec3::Z.as_vec3()), ..plain([40, 30]) };
    on_stage(|rig| {
        rig.surround_evenly(0.0);
        for way in [Way::Setter, Way::Animation] {
            rig.clear();
            rig.place(&World::of(quad(), one_sided()), sized(4.0));
            let rock = Traveller::new(rig, way, &stops);
            rig.offscreen.settle(&front(6.0), &settings).unwrap();
            assert_eq!(rig.offscreen.draw(&front(6.0), &settings).unwrap().shadow_views, 0);
            for stop in [1, 0] {
                rock.go(rig.scene(), stop);
                let picture = rig.next_picture(&front(6.0), &settings);
                let is_dark = [(15.5, 15.5), (24.5, 12.5)].map(|pixel| picture.at(pixel.into()).x < 20.0);
                assert_eq!(is_dark, [stop == 0, stop == 1], "{way:?}");
            }
        }
    });
}

#[test]
fn a_child_stays_in_place_when_its_parent_is_removed() {
    on_stage(|rig| {
        let asset = rig.asset(&World::of(rock(4, 0.1), one_sided()));
        let (outer, inner) = (at(1.0, 0.0, 0.0) * DAffine3::from_rotation_z(1.0), at(0.0, 2.0, 0.0) * sized(0.5));
        let [parent, child] = [outer, inner].map(|transform| rig.scene().add_instance(asset, transform).unwrap());
        rig.scene().set_parent(child, Some(parent)).unwrap();
        assert_eq!(rig.scene().transform(child).unwrap(), inner);
        rig.scene().remove_instance(parent).unwrap();
        assert_eq!(rig.scene().transform(child).unwrap(), outer * inner);
        let mut world = World::default();
        world.add(rock(4, 0.1), one_sided(), outer * inner);
        rig.assert_shows_world(&world, &front(6.0));
    });
}
