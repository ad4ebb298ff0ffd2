// For `indirect`: lists the triangles of a bin's clusters that may cover a pixel, for one draw. One lane a triangle.
#include "frame.glsl"

layout(local_size_x_id = 0) in;

#include "corners.glsl"

uint slice_vertices(uint triangles) {
    return 3 * divide_up(min(triangles, ROUND.triangle_capacity), ROUND.slices);
}

void list_triangle(uint bin, bool wanted, uint slot, uint triangle) {
    uint queue = bin_queue(QUEUE_PIECES, bin);
    Reservation taken = reserve(queue, uint(wanted));
    if (subgroupElect()) raise_command(queue, 0, slice_vertices(taken.begin), slice_vertices(taken.end));
    if (!wanted) return;
    if (taken.first < ROUND.triangle_capacity) {
        WordOutput(ROUND.bins[bin].pieces).at[taken.first] = triangle_id(slot, triangle);
    } else {
        // A spill is drawn as one instance of a whole cluster's vertices.
        raise_command(bin_queue(QUEUE_SPILLS, bin), 1, 0, divide_up(spill(bin, slot), ROUND.slices));
    }
}

void main() {
    uint jobs = job_count(current.index);
    FOR_JOBS(job, jobs) {
        Team team;
        uint slot;
        Placed placed = start_job(current.index, job, team, slot);
        for (uint triangle = team.lane; triangle < placed.cluster.triangle_count; triangle += team.size) {
            uvec3 indices = read_triangle(placed.cluster, placed.instance, triangle);
            Corner a = load_corner(team, indices.x), b = load_corner(team, indices.y), c = load_corner(team, indices.z);
            list_triangle(current.index, hardware_may_draw(placed, a, b, c, true), slot, triangle);
        }
    }
}
