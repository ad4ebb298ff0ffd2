// Which lights reach each tile of the picture: a bit for each light, after a summary with a bit for each word of those.
#include "frame.glsl"

uint light_words() {
    return (frame.light_count + 31) / 32;
}

uint summary_words() {
    return (light_words() + 31) / 32;
}

uint first_tile_word(uvec2 tile) {
    return (tile.y * ((frame.size.x + LIGHT_TILE - 1) / LIGHT_TILE) + tile.x) * (summary_words() + light_words());
}

// Goes through the lights of a pixel's tile in order.
struct LightWalk {
    uint tile;
    uint next_summary;
    uint summary;
    uint word;
    uint bits;
};

LightWalk start_lights(ivec2 pixel) {
    return LightWalk(first_tile_word(pixel / LIGHT_TILE), 0, 0, 0, 0);
}

// NONE after the last.
uint next_light(inout LightWalk walk) {
    if (BINNED_LIGHTS == 0) return walk.word < frame.light_count ? walk.word++ : NONE;
    if (walk.bits == 0) {
        while (walk.summary == 0) {
            if (walk.next_summary == summary_words()) return NONE;
            walk.summary = WordArray(frame.light_bins).at[walk.tile + walk.next_summary++];
        }
        walk.word = (walk.next_summary - 1) * 32 + findLSB(walk.summary);
        walk.summary &= walk.summary - 1;
        walk.bits = WordArray(frame.light_bins).at[walk.tile + summary_words() + walk.word];
    }
    uint light = walk.word * 32 + findLSB(walk.bits);
    walk.bits &= walk.bits - 1;
    return light;
}
