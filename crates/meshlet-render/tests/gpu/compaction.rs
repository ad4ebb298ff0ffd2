//! A model of how `cluster.task` compacts its survivors, at the subgroup sizes that no driver at hand has.

use crate::support::random::Random;

const SHADER: &str = include_str!("../../../../shaders/glsl/cluster.task");

/// The statements that [`task_workgroup`] stands for, in their order.
const MODELLED: [&str; 9] = [
    "if (gl_LocalInvocationIndex == 0) survivors = 0;",
    "barrier();",
    "if (slot != NONE) {",
    "uvec4 ballot = subgroupBallot(fate == VISIBLE);",
    "if (subgroupElect()) first = atomicAdd(survivors, subgroupBallotBitCount(ballot));",
    "first = subgroupBroadcastFirst(first);",
    "if (fate == VISIBLE) payload.slots[first + subgroupBallotExclusiveBitCount(ballot)] = slot;",
    "barrier();",
    "EmitMeshTasksEXT(",
];

/// Runs one workgroup over a queue of verdicts, with its subgroups in a random order. Returns the items launched.
fn task_workgroup(visible: &[bool], group: usize, lanes: usize, subgroup: usize, random: &mut Random) -> Vec<usize> {
    let items: Vec<_> = (group * lanes..(group + 1) * lanes).collect();
    let mut waiting: Vec<_> = items.chunks(subgroup).collect();
    let (mut payload, mut survivors) = (vec![None; lanes], 0);
    while !waiting.is_empty() {
        let active = waiting.swap_remove(random.below(waiting.len()));
        let survives = |lane: &usize| active[*lane] < visible.len() && visible[active[*lane]];
        let ballot: u128 = (0..active.len()).filter(survives).map(|lane| 1 << lane).sum();
        let first = survivors;
        survivors += ballot.count_ones() as usize;
        for lane in (0..active.len()).filter(survives) {
            let place = first + (ballot & ((1 << lane) - 1)).count_ones() as usize;
            assert_eq!(payload[place].replace(active[lane]), None, "two lanes wrote one place");
        }
    }
    payload[..survivors].iter().map(|item| item.expect("a mesh workgroup got an unwritten place")).collect()
}

#[test]
fn each_survivor_is_launched_once_at_every_subgroup_size() {
    let mut random = Random::new(2);
    for (subgroup, lanes) in (2..=7).flat_map(|power| [4, 24, 32, 64, 128].map(|lanes| (1 << power, lanes))) {
        for share in [0.0, 0.1, 0.5, 0.9, 1.0] {
            for length in [0, 1, lanes - 1, lanes, lanes + 1, random.below(5 * lanes)] {
                let visible: Vec<_> = (0..length).map(|_| random.chance(share)).collect();
                // The grid is a rectangle, so whole workgroups can lie past the end.
                let groups = 0..length.div_ceil(lanes) + 1;
                let mut launched: Vec<_> =
                    groups.flat_map(|group| task_workgroup(&visible, group, lanes, subgroup, &mut random)).collect();
                launched.sort_unstable();
                let expected: Vec<_> = (0..length).filter(|item| visible[*item]).collect();
                assert_eq!(launched, expected, "subgroups of {subgroup} in workgroups of {lanes}");
            }
        }
    }
}

#[test]
fn the_shader_is_what_the_model_says_and_launches_once_in_uniform_control_flow() {
    let mut rest = SHADER;
    for statement in MODELLED {
        // One indent means that the statement is in no branch or loop.
        let found = rest.split_once(&format!("\n    {statement}"));
        rest = found.unwrap_or_else(|| panic!("the shader no longer has `{statement}`; update the model")).1;
    }
    assert_eq!(SHADER.matches("EmitMeshTasksEXT(").count(), 1);
    assert!(!SHADER.split_once("void main()").unwrap().1.contains("return"));
}
