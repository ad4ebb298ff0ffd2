//! What a frame has in common with the ones before, and the uniforms that follow from that.

use glam::Vec2;
use meshlet_shaders::layout::{self, Frame, Round, View};

use crate::antialias::{Blend, History};
use crate::occlusion::Pause;
use crate::pace::{Pace, Pieces};
use crate::resources::Resources;
use crate::sighting::Sighting;
use crate::{Camera, Scene, Settings};

/// The frame before this one.
pub(crate) struct Previous {
    camera: Camera,
    settings: Settings,
    view: View,
    /// Whether its cascades, if any, were fitted to what this very camera sees of this very scene, and no shadow view
    /// is waiting for its turn.
    is_fitted: bool,
}

/// What earlier frames have taught.
#[derive(Default)]
pub(crate) struct Past {
    pub history: History,
    pub sighting: Option<Sighting>,
    pub occlusion_pause: Pause,
    pub pace: Pace,
    /// The last frame that may have shown other surfaces than the one before.
    changed_at: u64,
}

pub(crate) struct Plan {
    pub frame: Frame,
    pub pieces: Pieces,
    /// Whether the frame says what it wants streamed.
    pub records_wants: bool,
}

impl Past {
    /// Whether drawing the previous frame again would add nothing to it.
    pub fn is_final(&self, previous: &Previous) -> bool {
        previous.is_fitted && (!previous.settings.antialiasing || self.history.is_complete())
    }

    /// Takes note of what a complete frame saw.
    pub fn see(&mut self, sighting: Sighting) {
        let earlier = self.sighting.filter(|earlier| earlier.frame >= self.changed_at);
        self.sighting = Some(earlier.map_or(sighting, |earlier| sighting.and_earlier(earlier)));
    }

    /// Moves the shadow views, streaming and anti-aliasing on by a frame.
    pub fn plan(
        &mut self,
        resources: &mut Resources,
        scene: &mut Scene,
        camera: &Camera,
        settings: &Settings,
        number: u64,
    ) -> Plan {
        let pieces = self.pace.pieces(scene.uploads.device.capabilities().kind, resources, settings);
        let Resources { canvas, lights, queues, fragment_room, fragments, surfaces } = resources;
        let changes = &scene.changes;
        let differs = |it: &Previous| {
            it.camera != *camera
                || !it.settings.looks_like(settings)
                || (surfaces.is_some() && it.settings.time != settings.time)
        };
        let moved = changes.instances || changes.lights || canvas.previous.as_ref().is_none_or(differs);
        if !settings.shadow_cache || (changes.shadow_detail && !moved) {
            lights.forget_shadows();
        } else if changes.shadow_detail {
            lights.refine_shadows();
        }
        let was_refining = lights.are_refining();
        let visible = Sighting::predict(self.sighting, camera, &scene.bounds());
        let shadows_changed = lights.plan(camera, settings, visible, &scene.bounds(), &changes.boxes);

        let is_refined = shadows_changed || changes.detail || changes.shadow_detail || was_refining;
        // A still picture starts again when it is refined, so that it does not depend on when that happened.
        if canvas.previous.is_none() || (is_refined && !moved && self.history.is_still()) {
            self.history = History::default();
        }
        if moved || changes.detail {
            self.changed_at = number;
        }
        let blend = if settings.antialiasing { self.history.advance(moved || is_refined) } else { Blend::default() };
        let records_wants = scene.streamer.as_mut().is_some_and(|streamer| streamer.plan(moved || shadows_changed))
            // The shadow views' wants are whole only once each has been drawn again.
            && !lights.are_refining();

        let view = settings.view(camera, blend.jitter);
        let is_fitted = !lights.have_cascades() || self.sighting.is_some_and(|it| it.frame >= self.changed_at);
        let is_fitted = is_fitted && !lights.are_refining();
        let before = canvas.previous.replace(Previous { camera: *camera, settings: *settings, view, is_fitted });
        let trusts_previous = settings.occlusion && before.as_ref().is_some_and(|it| it.settings.occlusion);
        let mut frame = Frame {
            camera: view,
            previous_camera: before.map_or(view, |it| it.view),
            scene: scene.addresses,
            rounds: [0, 1].map(|round| Round { slices: pieces.slices[round], ..queues[round].round }),
            fragments: fragments.address().into(),
            fragment_capacity: fragment_room.fragments,
            band_rows: pieces.bands.rows,
            user_surfaces: surfaces.as_ref().map(|surfaces| surfaces.address()).unwrap_or_default(),
            occlusion: [trusts_previous.into(), settings.occlusion.into()],
            culling: settings.culling_bits(),
            counting: settings.count.into(),
            stamp: stamp(2 * number),
            software_edge: settings.software_edge.unwrap_or_default(),
            exposure: settings.exposure.exp2(),
            shows_sky: settings.sky.into(),
            tone_maps: settings.tone_mapping.into(),
            time: settings.time,
            pick: settings.pick.unwrap_or_default().into(),
            pyramid_level: settings.pyramid_level,
            sample_weight: blend.weight,
            history_moved: blend.moved.into(),
            ..canvas.targets.frame()
        };
        lights.describe(&mut frame);
        Plan { frame, pieces, records_wants }
    }
}

impl Plan {
    /// The uniforms of an observer who looks at the cut that the camera has just chosen. The camera takes the place
    /// of the previous one, and its fresh pyramid that of the early one.
    pub fn for_observer(&self, observer: &Camera, settings: &Settings) -> Frame {
        let frame = self.frame;
        Frame {
            camera: observer.view(settings.view_size(), settings.lod_error, Vec2::ZERO),
            previous_camera: frame.camera,
            pyramids: [frame.pyramids[1], frame.pyramids[0]],
            occlusion: [0; 2],
            culling: layout::CULL_FRUSTUM | layout::CULL_TRIANGLES,
            observed_culling: frame.culling | if settings.occlusion { layout::CULL_HIDDEN } else { 0 },
            counting: 0,
            stamp: frame.stamp + 1,
            picture_offset: settings.size[0] - settings.view_size()[0],
            ..frame
        }
    }
}

/// Never zero, and never one short of wrapping to it.
fn stamp(count: u64) -> u32 {
    (count % u64::from(u32::MAX - 1)) as u32 + 1
}
