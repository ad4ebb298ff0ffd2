// The depths at which a pixel is shaded.
#include "slice.glsl"
#include "visibility.glsl"

// The least and the greatest depth of a pixel's surfaces, blended ones included; (HUGE, 0) if it has none.
vec2 pixel_depths(ivec2 pixel) {
    vec2 range = vec2(HUGE, 0.0);
    if (!in_band(pixel)) return range;
    float depth = read_visibility(pixel).depth;
    if (depth > 0.0) range = vec2(depth);
    if (BLENDING == 0) return range;
    for (uint index = WordArray(frame.fragment_heads).at[pixel_index(pixel)]; index != NONE;) {
        Fragment fragment = FragmentArray(frame.fragments).at[index];
        range = vec2(min(range.x, fragment.depth), max(range.y, fragment.depth));
        index = fragment.next;
    }
    return range;
}

vec2 join_depths(vec2 a, vec2 b) {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}
