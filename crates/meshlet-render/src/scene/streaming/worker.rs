//! The thread that turns a frame's wants into steps: it plans, reads, and decodes into the memory that the GPU copies.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use meshlet_gpu::{Buffer, Device, Memory, vk};

use super::boards::Wants;
use super::geometry::Eviction;
use super::ledger::{Ledger, Streamed, lock};
use super::mips::{self, Demand};
use crate::scene::images::{LoadedImage, image_bytes, load_image};
use crate::scene::pages::{batch, decode, page_bytes};
use crate::{Error, Result};

/// Pages are decoded together until they fill about this much.
const BATCH_BYTES: u64 = 4 << 20;
/// One round loads no more images once it has loaded this much.
const ROUND_IMAGE_BYTES: u64 = 64 << 20;

/// How a round went.
#[derive(Default)]
pub(super) struct Verdict {
    pub was_idle: bool,
    pub shortfall: Option<f32>,
    pub dropped_levels: u32,
    /// Whether it has sent anything that shadow views asked for.
    pub helps_shadows: bool,
    pub failure: Option<Error>,
}

/// One change for the render thread to make. Indices are those of the scene's tables.
pub(super) enum Step {
    Evict(Eviction),
    Page { page: u32, from: Arc<Buffer>, to: Arc<Buffer>, region: vk::BufferCopy },
    Missing(Vec<(u32, f32)>),
    Image { image: u32, loaded: LoadedImage },
    Done(Verdict),
}

impl Step {
    /// What the GPU must copy for it.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Page { region, .. } => region.size,
            Self::Image { loaded, .. } => loaded.bytes,
            _ => 0,
        }
    }
}

pub(super) struct Worker {
    pub ledger: Arc<Mutex<Ledger>>,
    wants: Option<Sender<Wants>>,
    steps: Receiver<Step>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(device: &Arc<Device>, ledger: Ledger) -> Self {
        let ((ask, wants), (send, steps), ledger) = (channel(), channel(), Arc::new(Mutex::new(ledger)));
        let mut rounds = Rounds { device: device.clone(), ledger: ledger.clone(), steps: send, staging: Vec::new() };
        let thread = std::thread::spawn(move || wants.into_iter().for_each(|wants| rounds.run(&wants)));
        Self { ledger, wants: Some(ask), steps, thread: Some(thread) }
    }

    /// Starts a round. The steps of the last must all be in complete frames. If the thread has died,
    /// [`Self::next_step`] says so.
    pub fn ask(&self, wants: Wants) {
        lock(&self.ledger).is_interrupted = false;
        _ = self.wants.as_ref().map(|ask| ask.send(wants));
    }

    pub fn next_step(&self) -> std::result::Result<Step, TryRecvError> {
        self.steps.try_recv()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        lock(&self.ledger).is_interrupted = true;
        self.wants = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Rounds {
    device: Arc<Device>,
    ledger: Arc<Mutex<Ledger>>,
    steps: Sender<Step>,
    /// One for each batch of a round. They are kept, since making or freeing one can hold up a frame.
    staging: Vec<Arc<Buffer>>,
}

impl Rounds {
    fn run(&mut self, wants: &Wants) {
        let mut verdict = Verdict::default();
        let outcome = self.send_pages(wants, &mut verdict).and_then(|()| self.send_images(wants, &mut verdict));
        let mut ledger = lock(&self.ledger);
        ledger.residency.abandon();
        verdict.was_idle &= outcome.is_ok() && !ledger.is_interrupted;
        // An interruption may be the removal of the very file that failed.
        verdict.failure = outcome.err().filter(|_| !ledger.is_interrupted);
        self.send(Step::Done(verdict));
    }

    /// Fails if the round has been interrupted, which ends it.
    fn ledger(&self) -> Result<MutexGuard<'_, Ledger>> {
        let ledger = lock(&self.ledger);
        Error::check(!ledger.is_interrupted, "streaming was interrupted").map(|()| ledger)
    }

    /// The receiver outlives this thread.
    fn send(&self, step: Step) {
        _ = self.steps.send(step);
    }

    fn send_pages(&mut self, wants: &Wants, verdict: &mut Verdict) -> Result<()> {
        let mut ledger = self.ledger()?;
        let plan = ledger.residency.plan(|page| wants.of_page(page).into_iter().fold(0.0, f32::max));
        let with_asset = |&page: &usize| (page, ledger.assets[&ledger.residency.pages[page].asset].clone());
        let loads: Vec<_> = plan.loads.iter().map(with_asset).collect();
        (verdict.was_idle, verdict.shortfall) = (plan.eviction.pages.is_empty() && loads.is_empty(), plan.shortfall);
        if !plan.eviction.pages.is_empty() {
            self.send(Step::Evict(plan.eviction));
        }
        drop(ledger);

        let (mut rest, mut batches) = (&loads[..], 0);
        while !rest.is_empty() {
            let sizes = rest.iter().map(|(page, asset)| page_bytes(&asset.contents, page - asset.first_page));
            let (count, bytes) = batch(sizes, BATCH_BYTES);
            let (pages, later) = rest.split_at(count);
            self.read_batch(batches, pages, bytes)?;
            self.send_batch(&self.staging[batches], &Vec::from_iter(pages.iter().map(|(page, _)| *page)))?;
            verdict.helps_shadows |= pages.iter().any(|(page, _)| wants.of_page(*page)[1] != 0.0);
            (rest, batches) = (later, batches + 1);
        }
        Ok(())
    }

    /// Decodes pages into the staging buffer of this index.
    fn read_batch(&mut self, index: usize, pages: &[(usize, Arc<Streamed>)], bytes: u64) -> Result<()> {
        if self.staging.get_mut(index).and_then(Arc::get_mut).is_none_or(|buffer| buffer.size() < bytes) {
            // A usual batch ends within a page of its goal.
            let buffer = Buffer::new(&self.device, "streaming", bytes.max(BATCH_BYTES * 17 / 16), Memory::Host)?;
            self.staging.truncate(index);
            self.staging.push(Arc::new(buffer));
        }
        let room = Arc::get_mut(&mut self.staging[index]).expect("a buffer that no step holds").bytes_mut();
        let stored = pages.iter().map(|(page, asset)| {
            let index = page - asset.first_page;
            Ok((&*asset.contents, index, lock(&asset.reader).read_page(index as u32)?))
        });
        decode(stored, &mut room[..bytes as usize])
    }

    /// Sends all the pages or none.
    fn send_batch(&self, from: &Arc<Buffer>, pages: &[usize]) -> Result<()> {
        let residency = &mut self.ledger()?.residency;
        let (mut steps, mut src_offset) = (Vec::new(), 0);
        for &page in pages {
            let (size, place) =
                (residency.pages[page].bytes, residency.pages[page].place.as_ref().expect("a planned page"));
            let (to, dst_offset) = (residency.pool.buffer(place, &self.device)?, place.offset());
            steps.push(Step::Page {
                page: page as u32,
                from: from.clone(),
                to,
                region: vk::BufferCopy { src_offset, dst_offset, size },
            });
            src_offset += size;
        }
        steps.into_iter().chain([Step::Missing(residency.arrive(pages))]).for_each(|step| self.send(step));
        Ok(())
    }

    fn send_images(&self, wants: &Wants, verdict: &mut Verdict) -> Result<()> {
        let mut wanted = HashMap::new();
        for (image, want) in wants.of_textures() {
            wanted.entry(image).and_modify(|most: &mut u32| *most = want.max(*most)).or_insert(want);
        }
        let ledger = self.ledger()?;
        let images = Vec::from_iter(ledger.sides.iter().map(|(&id, &held)| (id, ledger.assets[&id.0].clone(), held)));
        let room = ledger.image_room;
        drop(ledger);

        let demands = images.iter().map(|((_, image), asset, held)| {
            // The level at least as large as a want is below twice its size.
            let wanted =
                wanted.get(&(asset.first_image + image)).map_or(0, |want| want.saturating_mul(2).saturating_sub(1));
            let info = &asset.contents.images[*image as usize];
            let bytes = move |side| image_bytes(&self.device, info, side);
            Demand { held: *held, wanted: wanted.min(info.width.max(info.height)), bytes }
        });
        let (changes, dropped) = mips::changes(&Vec::from_iter(demands), room);
        verdict.dropped_levels = dropped;
        verdict.was_idle &= changes.is_empty();

        let mut bytes = 0;
        for (index, side) in changes {
            if bytes >= ROUND_IMAGE_BYTES {
                break;
            }
            let (id, asset, _) = &images[index];
            let loaded = load_image(&self.device, &mut lock(&asset.reader), id.1, side)?;
            bytes += loaded.bytes;
            let mut ledger = self.ledger()?;
            ledger.sides.insert(*id, side);
            self.send(Step::Image { image: asset.first_image + id.1, loaded });
            // It may be a caster's mask.
            verdict.helps_shadows = true;
        }
        Ok(())
    }
}
