//! From the visibility buffer to the picture.

use meshlet_gpu::{Buffer, Work};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{LIGHT_TILE, PIXEL_GROUP_HEIGHT, PIXEL_GROUP_WIDTH, RANGE_TILE, Step, Variant};

use super::Passes;
use crate::{Result, Stage};

impl Passes<'_, '_> {
    /// Finds what the visible surfaces need of the lights: the range for cascades, and each tile's lights.
    pub fn survey(&mut self) -> Result<()> {
        let (shape, lights) = (self.resources.targets.shape, &self.resources.lights);
        let variant = Variant { attachments: shape.attachments.into(), blending: shape.blending.into(), ..Variant::default() };
        let jobs = [(lights.have_cascades(), Shader::VisibleRange, RANGE_TILE), (lights.are_binned(), Shader::BinLights, LIGHT_TILE)];
        if jobs.iter().any(|(needed, ..)| *needed) {
            self.begin(Stage::Shading, "lights", Work::Compute);
        }
        for (_, shader, tile) in jobs.into_iter().filter(|(needed, ..)| *needed) {
            self.bind(shader, variant, Step::default())?;
            self.commands.dispatch(shape.size.map(|side| side.div_ceil(tile)));
        }
        Ok(())
    }

    /// The queues are final by now, so their tallies are copied out meanwhile.
    pub fn shade(&mut self, tallies: &Buffer) -> Result<()> {
        self.begin(Stage::Shading, "shade", Work::Any);
        let lights = &self.resources.lights;
        let (shape, features) = (self.resources.targets.shape, self.scene.features);
        let variant = Variant {
            textured: features.textured.into(),
            coated: features.coated.into(),
            blending: shape.blending.into(),
            antialiasing: shape.antialiasing.into(),
            binned_lights: lights.are_binned().into(),
            shadowed: (lights.view_count() > 0).into(),
            show: self.settings.show as u32,
            ..self.variant()
        };
        self.each_pixel(Shader::Shade, variant)?;
        let [camera, shadows] = &self.resources.queues;
        self.commands.copy(&camera.tally, tallies, 0);
        if !lights.batches.is_empty() {
            self.commands.copy(&shadows.tally, tallies, camera.tally.size());
        }
        Ok(())
    }

    pub fn antialias(&mut self) -> Result<()> {
        self.next("antialias", Work::Compute);
        self.each_pixel(Shader::Antialias, Variant::default())
    }

    pub fn write_distances(&mut self) -> Result<()> {
        self.next("distances", Work::Compute);
        self.each_pixel(Shader::Distances, Variant::default())
    }

    fn each_pixel(&mut self, shader: Shader, variant: Variant) -> Result<()> {
        let shape = self.resources.targets.shape;
        self.bind(shader, Variant { attachments: shape.attachments.into(), ..variant }, Step::default())?;
        self.commands.dispatch([shape.size[0].div_ceil(PIXEL_GROUP_WIDTH), shape.size[1].div_ceil(PIXEL_GROUP_HEIGHT)]);
        Ok(())
    }
}
