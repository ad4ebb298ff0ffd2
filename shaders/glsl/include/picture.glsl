// The picture that a frame ends in.
#include "color.glsl"

layout(set = 0, binding = 3, rgba8) uniform writeonly image2D picture;

void write_picture(ivec2 pixel, vec4 color) {
    imageStore(
        picture, pixel + ivec2(frame.picture_offset, 0),
        vec4(SHOW == SHOW_NORMAL ? color.rgb : encode_srgb(color.rgb), color.a));
}
