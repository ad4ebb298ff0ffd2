// Shades each pixel once: its blended fragments from the nearest, then the opaque surface or the environment.
#include "display.glsl"
#include "lighting.glsl"
#include "lod.glsl"
#include "visibility.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

vec3 random_color(uint seed) {
    seed = (seed ^ seed >> 15) * 0x9e3779b1u;
    seed = (seed ^ seed >> 13) * 0x9e3779b1u;
    vec3 color = unpackUnorm4x8(seed).yzw;
    return 0.05 + 0.9 * color * color;
}

// A mesh's source triangles are red, and each coarser level is further round the hues.
vec3 level_color(Placed placed) {
    Mesh mesh = load_mesh(placed.instance.mesh);
    uint level = 0;
    if (placed.cluster.finer_group != NONE) {
        uint finer = placed.instance.first_group + placed.cluster.finer_group;
        for (uint i = 0; i < mesh.level_count; i++) level += uint(LevelArray(frame.scene.levels).at[mesh.first_level + i].first_group <= finer);
    }
    return 0.45 + 0.4 * cos(2.0 * PI * (float(level) * 0.13 - vec3(0.0, 1.0, 2.0) / 3.0));
}

vec3 debug_color(Surface surface, Shading it, uint id) {
    Placed placed = surface.placed;
    // A slot changes from frame to frame; these do not.
    uint cluster = floatBitsToUint(dot(placed.cluster.sphere, vec4(1.0, 3.0, 5.0, 7.0))) + placed.instance_index;
    vec3 color = SHOW == SHOW_LOD ? level_color(placed) : random_color(cluster + (SHOW == SHOW_TRIANGLES ? (id % CLUSTER_SIZE) << 20 : 0));
    return color * (0.35 + 0.65 * abs(dot(it.normal, it.to_eye)));
}

// What a fragment adds, and the share of what is behind it that remains.
vec3 shade(uint id, ivec2 pixel, bool opaque, out vec3 transmittance) {
    Surface surface = locate(id, pixel, true);
    Shading it = evaluate_material(surface);
    transmittance = vec3(0.0);
    vec3 color = it.base_color;
    if (SHOW == SHOW_NORMAL) {
        color = it.normal * 0.5 + 0.5;
    } else if (SHOW == SHOW_SHADED) {
        if ((surface.material.flags & MATERIAL_UNLIT) == 0) color = light_surface(it, pixel, transmittance) * frame.exposure;
    } else if (SHOW != SHOW_BASE_COLOR) {
        color = debug_color(surface, it, id);
    }
    float alpha = opaque ? 1.0 : it.alpha;
    transmittance = mix(vec3(1.0), transmittance, alpha);
    return color * alpha;
}

vec3 background(ivec2 pixel) {
    if (SHOW != SHOW_SHADED) return vec3(0.0);
    vec3 sight = frame.camera.orthographic != 0 ? frame.camera.forward : normalize(unproject(frame.camera, vec2(pixel) + 0.5, 1.0));
    return SAMPLE_ENVIRONMENT(ENVIRONMENT_BACKGROUND, sight, 0.0) * frame.exposure;
}

bool is_nearer(Sample a, Sample b) {
    return a.depth > b.depth || (a.depth == b.depth && a.id > b.id);
}

// The nearest blended fragment behind another. A fragment that was drawn twice is found once.
Sample next_blended(ivec2 pixel, Sample previous) {
    Sample nearest = Sample(0.0, 0);
    if (BLENDING == 0) return nearest;
    for (uint index = WordArray(frame.fragment_heads).at[pixel_index(pixel)]; index != NONE;) {
        Fragment fragment = FragmentArray(frame.fragments).at[index];
        Sample candidate = Sample(fragment.depth, fragment.id);
        if (is_nearer(previous, candidate) && is_nearer(candidate, nearest)) nearest = candidate;
        index = fragment.next;
    }
    return nearest;
}

vec3 composite(ivec2 pixel) {
    const float INVISIBLE = 1.0 / 4096.0;
    vec3 color = vec3(0.0);
    vec3 remaining = vec3(1.0);
    Sample layer = Sample(HUGE, 0);
    while (true) {
        layer = next_blended(pixel, layer);
        bool opaque = BLENDING == 0 || layer.depth == 0.0;
        if (opaque) layer = read_visibility(pixel);
        if (layer.depth == 0.0) return color + remaining * background(pixel);
        vec3 transmittance;
        color += remaining * shade(layer.id, pixel, opaque, transmittance);
        remaining *= transmittance;
        if (opaque || max3(remaining) < INVISIBLE) return color;
    }
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    vec3 color = composite(pixel);
    if (SHOW == SHOW_SHADED) color = tone_map(clamp(color, 0.0, 1e6));
    if (ANTIALIASING != 0) {
        PairOutput(frame.colors).at[pixel_index(pixel)] = pack_color(color);
    } else {
        imageStore(picture, pixel, vec4(SHOW == SHOW_NORMAL ? color : encode_srgb(color), 1.0));
    }
}
