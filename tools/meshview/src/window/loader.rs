//! Loading scenes on another thread, and again when their files change.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use meshlet_render::gpu::Device;
use meshlet_render::{Budgets, Scene};
use meshletize::ImportArgs;

use super::watch::Watch;
use crate::args::Args;
use crate::scene::{self, Contents};

/// What a scene is loaded from.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub scenes: Vec<PathBuf>,
    pub import: ImportArgs,
}

pub struct Loaded {
    pub scene: Scene,
    pub contents: Contents,
    pub request: Request,
}

struct Job {
    thread: JoinHandle<Result<(Scene, Contents)>>,
    request: Request,
    progress: ProgressBar,
    start: SystemTime,
}

pub struct Loader {
    device: Arc<Device>,
    /// Chosen once, since a scene is loaded while the last still holds its memory.
    budgets: Budgets,
    /// What was last asked for. It stays after a failure, to be tried with other options.
    pub request: Request,
    job: Option<Job>,
    /// The files of the scene that is shown.
    watch: Watch,
}

impl Loader {
    /// Starts on the scene that the command line names.
    pub fn new(args: &Args, device: &Arc<Device>) -> Self {
        let (request, budgets) =
            (Request { scenes: args.scenes.clone(), import: args.import }, scene::budgets(args, device));
        let mut loader = Self { device: device.clone(), budgets, request, job: None, watch: Watch::default() };
        loader.start(args);
        loader
    }

    /// Starts on the request. An earlier job runs on, and its result goes only to the cache.
    pub fn start(&mut self, args: &Args) {
        let request = self.request.clone();
        let args = Args { scenes: request.scenes.clone(), import: request.import, ..args.clone() };
        let (device, budgets, progress) = (self.device.clone(), self.budgets, ProgressBar::hidden());
        let (bar, start) = (progress.clone(), SystemTime::now());
        let thread = std::thread::spawn(move || scene::load(&args, Scene::with_budgets(&device, budgets)?, &bar));
        self.job = Some(Job { thread, request, progress, start });
    }

    /// Starts again on the scene that is shown if its files have changed.
    pub fn follow_changes(&mut self, shown: &Args) {
        if self.job.is_none() && self.watch.has_changed() {
            self.request = Request { scenes: shown.scenes.clone(), import: shown.import };
            self.start(shown);
        }
    }

    /// While a job runs, the share of its present conversion that is done.
    pub fn progress(&self) -> Option<f32> {
        let bar = &self.job.as_ref()?.progress;
        Some(bar.position() as f32 / bar.length().unwrap_or(1).max(1) as f32)
    }

    pub fn take(&mut self) -> Option<Result<Loaded>> {
        let Job { thread, request, start, .. } = self.job.take_if(|job| job.thread.is_finished())?;
        let result = thread.join().unwrap_or_else(|_| Err(anyhow!("loading stopped at a fault in meshview")));
        Some(result.map(|(scene, contents)| {
            self.watch = Watch::new(contents.inputs.clone(), start);
            Loaded { scene, contents, request }
        }))
    }
}
