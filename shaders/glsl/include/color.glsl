// From radiance to displayed colour.
#include "frame.glsl"

// The Khronos PBR Neutral curve: colours keep their hue, and only highlights are compressed.
vec3 tone_map(vec3 color) {
    const float FRESNEL = 0.04;
    const float KNEE = 0.8 - FRESNEL;
    const float DESATURATION = 0.15;
    float least = min(color.r, min(color.g, color.b));
    color -= least <= 2.0 * FRESNEL ? least - least * least / (4.0 * FRESNEL) : FRESNEL;
    float peak = max3(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

vec3 encode_srgb(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

uvec2 pack_color(vec4 color) {
    const float GREATEST_HALF = 65504.0;
    color = min(color, GREATEST_HALF);
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
}

vec4 unpack_color(uvec2 words) {
    return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
}
