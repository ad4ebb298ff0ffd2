// Queueing nodes and clusters. An instance that does not fit is drawn at its root instead.
#include "cluster.glsl"
#include "lod.glsl"
#include "queue.glsl"

uint child_count(Node node) {
    return node.count_and_offset & 255;
}

uvec2 first_header(Node group) {
    return offset_address(PageArray(frame.scene.pages).at[group.first].address, (group.count_and_offset >> 8) * 16);
}

void stand_in_root(uint instance_index, uint view) {
    // One mark cannot speak for several shadow views, so there the root is drawn over whatever did fit.
    if (SHADOW_ROUND == 0 && atomicExchange(WordOutput(ROUND.overflows).at[instance_index], frame.stamp) == frame.stamp)
        return;
    Mesh mesh = load_mesh(load_instance(instance_index).mesh);
    QueueOutput queues = QueueOutput(ROUND.queues);
    for (uint index = mesh.first_root; index < mesh.end_group; index++) {
        Node group = load_node(index);
        if (group.error < HUGE) continue;
        uint first = atomicAdd(queues.at[QUEUE_ROOTS].count, child_count(group));
        if (first >= ROUND.root_capacity) return;
        uint fitting = min(child_count(group), ROUND.root_capacity - first);
        uint chosen = atomicAdd(queues.at[queue_of(current.phase, QUEUE_CHOSEN)].count, fitting);
        widen_grid(queue_of(current.phase, QUEUE_CANDIDATES), chosen, chosen + fitting, CULL_GROUP);
        for (uint i = 0; i < fitting; i++) {
            uint slot = ROUND.candidate_capacity + first + i;
            CandidateOutput(ROUND.candidates).at[slot] = Candidate(
                offset_address(first_header(group), i * HEADER_BYTES), instance_index, view);
            WordOutput(ROUND.chosen[current.phase]).at[chosen + i] = slot;
        }
    }
}

uint first_node_run(uint phase, uint layer) {
    return (2 * layer + phase) * ROUND.node_capacity;
}

// Queues `count` consecutive nodes, which may be none. Returns whether they fit.
bool queue_nodes(uint phase, uint layer, uint instance, uint view, uint first, uint count) {
    uint queue = queue_of(phase, QUEUE_NODES + layer);
    uint runs = divide_up(count, TREE_WIDTH);
    Reservation taken = reserve(queue, runs);
    widen_grid(queue, taken, CULL_GROUP / TREE_WIDTH);
    for (uint i = 0; i < runs; i++) {
        if (taken.first + i >= ROUND.node_capacity) return false;
        NodeRun run = NodeRun(instance, view, first + i * TREE_WIDTH, min(count - i * TREE_WIDTH, TREE_WIDTH));
        NodeRunOutput(ROUND.nodes).at[first_node_run(phase, layer) + taken.first + i] = run;
    }
    return true;
}

// The late phase's candidates follow the early one's.
uint first_candidate() {
    return current.phase == EARLY ? 0 : min(queue_length(QUEUE_CANDIDATES), ROUND.candidate_capacity);
}

// Queues a group's clusters if it is wanted. Returns whether they fit.
bool queue_group(bool wanted, uint instance, uint view, Node group) {
    uint queue = queue_of(current.phase, QUEUE_CANDIDATES);
    uint count = wanted ? child_count(group) : 0;
    Reservation taken = reserve(queue, count);
    widen_grid(queue, taken, CULL_GROUP);
    if (!wanted) return true;
    uvec2 header = first_header(group);
    uint first = first_candidate() + taken.first;
    for (uint i = 0; i < count; i++) {
        if (first + i >= ROUND.candidate_capacity) return false;
        CandidateOutput(ROUND.candidates).at[first + i] = Candidate(
            offset_address(header, i * HEADER_BYTES), instance, view);
    }
    return true;
}
