//! From the visibility buffer to the picture.

use meshlet_gpu::{AttachmentFormats, Attachments, Work, vk};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::*;

use super::Passes;
use crate::host::HostOutput;
use crate::pipelines::Program;
use crate::{Show, Stage};

impl Passes<'_, '_> {
    /// Finds what the visible surfaces need of the lights, and what is under the picked pixel.
    pub fn survey(&mut self) {
        let (size, lights) = (self.band_size(), &self.job.resources.lights);
        let tiles = |tile: u32| size.map(|side| side.div_ceil(tile));
        let jobs = [
            (lights.have_cascades(), Shader::VisibleRange, tiles(RANGE_TILE)),
            (lights.are_binned(), Shader::BinLights, tiles(LIGHT_TILE)),
            (self.job.settings.pick.is_some(), Shader::Pick, [1, 1]),
        ];
        if jobs.iter().any(|(needed, ..)| *needed) {
            self.begin(Stage::Shading, "lights", Work::Compute);
        }
        for (_, shader, grid) in jobs.into_iter().filter(|(needed, ..)| *needed) {
            self.bind(shader, self.pixel_variant(), Step::default());
            self.commands.dispatch(grid);
        }
    }

    /// Writes out every surface, and runs the user's shader on them.
    pub fn change_surfaces(&mut self) {
        let Some(surfaces) = &self.job.resources.surfaces else { return };
        self.begin(Stage::Shading, "surfaces", Work::Compute);
        self.each_pixel(Shader::Shade, Variant { user_stage: USER_BEFORE, ..self.material_variant() }, 0);
        self.next("surface shader", Work::Compute);
        surfaces.record_shader(self.commands);
        self.bind_sets();
    }

    /// Copies may be recorded in this pass too.
    pub fn shade(&mut self) {
        self.begin(Stage::Shading, "shade", Work::Any);
        let lights = &self.job.resources.lights;
        let variant = match self.is_observing {
            true => Variant { show: SHOW_FATES, ..self.material_variant() },
            false => Variant {
                keeps_colors: self.shape().keeps_colors.into(),
                binned_lights: lights.are_binned().into(),
                shadowed: (lights.view_count() > 0).into(),
                user_stage: if self.job.resources.surfaces.is_some() { USER_AFTER } else { 0 },
                show: self.job.settings.show as u32,
                ..self.material_variant()
            },
        };
        self.each_pixel(Shader::Shade, variant, 0)
    }

    /// The queues are final once shading has begun.
    pub fn copy_tallies(&mut self) {
        let ([camera, shadows], tallies) = (&self.job.resources.queues, &self.mailbox.tallies);
        self.commands.copy(&camera.tally, tallies, 0);
        if !self.job.resources.lights.batches.is_empty() {
            self.commands.copy(&shadows.tally, tallies, camera.tally.size());
        }
    }

    /// Whatever follows shading.
    pub fn finish_picture(&mut self) {
        let outputs = self.job.outputs;
        if self.job.settings.antialiasing {
            self.next("antialias", Work::Compute);
            let has_moves = !self.job.scene.moves.batches.is_empty();
            self.each_band(|passes| passes.each_pixel(Shader::Antialias, passes.pixel_variant(), has_moves.into()));
        }
        if self.job.settings.show == Show::Spheres && outputs.host.is_none() {
            const LANES: u32 = 1 << 14;
            self.next("spheres", Work::Compute);
            self.work_on([LANES, 1], Shader::Spheres, self.material_variant(), Step { phase: LATE, ..Step::default() });
        }
        if outputs.distances.is_some() {
            self.next("distances", Work::Compute);
            self.each_band(|passes| passes.each_pixel(Shader::Distances, passes.pixel_variant(), 0));
        }
        outputs.host.iter().for_each(|host| self.write_to_host(host));
    }

    fn write_to_host(&mut self, &HostOutput { color, depth, .. }: &HostOutput) {
        self.next("host", Work::Any);
        let formats = AttachmentFormats { color: color.format(), depth: depth.format(), test: vk::CompareOp::ALWAYS };
        let step = Step { index: self.job.settings.antialiasing.into(), ..Step::default() };
        let variant = self.pixel_variant();
        self.bind(Program::Host(formats), variant, step);
        self.commands.begin_drawing(self.shape().size, Some(Attachments { color, depth, clear: true }));
        self.commands.cull_back_faces(false);
        self.commands.draw(3);
        self.commands.end_drawing();
    }

    fn material_variant(&self) -> Variant {
        let features = self.job.scene.features;
        Variant {
            deformation: features.deformation.into(),
            textured: features.textured.into(),
            coated: features.coated.into(),
            streaming: features.streaming.into(),
            ..self.pixel_variant()
        }
    }

    fn band_size(&self) -> [u32; 2] {
        [self.shape().size[0], self.job.plan.pieces.bands.rows_of(self.band).len() as u32]
    }

    /// Runs a shader that has one lane for each pixel of the band.
    pub fn each_pixel(&mut self, shader: Shader, variant: Variant, index: u32) {
        let [width, height] = self.band_size();
        self.bind(shader, variant, Step { index, ..Step::default() });
        self.commands.dispatch([width.div_ceil(PIXEL_GROUP_WIDTH), height.div_ceil(PIXEL_GROUP_HEIGHT)]);
    }
}
