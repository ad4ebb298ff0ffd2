//! The panel beside the picture.

mod figures;
pub mod graph;
mod options;

use egui::{CentralPanel, CollapsingHeader, ScrollArea, Ui};
use meshlet_render::gpu::Device;
use meshlet_render::{Report, Scene};
use meshletize::ImportArgs;

use super::controls::{Action, Controls};
use super::stage::Stage;
use super::title;
use crate::args::Args;

/// In points.
pub const WIDTH: f32 = 320.0;

/// What the panel shows and changes in one frame.
pub struct Panel<'a> {
    pub args: &'a mut Args,
    /// For the next load.
    pub import: &'a mut ImportArgs,
    pub controls: &'a mut Controls,
    pub stage: Option<&'a Stage>,
    pub scene: &'a Scene,
    pub device: &'a Device,
    /// Of the latest frames, the oldest first.
    pub reports: &'a [Report],
    /// What its buttons have asked for.
    pub actions: Vec<Action>,
}

impl Panel<'_> {
    pub fn show(&mut self, ui: &mut Ui, has_picture: bool) {
        if !self.args.no_panel {
            let panel = egui::Panel::right("panel").resizable(false).show_separator_line(false).exact_size(WIDTH);
            panel.show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.sections(ui)));
        }
        if !has_picture {
            CentralPanel::default_margins().show(ui, |_| {});
        }
    }

    fn sections(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            self.button(ui, "Open", "Ctrl+O, or drop files on the window", Action::ChooseFiles);
            self.button(ui, "Reload", "F5", Action::Reload);
            self.button(ui, "Copy command line", "Ctrl+C", Action::CopyCommandLine);
        });
        ui.strong(title::scene_name(&self.args.scenes));
        ui.label(&self.device.capabilities().name);
        section(ui, "Drawing", true, |ui| self.drawing(ui));
        section(ui, "Culling", true, |ui| self.culling(ui));
        if let Some(stage) = self.stage {
            section(ui, "Camera", false, |ui| self.camera(ui, stage));
            if stage.has_time(self.args) || !stage.contents.animations().is_empty() {
                section(ui, "Animation", false, |ui| self.animation(ui, stage));
            }
        }
        section(ui, "Lights", false, |ui| self.lights(ui));
        section(ui, "Importing glTF", false, |ui| self.importing(ui));
        // These change their heights, and would move whatever was below them from under the pointer.
        section(ui, "Scene and memory", true, |ui| figures::memory(ui, self.scene, self.device));
        if let Some(counts) = self.reports.last().and_then(|report| report.counts) {
            section(ui, "Culled and drawn", true, |ui| figures::culling(ui, &counts));
            section(ui, "GPU time", true, |ui| graph::show(ui, self.reports));
        }
    }

    fn button(&mut self, ui: &mut Ui, text: &str, hint: &str, action: Action) {
        if ui.button(text).on_hover_text(hint).clicked() {
            self.actions.push(action);
        }
    }
}

fn section(ui: &mut Ui, name: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(name).default_open(is_open).show(ui, contents);
}
