//! Pausing occlusion culling while it hides next to nothing, since its passes cost time even when they are empty.
//! The picture is the same either way.

use meshlet_shaders::layout::*;

use crate::round::Tally;

/// It pauses after this many frames in a row that it did not help.
const PATIENCE: u32 = 16;
/// It is tried again after this many frames.
const PAUSE: u64 = 32;

#[derive(Default)]
pub(crate) struct Pause {
    useless_frames: u32,
    until: u64,
    /// The clusters of the frame that started the pause.
    clusters: u32,
}

impl Pause {
    pub fn holds(&self, frame: u64) -> bool {
        frame < self.until
    }

    /// Learns from a complete frame. `was_tested` says whether it had a pyramid to test against.
    pub fn hear(&mut self, frame: u64, was_tested: bool, tally: &Tally) {
        let clusters = tally.demand().clusters;
        let has_grown = self.holds(frame) && clusters > self.clusters + self.clusters / 4;
        if has_grown || (was_tested && hidden_clusters(tally) > f64::from(clusters) / 8.0) {
            *self = Self::default();
        } else if was_tested {
            self.useless_frames = PATIENCE.min(self.useless_frames + 1);
            if self.useless_frames == PATIENCE {
                (self.until, self.clusters) = (frame + PAUSE, clusters);
            }
        }
    }
}

/// Roughly how many clusters the early phase put off. A hidden instance may have any number.
fn hidden_clusters(tally: &Tally) -> f64 {
    const GROUP_CLUSTERS: f64 = 12.0;
    let count = |queue: u32| f64::from(tally.queues[LATE as usize][queue as usize].count);
    if count(QUEUE_CELLS) + count(QUEUE_INSTANCES) > 0.0 {
        return f64::INFINITY;
    }
    let groups = (0..TREE_LAYERS).map(|layer| count(QUEUE_NODES + layer) * f64::from(TREE_WIDTH.pow(layer)));
    count(QUEUE_CHOSEN) + GROUP_CLUSTERS * groups.sum::<f64>()
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    fn tally(clusters: u32, late_queue: u32, hidden: u32) -> Tally {
        let mut tally = Tally::zeroed();
        tally.queues[EARLY as usize][QUEUE_CANDIDATES as usize].count = clusters;
        tally.queues[LATE as usize][late_queue as usize].count = hidden;
        tally
    }

    fn after(frames: u64, tally: &Tally) -> Pause {
        let mut pause = Pause::default();
        (1..=frames).for_each(|frame| pause.hear(frame, true, tally));
        pause
    }

    #[test]
    fn it_pauses_for_a_while_once_it_has_long_hidden_little() {
        let little = tally(800, QUEUE_CHOSEN, 20);
        assert!(!after(15, &little).holds(16));
        assert!(after(16, &little).holds(17) && !after(16, &little).holds(16 + PAUSE));
        for much in [tally(800, QUEUE_CHOSEN, 200), tally(800, QUEUE_NODES + 1, 1), tally(800, QUEUE_INSTANCES, 1)] {
            assert!(!after(40, &much).holds(41));
        }
    }

    #[test]
    fn it_resumes_as_soon_as_much_more_is_drawn() {
        let mut pause = after(16, &tally(800, QUEUE_CHOSEN, 0));
        pause.hear(17, false, &tally(900, QUEUE_CHOSEN, 0));
        assert!(pause.holds(18));
        pause.hear(18, false, &tally(1100, QUEUE_CHOSEN, 0));
        assert!(!pause.holds(19));
    }
}
