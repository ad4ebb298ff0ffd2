//! Streaming pages and mip levels, as the render thread sees it.
//!
//! Now and then a frame records what it wants of every page and texture. A worker thread reads that, decides what
//! goes and what comes, and sends back steps. After any number of those steps every resident page has its parents
//! resident, so every frame can draw a whole cut.

mod geometry;
mod mips;
mod worker;

use std::io::{Read, Seek};
use std::sync::mpsc::TryRecvError;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use meshlet_format::Reader;
use meshlet_gpu::{Buffer, Commands, Device, Memory, vk};
use meshlet_shaders::layout::{Page, SceneTables};

use self::geometry::{Place, missing_errors};
pub(super) use self::mips::TAIL_SIDE;
use self::worker::{Step, Streamed, Wants, Worker};
use super::Changes;
use super::asset::{Asset, fixed_bytes, resident_count};
use super::pages::CHUNK_BYTES;
use super::tables::Tables;
use super::textures::{Textures, image_bytes};
use crate::upload::Uploads;
use crate::{Error, Result};

/// Pages are copied on the render thread, at about this many bytes for each second since the last frame.
const BYTES_PER_SECOND: f64 = 5e8;
const MOST_BYTES_PER_FRAME: usize = 32 << 20;

pub(super) trait Stream: Read + Seek + Send {}
impl<T: Read + Seek + Send> Stream for T {}

/// The open file of a streamed asset.
#[derive(Clone)]
pub(super) struct Source {
    reader: Arc<Mutex<Reader<Box<dyn Stream>>>>,
    pub has_pages: bool,
    pub has_images: bool,
}

impl Source {
    pub fn new(reader: Reader<Box<dyn Stream>>, has_pages: bool, has_images: bool) -> Self {
        Self { reader: Arc::new(Mutex::new(reader)), has_pages, has_images }
    }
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

/// What the GPU writes its wants to, and the worker reads them from.
struct Boards {
    pages: [Arc<Buffer>; 2],
    textures: Arc<Buffer>,
    copy: Arc<Buffer>,
}

pub(crate) struct Streamer {
    /// The bytes of the pages in the pool.
    pub(super) resident_bytes: u64,
    /// The worst error that the budget forces, as a multiple of the accepted one.
    pub shortfall: Option<f32>,
    /// The mip levels that the budget takes from every texture.
    pub dropped_levels: u32,
    worker: Worker,
    sources: Vec<Source>,
    /// The room that it was given for pages and for mip levels, and the most that each could use.
    rooms: [u64; 2],
    useful: [u64; 2],
    chunks: Vec<Arc<Buffer>>,
    boards: Option<Boards>,
    round: Round,
    /// How often the picture has changed, and how often it had when a round last found nothing to do.
    changes: u64,
    settled: Option<u64>,
    last_frame: Instant,
    spent: Vec<Vec<u32>>,
}

impl Streamer {
    /// Starts with nothing but the roots resident. `rooms` are the bytes for pages and for mip levels.
    pub(super) fn start<'a>(
        assets: impl Iterator<Item = &'a Asset>,
        rooms: [u64; 2],
        tables: &mut Tables,
        textures: &Textures,
        device: &Arc<Device>,
    ) -> Result<Self> {
        let (mut streamed, mut useful) = (Vec::new(), [0; 2]);
        for (asset, source) in assets.filter_map(|asset| Some((asset, asset.source.clone()?))) {
            let contents = asset.contents.clone();
            let fixed = resident_count(&contents, !source.has_pages);
            tables.pages.edit(asset.page_run.start + fixed as u32..asset.page_run.end).fill(Page::default());
            for (group, error) in missing_errors(&contents, 0..contents.meshes.len(), |page| page < fixed) {
                tables.missing_errors.write(asset.node_run.start + group, &[error]);
            }
            // A little more than everything, since the pool is never filled to the brim.
            useful[0] += (fixed_bytes(&contents, true) - asset.fixed_bytes) * 9 / 8;
            useful[1] += contents
                .images
                .iter()
                .filter(|_| source.has_images)
                .map(|info| image_bytes(device, info, u32::MAX))
                .sum::<u64>();
            let sides = asset.image_run.clone().map(|image| textures.side(image)).collect();
            let [first_page, first_node, first_image] =
                [&asset.page_run, &asset.node_run, &asset.image_run].map(|run| run.start);
            streamed.push(Streamed { source, contents, first_page, first_node, first_image, sides });
        }

        let pool = rooms[0].min(useful[0]);
        let count = pool.div_ceil(4 * CHUNK_BYTES);
        let chunk = |_| Buffer::new(device, "the geometry pool", pool / count, Memory::Device).map(Arc::new);
        let chunks: Vec<_> = (0..count).map(chunk).collect::<meshlet_gpu::Result<_>>()?;
        Ok(Self {
            resident_bytes: 0,
            shortfall: None,
            dropped_levels: 0,
            sources: streamed.iter().map(|asset| asset.source.clone()).collect(),
            worker: Worker::start(device, streamed, chunks.iter().map(|chunk| chunk.size()).collect(), rooms[1]),
            rooms,
            useful,
            chunks,
            boards: None,
            round: Round::None,
            changes: 0,
            settled: None,
            last_frame: Instant::now(),
            spent: Vec::new(),
        })
    }

    /// Whether it streams exactly these assets, within these rooms and with little of them to spare.
    pub(super) fn suits<'a>(&self, assets: impl Iterator<Item = &'a Asset>, rooms: [u64; 2]) -> bool {
        let identity = |source: &Source| Arc::as_ptr(&source.reader);
        let same = assets.filter_map(|asset| asset.source.as_ref()).map(identity).eq(self.sources.iter().map(identity));
        let still_fits = |kind: usize| {
            let [held, possible] = [self.rooms[kind], rooms[kind]].map(|room| room.min(self.useful[kind]));
            (held..=held + held / 8).contains(&possible)
        };
        same && still_fits(0) && still_fits(1)
    }

    /// Makes room for a want of every page and texture in the scene, since shaders do not know which are streamed.
    pub(super) fn resize(
        &mut self,
        tables: &Tables,
        textures: &Textures,
        uploads: &mut Uploads,
        to: &mut SceneTables,
    ) -> Result<()> {
        let [pages, textures] = [tables.pages.len(), textures.descriptor_count()].map(|count| 4 * count as usize);
        let boards = self.boards.insert(Boards {
            pages: [uploads.zeros("streaming", pages)?, uploads.zeros("streaming", pages)?],
            textures: uploads.zeros("streaming", textures)?,
            copy: Arc::new(Buffer::new(&uploads.device, "streaming", (2 * pages + textures) as u64, Memory::Host)?),
        });
        to.page_wants = boards.pages.each_ref().map(|buffer| buffer.address().into());
        to.texture_wants = boards.textures.address().into();
        if matches!(self.round, Round::Recorded { .. }) {
            self.round = Round::None;
        }
        Ok(())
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
        let Some(Boards { pages, textures, .. }) = &self.boards else { return };
        let boards = [(camera, &pages[0]), (camera, textures), (shadows, &pages[1])];
        if camera || shadows {
            commands.barrier(meshlet_gpu::Work::Any);
        }
        boards.into_iter().filter(|(reset, _)| *reset).for_each(|(_, board)| commands.fill(board, 0));
    }

    /// Copies the frame's wants out, after its last pass.
    pub fn record_wants(&mut self, commands: &mut Commands) {
        let Some(Boards { pages, textures, copy }) = &self.boards else { return };
        commands.barrier(meshlet_gpu::Work::Any);
        for (index, board) in (0..).zip([&pages[0], &pages[1], textures]) {
            commands.copy(board, copy, index * pages[0].size());
        }
        self.round = Round::Recorded { changes: self.changes, frame: commands.frame() };
    }

    /// Hands complete wants to the worker, and takes as many of its steps as one frame should.
    pub(super) fn receive(
        &mut self,
        tables: &mut Tables,
        textures: &mut Textures,
        uploads: &mut Uploads,
        changes: &mut Changes,
    ) -> Result<()> {
        if let (Round::Recorded { changes, frame }, Some(boards)) = (self.round, &self.boards)
            && frame <= uploads.device.completed_frame()
        {
            let page_count = boards.pages[0].size() as usize / 4;
            self.worker.ask(Wants {
                copy: boards.copy.clone(),
                page_count,
                images: textures.descriptor_images(),
                _spent: std::mem::take(&mut self.spent),
            });
            self.round = Round::Asked { changes };
        }

        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let allowed = ((seconds * BYTES_PER_SECOND) as usize).clamp(1, MOST_BYTES_PER_FRAME);
        let (mut arrived, mut bytes) = (Vec::new(), 0);
        while let (Round::Asked { changes: asked }, true) = (self.round, bytes < allowed) {
            let step = match self.worker.next_step() {
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err(Error::Invalid("streaming has stopped".into())),
                Ok(step) => step,
            };
            changes.detail |= !matches!(step, Step::Done(_));
            match step {
                Step::Evict { page, bytes } => {
                    tables.pages.write(page, &[Page::default()]);
                    self.resident_bytes -= bytes;
                }
                Step::Missing(errors) => {
                    errors.into_iter().for_each(|(node, error)| tables.missing_errors.write(node, &[error]))
                }
                Step::Page { page, place, words } => {
                    tables
                        .pages
                        .write(page, &[Page { address: (self.chunks[place.chunk].address() + place.offset()).into() }]);
                    bytes += size_of_val(&words[..]);
                    arrived.push((place, words));
                }
                Step::Image { image, loaded } => textures.replace_image(image, loaded, uploads),
                Step::Done(verdict) => {
                    self.round = Round::None;
                    self.send_pages(std::mem::take(&mut arrived), uploads)?;
                    let verdict = verdict?;
                    self.settled = verdict.was_idle.then_some(asked);
                    (self.shortfall, self.dropped_levels) = (verdict.shortfall, verdict.dropped_levels);
                    changes.shadow_detail |= verdict.helps_shadows;
                }
            }
        }
        self.send_pages(arrived, uploads)
    }

    fn send_pages(&mut self, pages: Vec<(Place, Vec<u32>)>, uploads: &mut Uploads) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        let (staged, room) =
            uploads.stage("the geometry", pages.iter().map(|(_, words)| size_of_val(&words[..])).sum())?;
        let (mut regions, mut next) = (vec![Vec::new(); self.chunks.len()], 0);
        for (place, words) in &pages {
            let bytes: &[u8] = bytemuck::cast_slice(words);
            room[next..][..bytes.len()].copy_from_slice(bytes);
            regions[place.chunk].push(vk::BufferCopy {
                src_offset: next as u64,
                dst_offset: place.offset(),
                size: bytes.len() as u64,
            });
            next += bytes.len();
        }
        self.chunks.iter().zip(regions).for_each(|(chunk, regions)| uploads.copy(staged, chunk, regions));
        self.resident_bytes += next as u64;
        self.spent.extend(pages.into_iter().map(|(_, words)| words));
        Ok(())
    }
}
