// Empties the shadow views that are about to be drawn. One row of workgroups a batch, whose texels are consecutive.
#include "frame.glsl"

layout(local_size_x = CLEAR_GROUP) in;

void main() {
    uvec2 views = PairArray(frame.shadow_batches).at[gl_WorkGroupID.y];
    View first = ViewArray(frame.shadow_views).at[views.x];
    uint quads = views.y * uint(first.size.x * first.size.y) / 4;
    for (uint index = gl_GlobalInvocationID.x; index < quads; index += gl_NumWorkGroups.x * CLEAR_GROUP) {
        QuadOutput(frame.shadow_atlas).at[first.first_texel / 4 + index].words = uvec4(0);
    }
}
