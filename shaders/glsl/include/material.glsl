// A surface's material at one point, with its textures applied.
#include "surface.glsl"

struct Shading {
    vec3 position;
    vec3 to_eye;
    // The triangle's own normal, on the eye's side.
    vec3 face;
    vec3 normal;
    vec3 base_color;
    float alpha;
    float metallic;
    // A dielectric's reflectance head-on, and the strength of all its reflection.
    vec3 reflectance;
    float specular;
    float transmission;
    float roughness;
    float occlusion;
    vec3 emissive;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
};

vec3 normalize_or(vec3 v, vec3 fallback) {
    float square = dot(v, v);
    return square > 1e-30 ? v * inversesqrt(square) : fallback;
}

// `normal` is on the triangle's front.
vec3 apply_normal_map(Surface surface, uint slot, float scale, vec3 normal) {
    if (!has_texture(surface, slot)) return normal;
    Instance instance = surface.placed.instance;
    vec3 tangent;
    float handedness;
    if (!surface.flat_shaded && (surface.placed.cluster.attributes & ATTRIBUTE_TANGENT) != 0) {
        vec4 stored = mat3x4(surface.vertices[0].tangent, surface.vertices[1].tangent, surface.vertices[2].tangent)
            * surface.weights[0];
        tangent = world_from_object(instance) * stored.xyz / instance.stretch;
        handedness = (stored.w < 0.0) != ((instance.flags & INSTANCE_MIRRORED) != 0) ? -1.0 : 1.0;
    } else {
        // The tangent is the way U grows. V grows down the image, against the bitangent.
        mat3x2 uv = texture_corners(surface, texture_use(surface, slot));
        vec2 u = uv[1] - uv[0];
        vec2 v = uv[2] - uv[0];
        handedness = cross2(u, v) > 0.0 ? -1.0 : 1.0;
        tangent = -handedness
            * ((surface.corners[1] - surface.corners[0]) * v.y - (surface.corners[2] - surface.corners[0]) * u.y);
    }
    tangent = normalize_or(tangent - normal * dot(normal, tangent), vec3(0.0));
    vec3 texel = (sample_slot(surface, slot).xyz * 2.0 - 1.0) * vec3(scale, scale, 1.0);
    return normalize_or(mat3(tangent, cross(normal, tangent) * handedness, normal) * texel, normal);
}

// The triangle's normal and the interpolated one, both on its front. Edges are taken in object space, where they are
// exact.
void front_normals(Surface surface, vec3 fallback, out vec3 face, out vec3 normal) {
    Instance instance = surface.placed.instance;
    mat3 linear = world_from_object(instance) / instance.stretch;
    mat3 normal_matrix = cofactors(linear);
    vec3 origin = surface.vertices[0].position;
    face = normalize_or(
        normal_matrix * cross(surface.vertices[1].position - origin, surface.vertices[2].position - origin), fallback);
    normal = face;
    if (surface.flat_shaded) return;
    vec3 stored = mat3(surface.vertices[0].normal, surface.vertices[1].normal, surface.vertices[2].normal)
        * surface.weights[0];
    normal = normalize_or(normal_matrix * stored * (dot(linear[0], normal_matrix[0]) < 0.0 ? -1.0 : 1.0), face);
}

Shading evaluate_material(Surface surface) {
    Material material = surface.material;
    Shading it;
    it.position = surface.corners * surface.weights[0];
    it.to_eye = frame.camera.orthographic != 0 ? -frame.camera.forward : -normalize(it.position);

    vec3 normal;
    front_normals(surface, it.to_eye, it.face, normal);
    float side = (surface.placed.cluster.raster_class & 1) != 0 && dot(it.face, it.to_eye) < 0.0 ? -1.0 : 1.0;
    it.face *= side;
    it.normal = side * apply_normal_map(surface, SLOT_NORMAL, material.normal_scale, normal);

    vec4 base = base_color(surface);
    it.base_color = base.rgb;
    it.alpha = (material.flags & MATERIAL_BLEND) != 0 ? clamp(base.a, 0.0, 1.0)
                                                      : float(base.a >= material.alpha_cutoff);
    vec4 specular_color = sample_slot(surface, SLOT_SPECULAR_COLOR);
    it.reflectance = min(material.reflectance * specular_color.rgb, 1.0);
    if ((material.flags & MATERIAL_GLOSSINESS) != 0) {
        it.roughness = 1.0 - (1.0 - material.roughness) * specular_color.a;
        it.metallic = 0.0;
        it.specular = 1.0;
    } else {
        vec4 texel = sample_slot(surface, SLOT_METALLIC_ROUGHNESS);
        it.roughness = material.roughness * texel.g;
        it.metallic = material.metallic * texel.b;
        it.specular = material.specular * sample_slot(surface, SLOT_SPECULAR).a;
    }
    it.transmission = BLENDING != 0 ? clamp(material.transmission * sample_slot(surface, SLOT_TRANSMISSION).r, 0.0, 1.0)
                                    : 0.0;
    it.occlusion = mix(1.0, sample_slot(surface, SLOT_OCCLUSION).r, material.occlusion_strength);
    it.emissive = material.emissive * sample_slot(surface, SLOT_EMISSIVE).rgb;

    it.clearcoat = 0.0;
    it.clearcoat_roughness = 0.0;
    it.clearcoat_normal = it.normal;
    if (COATED != 0 && material.clearcoat > 0.0) {
        it.clearcoat = material.clearcoat * sample_slot(surface, SLOT_CLEARCOAT).r;
        it.clearcoat_roughness = material.clearcoat_roughness * sample_slot(surface, SLOT_CLEARCOAT_ROUGHNESS).g;
        it.clearcoat_normal = side
            * apply_normal_map(surface, SLOT_CLEARCOAT_NORMAL, material.clearcoat_normal_scale, normal);
    }
    return it;
}
