// Choosing the cut. A group's verdict is worked out both for the group and for the clusters made from it,
// in different passes, and the two must agree to the bit.
#include "view.glsl"

Node load_node(uint index) {
    return NodeArray(frame.scene.nodes).at[index];
}

// The least and the greatest distance from the eye to a sphere. Parallel rays see every distance as one.
vec2 lod_distances(View view, Instance instance, vec4 sphere) {
    if (view.orthographic != 0) return vec2(1.0);
    if (is_deformed(instance)) sphere = load_mesh(instance.mesh).sphere;
    vec3 center = to_world(view, instance, sphere.xyz);
    precise vec2 distances = fma(vec2(-sphere.w, sphere.w), vec2(instance.stretch), vec2(sqrt(dot_plus(center, center, 0.0))));
    return max(distances, view.near);
}

bool too_coarse(View view, Instance instance, float error, float distance) {
    precise float reach = error * instance.grid_stretch * view.lod_focal;
    return reach > distance;
}

// Whether the cut can hold a cluster of groups with this range of errors, within this range of distances.
bool meets_cut(View view, Instance instance, float error, float finest_error, vec2 distances) {
    const float SLACK = 1.001;
    return too_coarse(view, instance, error, distances.x) && !too_coarse(view, instance, finest_error, distances.y * SLACK);
}

bool node_meets_cut(View view, Instance instance, Node node) {
    return meets_cut(view, instance, node.error, node.finest_error, lod_distances(view, instance, node.lod_sphere));
}

// Whether a cluster of a selected group is in the cut.
bool fine_enough(View view, Instance instance, uint finer_group) {
    if (finer_group == NONE) return true;
    Node finer = load_node(instance.first_group + finer_group);
    return !too_coarse(view, instance, finer.error, lod_distances(view, instance, finer.lod_sphere).x);
}
