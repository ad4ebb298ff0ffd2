// Shades each pixel once: its blended fragments from the nearest, then the opaque surface or the environment.
#include "debug_views.glsl"
#include "layers.glsl"
#include "lighting.glsl"
#include "picture.glsl"
#include "slice.glsl"
#include "user.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

// What a layer adds, and the share of what is behind it that remains.
vec3 shade(Layer layer, ivec2 pixel, out vec3 transmittance) {
    bool opaque = BLENDING == 0 || layer.fragment == NONE;
    Surface surface = locate(layer.at.id, pixel, true);
    Shading it = evaluate_material(surface);
    uint record = opaque ? pixel_index(pixel - ivec2(band_origin())) : frame.size.x * frame.band_rows + layer.fragment;
    transmittance = vec3(USER_STAGE == USER_BEFORE);
    if (USER_STAGE == USER_BEFORE) {
        write_user_surface(record, surface, it);
        return vec3(0.0);
    }
    if (USER_STAGE == USER_AFTER) read_user_surface(record, it);

    vec3 color = it.base_color;
    if (SHOW == SHOW_NORMAL) {
        color = it.normal * 0.5 + 0.5;
    } else if (SHOW == SHOW_SHADED) {
        if ((surface.material.flags & MATERIAL_UNLIT) == 0)
            color = light_surface(it, pixel, transmittance) * frame.exposure;
    } else if (SHOW != SHOW_BASE_COLOR) {
        color = debug_color(surface, it, layer.at.id);
    }
    float alpha = opaque ? 1.0 : it.alpha;
    transmittance = mix(vec3(1.0), transmittance, alpha);
    return color * alpha;
}

// The colour so far with what is behind everything. Without the sky, alpha says how much is covered.
vec4 over_background(vec3 color, vec3 remaining, ivec2 pixel) {
    if (frame.shows_sky == 0) return vec4(color, 1.0 - (remaining.r + remaining.g + remaining.b) / 3.0);
    if (SHOW != SHOW_SHADED) return vec4(color, 1.0);
    vec3 sight = frame.camera.orthographic != 0 ? frame.camera.forward
                                                : normalize(unproject(frame.camera, vec2(pixel) + 0.5, 1.0));
    return vec4(color + remaining * SAMPLE_ENVIRONMENT(ENVIRONMENT_BACKGROUND, sight, 0.0) * frame.exposure, 1.0);
}

vec4 composite(ivec2 pixel) {
    const float INVISIBLE = 1.0 / 4096.0;
    vec3 color = vec3(0.0);
    vec3 remaining = vec3(1.0);
    for (Layer layer = nearest_layer(pixel);; layer = layer_behind(pixel, layer)) {
        bool opaque = BLENDING == 0 || layer.fragment == NONE;
        if (layer.at.depth == 0.0) return over_background(color, remaining, pixel);
        vec3 transmittance;
        color += remaining * shade(layer, pixel, transmittance);
        remaining *= transmittance;
        if (opaque || max3(remaining) < INVISIBLE) return vec4(color, 1.0);
    }
}

void main() {
    ivec2 pixel = BAND_PIXEL;
    if (!in_band(pixel)) return;
    vec4 color = SHOW == SHOW_OVERDRAW ? vec4(overdraw_color(pixel), 1.0)
        : SHOW == SHOW_PYRAMID         ? vec4(pyramid_color(pixel), 1.0)
                                       : composite(pixel);
    if (USER_STAGE == USER_BEFORE) return;
    if (SHOW == SHOW_FATES) color = mix(color, vec4(1.0), frustum_lines(pixel));
    color.rgb = clamp(color.rgb, 0.0, 1e6);
    if (SHOW == SHOW_SHADED && frame.tone_maps != 0) color.rgb = tone_map(color.rgb);
    if (KEEPS_COLORS != 0) {
        PairOutput(frame.colors).at[pixel_index(pixel)] = pack_color(color);
    } else {
        write_picture(pixel, color);
    }
}
