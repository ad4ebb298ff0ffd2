// Culls cells of instances. One lane a cell, for the camera or for one batch of shadow views.
#include "cull.glsl"
#include "queue.glsl"

layout(local_size_x = CULL_GROUP) in;

void queue_cell(uint phase, bool wanted, uint cell, uint view) {
    Reservation taken = reserve(queue_of(phase, QUEUE_CELLS), uint(wanted));
    widen_grid(queue_of(phase, QUEUE_CELLS), taken, CULL_GROUP / CELL_SIZE);
    if (wanted && taken.first < ROUND.cell_capacity)
        PairOutput(ROUND.cells).at[phase * ROUND.cell_capacity + taken.first] = uvec2(cell, view);
}

void main() {
    uint index = in_all_slices(gl_WorkGroupID.x) * CULL_GROUP + gl_LocalInvocationIndex;
    if (index >= frame.scene.cell_count) return;
    Cell cell = CellArray(frame.scene.cells).at[index];
    uvec2 views = SHADOW_ROUND != 0 ? PairArray(frame.shadow_batches).at[gl_WorkGroupID.y] : uvec2(0, 1);
    // A lamp's faces share one reach.
    if (SHADOW_ROUND != 0 && cell_out_of_reach(load_view(views.x), cell)) return;
    for (uint view = views.x; view < views.x + views.y; view++) {
        uint fate = cell_fate(load_view(view), cell);
        count_fate(COUNT_CELLS, fate);
        queue_cell(EARLY, fate == VISIBLE, index, view);
        if (tests_occlusion()) queue_cell(LATE, fate == HIDDEN, index, view);
    }
}
