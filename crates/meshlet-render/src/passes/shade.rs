//! From the visibility buffer to the picture.

use meshlet_gpu::Work;
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{PIXEL_GROUP_HEIGHT, PIXEL_GROUP_WIDTH, Step, Variant};

use super::Passes;
use crate::{Result, Stage};

impl Passes<'_, '_> {
    /// Copies may be recorded in this pass too.
    pub fn shade(&mut self) -> Result<()> {
        self.begin(Stage::Shading, "shade", Work::Any);
        let (shape, features) = (self.targets.shape, self.scene.features);
        let variant = Variant {
            textured: features.textured.into(),
            coated: features.coated.into(),
            blending: shape.blending.into(),
            antialiasing: shape.antialiasing.into(),
            show: self.settings.show as u32,
            ..self.variant()
        };
        self.each_pixel(Shader::Shade, variant)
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
        let shape = self.targets.shape;
        self.bind(shader, Variant { attachments: shape.attachments.into(), ..variant }, Step::default())?;
        self.commands.dispatch([shape.size[0].div_ceil(PIXEL_GROUP_WIDTH), shape.size[1].div_ceil(PIXEL_GROUP_HEIGHT)]);
        Ok(())
    }
}
