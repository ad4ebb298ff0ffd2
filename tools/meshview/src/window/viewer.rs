//! A scene in a window: what is shown, and when it is drawn again.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use meshlet_render::gpu::{Device, Queue, Surface, Swapchain, ValidationLog};
use meshlet_render::{Offscreen, Settings};
use winit::window::Window;

use super::navigation::{self, Motion};
use super::switches::{self, Switch};
use super::title::Title;
use crate::args::Args;
use crate::viewpoint::Viewpoint;
use crate::{bench, devices, output, pivot, setup, stats, terminal};

pub struct Viewer {
    /// First, since dropping it waits for the GPU.
    swapchain: Swapchain,
    queue: Queue,
    /// Holds the renderer. Its own queue draws only before the window's first frame and after its last.
    offscreen: Offscreen,
    device: Arc<Device>,
    window: Arc<Window>,
    title: Title,
    settings: Settings,
    viewpoint: Viewpoint,
    first_viewpoint: Viewpoint,
    orbit: f32,
    is_covered: bool,
}

impl Viewer {
    pub fn new(args: &Args, validation: Option<ValidationLog>, window: Arc<Window>) -> Result<Self> {
        let (instance, surface) = Surface::with_instance(window.clone(), validation)?;
        let device = devices::open(args, &instance, Some(&surface))?;
        let size = args.size.unwrap_or(window.inner_size().into()).map(|side: u32| side.max(1));
        let settings = Settings { size, ..setup::settings(args, &device)? };
        let mut offscreen = setup::offscreen(args, &device, crate::scene::load_with_bar(args, &device)?.0)?;

        let scene = offscreen.renderer.scene();
        let mut viewpoint = Viewpoint::new(args, scene, args.view_size(size))?;
        // `--orbit` takes the same course with a window as without.
        if args.eye.is_none() && !scene.cameras().is_empty() && args.orbit == 0.0 {
            viewpoint.target = pivot::find(&mut offscreen, &viewpoint.camera, &settings)?;
        }
        let capabilities = device.capabilities();
        terminal::message(format_args!("{}, {}", capabilities.name, switches::describe(&settings, capabilities)));
        Ok(Self {
            swapchain: Swapchain::new(&device, surface),
            queue: Queue::new(&device)?,
            offscreen,
            device,
            window,
            title: Title::new(args),
            settings,
            viewpoint,
            first_viewpoint: viewpoint,
            orbit: args.orbit,
            is_covered: false,
        })
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    /// Draws a frame, and asks for another unless it would be the same or unseen.
    pub fn draw(&mut self) -> Result<()> {
        let settings = Settings { size: self.window.inner_size().into(), ..self.settings };
        if settings.size.contains(&0) {
            return Ok(());
        }
        self.settings = settings;
        self.viewpoint.orbit(self.orbit);
        let renderer = &mut self.offscreen.renderer;
        let picture = self.queue.submit(|commands| renderer.record(commands, &self.viewpoint.camera, &settings))?;
        // On Wayland this holds back the next frame until the compositor wants one, so presenting never blocks.
        let notify = || self.window.pre_present_notify();
        let is_stale = self.swapchain.present(&mut self.queue, settings.size, &picture, notify)?;

        let is_still = self.orbit == 0.0;
        if is_still {
            self.queue.wait_idle()?;
        }
        let is_final = is_still && renderer.is_settled()? && !is_stale;
        while let Some(report) = renderer.take_report()? {
            self.title.update(&self.window, self.device.capabilities(), &settings, report.frame_ms(), is_final);
        }
        if !is_final && !self.is_covered && self.window.is_minimized() != Some(true) {
            self.window.request_redraw();
        }
        Ok(())
    }

    pub fn set_covered(&mut self, is_covered: bool) {
        self.is_covered = is_covered;
        if !is_covered {
            self.window.request_redraw();
        }
    }

    pub fn move_camera(&mut self, motion: Motion) {
        let (viewpoint, renderer) = (&mut self.viewpoint, &mut self.offscreen.renderer);
        let bounds = renderer.scene().bounds();
        match motion {
            Motion::Turn(drag) => {
                navigation::turn(viewpoint, drag);
                viewpoint.unclip(bounds);
            }
            Motion::Pan(drag) => navigation::pan(viewpoint, drag),
            Motion::Zoom(notches) => navigation::zoom(viewpoint, notches, bounds),
            Motion::Frame => navigation::frame(viewpoint, renderer.scene(), self.settings.size),
            Motion::Return => *viewpoint = self.first_viewpoint,
        }
        if matches!(motion, Motion::Frame | Motion::Return) {
            renderer.cut();
        }
        self.window.request_redraw();
    }

    pub fn switch(&mut self, switch: Switch) {
        switch.apply(&mut self.settings, self.device.capabilities());
        self.offscreen.renderer.cut();
        self.window.request_redraw();
    }

    /// Times the last view again, without presenting it.
    pub fn write_stats(mut self, path: &Path) -> Result<()> {
        self.window.set_visible(false);
        self.queue.wait_idle()?;
        let timing = bench::run(&mut self.offscreen, &mut self.viewpoint, &self.settings, 1, 0.0)?;
        output::write_json(path, &stats::json(&self.device, self.offscreen.renderer.scene(), &self.settings, &timing))
    }
}
