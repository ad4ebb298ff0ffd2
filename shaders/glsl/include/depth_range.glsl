// The depths at which a pixel is shaded.
#include "layers.glsl"
#include "slice.glsl"

// The least and the greatest depth of a pixel's surfaces, blended ones included; (HUGE, 0) if it has none.
vec2 pixel_depths(ivec2 pixel) {
    vec2 range = vec2(HUGE, 0.0);
    if (!in_band(pixel)) return range;
    float depth = read_visibility(pixel).depth;
    if (depth > 0.0) range = vec2(depth);
    if (BLENDING == 0) return range;
    Layer nearest = nearest_layer(pixel);
    if (nearest.fragment == NONE) return range;
    return vec2(min(range.x, FloatArray(frame.farthest_fragments).at[pixel_index(pixel)]), nearest.at.depth);
}

vec2 join_depths(vec2 a, vec2 b) {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}
