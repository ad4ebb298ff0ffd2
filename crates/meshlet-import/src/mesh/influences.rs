//! Reads the joints and weights of a skinned primitive.

use meshlet_format::source::Influences;

use super::primitive::Vertices;
use crate::error::{Result, ensure};

/// The most joints that move one vertex.
const MAX_JOINTS: usize = 8;

/// One or two sets with each vertex's strongest joints first, or none if the primitive has no joints.
pub fn read(vertices: &Vertices, joint_count: usize) -> Result<Vec<Influences>> {
    let mut sets = Vec::new();
    for set in 0.. {
        let joints = vertices.read(&format!("JOINTS_{set}"), |joints, used| joints.read::<u32, 4>(used, |_| Ok(())))?;
        let weights =
            vertices.read(&format!("WEIGHTS_{set}"), |weights, used| weights.normalized().read_finite::<4>(used))?;
        if joints.is_empty() || weights.is_empty() {
            break;
        }
        sets.push((joints, weights));
    }

    let mut kept = vec![Influences::default(); sets.len().min(MAX_JOINTS / 4)];
    let (mut pulls, mut most) = (Vec::new(), 0);
    for vertex in 0..sets.first().map_or(0, |(joints, _)| joints.len()) {
        pulls.clear();
        pulls.extend(sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex])));
        pulls.retain(|&(_, weight)| weight > 0.0);
        if pulls.is_empty() {
            pulls.push((sets[0].0[vertex][0], 1.0));
        }
        for &(joint, _) in &pulls {
            ensure!((joint as usize) < joint_count, "joint {joint} is out of range for a skin of {joint_count} joints");
        }
        most = most.max(pulls.len());
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.resize(MAX_JOINTS, (0, 0.0));
        let total: f64 = pulls.iter().map(|&(_, weight)| f64::from(weight)).sum();
        for (set, pulls) in kept.iter_mut().zip(pulls.as_chunks::<4>().0) {
            set.joints.push(pulls.map(|(joint, _)| joint as u16));
            set.weights.push(pulls.map(|(_, weight)| (f64::from(weight) / total) as f32));
        }
    }
    if most > MAX_JOINTS {
        vertices.document.warnings.add(format!("only the {MAX_JOINTS} strongest joints of each vertex were kept"));
    }
    kept.truncate(most.div_ceil(4));
    Ok(kept)
}
