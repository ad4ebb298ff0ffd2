//! Streaming pages and mip levels, as the render thread sees it.
//!
//! Now and then a frame records what it wants of every page and texture. A worker thread reads that, decides what
//! goes and what comes, and sends back steps. After any number of those steps every resident page has its parents
//! resident, so every frame can draw a whole cut.

mod boards;
mod geometry;
mod ledger;
mod mips;
mod missing;
mod worker;

use std::sync::mpsc::TryRecvError;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use meshlet_format::Reader;
use meshlet_gpu::{Commands, Device};
use meshlet_shaders::layout::{Page, SceneTables};

use self::boards::Boards;
pub(super) use self::ledger::Stream;
use self::ledger::{Ledger, Streamed, lock};
pub(super) use self::mips::TAIL_SIDE;
use self::missing::MissingErrors;
use self::worker::{Step, Worker};
use super::asset::Asset;
use super::tables::Tables;
use super::textures::Textures;
use super::{Budgets, Changes, Key};
use crate::upload::Uploads;
use crate::{Error, Result};

/// A frame copies about this many bytes for each second between frames: a tenth or less of what a bus carries.
const BYTES_PER_SECOND: f64 = 1e9;

/// The parts of a scene that streaming changes.
pub(super) struct Sink<'a> {
    pub tables: &'a mut Tables,
    pub textures: &'a mut Textures,
    pub uploads: &'a mut Uploads,
    pub changes: &'a mut Changes,
    pub addresses: &'a mut SceneTables,
}

/// How far one round of asking has got. Each holds the number of changes that the picture had had when it was asked.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    None,
    /// This frame records its wants.
    Recorded {
        changes: u64,
        frame: u64,
    },
    /// The worker has them.
    Asked {
        changes: u64,
    },
}

pub(crate) struct Streamer {
    /// The bytes of the pages in the pool.
    pub(super) resident_bytes: u64,
    /// The worst error that the budget forces, as a multiple of the accepted one.
    pub shortfall: Option<f32>,
    /// The mip levels that the budget takes from every texture.
    pub dropped_levels: u32,
    worker: Worker,
    boards: Option<Boards>,
    round: Round,
    /// How often the picture or the room has changed, and how often it had when a round last found nothing to do.
    changes: u64,
    settled: Option<u64>,
    /// When the last update was, and how long after the one before.
    last_update: (Instant, Duration),
}

impl Streamer {
    /// `rooms` are the bytes that streamed pages and mip levels may take.
    pub(super) fn start(device: &Arc<Device>, rooms: Budgets) -> Self {
        let mut ledger = Ledger { image_room: rooms.textures, ..Ledger::default() };
        ledger.residency.room = rooms.geometry;
        Self {
            resident_bytes: 0,
            shortfall: None,
            dropped_levels: 0,
            worker: Worker::start(device, ledger),
            boards: None,
            round: Round::None,
            changes: 0,
            settled: None,
            last_update: (Instant::now(), Duration::ZERO),
        }
    }

    /// Streams the rest of an asset that has just been loaded.
    pub(super) fn add(
        &mut self,
        key: Key,
        asset: &Asset,
        reader: Reader<Box<dyn Stream>>,
        tables: &mut Tables,
        textures: &Textures,
    ) {
        let Asset { contents, share, residence, .. } = asset;
        let (first_page, first_image, fixed) =
            (share.pages.start as usize, share.images.start, residence.page_count(contents));
        let missing = MissingErrors::new(contents, share.nodes.start, fixed);
        write_missing(missing.at_first(contents), tables);
        let mut ledger = lock(&self.worker.ledger);
        ledger.residency.add(key, contents, first_page, fixed, missing);
        let images = share.images.clone().filter(|_| !residence.all_levels);
        ledger.sides.extend(images.map(|image| ((key, image - first_image), textures.side(image))));
        let streamed = Streamed { reader: Mutex::new(reader), contents: contents.clone(), first_page, first_image };
        ledger.assets.insert(key, Arc::new(streamed));
        self.changes += 1;
    }

    /// After this no step touches the asset's share of the tables.
    pub(super) fn remove(&mut self, key: Key, sink: &mut Sink) {
        self.interrupt(sink);
        let mut ledger = lock(&self.worker.ledger);
        self.resident_bytes -= ledger.residency.remove(key);
        ledger.sides.extract_if((key, 0)..=(key, u32::MAX), |_, _| true).for_each(drop);
        ledger.assets.remove(&key);
        // The shadow views' wants of its pages must not pass to the next that have their indices.
        sink.changes.shadow_detail = true;
    }

    /// Pages give way at once, as far as they must, and mip levels over the next rounds.
    pub(super) fn set_rooms(&mut self, rooms: Budgets, sink: &mut Sink) {
        let mut ledger = lock(&self.worker.ledger);
        (ledger.residency.room, ledger.image_room) = (rooms.geometry, rooms.textures);
        let is_too_large = ledger.residency.pool.capacity() > rooms.geometry;
        drop(ledger);
        self.changes += 1;
        if is_too_large {
            self.interrupt(sink);
            let eviction = lock(&self.worker.ledger).residency.shrink();
            self.take_step(Step::Evict(eviction), sink);
            sink.changes.shadow_detail = true;
        }
    }

    /// Stops the round under way without waiting for its reads, and takes the steps that it has sent. Whatever made it
    /// fail will make a later one fail.
    fn interrupt(&mut self, sink: &mut Sink) {
        let mut ledger = lock(&self.worker.ledger);
        ledger.is_interrupted = true;
        ledger.residency.abandon();
        drop(ledger);
        while let Ok(step) = self.worker.next_step() {
            self.take_step(step, sink);
        }
    }

    /// Whether the last frame had everything that it wanted and could have.
    pub fn is_settled(&self) -> bool {
        self.settled == Some(self.changes)
    }

    /// Says whether this frame's picture differs from the last. Returns whether the frame should record its wants.
    pub fn plan(&mut self, has_changed: bool) -> bool {
        self.changes += u64::from(has_changed);
        self.round == Round::None && !self.is_settled()
    }

    /// Forgets the camera's wants, or those of the shadow views, before a frame that states them afresh.
    pub fn record_reset(&self, commands: &mut Commands, camera: bool, shadows: bool) {
        self.boards.iter().for_each(|boards| boards.record_reset(commands, camera, shadows));
    }

    /// Copies the frame's wants out, after its last pass.
    pub fn record_wants(&mut self, commands: &mut Commands) {
        self.boards.iter().for_each(|boards| boards.record_copy(commands));
        self.round = Round::Recorded { changes: self.changes, frame: commands.frame() };
    }

    /// Hands complete wants to the worker, and takes as many of its steps as one frame should.
    pub(super) fn update(&mut self, sink: &mut Sink) -> Result<()> {
        let counts = [sink.tables.pages.len(), sink.textures.descriptor_count()];
        if let (Round::Recorded { changes, frame }, Some(boards)) = (self.round, &self.boards)
            && frame <= sink.uploads.device.completed_frame()
        {
            self.worker.ask(boards.wants(sink.textures.descriptor_images()));
            self.round = Round::Asked { changes };
        }
        if self.boards.as_ref().is_none_or(|boards| !boards.hold(counts)) {
            self.boards.insert(Boards::new(counts, sink.uploads)?).describe(sink.addresses);
            // Cached shadow views must state their wants again.
            sink.changes.shadow_detail = true;
            self.changes += 1;
            if matches!(self.round, Round::Recorded { .. }) {
                self.round = Round::None;
            }
        }

        // The shorter of two intervals, so that one slow frame does not make another.
        let (now, (then, before)) = (Instant::now(), self.last_update);
        self.last_update = (now, now - then);
        let mut allowed = (before.min(now - then).as_secs_f64() * BYTES_PER_SECOND) as u64 + 1;
        while allowed > 0 && matches!(self.round, Round::Asked { .. }) {
            let step = match self.worker.next_step() {
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err(Error::Invalid("streaming has stopped".into())),
                Ok(step) => step,
            };
            allowed = allowed.saturating_sub(step.bytes());
            self.take_step(step, sink).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Returns why a round has failed, if this step ends one that has.
    fn take_step(&mut self, step: Step, sink: &mut Sink) -> Option<Error> {
        sink.changes.detail |= !matches!(step, Step::Done(_));
        match step {
            Step::Evict(eviction) => {
                eviction.pages.into_iter().for_each(|page| sink.tables.pages.write(page as u32, &[Page::default()]));
                write_missing(eviction.missing, sink.tables);
                self.resident_bytes -= eviction.bytes;
            }
            Step::Page { page, from, to, region } => {
                sink.tables.pages.write(page, &[Page { address: (to.address() + region.dst_offset).into() }]);
                sink.uploads.copy(from, &to, region);
                self.resident_bytes += region.size;
            }
            Step::Missing(errors) => write_missing(errors, sink.tables),
            Step::Image { image, loaded } => sink.textures.replace_image(image, loaded, sink.uploads),
            Step::Done(verdict) => {
                if let Round::Asked { changes } = std::mem::replace(&mut self.round, Round::None) {
                    self.settled = verdict.was_idle.then_some(changes);
                }
                (self.shortfall, self.dropped_levels) = (verdict.shortfall, verdict.dropped_levels);
                sink.changes.shadow_detail |= verdict.helps_shadows;
                return verdict.failure;
            }
        }
        None
    }
}

fn write_missing(errors: impl IntoIterator<Item = (u32, f32)>, tables: &mut Tables) {
    errors.into_iter().for_each(|(node, error)| tables.missing_errors.write(node, &[error]));
}
