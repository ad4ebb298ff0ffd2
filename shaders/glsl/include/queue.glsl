// Appending to the queues of a round, with one atomic for each subgroup.
#include "slice.glsl"

uint queue_of(uint phase, uint queue) {
    return phase * QUEUE_COUNT + queue;
}

uint coverage_of(uint bin) {
    return bin < SOFTWARE_BINS ? bin / 2 : bin - SOFTWARE_BINS;
}

// Blended clusters of both phases wait until everything opaque is drawn.
uint bin_queue(uint first_queue, uint bin) {
    return queue_of(coverage_of(bin) == BLENDED ? LATE : current.phase, first_queue + bin);
}

// The length of a queue that an earlier pass has filled.
uint queue_length(uint queue) {
    return QueueArray(ROUND.queues).at[queue].count;
}

// Makes one word of a queue's command at least this large, given a value that it is known to reach anyway.
void raise_command(uint queue, uint word, uint known, uint value) {
    if (value > known) atomicMax(QueueOutput(ROUND.queues).at[queue].command[word], value);
}

// What one subgroup has taken of a queue. `first` is this lane's.
struct Reservation {
    uint first;
    uint begin;
    uint end;
};

// Every active lane must name the same queue.
Reservation reserve(uint queue, uint amount) {
    uint before = subgroupExclusiveAdd(amount);
    uint total = subgroupAdd(amount);
    uint begin = 0;
    if (total != 0 && subgroupElect()) {
        begin = atomicAdd(QueueOutput(ROUND.queues).at[queue].count, total);
        if (begin > COUNTLESS) atomicMin(QueueOutput(ROUND.queues).at[queue].count, COUNTLESS);
    }
    begin = subgroupBroadcastFirst(begin);
    return Reservation(begin + before, begin, begin + total);
}

uint divide_up(uint value, uint divisor) {
    return value / divisor + uint(value % divisor != 0);
}

// Adds the workgroups that a reservation needs to a compute grid.
void widen_grid(uint queue, uint begin, uint end, uint items_per_group) {
    uint added = min(divide_up(end, items_per_group), MAX_GRID) - min(divide_up(begin, items_per_group), MAX_GRID);
    if (end > begin && added != 0) atomicAdd(QueueOutput(ROUND.queues).at[queue].command[0], added);
}

void widen_grid(uint queue, Reservation taken, uint items_per_group) {
    if (subgroupElect()) widen_grid(queue, taken.begin, taken.end, items_per_group);
}

// Widens a grid of task or mesh workgroups, which cannot loop, to cover one slice of a reservation.
void widen_mesh_grid(uint queue, Reservation taken, uint items_per_group) {
    if (!subgroupElect()) return;
    uint known = divide_up(taken.begin, items_per_group * ROUND.slices);
    uint groups = divide_up(taken.end, items_per_group * ROUND.slices);
    raise_command(queue, 0, min(known, MESH_GRID_WIDTH), min(groups, MESH_GRID_WIDTH));
    raise_command(queue, 1, max(divide_up(known, MESH_GRID_WIDTH), 1), divide_up(groups, MESH_GRID_WIDTH));
}

// Queues a slot that is in the cut for a phase's cluster pass. Every slot fits.
void queue_chosen(uint phase, bool wanted, uint slot) {
    Reservation taken = reserve(queue_of(phase, QUEUE_CHOSEN), uint(wanted));
    widen_grid(queue_of(phase, QUEUE_CANDIDATES), taken, CULL_GROUP);
    if (wanted) WordOutput(ROUND.chosen[phase]).at[taken.first] = slot;
}

// Where an item of a bin's queue of clusters is kept.
uint bin_position(bool tiny, uint item) {
    return tiny ? ROUND.candidate_capacity + ROUND.root_capacity - 1 - item : item;
}

// NONE beyond the queue's end.
uint slot_in_bin(uint bin, bool tiny, uint item) {
    if (item >= queue_length(bin_queue(tiny ? QUEUE_TINY : QUEUE_BINS, bin))) return NONE;
    return WordArray(ROUND.bins[bin].clusters).at[bin_position(tiny, item)];
}

// Queues, once, a cluster whose pieces did not all fit. Returns the queue's new length, or zero.
uint spill(uint bin, uint slot) {
    if ((atomicOr(CandidateOutput(ROUND.candidates).at[slot].view, SPILLED) & SPILLED) != 0) return 0;
    uint index = atomicAdd(QueueOutput(ROUND.queues).at[bin_queue(QUEUE_SPILLS, bin)].count, 1);
    WordOutput(ROUND.bins[bin].spills).at[index] = slot;
    return index + 1;
}

// Every active lane must name the same counter.
void count(uint counter, uint amount) {
    uint total = subgroupAdd(amount);
    if (total != 0 && subgroupElect()) atomicAdd(WordOutput(ROUND.counters).at[counter], total);
}

// Blended clusters are drawn again for each band, but counted once.
bool is_counting() {
    return frame.counting != 0 && current.band == 0;
}

// Counts a verdict, unless the late phase will give another. NONE is no verdict.
void count_fate(uint stage, uint fate) {
    if (!is_counting()) return;
    for (uint kind = 0; kind < FATE_COUNT; kind++) {
        count(stage + kind, uint(fate == kind && (kind != HIDDEN || current.phase == LATE)));
    }
}

void count_drawn(bool software, bool drawn, uint triangles) {
    if (!is_counting()) return;
    for (uint kind = 0; kind < 2; kind++) {
        bool counted = drawn && uint(software) == kind;
        count(COUNT_DRAWN + kind, uint(counted));
        count(COUNT_TRIANGLES + kind, counted ? triangles : 0);
    }
}
