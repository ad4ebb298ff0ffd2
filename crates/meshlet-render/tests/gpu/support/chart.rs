//! A row of swatches seen head-on, with the values that they should show.

use std::collections::HashMap;

use meshlet_format::material::Material;
use meshlet_format::source::SourceMesh;
use meshlet_render::glam::{DAffine3, DVec3, UVec2, Vec3};
use meshlet_render::{Camera, Settings, Show};

use super::caster::pixel_centers;
use super::rig::{Rig, with_rig};
use super::shapes::quad;
use super::views::{flat_front, plain};
use super::world::{World, at};

/// The pixels along a side of a swatch, which spans -1 to 1.
pub const SWATCH: u32 = 16;

pub struct Chart {
    pub world: World,
    columns: u32,
    expected: HashMap<UVec2, Vec3>,
}

impl Chart {
    pub fn new() -> Self {
        Self { world: World::default().without_sun(), columns: 0, expected: HashMap::new() }
    }

    /// Starts an empty swatch, and returns where it is.
    pub fn column(&mut self) -> DAffine3 {
        self.columns += 1;
        at(2.0 * f64::from(self.columns - 1), 0.0, 0.0)
    }

    pub fn add(&mut self, mesh: SourceMesh, material: Material, transform: DAffine3) -> &mut Self {
        let column = self.column();
        self.world.add(mesh, material, column * transform);
        self
    }

    pub fn swatch(&mut self, material: Material) -> &mut Self {
        self.add(quad(), material, DAffine3::IDENTITY)
    }

    /// The value of all of the last swatch.
    pub fn expect(&mut self, value: Vec3) {
        self.expect_each(|_| Some(value));
    }

    /// The value of each pixel of the last swatch, counted from its top left.
    pub fn expect_each(&mut self, value: impl Fn(UVec2) -> Option<Vec3>) {
        let corner = UVec2::X * SWATCH * (self.columns - 1);
        let pixels = pixel_centers([SWATCH; 2]).map(|center| center.as_uvec2());
        self.expected.extend(pixels.filter_map(|pixel| Some((corner + pixel, value(pixel)?))));
    }

    pub fn camera(&self) -> Camera {
        Camera { eye: DVec3::new(f64::from(self.columns - 1), 0.0, 10.0), ..flat_front(1.0) }
    }

    pub fn settings(&self, show: Show) -> Settings {
        Settings { show, ..plain([self.columns * SWATCH, SWATCH]) }
    }

    /// In every mode, the expected values show to within some levels.
    #[track_caller]
    pub fn assert_on(&self, rig: &mut Rig, settings: Settings, levels: f32) {
        for mode in rig.modes(settings) {
            let picture = rig.picture(&self.camera(), &mode);
            picture.assert_shows(levels, |center| self.expected.get(&center.as_uvec2()).copied());
        }
    }

    pub fn assert(&self, show: Show, levels: f32) {
        with_rig(&self.world, |rig| self.assert_on(rig, self.settings(show), levels));
    }

    /// Shaded, in an environment of one radiance.
    pub fn assert_shaded(&self, surroundings: f32, levels: f32) {
        with_rig(&self.world, |rig| {
            rig.surround_evenly(surroundings);
            self.assert_on(rig, self.settings(Show::Shaded), levels);
        });
    }
}
