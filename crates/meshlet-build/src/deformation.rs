//! Joints and morph targets. They are copied from source vertices, never blended.

use glam::{Vec3, Vec4};
use meshlet_format::geometry::{Grid, Sphere};
use meshlet_format::source::{Influences, MorphTarget, SourceMesh};

use crate::bounds;
use crate::grid::Snap;
use crate::id_map::mix;

/// Weights are stored in units of two to this power.
pub(crate) const WEIGHT_EXPONENT: i8 = -10;

/// How a mesh's vertices move, indexed by source vertex.
#[derive(Default)]
pub(crate) struct Deformation {
    pub influences: Vec<Influences>,
    /// Their position offsets are in grid units.
    pub targets: Vec<MorphTarget>,
    /// For each joint, a sphere round the source vertices that it moves.
    pub joint_bounds: Vec<Sphere>,
    /// The mean radius of those that hold a vertex.
    pub joint_radius: f32,
}

/// Words that are equal for vertices that stay together in every pose.
pub(crate) fn motion(source: &SourceMesh, vertex: usize) -> impl Iterator<Item = u32> {
    let influences = (!source.influences.is_empty()).then(|| {
        let pairs = quantized_influences(&source.influences, vertex);
        let mut words = pairs.map(|(joint, weight)| u32::from(joint) << 16 | weight as u32);
        words.sort_unstable();
        words
    });
    let offsets = source.targets.iter().filter_map(move |target| target.positions.get(vertex)).flatten();
    influences.into_iter().flatten().chain(offsets.map(|offset| (offset + 0.0).to_bits()))
}

/// A vertex's joints with weights that sum to exactly one. Unused slots are zero.
pub(crate) fn quantized_influences(sets: &[Influences], vertex: usize) -> [(u16, i32); 8] {
    const ONE: i32 = 1 << -WEIGHT_EXPONENT;
    let slots = || sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
    let total: f64 = slots().map(|(_, weight)| f64::from(weight.max(0.0))).sum();
    let mut pairs = [(0, 0); 8];
    // Rounding the running sum keeps each weight within one unit and the total exact.
    let (mut sum, mut given) = (0.0, 0);
    for (pair, (joint, weight)) in pairs.iter_mut().zip(slots()) {
        sum += f64::from(weight.max(0.0));
        let due = if total > 0.0 { (sum / total * f64::from(ONE)).round() as i32 } else { ONE };
        if due > given {
            *pair = (joint, due - given);
        }
        given = due;
    }
    pairs
}

impl Deformation {
    /// Takes the joints and targets out of the source.
    pub fn take(source: &mut SourceMesh, grid: Grid) -> Self {
        let joint_bounds = joint_bounds(source, grid);
        let radii = || joint_bounds.iter().map(|sphere| sphere.radius).filter(|&radius| radius >= 0.0);
        let joint_radius = radii().sum::<f32>() / radii().count().max(1) as f32;
        let mut targets = std::mem::take(&mut source.targets);
        for offset in targets.iter_mut().flat_map(|target| target.positions.as_flattened_mut()) {
            *offset = (f64::from(*offset) / grid.step()).clamp(-1e18, 1e18) as f32;
        }
        Self { influences: std::mem::take(&mut source.influences), targets, joint_bounds, joint_radius }
    }

    pub fn is_rigid(&self) -> bool {
        self.influences.is_empty() && self.targets.is_empty()
    }

    /// The farthest that each target moves a vertex, once its offsets are rounded.
    pub fn target_reach(&self) -> Vec<f32> {
        let reach = |target: &MorphTarget| {
            let longest = target.positions.iter().map(|&offset| Vec3::from(offset).length()).fold(0.0, f32::max);
            if longest > 0.0 { longest * 1.000_01 + 1.0 } else { 0.0 }
        };
        self.targets.iter().map(reach).collect()
    }

    /// A random projection of a vertex's joint weights: vertices far apart in it follow different joints.
    pub fn skin_signature(&self, vertex: usize) -> Vec4 {
        let slots = self.influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        slots.map(|(joint, weight)| direction(joint.into()) * weight.clamp(0.0, 1.0)).sum()
    }

    /// A random projection of a vertex's morph offsets, in grid units.
    pub fn morph_signature(&self, vertex: usize) -> Vec4 {
        let project = |(index, target): (usize, &MorphTarget)| {
            let offset = target.positions.get(vertex).copied().unwrap_or_default();
            (0..3).map(|axis| direction((index * 3 + axis) as u32) * offset[axis]).sum::<Vec4>()
        };
        self.targets.iter().enumerate().map(project).sum()
    }
}

/// A unit vector that depends on the seed alone.
fn direction(seed: u32) -> Vec4 {
    let bytes = ((mix(mix(mix(1, seed), seed), 0) >> 32) as u32).to_le_bytes();
    Vec4::from_array(bytes.map(|byte| f32::from(byte) - 127.5)).normalize()
}

fn joint_bounds(source: &SourceMesh, grid: Grid) -> Vec<Sphere> {
    if source.influences.is_empty() {
        return Vec::new();
    }
    let snap = Snap::new(grid);
    let mut used = vec![false; source.positions.len()];
    for &index in &source.indices {
        used[index as usize] = true;
    }
    let mut moved = Vec::new();
    for vertex in (0..used.len()).filter(|&vertex| used[vertex]) {
        for (joint, weight) in quantized_influences(&source.influences, vertex) {
            moved.resize_with(moved.len().max(usize::from(joint) + 1), Vec::new);
            if weight > 0 {
                moved[usize::from(joint)].push(snap.apply(source.positions[vertex]));
            }
        }
    }
    let unused = Sphere { center: Vec3::ZERO, radius: -1.0 };
    moved.iter().map(|points| if points.is_empty() { unused } else { bounds::round_points(points) }).collect()
}
