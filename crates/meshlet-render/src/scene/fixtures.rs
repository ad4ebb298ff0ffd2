//! A scene's lights and cameras: its own, and those that instances bring.

use std::f32::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3, Vec3};
use meshlet_format::scene::{LightKind, Projection};
use meshlet_shaders::layout::MAX_LIGHTS;

use super::{LightId, Scene};
use crate::{Camera, Error, Result};

/// A punctual light, in the units of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Where it is, unless it is directional.
    pub position: DVec3,
    /// The way it shines, unless it is a point.
    pub direction: DVec3,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The distance at which it has faded to nothing.
    pub range: Option<f32>,
}

impl Default for Light {
    /// A white point light of one candela at the origin.
    fn default() -> Self {
        Self {
            kind: LightKind::Point,
            position: DVec3::ZERO,
            direction: DVec3::NEG_Y,
            color: Vec3::ONE,
            intensity: 1.0,
            range: None,
        }
    }
}

impl Light {
    fn checked(self) -> Result<Self> {
        let direction = self.direction.try_normalize();
        Error::check(
            self.position.as_vec3().is_finite() && direction.is_some(),
            "a light needs a position and a direction",
        )?;
        let radiance = self.color * self.intensity;
        Error::check(
            radiance.is_finite() && radiance.min_element() >= 0.0,
            "a light's colour must be finite and not negative",
        )?;
        Error::check(self.range.is_none_or(|range| range > 0.0), "a light's range must be above zero")?;
        if let LightKind::Spot { inner_angle, outer_angle } = self.kind {
            let ordered = (0.0..=outer_angle).contains(&inner_angle) && outer_angle <= FRAC_PI_2;
            Error::check(ordered, "a spot's angles must be in order, from 0 to a right angle")?;
        }
        Ok(Self { direction: direction.unwrap_or_default(), ..self })
    }
}

impl Scene {
    /// Adds a light. Every light casts shadows.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        let (light, key) = (light.checked()?, self.own_lights.next_key()?);
        self.light_count = self.lights_with(1)?;
        self.own_lights.insert(key, light);
        self.fixtures_changed = true;
        Ok(LightId(key))
    }

    /// Moves or changes a light.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        *self.own_lights.get_mut(id.0)? = light.checked()?;
        self.fixtures_changed = true;
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.own_lights.remove(id.0)?;
        self.light_count -= 1;
        self.fixtures_changed = true;
        Ok(())
    }

    /// How many lights there would be with these added, unless that is too many. One place is kept for the sun.
    pub(super) fn lights_with(&self, added: usize) -> Result<usize> {
        let count = self.light_count + added;
        Error::check_limit("lights", count, MAX_LIGHTS as usize - 1).map(|()| count)
    }

    /// The cameras of its instances as of the last [`Self::update`], the oldest instance's first.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// Its first camera, or else one that frames it in a picture of this size.
    pub fn default_camera(&self, size: [u32; 2]) -> Camera {
        self.cameras.first().copied().unwrap_or_else(|| self.framing_camera(size, Camera::DEFAULT_FOV))
    }

    /// A camera in front of the scene and a little above, which looks at its centre and sees all of it.
    pub fn framing_camera(&self, size: [u32; 2], fov_y: f32) -> Camera {
        let projection = Projection::Perspective { fov_y, near: self.default_near() };
        Camera::look_at(DVec3::new(0.4, 0.35, 1.0), DVec3::ZERO, projection).framing(&self.bounds(), size)
    }

    /// A near plane that suits the scene's size. Depth keeps its precision however near that is.
    pub fn default_near(&self) -> f32 {
        (self.bounds().radius() as f32 * 1e-3).clamp(1e-20, 0.1)
    }

    /// Lists the lights and cameras again.
    pub(super) fn gather_fixtures(&mut self) -> Result<()> {
        let (mut lights, mut cameras) = (Vec::from_iter(self.own_lights.values().copied()), Vec::new());
        for key in &self.fixture_owners {
            let object = self.objects.get(*key)?;
            let asset = &self.assets[object.asset];
            let place =
                |node| object.world * asset.layout.rig.transform(object.pose.as_ref().map(|pose| &pose.stance), node);
            let forward = |node: &DAffine3| (-node.matrix3.z_axis).normalize_or(DVec3::NEG_Z);
            for light in &asset.contents.scene.lights {
                let (node, &meshlet_format::scene::Light { kind, color, intensity, range, .. }) =
                    (place(light.node), light);
                lights.push(Light {
                    kind,
                    position: node.translation,
                    direction: forward(&node),
                    color,
                    intensity,
                    range,
                });
            }
            for camera in &asset.contents.scene.cameras {
                let node = place(camera.node);
                cameras.push(Camera::look_along(
                    node.translation,
                    forward(&node),
                    node.matrix3.y_axis,
                    camera.projection,
                ));
            }
        }
        self.changes.lights |= lights != self.lights;
        (self.lights, self.cameras) = (lights, cameras);
        Ok(())
    }
}
