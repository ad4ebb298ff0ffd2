//! Frames in flight, and the memory that they leave behind.

use meshlet_render::Settings;

use crate::support::looks::one_sided;
use crate::support::rig::{Rig, with_rig};
use crate::support::shapes::rock;
use crate::support::views::{front, plain};
use crate::support::world::World;

#[test]
fn many_frames_sizes_modes_and_scenes_leave_no_memory_behind() {
    let world = World::of(rock(6, 0.1), one_sided());
    let round = |rig: &mut Rig| {
        rig.load(&world);
        rig.surround_evenly(0.5);
        for (step, mode) in (0..21).zip(rig.modes(plain([1, 1])).into_iter().cycle()) {
            let settings = Settings { size: [20 + step / 2 * 7, 90 - step / 2 * 5], ..mode };
            rig.offscreen.submit(&front(3.0 + f64::from(step)), &settings).unwrap();
        }
        rig.picture(&front(3.0), &plain([8, 8]));
        rig.device.allocated_bytes()
    };
    with_rig(&world, |rig| {
        round(rig);
        assert_eq!(round(rig), round(rig));
    });
}

#[test]
fn frames_in_flight_each_report_once_in_order_and_do_not_disturb_one_another() {
    with_rig(&World::of(rock(12, 0.1), one_sided()), |rig| {
        let cameras = [2.0, 30.0, 4.0, 100.0, 3.0].map(front);
        for mode in rig.modes(Settings { lod_error: 1.0, count: true, occlusion: false, ..plain([40, 30]) }) {
            let alone = cameras.map(|camera| rig.offscreen.draw(&camera, &mode).unwrap().counts);
            let picture = rig.offscreen.read_picture().unwrap();
            cameras.iter().for_each(|camera| rig.offscreen.submit(camera, &mode).unwrap());
            assert_eq!(rig.offscreen.read_picture().unwrap(), picture);
            let reports = std::iter::from_fn(|| rig.offscreen.renderer.take_report().unwrap());
            assert_eq!(reports.map(|report| report.counts).collect::<Vec<_>>(), alone);
        }
    });
}
