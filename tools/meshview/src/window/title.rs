//! The window's title.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use meshlet_render::Pick;
use meshlet_render::gpu::Capabilities;
use meshletize::printable;
use winit::window::Window;

use super::switches;
use crate::args::Args;

/// A time that changes more often than this cannot be read.
const INTERVAL: Duration = Duration::from_millis(250);

/// When it was last set, and what it said before the time.
#[derive(Default)]
pub struct Title(Option<(Instant, String)>);

impl Title {
    /// Shows a frame's time, unless more frames follow and another with the same flags has only just been shown.
    pub fn update(
        &mut self,
        window: &Window,
        capabilities: &Capabilities,
        subject: String,
        gpu_ms: f64,
        is_final: bool,
    ) {
        if is_final || self.0.as_ref().is_none_or(|(when, shown)| *shown != subject || when.elapsed() >= INTERVAL) {
            window.set_title(&format!("{subject} | GPU {gpu_ms:.2} ms | {}", capabilities.name));
            self.0 = Some((Instant::now(), subject));
        }
    }
}

/// What is shown, and how.
pub fn subject(args: &Args, selected: Option<&Pick>, capabilities: &Capabilities) -> String {
    let node = selected.map_or(String::new(), |pick| format!(": {}", node_name(pick)));
    format!("{}{node} | {}", scene_name(&args.scenes), switches::describe(args, capabilities))
}

pub fn scene_name(scenes: &[PathBuf]) -> String {
    let first = scenes.first().map_or("demo".into(), |path| printable(path.file_name().unwrap_or_default().display()));
    if scenes.len() > 1 { format!("{first} and {} more", scenes.len() - 1) } else { first }
}

pub fn node_name(pick: &Pick) -> String {
    if pick.node_name.is_empty() { "an unnamed node".into() } else { printable(&pick.node_name) }
}
