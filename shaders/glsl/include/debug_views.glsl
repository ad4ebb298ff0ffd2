// The colours of the views that show how a picture was made.
#include "cull.glsl"
#include "material.glsl"
#include "shadow.glsl"

vec3 random_color(uint seed) {
    seed = (seed ^ seed >> 15) * 0x9e3779b1u;
    seed = (seed ^ seed >> 13) * 0x9e3779b1u;
    vec3 color = unpackUnorm4x8(seed).yzw;
    return 0.05 + 0.9 * color * color;
}

// Red at 0, green at a third and blue at two thirds.
vec3 hue(float turn) {
    return 0.45 + 0.4 * cos(2.0 * PI * (turn - vec3(0.0, 1.0, 2.0) / 3.0));
}

// A slot changes from frame to frame; this does not.
uint cluster_seed(Placed placed) {
    return floatBitsToUint(dot(placed.cluster.sphere, vec4(1.0, 3.0, 5.0, 7.0))) + placed.instance_index;
}

// A mesh's source triangles are red, and each coarser level is further round the hues.
vec3 level_color(Placed placed) {
    Mesh mesh = load_mesh(placed.instance.mesh);
    uint level = 0;
    if (placed.cluster.finer_group != NONE) {
        uint finer = placed.instance.first_group + placed.cluster.finer_group;
        for (uint i = 0; i < mesh.level_count; i++)
            level += uint(LevelArray(frame.scene.levels).at[mesh.first_level + i].first_group <= finer);
    }
    return hue(float(level) * 0.13);
}

vec3 fate_color(Placed placed) {
    const vec3 COLORS[FATE_COUNT] = {
        vec3(0.1, 0.65, 0.12), vec3(0.1, 0.2, 0.6), vec3(0.8, 0.6, 0.05), vec3(0.75, 0.06, 0.05)};
    uint fate = cluster_fate_in(frame.previous_camera, placed, frame.observed_culling);
    bool tests_pyramid = fate == VISIBLE && (frame.observed_culling & CULL_HIDDEN) != 0;
    if (tests_pyramid
        && part_hidden(frame.previous_camera, placed.instance, posed_sphere(placed.instance, placed.cluster.sphere)))
        fate = HIDDEN;
    return COLORS[fate] * (0.8 + 0.4 * random_color(cluster_seed(placed)).x);
}

// Of the first directional light.
vec3 cascade_color(Shading it) {
    for (uint index = 0; index < frame.light_count; index++) {
        Light light = LightArray(frame.lights).at[index];
        if (light.range != 0.0) continue;
        ShadowPoint point;
        uint cascade = find_cascade(light, it.position, it.face, point);
        if (cascade == light.view_count) break;
        return hue(float(cascade) * 0.22) * (0.3 + 0.7 * filter_shadow(point, it.face));
    }
    return vec3(0.4);
}

vec3 debug_color(Surface surface, Shading it, uint id) {
    Placed placed = surface.placed;
    vec3 color = vec3(0.15);
    if (SHOW == SHOW_CLUSTERS) color = random_color(cluster_seed(placed));
    if (SHOW == SHOW_TRIANGLES) color = random_color(cluster_seed(placed) + (id % CLUSTER_SIZE << 20));
    if (SHOW == SHOW_LOD) color = level_color(placed);
    if (SHOW == SHOW_RASTERIZER) color = suits_software(placed) ? vec3(0.9, 0.35, 0.05) : vec3(0.08, 0.3, 0.9);
    if (SHOW == SHOW_CASCADES) color = cascade_color(it);
    if (SHOW == SHOW_FATES) color = fate_color(placed);
    return color * (0.35 + 0.65 * abs(dot(it.normal, it.to_eye)));
}

vec3 overdraw_color(ivec2 pixel) {
    uint count = WordArray(frame.overdraw).at[pixel_index(pixel)];
    vec3 color = hue(2.0 / 3.0 * (1.0 - log2(clamp(float(count), 1.0, 8.0)) / 3.0));
    return count == 0 ? vec3(0.0) : color * color;
}

vec3 pyramid_color(ivec2 pixel) {
    if (frame.occlusion[LATE] == 0) return vec3(0.0);
    uint level = frame.pyramid_level;
    uint index = frame.pyramid_offsets[level] + (pixel.y >> level) * (((frame.size.x - 1) >> level) + 1)
        + (pixel.x >> level);
    float depth = FloatArray(frame.pyramids[LATE]).at[index];
    // Bands at every doubling of the distance show shapes at any scale.
    return vec3(
        frame.camera.orthographic != 0 || depth == 0.0 ? depth : pow(depth, 0.2) * (0.6 + 0.4 * fract(log2(depth))));
}

// How much of a pixel an edge of the observed camera's frustum covers. The sides run on to where the observer is.
float frustum_lines(ivec2 pixel) {
    View seen = frame.previous_camera;
    vec3 eye = relative_to_eye(frame.camera, seen.eye, seen.eye_low);
    float far = seen.orthographic != 0 ? seen.far : max(0.75 * length(eye), 2.0 * seen.near);
    float nearest = HUGE;
    for (uint edge = 0; edge < 12; edge++) {
        // Four edges round the near end, four round the far end, and four between them.
        vec4 ends[2];
        for (uint end = 0; end < 2; end++) {
            uint corner = edge + (edge < 8 ? end : 0);
            vec2 pixels = vec2(uvec2(corner + 1, corner) >> 1 & 1) * seen.size;
            bool is_far = edge < 8 ? edge >= 4 : end == 1;
            ends[end] = to_clip(frame.camera, eye + unproject(seen, pixels, is_far ? far : seen.near));
        }
        vec2 inside = vec2(ends[0].w - ends[0].z, ends[1].w - ends[1].z);
        if (max(inside.x, inside.y) <= 0.0) continue;
        vec4 crossing = mix(ends[0], ends[1], inside.x / (inside.x - inside.y));
        vec4 a = inside.x > 0.0 ? ends[0] : crossing, b = inside.y > 0.0 ? ends[1] : crossing;
        vec2 start = to_pixels(frame.camera, a.xy / a.w) - (vec2(pixel) + 0.5);
        vec2 along = to_pixels(frame.camera, b.xy / b.w) - to_pixels(frame.camera, a.xy / a.w);
        nearest = min(
            nearest, length(start + along * clamp(-dot(start, along) / max(dot(along, along), 1e-6), 0.0, 1.0)));
    }
    return clamp(1.25 - nearest, 0.0, 1.0);
}
