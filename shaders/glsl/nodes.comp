// Walks one layer of the trees over the groups. One lane a node.
#include "cull.glsl"
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP) in;

void main() {
    uint layer = current.index;
    uint total = TREE_WIDTH * min(queue_length(queue_of(current.phase, QUEUE_NODES + layer)), ROUND.node_capacity);
    FOR_ITEMS(item, total) {
        NodeRun run = NodeRunArray(ROUND.nodes).at[first_node_run(current.phase, layer) + item / TREE_WIDTH];
        if (item % TREE_WIDTH >= run.count) continue;
        uint index = run.first + item % TREE_WIDTH;
        View view = load_view(run.view);
        Instance instance = load_instance(run.instance);
        Node node = load_node(index);
        uint fate = node_meets_cut(view, instance, node) ? node_fate(view, run.instance, instance, node) : NONE;
        count_fate(COUNT_NODES, fate);

        bool fits = layer == 0
            ? queue_group(fate == VISIBLE && want_group(view, instance, node), run.instance, run.view, node)
            : queue_nodes(
                  current.phase, layer - 1, run.instance, run.view, node.first,
                  fate == VISIBLE ? child_count(node) : 0);
        if (current.phase == EARLY && tests_occlusion()) {
            fits = queue_nodes(LATE, layer, run.instance, run.view, index, uint(fate == HIDDEN)) && fits;
        }
        if (!fits) stand_in_root(run.instance, run.view);
    }
}
