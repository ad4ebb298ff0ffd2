// The uniform buffer, the push constants and plain arrays.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef ATOMICS_64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#endif
#include "layout.glsl"

layout(set = 0, binding = 0, scalar) uniform Uniforms { Frame frame; };
layout(push_constant, scalar) uniform Constants { Step current; };

layout(buffer_reference, scalar, buffer_reference_align = 4) restrict readonly buffer WordArray { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer WordOutput { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) restrict readonly buffer FloatArray { float at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer FloatOutput { float at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) restrict readonly buffer PairArray { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer PairOutput { uvec2 at[]; };

#define ROUND frame.rounds[SHADOW_ROUND]

const float PI = 3.14159265;
const float HUGE = 1e30;

uvec2 offset_address(uvec2 address, uint bytes) {
    uint carry;
    uint low = uaddCarry(address.x, bytes, carry);
    return uvec2(low, address.y + carry);
}

uint pixel_index(ivec2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}

// In range even for NaN, which a product of a file's finite numbers can be.
uvec2 clamp_to_index(vec2 point, uvec2 last) {
    return min(uvec2(clamp(point, vec2(0.0), vec2(last))), last);
}

// Shadow views always cull: without it each would draw the whole scene.
bool is_culling(uint stage) {
    return SHADOW_ROUND != 0 || (frame.culling & stage) != 0;
}

float max3(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// The inverse transpose, times the determinant.
mat3 cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}
