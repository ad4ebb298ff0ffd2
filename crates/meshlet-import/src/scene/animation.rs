//! Reads keyframes. Channels that move nothing in the scene are left out, but every animation keeps its place.

use glam::Vec4;
use meshlet_format::scene::{Animation, Channel, Interpolation, Property};

use super::nodes::Layout;
use crate::data::{Accessor, Selection};
use crate::document::Document;
use crate::error::{Result, Within, ensure, try_map};
use crate::schema;

/// Whether a channel changes a transform rather than morph weights.
pub fn moves_node(channel: &Channel) -> bool {
    channel.property != Property::Weights
}

pub fn read_all(document: &Document, layout: &Layout) -> Result<Vec<Animation>> {
    try_map(&document.root.animations, |index, animation| {
        let channels = try_map(&animation.channels, |number, channel| {
            read_channel(document, layout, animation, channel).within(|| format!("animation {index}: channel {number}"))
        })?;
        let channels = channels.into_iter().flatten().collect();
        Ok(Animation { name: animation.name.clone().unwrap_or_default(), channels })
    })
}

/// One channel for each node that it reaches: the weights of an instanced node reach all its instances.
fn read_channel(
    document: &Document,
    layout: &Layout,
    animation: &schema::Animation,
    channel: &schema::Channel,
) -> Result<Vec<Channel>> {
    let Some(target) = channel.target.node else { return Ok(Vec::new()) };
    document.root.nodes.find(target)?;
    let Some(node) = layout.places[target.index()] else { return Ok(Vec::new()) };
    let (property, nodes, per_key) = match (channel.target.path.as_str(), layout.morphed.get(&target)) {
        ("translation", _) => (Property::Translation, node..node + 1, 1),
        ("rotation", _) => (Property::Rotation, node..node + 1, 1),
        ("scale", _) => (Property::Scale, node..node + 1, 1),
        ("weights", Some((nodes, target_count))) => (Property::Weights, nodes.clone(), *target_count),
        _ => return Ok(Vec::new()),
    };
    let sampler = animation.samplers.find(channel.sampler)?;
    let (interpolation, per_key) = match sampler.interpolation {
        schema::Interpolation::Step => (Interpolation::Step, per_key),
        schema::Interpolation::Linear => (Interpolation::Linear, per_key),
        schema::Interpolation::CubicSpline => (Interpolation::CubicSpline, per_key * 3),
    };

    let input = Accessor::open(document, sampler.input)?;
    let times = input.read_finite::<1>(&Selection::Run(0..input.sound_count()?))?.into_flattened();
    ensure!(times.is_sorted(), "the times in accessor {} go backwards", sampler.input);
    if times.is_empty() {
        return Ok(Vec::new());
    }
    let output = Accessor::open(document, sampler.output)?;
    let (count, needed) = (output.sound_count()?, times.len().saturating_mul(per_key));
    ensure!(count == needed, "accessor {} has {count} values, but the keyframes need {needed}", sampler.output);
    let all = Selection::Run(0..count);
    let values = match property {
        Property::Translation | Property::Scale => output.read_finite::<3>(&all)?.into_flattened(),
        Property::Weights => output.read_finite::<1>(&all)?.into_flattened(),
        Property::Rotation => {
            ensure!(output.width() == 4, "the rotations in accessor {} are not of type VEC4", sampler.output);
            let mut rotations = output.read_finite::<4>(&all)?;
            // A spline's tangents are not rotations, and its result is normalized when it is sampled.
            if interpolation != Interpolation::CubicSpline {
                rotations.iter_mut().for_each(|key| *key = Vec4::from_array(*key).normalize_or(Vec4::W).into());
            }
            rotations.into_flattened()
        }
    };
    document.budget.spend::<Channel>(nodes.len())?;
    document.budget.spend::<f32>((times.len() + values.len()).saturating_mul(nodes.len().saturating_sub(1)))?;
    let copies = std::iter::repeat_n((times, values), nodes.len());
    Ok(nodes
        .zip(copies)
        .map(|(node, (times, values))| Channel { node, property, interpolation, times, values })
        .collect())
}
