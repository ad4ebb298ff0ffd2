//! The time of each pass, stacked in a column for each of the latest frames.

use egui::ecolor::Hsva;
use egui::{Color32, Grid, Rect, Sense, Ui, pos2, vec2};
use meshlet_render::Report;

use crate::bench;

/// How many frames it has room for.
pub const FRAMES: usize = 120;
/// How many of them the figures are medians of.
const RECENT: usize = 15;
/// In points.
const HEIGHT: f32 = 56.0;

pub fn show(ui: &mut Ui, reports: &[Report]) {
    let passes = bench::passes_ms(&reports[reports.len().saturating_sub(RECENT)..]);
    let total: f64 = passes.iter().map(|(_, ms)| ms).sum();
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 0.0, ui.visuals().extreme_bg_color);
    // A single slow frame is cut off, and so does not flatten the others.
    let (scale, width) = (HEIGHT / (1.5 * total as f32).max(1e-6), area.width() / FRAMES as f32);
    for (age, report) in reports.iter().rev().enumerate() {
        let mut corner = pos2(area.right() - age as f32 * width, area.bottom());
        for (index, (name, _)) in passes.iter().enumerate() {
            let height = bench::pass_ms(report, name) as f32 * scale;
            painter.rect_filled(Rect::from_min_max(corner - vec2(width, height), corner), 0.0, color(index));
            corner.y -= height;
        }
    }
    ui.label(format!("{total:.2} ms a frame"));
    Grid::new("passes").min_row_height(0.0).spacing([6.0, 1.0]).show(ui, |ui| {
        for (index, (name, ms)) in passes.iter().enumerate() {
            ui.colored_label(color(index), *name);
            ui.label(format!("{ms:.2}"));
            ui.end_row();
        }
    });
}

/// Steps of the golden ratio keep neighbours' hues apart however many there are.
fn color(index: usize) -> Color32 {
    Hsva::new((index as f32 * 0.618).fract(), 0.7, 0.8, 1.0).into()
}
