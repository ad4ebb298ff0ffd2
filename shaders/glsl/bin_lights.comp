// Finds the lights that reach each tile's surfaces. One workgroup a tile, with one lane for four pixels and then for
// every 64th light. The tile's distances are cut into 32 slices, so that a silhouette does not collect every light
// between its two sides.
#include "depth_range.glsl"
#include "light_bins.glsl"
#include "view.glsl"

const uint SIDE = LIGHT_TILE / 2;
const uint LANES = SIDE * SIDE;

layout(local_size_x = SIDE, local_size_y = SIDE) in;

shared uint farthest_bits;
shared uint nearest_bits;
shared uint used_slices;
shared uint reaching[MAX_LIGHTS / 32];

uvec2 this_tile() {
    return gl_WorkGroupID.xy + band_origin() / LIGHT_TILE;
}

// A bit for each slice that a range of distances touches. Slices grow with distance.
uint slices_of(vec2 distances, vec2 tile_distances) {
    float origin = frame.camera.orthographic != 0
        ? 2.0 * tile_distances.x - tile_distances.y - 1e-6 * abs(tile_distances.x) - 1e-20
        : 0.0;
    vec2 span = log2(tile_distances - origin);
    vec2 share = (log2(clamp(distances, tile_distances.x, tile_distances.y) - origin) - span.x)
        / max(span.y - span.x, 1e-3);
    uvec2 slices = uvec2(clamp(share * 32.0 + vec2(-0.05, 0.05), 0.0, 31.0));
    return (~0u << slices.x) & (~0u >> (31 - slices.y));
}

vec2 distances_of(vec2 depths) {
    return vec2(distance_at(frame.camera, depths.y), distance_at(frame.camera, depths.x));
}

bool reaches_tile(uint index, vec2 tile_distances) {
    View view = frame.camera;
    Light light = LightArray(frame.lights).at[index];
    if (light.range == 0.0) return true;
    vec3 center = to_view(
        view, relative_to_eye(view, light.position, light.position_low) + light.direction * light.sphere_offset);
    vec2 distances = center.z + vec2(-light.sphere_radius, light.sphere_radius);
    if (distances.y < tile_distances.x || distances.x > tile_distances.y) return false;

    // The tile's sides, as offsets from the axis at a distance of one.
    vec4 pixels = vec4(this_tile(), this_tile() + 1) * LIGHT_TILE;
    vec4 sides = (pixels / view.size.xyxy * 2.0 - 1.0 - view.offset.xyxy) / view.scale.xyxy;
    vec4 beyond = view.orthographic != 0 ? center.xyxy - sides
                                         : (center.xyxy - sides * center.z) * inversesqrt(1.0 + sides * sides);
    vec2 gap = max(-beyond.xy, beyond.zw);
    return max(gap.x, gap.y) <= light.sphere_radius && (slices_of(distances, tile_distances) & used_slices) != 0;
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0) {
        farthest_bits = floatBitsToUint(HUGE);
        nearest_bits = used_slices = 0;
    }
    for (uint word = lane; word < light_words(); word += LANES) reaching[word] = 0;
    vec2 depths[4];
    vec2 range = vec2(HUGE, 0.0);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        depths[i] = pixel_depths(ivec2(gl_GlobalInvocationID.xy * 2 + band_origin() + uvec2(i & 1, i >> 1)));
        range = join_depths(range, depths[i]);
    }
    range = vec2(subgroupMin(range.x), subgroupMax(range.y));
    barrier();
    if (subgroupElect()) {
        atomicMin(farthest_bits, floatBitsToUint(range.x));
        atomicMax(nearest_bits, floatBitsToUint(range.y));
    }
    barrier();
    // Nothing is shaded in an empty tile, so its bits are never read.
    if (nearest_bits == 0) return;

    vec2 tile_distances = distances_of(uintBitsToFloat(uvec2(farthest_bits, nearest_bits)));
    uint slices = 0;
    [[unroll]] for (uint i = 0; i < 4; i++)
        slices |= depths[i].y > 0.0 ? slices_of(distances_of(depths[i]), tile_distances) : 0;
    slices = subgroupOr(slices);
    if (subgroupElect()) atomicOr(used_slices, slices);
    barrier();
    for (uint index = lane; index < frame.light_count; index += LANES) {
        if (reaches_tile(index, tile_distances)) atomicOr(reaching[index / 32], 1u << (index % 32));
    }
    barrier();

    uint first = first_tile_word(this_tile());
    for (uint word = lane; word < light_words(); word += LANES)
        WordOutput(frame.light_bins).at[first + summary_words() + word] = reaching[word];
    if (lane < summary_words()) {
        uint summary = 0;
        for (uint word = lane * 32; word < min(lane * 32 + 32, light_words()); word++)
            summary |= uint(reaching[word] != 0) << (word % 32);
        WordOutput(frame.light_bins).at[first + lane] = summary;
    }
}
