// A workgroup that takes clusters apart: one cluster, or a few tiny ones, each with a team of its lanes.
#include "queue.glsl"
#include "triangle.glsl"

shared uvec4 shared_corners[CLUSTER_SIZE];

struct Team {
    // Which of the workgroup's teams this is, and how many there are.
    uint index;
    uint count;
    // This lane within the team, and how many there are.
    uint lane;
    uint size;
};

Team join_team(bool tiny) {
    const uint TINY_TEAM = gl_WorkGroupSize.x / TINY_PER_GROUP;
    uint lane = gl_LocalInvocationIndex;
    return tiny ? Team(lane / TINY_TEAM, TINY_PER_GROUP, lane % TINY_TEAM, TINY_TEAM)
                : Team(0, 1, lane, gl_WorkGroupSize.x);
}

// A team without a slot gets a cluster with nothing in it.
Placed load_team_slot(uint slot) {
    Placed placed;
    placed.cluster.vertex_count = 0;
    placed.cluster.triangle_count = 0;
    if (slot != NONE) placed = load_slot(slot);
    return placed;
}

void store_corner(Team team, uint vertex, Corner corner) {
    shared_corners[team.index * TINY_SIZE + vertex] = uvec4(corner.xy, floatBitsToUint(corner.depth), corner.flags);
}

Corner load_corner(Team team, uint vertex) {
    uvec4 words = shared_corners[team.index * TINY_SIZE + vertex];
    return Corner(ivec2(words.xy), uintBitsToFloat(words.z), words.w);
}

// A compute grid's jobs: one for each of a bin's clusters, then one for every few of its tiny ones.
uint job_count(uint bin) {
    return queue_length(bin_queue(QUEUE_BINS, bin))
        + divide_up(queue_length(bin_queue(QUEUE_TINY, bin)), TINY_PER_GROUP);
}

// Finds this lane's cluster in a job, and snaps its vertices. Every lane of the workgroup must call this.
Placed start_job(uint bin, uint job, out Team team, out uint slot) {
    uint whole = queue_length(bin_queue(QUEUE_BINS, bin));
    bool tiny = job >= whole;
    team = join_team(tiny);
    slot = slot_in_bin(bin, tiny, tiny ? (job - whole) * TINY_PER_GROUP + team.index : job);
    Placed placed = load_team_slot(slot);
    barrier();
    for (uint vertex = team.lane; vertex < placed.cluster.vertex_count; vertex += team.size) {
        store_corner(team, vertex, snap(placed.view, clip_position(placed, vertex)));
    }
    barrier();
    return placed;
}
