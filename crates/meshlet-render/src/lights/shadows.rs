//! Which shadow views there are, and which of them a frame must draw.

use std::f32::consts::FRAC_PI_3;

use glam::{DVec3, Vec2};
use meshlet_format::scene::{LightKind, Projection};
use meshlet_shaders::layout::View;

use super::atlas::{Atlas, Grant, Request};
use super::cascades::{CASCADES, Cascades, Range};
use super::punctual::{Origin, Source};
use crate::camera::is_sphere_outside;
use crate::{Bounds, Camera, Scene};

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
    /// A bit for each view that still holds, but could now be drawn with more detail.
    coarse: u32,
    is_in_view: bool,
}

impl Shape {
    fn new(source: &Source, scene: &Bounds) -> Self {
        match source.kind {
            LightKind::Directional => Self::Cascades(Box::new(Cascades::new(source.light.direction.as_dvec3(), scene))),
            // One flat view of a wider cone would spend nearly all its texels on the rim.
            LightKind::Spot { outer_angle, .. } if outer_angle <= FRAC_PI_3 + 1e-3 => {
                Self::Cone(outer_angle.tan().max(1e-4))
            }
            _ => Self::Cube,
        }
    }

    fn view_count(&self) -> u32 {
        match self {
            Self::Cascades(_) => CASCADES as u32,
            Self::Cone(_) => 1,
            Self::Cube => CUBE_FACES.len() as u32,
        }
    }
}

impl Caster {
    fn view_count(&self) -> u32 {
        self.shape.view_count()
    }

    fn all_views(&self) -> u32 {
        (1 << self.view_count()) - 1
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
    /// Holds the scene. The cascades reach through it.
    bounds: Bounds,
}

impl Shadows {
    /// No views yet.
    pub fn new(scene: &Scene, picture_height: u32, lod_error: f32) -> Self {
        Self {
            views: Vec::new(),
            views_changed: true,
            casters: Vec::new(),
            requests: Vec::new(),
            atlas: Atlas::new(picture_height),
            lod_error,
            near: scene.default_near(),
            bounds: scene.bounds(),
        }
    }

    /// The views of these lights. One that is the same as its origin keeps what was drawn for it, if the atlas stays.
    pub fn for_lights(mut self, scene: &Scene, sources: &[Source], origins: &[Option<Origin>]) -> Self {
        let mut old: Vec<_> = self.casters.drain(..).map(Some).collect();
        let old_views = std::mem::take(&mut self.views);
        let mut heirs = Vec::new();
        for (source, origin) in sources.iter().zip(origins) {
            let (shape, first_view) = (Shape::new(source, &self.bounds), self.views.len() as u32);
            let count = shape.view_count();
            let before = origin.and_then(|origin| old[origin.index].take()).filter(|it| it.view_count() == count);
            heirs.push(before.as_ref().and(*origin).map(|origin| origin.index));
            let caster = match before.filter(|_| origin.is_some_and(|origin| origin.is_same)) {
                Some(before) => {
                    self.views.extend(&old_views[before.first_view as usize..][..count as usize]);
                    Caster { first_view, ..before }
                }
                None => {
                    self.views.extend((0..count).map(|_| View::default()));
                    Caster { shape, first_view, grant: Grant::default(), stale: !0, coarse: 0, is_in_view: true }
                }
            };
            self.casters.push(caster);
        }
        let request = |(caster, source): (&Caster, &Source)| Request {
            views: caster.view_count(),
            importance: (source.kind != LightKind::Directional).then_some(1.0),
        };
        self.requests = self.casters.iter().zip(sources).map(request).collect();
        if !self.atlas.hand_over(&self.requests, &heirs) {
            self.forget();
        }
        Self { views_changed: true, near: scene.default_near(), ..self }
    }

    pub fn atlas_texels(&self) -> u32 {
        self.atlas.texels
    }

    pub fn has_cascades(&self) -> bool {
        self.requests.iter().any(|request| request.importance.is_none())
    }

    /// A light's first view, and how many it has.
    pub fn views_of(&self, light: usize) -> (u32, u32) {
        (self.casters[light].first_view, self.casters[light].view_count())
    }

    /// Makes the cascades again if the scene has outgrown them or shrunk far, and says whether it has.
    pub fn follow_bounds(&mut self, sources: &[Source], scene: &Bounds) -> bool {
        const ROOM_TO_GROW: f64 = 0.125;
        if self.bounds.contains(scene) && self.bounds.radius() <= 2.0 * scene.radius() {
            return false;
        }
        self.bounds = Bounds::around(scene.center(), scene.half_size() + scene.radius() * ROOM_TO_GROW);
        for (caster, source) in self.casters.iter_mut().zip(sources).filter(|(_, it)| it.kind == LightKind::Directional)
        {
            (caster.shape, caster.grant) = (Shape::new(source, &self.bounds), Grant::default());
        }
        true
    }

    /// Marks the views that reach into any of these boxes as out of date.
    pub fn forget_within(&mut self, boxes: &[Bounds]) {
        for caster in self.casters.iter_mut().filter(|_| !boxes.is_empty()) {
            for (index, view) in
                self.views[caster.first_view as usize..][..caster.view_count() as usize].iter().enumerate()
            {
                let eye = view.eye.as_dvec3() + view.eye_low.as_dvec3();
                let reaches = |it: &Bounds| !is_sphere_outside(view, (it.center() - eye).as_vec3(), it.radius() as f32);
                caster.stale |= u32::from(caster.stale >> index & 1 == 0 && boxes.iter().any(reaches)) << index;
            }
        }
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
                changed |=
                    cascades.fit(camera, ((1.0 + view.offset.abs()) / view.scale).as_dvec2(), visible, grant.side);
            }
            for index in (0..caster.view_count()).filter(|index| changed >> index & 1 != 0) {
                self.views[(caster.first_view + index) as usize] =
                    make_view(caster, source, index, self.lod_error, self.near);
                self.views_changed = true;
            }
            caster.stale |= changed;
        }
    }

    /// Marks every view as out of date.
    pub fn forget(&mut self) {
        self.casters.iter_mut().for_each(|caster| caster.stale = !0);
    }

    /// Marks every view as wanting more detail.
    pub fn refine(&mut self) {
        self.casters.iter_mut().for_each(|caster| caster.coarse = caster.all_views());
    }

    pub fn is_refining(&self) -> bool {
        self.casters.iter().any(|caster| caster.coarse != 0)
    }

    /// Gives a share of the coarse views their turn. Those out of sight cost nothing now.
    fn take_turns(&mut self) {
        const TURNS: usize = 4;
        let mut room = self.views.len().div_ceil(TURNS) as u32;
        for caster in &mut self.casters {
            caster.coarse &= !caster.stale;
            while caster.coarse != 0 && (room > 0 || !caster.is_in_view) {
                let view = 1 << caster.coarse.trailing_zeros();
                (caster.stale, caster.coarse) = (caster.stale | view, caster.coarse ^ view);
                room -= u32::from(caster.is_in_view);
            }
        }
    }

    /// The views that are out of date and can be seen, as pairs of a first view and a count, and their largest side.
    /// They count as drawn from now on.
    pub fn take_batches(&mut self) -> (Vec<[u32; 2]>, u32) {
        self.take_turns();
        let (mut batches, mut side) = (Vec::new(), 0);
        for caster in self.casters.iter_mut().filter(|caster| caster.is_in_view && caster.stale != 0) {
            let mut stale = std::mem::take(&mut caster.stale) & caster.all_views();
            while stale != 0 {
                let first = stale.trailing_zeros();
                let count = (stale >> first).trailing_ones();
                batches.push([caster.first_view + first, count]);
                stale &= !0 << (first + count);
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
