//! The end of the shared renderers. Tests start in the order of their names, so these have been through the others.

use crate::support::looks::one_sided;
use crate::support::rig::take_rigs;
use crate::support::shapes::rock;
use crate::support::views::{front, plain};
use crate::support::world::World;

#[test]
fn tearing_down_with_frames_in_flight_is_silent_and_leaks_nothing() {
    for mut rig in take_rigs() {
        rig.load(&World::of(rock(8, 0.1), one_sided()));
        for mode in rig.modes(plain([33, 21])) {
            rig.offscreen.submit(&front(3.0), &mode).unwrap();
            rig.offscreen.submit(&front(2.0), &mode).unwrap();
        }
        rig.tear_down();
    }
}
