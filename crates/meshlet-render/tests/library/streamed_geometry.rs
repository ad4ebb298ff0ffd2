//! Pages that stream into a pool smaller than their file.

use std::io::Cursor;
use std::sync::LazyLock;

use meshlet_format::Reader;
use meshlet_render::glam::{DAffine3, DVec3};
use meshlet_render::{Budgets, Camera, Error, LightKind, Projection, Raster, Settings};

use crate::disk::Disk;
use crate::stage::{on_stage, unlit};
use crate::support::looks::{film, two_sided};
use crate::support::random::Random;
use crate::support::rig::Rig;
use crate::support::shapes::{quad, rock};
use crate::support::views::{PERSPECTIVE, front, plain};
use crate::support::world::{World, at, sized};

/// A closed surface. Small clusters, and coordinates that nothing reads, spread its triangles over many pages.
static SHELL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut mesh = rock(100, 0.15);
    let wave = |[x, y, z]: &[f32; 3]| [x * 9.0 + z, y * 9.0 - z];
    mesh.uvs = [(); 2].map(|()| mesh.positions.iter().map(wave).collect());
    mesh.uv_texels = [16384.0; 2];
    World::of(mesh, two_sided()).with_clusters(32, 32).file()
});

fn page_bytes() -> u64 {
    let reader = Reader::open(Cursor::new(&*SHELL)).unwrap();
    reader.contents().pages.iter().map(|page| 4 * u64::from(page.words)).sum()
}

/// Empties the scene, with room for this share of the pages of one shell. Returns the budget.
fn make_room(rig: &mut Rig, share: f64) -> u64 {
    let geometry = (page_bytes() as f64 * share) as u64;
    rig.clear_with(Budgets { geometry, textures: 0 });
    geometry
}

fn settings(lod_error: f32) -> Settings {
    Settings { lod_error, ..unlit([64, 48]) }
}

/// Looks out from the middle.
fn inside(direction: DVec3, fov_y: f32) -> Camera {
    Camera::look_at(DVec3::ZERO, direction, Projection::Perspective { fov_y, near: 0.05 })
}

/// Adds a shell of film, so that a picture tells how many surfaces each pixel's ray crosses.
fn add_shell(rig: &mut Rig, transform: DAffine3, seed: u64) -> Disk {
    let disk = Disk::new(&SHELL);
    let (instance, film) = (disk.place(rig, transform), rig.scene().add_material(&film(), None).unwrap());
    rig.scene().set_material(instance, Some(film)).unwrap();
    let mut state = disk.state();
    (state.delays, state.bytes_read) = (Some(Random::new(seed)), 0);
    drop(state);
    disk
}

/// Wanders in and round the shells for a while, and until this share of each disk has been read. Whether a ray crosses
/// a closed surface an odd number of times depends only on where it starts, so a hole, a crack or two levels in one
/// place show in the count of layers.
fn wander(rig: &mut Rig, disks: &[&Disk], share: f64, budget: u64, random: &mut Random) {
    /// Eight bits cannot tell more layers apart.
    const MOST_LAYERS: u32 = 12;
    let goals: Vec<_> =
        disks.iter().map(|disk| disk.state().bytes_read + (SHELL.len() as f64 * share) as u64).collect();
    let (mut camera, mut lod_error) = (front(3.0), 0.0);
    for frame in 0..600 {
        if random.chance(0.6) {
            camera = match random.chance(0.5) {
                true => {
                    Camera { eye: random.point(0.15), ..inside(random.direction(), random.between(0.3, 1.5) as f32) }
                }
                false => Camera::look_at(random.direction() * 3.0, DVec3::ZERO, PERSPECTIVE),
            };
            lod_error = [0.0, 0.02, 0.1][random.below(3)];
        }
        // From inside, triangles cross the picture's edge. A driver that clips them there moves their sides a little,
        // and the compute rasterizer's neighbours do not follow. One rasterizer alone leaves no such seam.
        let (least, raster) =
            if camera.eye.length() < 1.0 { (disks.len() as u32, Raster::Hardware) } else { (0, Raster::Auto) };
        let layers = rig.next_picture(&camera, &Settings { lod_error, raster, ..unlit([64, 64]) }).film_layers();
        let is_wrong = |count: u32| count < least || (count <= MOST_LAYERS && count % 2 != least % 2);
        let wrong: Vec<_> = layers.iter().enumerate().filter(|(_, count)| is_wrong(**count)).collect();
        assert!(wrong.is_empty(), "frame {frame}, {camera:?}: (pixel, layers): {wrong:?}");
        assert!(layers.iter().filter(|count| **count > 0).count() > 500);
        assert!(rig.scene().geometry_bytes() <= budget);
        if frame >= 16 && disks.iter().zip(&goals).all(|(disk, goal)| disk.state().bytes_read >= *goal) {
            return;
        }
    }
    panic!("too little was streamed");
}

#[test]
fn a_tiny_pool_and_a_slow_disk_never_show_a_hole() {
    on_stage(|rig| {
        let (budget, mut random) = (make_room(rig, 0.3), Random::new(2));
        let disk = add_shell(rig, sized(1.0), 3);
        // Twice what the pool holds.
        wander(rig, &[&disk], 0.6, budget, &mut random);
    });
}

#[test]
fn assets_that_share_a_pool_never_show_a_hole() {
    on_stage(|rig| {
        let (budget, mut random) = (make_room(rig, 0.7), Random::new(4));
        let [inner, outer] = [(0.5, 1), (1.15, 2)].map(|(size, seed)| add_shell(rig, sized(size), seed));
        wander(rig, &[&inner, &outer], 0.1, budget, &mut random);
        // Another comes while loads are under way.
        let middle = add_shell(rig, DAffine3::from_rotation_x(1.0) * sized(0.8), 3);
        assert!(rig.scene().geometry_bytes() <= budget);
        wander(rig, &[&inner, &middle, &outer], 0.1, budget, &mut random);
    });
}

#[test]
fn assets_come_and_go_without_emptying_the_pool() {
    let (camera, fine) = (front(3.0), settings(0.5));
    on_stage(|rig| {
        make_room(rig, 1.9);
        let disk = Disk::new(&SHELL);
        disk.place(rig, sized(1.0));
        let expected = rig.offscreen.distances(&camera, &fine).unwrap();
        let (read, resident) = (disk.state().bytes_read, rig.scene().geometry_bytes());

        let others = [Disk::new(&SHELL), Disk::new(&World::of(quad(), two_sided()).file())];
        for asset in others.map(|other| rig.scene().stream_asset(other).unwrap()) {
            assert!(rig.offscreen.draw_distances(&camera, &fine).unwrap().1 == expected);
            rig.scene().remove_asset(asset).unwrap();
        }
        assert!(rig.offscreen.draw_distances(&camera, &fine).unwrap().1 == expected);
        rig.offscreen.settle(&camera, &fine).unwrap();
        assert_eq!((disk.state().bytes_read, rig.scene().geometry_bytes()), (read, resident));
    });
}

#[test]
fn a_view_that_fits_settles_on_the_depth_of_the_whole_file() {
    let views = [(front(3.0), 0.5), (inside(DVec3::X, 0.3), 0.0), (inside(DVec3::NEG_Y, 0.4), 0.02), (front(9.0), 1.0)];
    on_stage(|rig| {
        rig.show_whole(&SHELL);
        let expected = views.map(|(camera, error)| rig.offscreen.distances(&camera, &settings(error)).unwrap());
        let budget = make_room(rig, 0.8);
        Disk::new(&SHELL).place(rig, sized(1.0));
        let roots = rig.scene().geometry_bytes();
        for ((camera, error), expected) in views.into_iter().zip(expected) {
            assert_eq!(rig.offscreen.settle(&camera, &settings(error)).unwrap().forced_error, None, "{camera:?}");
            assert!(rig.offscreen.distances(&camera, &settings(error)).unwrap() == expected, "{camera:?}");
        }
        assert!((roots + 1..=budget).contains(&rig.scene().geometry_bytes()));
    });
}

#[test]
fn a_caster_behind_the_camera_is_streamed_for_its_shadow() {
    let lit = Settings { lod_error: 2.0, shadows: true, ..plain([48, 36]) };
    let mut wall = World::of(quad(), two_sided());
    wall.light(LightKind::Spot { inner_angle: 0.1, outer_angle: 0.2 }, 2000.0, DVec3::Z * 9.0, DVec3::NEG_Z);
    let (camera, behind) = (front(3.0), at(0.0, 0.0, 6.0));
    on_stage(|rig| {
        // However small the pool, streaming and shadows come to rest together.
        let [whole, streamed, _] = [3.0, 1.9, 0.2].map(|share| {
            make_room(rig, share);
            let disk = Disk::new(&SHELL);
            disk.place(rig, behind);
            rig.place(&wall, sized(3.0));
            let read = disk.state().bytes_read;
            // Loads also arrive while frames are in flight.
            (0..4).for_each(|_| rig.offscreen.submit(&camera, &lit).unwrap());
            let picture = rig.picture(&camera, &lit);
            assert_eq!(disk.state().bytes_read > read, share < 2.0);
            picture
        });
        streamed.assert_close(&whole, 0.0);
    });
}

#[test]
fn a_view_that_does_not_fit_reports_its_error_and_stops_loading() {
    let (mut camera, fine) = (front(2.5), settings(0.01));
    on_stage(|rig| {
        let errors = [0.4, 0.7].map(|share| {
            let (budget, disk) = (make_room(rig, share), Disk::new(&SHELL));
            disk.place(rig, sized(1.0));
            let error = rig.offscreen.settle(&camera, &fine).unwrap().forced_error.unwrap();
            assert!(error > fine.lod_error && rig.scene().geometry_bytes() <= budget);

            // A camera that trembles keeps asking, for pages that are about as urgent as those it has.
            let (read, mut random) = (disk.state().bytes_read, Random::new(5));
            for _ in 0..12 {
                camera.eye = front(2.5).eye + random.point(0.01);
                rig.offscreen.draw(&camera, &fine).unwrap();
            }
            rig.offscreen.settle(&camera, &fine).unwrap();
            assert_eq!(disk.state().bytes_read, read);

            // The error is honest: asking for a little more than that fits.
            assert_eq!(rig.offscreen.settle(&camera, &settings(1.1 * error)).unwrap().forced_error, None);
            error
        });
        assert!(errors[0] > errors[1], "{errors:?}");
    });
}

#[test]
fn the_pool_takes_the_room_of_a_removed_asset() {
    let all = Settings { culling: false, ..settings(0.0) };
    on_stage(|rig| {
        make_room(rig, 1.8);
        let whole = rig.scene().load_asset(Disk::new(&SHELL)).unwrap();
        Disk::new(&SHELL).place(rig, sized(1.0));
        assert!(rig.offscreen.settle(&front(3.0), &all).unwrap().forced_error.is_some());
        rig.scene().remove_asset(whole).unwrap();
        assert_eq!(rig.offscreen.settle(&front(3.0), &all).unwrap().forced_error, None);
    });
}

#[test]
fn roots_that_do_not_fit_are_refused() {
    on_stage(|rig| {
        make_room(rig, 0.001);
        let results = [rig.scene().stream_asset(Disk::new(&SHELL)), rig.scene().load_asset(Disk::new(&SHELL))];
        assert!(results.iter().all(|result| matches!(result, Err(Error::OverBudget { what: "geometry", .. }))));
        assert_eq!(rig.scene().geometry_bytes(), 0);
    });
}

#[test]
fn a_file_that_goes_bad_while_open_gives_an_error_and_can_be_replaced() {
    type Harm = fn(&mut Vec<u8>);
    let harms: [(Harm, _); 2] = [
        (|file| *file.get_mut(SHELL.len() / 6).unwrap() ^= 1, "does not match its checksum"),
        (|file| file.truncate(SHELL.len() / 6), "cut short"),
    ];
    let (camera, all) = (front(3.0), Settings { culling: false, ..settings(0.0) });
    on_stage(|rig| {
        rig.show_whole(&SHELL);
        let expected = rig.offscreen.distances(&camera, &settings(0.5)).unwrap();
        for (harm, words) in harms {
            make_room(rig, 1.9);
            let disk = Disk::new(&SHELL);
            let asset = rig.scene().stream_asset(disk.clone()).unwrap();
            let instance = rig.scene().add_instance(asset, sized(1.0)).unwrap();
            harm(disk.state().file.get_mut());
            for _ in 0..2 {
                let error = rig.offscreen.settle(&camera, &all).unwrap_err();
                assert!(matches!(error, Error::File(_)) && error.to_string().contains(words), "{error}");
                // The next frame draws what there is.
                assert!(rig.frame(&camera, &all).0.covered() > 300);
            }
            rig.scene().remove_instance(instance).unwrap();
            rig.scene().remove_asset(asset).unwrap();
            Disk::new(&SHELL).place(rig, sized(1.0));
            assert!(rig.offscreen.distances(&camera, &settings(0.5)).unwrap() == expected);
        }
    });
}
