// How much of a light reaches a point, by its shadow views.
#include "view.glsl"

// A point as one shadow view sees it.
struct ShadowPoint {
    View view;
    vec3 position;
    vec2 texel;
    float depth;
};

View shadow_view(uint index) {
    return ViewArray(frame.shadow_views).at[index];
}

// The camera and the light each see the surface at their own level of detail. Lifting the point by both errors keeps
// the one from shadowing the other.
vec3 lift(View view, vec3 position, vec3 face) {
    const float SNAPPING = 0.25;
    View camera = frame.camera;
    float camera_error = pixel_width(camera, length(position)) * camera.focal / camera.lod_focal;
    vec3 from_light = position + relative_to_eye(view, camera.eye, camera.eye_low);
    float error = pixel_width(view, length(from_light)) * (view.focal / view.lod_focal + SNAPPING);
    return from_light + face * (camera_error + error);
}

ShadowPoint see_from(View view, vec3 from_light) {
    vec3 position = to_view(view, from_light);
    vec4 clip = view_to_clip(view, position);
    return ShadowPoint(view, position, to_pixels(view, clip.xy / clip.w), clip.z / clip.w);
}

bool is_covered(ShadowPoint point, float margin) {
    return point.depth > 0.0 && all(greaterThanEqual(point.texel, vec2(margin)))
        && all(lessThanEqual(point.texel, point.view.size - margin));
}

// A quadratic B-spline over 3x3 texels. Each is compared with the depth that the point's own plane has there,
// so a slope needs no bias.
float filter_shadow(ShadowPoint point, vec3 face) {
    const float LEAST_COSINE = 0.05;
    const float ROUNDING = 1.0 + 1.0 / 262144.0;
    View view = point.view;
    vec3 normal = to_view(view, face);
    vec2 slope = view.orthographic != 0
        ? normal.xy * view.depth_scale / min(normal.z, -LEAST_COSINE)
        : normal.xy * view.near / min(dot(normal, point.position), -LEAST_COSINE * length(point.position));
    slope /= view.focal;

    vec2 center = floor(point.texel);
    vec2 offset = point.texel - center - 0.5;
    vec2 weights[3] = {
        0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset, 0.5 * (0.5 + offset) * (0.5 + offset)};
    float depth = point.depth * ROUNDING - dot(slope, offset);
    uvec2 first = clamp_to_index(center - 1.0, uvec2(view.size) - 3);
    float lit = 0.0;
    [[unroll]] for (uint y = 0; y < 3; y++) {
        FloatArray row = FloatArray(
            offset_address(frame.shadow_atlas, 4 * (view.first_texel + (first.y + y) * uint(view.size.x) + first.x)));
        [[unroll]] for (uint x = 0; x < 3; x++) {
            float own = depth + dot(slope, vec2(x, y) - 1.0);
            lit += row.at[x] <= max(own, 0.0) ? weights[x].x * weights[y].y : 0.0;
        }
    }
    return lit;
}

// The faces of a cube are +X, -X, +Y, -Y, +Z and -Z.
uint cube_face(vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    return 2 * axis + uint(direction[axis] < 0.0);
}

// The finest of a directional light's cascades that has a point, or their number if none has.
uint find_cascade(Light light, vec3 position, vec3 face, out ShadowPoint point) {
    uint cascade = 0;
    for (; cascade < light.view_count; cascade++) {
        View view = shadow_view(light.first_view + cascade);
        point = see_from(view, lift(view, position, face));
        if (is_covered(point, 1.0)) break;
    }
    return cascade;
}

// `position` is relative to the camera, and `face` is the surface's normal on the camera's side.
float shadow(Light light, vec3 position, vec3 face) {
    if (light.view_count == 0) return 1.0;
    ShadowPoint point;
    if (light.range == 0.0) {
        if (find_cascade(light, position, face, point) == light.view_count) return 1.0;
    } else {
        vec3 from_light = lift(shadow_view(light.first_view), position, face);
        point = see_from(
            shadow_view(light.first_view + (light.view_count > 1 ? cube_face(from_light) : 0)), from_light);
        if (point.position.z <= point.view.near) return 1.0;
    }
    return filter_shadow(point, face);
}
