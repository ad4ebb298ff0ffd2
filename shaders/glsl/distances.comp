// Writes each pixel's distance along the camera's axis, or zero where nothing opaque was drawn.
#include "slice.glsl"
#include "view.glsl"
#include "visibility.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

void main() {
    ivec2 pixel = BAND_PIXEL;
    if (!in_band(pixel)) return;
    float depth = read_visibility(pixel).depth;
    FloatOutput(frame.distances).at[pixel_index(pixel)] = depth > 0.0 ? distance_at(frame.camera, depth) : 0.0;
}
