// Culls instances, and finds the levels of each that meet the cut. One lane an instance.
#include "cull.glsl"
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP) in;

// The instance and view of one lane of a queued cell. The instance is NONE if there is nothing to do.
uvec2 instance_in_cell(uint item, uint lane) {
    bool queued = current.phase == LATE || ROUND.takes_all_cells == 0;
    uvec2 pair = queued ? PairArray(ROUND.cells).at[current.phase * ROUND.cell_capacity + item] : uvec2(item, 0);
    uint fate = current.phase == LATE ? cell_fate(frame.camera, CellArray(frame.scene.cells).at[pair.x]) : VISIBLE;
    count_fate(COUNT_CELLS, current.phase == LATE && lane == 0 ? fate : NONE);
    uint member = pair.x * CELL_SIZE + lane;
    return uvec2(
        fate == VISIBLE && member < frame.scene.instance_count ? WordArray(frame.scene.members).at[member] : NONE,
        pair.y);
}

// Goes through the levels from the coarsest. A level of one group needs no tree, so a distant instance has
// its few clusters queued here and never reaches the node passes.
void descend(uint index, uint view_index, View view, Instance instance, Mesh mesh) {
    const float SLACK = 0.999;
    vec2 distances = lod_distances(view, instance, mesh.lod_sphere) * vec2(SLACK, 1.0);
    uint next = mesh.first_level;
    uint end = next + mesh.level_count;
    bool fits = true;
    // Lanes skip to their next useful level by themselves, and then queue together.
    while (true) {
        Level level;
        bool found = false;
        while (!found && next < end) {
            level = LevelArray(frame.scene.levels).at[next++];
            found = meets_cut(view, instance, level.error, level.finest_error, distances);
            if (!too_coarse(view, instance, level.remaining_error, distances.x)) next = end;
        }
        if (!found) break;
        if (level.count == 1) {
            Node group = load_node(level.first);
            fits = queue_group(
                       node_meets_cut(view, instance, group) && want_group(view, instance, group), index, view_index,
                       group)
                && fits;
        } else {
            uint layers = subgroupOr(1u << level.height);
            for (uint layer = 0; layer < TREE_LAYERS; layer++) {
                if ((layers >> layer & 1) == 0) continue;
                fits = queue_nodes(
                           current.phase, layer, index, view_index, level.first,
                           level.height == layer ? level.count : 0)
                    && fits;
            }
        }
    }
    if (!fits) stand_in_root(index, view_index);
}

void main() {
    bool queued = current.phase == LATE || ROUND.takes_all_cells == 0;
    uint in_cells = CELL_SIZE
        * (queued ? min(queue_length(queue_of(current.phase, QUEUE_CELLS)), ROUND.cell_capacity)
                  : frame.scene.cell_count);
    uint total = in_cells + (current.phase == LATE ? queue_length(queue_of(LATE, QUEUE_INSTANCES)) : 0);
    FOR_ITEMS(item, total) {
        uvec2 pair = item < in_cells ? instance_in_cell(item / CELL_SIZE, item % CELL_SIZE)
                                     : uvec2(WordArray(ROUND.instances).at[item - in_cells], 0);
        if (pair.x == NONE) continue;
        View view = load_view(pair.y);
        Instance instance = load_instance(pair.x);
        if (instance.stretch == 0.0) continue;
        Mesh mesh = load_mesh(instance.mesh);
        uint fate = instance_fate(view, pair.x, instance, mesh);
        count_fate(COUNT_INSTANCES, fate);
        if (current.phase == EARLY && tests_occlusion()) {
            Reservation taken = reserve(queue_of(LATE, QUEUE_INSTANCES), uint(fate == HIDDEN));
            widen_grid(queue_of(LATE, QUEUE_CELLS), taken, CULL_GROUP);
            if (fate == HIDDEN) WordOutput(ROUND.instances).at[taken.first] = pair.x;
        }
        if (fate == VISIBLE) descend(pair.x, pair.y, view, instance, mesh);
    }
}
