// A pixel's list of blended fragments, once it is sorted from the nearest.
#include "visibility.glsl"

struct Layer {
    Sample at;
    // NONE past the last, where `at` is the opaque surface.
    uint fragment;
    uint next;
};

Layer load_layer(ivec2 pixel, uint index) {
    if (BLENDING == 0 || index == NONE) return Layer(read_visibility(pixel), NONE, NONE);
    Fragment fragment = FragmentArray(frame.fragments).at[index];
    return Layer(Sample(fragment.depth, fragment.id), index, fragment.next);
}

Layer nearest_layer(ivec2 pixel) {
    return load_layer(pixel, BLENDING == 0 ? NONE : WordArray(frame.fragment_heads).at[pixel_index(pixel)]);
}

// A fragment that was drawn twice, as a spilled cluster's may be, is found once.
Layer layer_behind(ivec2 pixel, Layer front) {
    Layer layer = load_layer(pixel, front.next);
    return layer.fragment != NONE && layer.at == front.at ? load_layer(pixel, layer.next) : layer;
}
