// For `indirect`: one corner of a listed triangle, or of a spilled cluster's.
#include "vertex.glsl"

layout(location = 0) flat out uint id;

void main() {
    uint index = gl_VertexIndex / 3;
    id = current.spills != 0
        ? triangle_id(WordArray(ROUND.bins[current.index].spills).at[gl_InstanceIndex], index)
        : WordArray(ROUND.bins[current.index].pieces).at[index];
    Placed placed = load_slot(id >> TRIANGLE_BITS);
    uint triangle = id & (CLUSTER_SIZE - 1);
    gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
    if (triangle < placed.cluster.triangle_count) {
        gl_Position = clip_position(placed, read_triangle(placed.cluster, placed.instance, triangle)[gl_VertexIndex % 3]);
    }
}
