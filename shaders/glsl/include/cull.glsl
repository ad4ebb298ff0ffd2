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
    if (!is_culling()) return VISIBLE;
    if (box_outside(view, to_view(view, cell_center(view, cell)), scale_columns(view_from_world(view), cell.half_size))) return OUTSIDE;
    if (!tests_occlusion()) return VISIBLE;
    view = pyramid_view();
    Footprint box = box_footprint(view, to_view(view, cell_center(view, cell)), scale_columns(view_from_world(view), cell.half_size));
    return is_hidden(view, box) ? HIDDEN : VISIBLE;
}

mat3 box_axes(View view, Instance instance, Mesh mesh) {
    return view_from_world(view) * scale_columns(world_from_object(instance), mesh.half_size);
}

// An instance has both a sphere and a box, since either can be much the tighter.
uint instance_fate(View view, uint index, Instance instance, Mesh mesh) {
    if (!is_culling()) return VISIBLE;
    if (sphere_outside(view, object_to_view(view, instance, mesh.sphere.xyz), mesh.sphere.w * instance.stretch)) return OUTSIDE;
    if (box_outside(view, object_to_view(view, instance, mesh.center), box_axes(view, instance, mesh))) return OUTSIDE;
    if (!tests_occlusion()) return VISIBLE;
    view = pyramid_view();
    instance = pyramid_instance(index);
    Footprint sphere = sphere_footprint(view, object_to_view(view, instance, mesh.sphere.xyz), mesh.sphere.w * instance.stretch);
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

bool part_hidden(uint index, vec4 sphere) {
    if (!tests_occlusion()) return false;
    View view = pyramid_view();
    Instance instance = pyramid_instance(index);
    return is_hidden(view, sphere_footprint(view, object_to_view(view, instance, sphere.xyz), sphere.w * instance.stretch));
}

uint node_fate(View view, uint index, Instance instance, Node node) {
    if (!is_culling()) return VISIBLE;
    vec4 sphere = posed_sphere(instance, node.sphere);
    return part_outside(view, instance, sphere) ? OUTSIDE : part_hidden(index, sphere) ? HIDDEN : VISIBLE;
}

// Which side of a triangle the eye is on survives any invertible transform, though angles do not.
// So the eye goes to object space, where the cone holds.
bool faces_away(View view, Instance instance, Cluster cluster) {
    bool double_sided = (cluster.raster_class & 1) != 0;
    if (double_sided || SHADOW_ROUND != 0 || cluster.cone.w >= 1.0 || (instance.flags & INSTANCE_WITHOUT_CONES) != 0) return false;
    mat3 linear = world_from_object(instance) / instance.stretch;
    mat3 inverse_rows = cofactors(linear);
    float inverse_scale = 1.0 / (dot(linear[0], inverse_rows[0]) * instance.stretch);
    bool orthographic = view.orthographic != 0;
    vec3 sight = (orthographic ? view.forward : to_world(view, instance, cluster.sphere.xyz)) * inverse_rows * inverse_scale;
    return dot(sight, cluster.cone.xyz) >= cluster.cone.w * length(sight) + (orthographic ? 0.0 : cluster.sphere.w);
}

uint cluster_fate(Placed placed) {
    if (!is_culling()) return VISIBLE;
    vec4 sphere = posed_sphere(placed.instance, placed.cluster.sphere);
    if (part_outside(placed.view, placed.instance, sphere)) return OUTSIDE;
    if (faces_away(placed.view, placed.instance, placed.cluster)) return FACING_AWAY;
    return part_hidden(placed.instance_index, sphere) ? HIDDEN : VISIBLE;
}
