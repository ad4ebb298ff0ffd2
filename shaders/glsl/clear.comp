// Empties what this frame's passes combine into with atomics. One lane takes two pixels.
#include "frame.glsl"

layout(local_size_x = CLEAR_GROUP) in;

void main() {
    uint stride = gl_NumWorkGroups.x * CLEAR_GROUP;
    uint pairs = (frame.size.x * frame.size.y + 1) / 2;
    for (uint index = gl_GlobalInvocationID.x; index < pairs; index += stride) {
        if (ATTACHMENTS == 0) QuadOutput(frame.visibility).at[index].words = uvec4(0);
        if (BLENDING != 0) PairOutput(frame.fragment_heads).at[index] = uvec2(NONE);
        if (OVERDRAW != 0) PairOutput(frame.overdraw).at[index] = uvec2(0);
    }
    uint first = frame.pyramid_offsets[PYRAMID_GROUP_LEVEL + 1];
    for (uint index = first + gl_GlobalInvocationID.x; index < frame.pyramid_offsets[PYRAMID_LEVELS]; index += stride) {
        FloatOutput(frame.pyramids[LATE]).at[index] = HUGE;
    }
}
