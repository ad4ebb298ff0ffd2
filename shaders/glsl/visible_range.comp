// Finds the nearest and the farthest visible depth, which the CPU fits later frames' cascades to.
#include "depth_range.glsl"

const uint SIDE = 16;

layout(local_size_x = SIDE, local_size_y = SIDE) in;

void main() {
    ivec2 first = ivec2(gl_WorkGroupID.xy * RANGE_TILE + gl_LocalInvocationID.xy);
    vec2 range = vec2(HUGE, 0.0);
    for (uint y = 0; y < RANGE_TILE; y += SIDE) {
        [[unroll]] for (uint x = 0; x < RANGE_TILE; x += SIDE) range = join_depths(range, pixel_depths(first + ivec2(x, y)));
    }
    range = vec2(subgroupMin(range.x), subgroupMax(range.y));
    if (subgroupElect() && range.y > 0.0) {
        atomicMax(WordOutput(ROUND.counters).at[COUNT_FARTHEST], ~floatBitsToUint(range.x));
        atomicMax(WordOutput(ROUND.counters).at[COUNT_NEAREST], floatBitsToUint(range.y));
    }
}
