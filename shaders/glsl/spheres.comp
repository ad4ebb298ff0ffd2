// Draws the outline of each drawn cluster's bounding sphere over the picture. One lane a cluster.
#include "debug_views.glsl"
#include "lod.glsl"
#include "picture.glsl"
#include "queue.glsl"
#include "visibility.glsl"

layout(local_size_x = CULL_GROUP) in;

void outline(Placed placed) {
    const float MOST_POINTS = 4096.0;
    View view = placed.view;
    vec4 sphere = posed_sphere(placed.instance, placed.cluster.sphere);
    vec3 center = object_to_view(view, placed.instance, sphere.xyz);
    float radius = sphere.w * placed.instance.stretch;
    if (center.z - radius <= view.near) return;

    // The circle in which the rays from the eye touch the sphere.
    vec3 sight = view.orthographic != 0 ? vec3(0.0, 0.0, 1.0) : normalize(center);
    float sine = view.orthographic != 0 ? 0.0 : radius / length(center);
    vec3 u = normalize(cross(sight, vec3(0.0, 1.0, 0.0))) * radius * sqrt(1.0 - sine * sine);
    vec3 v = cross(sight, u);
    float points = min(8.0 + 8.0 * radius / pixel_width(view, center.z - radius), MOST_POINTS);
    for (float point = 0.0; point < points; point++) {
        float angle = 2.0 * PI * point / points;
        vec4 clip = view_to_clip(view, center - sight * radius * sine + u * cos(angle) + v * sin(angle));
        if (any(greaterThanEqual(abs(clip.xy), clip.ww))) continue;
        ivec2 pixel = ivec2(clamp_to_index(to_pixels(view, clip.xy / clip.w), frame.size - 1));
        if (depth_at(view, center.z - radius) >= read_visibility(pixel).depth)
            write_picture(pixel, vec4(random_color(cluster_seed(placed)), 1.0));
    }
}

void main() {
    uint total = min(
        queue_length(queue_of(EARLY, QUEUE_CANDIDATES)) + queue_length(queue_of(LATE, QUEUE_CANDIDATES)),
        ROUND.candidate_capacity);
    FOR_ITEMS(slot, total) {
        Placed placed = load_slot(slot);
        if (fine_enough(placed.view, placed.instance, placed.cluster.finer_group) && cluster_fate(placed) == VISIBLE)
            outline(placed);
    }
}
