//! The panel's switches and sliders.

use clap::ValueEnum;
use egui::{Color32, ComboBox, DragValue, Slider, SliderClamping, Ui};
use glam::DVec3;
use meshlet_render::Raster;
use meshletize::Axis;
use meshletize::printable;

use super::Panel;
use crate::args::{RasterName, ViewName, name};
use crate::window::controls::{Action, SPEEDS};
use crate::window::navigation::Motion;
use crate::window::stage::Stage;
use crate::window::{switches, title};

/// Where the sun goes when it is first turned.
const SUN: DVec3 = DVec3::new(-0.48, 0.64, 0.6);

impl Panel<'_> {
    pub(super) fn drawing(&mut self, ui: &mut Ui) {
        let (args, capabilities) = (&mut *self.args, self.device.capabilities());
        let mut path = switches::path(args, capabilities);
        if choice(ui, "Path", &mut path, &switches::paths(capabilities)) {
            args.path = Some(path);
        }
        let (has_compute, mut only) = (Raster::Auto.on(capabilities) == Raster::Auto, RasterName::Hardware);
        let raster = if has_compute { &mut args.raster } else { &mut only };
        ui.add_enabled_ui(has_compute, |ui| choice(ui, "Rasterizer", raster, RasterName::value_variants()));
        ComboBox::from_label("View").selected_text(name(args.view)).height(400.0).show_ui(ui, |ui| {
            for &view in ViewName::value_variants() {
                ui.selectable_value(&mut args.view, view, name(view));
            }
        });
        if args.view == ViewName::Pyramid {
            ui.add(slider(&mut args.pyramid_level, 1..=12, "Level"));
        }
        ui.add(slider(&mut args.lod_error, 0.0..=64.0, "Error in pixels").logarithmic(true).smallest_positive(0.125));
        ui.horizontal(|ui| {
            unless(ui, &mut args.no_antialiasing, "Anti-aliasing");
            unless(ui, &mut args.no_vsync, "Vsync");
        });
    }

    pub(super) fn culling(&mut self, ui: &mut Ui) {
        let args = &mut *self.args;
        ui.horizontal(|ui| {
            unless(ui, &mut args.no_cull, "All");
            ui.add_enabled_ui(!args.no_cull, |ui| {
                unless(ui, &mut args.no_frustum, "Frustum");
                unless(ui, &mut args.no_cones, "Cones");
                unless(ui, &mut args.no_occlusion, "Occlusion");
            });
        });
        ui.horizontal(|ui| {
            ui.label("Inspector");
            let mut mode = (args.inspect, args.split);
            for (value, text) in [((false, false), "off"), ((true, false), "freeze"), ((false, true), "split")] {
                ui.selectable_value(&mut mode, value, text);
            }
            (args.inspect, args.split) = mode;
        });
    }

    pub(super) fn camera(&mut self, ui: &mut Ui, stage: &Stage) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.controls.flies, false, "Orbit").on_hover_text("M");
            ui.selectable_value(&mut self.controls.flies, true, "Fly").on_hover_text("M");
            self.button(ui, "Frame", "F: the clicked object, or else the scene", Action::Move(Motion::Frame));
            self.button(ui, "First view", "Home", Action::Move(Motion::Return));
        });
        ui.add(slider(&mut self.controls.speed, SPEEDS, "Speed of W A S D Q E").logarithmic(true));
        if let count @ 1.. = self.scene.cameras().len() {
            let current = stage.cameras.number.map_or("free".into(), |number| number.to_string());
            ComboBox::from_label("The scene's camera").selected_text(current).show_ui(ui, |ui| {
                let clicked = |number: &usize| {
                    ui.selectable_label(stage.cameras.number == Some(*number), number.to_string()).clicked()
                };
                self.actions.extend((0..count).filter(clicked).map(Action::Camera));
            });
        }
        ui.label(match &stage.selected {
            Some(pick) => format!("Selected: {}", title::node_name(pick)),
            None => "Click an object to select it".into(),
        });
    }

    pub(super) fn animation(&mut self, ui: &mut Ui, stage: &Stage) {
        let animations = stage.contents.animations();
        if !animations.is_empty() {
            let label = |index: usize| format!("{index} {}", printable(&animations[index].name));
            ComboBox::from_id_salt("animation").truncate().show_index(
                ui,
                &mut self.args.animation,
                animations.len(),
                label,
            );
        }
        ui.horizontal(|ui| {
            self.button(ui, if stage.is_paused { "Play" } else { "Pause" }, "Space", Action::Play);
            let (mut time, length) = (self.args.time.unwrap_or_default(), stage.contents.seconds(self.args.animation));
            if length > 0.0 && ui.add(slider(&mut time, 0.0..=length, "Seconds")).changed() {
                self.args.time = Some(time);
            }
        });
    }

    pub(super) fn lights(&mut self, ui: &mut Ui) {
        let args = &mut *self.args;
        ui.add(slider(&mut args.exposure, -16.0..=16.0, "Exposure in stops"));
        let mut turns_sun = args.sun.is_some();
        ui.horizontal(|ui| {
            unless(ui, &mut args.no_shadows, "Shadows");
            unless(ui, &mut args.no_shadow_cache, "Cached");
            ui.checkbox(&mut turns_sun, "Place the sun");
        });
        args.sun = turns_sun.then(|| args.sun.unwrap_or(SUN));
        if let Some(sun) = &mut args.sun {
            let (mut bearing, mut height) =
                (sun.x.atan2(sun.z).to_degrees(), sun.y.atan2(sun.x.hypot(sun.z)).to_degrees());
            let moved = ui.add(slider(&mut bearing, -180.0..=180.0, "Bearing"))
                | ui.add(slider(&mut height, -90.0..=90.0, "Height"));
            if moved.changed() {
                let ((east, south), (up, level)) = (bearing.to_radians().sin_cos(), height.to_radians().sin_cos());
                *sun = DVec3::new(east * level, up, south * level);
            }
        }
    }

    pub(super) fn importing(&mut self, ui: &mut Ui) {
        let import = &mut *self.import;
        choice(ui, "Up", &mut import.up, Axis::value_variants());
        ui.horizontal(|ui| {
            let mut is_chosen = import.scene.is_some();
            ui.checkbox(&mut is_chosen, "Choose the file's scene");
            import.scene = is_chosen.then(|| import.scene.unwrap_or_default());
            import.scene.as_mut().map(|scene| ui.add(DragValue::new(scene)));
        });
        ui.checkbox(&mut import.double_sided, "Double-sided");
        ui.checkbox(&mut import.allow_missing_textures, "Allow missing textures");
        ui.checkbox(&mut import.allow_outside_files, "Allow files outside its folder");
        if import.allow_outside_files {
            ui.colored_label(Color32::YELLOW, "Only for models that you trust");
        }
        self.button(ui, "Apply", "Loads the last files that were asked for again", Action::Reload);
    }
}

/// It leaves a value from the command line as it is, even beyond its range.
fn slider<'a, T: egui::emath::Numeric>(value: &'a mut T, range: std::ops::RangeInclusive<T>, text: &str) -> Slider<'a> {
    Slider::new(value, range).clamping(SliderClamping::Edits).text(text)
}

/// A box that is ticked unless a flag is set.
fn unless(ui: &mut Ui, flag: &mut bool, text: &str) {
    let mut is_on = !*flag;
    ui.checkbox(&mut is_on, text);
    *flag = !is_on;
}

/// A row of choices. Returns whether one was made.
fn choice<T: ValueEnum + Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, choices: &[T]) -> bool {
    let before = *value;
    ui.horizontal(|ui| {
        ui.label(label);
        for &choice in choices {
            ui.selectable_value(value, choice, name(choice));
        }
    });
    *value != before
}
