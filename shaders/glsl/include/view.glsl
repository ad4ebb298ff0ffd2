// From object space to pixels. "World" positions are relative to a view's eye.
// Two shaders that project one point must get one result, or cracks open: hence `precise`.
#include "frame.glsl"

View load_view(uint index) {
    if (SHADOW_ROUND != 0) return ViewArray(frame.shadow_views).at[index];
    return frame.camera;
}

Instance load_instance(uint index) {
    return InstanceArray(frame.scene.instances).at[index];
}

bool has_just_moved(Instance instance) {
    return (instance.flags ^ frame.stamp << INSTANCE_STAMP_SHIFT) >> INSTANCE_STAMP_SHIFT == 0;
}

// The instance as the previous frame drew it.
Instance previous_instance(uint index) {
    Instance instance = load_instance(index);
    [[dont_flatten]] if (has_just_moved(instance)) return InstanceArray(frame.scene.previous_instances).at[index];
    return instance;
}

Part load_part(uint index) {
    return PartArray(frame.scene.parts).at[index];
}

Mesh load_mesh(uint index) {
    return MeshArray(frame.scene.meshes).at[index];
}

bool is_deformed(Instance instance) {
    return DEFORMATION != 0 && (instance.flags & INSTANCE_DEFORMED) != 0;
}

float dot_plus(vec3 a, vec3 b, float c) {
    precise float sum = fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, c)));
    return sum;
}

vec3 relative_to_eye(View view, vec3 position, vec3 position_low) {
    precise vec3 relative = (position - view.eye) + (position_low - view.eye_low);
    return relative;
}

mat3 world_from_object(Instance instance) {
    return transpose(mat3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz));
}

vec3 world_origin(View view, Instance instance) {
    return relative_to_eye(
        view, vec3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w), instance.translation_low);
}

vec3 to_world(View view, Instance instance, vec3 point) {
    vec3 origin = world_origin(view, instance);
    return vec3(
        dot_plus(instance.rows[0].xyz, point, origin.x),
        dot_plus(instance.rows[1].xyz, point, origin.y),
        dot_plus(instance.rows[2].xyz, point, origin.z));
}

vec3 to_view(View view, vec3 world) {
    return vec3(dot_plus(view.right, world, 0.0), dot_plus(view.down, world, 0.0), dot_plus(view.forward, world, 0.0));
}

// Depth is reversed, and a perspective view has no far plane.
vec4 view_to_clip(View view, vec3 point) {
    bool orthographic = view.orthographic != 0;
    float w = orthographic ? 1.0 : point.z;
    precise float z = orthographic ? (view.far - point.z) * view.depth_scale : view.near;
    precise vec2 xy = fma(point.xy, view.scale, view.offset * w);
    return vec4(xy, z, w);
}

vec4 to_clip(View view, vec3 world) {
    return view_to_clip(view, to_view(view, world));
}

// The hardware draws all shadow views through one viewport, each in the corner at its own size.
vec4 to_shadow_viewport(View view, vec4 clip) {
    precise vec2 xy = (clip.xy + clip.w) * (view.size / frame.shadow_viewport) - clip.w;
    return vec4(xy, clip.zw);
}

float depth_at(View view, float distance) {
    return view.orthographic != 0 ? (view.far - distance) * view.depth_scale : view.near / distance;
}

float distance_at(View view, float depth) {
    return view.orthographic != 0 ? view.far - depth / view.depth_scale : view.near / depth;
}

vec2 to_pixels(View view, vec2 device) {
    return (device * 0.5 + 0.5) * view.size;
}

// The width of a pixel at a distance along the axis.
float pixel_width(View view, float distance) {
    return (view.orthographic != 0 ? 1.0 : distance) / view.focal;
}

// The world position at a distance along the axis, behind a point of the picture.
vec3 unproject(View view, vec2 pixel, float distance) {
    vec2 xy = (pixel / view.size * 2.0 - 1.0 - view.offset) / view.scale * (view.orthographic != 0 ? 1.0 : distance);
    return view.right * xy.x + view.down * xy.y + view.forward * distance;
}
