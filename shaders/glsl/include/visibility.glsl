// Reading the visibility buffer, whoever wrote it.
#include "frame.glsl"

layout(set = 0, binding = 1) uniform texture2D depth_attachment;
layout(set = 0, binding = 2) uniform utexture2D id_attachment;

// A depth of zero means that nothing was drawn.
struct Sample {
    float depth;
    uint id;
};

Sample read_visibility(ivec2 pixel) {
    if (ATTACHMENTS != 0)
        return Sample(texelFetch(depth_attachment, pixel, 0).x, texelFetch(id_attachment, pixel, 0).x);
    uvec2 both = PairArray(frame.visibility).at[pixel_index(pixel)];
    return Sample(uintBitsToFloat(both.y), both.x);
}
