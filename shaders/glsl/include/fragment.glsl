// What becomes of a covered pixel, for both rasterizers.
#include "mask.glsl"
#include "slice.glsl"
#include "visibility.glsl"

#ifdef ATOMICS_64
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer VisibilityOutput { uint64_t at[]; };
#endif

void append_blended(ivec2 pixel, float depth, uint id) {
    uint index = atomicAdd(WordOutput(ROUND.counters).at[COUNT_FRAGMENTS + current.band], 1);
    if (index > COUNTLESS) atomicMin(WordOutput(ROUND.counters).at[COUNT_FRAGMENTS + current.band], COUNTLESS);
    if (index >= frame.fragment_capacity) return;
    uint next = atomicExchange(WordOutput(frame.fragment_heads).at[pixel_index(pixel)], index);
    FragmentOutput(frame.fragments).at[index] = Fragment(depth, id, next);
}

void count_overdraw(ivec2 pixel) {
    if (OVERDRAW != 0) atomicAdd(WordOutput(frame.overdraw).at[pixel_index(pixel)], 1);
}

uint shadow_texel(View view, ivec2 pixel) {
    return view.first_texel + pixel.y * uint(view.size.x) + pixel.x;
}

// Whether a fragment is worth going on with. A mask or a place in a list costs far more than a look at what is there.
bool may_show(View view, ivec2 pixel, float depth) {
    if (COVERAGE == BLENDED && !in_band(pixel)) return false;
    count_overdraw(pixel);
    if (COVERAGE == OPAQUE) return true;
    if (SHADOW_ROUND != 0) return depth > FloatOutput(frame.shadow_atlas).at[shadow_texel(view, pixel)];
    return depth >= read_visibility(pixel).depth;
}

// The depth is above zero.
void store_fragment(View view, ivec2 pixel, float depth, uint id) {
    if (SHADOW_ROUND != 0) {
        atomicMax(WordOutput(frame.shadow_atlas).at[shadow_texel(view, pixel)], floatBitsToUint(depth));
    } else if (COVERAGE == BLENDED) {
        append_blended(pixel, depth, id);
    } else {
#ifdef ATOMICS_64
        atomicMax(
            VisibilityOutput(frame.visibility).at[pixel_index(pixel)], packUint2x32(uvec2(id, floatBitsToUint(depth))));
#endif
    }
}
