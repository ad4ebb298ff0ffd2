//! Drawing without a window, on a queue of the renderer's own.

use std::sync::Arc;

use meshlet_gpu::{Buffer, Device, Image, Memory, Queue, Work};

use crate::renderer::Outputs;
use crate::{Camera, Error, Pick, Renderer, Report, Result, Scene, Settings};

/// A renderer that submits and waits by itself.
pub struct Offscreen {
    /// The renderer.
    pub renderer: Renderer,
    /// Where its frames go. A window can present through it too.
    pub queue: Queue,
    device: Arc<Device>,
    /// The last frame's picture.
    picture: Option<Arc<Image>>,
}

impl Offscreen {
    /// Makes a renderer and a queue.
    pub fn new(device: &Arc<Device>, scene: Scene) -> Result<Self> {
        Ok(Self {
            renderer: Renderer::new(device, scene)?,
            queue: Queue::new(device)?,
            device: device.clone(),
            picture: None,
        })
    }

    /// Submits a frame. Its report comes from [`Renderer::take_report`] once it is complete.
    pub fn submit(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.submit_with_distances(camera, settings, None)
    }

    fn submit_with_distances(
        &mut self,
        camera: &Camera,
        settings: &Settings,
        distances: Option<&Buffer>,
    ) -> Result<()> {
        self.queue.wait_for_room()?;
        let (held, outputs) = (self.device.allocated_bytes(), Outputs { distances, host: None });
        let mut submit = || self.queue.submit(|commands| self.renderer.record_to(commands, camera, settings, outputs));
        self.picture = Some(match submit() {
            // New targets or queues did not fit beside the old ones, which are free now.
            Err(Error::Gpu(error)) if error.is_out_of_memory() && self.device.allocated_bytes() < held => submit()?,
            picture => picture?,
        });
        Ok(())
    }

    /// The last frame's picture, as [`Renderer::record`] gives it.
    pub fn image(&self) -> Option<Arc<Image>> {
        self.picture.clone()
    }

    /// Draws one frame, whatever comes of it, and waits for it. Earlier reports are dropped.
    pub fn draw(&mut self, camera: &Camera, settings: &Settings) -> Result<Report> {
        self.submit(camera, settings)?;
        self.last_report()
    }

    /// Draws one frame as [`Self::draw`] does, and also returns its [`Self::distances`].
    pub fn draw_distances(&mut self, camera: &Camera, settings: &Settings) -> Result<(Report, Vec<f32>)> {
        settings.resolve(self.device.capabilities())?;
        let buffer = self.pixel_buffer(settings.view_size())?;
        self.submit_with_distances(camera, settings, Some(&buffer))?;
        Ok((self.last_report()?, bytemuck::pod_collect_to_vec(buffer.bytes())))
    }

    /// Draws a still picture until no queue is full, and streaming and anti-aliasing are complete.
    /// Returns the last frame's report.
    pub fn settle(&mut self, camera: &Camera, settings: &Settings) -> Result<Report> {
        Ok(self.until_settled(|this| Ok((this.draw(camera, settings)?, ())))?.0)
    }

    /// The settled picture: 8-bit sRGB-encoded RGBA, in rows from the top.
    pub fn picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Vec<u8>> {
        self.settle(camera, settings)?;
        self.read_picture()
    }

    /// For each pixel's centre, in rows from the top, the distance along the camera's axis to the nearest opaque or
    /// masked surface, or zero.
    pub fn distances(&mut self, camera: &Camera, settings: &Settings) -> Result<Vec<f32>> {
        let settings = Settings { antialiasing: false, shadows: false, observer: None, ..*settings };
        Ok(self.until_settled(|this| this.draw_distances(camera, &settings))?.1)
    }

    /// What is under a pixel, counted from the top left.
    pub fn pick(&mut self, camera: &Camera, settings: &Settings, pixel: [u32; 2]) -> Result<Option<Pick>> {
        Ok(self.settle(camera, &Settings { pick: Some(pixel), antialiasing: false, shadows: false, ..*settings })?.pick)
    }

    /// The last frame's picture, as [`Self::picture`] gives it. Empty before the first frame.
    pub fn read_picture(&mut self) -> Result<Vec<u8>> {
        let Some(picture) = &self.picture else { return Ok(Vec::new()) };
        let buffer = self.pixel_buffer(picture.shape().size)?;
        self.queue.submit(|commands| {
            commands.barrier(Work::Any);
            commands.copy_from_image(picture, &buffer);
            commands.barrier_for_host();
            Ok::<_, Error>(())
        })?;
        self.queue.wait_idle()?;
        Ok(buffer.bytes().to_vec())
    }

    fn until_settled<T>(&mut self, mut draw: impl FnMut(&mut Self) -> Result<(Report, T)>) -> Result<(Report, T)> {
        self.renderer.cut();
        loop {
            let (report, value) = draw(self)?;
            if self.renderer.is_settled()? {
                return if report.overflowed { Err(Error::ViewTooLarge) } else { Ok((report, value)) };
            }
        }
    }

    fn last_report(&mut self) -> Result<Report> {
        self.queue.wait_idle()?;
        let mut last = None;
        while let Some(report) = self.renderer.take_report()? {
            last = Some(report);
        }
        Ok(last.expect("a complete frame has a report"))
    }

    fn pixel_buffer(&self, [width, height]: [u32; 2]) -> Result<Buffer> {
        Ok(Buffer::new(&self.device, "reading a picture", u64::from(width) * u64::from(height) * 4, Memory::Host)?)
    }
}
