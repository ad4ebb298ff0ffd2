//! One frame of the window: the interface, the scene if it has changed, and what to do when that fails.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use glam::DVec3;
use meshlet_gpu::{Image, OverlayFrame};
use meshlet_render::{Camera, Error, Settings};

use super::Viewer;
use crate::stats;
use crate::window::controls::Action;
use crate::window::navigation::Motion;
use crate::window::notices::Topic;
use crate::window::panel::{self, Panel};
use crate::window::title;

/// Queues that are still full after this many frames of one view have reached their limits.
const MOST_TRIES: usize = 8;
/// A longer wait for a frame, such as for its pipelines, moves the camera and the time by no more than this.
const MOST_SECONDS_PER_FRAME: f32 = 0.5;

/// The last frame of the scene.
pub struct Drawn {
    picture: Option<Arc<Image>>,
    camera: Camera,
    settings: Settings,
}

impl Viewer {
    /// Shows the interface and the scene, and asks for another frame unless it would be the same or unseen.
    pub(super) fn draw(&mut self) -> Result<()> {
        let window_size: [u32; 2] = self.window.inner_size().into();
        if window_size.contains(&0) {
            return Ok(());
        }
        let (interface, actions) = self.run_interface();
        let drawn = self.draw_scene();
        let is_new = self.survive(drawn)?.unwrap_or_default();

        self.overlay.swapchain.set_vsync(!self.args.no_vsync);
        let picture = self.drawn.as_ref().and_then(|drawn| drawn.picture.as_deref());
        // On Wayland this holds back the next frame until the compositor wants one, so presenting never blocks.
        let notify = || self.window.pre_present_notify();
        let is_stale = self.overlay.present(&mut self.offscreen.queue, window_size, picture, interface, notify)?;
        if is_new {
            self.listen()?;
        }
        // One more after a new frame of the scene, for the panel to show its report.
        if is_new || is_stale {
            self.ask_for_frame();
        }
        actions.into_iter().try_for_each(|action| self.act(action))
    }

    /// Shows an error and keeps the last picture until something changes. It ends the program only if the GPU is lost, or
    /// if there has never been a picture.
    pub(super) fn survive<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let Err(error) = result else { return result.map(Some) };
        let cause = error.downcast_ref();
        if self.drawn.is_none() || matches!(cause, Some(Error::Gpu(meshlet_gpu::Error::DeviceLost))) {
            return Err(error);
        }
        // A failure to stream costs one frame, and the next draws what is resident.
        let (is_passing, text) = (matches!(cause, Some(Error::File(_))), format!("{error:#}"));
        let is_news = self.failure.replace(text.clone()) != Some(text);
        (self.is_damaged, self.is_settled) = (self.is_damaged || is_passing, false);
        if is_news {
            self.notices.report::<()>(Topic::Drawing, Err(error));
        }
        if is_news || is_passing {
            self.ask_for_frame();
        }
        Ok(None)
    }

    fn run_interface(&mut self) -> (OverlayFrame, Vec<Action>) {
        let room = self.picture_size()[0] as f32 / self.gui.pixels_per_point(&self.window);
        let loading = self.loader.progress().map(|share| (title::scene_name(&self.loader.request.scenes), share));
        let shortfalls = Vec::from_iter(self.reports.last().into_iter().flat_map(stats::shortfalls));
        let (before, has_picture) = (self.args.clone(), self.drawn.is_some());
        let mut panel = Panel {
            args: &mut self.args,
            import: &mut self.loader.request.import,
            controls: &mut self.controls,
            stage: self.stage.as_ref(),
            scene: self.offscreen.renderer.scene(),
            device: &self.device,
            reports: &self.reports,
            actions: Vec::new(),
        };
        let frame = self.gui.run(&self.window, |ui| {
            panel.show(ui, has_picture);
            self.notices.show(ui.ctx(), room, loading.clone(), &shortfalls);
        });
        let actions = panel.actions;
        if self.args != before {
            self.offscreen.renderer.cut();
            self.is_settled = false;
        }
        (frame, actions)
    }

    /// Submits a frame of the scene if it would differ from the last, and returns whether it did.
    fn draw_scene(&mut self) -> Result<bool> {
        self.advance()?;
        let settings = Settings { pick: self.pick, ..self.settings() };
        let Some(camera) = self.stage.as_ref().map(|stage| stage.cameras.main.camera) else { return Ok(false) };
        let is_same = self.drawn.as_ref().is_some_and(|drawn| (drawn.camera, drawn.settings) == (camera, settings));
        if is_same && self.is_settled && self.moved_at.is_none() {
            return Ok(false);
        }
        if settings.lod_error == 0.0 || !settings.culling {
            self.draw_whole(&camera, &settings)?;
        } else {
            self.offscreen.submit(&camera, &settings)?;
        }
        self.drawn = Some(Drawn { picture: self.offscreen.image(), camera, settings });
        Ok(true)
    }

    /// Draws until no queue is full, for the settings that must never show a coarser stand-in.
    fn draw_whole(&mut self, camera: &Camera, settings: &Settings) -> Result<(), Error> {
        for _ in 0..MOST_TRIES {
            let report = self.offscreen.draw(camera, settings)?;
            if !report.overflowed {
                self.reports.push(report);
                return Ok(());
            }
        }
        Err(Error::ViewTooLarge)
    }

    /// Moves the time and the cameras on.
    fn advance(&mut self) -> Result<()> {
        let (now, velocity, settings) = (Instant::now(), self.controls.velocity(), self.settings());
        let seconds = self.moved_at.map_or(0.0, |then| (now - then).as_secs_f32().min(MOST_SECONDS_PER_FRAME));
        if velocity != DVec3::ZERO {
            self.move_camera(Motion::Fly(velocity * f64::from(seconds)));
        }
        let Some(stage) = &mut self.stage else { return Ok(()) };
        stage.advance(&mut self.args, self.offscreen.renderer.scene_mut(), seconds, settings.view_size())?;
        let is_moving = velocity != DVec3::ZERO || self.args.orbit != 0.0 || stage.is_playing(&self.args);
        self.moved_at = is_moving.then_some(now);
        if self.args.has_observer() != stage.cameras.observer.is_some() {
            stage.cameras.fit_observer(&mut self.args, &mut self.offscreen, &settings)?;
        }
        Ok(())
    }

    /// Reads the reports of complete frames. While nothing moves, that includes the one just submitted.
    fn listen(&mut self) -> Result<()> {
        if self.moved_at.is_none() || self.pick.is_some() {
            self.offscreen.queue.wait_idle()?;
        }
        self.is_settled = self.offscreen.renderer.is_settled()? || self.is_damaged;
        if self.is_settled && !self.is_damaged && self.failure.take().is_some() {
            self.notices.report(Topic::Drawing, Ok(()));
        }
        while let Some(report) = self.offscreen.renderer.take_report()? {
            self.reports.push(report);
        }
        self.reports.drain(..self.reports.len().saturating_sub(panel::graph::FRAMES));
        let (Some(stage), Some(report)) = (&mut self.stage, self.reports.last()) else { return Ok(()) };
        if self.pick.take().is_some() {
            stage.selected = report.pick.clone();
        }
        let capabilities = self.device.capabilities();
        let subject = title::subject(&self.args, stage.selected.as_ref(), capabilities);
        self.title.update(&self.window, capabilities, subject, report.frame_ms(), self.is_settled);
        Ok(())
    }
}
