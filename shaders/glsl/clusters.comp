// Keeps the candidates that are in the cut, culls them, and sorts them into bins. One lane a cluster.
// On the task path the hardware's clusters are binned untested, for the task shader to cull.
#include "cull.glsl"
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP) in;

// Whether the instance's root stands in for this cluster.
bool is_replaced(uint slot, uint instance) {
    return SHADOW_ROUND == 0 && queue_length(QUEUE_ROOTS) != 0 && slot < ROUND.candidate_capacity
        && WordArray(ROUND.overflows).at[instance] == frame.stamp;
}

void queue_in_bin(uint bin, bool tiny, bool wanted, uint slot) {
    uint queue = bin_queue(tiny ? QUEUE_TINY : QUEUE_BINS, bin);
    uint per_group = tiny ? TINY_PER_GROUP : 1;
    Reservation taken = reserve(queue, uint(wanted));
    if (bin >= SOFTWARE_BINS || INDIRECT_PATH != 0) {
        widen_grid(bin_queue(QUEUE_BINS, bin), taken, per_group);
    } else {
        widen_mesh_grid(queue, taken, TASK_PATH != 0 ? TASK_GROUP : per_group);
    }
    if (wanted) WordOutput(ROUND.bins[bin].clusters).at[bin_position(tiny, taken.first)] = slot;
}

void main() {
    uint first = first_candidate();
    uint candidates = min(queue_length(queue_of(current.phase, QUEUE_CANDIDATES)), ROUND.candidate_capacity - first);
    uint total = candidates + queue_length(queue_of(current.phase, QUEUE_CHOSEN));
    FOR_ITEMS(item, total) {
        uint slot = item < candidates ? first + item : WordArray(ROUND.chosen[current.phase]).at[item - candidates];
        Placed placed = load_slot(slot);
        Cluster cluster = placed.cluster;
        bool in_cut = item >= candidates || fine_enough(placed.view, placed.instance, cluster.finer_group);
        bool casts = SHADOW_ROUND == 0 || cluster.raster_class / 2 != BLENDED;
        bool wanted = in_cut && casts && !is_replaced(slot, placed.instance_index);

        bool software = suits_software(placed);
        bool tested = wanted && (software || TASK_PATH == 0);
        uint fate = tested ? cluster_fate(placed) : NONE;
        count_fate(COUNT_CLUSTERS, fate);
        count_drawn(software, fate == VISIBLE, cluster.triangle_count);
        if (current.phase == EARLY && tests_occlusion()) queue_chosen(LATE, fate == HIDDEN, slot);

        bool binned = tested ? fate == VISIBLE : wanted;
        uint bin = software ? SOFTWARE_BINS + cluster.raster_class / 2 : cluster.raster_class;
        uint key = 2 * bin + uint(max(cluster.vertex_count, cluster.triangle_count) <= TINY_SIZE);
        for (uint keys = subgroupOr(binned ? 1u << key : 0); keys != 0; keys &= keys - 1) {
            uint next = findLSB(keys);
            queue_in_bin(next / 2, next % 2 != 0, binned && key == next, slot);
        }
    }
}
