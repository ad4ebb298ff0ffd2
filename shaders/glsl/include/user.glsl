// Handing surfaces to a user's shader, and taking them back.
#include "material.glsl"

void write_user_surface(uint record, Surface surface, Shading it) {
    vec3 position = it.position + frame.camera.eye_low + frame.camera.eye;
    UserSurfaceOutput(frame.user_surfaces).at[record] = UserSurface(
        position, surface.part.owner, it.normal, it.roughness, it.base_color, it.alpha, it.emissive, it.metallic,
        surface.uvs[0] * surface.weights[0], surface.uvs[1] * surface.weights[0], it.occlusion, frame.time,
        vec2(surface.pixel) + 0.5);
}

void read_user_surface(uint record, inout Shading it) {
    UserSurface changed = UserSurfaceArray(frame.user_surfaces).at[record];
    it.normal = normalize_or(changed.normal, it.normal);
    it.roughness = changed.roughness;
    it.base_color = changed.base_color;
    it.alpha = clamp(changed.alpha, 0.0, 1.0);
    it.emissive = changed.emissive;
    it.metallic = changed.metallic;
    it.occlusion = changed.occlusion;
}
