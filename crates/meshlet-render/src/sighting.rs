//! How far away the camera's surfaces are, as the GPU last reported it. Cascades are fitted to this.

use meshlet_shaders::layout::{COUNT_DEPTHS, COUNT_FARTHEST, COUNT_NEAREST, DEPTH_BIN_SHIFT, DEPTH_BINS, View};

use crate::camera::distance_at;
use crate::lights::{Range, Splits};
use crate::{Bounds, Camera};

/// What one frame saw.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub frame: u64,
    pub camera: Camera,
    /// `None` if it saw nothing.
    pub range: Option<Range>,
}

impl Sighting {
    /// With all that an earlier frame saw of the same still view. Jittered frames catch different slivers, and
    /// cascades that followed each would never come to rest.
    pub fn and_earlier(self, earlier: Self) -> Self {
        let join = |a: Range, b: Range| Range { near: a.near.min(b.near), far: a.far.max(b.far), ..a };
        Self { range: earlier.range.into_iter().chain(self.range).reduce(join), ..self }
    }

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

/// The range that a frame's counters describe, if it saw anything. `held` are the splits in use.
pub(crate) fn measure(counters: &[u32], view: &View, held: Option<Splits>) -> Option<Range> {
    let distance = |bits: u32| f64::from(distance_at(view, f32::from_bits(bits)));
    let (nearest, farthest) = (counters[COUNT_NEAREST as usize], !counters[COUNT_FARTHEST as usize]);
    let (near, far) = (distance(Some(nearest).filter(|bits| *bits != 0)?), distance(farthest));
    let ends = (0..DEPTH_BINS).map(|bin| distance(1f32.to_bits() - ((bin + 1) << DEPTH_BIN_SHIFT)));
    let bins: Vec<_> =
        ends.zip(&counters[COUNT_DEPTHS as usize..]).map(|(end, pixels)| (end, f64::from(*pixels))).collect();
    let first = bins.partition_point(|(end, _)| *end <= near);
    let seen = &bins[first..bins.len().min(bins.partition_point(|(end, _)| *end < far) + 1).max(first)];
    Some(Range { near, far, splits: if view.orthographic == 0 { choose_splits(seen, held) } else { None } })
}

/// The splits that make shadow texels smallest on screen, on average over the pixels. A cascade's texel grows with
/// the distance at which the cascade ends, and a pixel with its own distance. Splits in use stay unless others are
/// clearly better, since changing them changes every shadow's edge.
fn choose_splits(bins: &[(f64, f64)], held: Option<Splits>) -> Option<Splits> {
    const CLEARLY: f64 = 1.25;
    // Every distance counts a little, so that a few near pixels are not left to a far cascade.
    let least = 1.0 + 0.01 * bins.iter().map(|(_, pixels)| pixels).sum::<f64>();
    let mut sums = vec![0.0];
    bins.iter().for_each(|(end, pixels)| sums.push(sums[sums.len() - 1] + (pixels + least) / end));
    let cost = |[a, b, c]: [usize; 3]| -> f64 {
        let slice = |from: usize, to: usize| if to > from { (sums[to] - sums[from]) * bins[to - 1].0 } else { 0.0 };
        slice(0, a) + slice(a, b) + slice(b, c) + slice(c, bins.len())
    };
    let count = bins.len();
    let choices = (1..count).flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c])));
    let (best, least_cost) = choices.map(|choice| (choice, cost(choice))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_good = |held: &Splits| {
        let choice = held.map(|split| bins.partition_point(|(end, _)| *end <= split));
        choice[2] < count && cost(choice) <= CLEARLY * least_cost
    };
    held.filter(is_good).or(Some(best.map(|index| bins[index - 1].0)))
}

#[cfg(test)]
mod tests {
    use super::choose_splits;

    #[test]
    fn splits_go_where_the_pixels_are_and_then_stay() {
        let bins = |near: f64| {
            (0..12).map(|bin| (f64::from(1 << bin), if bin < 3 { near } else { 100.0 })).collect::<Vec<_>>()
        };
        let even = choose_splits(&bins(100.0), None);
        assert_eq!(even, Some([4.0, 32.0, 256.0]));
        assert_eq!(choose_splits(&bins(150.0), even), even);
        assert!(choose_splits(&bins(1e5), None).unwrap()[0] < 4.0);
        assert_eq!(choose_splits(&bins(1.0)[..3], even), None);
    }
}
