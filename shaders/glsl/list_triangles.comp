// For `indirect`: lists the triangles of a bin's clusters that may cover a pixel, for one draw. One workgroup a cluster.
#include "frame.glsl"

layout(local_size_x_id = 0) in;

#include "corners.glsl"
#include "queue.glsl"

void list_triangle(uint bin, bool wanted, uint slot, uint triangle) {
    uint queue = bin_queue(QUEUE_PIECES, bin);
    Reservation taken = reserve(queue, uint(wanted));
    if (subgroupElect()) raise_command(queue, 0, 3 * min(taken.begin, ROUND.triangle_capacity), 3 * min(taken.end, ROUND.triangle_capacity));
    if (!wanted) return;
    if (taken.first < ROUND.triangle_capacity) {
        WordOutput(ROUND.bins[bin].pieces).at[taken.first] = triangle_id(slot, triangle);
    } else {
        // A spill is drawn as one instance of a whole cluster's vertices.
        raise_command(bin_queue(QUEUE_SPILLS, bin), 1, 0, spill(bin, slot));
    }
}

void main() {
    uint bin = current.index;
    uint total = queue_length(bin_queue(QUEUE_BINS, bin));
    for (uint item = gl_WorkGroupID.x; item < total; item += gl_NumWorkGroups.x) {
        uint slot = WordArray(ROUND.bins[bin].clusters).at[item];
        Placed placed = load_slot(slot);
        store_corners(placed);
        for (uint triangle = gl_LocalInvocationIndex; triangle < placed.cluster.triangle_count; triangle += gl_WorkGroupSize.x) {
            uvec3 indices = read_triangle(placed.cluster, placed.instance, triangle);
            bool wanted = hardware_may_draw(placed, load_corner(indices.x), load_corner(indices.y), load_corner(indices.z), true);
            list_triangle(bin, wanted, slot, triangle);
        }
    }
}
