// Choosing the cut. A group's verdict is worked out both for the group and for the clusters made from it,
// in different passes, and the two must agree to the bit.
#include "view.glsl"

Node load_node(uint index) {
    return NodeArray(frame.scene.nodes).at[index];
}

// An observer sees the cut that the observed camera has chosen.
View lod_view(View view) {
    if (OBSERVING != 0) return frame.previous_camera;
    return view;
}

// The least and the greatest distance from the eye to a sphere. Parallel rays see every distance as one.
vec2 lod_distances(View view, Instance instance, vec4 sphere) {
    view = lod_view(view);
    if (view.orthographic != 0) return vec2(1.0);
    if (is_deformed(instance)) sphere = load_mesh(instance.mesh).sphere;
    vec3 center = to_world(view, instance, sphere.xyz);
    precise vec2 distances = fma(
        vec2(-sphere.w, sphere.w), vec2(instance.stretch), vec2(sqrt(dot_plus(center, center, 0.0))));
    return max(distances, view.near);
}

bool too_coarse(View view, Instance instance, float error, float distance) {
    precise float reach = error * instance.grid_stretch * lod_view(view).lod_focal;
    return reach > distance;
}

// Whether the cut can hold a cluster of groups with this range of errors, within this range of distances.
bool meets_cut(View view, Instance instance, float error, float finest_error, vec2 distances) {
    const float SLACK = 1.001;
    // Clusters that are too coarse are still drawn if what they were simplified from is not resident.
    bool can_refine = STREAMING == 0 || finest_error > FloatArray(frame.scene.missing_errors).at[instance.first_group];
    return too_coarse(view, instance, error, distances.x)
        && !(can_refine && too_coarse(view, instance, finest_error, distances.y * SLACK));
}

bool node_meets_cut(View view, Instance instance, Node node) {
    return meets_cut(view, instance, node.error, node.finest_error, lod_distances(view, instance, node.lod_sphere));
}

bool is_resident(Node group) {
    return STREAMING == 0 || PageArray(frame.scene.pages).at[group.first].address != uvec2(0);
}

// Asks for the page of a selected group, by how many times the accepted error its absence would cost.
// Returns whether it is resident.
bool want_group(View view, Instance instance, Node group) {
    if (STREAMING == 0) return true;
    if (OBSERVING != 0) return is_resident(group);
    // At an error of zero every group costs infinitely much, and would have no order.
    float focal = min(view.lod_focal, 1e6 * view.focal);
    uint want = floatBitsToUint(
        min(group.error * instance.grid_stretch * focal / lod_distances(view, instance, group.lod_sphere).x, HUGE));
    WordOutput wants = WordOutput(frame.scene.page_wants[SHADOW_ROUND]);
    if (wants.at[group.first] < want) atomicMax(wants.at[group.first], want);
    return is_resident(group);
}

// Whether a cluster of a selected group is in the cut.
bool fine_enough(View view, Instance instance, uint finer_group) {
    if (finer_group == NONE) return true;
    Node finer = load_node(instance.first_group + finer_group);
    return !too_coarse(view, instance, finer.error, lod_distances(view, instance, finer.lod_sphere).x)
        || !is_resident(finer);
}
