// Reports the nearest surface under one pixel, blended ones included.
#include "cluster.glsl"
#include "layers.glsl"
#include "slice.glsl"

layout(local_size_x = 1) in;

void main() {
    if (!in_band(ivec2(frame.pick))) return;
    Sample nearest = nearest_layer(ivec2(frame.pick)).at;
    if (nearest.depth == 0.0) return;
    WordOutput(ROUND.counters).at[COUNT_PICKED] = load_slot(nearest.id >> TRIANGLE_BITS).instance_index;
    WordOutput(ROUND.counters).at[COUNT_PICKED + 1] = floatBitsToUint(nearest.depth);
}
