//! The window's title.

use std::time::{Duration, Instant};

use meshlet_render::Settings;
use meshlet_render::gpu::Capabilities;
use meshletize::printable;
use winit::window::Window;

use super::switches;
use crate::args::Args;

/// A time that changes more often than this cannot be read.
const INTERVAL: Duration = Duration::from_millis(250);

pub struct Title {
    scene: String,
    /// When it was last set, and for which settings.
    shown: Option<(Instant, Settings)>,
}

impl Title {
    pub fn new(args: &Args) -> Self {
        let name = args.scenes.first().and_then(|path| path.file_name());
        Self { scene: name.map_or("demo".into(), |name| printable(name.display())), shown: None }
    }

    /// Shows a frame's time, unless more frames follow and another with the same settings has only just been shown.
    pub fn update(
        &mut self,
        window: &Window,
        capabilities: &Capabilities,
        settings: &Settings,
        gpu_ms: f64,
        is_final: bool,
    ) {
        if is_final || self.shown.is_none_or(|(when, shown)| shown != *settings || when.elapsed() >= INTERVAL) {
            let drawing = switches::describe(settings, capabilities);
            window.set_title(&format!("{} | {drawing} | GPU {gpu_ms:.2} ms | {}", self.scene, capabilities.name));
            self.shown = Some((Instant::now(), *settings));
        }
    }
}
