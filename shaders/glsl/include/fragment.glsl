// What becomes of a covered pixel, for both rasterizers.
#include "slice.glsl"
#include "surface.glsl"
#include "visibility.glsl"

#ifdef ATOMICS_64
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer VisibilityOutput { uint64_t at[]; };
#endif

bool is_cut_out(uint id, ivec2 pixel) {
    if (COVERAGE != MASKED) return false;
    Surface surface = locate(id, pixel, false);
    return base_color(surface).a < surface.material.alpha_cutoff;
}

void append_blended(ivec2 pixel, float depth, uint id) {
    if (depth < read_visibility(pixel).depth) return;
    uint index = atomicAdd(WordOutput(ROUND.counters).at[COUNT_FRAGMENTS + current.band], 1);
    if (index > COUNTLESS) atomicMin(WordOutput(ROUND.counters).at[COUNT_FRAGMENTS + current.band], COUNTLESS);
    if (index >= frame.fragment_capacity) return;
    uint next = atomicExchange(WordOutput(frame.fragment_heads).at[pixel_index(pixel)], index);
    FragmentOutput(frame.fragments).at[index] = Fragment(depth, id, next);
}

void count_overdraw(ivec2 pixel) {
    if (OVERDRAW != 0) atomicAdd(WordOutput(frame.overdraw).at[pixel_index(pixel)], 1);
}

// The depth is above zero.
void write_fragment(View view, ivec2 pixel, float depth, uint id) {
    if (COVERAGE == BLENDED && !in_band(pixel)) return;
    count_overdraw(pixel);
    if (SHADOW_ROUND != 0) {
        uint texel = view.first_texel + pixel.y * uint(view.size.x) + pixel.x;
        if (!is_cut_out(id, pixel)) atomicMax(WordOutput(frame.shadow_atlas).at[texel], floatBitsToUint(depth));
    } else if (COVERAGE == BLENDED) {
        append_blended(pixel, depth, id);
    } else {
#ifdef ATOMICS_64
        // The mask costs far more than a look at what is already there.
        if (COVERAGE == MASKED && depth < read_visibility(pixel).depth) return;
        if (is_cut_out(id, pixel)) return;
        atomicMax(
            VisibilityOutput(frame.visibility).at[pixel_index(pixel)], packUint2x32(uvec2(id, floatBitsToUint(depth))));
#endif
    }
}
