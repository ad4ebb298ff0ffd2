// Fits the boxes of the cells in which something has moved, or with `index` set of all. One workgroup a cell.
#include "view.glsl"

layout(local_size_x = CELL_SIZE) in;

// Each instance's box: a rounded point, and the centre and half size from there. The size is negative if it has none.
shared vec3 origins[CELL_SIZE];
shared vec3 centers[CELL_SIZE];
shared vec3 half_sizes[CELL_SIZE];

void measure(uint lane, uint member) {
    half_sizes[lane] = vec3(-1.0);
    if (member >= frame.scene.instance_count) return;
    Instance instance = load_instance(WordArray(frame.scene.members).at[member]);
    if (instance.stretch == 0.0) return;
    Mesh mesh = load_mesh(instance.mesh);
    mat3 linear = world_from_object(instance);
    vec3 box = linear * mesh.center;
    vec3 reach = mat3(abs(linear[0]), abs(linear[1]), abs(linear[2])) * mesh.half_size;
    vec3 sphere = linear * mesh.sphere.xyz;
    vec3 low = max(box - reach, sphere - mesh.sphere.w * instance.stretch);
    vec3 high = min(box + reach, sphere + mesh.sphere.w * instance.stretch);
    origins[lane] = vec3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w);
    centers[lane] = instance.translation_low + 0.5 * (low + high);
    half_sizes[lane] = max(0.5 * (high - low), 0.0);
}

Cell enclose() {
    vec3 origin = vec3(0.0), low = vec3(HUGE), high = vec3(-HUGE);
    uint count = 0;
    for (uint lane = 0; lane < CELL_SIZE; lane++) {
        if (half_sizes[lane].x < 0.0) continue;
        if (count++ == 0) origin = origins[lane];
        precise vec3 center = (origins[lane] - origin) + centers[lane];
        low = min(low, center - half_sizes[lane]);
        high = max(high, center + half_sizes[lane]);
    }
    const float ROUNDING = 1e-6;
    return Cell(
        origin, frame.stamp, 0.5 * (low + high), count, 0.5 * (high - low) + ROUNDING * max3(max(abs(low), abs(high))),
        0);
}

void main() {
    CellOutput cells = CellOutput(frame.scene.cells);
    for (uint cell = gl_WorkGroupID.x; cell < frame.scene.cell_count; cell += gl_NumWorkGroups.x) {
        if (current.index == 0 && cells.at[cell].stamp != frame.stamp) continue;
        measure(gl_LocalInvocationIndex, cell * CELL_SIZE + gl_LocalInvocationIndex);
        barrier();
        if (gl_LocalInvocationIndex == 0) cells.at[cell] = enclose();
        barrier();
    }
}
