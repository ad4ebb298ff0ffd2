// Snapping vertices as the hardware does, and rejecting triangles that can cover no pixel's centre.
#include "vertex.glsl"

// Snapped coordinates count 1/256 of a pixel.
const int SUBPIXEL_BITS = 8;
const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// Within this many pixels of the origin, a difference of snapped coordinates fits 24 bits.
const float GUARD_BAND = 16384.0;

// A corner's flags. The lowest five say which planes of the frustum it is outside.
const uint OUTSIDE_ANY_PLANE = 31;
const uint BEFORE_NEAR_PLANE = 16;
const uint UNSNAPPED = 32;

// An unsnapped corner is before the near plane or beyond the guard band. Its `xy` holds the bits of its position in
// pixels times W, and its `depth` holds W, or the depth in an orthographic view.
struct Corner {
    ivec2 xy;
    float depth;
    uint flags;
};

Corner snap(View view, vec4 clip) {
    precise float inverse_w = 1.0 / clip.w;
    precise vec2 half_size = view.size * 0.5;
    precise vec2 pixel = fma(clip.xy * inverse_w, half_size, half_size);
    [[dont_flatten]] if (clip.z <= clip.w && all(lessThan(abs(pixel), vec2(GUARD_BAND)))) {
        ivec2 xy = ivec2(roundEven(pixel * frame.subpixels) * (SUBPIXELS / frame.subpixels));
        uint flags = uint(pixel.x < 0.0) | uint(pixel.y < 0.0) << 1 | uint(pixel.x > view.size.x) << 2
            | uint(pixel.y > view.size.y) << 3;
        return Corner(xy, clip.z * inverse_w, flags);
    }
    uint flags = uint(clip.x < -clip.w) | uint(clip.y < -clip.w) << 1 | uint(clip.x > clip.w) << 2
        | uint(clip.y > clip.w) << 3;
    precise vec2 scaled = (clip.xy + clip.w) * half_size;
    return Corner(
        floatBitsToInt(scaled), view.orthographic != 0 ? clip.z : clip.w,
        flags | UNSNAPPED | (clip.z > clip.w ? BEFORE_NEAR_PLANE : 0));
}

bool all_outside(Corner a, Corner b, Corner c) {
    return (a.flags & b.flags & c.flags & OUTSIDE_ANY_PLANE) != 0;
}

bool all_snapped(Corner a, Corner b, Corner c) {
    return ((a.flags | b.flags | c.flags) & UNSNAPPED) == 0;
}

// The first and last pixel whose centres lie between two snapped points. None do if a last is below its first.
ivec4 pixels_between(View view, ivec2 low, ivec2 high) {
    ivec2 first = (low + SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS;
    ivec2 last = (high - SUBPIXELS / 2) >> SUBPIXEL_BITS;
    return ivec4(max(first, 0), min(last, ivec2(view.size) - 1));
}

bool is_empty(ivec4 pixels) {
    return pixels.x > pixels.z || pixels.y > pixels.w;
}

// A surface blocks light whichever way it faces.
bool is_double_sided(Cluster cluster) {
    return SHADOW_ROUND != 0 || (cluster.raster_class & 1) != 0;
}

// How far the hardware's snapping can be from ours, since its arithmetic may round the other way.
float snapping_slack() {
    return SUBPIXELS / frame.subpixels;
}

// How far that slack can move `cross2(u, v)`, where both are differences of snapped points.
float area_slack(vec2 u, vec2 v) {
    vec2 sum = abs(u) + abs(v) + 2.0 * snapping_slack();
    return 2.0 * snapping_slack() * (sum.x + sum.y);
}

// Whether the hardware might draw anything of a triangle. With Y down, a front face has a negative area.
// `thorough` also tries the edges of a triangle whose box holds few centres.
bool hardware_may_draw(Placed placed, Corner a, Corner b, Corner c, bool thorough) {
    if (!is_culling(CULL_TRIANGLES)) return true;
    if (all_outside(a, b, c)) return false;
    if (!all_snapped(a, b, c)) return true;
    int slack = int(snapping_slack());
    ivec4 pixels = pixels_between(placed.view, min(a.xy, min(b.xy, c.xy)) - slack, max(a.xy, max(b.xy, c.xy)) + slack);
    vec2 u = vec2(b.xy - a.xy);
    vec2 v = vec2(c.xy - a.xy);
    if (is_empty(pixels) || (!is_double_sided(placed.cluster) && cross2(u, v) > area_slack(u, v))) return false;
    if (!thorough || any(greaterThan(pixels.zw - pixels.xy, ivec2(1)))) return true;

    for (int y = pixels.y; y <= pixels.w; y++) {
        for (int x = pixels.x; x <= pixels.z; x++) {
            ivec2 center = ivec2(x, y) * SUBPIXELS + SUBPIXELS / 2;
            vec2 p = vec2(a.xy - center), q = vec2(b.xy - center), r = vec2(c.xy - center);
            vec3 areas = vec3(cross2(p, q), cross2(q, r), cross2(r, p));
            vec3 slacks = 0.5 * vec3(area_slack(p, q), area_slack(q, r), area_slack(r, p));
            if (all(lessThanEqual(areas, slacks)) || all(greaterThanEqual(areas, -slacks))) return true;
        }
    }
    return false;
}
