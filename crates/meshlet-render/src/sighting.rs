//! How far the camera sees, as the GPU last reported it. Cascades are fitted to this.

use crate::lights::Range;
use crate::{Bounds, Camera};

/// What one frame saw.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub frame: u64,
    pub camera: Camera,
    pub size: [u32; 2],
    /// `None` if it saw nothing.
    pub range: Option<Range>,
}

impl Sighting {
    /// The range that a camera probably sees. After a jump, that is whatever the scene could show it.
    pub fn predict(sighting: Option<Self>, camera: &Camera, scene: &Bounds) -> Range {
        const GREATEST_TURN: f64 = 0.25;
        const GREATEST_STEP: f64 = 0.1;
        let still_holds = |sighting: Self| {
            let range = sighting.range?;
            let then = sighting.camera;
            let is_near = then.eye.distance(camera.eye) <= GREATEST_STEP * range.far.abs();
            (is_near && then.rotation.angle_between(camera.rotation) <= GREATEST_TURN).then_some(range)
        };
        sighting.and_then(still_holds).unwrap_or_else(|| Range::of_bounds(camera, scene))
    }
}
