// For `indirect`: one corner of a listed triangle, or of a spilled cluster's.
#include "queue.glsl"
#include "vertex.glsl"

layout(location = 0) flat out uint id;

#ifdef SHADOW_VIEWPORT
out float gl_ClipDistance[2];
#endif

// NONE beyond the queue's end, which the last vertices of a slice may be.
uint find_triangle() {
    bool spilled = current.source == QUEUE_SPILLS;
    uint item = in_all_slices(spilled ? gl_InstanceIndex : gl_VertexIndex / 3);
    uint count = queue_length(bin_queue(current.source, current.index));
    Bin bin = ROUND.bins[current.index];
    if (item >= (spilled ? count : min(count, ROUND.triangle_capacity))) return NONE;
    return spilled ? triangle_id(WordArray(bin.spills).at[item], gl_VertexIndex / 3) : WordArray(bin.pieces).at[item];
}

void main() {
    uint found = find_triangle();
    id = found;
    gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
#ifdef SHADOW_VIEWPORT
    gl_ClipDistance[0] = gl_ClipDistance[1] = 0.0;
#endif
    if (found == NONE) return;
    Placed placed = load_slot(found >> TRIANGLE_BITS);
    uint triangle = found & (CLUSTER_SIZE - 1);
    if (triangle >= placed.cluster.triangle_count) return;
    vec4 clip = clip_position(placed, read_triangle(placed.cluster, placed.instance, triangle)[gl_VertexIndex % 3]);
#ifdef SHADOW_VIEWPORT
    gl_ClipDistance[0] = clip.w - clip.x;
    gl_ClipDistance[1] = clip.w - clip.y;
    clip = to_shadow_viewport(placed.view, clip);
#endif
    gl_Position = clip;
}
