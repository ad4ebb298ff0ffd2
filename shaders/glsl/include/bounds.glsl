// Testing spheres and boxes against a frustum and the depth pyramid. Everything here is in view space.
#include "view.glsl"

bool sphere_outside(View view, vec3 center, float radius) {
    vec4 clip = view_to_clip(view, center);
    float distance = view.orthographic != 0 ? center.z : length(center);
    return distance - radius > view.far || center.z + radius < view.near
        || any(greaterThan(abs(clip.xy) - clip.w, radius * view.plane_scale));
}

// The columns of `axes` reach from the centre to three faces.
bool box_outside(View view, vec3 center, mat3 axes) {
    vec4 clip = view_to_clip(view, center);
    vec4 reach = vec4(0.0);
    float depth_reach = 0.0;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        float w = view.orthographic != 0 ? 0.0 : axes[i].z;
        vec2 xy = axes[i].xy * view.scale + view.offset * w;
        reach += abs(vec4(xy - w, xy + w));
        depth_reach += abs(axes[i].z);
    }
    return center.z + depth_reach < view.near || center.z - depth_reach > view.far
        || any(greaterThan(vec4(clip.xy, -clip.xy) - clip.w, reach));
}

// A rectangle in normalized device coordinates, and the least distance along the axis.
// The rectangle means nothing unless that distance is beyond the near plane.
struct Footprint {
    vec2 low;
    vec2 high;
    float distance;
};

Footprint sphere_footprint(View view, vec3 center, float radius) {
    vec2 low = center.xy - radius;
    vec2 high = center.xy + radius;
    if (view.orthographic == 0) {
        // The slopes of the two tangents from the eye: the centre's direction, turned both ways by the half angle.
        vec2 tangent = sqrt(max(center.xy * center.xy + center.z * center.z - radius * radius, 0.0));
        low = (center.xy * tangent - center.z * radius) / (center.z * tangent + center.xy * radius);
        high = (center.xy * tangent + center.z * radius) / (center.z * tangent - center.xy * radius);
    }
    return Footprint(low * view.scale + view.offset, high * view.scale + view.offset, center.z - radius);
}

Footprint box_footprint(View view, vec3 center, mat3 axes) {
    vec2 low = vec2(HUGE);
    vec2 high = vec2(-HUGE);
    [[unroll]] for (uint i = 0; i < 8; i++) {
        vec3 corner = center + axes * (vec3(uvec3(i, i >> 1, i >> 2) & 1) * 2.0 - 1.0);
        vec2 slope = corner.xy * (view.orthographic != 0 ? 1.0 : 1.0 / corner.z);
        low = min(low, slope);
        high = max(high, slope);
    }
    float distance = center.z - abs(axes[0].z) - abs(axes[1].z) - abs(axes[2].z);
    return Footprint(low * view.scale + view.offset, high * view.scale + view.offset, distance);
}

// What two footprints of one thing agree on.
Footprint intersect(View view, Footprint a, Footprint b) {
    if (a.distance <= view.near) return b;
    if (b.distance <= view.near) return a;
    return Footprint(max(a.low, b.low), min(a.high, b.high), max(a.distance, b.distance));
}

bool tests_occlusion() {
    return SHADOW_ROUND == 0 && frame.occlusion[current.phase] != 0;
}

// The view and the instance as they were when this phase's pyramid was made.
View pyramid_view() {
    if (current.phase == EARLY) return frame.previous_camera;
    return frame.camera;
}

Instance pyramid_instance(uint index) {
    if (current.phase == EARLY) return previous_instance(index);
    return load_instance(index);
}

bool is_hidden(View view, Footprint footprint) {
    // Snapping moves an edge by up to 1/32 of a pixel, and rounding moves a depth.
    const float SLACK_PIXELS = 0.125;
    const float SLACK_DEPTH = 1.0 + 1.0 / 32768.0;
    if (footprint.distance <= view.near) return false;
    if (any(greaterThan(footprint.low, vec2(1.0))) || any(lessThan(footprint.high, vec2(-1.0)))) return false;

    uvec2 low = clamp_to_index(ceil(to_pixels(view, footprint.low) - 0.5 - SLACK_PIXELS), frame.size - 1);
    uvec2 high = max(low, clamp_to_index(to_pixels(view, footprint.high) - 0.5 + SLACK_PIXELS, frame.size - 1));
    // The finest level at which 4x4 texels cover all those pixels.
    uint level = max(findMSB(max(high.x - low.x, high.y - low.y)) - 1, 1);
    if (any(greaterThan((high >> level) - (low >> level), uvec2(3)))) level++;
    low >>= level;
    high >>= level;

    uint width = ((frame.size.x - 1) >> level) + 1;
    FloatArray pyramid = FloatArray(frame.pyramids[current.phase]);
    float farthest = HUGE;
    [[unroll]] for (uint y = 0; y < 4; y++) {
        uint row = frame.pyramid_offsets[level] + min(low.y + y, high.y) * width;
        [[unroll]] for (uint x = 0; x < 4; x++) farthest = min(farthest, pyramid.at[row + min(low.x + x, high.x)]);
    }
    return depth_at(view, footprint.distance) * SLACK_DEPTH < farthest;
}
