// What the two passes of the compute rasterizer share: the fill rule, and the split of a large triangle into tiles.
#include "fragment.glsl"
#include "queue.glsl"
#include "triangle.glsl"

const int TILE_SIZE = 64;
// The lanes that draw one tile of a thin triangle.
const uint THIN_TEAM = 8;
const ivec4 NO_PIXELS = ivec4(0, 0, -1, -1);

uint software_bin() {
    return SOFTWARE_BINS + COVERAGE;
}

void write_fragment(View view, ivec2 pixel, float depth, uint id, Mask mask) {
    if (may_show(view, pixel, depth) && !is_cut_out(mask, pixel)) store_fragment(view, pixel, depth, id);
}

// An edge's function grows by `step` with X and Y, and is positive inside a triangle of positive area.
ivec2 edge_step(ivec2 from, ivec2 to) {
    return ivec2(from.y - to.y, to.x - from.x);
}

// The top-left rule: a centre that is exactly on any other edge is outside.
int edge_bias(ivec2 step) {
    return step.x > 0 || (step.x == 0 && step.y > 0) ? 0 : -1;
}

// A corner in clip space, but with X and Y in pixels.
vec4 homogeneous(View view, Corner corner) {
    bool orthographic = view.orthographic != 0;
    if ((corner.flags & UNSNAPPED) != 0) {
        return vec4(intBitsToFloat(corner.xy), orthographic ? vec2(corner.depth, 1.0) : vec2(view.near, corner.depth));
    }
    precise float w = orthographic ? 1.0 : view.near / corner.depth;
    precise vec2 xy = vec2(corner.xy) * (w / SUBPIXELS);
    return vec4(xy, orthographic ? corner.depth : view.near, w);
}

// Has the sign of the projected area, also where the triangle passes behind the eye.
float homogeneous_area(vec4 a, vec4 b, vec4 c) {
    return dot(cross(b.xyw - a.xyw, c.xyw - a.xyw), a.xyw);
}

// Widens a box by an edge's start and by the point where the edge crosses the near plane.
void cover_edge(vec4 from, vec4 to, inout vec4 box) {
    float inside = from.w - from.z;
    float other = to.w - to.z;
    if (inside >= 0.0) box = vec4(min(box.xy, from.xy / from.w), max(box.zw, from.xy / from.w));
    if ((inside < 0.0) == (other < 0.0)) return;
    vec4 crossing = mix(from, to, inside / (inside - other));
    // W equals Z there, and Z does not suffer from cancellation. X and Y do, in proportion to the edge's ends.
    vec2 slack = (abs(from.xy) + abs(to.xy)) * 1e-6;
    float w = max(crossing.z, 1.0 / HUGE);
    box = vec4(min(box.xy, (crossing.xy - slack) / w), max(box.zw, (crossing.xy + slack) / w));
}

// The pixels that a triangle of any size may cover.
ivec4 pixels_of(Placed placed, Corner a, Corner b, Corner c) {
    View view = placed.view;
    if (all_outside(a, b, c)) return NO_PIXELS;
    bool one_sided = !is_double_sided(placed.cluster);
    if (all_snapped(a, b, c)) {
        vec2 u = vec2(b.xy - a.xy);
        vec2 v = vec2(c.xy - a.xy);
        if (one_sided && cross2(u, v) > area_slack(u, v)) return NO_PIXELS;
        return pixels_between(view, min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
    }
    vec4 p = homogeneous(view, a), q = homogeneous(view, b), r = homogeneous(view, c);
    if (one_sided && homogeneous_area(p, q, r) > 0.0) return NO_PIXELS;
    vec4 box = vec4(HUGE, HUGE, -HUGE, -HUGE);
    cover_edge(p, q, box);
    cover_edge(q, r, box);
    cover_edge(r, p, box);
    ivec4 snapped = ivec4(clamp(box + vec4(-1.0, -1.0, 1.0, 1.0), vec4(0.0), view.size.xyxy) * SUBPIXELS);
    return pixels_between(view, snapped.xy, snapped.zw);
}

// Tiles start at the first of a triangle's pixels, so that most triangles need only one.
uvec2 tile_counts(ivec4 pixels) {
    return is_empty(pixels) ? uvec2(0) : uvec2(pixels.zw - pixels.xy) / TILE_SIZE + 1;
}

// A tile in one word: 16 bits for each coordinate of its first pixel.
uint pack_tile(ivec4 pixels, uvec2 counts, uint index) {
    uvec2 first = pixels.xy + uvec2(index % counts.x, index / counts.x) * TILE_SIZE;
    return first.x | first.y << 16;
}

ivec2 box_size(Corner a, Corner b, Corner c) {
    return max(a.xy, max(b.xy, c.xy)) - min(a.xy, min(b.xy, c.xy));
}

// Twice the signed area of a small triangle.
int small_area(Corner a, Corner b, Corner c) {
    return (b.xy.x - a.xy.x) * (c.xy.y - a.xy.y) - (b.xy.y - a.xy.y) * (c.xy.x - a.xy.x);
}

// Whether one lane draws a triangle alone, in 32-bit arithmetic.
bool is_small(Corner a, Corner b, Corner c) {
    const int PIXEL = SUBPIXELS * SUBPIXELS;
    ivec2 size = box_size(a, b, c);
    return all_snapped(a, b, c) && max(size.x, size.y) < 64 * SUBPIXELS
        && (size.x * size.y < 256 * PIXEL || abs(small_area(a, b, c)) < 2 * 32 * PIXEL);
}

// Whether a triangle covers so little of its tiles that a whole workgroup would be wasted on one.
bool is_thin(Corner a, Corner b, Corner c) {
    const float THIN_PIXELS = 256.0;
    ivec2 size = box_size(a, b, c);
    float tiles = max(float(max(size.x, size.y)) / (TILE_SIZE * SUBPIXELS), 1.0);
    float area = 0.5 * abs(cross2(vec2(b.xy - a.xy), vec2(c.xy - a.xy)));
    return all_snapped(a, b, c) && area < THIN_PIXELS * SUBPIXELS * SUBPIXELS * tiles;
}

// A bin's tiles are kept in two halves: those that take a workgroup, and those of thin triangles.
uint tile_position(bool thin, uint item) {
    return (thin ? ROUND.tile_capacity : 0) + item;
}
