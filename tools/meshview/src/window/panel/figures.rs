//! The panel's tables.

use egui::{Color32, Grid, RichText, Ui};
use indicatif::{HumanBytes, HumanCount};
use meshlet_render::gpu::Device;
use meshlet_render::{Counts, Drawn, Scene};

/// In the colours that the observer sees.
const FATES: [(&str, Color32); 4] = [
    ("kept", Color32::LIGHT_GREEN),
    ("outside", Color32::LIGHT_BLUE),
    ("away", Color32::YELLOW),
    ("hidden", Color32::LIGHT_RED),
];

pub fn culling(ui: &mut Ui, counts: &Counts) {
    let Counts { cells, instances, nodes, clusters, task, hardware, software } = *counts;
    let stages = [("Cells", cells), ("Instances", instances), ("Nodes", nodes), ("Clusters", clusters), ("Task", task)];
    Grid::new("fates").striped(true).show(ui, |ui| {
        row(ui, "", FATES.map(|(name, color)| RichText::new(name).color(color)));
        for (name, it) in stages.into_iter().filter(|(_, fates)| fates.tested() > 0) {
            row(ui, name, [it.visible, it.outside, it.facing_away, it.hidden].map(count));
        }
    });
    Grid::new("drawn").striped(true).show(ui, |ui| {
        for (name, Drawn { clusters, triangles }) in [("Hardware", hardware), ("Compute", software)] {
            row(ui, name, [format!("{} clusters", count(clusters)), format!("{} triangles", count(triangles))]);
        }
    });
}

pub fn memory(ui: &mut Ui, scene: &Scene, device: &Device) {
    let of = |bytes, budget| format!("{} of {}", HumanBytes(bytes), HumanBytes(budget));
    Grid::new("memory").striped(true).show(ui, |ui| {
        row(ui, "Instances", [count(scene.instance_count())]);
        row(ui, "Source triangles", [count(scene.source_triangles())]);
        row(ui, "Geometry", [of(scene.geometry_bytes(), scene.budgets().geometry)]);
        row(ui, "Textures", [of(scene.texture_bytes(), scene.budgets().textures)]);
        row(ui, "All GPU memory", [HumanBytes(device.allocated_bytes()).to_string()]);
    });
}

fn count(count: impl Into<u64>) -> String {
    HumanCount(count.into()).to_string()
}

fn row(ui: &mut Ui, name: &str, cells: impl IntoIterator<Item = impl Into<RichText>>) {
    ui.label(name);
    for cell in cells {
        ui.label(cell.into());
    }
    ui.end_row();
}
