//! Progress, warnings and errors, over the picture.

use egui::{Area, Color32, Context, Frame, Id, ProgressBar, RichText, ScrollArea, Ui};
use meshletize::printable;

use crate::terminal;

/// In points.
const MARGIN: f32 = 8.0;
const WIDTH: f32 = 440.0;
const MOST_HEIGHT: f32 = 200.0;

/// What a notice is about. There is at most one for each, until that succeeds or the user dismisses it.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Scene,
    Shader,
    Environment,
    Drawing,
    Clipboard,
}

struct Notice {
    topic: Topic,
    text: String,
    color: Color32,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Shows an error and prints it. Success removes the topic's notice.
    pub fn report<T>(&mut self, topic: Topic, result: anyhow::Result<T>) -> Option<T> {
        self.0.retain(|notice| notice.topic != topic);
        let show = |error: &anyhow::Error| {
            terminal::error(error);
            self.0.push(Notice { topic, text: terminal::error_lines(error).join("\n"), color: Color32::LIGHT_RED });
        };
        result.inspect_err(show).ok()
    }

    /// Shows the warnings of a scene that has loaded.
    pub fn warn(&mut self, warnings: &[String]) {
        if !warnings.is_empty() {
            let text = Vec::from_iter(warnings.iter().map(printable)).join("\n");
            self.0.push(Notice { topic: Topic::Scene, text, color: Color32::YELLOW });
        }
    }

    /// Shows them with what is being loaded, and with warnings that last only as long as their causes.
    pub fn show(&mut self, context: &Context, room: f32, loading: Option<(String, f32)>, warnings: &[String]) {
        if self.0.is_empty() && loading.is_none() && warnings.is_empty() {
            return;
        }
        let contents = |ui: &mut Ui| {
            ui.set_width(WIDTH.min(room - 4.0 * MARGIN).max(MARGIN));
            if let Some((name, share)) = loading {
                ui.label(format!("Loading {name}"));
                ui.add(ProgressBar::new(share).show_percentage());
            }
            for warning in warnings {
                ui.colored_label(Color32::YELLOW, format!("warning: {warning}"));
            }
            if !self.0.is_empty() {
                ScrollArea::vertical().max_height(MOST_HEIGHT).min_scrolled_height(MOST_HEIGHT).show(ui, |ui| {
                    for notice in &self.0 {
                        ui.label(RichText::new(&notice.text).color(notice.color));
                    }
                });
                if ui.button("Dismiss").clicked() {
                    self.0.clear();
                }
            }
        };
        let area = Area::new(Id::new("notices")).fixed_pos([MARGIN; 2]).fade_in(false);
        area.show(context, |ui| Frame::popup(ui.style()).show(ui, contents));
    }
}
