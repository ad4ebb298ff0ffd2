// Sorts each pixel's list of blended fragments from the nearest, by merging. One lane a pixel.
#include "slice.glsl"

layout(local_size_x = PIXEL_GROUP_WIDTH, local_size_y = PIXEL_GROUP_HEIGHT) in;

#define FRAGMENTS FragmentOutput(frame.fragments).at

bool is_nearer(Fragment a, Fragment b) {
    return a.depth > b.depth || (a.depth == b.depth && a.id > b.id);
}

// Joins two sorted lists that are not empty. A link is written only where the result changes from one to the other.
uint merge(uint index, uint other_index) {
    Fragment fragment = FRAGMENTS[index], other = FRAGMENTS[other_index];
    uint head = is_nearer(other, fragment) ? other_index : index;
    uint tail = NONE;
    while (true) {
        if (is_nearer(other, fragment)) {
            if (tail != NONE) FRAGMENTS[tail].next = other_index;
            uint passed_index = index;
            Fragment passed = fragment;
            index = other_index, fragment = other;
            other_index = passed_index, other = passed;
        }
        tail = index;
        index = fragment.next;
        if (index == NONE) break;
        fragment = FRAGMENTS[index];
    }
    FRAGMENTS[tail].next = other_index;
    return head;
}

void main() {
    ivec2 pixel = BAND_PIXEL;
    if (!in_band(pixel)) return;
    uint index = WordOutput(frame.fragment_heads).at[pixel_index(pixel)];
    if (index == NONE) return;

    // Each set bit of `count` stands for a sorted list of that many fragments.
    uint lists[LAYER_BITS + 1];
    uint count = 0;
    float farthest = HUGE;
    for (; index != NONE && count < MAX_LAYERS; count++) {
        uint list = index;
        farthest = min(farthest, FRAGMENTS[list].depth);
        index = FRAGMENTS[list].next;
        if (index != NONE) FRAGMENTS[list].next = NONE;
        uint bit = 0;
        for (; (count >> bit & 1) != 0; bit++) list = merge(lists[bit], list);
        lists[bit] = list;
    }
    if (index != NONE) atomicOr(WordOutput(ROUND.counters).at[COUNT_TOO_DEEP], 1);
    uint sorted = lists[findLSB(count)];
    while ((count &= count - 1) != 0) sorted = merge(lists[findLSB(count)], sorted);
    WordOutput(frame.fragment_heads).at[pixel_index(pixel)] = sorted;
    FloatOutput(frame.farthest_fragments).at[pixel_index(pixel)] = farthest;
}
