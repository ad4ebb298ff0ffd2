//! Mip levels that stream within their budget.

use meshlet_render::glam::DVec3;
use meshlet_render::material::{Filter, Mipmaps, Sampler, Slot, TextureUse};
use meshlet_render::{Budgets, Camera, Error, Settings};

use crate::disk::Disk;
use crate::stage::{on_stage, unlit};
use crate::support::looks::{NEAREST, image, one_sided, texture, textured};
use crate::support::rig::Rig;
use crate::support::shapes::quad;
use crate::support::views::{PERSPECTIVE, front};
use crate::support::world::{World, at, sized};

const SIDE: u32 = 256;
/// Of one image with all its levels, rounded up.
const IMAGE_BYTES: u64 = (SIDE as u64).pow(2) * 16 / 3;

/// Squares at X = 0 and X = 4, each with an image of its own, whose levels all differ.
fn gallery() -> Vec<u8> {
    let mut world = World::default();
    for index in 0..2u8 {
        let texel = |level, x, y| [(40 * level) as u8, (x * 37 + y * 91) as u8, 200 * index, 255];
        let sampler = Sampler { magnify: Filter::Linear, minify: Filter::Linear, mipmaps: Mipmaps::Linear, ..NEAREST };
        let texture = TextureUse { sampler, ..texture(Slot::BaseColor, world.image(image([SIDE; 2], true, texel))) };
        world.add(quad(), textured(one_sided(), texture), at(4.0 * f64::from(index), 0.0, 0.0));
    }
    world.file()
}

fn stream(rig: &mut Rig, textures: u64) -> Disk {
    rig.clear_with(Budgets { geometry: 1 << 20, textures });
    let disk = Disk::new(&gallery());
    disk.place(rig, sized(1.0));
    disk
}

fn close_up(x: f64) -> Camera {
    Camera { eye: DVec3::new(x, 0.0, 0.3), ..front(1.0) }
}

fn settings() -> Settings {
    unlit([64, 48])
}

#[test]
fn textures_settle_on_the_picture_of_the_whole_file_within_their_budget() {
    let grazing = Camera::look_at(DVec3::new(-1.2, 0.0, 0.2), DVec3::ZERO, PERSPECTIVE);
    let cameras = [front(12.0), front(1.0), close_up(0.0), close_up(4.0), grazing, front(3.0)];
    on_stage(|rig| {
        rig.show_whole(&gallery());
        let expected = cameras.map(|camera| rig.picture(&camera, &settings()));
        // Either image fits, but not both.
        let budget = IMAGE_BYTES * 3 / 2;
        stream(rig, budget);
        assert!(rig.scene().texture_bytes() < IMAGE_BYTES / 4);
        for (camera, expected) in cameras.iter().zip(&expected) {
            loop {
                let report = rig.offscreen.draw(camera, &settings()).unwrap();
                assert!(rig.scene().texture_bytes() <= budget && report.dropped_mip_levels == 0);
                if rig.offscreen.renderer.is_settled().unwrap() {
                    break;
                }
            }
            rig.next_picture(camera, &settings()).assert_close(expected, 1.0);
        }
    });
}

#[test]
fn textures_that_do_not_fit_give_up_levels_and_say_so() {
    on_stage(|rig| {
        let disk = stream(rig, IMAGE_BYTES / 2);
        assert_eq!(rig.offscreen.settle(&close_up(0.0), &settings()).unwrap().dropped_mip_levels, 1);
        assert!((IMAGE_BYTES / 4..=IMAGE_BYTES / 2).contains(&rig.scene().texture_bytes()));
        let read = disk.state().bytes_read;
        let picture = rig.picture(&close_up(0.01), &settings());
        assert!(picture.pixels.iter().all(|pixel| (pixel.x - 40.0).abs() <= 1.0), "the second level shows");
        assert_eq!(disk.state().bytes_read, read);
    });
}

#[test]
fn the_smallest_levels_of_all_assets_count_against_the_budget() {
    on_stage(|rig| {
        let budget = IMAGE_BYTES / 5;
        stream(rig, budget);
        let result = rig.scene().stream_asset(Disk::new(&gallery()));
        assert!(matches!(result, Err(Error::OverBudget { what: "textures", .. })), "{result:?}");
        assert!(rig.scene().texture_bytes() <= budget);
    });
}

#[test]
fn a_level_that_is_cut_off_gives_an_error() {
    on_stage(|rig| {
        stream(rig, IMAGE_BYTES * 3 / 2).state().file.get_mut().truncate(100);
        let error = rig.offscreen.settle(&close_up(0.0), &settings()).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
        assert_eq!(rig.frame(&close_up(0.0), &settings()).0.covered(), 64 * 48);
    });
}
