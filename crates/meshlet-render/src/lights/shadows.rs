//! Which shadow views there are, and which of them a frame must draw.

use std::f32::consts::FRAC_PI_3;

use glam::{DVec3, Vec2};
use meshlet_format::scene::{LightKind, Projection};
use meshlet_shaders::layout::View;

use super::atlas::{Atlas, Grant, Request};
use super::cascades::{CASCADES, Cascades, Range};
use super::punctual::Source;
use crate::camera::is_sphere_outside;
use crate::{Camera, Scene};

/// The order that `shadow.glsl` expects.
const CUBE_FACES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
/// A lamp's view reaches this many texels beyond what it lights, so that the filter never leaves it.
const BORDER: f32 = 2.0;

enum Shape {
    Cascades(Box<Cascades>),
    /// One view, with the tangent of half its angle.
    Cone(f32),
    Cube,
}

struct Caster {
    shape: Shape,
    first_view: u32,
    /// What its views were made for.
    grant: Grant,
    /// A bit for each view whose texels are out of date.
    stale: u32,
    is_in_view: bool,
}

impl Caster {
    fn view_count(&self) -> u32 {
        match self.shape {
            Shape::Cascades(_) => CASCADES as u32,
            Shape::Cone(_) => 1,
            Shape::Cube => CUBE_FACES.len() as u32,
        }
    }
}

pub(super) struct Shadows {
    pub views: Vec<View>,
    /// Whether `views` has changed since it was last sent.
    pub views_changed: bool,
    casters: Vec<Caster>,
    requests: Vec<Request>,
    atlas: Atlas,
    lod_error: f32,
    near: f32,
}

impl Shadows {
    /// Gives each source its views.
    pub fn new(sources: &mut [Source], scene: &Scene, picture_height: u32, lod_error: f32) -> Self {
        let (mut casters, mut requests, mut first_view) = (Vec::new(), Vec::new(), 0);
        for source in sources {
            let shape = match source.kind {
                LightKind::Directional => Shape::Cascades(Box::new(Cascades::new(source.light.direction.as_dvec3(), &scene.bounds()))),
                // One flat view of a wider cone would spend nearly all its texels on the rim.
                LightKind::Spot { outer_angle, .. } if outer_angle <= FRAC_PI_3 + 1e-3 => Shape::Cone(outer_angle.tan().max(1e-4)),
                _ => Shape::Cube,
            };
            let caster = Caster { shape, first_view, grant: Grant::default(), stale: !0, is_in_view: true };
            (source.light.first_view, source.light.view_count) = (first_view, caster.view_count());
            requests.push(Request { views: caster.view_count(), importance: (source.kind != LightKind::Directional).then_some(1.0) });
            first_view += caster.view_count();
            casters.push(caster);
        }
        let (views, atlas) = (vec![View::default(); first_view as usize], Atlas::new(&requests, picture_height));
        Self { views, views_changed: true, casters, requests, atlas, lod_error, near: scene.default_near() }
    }

    pub fn atlas_texels(&self) -> u32 {
        self.atlas.texels()
    }

    pub fn has_cascades(&self) -> bool {
        self.requests.iter().any(|request| request.importance.is_none())
    }

    /// Brings the views into line with a camera.
    pub fn follow(&mut self, sources: &[Source], camera: &Camera, view: &View, visible: Range) {
        for ((caster, request), source) in self.casters.iter_mut().zip(&mut self.requests).zip(sources) {
            let Some(importance) = &mut request.importance else { continue };
            let (light, radius) = (&source.light, source.light.sphere_radius);
            let center = (source.position - camera.eye).as_vec3() + light.direction * light.sphere_offset;
            caster.is_in_view = !is_sphere_outside(view, center, radius);
            // A lamp out of view keeps a share, so that turning round does not redraw every lamp.
            *importance = (radius / (center.length() + radius)).max(1e-9) * if caster.is_in_view { 1.0 } else { 0.25 };
        }
        self.atlas.update(&self.requests);

        for ((caster, grant), source) in self.casters.iter_mut().zip(&self.atlas.grants).zip(sources) {
            let mut changed = if caster.grant == *grant { 0 } else { !0 };
            caster.grant = grant.clone();
            if let Shape::Cascades(cascades) = &mut caster.shape {
                changed |= cascades.fit(camera, f64::from(view.size.x / view.size.y), visible, grant.side);
            }
            for index in (0..caster.view_count()).filter(|index| changed >> index & 1 != 0) {
                self.views[(caster.first_view + index) as usize] = make_view(caster, source, index, self.lod_error, self.near);
                self.views_changed = true;
            }
            caster.stale |= changed;
        }
    }

    /// Marks every view as out of date.
    pub fn forget(&mut self) {
        self.casters.iter_mut().for_each(|caster| caster.stale = !0);
    }

    /// The views that are out of date and can be seen, as pairs of a first view and a count, and their largest side.
    /// They count as drawn from now on.
    pub fn take_batches(&mut self) -> (Vec<[u32; 2]>, u32) {
        let (mut batches, mut side) = (Vec::new(), 0);
        for caster in self.casters.iter_mut().filter(|caster| caster.is_in_view && caster.stale != 0) {
            let stale = std::mem::take(&mut caster.stale);
            match caster.shape {
                Shape::Cascades(_) => {
                    let indices = (0..caster.view_count()).filter(|index| stale >> index & 1 != 0);
                    batches.extend(indices.map(|index| [caster.first_view + index, 1]));
                }
                _ => batches.push([caster.first_view, caster.view_count()]),
            }
            side = side.max(caster.grant.side);
        }
        (batches, side)
    }
}

fn make_view(caster: &Caster, source: &Source, index: u32, lod_error: f32, near: f32) -> View {
    let Grant { side, ref texels } = caster.grant;
    let range = source.light.range;
    let lamp = |direction: DVec3, tangent: f32| {
        let fov_y = 2.0 * (tangent * side as f32 / (side as f32 - 2.0 * BORDER)).atan();
        let projection = Projection::Perspective { fov_y, near: near.min(range / 1024.0) };
        let camera = Camera::look_along(source.position, direction, DVec3::Y, projection);
        View { far: range, ..camera.view([side; 2], lod_error, Vec2::ZERO) }
    };
    let view = match &caster.shape {
        Shape::Cascades(cascades) => cascades.camera(index as usize).view([side; 2], lod_error, Vec2::ZERO),
        Shape::Cone(tangent) => lamp(source.light.direction.as_dvec3(), *tangent),
        Shape::Cube => lamp(CUBE_FACES[index as usize], 1.0),
    };
    View { first_texel: texels.start + index * side * side, ..view }
}
