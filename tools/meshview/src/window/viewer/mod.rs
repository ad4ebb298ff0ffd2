//! A scene in a window: what is shown, and when it is drawn again.

mod actions;
mod files;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use glam::DVec3;
use meshlet_gpu::{Device, Image, Overlay, OverlayFrame, Queue, Surface, Swapchain, ValidationLog};
use meshlet_render::{Camera, Error, Offscreen, Report, Scene, Settings};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::window::Window;

use super::controls::{Action, Controls};
use super::dialog::Dialog;
use super::gui::Gui;
use super::loader::Loader;
use super::navigation::Motion;
use super::notices::{Notices, Topic};
use super::panel::{self, Panel};
use super::stage::Stage;
use super::title::{self, Title};
use super::watch::Watch;
use super::{MAX_SIDE, switches};
use crate::args::Args;
use crate::{bench, devices, output, setup, stats, terminal};

/// A longer wait for a frame, such as for its pipelines, moves the camera and the time by no more than this.
const MOST_SECONDS_PER_FRAME: f32 = 0.5;

/// The last frame of the scene.
struct Drawn {
    picture: Arc<Image>,
    camera: Camera,
    settings: Settings,
}

pub struct Viewer {
    /// First, since dropping it waits for the GPU.
    overlay: Overlay,
    queue: Queue,
    /// Holds the renderer. Its own queue draws only while the other is idle.
    offscreen: Offscreen,
    device: Arc<Device>,
    window: Arc<Window>,
    /// The flags that give the present picture, but for its size and cameras. Keys and the panel change them.
    args: Args,
    software_edge: Option<f32>,
    /// `None` until a scene has loaded.
    stage: Option<Stage>,
    drawn: Option<Drawn>,
    /// Whether drawing the same view again would add nothing.
    is_settled: bool,
    /// When the last frame was drawn, if something was moving in it.
    moved_at: Option<Instant>,
    /// The pixel that was clicked, until a frame has said what is there.
    pick: Option<[u32; 2]>,
    reports: Vec<Report>,
    controls: Controls,
    gui: Gui,
    title: Title,
    notices: Notices,
    /// Why this scene last failed to draw, which is told only once.
    failure: Option<String>,
    /// Whether part of it has failed to stream, so that it might never settle.
    is_damaged: bool,
    loader: Loader,
    dialog: Dialog,
    dropped: Vec<PathBuf>,
    /// The shader that was last asked for, whether or not it compiled.
    shader: Option<(PathBuf, Watch)>,
    next_poll: Instant,
    /// On X11, copied text lasts only as long as this.
    clipboard: Option<arboard::Clipboard>,
    is_covered: bool,
    pub is_quitting: bool,
}

impl Viewer {
    pub fn new(args: &Args, validation: Option<ValidationLog>, window: Arc<Window>) -> Result<Self> {
        let (instance, surface) = Surface::with_instance(window.clone(), validation)?;
        let device = devices::open(args, &instance, Some(&surface))?;
        let capabilities = device.capabilities();
        let mut viewer = Self {
            software_edge: setup::settings(args, &device)?.software_edge,
            loader: Loader::new(args, &device),
            overlay: Overlay::new(Swapchain::new(&device, surface))?,
            queue: Queue::new(&device)?,
            offscreen: setup::offscreen(args, &device, Scene::new(&device)?)?,
            gui: Gui::new(&window, capabilities.limits.max_image_dimension2_d),
            device: device.clone(),
            window,
            args: Args { shader: None, ..args.clone() },
            stage: None,
            drawn: None,
            is_settled: false,
            moved_at: None,
            pick: None,
            reports: Vec::new(),
            controls: Controls::default(),
            title: Title::default(),
            notices: Notices::default(),
            failure: None,
            is_damaged: false,
            dialog: Dialog::default(),
            dropped: Vec::new(),
            shader: None,
            next_poll: Instant::now(),
            clipboard: None,
            is_covered: false,
            is_quitting: false,
        };
        terminal::message(format_args!("{}, {}", capabilities.name, switches::describe(args, capabilities)));
        if let Some(path) = &args.shader {
            viewer.load_shader(path.clone());
        }
        if let Some([width, height]) = args.size {
            let size = [width.saturating_add(viewer.panel_width()), height].map(|side| side.min(MAX_SIDE));
            // What comes of it is read from the window in each frame.
            let _ = viewer.window.request_inner_size(PhysicalSize::<u32>::from(size));
        }
        Ok(viewer)
    }

    pub fn on_event(&mut self, event: &WindowEvent) -> Result<()> {
        let picture_width = self.picture_size()[0];
        if self.gui.takes(&self.window, event, picture_width) {
            return Ok(());
        }
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_quitting = true,
            WindowEvent::Occluded(is_covered) => self.is_covered = *is_covered,
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            input => {
                if let Some(action) = self.controls.action(input, &self.window) {
                    self.act(action)?;
                }
            }
        }
        Ok(())
    }

    /// Does what is due between events, and returns when that will next be needed.
    pub fn tick(&mut self) -> Result<Instant> {
        self.poll_files()?;
        if self.gui.deadline.take_if(|deadline| *deadline <= Instant::now()).is_some() {
            self.ask_for_frame();
        }
        Ok(self.gui.deadline.map_or(self.next_poll, |deadline| deadline.min(self.next_poll)))
    }

    fn ask_for_frame(&self) {
        if !self.is_covered && self.window.is_minimized() != Some(true) {
            self.window.request_redraw();
        }
    }

    fn panel_width(&self) -> u32 {
        if self.args.no_panel { 0 } else { (panel::WIDTH * self.gui.pixels_per_point(&self.window)) as u32 }
    }

    fn picture_size(&self) -> [u32; 2] {
        let PhysicalSize { width, height } = self.window.inner_size();
        [width.saturating_sub(self.panel_width()).max(1), height.max(1)]
    }

    fn settings(&self) -> Settings {
        Settings {
            size: self.picture_size(),
            software_edge: self.args.raster_threshold.or(self.software_edge),
            observer: self.stage.as_ref().and_then(|stage| Some(stage.cameras.observer?.camera)),
            // Both slow a frame a little, and only the panel shows them.
            count: !self.args.no_panel,
            time_passes: !self.args.no_panel,
            ..self.args.settings()
        }
    }

    /// Shows the interface and the scene, and asks for another frame unless it would be the same or unseen.
    fn draw(&mut self) -> Result<()> {
        let window_size: [u32; 2] = self.window.inner_size().into();
        if window_size.contains(&0) {
            return Ok(());
        }
        let (interface, actions) = self.run_interface();
        let drawn = self.draw_scene();
        let is_new = self.survive(drawn)?.unwrap_or_default();

        self.overlay.swapchain.set_vsync(!self.args.no_vsync);
        let picture = self.drawn.as_ref().map(|drawn| &*drawn.picture);
        // On Wayland this holds back the next frame until the compositor wants one, so presenting never blocks.
        let notify = || self.window.pre_present_notify();
        let is_stale = self.overlay.present(&mut self.queue, window_size, picture, interface, notify)?;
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
    fn survive<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let Err(error) = result else { return result.map(Some) };
        let cause = error.downcast_ref();
        if self.drawn.is_none() || matches!(cause, Some(Error::Gpu(meshlet_gpu::Error::DeviceLost))) {
            return Err(error);
        }
        // A failure to stream costs one frame, and the next draws what is resident.
        let (is_passing, text) = (matches!(cause, Some(Error::File(_))), format!("{error:#}"));
        let is_news = self.failure.replace(text.clone()) != Some(text);
        self.is_damaged |= is_passing;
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
        let picture = self.queue.submit(|commands| self.offscreen.renderer.record(commands, &camera, &settings))?;
        self.drawn = Some(Drawn { picture, camera, settings });
        Ok(true)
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
            self.queue.wait_idle()?;
            stage.cameras.fit_observer(&mut self.args, &mut self.offscreen, &settings)?;
        }
        Ok(())
    }

    /// Reads the reports of complete frames. While nothing moves, that includes the one just submitted.
    fn listen(&mut self) -> Result<()> {
        if self.moved_at.is_none() || self.pick.is_some() {
            self.queue.wait_idle()?;
        }
        self.is_settled = self.offscreen.renderer.is_settled()? || self.is_damaged;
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

    /// Times the last view again, without presenting it.
    pub fn write_stats(mut self, path: &Path) -> Result<()> {
        let settings = Settings { count: false, time_passes: false, ..self.settings() };
        self.window.set_visible(false);
        self.queue.wait_idle()?;
        let Some(stage) = &mut self.stage else { anyhow::bail!("there are no statistics, since no scene had loaded") };
        let timing = bench::run(&mut self.offscreen, &mut stage.cameras.main, &settings, 1, 0.0)?;
        output::write_json(path, &stats::json(&self.device, self.offscreen.renderer.scene(), &settings, &timing))
    }
}
