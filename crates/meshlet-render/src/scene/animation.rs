//! Sampling an animation's channels, as glTF defines it.

use glam::{Quat, Vec4};
use meshlet_format::scene::{Animation, Channel, Interpolation, Property};

/// The time of its last keyframe.
pub(super) fn duration(animation: &Animation) -> f32 {
    animation.channels.iter().filter_map(|channel| channel.times.last()).fold(0.0, |longest, last| last.max(longest))
}

/// Writes the channel's components at a time. Outside its keyframes it holds the nearest.
pub(super) fn sample(channel: &Channel, seconds: f32, out: &mut [f32]) {
    let (times, size) = (&channel.times, out.len());
    let after = times.partition_point(|time| *time <= seconds);
    let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
    let span = times[to] - times[from];
    let t = if span > 0.0 { (seconds - times[from]) / span } else { 0.0 };
    let element = |index: usize| &channel.values[index * size..][..size];
    let mut blend = |terms: &[(usize, f32)]| {
        for (component, value) in out.iter_mut().enumerate() {
            *value = terms.iter().map(|(index, weight)| element(*index)[component] * weight).sum();
        }
    };
    match (channel.interpolation, channel.property) {
        (Interpolation::Step, _) => blend(&[(from, 1.0)]),
        (Interpolation::Linear, Property::Rotation) => {
            rotation(element(from)).slerp(rotation(element(to)), t).write_to_slice(out)
        }
        (Interpolation::Linear, _) => blend(&[(from, 1.0 - t), (to, t)]),
        (Interpolation::CubicSpline, _) => {
            let (arrival, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            let (leaving, entering) = (span * t * rest * rest, -span * t * t * rest);
            blend(&[(3 * from + 1, 1.0 - arrival), (3 * from + 2, leaving), (3 * to, entering), (3 * to + 1, arrival)]);
        }
    }
}

pub(super) fn rotation(components: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(components).normalize_or(Vec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(interpolation: Interpolation, values: &[f32], seconds: f32) -> f32 {
        let channel = Channel {
            node: 0,
            property: Property::Weights,
            interpolation,
            times: vec![1.0, 3.0],
            values: values.to_vec(),
        };
        let mut out = [0.0];
        sample(&channel, seconds, &mut out);
        out[0]
    }

    #[test]
    fn each_interpolation_follows_the_specification() {
        assert_eq!([0.0, 2.9, 3.0, 9.0].map(|time| at(Interpolation::Step, &[4.0, 8.0], time)), [4.0, 4.0, 8.0, 8.0]);
        assert_eq!([0.0, 1.5, 9.0].map(|time| at(Interpolation::Linear, &[4.0, 8.0], time)), [4.0, 5.0, 8.0]);
        // With these values and tangents the spline is the cube of the time.
        let cube = [9.0, 1.0, 3.0, 27.0, 27.0, 9.0];
        assert_eq!(
            [0.0, 1.5, 2.0, 9.0].map(|time| at(Interpolation::CubicSpline, &cube, time)),
            [1.0, 3.375, 8.0, 27.0]
        );
    }

    #[test]
    fn a_rotation_takes_the_short_way_at_an_even_speed() {
        let values = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()].concat();
        let channel = Channel {
            node: 0,
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: vec![0.0, 1.0],
            values,
        };
        let mut out = [0.0; 4];
        sample(&channel, 0.25, &mut out);
        assert!(rotation(&out).dot(Quat::from_rotation_y(0.5)).abs() > 0.99999);
    }
}
