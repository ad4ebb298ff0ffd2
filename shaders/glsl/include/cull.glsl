// The fate of cells, instances, nodes and clusters. Every path calls these.
// meshlet-render's `twin` module repeats the cluster's frustum and cone tests on the CPU.
#include "bounds.glsl"
#include "cluster.glsl"

mat3 view_from_world(View view) {
    return transpose(mat3(view.right, view.down, view.forward));
}

mat3 scale_columns(mat3 m, vec3 scale) {
    return mat3(m[0] * scale.x, m[1] * scale.y, m[2] * scale.z);
}

vec3 object_to_view(View view, Instance instance, vec3 point) {
    return to_view(view, to_world(view, instance, point));
}

vec3 cell_center(View view, Cell cell) {
    return relative_to_eye(view, cell.center, cell.center_low);
}

bool cell_out_of_reach(View view, Cell cell) {
    return view.orthographic == 0 && length(max(abs(cell_center(view, cell)) - cell.half_size, 0.0)) > view.far;
}

uint cell_fate(View view, Cell cell) {
    if (cell.count == 0) return NONE;
    mat3 axes = scale_columns(view_from_world(view), cell.half_size);
    if (is_culling(CULL_FRUSTUM) && box_outside(view, to_view(view, cell_center(view, cell)), axes)) return OUTSIDE;
    if (!tests_occlusion()) return VISIBLE;
    view = pyramid_view();
    Footprint box = box_footprint(
        view, to_view(view, cell_center(view, cell)), scale_columns(view_from_world(view), cell.half_size));
    return is_hidden(view, box) ? HIDDEN : VISIBLE;
}

mat3 box_axes(View view, Instance instance, Mesh mesh) {
    return view_from_world(view) * scale_columns(world_from_object(instance), mesh.half_size);
}

// An instance has both a sphere and a box, since either can be much the tighter.
uint instance_fate(View view, uint index, Instance instance, Mesh mesh) {
    if (is_culling(CULL_FRUSTUM)) {
        if (sphere_outside(view, object_to_view(view, instance, mesh.sphere.xyz), mesh.sphere.w * instance.stretch))
            return OUTSIDE;
        if (box_outside(view, object_to_view(view, instance, mesh.center), box_axes(view, instance, mesh)))
            return OUTSIDE;
    }
    if (!tests_occlusion()) return VISIBLE;
    view = pyramid_view();
    instance = pyramid_instance(index);
    Footprint sphere = sphere_footprint(
        view, object_to_view(view, instance, mesh.sphere.xyz), mesh.sphere.w * instance.stretch);
    Footprint box = box_footprint(view, object_to_view(view, instance, mesh.center), box_axes(view, instance, mesh));
    return is_hidden(view, intersect(view, sphere, box)) ? HIDDEN : VISIBLE;
}

// The stored bounds of a deformed mesh's parts do not hold in a pose, but those of the whole posed mesh do.
vec4 posed_sphere(Instance instance, vec4 sphere) {
    return is_deformed(instance) ? load_mesh(instance.mesh).sphere : sphere;
}

bool part_outside(View view, Instance instance, vec4 sphere) {
    return sphere_outside(view, object_to_view(view, instance, sphere.xyz), sphere.w * instance.stretch);
}

bool part_hidden(View view, Instance instance, vec4 sphere) {
    return is_hidden(
        view, sphere_footprint(view, object_to_view(view, instance, sphere.xyz), sphere.w * instance.stretch));
}

uint node_fate(View view, uint index, Instance instance, Node node) {
    vec4 sphere = posed_sphere(instance, node.sphere);
    if (is_culling(CULL_FRUSTUM) && part_outside(view, instance, sphere)) return OUTSIDE;
    return tests_occlusion() && part_hidden(pyramid_view(), pyramid_instance(index), sphere) ? HIDDEN : VISIBLE;
}

// Which side of a triangle the eye is on survives any invertible transform, though angles do not.
// So the eye goes to object space, where the cone holds.
bool faces_away(View view, Instance instance, Cluster cluster) {
    bool double_sided = (cluster.raster_class & 1) != 0;
    if (double_sided || cluster.cone.w >= 1.0 || (instance.flags & INSTANCE_WITHOUT_CONES) != 0) return false;
    mat3 linear = world_from_object(instance) / instance.stretch;
    mat3 inverse_rows = cofactors(linear);
    float inverse_scale = 1.0 / (dot(linear[0], inverse_rows[0]) * instance.stretch);
    bool orthographic = view.orthographic != 0;
    vec3 sight = (orthographic ? view.forward : to_world(view, instance, cluster.sphere.xyz)) * inverse_rows
        * inverse_scale;
    return dot(sight, cluster.cone.xyz) >= cluster.cone.w * length(sight) + (orthographic ? 0.0 : cluster.sphere.w);
}

// Its fate by the tests that `stages` names, occlusion aside.
uint cluster_fate_in(View view, Placed placed, uint stages) {
    if ((stages & CULL_FRUSTUM) != 0
        && part_outside(view, placed.instance, posed_sphere(placed.instance, placed.cluster.sphere)))
        return OUTSIDE;
    return (stages & CULL_CONES) != 0 && faces_away(view, placed.instance, placed.cluster) ? FACING_AWAY : VISIBLE;
}

uint cluster_fate(Placed placed) {
    uint fate = cluster_fate_in(placed.view, placed, SHADOW_ROUND != 0 ? CULL_FRUSTUM : frame.culling);
    if (fate != VISIBLE || !tests_occlusion()) return fate;
    vec4 sphere = posed_sphere(placed.instance, placed.cluster.sphere);
    return part_hidden(pyramid_view(), pyramid_instance(placed.instance_index), sphere) ? HIDDEN : VISIBLE;
}

bool suits_software(Placed placed) {
    if (frame.software_edge >= HUGE) return true;
    View view = placed.view;
    vec4 sphere = posed_sphere(placed.instance, placed.cluster.sphere);
    float distance = object_to_view(view, placed.instance, sphere.xyz).z - sphere.w * placed.instance.stretch;
    float edge = placed.cluster.longest_edge * placed.instance.grid_stretch * view.focal;
    return distance > view.near && edge < frame.software_edge * (view.orthographic != 0 ? 1.0 : distance);
}
