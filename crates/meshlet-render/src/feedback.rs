//! Hearing from the GPU without waiting for it: each frame leaves a record, which is read once it is complete.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec2;
use meshlet_gpu::{Buffer, Device, Memory, Timer};
use meshlet_shaders::layout::{COUNT_PICKED, EARLY};

use crate::bands::{Bands, FragmentRoom};
use crate::camera::{distance_at, unproject};
use crate::passes::{Job, Span};
use crate::round::{Room, Tally};
use crate::scene::Key;
use crate::sighting::{Sighting, measure};
use crate::{Camera, Capacities, Counts, Path, Pick, Report, Result, Scene, Settings};

/// Where one frame leaves its record.
pub(crate) struct Mailbox {
    pub timer: Timer<Span>,
    /// The camera's tally, then the shadow views', then the observer's.
    pub tallies: Buffer,
}

/// What the CPU knew of a frame when it recorded it.
pub(crate) struct Sent {
    pub frame: u64,
    pub camera: Camera,
    pub settings: Settings,
    pub path: Path,
    pub shadow_views: u32,
    /// Whether its early phase had a pyramid to test against.
    pub tested_occlusion: bool,
    pub capacities: [Capacities; 2],
    /// The room in each round that ran.
    pub rooms: [Option<Room>; 3],
    pub fragment_room: FragmentRoom,
    pub bands: Bands,
    /// Every instance of the frame has a lower key.
    pub horizon: Key,
}

impl Sent {
    pub fn new(frame: u64, job: Job, camera: Camera, path: Path, capacities: [Capacities; 2]) -> Self {
        let shadow_views = job.resources.lights.batches.iter().map(|[_, views]| views).sum();
        let [room, shadow_room] = job.resources.queues.each_ref().map(|queues| queues.room);
        Self {
            frame,
            camera,
            settings: *job.settings,
            path,
            shadow_views,
            tested_occlusion: job.plan.frame.occlusion[EARLY as usize] != 0,
            capacities,
            rooms: [Some(room), (shadow_views > 0).then_some(shadow_room), job.settings.observer.map(|_| room)],
            fragment_room: job.resources.fragment_room,
            bands: job.plan.pieces.bands,
            horizon: Key::next(),
        }
    }
}

/// A complete frame.
pub(crate) struct Heard {
    pub sent: Sent,
    spans: Vec<(Span, f64)>,
    pub tallies: [Tally; 3],
}

impl Heard {
    /// The rounds that ran, each with the index of its queues.
    fn rounds(&self) -> impl Iterator<Item = (usize, Room, &Tally)> {
        let rounds = [0, 1, 0].into_iter().zip(self.sent.rooms).zip(&self.tallies);
        rounds.filter_map(|((queues, room), tally)| Some((queues, room?, tally)))
    }

    /// The room that the frame asked for in the camera's queues and in the shadow views', if it used them.
    pub fn demands(&self) -> [Option<Capacities>; 2] {
        let demand = |tally: &Tally| Capacities {
            fragments: self.sent.fragment_room.demand(tally, self.sent.bands),
            ..tally.demand()
        };
        [0, 1].map(|index| {
            let rounds = self.rounds().filter(|(queues, ..)| *queues == index);
            rounds.map(|(.., tally)| demand(tally)).reduce(|a, b| a.zip(b, u32::max))
        })
    }

    pub fn report(&self, scene: &Scene) -> Report {
        let (sent, streamer) = (&self.sent, scene.streamer.as_ref());
        Report {
            frame: sent.frame,
            path: sent.path,
            raster: sent.settings.raster,
            spans: self.spans.clone(),
            counts: sent.settings.count.then(|| Counts::new(&self.tallies[0])),
            pick: self.pick(scene),
            shadow_views: sent.shadow_views,
            overflowed: self.rounds().any(|(_, room, tally)| !room.holds(tally) || !sent.fragment_room.holds(tally)),
            // As `lod.glsl` ranks pages when no error is accepted.
            forced_error: streamer.and_then(|it| it.shortfall).map(|times| times * sent.settings.lod_error.max(1e-6)),
            dropped_mip_levels: streamer.map_or(0, |it| it.dropped_levels),
        }
    }

    fn pick(&self, scene: &Scene) -> Option<Pick> {
        let [x, y] = self.sent.settings.pick?;
        let [part, depth] = [0, 1].map(|offset| self.tallies[0].counters[COUNT_PICKED as usize + offset]);
        let view = self.sent.settings.view(&self.sent.camera, Vec2::ZERO);
        let offset = unproject(&view, Vec2::new(x as f32, y as f32) + 0.5, distance_at(&view, f32::from_bits(depth)));
        scene.identify(part, self.sent.horizon, self.sent.camera.eye + offset.as_dvec3()).filter(|_| depth != 0)
    }

    /// Where the camera saw surfaces, if it saw any and was asked to look.
    pub fn sighting(&self, last: Option<Sighting>) -> Sighting {
        let Sent { frame, camera, settings, .. } = self.sent;
        let held = last.and_then(|last| last.range?.splits);
        let range = measure(&self.tallies[0].counters, &settings.view(&camera, Vec2::ZERO), held);
        Sighting { frame, camera, range }
    }
}

#[derive(Default)]
pub(crate) struct Feedback {
    pending: VecDeque<(Sent, Mailbox)>,
    free: Vec<Mailbox>,
}

impl Feedback {
    pub fn mailbox(&mut self, device: &Arc<Device>) -> Result<Mailbox> {
        if let Some(mailbox) = self.free.pop() {
            return Ok(mailbox);
        }
        let tallies = Buffer::new(device, "a frame's report", size_of::<[Tally; 3]>() as u64, Memory::Host)?;
        Ok(Mailbox { timer: Timer::new(device)?, tallies })
    }

    pub fn send(&mut self, sent: Sent, mailbox: Mailbox) {
        self.pending.push_back((sent, mailbox));
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The oldest frame not yet heard of, if it is complete.
    pub fn hear(&mut self, device: &Device) -> Result<Option<Heard>> {
        let Some((sent, mailbox)) = self.pending.pop_front_if(|(sent, _)| sent.frame <= device.completed_frame())
        else {
            return Ok(None);
        };
        let tallies: [Tally; 3] = *bytemuck::from_bytes(mailbox.tallies.bytes());
        let spans = mailbox.timer.read()?;
        self.free.push(mailbox);
        Ok(Some(Heard { sent, spans, tallies }))
    }
}
