//! Streams a file into a window and turns it round: `window SCENE.mlet [FRAMES]`.

use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

use meshlet_render::glam::DAffine3;
use meshlet_render::gpu::{Device, DeviceOptions, Queue, Surface, Swapchain};
use meshlet_render::{Bounds, InstanceId, Renderer, Scene, Settings};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Turntable {
    window: Arc<Window>,
    swapchain: Swapchain,
    queue: Queue,
    renderer: Renderer,
    model: InstanceId,
    /// Round the model before it turns.
    bounds: Bounds,
    start: Instant,
}

impl Turntable {
    fn open(events: &ActiveEventLoop, file: File) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(480, 360);
        let window = Arc::new(events.create_window(Window::default_attributes().with_inner_size(size))?);
        let (instance, surface) = Surface::with_instance(window.clone(), None)?;
        let device = Device::new(&instance, DeviceOptions { surface: Some(&surface), ..DeviceOptions::default() })?;

        let mut scene = Scene::new(&device)?;
        let asset = scene.stream_asset(file)?;
        let model = scene.add_instance(asset, DAffine3::IDENTITY)?;
        scene.update()?;
        let (bounds, swapchain, queue) = (scene.bounds(), Swapchain::new(&device, surface), Queue::new(&device)?);
        Ok(Self {
            window,
            swapchain,
            queue,
            renderer: Renderer::new(&device, scene)?,
            model,
            bounds,
            start: Instant::now(),
        })
    }

    fn draw(&mut self) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        let center = DAffine3::from_translation(self.bounds.center());
        let turn = DAffine3::from_rotation_y(self.start.elapsed().as_secs_f64() / 2.0);
        self.renderer.scene_mut().set_transform(self.model, center * turn * center.inverse())?;
        let camera = self.renderer.scene().default_camera(size).framing(&self.bounds, size);
        let settings = Settings { size, ..Settings::default() };

        // The queue keeps two frames in flight, and tells the device when each is complete.
        let picture = self.queue.submit(|commands| self.renderer.record(commands, &camera, &settings))?;
        self.swapchain.present(&mut self.queue, size, &picture, || self.window.pre_present_notify())?;
        self.window.request_redraw();
        Ok(())
    }
}

struct App {
    /// Until the window opens.
    file: Option<File>,
    turntable: Option<Turntable>,
    frames_left: u64,
    outcome: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(file) = self.file.take() {
            self.outcome = Turntable::open(events, file).map(|turntable| self.turntable = Some(turntable));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.turntable) {
            (WindowEvent::RedrawRequested, Some(turntable)) if self.frames_left > 0 && self.outcome.is_ok() => {
                self.outcome = turntable.draw();
                self.frames_left -= 1;
            }
            (WindowEvent::CloseRequested, _) => self.frames_left = 0,
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.frames_left == 0 || self.outcome.is_err() {
            // The swapchain must go while the connection to the display is still open.
            self.turntable = None;
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let file = File::open(arguments.next().ok_or("usage: window SCENE.mlet [FRAMES]")?)?;
    let frames_left = arguments.next().map_or(Ok(u64::MAX), |frames| frames.parse())?;
    let mut app = App { file: Some(file), turntable: None, frames_left, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
