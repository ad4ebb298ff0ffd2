// Culls cells of instances. One lane a cell.
#include "cull.glsl"
#include "queue.glsl"

layout(local_size_x = CULL_GROUP) in;

void queue_cell(uint phase, bool wanted, uint cell, uint view) {
    Reservation taken = reserve(queue_of(phase, QUEUE_CELLS), uint(wanted));
    widen_grid(queue_of(phase, QUEUE_CELLS), taken, CELL_SIZE, CULL_GROUP);
    if (wanted && taken.first < ROUND.cell_capacity) PairOutput(ROUND.cells).at[phase * ROUND.cell_capacity + taken.first] = uvec2(cell, view);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= frame.scene.cell_count) return;
    uint fate = cell_fate(frame.camera, CellArray(frame.scene.cells).at[index]);
    count_fate(COUNT_CELLS, fate);
    queue_cell(EARLY, fate == VISIBLE, index, 0);
    queue_cell(LATE, fate == HIDDEN, index, 0);
}
