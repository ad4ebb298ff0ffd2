//! The window: opening it, and passing its events to the viewer.

mod cameras;
mod command_line;
mod controls;
mod dialog;
mod gui;
mod loader;
mod navigation;
mod notices;
mod panel;
mod stage;
mod switches;
mod title;
mod viewer;
mod watch;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use meshlet_render::gpu::ValidationLog;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::error::{EventLoopError, OsError};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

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
    let mut application = Application { args, validation, viewer: None, result: Ok(()) };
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
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl Application<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // It stays hidden while the device starts, since it could not answer the desktop meanwhile.
        let attributes =
            Window::default_attributes().with_title("meshview").with_inner_size(DEFAULT_SIZE).with_visible(false);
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
        let handled = viewer.on_event(&event);
        if viewer.is_quitting {
            events.exit();
        }
        self.exit_on_error(events, handled);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        let ticked = viewer.tick().map(|next| events.set_control_flow(ControlFlow::WaitUntil(next)));
        self.exit_on_error(events, ticked);
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some((viewer, path)) = self.viewer.take().zip(self.args.stats.as_ref()) {
            self.result = viewer.write_stats(path);
        }
    }
}
