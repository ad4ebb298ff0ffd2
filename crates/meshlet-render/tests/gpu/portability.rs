//! Shaders ask only for what Vulkan promises their stage, which a generous driver would never show.

use meshlet_shaders::Shader;

const OP_ENTRY_POINT: u32 = 15;
const OP_CAPABILITY: u32 = 17;

/// The first operand of each instruction with this opcode.
fn operands(shader: Shader, opcode: u32) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    let words = shader.spirv();
    let next = |at: &usize| Some(at + (words[*at] >> 16) as usize).filter(|next| *next < words.len());
    let starts = std::iter::successors(Some(HEADER_WORDS), next);
    starts.filter(|at| words[*at] & 0xffff == opcode).map(|at| words[at + 1]).collect()
}

fn shaders_with(capability: u32) -> Vec<Shader> {
    Shader::ALL.iter().copied().filter(|shader| operands(*shader, OP_CAPABILITY).contains(&capability)).collect()
}

#[test]
fn only_compute_and_task_shaders_use_subgroups() {
    const GROUP_NON_UNIFORM: u32 = 61;
    const COMPUTE: u32 = 5;
    const TASK: u32 = 5364;
    let users = shaders_with(GROUP_NON_UNIFORM);
    assert!(users.contains(&Shader::Task));
    for shader in users {
        assert!(matches!(operands(shader, OP_ENTRY_POINT)[..], [COMPUTE | TASK]), "{shader:?}");
    }
}

#[test]
fn no_shader_needs_the_geometry_feature_for_primitive_ids() {
    const GEOMETRY: u32 = 2;
    assert_eq!(shaders_with(GEOMETRY), []);
}
