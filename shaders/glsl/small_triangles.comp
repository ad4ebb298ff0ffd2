// The compute rasterizer's first pass. One lane a triangle, which it draws row by row if it is
// small and otherwise splits into tiles for the second pass.
#include "frame.glsl"

layout(local_size_x_id = 0) in;

#include "corners.glsl"
#include "software.glsl"

void draw_small(Placed placed, Corner a, Corner b, Corner c, uint id) {
    ivec4 pixels = pixels_between(placed.view, min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
    int area = small_area(a, b, c);
    if (is_empty(pixels) || area == 0 || (area > 0 && !is_double_sided(placed.cluster))) return;
    if (COVERAGE == BLENDED && !meets_band(pixels.y, pixels.w)) return;
    if (area < 0) {
        Corner other = b;
        b = c;
        c = other;
    }

    // Each edge's function is the weight of the opposite corner, times the area.
    ivec2 center = pixels.xy * SUBPIXELS + SUBPIXELS / 2;
    ivec2 p = a.xy - center, q = b.xy - center, r = c.xy - center;
    ivec2 step_a = edge_step(q, r), step_b = edge_step(r, p), step_c = edge_step(p, q);
    ivec3 start = ivec3(q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x);
    vec3 across = vec3(step_a.x, step_b.x, step_c.x), down = vec3(step_a.y, step_b.y, step_c.y);
    vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(abs(area));
    vec2 depth_step = vec2(dot(across.yz, slopes), dot(down.yz, slopes)) * SUBPIXELS;
    float row_depth = a.depth + dot(vec2(start.yz), slopes);

    // Steps are whole pixels, so the low bits cannot change a sign, and what remains is exact in a float. The half
    // keeps each row's crossing at least 2^-15 from a pixel's centre, which is more than the division can be off.
    vec3 edges = vec3((start + ivec3(edge_bias(step_a), edge_bias(step_b), edge_bias(step_c))) >> SUBPIXEL_BITS) + 0.5;
    bvec3 is_left = greaterThanEqual(across, vec3(0.0));
    vec3 to_crossing = -1.0 / mix(across, max(across, 1.0 / 1024.0), is_left);
    float width = float(pixels.z - pixels.x);
    Mask mask = find_mask(id, pixels.xy);
    for (int y = pixels.y; y <= pixels.w; y++) {
        vec3 crossings = edges * to_crossing;
        float first = ceil(max(max3(mix(vec3(0.0), crossings, is_left)), 0.0));
        float last = min(-max3(-mix(crossings, vec3(width), is_left)), width);
        for (float x = first; x <= last; x++) {
            float depth = row_depth + x * depth_step.x;
            if (depth > 0.0) write_fragment(placed.view, ivec2(pixels.x + int(x), y), depth, id, mask);
        }
        edges += down;
        row_depth += depth_step.y;
    }
}

// Every active lane must agree on `thin`.
void queue_tiles(bool thin, ivec4 pixels, uint slot, uint triangle) {
    uint bin = software_bin();
    uvec2 counts = tile_counts(pixels);
    Reservation taken = reserve(bin_queue(thin ? QUEUE_THIN : QUEUE_PIECES, bin), counts.x * counts.y);
    widen_grid(bin_queue(QUEUE_PIECES, bin), taken, thin ? TILE_GROUP / THIN_TEAM : 1);
    for (uint i = 0; i < counts.x * counts.y; i++) {
        if (taken.first + i >= ROUND.tile_capacity) {
            spill(bin, slot);
            return;
        }
        PairOutput(ROUND.bins[bin].pieces).at[tile_position(thin, taken.first + i)] = uvec2(
            triangle_id(slot, triangle), pack_tile(pixels, counts, i));
    }
}

void main() {
    uint jobs = job_count(software_bin());
    FOR_JOBS(job, jobs) {
        Team team;
        uint slot;
        Placed placed = start_job(software_bin(), job, team, slot);
        for (uint triangle = team.lane; triangle < placed.cluster.triangle_count; triangle += team.size) {
            uvec3 indices = read_triangle(placed.cluster, placed.instance, triangle);
            Corner a = load_corner(team, indices.x), b = load_corner(team, indices.y), c = load_corner(team, indices.z);
            if (is_small(a, b, c)) {
                draw_small(placed, a, b, c, triangle_id(slot, triangle));
            } else if (current.band == 0) {
                ivec4 pixels = pixels_of(placed, a, b, c);
                bool thin = is_thin(a, b, c);
                for (uint kind = 0; kind < 2; kind++)
                    queue_tiles(kind != 0, uint(thin) == kind ? pixels : NO_PIXELS, slot, triangle);
            }
        }
    }
}
