//! Opening scenes, shaders and environments while the window stays as it is until they are ready.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::Viewer;
use crate::args::Args;
use crate::scene::has_extension;
use crate::setup;
use crate::window::cameras::Cameras;
use crate::window::loader::Loaded;
use crate::window::notices::Topic;
use crate::window::stage::Stage;
use crate::window::watch::Watch;

/// How often files are checked for changes, and how often a load or a dialog for its end.
const WATCHING: Duration = Duration::from_millis(300);
const WAITING: Duration = Duration::from_millis(50);

impl Viewer {
    pub(super) fn poll_files(&mut self) -> Result<()> {
        let (dropped, chosen) = (std::mem::take(&mut self.dropped), self.dialog.take());
        self.open([dropped, chosen].concat());
        let now = Instant::now();
        if now >= self.next_poll {
            self.next_poll = now + WATCHING;
            self.loader.follow_changes(&self.args);
            if let Some(path) = self.shader.as_mut().and_then(|(path, watch)| watch.has_changed().then(|| path.clone()))
            {
                self.load_shader(path);
            }
            if self.loader.progress().is_some() {
                self.ask_for_frame();
            }
        }
        match self.loader.take() {
            // Only the scene of the command line can end the program.
            Some(Err(error)) if self.stage.is_none() && self.loader.request.scenes == self.args.scenes => {
                return Err(error);
            }
            Some(loaded) => {
                let shown = self.notices.report(Topic::Scene, loaded).map_or(Ok(()), |loaded| self.show(loaded));
                self.survive(shown)?;
                self.window.request_redraw();
            }
            None => {}
        }
        if self.dialog.is_open() || self.loader.progress().is_some() {
            self.next_poll = self.next_poll.min(now + WAITING);
        }
        Ok(())
    }

    /// Each file's extension says what it is. All the scenes among them are shown as one.
    fn open(&mut self, paths: Vec<PathBuf>) {
        let mut scenes = Vec::new();
        for path in paths {
            if has_extension(&path, "hlsl") || has_extension(&path, "spv") {
                self.load_shader(path);
            } else if has_extension(&path, "hdr") {
                self.load_environment(path);
            } else {
                scenes.push(path);
            }
        }
        if !scenes.is_empty() {
            self.loader.request.scenes = scenes;
            self.reload();
        }
    }

    /// Loads what was last asked for, with the present import options.
    pub(super) fn reload(&mut self) {
        let is_other = self.loader.request.scenes != self.args.scenes;
        self.loader.start(&if is_other { for_another_scene(&self.args) } else { self.args.clone() });
    }

    /// A new version of the same files keeps the cameras and the time.
    fn show(&mut self, Loaded { scene, contents, request }: Loaded) -> Result<()> {
        self.offscreen.queue.wait_idle()?;
        self.offscreen.renderer.set_scene(scene)?;
        self.notices.report(Topic::Drawing, Ok(()));
        (self.failure, self.is_damaged) = (None, false);
        self.notices.warn(&contents.warnings);
        if request.scenes != self.args.scenes {
            (self.args, self.stage) = (for_another_scene(&self.args), None);
        }
        (self.args.scenes, self.args.import, self.is_settled) = (request.scenes, request.import, false);
        let (settings, old) = (self.settings(), self.stage.take());
        let (cameras, is_paused) = match old {
            Some(Stage { cameras, is_paused, .. }) => (cameras, is_paused),
            None => (Cameras::new(&self.args, &mut self.offscreen, &settings)?, self.args.time.is_some()),
        };
        self.stage = Some(Stage { contents, cameras, selected: None, is_paused });
        Ok(())
    }

    /// After an error the last good shader stays, and the file is still watched.
    pub(super) fn load_shader(&mut self, path: PathBuf) {
        let start = SystemTime::now();
        let set =
            setup::shader(&path).and_then(|shader| Ok(self.offscreen.renderer.set_surface_shader(Some(&shader))?));
        if self.notices.report(Topic::Shader, set).is_some() {
            (self.args.shader, self.is_settled) = (Some(path.clone()), false);
        }
        self.shader = Some((path.clone(), Watch::new(vec![path], start)));
        self.window.request_redraw();
    }

    fn load_environment(&mut self, path: PathBuf) {
        if let Some(environment) = self.notices.report(Topic::Environment, setup::environment(&path, &self.device)) {
            self.offscreen.renderer.set_environment(environment);
            (self.args.environment, self.is_settled) = (Some(path), false);
        }
        self.window.request_redraw();
    }
}

/// Without the flags that make sense only in the scene that they were given for.
fn for_another_scene(args: &Args) -> Args {
    Args {
        time: None,
        animation: 0,
        camera: None,
        eye: None,
        target: None,
        near: None,
        orthographic: None,
        observer: None,
        observer_target: None,
        ..args.clone()
    }
}
