//! A directional light's cascades: squares across the light that together hold what the camera sees.
//!
//! A square stays where it is for as long as it holds its slice of the view. When it must move, it keeps its size if
//! it can and moves by whole texels, so shadows do not shimmer.

use glam::{DAffine3, DQuat, DVec2, DVec3};
use meshlet_format::scene::Projection;

use crate::{Bounds, Camera};

pub(super) const CASCADES: usize = 4;
/// A square is kept until it is this much larger than it need be.
const SLACK: f64 = 1.35;

/// The distances at which one cascade ends and the next begins.
pub(crate) type Splits = [f64; CASCADES - 1];

/// The part of the camera's axis along which it sees surfaces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub near: f64,
    pub far: f64,
    /// If they have been chosen for what lies in it.
    pub splits: Option<Splits>,
}

impl Range {
    /// All that a camera could see of a box.
    pub fn of_bounds(camera: &Camera, bounds: &Bounds) -> Self {
        let middle = (bounds.center() - camera.eye).dot(camera.forward());
        let reach = bounds.half_size().dot(camera.forward().abs());
        Self { near: middle - reach, far: middle + reach, splits: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Square {
    center: DVec2,
    half_side: f64,
}

pub(super) struct Cascades {
    /// From the light's space, in which it shines down -Z, to the world.
    rotation: DQuat,
    /// The scene in the light's space.
    scene: Bounds,
    squares: [Option<Square>; CASCADES],
}

impl Cascades {
    pub fn new(direction: DVec3, scene: &Bounds) -> Self {
        let lens = Projection::Orthographic { half_height: 1.0, near: 0.0, far: 1.0 };
        let rotation = Camera::look_at(DVec3::ZERO, direction, lens).rotation;
        Self { rotation, scene: scene.transformed(&DAffine3::from_quat(rotation.inverse())), squares: [None; CASCADES] }
    }

    /// Fits the squares to a view, for maps of `side` texels. `spread` is how far the view reaches from its axis at a
    /// distance of one. Returns a bit for each that has changed.
    pub fn fit(&mut self, camera: &Camera, spread: DVec2, visible: Range, side: u32) -> u32 {
        let splits = splits(camera, visible);
        let mut changed = 0;
        for index in 0..CASCADES {
            let square = self.fit_slice(camera, spread, [splits[index], splits[index + 1]], side, self.squares[index]);
            changed |= u32::from(self.squares[index].replace(square) != Some(square)) << index;
        }
        changed
    }

    fn fit_slice(&self, camera: &Camera, spread: DVec2, slice: [f64; 2], side: u32, held: Option<Square>) -> Square {
        let half_size = |distance: f64| {
            spread * if matches!(camera.projection, Projection::Perspective { .. }) { distance } else { 1.0 }
        };
        let light_from_camera = DAffine3::from_quat(self.rotation.inverse())
            * DAffine3::from_rotation_translation(camera.rotation, camera.eye);
        let end = |distance: f64| {
            Bounds::around(DVec3::NEG_Z * distance, half_size(distance).extend(0.0)).transformed(&light_from_camera)
        };
        let seen = end(slice[0]).union(end(slice[1]));
        let [min, max] = [seen.min, seen.max].map(|corner| corner.clamp(self.scene.min, self.scene.max).truncate());

        // The slice's sphere, which does not change as the camera turns.
        let [near, far] = slice.map(|distance| half_size(distance).length_squared());
        let length = slice[1] - slice[0];
        let beyond_center = (0.5 * (length - (far - near) / length)).max(0.0);
        let radius = (far + beyond_center * beyond_center).sqrt();
        let usable = 1.0 - 16.0 / f64::from(side);
        let needed = radius.min(self.scene.half_size().truncate().max_element()).max(1e-20) / usable;

        // A size that has just been outgrown is probably still growing.
        let headroom =
            if held.is_some_and(|held| (needed / 1.2..needed).contains(&held.half_side)) { 1.25 } else { 1.04 };
        let held = held.filter(|held| (needed..needed * SLACK).contains(&held.half_side));
        let holds = |held: &Square| {
            (held.center - min).max(max - held.center).max_element() <= held.half_side * (1.0 - 8.0 / f64::from(side))
        };
        held.filter(holds).unwrap_or_else(|| {
            let half_side = held.map_or(needed * headroom, |held| held.half_side);
            let texel = 2.0 * half_side / f64::from(side);
            Square { center: (min.midpoint(max) / texel).round() * texel, half_side }
        })
    }

    /// The light's camera for a fitted cascade. It reaches through the whole scene, so every caster is in it.
    pub fn camera(&self, index: usize) -> Camera {
        let Square { center, half_side } = self.squares[index].expect("a fitted cascade");
        let margin = self.scene.radius() / 16.0 + half_side;
        let far = (self.scene.max.z - self.scene.min.z + 2.0 * margin) as f32;
        Camera {
            eye: self.rotation * center.extend(self.scene.max.z + margin),
            rotation: self.rotation,
            projection: Projection::Orthographic { half_height: half_side as f32, near: 0.0, far },
        }
    }
}

/// Where each slice starts and ends. Unless that has been chosen, in perspective each is the same number of times as
/// far as the one before, which gives each the same texels for a pixel.
/// The range is widened, since it was seen a few frames ago.
fn splits(camera: &Camera, Range { near, far, splits }: Range) -> [f64; CASCADES + 1] {
    const MARGIN: f64 = 1.2;
    const GREATEST_RATIO: f64 = 4096.0;
    let share = |index: usize| index as f64 / CASCADES as f64;
    match camera.projection {
        Projection::Perspective { near: plane, .. } => {
            let far = far.max(f64::from(plane)) * MARGIN;
            let near = near.max(f64::from(plane)).max(far / GREATEST_RATIO).min(far / MARGIN);
            let chosen = |index: usize| splits?.get(index - 1).copied();
            std::array::from_fn(|index| {
                if index == 0 { 0.0 } else { chosen(index).unwrap_or(near * (far / near).powf(share(index))) }
            })
        }
        Projection::Orthographic { half_height, .. } => {
            let margin = (far - near + f64::from(half_height)) * (MARGIN - 1.0) / 2.0;
            std::array::from_fn(|index| near - margin + (far - near + 2.0 * margin) * share(index))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walking_camera_moves_cascades_seldom_and_by_whole_texels() {
        let mut cascades = Cascades::new(DVec3::new(0.3, -1.0, 0.2), &Bounds::around(DVec3::ZERO, DVec3::splat(500.0)));
        let (mut moves, mut first) = (0, None);
        for step in 0..400 {
            let (eye, turn) = (DVec3::new(f64::from(step) * 0.02, 2.0, 0.0), f64::from(step) * 0.004);
            let lens = Projection::Perspective { fov_y: 1.0, near: 0.1 };
            let camera = Camera::look_at(eye, eye + DVec3::new(turn.sin(), -0.2, turn.cos()), lens);
            moves += cascades
                .fit(&camera, DVec2::new(0.8, 0.55), Range { near: 2.0, far: 100.0 + turn, splits: None }, 1024)
                .count_ones();
            for (now, then) in
                cascades.squares.iter().flatten().zip(first.get_or_insert(cascades.squares).iter().flatten())
            {
                let texels = (now.center - then.center) / (2.0 * then.half_side / 1024.0);
                assert!(now.half_side == then.half_side && texels.abs_diff_eq(texels.round(), 1e-6));
            }
        }
        assert!((5..100).contains(&moves), "{moves} moves");
    }
}
