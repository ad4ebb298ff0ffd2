// Makes the whole depth pyramid in one dispatch. A texel holds the farthest depth of exactly the pixels under it,
// so the pyramid is conservative at any size. A workgroup reduces 64x64 pixels, and merges its result into the
// levels above with atomics.
#include "visibility.glsl"

const uint SIDE = 16;

layout(local_size_x = SIDE, local_size_y = SIDE) in;

shared float depths[SIDE][SIDE];

uvec2 level_size(uint level) {
    return ((frame.size - 1) >> level) + 1;
}

uint texel_index(uint level, uvec2 texel) {
    return frame.pyramid_offsets[level] + texel.y * level_size(level).x + texel.x;
}

void store(uint level, uvec2 texel, float depth) {
    if (all(lessThan(texel, level_size(level))))
        FloatOutput(frame.pyramids[LATE]).at[texel_index(level, texel)] = depth;
}

uvec2 quadrant(uint index) {
    return uvec2(index & 1, index >> 1);
}

void main() {
    float farthest = HUGE;
    float quads[4];
    [[unroll]] for (uint i = 0; i < 4; i++) {
        quads[i] = HUGE;
        [[unroll]] for (uint j = 0; j < 4; j++) {
            uvec2 pixel = gl_GlobalInvocationID.xy * 4 + quadrant(i) * 2 + quadrant(j);
            quads[i] = min(quads[i], read_visibility(ivec2(min(pixel, frame.size - 1))).depth);
        }
        farthest = min(farthest, quads[i]);
    }
    [[unroll]] for (uint i = 0; i < 4; i++) store(1, gl_GlobalInvocationID.xy * 2 + quadrant(i), quads[i]);
    store(2, gl_GlobalInvocationID.xy, farthest);

    uvec2 lane = gl_LocalInvocationID.xy;
    depths[lane.y][lane.x] = farthest;
    [[unroll]] for (uint level = 3; level <= PYRAMID_GROUP_LEVEL; level++) {
        barrier();
        uint step = 1u << (level - 3);
        if ((lane.x | lane.y) % (2 * step) == 0) {
            farthest = min(
                min(farthest, depths[lane.y][lane.x + step]),
                min(depths[lane.y + step][lane.x], depths[lane.y + step][lane.x + step]));
            depths[lane.y][lane.x] = farthest;
            store(level, gl_GlobalInvocationID.xy >> (level - 2), farthest);
        }
    }
    barrier();
    uint level = PYRAMID_GROUP_LEVEL + 1 + gl_LocalInvocationIndex;
    if (level < PYRAMID_LEVELS) {
        uint index = texel_index(level, gl_WorkGroupID.xy >> (level - PYRAMID_GROUP_LEVEL));
        atomicMin(WordOutput(frame.pyramids[LATE]).at[index], floatBitsToUint(depths[0][0]));
    }
}
