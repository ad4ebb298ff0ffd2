// A pixel's blended fragments, from the nearest.
#include "visibility.glsl"

struct Layer {
    Sample at;
    uint fragment;
};

bool is_nearer(Sample a, Sample b) {
    return a.depth > b.depth || (a.depth == b.depth && a.id > b.id);
}

// The nearest blended fragment behind another, or a depth of zero. A fragment that was drawn twice is found once.
Layer next_blended(ivec2 pixel, Sample previous) {
    Layer nearest = Layer(Sample(0.0, 0), NONE);
    if (BLENDING == 0) return nearest;
    for (uint index = WordArray(frame.fragment_heads).at[pixel_index(pixel)]; index != NONE;) {
        Fragment fragment = FragmentArray(frame.fragments).at[index];
        Sample candidate = Sample(fragment.depth, fragment.id);
        if (is_nearer(previous, candidate) && is_nearer(candidate, nearest.at)) nearest = Layer(candidate, index);
        index = fragment.next;
    }
    return nearest;
}
