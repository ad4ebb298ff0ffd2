//! From bins of clusters to pixels, through both rasterizers.

use meshlet_gpu::{Attachments, Work, vk};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::*;

use super::{BLENDED_PASSES, Passes};
use crate::pipelines::{Output, Program};
use crate::round::Tally;
use crate::{Path, Stage};

/// The lanes of a workgroup that takes clusters apart. Half a cluster wastes fewer on small ones than a whole one.
const RASTER_GROUP: u32 = CLUSTER_SIZE / 2;

/// The names of a draw's two passes: the one that takes clusters apart, and the one that draws the pieces.
type Names = [&'static str; 2];

impl Passes<'_, '_> {
    pub fn draw_opaque(&mut self, phase: u32) {
        let names = [
            self.name(phase, ["triangles", "late triangles", "shadow triangles"]),
            self.name(phase, ["tiles and hardware", "late tiles and hardware", "shadow tiles and hardware"]),
        ];
        let output = match self.shape().attachments {
            _ if self.in_shadows() => Output::Buffers,
            true => Output::Attachments,
            false => Output::Atomics,
        };
        self.draw(self.span.0, names, phase, &[OPAQUE, MASKED], output)
    }

    /// Lists a band's blended fragments that lie in front of the finished visibility buffer, and sorts them.
    pub fn draw_blended(&mut self) {
        if !self.shape().blending {
            return;
        }
        self.draw(Stage::Shading, BLENDED_PASSES, LATE, &[BLENDED], Output::Buffers);
        self.next("sort fragments", Work::Compute);
        self.each_pixel(Shader::SortFragments, Variant::default(), 0);
    }

    fn draw(&mut self, stage: Stage, names: Names, phase: u32, coverages: &[u32], output: Output) {
        let (shape, features) = (self.queues().shape, self.job.scene.features);
        let used = coverages.iter().copied().filter(|coverage| features.has_coverage(*coverage));
        let software: Vec<_> = used.clone().filter(|_| shape.software).collect();
        let classes = used.flat_map(|coverage| [2 * coverage, 2 * coverage + 1]);
        let classes: Vec<_> = classes.filter(|class| shape.hardware && features.has_class(*class)).collect();
        // Pieces are listed once, for all bands.
        let listed = if shape.path == Path::Indirect && self.band == 0 { &classes[..] } else { &[] };
        let step = |index| Step { phase, index, ..Step::default() };

        if !software.is_empty() || !listed.is_empty() {
            self.begin(stage, names[0], Work::Compute);
        }
        for &coverage in &software {
            let variant = Variant { group_size: RASTER_GROUP, ..self.raster_variant(coverage) };
            self.work_through(QUEUE_BINS + SOFTWARE_BINS + coverage, Shader::SmallTriangles, variant, step(0));
        }
        for &class in listed {
            let variant = Variant { group_size: RASTER_GROUP, ..self.variant() };
            self.work_through(QUEUE_BINS + class, Shader::ListTriangles, variant, step(class));
        }

        self.begin(stage, names[1], if shape.hardware { Work::Any } else { Work::Compute });
        for &coverage in &software {
            let variant = self.raster_variant(coverage);
            self.work_through(QUEUE_PIECES + SOFTWARE_BINS + coverage, Shader::LargeTriangles, variant, step(0));
        }
        if shape.hardware {
            self.each_slice(|passes| passes.draw_hardware(phase, &classes, output));
        }
    }

    fn raster_variant(&self, coverage: u32) -> Variant {
        Variant {
            coverage,
            textured: (coverage == MASKED && self.job.scene.features.textured).into(),
            overdraw: (self.shape().counts_overdraw && !self.in_shadows()).into(),
            attachments: (coverage == BLENDED && self.shape().attachments).into(),
            ..self.variant()
        }
    }

    fn draw_hardware(&mut self, phase: u32, classes: &[u32], output: Output) {
        type Layout = vk::ImageLayout;
        let (targets, queues) = (&self.job.resources.canvas.targets, self.queues());
        let (color, depth, clear) = (&targets.ids, &targets.depths, phase == EARLY && self.slice == 0);
        let attachments = (output == Output::Attachments).then_some(Attachments {
            color: color.attachment(),
            depth: depth.attachment(),
            clear,
        });
        if attachments.is_some() {
            let from = if clear { Layout::UNDEFINED } else { Layout::READ_ONLY_OPTIMAL };
            self.commands.transition(&[color, depth], from, Layout::ATTACHMENT_OPTIMAL);
        }
        let size = if self.in_shadows() { [self.job.resources.lights.viewport; 2] } else { targets.shape.size };
        self.commands.begin_drawing(size, attachments);
        if output == Output::Buffers && !self.in_shadows() {
            self.commands.draw_only_rows(size[0], self.job.plan.pieces.bands.rows_of(self.band));
        }
        let path = queues.shape.path;
        let sources = if path == Path::Indirect { [QUEUE_PIECES, QUEUE_SPILLS] } else { [QUEUE_BINS, QUEUE_TINY] };
        for &class in classes {
            let variant = Variant { group_size: self.pipelines.mesh_group_size, ..self.raster_variant(class / 2) };
            self.commands.cull_back_faces(class % 2 == 0 && !self.in_shadows());
            for source in sources {
                self.bind(
                    Program::Draw(path, output),
                    variant,
                    Step { phase, index: class, source, ..Step::default() },
                );
                let command = Tally::command_offset(phase, source + class);
                match path {
                    Path::Indirect => self.commands.draw_indirect(&queues.tally, command),
                    _ => self.commands.draw_mesh_tasks_indirect(&queues.tally, command),
                }
            }
        }
        self.commands.end_drawing();
        if attachments.is_some() {
            self.commands.transition(&[color, depth], Layout::ATTACHMENT_OPTIMAL, Layout::READ_ONLY_OPTIMAL);
        }
    }
}
