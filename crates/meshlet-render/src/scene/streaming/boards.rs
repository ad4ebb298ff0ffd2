//! What the GPU writes its wants to, and the worker reads them from.

use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Memory, Work};
use meshlet_shaders::layout::SceneTables;

use crate::Result;
use crate::upload::Uploads;

/// Has a want for every page and texture in the scene, since shaders do not know which are streamed.
pub(super) struct Boards {
    /// The camera's, and the shadow views'.
    pages: [Arc<Buffer>; 2],
    textures: Arc<Buffer>,
    copy: Arc<Buffer>,
}

/// What a complete frame wanted.
pub(super) struct Wants {
    copy: Arc<Buffer>,
    page_count: usize,
    /// The image of each bindless texture.
    images: Vec<u32>,
}

impl Boards {
    /// Has some room to spare, so that a new asset seldom calls for new boards.
    pub fn new(counts: [u32; 2], uploads: &mut Uploads) -> Result<Self> {
        let [pages, textures] = counts.map(|count| 4 * (count as usize * 9 / 8 + 64));
        Ok(Self {
            pages: [uploads.zeros("streaming", pages)?, uploads.zeros("streaming", pages)?],
            textures: uploads.zeros("streaming", textures)?,
            copy: Arc::new(Buffer::new(&uploads.device, "streaming", (2 * pages + textures) as u64, Memory::Host)?),
        })
    }

    pub fn hold(&self, [pages, textures]: [u32; 2]) -> bool {
        4 * u64::from(pages) <= self.pages[0].size() && 4 * u64::from(textures) <= self.textures.size()
    }

    pub fn describe(&self, tables: &mut SceneTables) {
        tables.page_wants = self.pages.each_ref().map(|buffer| buffer.address().into());
        tables.texture_wants = self.textures.address().into();
    }

    pub fn record_reset(&self, commands: &mut Commands, camera: bool, shadows: bool) {
        let boards = [(camera, &self.pages[0]), (camera, &self.textures), (shadows, &self.pages[1])];
        if camera || shadows {
            commands.barrier(Work::Any);
        }
        boards.into_iter().filter(|(reset, _)| *reset).for_each(|(_, board)| commands.fill(board, 0));
    }

    pub fn record_copy(&self, commands: &mut Commands) {
        commands.barrier(Work::Any);
        for (index, board) in (0..).zip([&self.pages[0], &self.pages[1], &self.textures]) {
            commands.copy(board, &self.copy, index * self.pages[0].size());
        }
    }

    /// The frame that recorded the copy must be complete, and no other may record one while these are read.
    pub fn wants(&self, images: Vec<u32>) -> Wants {
        Wants { copy: self.copy.clone(), page_count: self.pages[0].size() as usize / 4, images }
    }
}

impl Wants {
    /// How badly the camera and the shadow views need a page. Neither needs one that is newer than the frame.
    pub fn of_page(&self, page: usize) -> [f32; 2] {
        let wants: &[f32] = bytemuck::cast_slice(self.copy.bytes());
        if page < self.page_count { [wants[page], wants[self.page_count + page]] } else { [0.0; 2] }
    }

    /// For each bindless texture, its image and the most texels that it would have needed across.
    pub fn of_textures(&self) -> impl Iterator<Item = (u32, u32)> {
        let wants: &[u32] = bytemuck::cast_slice(self.copy.bytes());
        self.images.iter().copied().zip(wants[2 * self.page_count..].iter().copied())
    }
}
