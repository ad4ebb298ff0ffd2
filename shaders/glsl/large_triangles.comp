// The compute rasterizer's second pass. One workgroup a tile of a triangle, and one lane a pixel; or a few lanes
// a tile of a thin triangle.
// Nothing is clipped: an edge with an unsnapped end comes from homogeneous coordinates, and depth is tested by pixel.
#include "software.glsl"

const ivec2 STAMP = ivec2(16, 4);

layout(local_size_x = TILE_GROUP) in;

// An edge's step for one pixel, and its value at a pixel. Both triangles on an edge get exact opposites before the
// bias.
ivec3 make_edge(View view, Corner from, Corner to, ivec2 pixel) {
    i64vec2 center = i64vec2(pixel * SUBPIXELS + SUBPIXELS / 2);
    ivec2 step;
    int64_t value;
    if (((from.flags | to.flags) & UNSNAPPED) == 0) {
        step = edge_step(from.xy, to.xy);
        value = step.x * (center.x - from.xy.x) + step.y * (center.y - from.xy.y);
    } else {
        vec3 p = homogeneous(view, from).xyw, q = homogeneous(view, to).xyw;
        precise vec3 line = p.yzx * q.zxy - p.zxy * q.yzx;
        precise vec3 scaled = line / max(max(abs(line.x), abs(line.y)), 1.0 / HUGE) * float(1 << 22);
        step = ivec2(scaled.xy);
        value = step.x * center.x + step.y * center.y + int64_t(clamp(scaled.z * SUBPIXELS, -1e18, 1e18));
    }
    // Steps are whole pixels, so the low bits cannot change a sign, and neither can anything beyond a tile's reach.
    const int64_t REACH = 1 << 30;
    return ivec3(step, clamp((value + edge_bias(step)) >> SUBPIXEL_BITS, -REACH, REACH));
}

// Depth as a function of the offset from a pixel.
vec3 depth_plane(vec4 a, vec4 b, vec4 c, ivec2 pixel) {
    vec4 center = vec4(vec2(pixel) + 0.5, 0.0, 0.0);
    a -= center * a.w;
    vec4 u = b - center * b.w - a;
    vec4 v = c - center * c.w - a;
    vec3 normal = cross(u.xyw, v.xyw);
    return (a.z * normal + u.z * cross(v.xyw, a.xyw) + v.z * cross(a.xyw, u.xyw)) / dot(normal, a.xyw);
}

// The first and last pixel of a line that may be inside three edges, given their values at its start.
ivec2 line_span(ivec3 edges, ivec3 along, int last) {
    const float ROUNDING = 1.0 / 256.0;
    bvec3 is_left = greaterThanEqual(along, ivec3(0));
    vec3 crossings = -vec3(edges) / mix(vec3(along), max(vec3(along), 1.0 / 1024.0), is_left);
    vec2 span = vec2(max3(mix(vec3(0.0), crossings, is_left)), -max3(-mix(crossings, vec3(last), is_left)));
    span = clamp(vec2(ceil(span.x - ROUNDING), floor(span.y + ROUNDING)), vec2(0.0, -1.0), vec2(last + 1, last));
    return ivec2(span);
}

void draw_tile(Placed placed, Corner a, Corner b, Corner c, uint id, ivec4 pixels, uint tile, bool thin) {
    ivec2 first = ivec2(tile & 0xffff, tile >> 16);
    if (COVERAGE == BLENDED && !meets_band(first.y, first.y + TILE_SIZE - 1)) return;
    View view = placed.view;
    i64vec2 u = i64vec2(b.xy - a.xy), v = i64vec2(c.xy - a.xy);
    vec4 p = homogeneous(view, a), q = homogeneous(view, b), r = homogeneous(view, c);
    bool snapped = all_snapped(a, b, c);
    float area = snapped ? float(u.x * v.y - u.y * v.x) : homogeneous_area(p, q, r);
    if (area == 0.0 || (area > 0.0 && !is_double_sided(placed.cluster))) return;
    if (area < 0.0) {
        Corner other = b;
        b = c;
        c = other;
    }

    ivec2 last = min(pixels.zw - first, TILE_SIZE - 1);
    ivec3 edge_a = make_edge(view, b, c, first), edge_b = make_edge(view, c, a, first),
          edge_c = make_edge(view, a, b, first);
    ivec3 across = ivec3(edge_a.x, edge_b.x, edge_c.x), down = ivec3(edge_a.y, edge_b.y, edge_c.y);
    ivec3 start = ivec3(edge_a.z, edge_b.z, edge_c.z);
    if (any(lessThan(start + max(across, 0) * last.x + max(down, 0) * last.y, ivec3(0)))) return;

    vec3 plane = depth_plane(p, q, r, first);
    // On a sliver the plane is badly conditioned, but the corners still bound the depth.
    vec2 range = snapped ? vec2(min(a.depth, min(b.depth, c.depth)), max(a.depth, max(b.depth, c.depth)))
                         : vec2(-HUGE, HUGE);
    Mask mask = find_mask(id, first);

    // A team's lanes take lines across a thin triangle, so the axes are swapped if it lies flat.
    bool swaps = thin && pixels.z - pixels.x > pixels.w - pixels.y;
    ivec3 along = swaps ? down : across, onward = swaps ? across : down;
    if (swaps) last = last.yx;
    ivec2 stamp = thin ? ivec2(1, THIN_TEAM) : STAMP;
    ivec2 lane = ivec2(gl_LocalInvocationIndex % stamp.x, gl_LocalInvocationIndex / stamp.x % stamp.y);
    for (int line = lane.y; line <= last.y; line += stamp.y) {
        ivec3 line_start = start + onward * line;
        ivec2 span = ivec2(lane.x, last.x);
        [[dont_flatten]] if (thin) span = line_span(line_start, along, last.x);
        for (int at = span.x; at <= span.y; at += stamp.x) {
            ivec3 edges = line_start + along * at;
            ivec2 offset = swaps ? ivec2(line, at) : ivec2(at, line);
            float depth = clamp(dot(plane, vec3(offset, 1.0)), range.x, range.y);
            if ((edges.x | edges.y | edges.z) >= 0 && depth > 0.0 && depth <= 1.0)
                write_fragment(view, first + offset, depth, id, mask);
        }
    }
}

uint tiles_in(uint queue) {
    return min(queue_length(bin_queue(queue, software_bin())), ROUND.tile_capacity);
}

// The jobs are the thin triangles' tiles, which take the longest, then the other tiles, and then one for each triangle
// that a spilled cluster could have, which draws all that triangle's tiles.
void main() {
    Bin bin = ROUND.bins[software_bin()];
    uint thin_tiles = tiles_in(QUEUE_THIN);
    uint thin_jobs = divide_up(thin_tiles, TILE_GROUP / THIN_TEAM);
    uint tile_jobs = thin_jobs + tiles_in(QUEUE_PIECES);
    uint jobs = tile_jobs + queue_length(bin_queue(QUEUE_SPILLS, software_bin())) * CLUSTER_SIZE;
    FOR_JOBS(job, jobs) {
        bool thin = job < thin_jobs, spilled = job >= tile_jobs;
        uint item = thin ? (job * TILE_GROUP + gl_LocalInvocationIndex) / THIN_TEAM : job - (spilled ? tile_jobs : thin_jobs);
        if (thin && item >= thin_tiles) continue;
        uvec2 piece = spilled
            ? uvec2(triangle_id(WordArray(bin.spills).at[item / CLUSTER_SIZE], item % CLUSTER_SIZE), 0)
            : PairArray(bin.pieces).at[tile_position(thin, item)];
        Placed placed = load_slot(piece.x >> TRIANGLE_BITS);
        uint triangle = piece.x & (CLUSTER_SIZE - 1);
        if (triangle >= placed.cluster.triangle_count) continue;
        uvec3 indices = read_triangle(placed.cluster, placed.instance, triangle);
        Corner a = snap(placed.view, clip_position(placed, indices.x));
        Corner b = snap(placed.view, clip_position(placed, indices.y));
        Corner c = snap(placed.view, clip_position(placed, indices.z));
        ivec4 pixels = pixels_of(placed, a, b, c);
        uvec2 counts = tile_counts(pixels);
        uint tile_count = !spilled ? 1 : is_small(a, b, c) ? 0 : counts.x * counts.y;
        for (uint i = 0; i < tile_count; i++)
            draw_tile(placed, a, b, c, piece.x, pixels, spilled ? pack_tile(pixels, counts, i) : piece.y, thin);
    }
}
