// Blends this frame's jittered samples into the history. While nothing moves the history is their plain mean, so
// it holds still however small the triangles are. Otherwise it is reprojected and clamped to the colours nearby.
// `index` says whether any instance has moved.
#include "cluster.glsl"
#include "picture.glsl"
#include "slice.glsl"
#include "visibility.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

ivec2 on_screen(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(frame.size) - 1);
}

vec4 load_color(uvec2 image, ivec2 pixel) {
    return unpack_color(PairArray(image).at[pixel_index(on_screen(pixel))]);
}

// A Catmull-Rom spline through 4x4 pixels, which blurs far less than a linear filter as frames pile up.
vec4 resample_history(vec2 position) {
    const mat4 SPLINE = 0.5 * mat4(0, 2, 0, 0, -1, 0, 1, 0, 2, -5, 4, -1, -1, 3, -3, 1);
    vec2 corner = floor(position - 0.5);
    vec2 t = position - 0.5 - corner;
    vec4 across = SPLINE * vec4(1.0, t.x, t.x * t.x, t.x * t.x * t.x);
    vec4 down = SPLINE * vec4(1.0, t.y, t.y * t.y, t.y * t.y * t.y);
    vec4 sum = vec4(0.0);
    [[unroll]] for (int y = 0; y < 4; y++) {
        [[unroll]] for (int x = 0; x < 4; x++)
            sum += across[x] * down[y] * load_color(frame.history[0], ivec2(corner) + ivec2(x, y) - 1);
    }
    return sum;
}

// Where a point of an instance was in the previous frame, relative to this frame's eye.
vec3 undo_motion(uint index, vec3 point) {
    Instance now = load_instance(index);
    if (!has_just_moved(now) || (now.flags & INSTANCE_WITHOUT_CONES) != 0) return point;
    vec3 in_object = inverse(world_from_object(now) / now.stretch) * (point - world_origin(frame.camera, now))
        / now.stretch;
    return to_world(frame.camera, previous_instance(index), in_object);
}

// Where the previous frame showed a surface that is behind a pixel, with both frames' jitter left out.
vec2 reproject(ivec2 pixel, Sample surface) {
    View now = frame.camera;
    View before = frame.previous_camera;
    now.offset -= now.jitter;
    before.offset -= before.jitter;
    vec3 point = unproject(now, vec2(pixel) + 0.5, surface.depth > 0.0 ? distance_at(now, surface.depth) : 1.0);
    if (surface.depth > 0.0) {
        if (current.index != 0) point = undo_motion(load_slot(surface.id >> TRIANGLE_BITS).instance_index, point);
        point += relative_to_eye(before, now.eye, now.eye_low);
    }
    vec4 clip = to_clip(before, point);
    return clip.w > 0.0 ? to_pixels(before, clip.xy / clip.w) : vec2(-1.0);
}

vec4 moved_history(ivec2 pixel, vec4 color) {
    vec4 least = color;
    vec4 most = color;
    // The nearest surface nearby, so that a silhouette moves with its object.
    Sample nearest = Sample(0.0, 0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 neighbour = on_screen(pixel + ivec2(i % 3, i / 3) - 1);
        vec4 other = load_color(frame.colors, neighbour);
        least = min(least, other);
        most = max(most, other);
        if (i % 2 != 0) continue;
        Sample surface = read_visibility(neighbour);
        if (surface.depth > nearest.depth) nearest = surface;
    }
    vec2 position = reproject(pixel, nearest);
    bool seen = all(greaterThanEqual(position, vec2(0.0))) && all(lessThanEqual(position, vec2(frame.size)));
    return seen ? clamp(resample_history(position), least, most) : color;
}

void main() {
    ivec2 pixel = BAND_PIXEL;
    if (!in_band(pixel)) return;
    vec4 color = load_color(frame.colors, pixel);
    if (frame.sample_weight < 1.0) {
        color = mix(
            frame.history_moved != 0 ? moved_history(pixel, color) : load_color(frame.history[0], pixel), color,
            frame.sample_weight);
    }
    // The picture shows the history as stored, so that a frame which adds nothing changes nothing.
    uvec2 stored = pack_color(color);
    PairOutput(frame.history[1]).at[pixel_index(pixel)] = stored;
    write_picture(pixel, unpack_color(stored));
}
