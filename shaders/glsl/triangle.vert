// For `indirect`: one corner of a listed triangle, or of a spilled cluster's.
#include "vertex.glsl"

layout(location = 0) flat out uint id;

#ifdef SHADOW_VIEWPORT
out float gl_ClipDistance[2];
#endif

void main() {
    uint index = gl_VertexIndex / 3;
    id = current.source == QUEUE_SPILLS
        ? triangle_id(WordArray(ROUND.bins[current.index].spills).at[gl_InstanceIndex], index)
        : WordArray(ROUND.bins[current.index].pieces).at[index];
    Placed placed = load_slot(id >> TRIANGLE_BITS);
    uint triangle = id & (CLUSTER_SIZE - 1);
    vec4 clip = vec4(0.0, 0.0, -1.0, 1.0);
    if (triangle < placed.cluster.triangle_count) {
        clip = clip_position(placed, read_triangle(placed.cluster, placed.instance, triangle)[gl_VertexIndex % 3]);
    }
#ifdef SHADOW_VIEWPORT
    gl_ClipDistance[0] = clip.w - clip.x;
    gl_ClipDistance[1] = clip.w - clip.y;
    clip = to_shadow_viewport(placed.view, clip);
#endif
    gl_Position = clip;
}
