//! Doing what the keys, the mouse and the panel's buttons ask.

use anyhow::{Context, Result};
use arboard::Clipboard;

use super::Viewer;
use crate::output;
use crate::window::command_line::{self, Shown};
use crate::window::controls::Action;
use crate::window::navigation::Motion;
use crate::window::notices::Topic;

impl Viewer {
    pub(super) fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Move(motion) => self.move_camera(motion),
            Action::Switch(switch) => {
                switch.apply(&mut self.args, self.device.capabilities());
                self.offscreen.renderer.cut();
            }
            Action::Pick(place) => {
                let is_on_camera = !self.args.inspect && place.x < self.settings().view_size()[0].into();
                self.pick = is_on_camera.then(|| place.as_uvec2().into());
            }
            Action::Camera(number) => {
                let chosen = self.choose_camera(number);
                self.survive(chosen)?;
            }
            Action::Play => self.stage.iter_mut().for_each(|stage| stage.is_paused ^= true),
            Action::ChooseFiles => self.dialog.open(&self.window),
            Action::Reload => self.reload(),
            Action::CopyCommandLine => {
                let copied = self.copy_command_line();
                self.notices.report(Topic::Clipboard, copied);
            }
            Action::Quit => self.is_quitting = true,
        }
        self.window.request_redraw();
        Ok(())
    }

    /// In a split window, it is the one under the pointer that moves. The panel's buttons are for the camera.
    pub(super) fn move_camera(&mut self, motion: Motion) {
        let settings = self.settings();
        let right_half = f64::from(settings.view_size()[0])..f64::from(settings.size[0]);
        let means_observer = !settings.split || right_half.contains(&self.controls.place().x);
        let (Some(stage), renderer) = (&mut self.stage, &mut self.offscreen.renderer) else { return };
        let selected = stage.selected.as_ref().map(|pick| pick.bounds);
        stage.cameras.apply(motion, means_observer, renderer.scene(), selected, settings.view_size());
        if matches!(motion, Motion::Frame | Motion::Return) {
            renderer.cut();
        }
    }

    fn choose_camera(&mut self, number: usize) -> Result<()> {
        let (settings, count) = (self.settings(), self.offscreen.renderer.scene().cameras().len());
        let Some(stage) = self.stage.as_mut().filter(|_| number < count) else { return Ok(()) };
        self.is_settled = false;
        stage.cameras.choose(number, &self.args, &mut self.offscreen, &settings)
    }

    /// It is printed too, for a desktop without a clipboard.
    fn copy_command_line(&mut self) -> Result<()> {
        let Some(cameras) = self.stage.as_ref().map(|stage| &stage.cameras) else { return Ok(()) };
        let (viewpoint, number, observer) = (cameras.main, cameras.number, cameras.observer);
        let text = command_line::text(&self.args, &Shown { size: self.picture_size(), viewpoint, number, observer })?;
        output::print(&text)?;
        let clipboard = self.clipboard.take().map_or_else(Clipboard::new, Ok);
        let copied = clipboard.and_then(|clipboard| self.clipboard.insert(clipboard).set_text(text));
        copied.context("the command line is on standard output, but could not be copied")
    }
}
