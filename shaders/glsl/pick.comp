// Reports the nearest surface under one pixel, blended ones included.
#include "cluster.glsl"
#include "layers.glsl"

layout(local_size_x = 1) in;

void main() {
    Sample nearest = next_blended(ivec2(frame.pick), Sample(HUGE, 0)).at;
    if (nearest.depth == 0.0) nearest = read_visibility(ivec2(frame.pick));
    if (nearest.depth == 0.0) return;
    WordOutput(ROUND.counters).at[COUNT_PICKED] = load_slot(nearest.id >> TRIANGLE_BITS).instance_index;
    WordOutput(ROUND.counters).at[COUNT_PICKED + 1] = floatBitsToUint(nearest.depth);
}
