// The snapped vertices of the cluster that a workgroup is working on.
#include "triangle.glsl"

shared uvec4 shared_corners[CLUSTER_SIZE];

void store_corner(uint vertex, Corner corner) {
    shared_corners[vertex] = uvec4(corner.xy, floatBitsToUint(corner.depth), corner.flags);
}

Corner load_corner(uint vertex) {
    uvec4 words = shared_corners[vertex];
    return Corner(ivec2(words.xy), uintBitsToFloat(words.z), words.w);
}

// Every lane of the workgroup must call this.
void store_corners(Placed placed) {
    barrier();
    for (uint vertex = gl_LocalInvocationIndex; vertex < placed.cluster.vertex_count; vertex += gl_WorkGroupSize.x) {
        store_corner(vertex, snap(placed.view, clip_position(placed, vertex)));
    }
    barrier();
}
