//! The window: opening it, and passing its events to the viewer.

mod controls;
mod navigation;
mod switches;
mod title;
mod viewer;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use meshlet_render::gpu::ValidationLog;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::error::{EventLoopError, OsError};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use self::controls::{Action, Controls};
use self::viewer::Viewer;
use crate::args::Args;

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);
/// X11 cannot make a window with a longer side.
const MAX_SIDE: u32 = i16::MAX as u32;

pub fn run(args: &Args, validation: Option<ValidationLog>) -> Result<()> {
    let events = EventLoop::new().map_err(|error| match error {
        EventLoopError::Os(error) => without_source_line(&error),
        other => other.into(),
    });
    let events = events.context("there is no display for a window (--screenshot FILE.png needs none)")?;
    let mut application = Application { args, validation, controls: Controls::default(), viewer: None, result: Ok(()) };
    events.run_app(&mut application)?;
    application.result
}

/// winit starts each such message with a place in its own source.
fn without_source_line(error: &OsError) -> anyhow::Error {
    let text = error.to_string();
    anyhow!("{}", text.split_once(": ").map_or(&*text, |(_, cause)| cause))
}

struct Application<'a> {
    args: &'a Args,
    validation: Option<ValidationLog>,
    controls: Controls,
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl Application<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let asked = self.args.size.map(|size| PhysicalSize::<u32>::from(size.map(|side| side.min(MAX_SIDE))));
        let size = asked.map_or(Size::from(DEFAULT_SIZE), Size::from);
        // It stays hidden while the scene loads, since it could not answer the desktop meanwhile.
        let attributes = Window::default_attributes().with_title("meshview").with_inner_size(size).with_visible(false);
        let window = events.create_window(attributes).map_err(|error| without_source_line(&error));
        let window = Arc::new(window.context("cannot open a window")?);
        self.viewer = Some(Viewer::new(self.args, self.validation.clone(), window.clone())?);
        window.set_visible(true);
        window.request_redraw();
        Ok(())
    }

    fn exit_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            (self.viewer, self.result) = (None, result);
            events.exit();
        }
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() && !events.exiting() {
            let opened = self.open(events);
            self.exit_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = viewer.draw();
                self.exit_on_error(events, drawn);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Occluded(is_covered) => viewer.set_covered(is_covered),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Focused(true) => {
                viewer.window().request_redraw();
            }
            input => match self.controls.action(&input, viewer.window()) {
                Some(Action::Quit) => events.exit(),
                Some(Action::Move(motion)) => viewer.move_camera(motion),
                Some(Action::Switch(switch)) => viewer.switch(switch),
                None => {}
            },
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some((viewer, path)) = self.viewer.take().zip(self.args.stats.as_ref()) {
            self.result = viewer.write_stats(path);
        }
    }
}
