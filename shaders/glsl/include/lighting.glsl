// Light from the environment and from punctual lights, by glTF's BRDF. The specular lobe is scaled to make up for
// the light that bounces more than once between microfacets, and the diffuse lobe gets exactly what is left.
#include "light_bins.glsl"
#include "material.glsl"
#include "shadow.glsl"

layout(set = 0, binding = 4) uniform sampler2D environment[ENVIRONMENT_TEXTURES];

// The reflectance of a clear coat, head-on.
const float COAT_F0 = 0.04;

// Where a direction is in an equirectangular image whose centre is -Z.
vec2 environment_uv(vec3 direction) {
    return vec2(0.5 + atan(direction.x, 1e-20 - direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

#define SAMPLE_ENVIRONMENT(index, direction, level) \
    (textureLod(environment[index], environment_uv(direction), level).rgb * frame.environment_scale)

// A specular lobe as one eye sees it.
struct Lobe {
    vec3 normal;
    float roughness;
    float n_dot_v;
    // It returns `f0 * albedo.x + f90 * albedo.y` of an even light after one bounce.
    vec2 albedo;
};

Lobe make_lobe(vec3 normal, vec3 to_eye, float roughness) {
    Lobe lobe = Lobe(normal, clamp(roughness, 0.0, 1.0), clamp(abs(dot(normal, to_eye)), 1e-4, 1.0), vec2(0.0));
    vec2 uv = (vec2(lobe.n_dot_v, lobe.roughness) * (ALBEDO_SIZE - 1.0) + 0.5) / ALBEDO_SIZE;
    lobe.albedo = textureLod(environment[ENVIRONMENT_ALBEDO], uv, 0.0).xy;
    return lobe;
}

// A reflectance head-on and at a grazing angle, raised to make up for the later bounces.
mat2x3 fresnel(Lobe lobe, vec3 f0, float f90) {
    vec3 gain = 1.0 + f0 * (1.0 / (lobe.albedo.x + lobe.albedo.y) - 1.0);
    return mat2x3(f0 * gain, f90 * gain);
}

vec3 reflect_environment(Lobe lobe, vec3 to_eye) {
    // A rough lobe leans from the mirror direction towards the normal.
    vec3 direction = normalize(mix(reflect(-to_eye, lobe.normal), lobe.normal, lobe.roughness * lobe.roughness) + 1e-9);
    return SAMPLE_ENVIRONMENT(ENVIRONMENT_REFLECTION, direction, lobe.roughness * (REFLECTION_LEVELS - 1.0));
}

// GGX with height-correlated masking and Schlick's Fresnel term, times the cosine of the light's angle.
vec3 reflect_light(Lobe lobe, mat2x3 reflectance, vec3 to_eye, vec3 to_light) {
    // A point of light on a perfect mirror would be infinitely bright and never seen.
    const float LEAST_ROUGHNESS = 0.04;
    float n_dot_l = max(dot(lobe.normal, to_light), 0.0);
    vec3 halfway = normalize_or(to_eye + to_light, lobe.normal);
    float alpha = max(lobe.roughness, LEAST_ROUGHNESS) * max(lobe.roughness, LEAST_ROUGHNESS);
    float alpha2 = alpha * alpha;
    float n_dot_h = min(dot(lobe.normal, halfway), 1.0);
    float spread = max(1.0 - n_dot_h * n_dot_h, 0.0) + n_dot_h * n_dot_h * alpha2;
    vec2 cosines = vec2(lobe.n_dot_v, n_dot_l);
    float masking = dot(cosines.yx, sqrt(cosines * cosines * (1.0 - alpha2) + alpha2));
    float grazing = 1.0 - clamp(dot(to_eye, halfway), 0.0, 1.0);
    grazing *= grazing * grazing * grazing * grazing;
    return mix(reflectance[0], reflectance[1], grazing) * (alpha2 * n_dot_l / (2.0 * PI * spread * spread * masking));
}

// The illuminance that a light gives a point that faces it.
vec3 arriving_light(Light light, vec3 position, out vec3 to_light) {
    to_light = -light.direction;
    if (light.range == 0.0) return light.intensity;
    vec3 offset = relative_to_eye(frame.camera, light.position, light.position_low) - position;
    float square = max(dot(offset, offset), 1e-12);
    to_light = offset * inversesqrt(square);
    float used = square / (light.range * light.range);
    float cone = clamp(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset, 0.0, 1.0);
    return light.intensity * (clamp(1.0 - used * used, 0.0, 1.0) / square * cone * cone);
}

// The radiance towards the eye, and the share of the light from behind that gets through.
vec3 light_surface(Shading it, ivec2 pixel, out vec3 transmittance) {
    Lobe base = make_lobe(it.normal, it.to_eye, it.roughness);
    float metallic = clamp(it.metallic, 0.0, 1.0);
    mat2x3 dielectric = fresnel(base, it.reflectance * it.specular, it.specular);
    mat2x3 reflectance = dielectric * (1.0 - metallic) + fresnel(base, it.base_color, 1.0) * metallic;
    // The light that enters the surface either comes back or passes through.
    vec3 entering = it.base_color * (1.0 - metallic) * (1.0 - max3(dielectric * base.albedo));
    vec3 diffuse = entering * (1.0 - it.transmission);
    vec3 radiance = diffuse * SAMPLE_ENVIRONMENT(ENVIRONMENT_DIFFUSE, it.normal, 0.0);
    radiance += (reflectance * base.albedo) * reflect_environment(base, it.to_eye);
    radiance = radiance * it.occlusion + it.emissive;

    bool coated = COATED != 0 && it.clearcoat > 0.0;
    Lobe coat = base;
    float under_coat = 1.0;
    if (coated) {
        coat = make_lobe(it.clearcoat_normal, it.to_eye, it.clearcoat_roughness);
        float reflected = it.clearcoat * (fresnel(coat, vec3(COAT_F0), 1.0) * coat.albedo).x;
        under_coat -= reflected;
        radiance = radiance * under_coat + reflected * it.occlusion * reflect_environment(coat, it.to_eye);
    }

    LightWalk walk = start_lights(pixel);
    for (uint index = next_light(walk); index != NONE; index = next_light(walk)) {
        Light light = LightArray(frame.lights).at[index];
        vec3 to_light;
        vec3 arriving = arriving_light(light, it.position, to_light);
        if (max3(arriving) == 0.0 || (!coated && dot(it.normal, to_light) <= 0.0)) continue;
        if (SHADOWED != 0) arriving *= shadow(light, it.position, it.face);
        vec3 response = diffuse * (max(dot(it.normal, to_light), 0.0) / PI)
            + reflect_light(base, reflectance, it.to_eye, to_light);
        if (coated)
            response = response * under_coat
                + it.clearcoat * reflect_light(coat, fresnel(coat, vec3(COAT_F0), 1.0), it.to_eye, to_light);
        radiance += response * arriving;
    }
    transmittance = it.transmission * entering * under_coat;
    return radiance;
}
