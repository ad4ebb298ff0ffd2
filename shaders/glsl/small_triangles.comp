// The compute rasterizer's first pass. One workgroup a cluster and one lane a triangle, which it draws if it is
// small and otherwise splits into tiles for the second pass.
#include "frame.glsl"

layout(local_size_x_id = 0) in;

#include "corners.glsl"
#include "software.glsl"

void draw_small(Placed placed, Corner a, Corner b, Corner c, uint id) {
    ivec4 pixels = pixels_between(placed.view, min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
    int area = (b.xy.x - a.xy.x) * (c.xy.y - a.xy.y) - (b.xy.y - a.xy.y) * (c.xy.x - a.xy.x);
    if (is_empty(pixels) || area == 0 || (area > 0 && !is_double_sided(placed.cluster))) return;
    if (area < 0) {
        Corner other = b;
        b = c;
        c = other;
    }

    // Each edge's function is the weight of the opposite corner, times the area.
    ivec2 center = pixels.xy * SUBPIXELS + SUBPIXELS / 2;
    ivec2 p = a.xy - center, q = b.xy - center, r = c.xy - center;
    ivec2 step_a = edge_step(q, r), step_b = edge_step(r, p), step_c = edge_step(p, q);
    ivec3 row = ivec3(q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x);
    row += ivec3(edge_bias(step_a), edge_bias(step_b), edge_bias(step_c));
    ivec3 across = ivec3(step_a.x, step_b.x, step_c.x) * SUBPIXELS;
    ivec3 down = ivec3(step_a.y, step_b.y, step_c.y) * SUBPIXELS;
    vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(abs(area));

    // One flat loop, so that a subgroup takes as long as its largest box and not its widest times its tallest.
    ivec3 edges = row;
    ivec2 pixel = pixels.xy;
    while (pixel.y <= pixels.w) {
        if ((edges.x | edges.y | edges.z) >= 0) {
            float depth = a.depth + float(edges.y) * slopes.x + float(edges.z) * slopes.y;
            if (depth > 0.0) write_fragment(placed.view, pixel, depth, id);
        }
        bool row_done = pixel.x == pixels.z;
        if (row_done) row += down;
        edges = row_done ? row : edges + across;
        pixel = row_done ? ivec2(pixels.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

void queue_tiles(ivec4 pixels, uint slot, uint triangle) {
    uint bin = software_bin();
    uint queue = bin_queue(QUEUE_PIECES, bin);
    uvec2 counts = tile_counts(pixels);
    Reservation taken = reserve(queue, counts.x * counts.y);
    widen_grid(queue, taken, 1, 1);
    for (uint i = 0; i < counts.x * counts.y; i++) {
        if (taken.first + i >= ROUND.tile_capacity) {
            spill(bin, slot);
            return;
        }
        PairOutput(ROUND.bins[bin].pieces).at[taken.first + i] = uvec2(triangle_id(slot, triangle), pack_tile(pixels, counts, i));
    }
}

void main() {
    uint total = queue_length(bin_queue(QUEUE_BINS, software_bin()));
    for (uint item = gl_WorkGroupID.x; item < total; item += gl_NumWorkGroups.x) {
        uint slot = WordArray(ROUND.bins[software_bin()].clusters).at[item];
        Placed placed = load_slot(slot);
        store_corners(placed);
        for (uint triangle = gl_LocalInvocationIndex; triangle < placed.cluster.triangle_count; triangle += gl_WorkGroupSize.x) {
            uvec3 indices = read_triangle(placed.cluster, placed.instance, triangle);
            Corner a = load_corner(indices.x), b = load_corner(indices.y), c = load_corner(indices.z);
            if (is_small(a, b, c)) {
                draw_small(placed, a, b, c, triangle_id(slot, triangle));
            } else {
                queue_tiles(pixels_of(placed, a, b, c), slot, triangle);
            }
        }
    }
}
