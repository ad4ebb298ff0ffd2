//! The thread that turns a frame's wants into steps: it plans, reads and decodes.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError, channel, sync_channel};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use meshlet_format::{Contents, Reader};
use meshlet_gpu::{Buffer, Device};
use rayon::prelude::*;

use super::geometry::{PageId, Place, Residency, missing_errors};
use super::mips::{self, Demand};
use super::{Source, Stream};
use crate::scene::asset::resident_count;
use crate::scene::textures::{LoadedImage, image_bytes, load_image};
use crate::{Error, Result};

/// How many pages are decoded together.
const BATCH: usize = 32;
/// How many steps can wait for the render thread.
const BACKLOG: usize = 256;
/// One round loads no more images once it has loaded this much.
const ROUND_IMAGE_BYTES: u64 = 64 << 20;

/// A streamed asset, and where its parts are in the scene's tables.
pub(super) struct Streamed {
    pub source: Source,
    pub contents: Arc<Contents>,
    pub first_page: u32,
    pub first_node: u32,
    pub first_image: u32,
    /// The greatest side of each image's resident levels.
    pub sides: Vec<u32>,
}

impl Streamed {
    fn reader(&self) -> MutexGuard<'_, Reader<Box<dyn Stream>>> {
        self.source.reader.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a frame wanted.
pub(super) struct Wants {
    /// Of each page for the camera, then of each for the shadow views, then of each bindless texture.
    pub copy: Arc<Buffer>,
    pub page_count: usize,
    /// The image of each bindless texture.
    pub images: Vec<u32>,
    /// The last round's pages, to be freed here and not on the render thread.
    pub _spent: Vec<Vec<u32>>,
}

/// How a round went.
pub(super) struct Verdict {
    pub was_idle: bool,
    pub helps_shadows: bool,
    pub shortfall: Option<f32>,
    pub dropped_levels: u32,
}

/// One change for the render thread to make. Indices are those of the scene's tables.
pub(super) enum Step {
    Evict { page: u32, bytes: u64 },
    Missing(Vec<(u32, f32)>),
    Page { page: u32, place: Place, words: Vec<u32> },
    Image { image: u32, loaded: LoadedImage },
    Done(Result<Verdict>),
}

pub(super) struct Worker {
    channels: Option<(Sender<Wants>, Receiver<Step>)>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(device: &Arc<Device>, assets: Vec<Streamed>, chunk_bytes: Vec<u64>, image_room: u64) -> Self {
        let ((ask, wants), (send, steps)) = (channel(), sync_channel(BACKLOG));
        let fixed = assets
            .iter()
            .map(|asset| (asset.contents.clone(), resident_count(&asset.contents, !asset.source.has_pages)));
        let mut rounds = Rounds {
            device: device.clone(),
            residency: Residency::new(fixed, &chunk_bytes),
            assets,
            image_room,
            steps: send,
        };
        let work = move || {
            for wants in wants {
                let verdict = rounds.run(&wants);
                if rounds.send(Step::Done(verdict)).is_err() {
                    break;
                }
            }
        };
        Self { channels: Some((ask, steps)), thread: Some(std::thread::spawn(work)) }
    }

    /// If the thread has died, [`Self::next_step`] says so.
    pub fn ask(&self, wants: Wants) {
        _ = self.channels.as_ref().map(|(ask, _)| ask.send(wants));
    }

    pub fn next_step(&self) -> std::result::Result<Step, TryRecvError> {
        self.channels.as_ref().map_or(Err(TryRecvError::Disconnected), |(_, steps)| steps.try_recv())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Without its channels the thread stops at its next step.
        self.channels = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Rounds {
    device: Arc<Device>,
    assets: Vec<Streamed>,
    residency: Residency,
    image_room: u64,
    steps: SyncSender<Step>,
}

impl Rounds {
    fn send(&self, step: Step) -> Result<()> {
        self.steps.send(step).map_err(|_| Error::Invalid("the scene has stopped streaming".into()))
    }

    fn run(&mut self, wants: &Wants) -> Result<Verdict> {
        let (camera, rest) = bytemuck::cast_slice::<_, u32>(wants.copy.bytes()).split_at(wants.page_count);
        let (shadows, textures) = rest.split_at(wants.page_count);
        let index = |(asset, page): PageId| self.assets[asset].first_page as usize + page;
        let plan = self.residency.plan(|id| f32::from_bits(camera[index(id)].max(shadows[index(id)])));
        let helps_shadows = plan.loads.iter().any(|id| shadows[index(*id)] != 0);

        for id in &plan.evictions {
            self.send(Step::Evict { page: index(*id) as u32, bytes: self.residency.bytes(*id) })?;
        }
        self.send_missing(&plan.evictions, &plan.loads.iter().copied().collect())?;
        for (batch, pages) in plan.loads.chunks(BATCH).enumerate() {
            if let Err(error) = self.send_pages(pages) {
                plan.loads[batch * BATCH..].iter().for_each(|id| self.residency.release(*id));
                return Err(error);
            }
        }
        self.send_missing(&plan.loads, &BTreeSet::new())?;

        let (images, dropped_levels) = self.send_images(textures, &wants.images)?;
        let was_idle = plan.evictions.is_empty() && plan.loads.is_empty() && images == 0;
        // A new image may be a caster's mask.
        Ok(Verdict { was_idle, helps_shadows: helps_shadows || images > 0, shortfall: plan.shortfall, dropped_levels })
    }

    /// Sends all the pages or none.
    fn send_pages(&self, pages: &[PageId]) -> Result<()> {
        let read = |&(asset, page): &PageId| self.assets[asset].reader().read_page(page as u32);
        let stored: Vec<_> = pages.iter().map(read).collect::<std::result::Result<_, _>>()?;
        let decode = |(&(asset, page), stored): (&PageId, _)| -> Result<_> {
            let (streamed, place) = (&self.assets[asset], self.residency.place((asset, page)).expect("a planned page"));
            let mut words = vec![0; streamed.contents.pages[page].words as usize];
            streamed.contents.decode_page(&stored, &mut words)?;
            Ok(Step::Page { page: streamed.first_page + page as u32, place: place.clone(), words })
        };
        let steps: Vec<_> = pages.par_iter().zip(stored).with_min_len(BATCH / 4).map(decode).collect::<Result<_>>()?;
        steps.into_iter().try_for_each(|step| self.send(step))
    }

    /// Says what is missing of the meshes in `changed` pages, while those `on_the_way` are not there yet.
    fn send_missing(&self, changed: &[PageId], on_the_way: &BTreeSet<PageId>) -> Result<()> {
        let mut errors = Vec::new();
        for (asset, Streamed { contents, first_node, .. }) in self.assets.iter().enumerate() {
            let groups = changed.iter().filter(|id| id.0 == asset).flat_map(|id| &contents.pages[id.1].groups);
            let meshes: BTreeSet<_> = groups.map(|group| contents.mesh_of(*group)).collect();
            let is_resident = |page| self.residency.is_resident((asset, page)) && !on_the_way.contains(&(asset, page));
            errors.extend(
                missing_errors(contents, meshes, is_resident)
                    .into_iter()
                    .map(|(group, error)| (first_node + group, error)),
            );
        }
        if errors.is_empty() { Ok(()) } else { self.send(Step::Missing(errors)) }
    }

    /// Returns how many images it has sent, and how many levels all had to give up.
    fn send_images(&mut self, wants: &[u32], descriptor_images: &[u32]) -> Result<(usize, u32)> {
        let mut wanted = std::collections::HashMap::new();
        for (want, image) in wants.iter().zip(descriptor_images) {
            wanted.entry(*image).and_modify(|most: &mut u32| *most = (*most).max(*want)).or_insert(*want);
        }
        let streamed = self.assets.iter().enumerate().filter(|(_, asset)| asset.source.has_images);
        let ids: Vec<_> =
            streamed.flat_map(|(index, asset)| (0..asset.sides.len()).map(move |image| (index, image))).collect();
        let demand = |&(asset, image): &(usize, usize)| {
            let (asset, device) = (&self.assets[asset], &self.device);
            // The level at least as large as a want is below twice its size.
            let wanted = wanted.get(&(asset.first_image + image as u32)).map_or(0, |want| (2 * want).saturating_sub(1));
            let info = &asset.contents.images[image];
            let wanted = wanted.min(info.width.max(info.height));
            Demand { held: asset.sides[image], wanted, bytes: move |side| image_bytes(device, info, side) }
        };
        let demands: Vec<_> = ids.iter().map(demand).collect();
        let (sides, dropped) = mips::choose(&demands, self.image_room);
        let growth = |demand: &Demand<_>, side| {
            let bytes: &dyn Fn(u32) -> u64 = &demand.bytes;
            bytes(side) as i64 - bytes(demand.held) as i64
        };
        let mut jobs: Vec<_> = ids
            .into_iter()
            .zip(demands.iter().zip(sides))
            .map(|(id, (demand, side))| (growth(demand, side), id, side))
            .collect();
        // Those that shrink make room first.
        jobs.retain(|(growth, ..)| *growth != 0);
        jobs.sort_unstable();

        let mut bytes = 0;
        for &(_, (asset, image), side) in &jobs {
            if bytes >= ROUND_IMAGE_BYTES {
                break;
            }
            let loaded = load_image(&self.device, &mut self.assets[asset].reader(), image as u32, side)?;
            bytes += loaded.bytes;
            self.send(Step::Image { image: self.assets[asset].first_image + image as u32, loaded })?;
            self.assets[asset].sides[image] = side;
        }
        Ok((jobs.len(), dropped))
    }
}
