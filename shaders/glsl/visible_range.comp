// Finds the nearest and the farthest visible depth, and how depths are spread between them.
// The CPU fits later frames' cascades to these.
#include "depth_range.glsl"

const uint SIDE = 16;

layout(local_size_x = SIDE, local_size_y = SIDE) in;

shared uint bins[DEPTH_BINS];

void count_depths() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < DEPTH_BINS) bins[lane] = 0;
    barrier();
    float depth = pixel_depths(ivec2(gl_GlobalInvocationID.xy * (RANGE_TILE / SIDE) + band_origin())).y;
    if (depth > 0.0)
        atomicAdd(
            bins[min((floatBitsToUint(1.0) - floatBitsToUint(min(depth, 1.0))) >> DEPTH_BIN_SHIFT, DEPTH_BINS - 1)], 1);
    barrier();
    if (lane < DEPTH_BINS && bins[lane] != 0) atomicAdd(WordOutput(ROUND.counters).at[COUNT_DEPTHS + lane], bins[lane]);
}

void main() {
    count_depths();
    ivec2 first = ivec2(gl_WorkGroupID.xy * RANGE_TILE + gl_LocalInvocationID.xy + band_origin());
    vec2 range = vec2(HUGE, 0.0);
    for (uint y = 0; y < RANGE_TILE; y += SIDE) {
        [[unroll]] for (uint x = 0; x < RANGE_TILE; x += SIDE)
            range = join_depths(range, pixel_depths(first + ivec2(x, y)));
    }
    range = vec2(subgroupMin(range.x), subgroupMax(range.y));
    if (subgroupElect() && range.y > 0.0) {
        atomicMax(WordOutput(ROUND.counters).at[COUNT_FARTHEST], ~floatBitsToUint(range.x));
        atomicMax(WordOutput(ROUND.counters).at[COUNT_NEAREST], floatBitsToUint(range.y));
    }
}
