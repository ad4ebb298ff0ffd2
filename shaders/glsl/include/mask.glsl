// Where a masked triangle is cut out. All that does not depend on the pixel is read once for the triangle.
#include "surface.glsl"

struct Mask {
    // As `corner_areas` gives them at `origin`.
    mat3 areas;
    ivec2 origin;
    float factor;
    // Each corner's alpha.
    vec3 alphas;
    float cutoff;
    // The base colour's texture, or NONE.
    uint descriptor;
    mat3x2 uvs;
};

// `origin` is a pixel at or near the triangle.
Mask find_mask(uint id, ivec2 origin) {
    Mask mask = Mask(mat3(0.0), origin, 1.0, vec3(1.0), 0.0, NONE, mat3x2(0.0));
    if (COVERAGE != MASKED) return mask;
    Surface surface = locate(id, origin, false);
    mask.areas = corner_areas(surface.placed.view, surface.corners, origin);
    mask.factor = base_factor(surface).a;
    mask.alphas = transpose(read_corners(surface, ATTRIBUTE_COLOR, vec4(1.0)))[3];
    mask.cutoff = surface.material.alpha_cutoff;
    if (has_texture(surface, SLOT_BASE_COLOR)) {
        TextureUse use = texture_use(surface, SLOT_BASE_COLOR);
        mask.descriptor = use.descriptor;
        mask.uvs = texture_corners(surface, use);
    }
    return mask;
}

bool is_cut_out(Mask mask, ivec2 pixel) {
    if (COVERAGE != MASKED) return false;
    mat3 weights = corner_weights(mask.areas * vec3(1.0, pixel - mask.origin), mask.areas[1], mask.areas[2]);
    // Equal corners give exactly their own alpha, whatever the weights add up to.
    float alpha = mask.factor * (mask.alphas.x + dot(mask.alphas.yz - mask.alphas.x, weights[0].yz));
    if (TEXTURED != 0 && mask.descriptor != NONE) alpha *= sample_texture(mask.descriptor, mask.uvs, weights, pixel).a;
    return alpha < mask.cutoff;
}
