//! A scene in a window: what is shown, and the window's events.

mod actions;
mod files;
mod frame;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use meshlet_gpu::{Device, Overlay, Surface, Swapchain, ValidationLog};
use meshlet_render::{Offscreen, Report, Scene, Settings};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::window::Window;

use self::frame::Drawn;
use super::controls::Controls;
use super::dialog::Dialog;
use super::gui::Gui;
use super::loader::Loader;
use super::notices::Notices;
use super::panel;
use super::stage::Stage;
use super::title::Title;
use super::watch::Watch;
use super::{MAX_SIDE, switches};
use crate::args::Args;
use crate::{bench, devices, output, setup, stats, terminal};

pub struct Viewer {
    /// First, since dropping it waits for the GPU.
    overlay: Overlay,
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

    /// Times the last view again, without presenting it.
    pub fn write_stats(mut self, path: &Path) -> Result<()> {
        let settings = Settings { count: false, time_passes: false, ..self.settings() };
        self.window.set_visible(false);
        let Some(stage) = &mut self.stage else { anyhow::bail!("there are no statistics, since no scene had loaded") };
        let timing = bench::run(&mut self.offscreen, &mut stage.cameras.main, &settings, 1, 0.0)?;
        output::write_json(path, &stats::json(&self.device, self.offscreen.renderer.scene(), &settings, &timing))
    }
}
