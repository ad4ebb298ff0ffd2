// Blends this frame's jittered samples into the history. While nothing moves the history is their plain mean, so
// it holds still however small the triangles are. Otherwise it is reprojected and clamped to the colours nearby.
#include "display.glsl"
#include "view.glsl"
#include "visibility.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

ivec2 on_screen(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(frame.size) - 1);
}

vec3 load_color(uvec2 image, ivec2 pixel) {
    return unpack_color(PairArray(image).at[pixel_index(on_screen(pixel))]);
}

// A Catmull-Rom spline through 4x4 pixels, which blurs far less than a linear filter as frames pile up.
vec3 resample_history(vec2 position) {
    const mat4 SPLINE = 0.5 * mat4(0, 2, 0, 0, -1, 0, 1, 0, 2, -5, 4, -1, -1, 3, -3, 1);
    vec2 corner = floor(position - 0.5);
    vec2 t = position - 0.5 - corner;
    vec4 across = SPLINE * vec4(1.0, t.x, t.x * t.x, t.x * t.x * t.x);
    vec4 down = SPLINE * vec4(1.0, t.y, t.y * t.y, t.y * t.y * t.y);
    vec3 sum = vec3(0.0);
    [[unroll]] for (int y = 0; y < 4; y++) {
        [[unroll]] for (int x = 0; x < 4; x++) sum += across[x] * down[y] * load_color(frame.history[0], ivec2(corner) + ivec2(x, y) - 1);
    }
    return sum;
}

// Where the previous frame showed what is at this depth behind a pixel, with both frames' jitter left out.
vec2 reproject(ivec2 pixel, float depth) {
    View now = frame.camera;
    View before = frame.previous_camera;
    now.offset = before.offset = vec2(0.0);
    vec3 point = unproject(now, vec2(pixel) + 0.5, depth > 0.0 ? distance_at(now, depth) : 1.0);
    if (depth > 0.0) point += relative_to_eye(before, now.eye, now.eye_low);
    vec4 clip = to_clip(before, point);
    return clip.w > 0.0 ? to_pixels(before, clip.xy / clip.w) : vec2(-1.0);
}

vec3 moved_history(ivec2 pixel, vec3 color) {
    vec3 least = color;
    vec3 most = color;
    // The nearest depth nearby, so that a silhouette moves with its object.
    float depth = 0.0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 neighbour = on_screen(pixel + ivec2(i % 3, i / 3) - 1);
        vec3 other = load_color(frame.colors, neighbour);
        least = min(least, other);
        most = max(most, other);
        if (i % 2 == 0) depth = max(depth, read_visibility(neighbour).depth);
    }
    vec2 position = reproject(pixel, depth);
    bool seen = all(greaterThanEqual(position, vec2(0.0))) && all(lessThanEqual(position, vec2(frame.size)));
    return seen ? clamp(resample_history(position), least, most) : color;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    vec3 color = load_color(frame.colors, pixel);
    if (frame.sample_weight < 1.0) {
        color = mix(frame.history_moved != 0 ? moved_history(pixel, color) : load_color(frame.history[0], pixel), color, frame.sample_weight);
    }
    PairOutput(frame.history[1]).at[pixel_index(pixel)] = pack_color(color);
    imageStore(picture, pixel, vec4(encode_srgb(color), 1.0));
}
