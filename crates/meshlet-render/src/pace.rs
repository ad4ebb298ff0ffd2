//! Cutting heavy frames into short submissions, since Windows resets a GPU that one keeps busy for two seconds.
//! The picture is the same however a frame is cut.

use meshlet_gpu::vk::PhysicalDeviceType;

use crate::bands::Bands;
use crate::passes::BLENDED_PASSES;
use crate::resources::Resources;
use crate::{Path, Report, Scene, Settings, Show, Stage};

/// The most slices in a pass.
pub(crate) const MAX_SLICES: u32 = 256;
/// Measured work is cut into pieces of this length, which leaves room for it to grow many times over at once.
const PIECE_MS: f64 = 50.0;
/// Work that has not been measured yet is cut into at least this many pieces.
const CAUTIOUS: u32 = 8;

/// What a frame's time depends on, beside the camera. Amounts are rounded to powers of two.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Workload {
    size: [u32; 2],
    path: Path,
    software_edge: Option<f32>,
    show: Show,
    switches: [u32; 3],
    magnitudes: [Option<u32>; 3],
}

impl Workload {
    pub fn new(scene: &Scene, settings: &Settings, path: Path) -> Self {
        let detail = settings.lod_error.recip() * 1024.0;
        Self {
            size: settings.view_size(),
            path,
            software_edge: settings.software_edge,
            show: settings.show,
            switches: [settings.culling_bits(), settings.occlusion.into(), settings.shadows.into()],
            magnitudes: [detail as u64, scene.lights.len() as u64, scene.queue_load().clusters].map(u64::checked_ilog2),
        }
    }
}

/// How one frame is cut.
#[derive(Clone, Copy)]
pub(crate) struct Pieces {
    /// For the camera's round and the shadow views'.
    pub slices: [u32; 2],
    pub bands: Bands,
}

/// What frames have taken.
#[derive(Default)]
pub(crate) struct Pace {
    workload: Option<Workload>,
    /// The first frame with that workload, until it has been heard of.
    unheard: Option<u64>,
    /// The milliseconds of the camera's round, the shadow views' and the work on pixels, when each last ran.
    times: [f64; 3],
}

impl Pace {
    /// Says that the next frame may take any time.
    pub fn forget(&mut self) {
        self.workload = None;
    }

    pub fn begin(&mut self, frame: u64, workload: Workload) {
        if self.workload.replace(workload) != Some(workload) {
            self.unheard = Some(frame);
        }
    }

    /// Learns from a complete frame. Returns whether it is the first with the present workload.
    pub fn hear(&mut self, report: &Report, bands: Bands) -> bool {
        let blended = report.spans.iter().filter(|((_, name), _)| BLENDED_PASSES.contains(name));
        let blended_ms: f64 = blended.map(|(_, ms)| ms).sum();
        // Every band draws the blended clusters again, so only slices shorten that.
        self.times[0] = report.stage_ms(Stage::Geometry) + blended_ms / f64::from(bands.count());
        self.times[2] = report.stage_ms(Stage::Shading) - blended_ms;
        if report.shadow_views > 0 {
            self.times[1] = report.stage_ms(Stage::Shadows);
        }
        self.unheard.take_if(|frame| *frame <= report.frame).is_some()
    }

    /// The room in the queues bounds what a frame can draw wherever the camera goes, and the times tell the rest.
    pub fn pieces(&self, kind: PhysicalDeviceType, resources: &Resources, settings: &Settings) -> Pieces {
        let size = settings.view_size();
        let rooms = resources.queues.each_ref().map(|queues| queues.room.most_jobs());
        let [camera, shadows, pixels] = settings.slices.map_or_else(|| self.counts(kind, rooms, size), |it| [it; 3]);
        // Thin bands also hold more layers, until it is known how many there are.
        let is_wary = self.unheard.is_some() && resources.fragment_room.fragments > 0 && settings.slices.is_none();
        let bands = Bands::new(size, pixels.max(if is_wary { CAUTIOUS } else { 1 }));
        Pieces {
            slices: [camera, shadows].map(|count| count.clamp(1, MAX_SLICES)),
            bands: std::cmp::min_by_key(bands, resources.fragment_room.bands, |bands| bands.rows),
        }
    }

    fn counts(&self, kind: PhysicalDeviceType, rooms: [u32; 2], [width, height]: [u32; 2]) -> [u32; 3] {
        // The clusters that the slowest GPU of a kind draws in a few tenths of a second.
        let clusters: u32 = match kind {
            PhysicalDeviceType::CPU => return [1; 3],
            PhysicalDeviceType::DISCRETE_GPU => 1 << 20,
            _ => 1 << 18,
        };
        let [camera, shadows] = rooms.map(|room| room.div_ceil(clusters));
        let least = [camera, shadows, (width * height).div_ceil(16 * clusters)];
        std::array::from_fn(|part| {
            let timed = (self.times[part] / PIECE_MS).ceil() as u32;
            least[part].max(if self.unheard.is_some() { CAUTIOUS.max(2 * timed) } else { timed })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Raster;

    const SIZE: [u32; 2] = [1920, 1080];

    fn report(frame: u64, spans: &[(Stage, &'static str, f64)]) -> Report {
        Report {
            frame,
            path: Path::Task,
            raster: Raster::Auto,
            spans: spans.iter().map(|&(stage, name, ms)| ((stage, name), ms)).collect(),
            counts: None,
            pick: None,
            shadow_views: spans.iter().filter(|span| span.0 == Stage::Shadows).count() as u32,
            overflowed: false,
            forced_error: None,
            dropped_mip_levels: 0,
        }
    }

    fn counts(pace: &Pace, clusters: u32) -> [u32; 3] {
        pace.counts(PhysicalDeviceType::DISCRETE_GPU, [clusters; 2], SIZE)
    }

    #[test]
    fn a_light_frame_is_whole_once_it_has_been_measured_unless_its_queues_are_long() {
        let mut pace = Pace { unheard: Some(5), ..Pace::default() };
        assert!(!pace.hear(&report(4, &[(Stage::Geometry, "update", 1.0)]), Bands::new(SIZE, 1)));
        assert_eq!(counts(&pace, 1 << 19), [CAUTIOUS; 3]);
        assert!(pace.hear(&report(5, &[(Stage::Geometry, "update", 1.0)]), Bands::new(SIZE, 1)));
        assert_eq!(counts(&pace, 1 << 19), [1; 3]);
        assert_eq!(counts(&pace, 1 << 25), [32, 32, 1]);
    }

    #[test]
    fn each_part_is_cut_by_its_own_time_and_bands_do_not_feed_on_themselves() {
        let mut pace = Pace::default();
        let spans = [
            (Stage::Geometry, "update", 390.0),
            (Stage::Shadows, "shadow clear and cells", 990.0),
            (Stage::Shading, BLENDED_PASSES[0], 400.0),
            (Stage::Shading, "shade", 140.0),
        ];
        pace.hear(&report(1, &spans), Bands::new(SIZE, 4));
        assert_eq!(counts(&pace, 1), [10, 20, 3]);
        pace.hear(&report(2, &[]), Bands::new(SIZE, 1));
        assert_eq!(counts(&pace, 1), [1, 20, 1], "cached shadows may have to be drawn again");
    }
}
