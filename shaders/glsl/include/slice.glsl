// The share of a pass that one dispatch or draw takes. A heavy frame's passes are cut up so that none runs for long:
// those that work through a queue into interleaved slices, and those that work on pixels into bands of rows.
#include "frame.glsl"

// The place in the whole pass of one of this slice's jobs.
uint in_all_slices(uint job) {
    return job * ROUND.slices + current.slice;
}

uvec2 band_origin() {
    return uvec2(0, current.band * frame.band_rows);
}

bool meets_band(int first_row, int last_row) {
    return last_row >= int(band_origin().y) && first_row < int(band_origin().y + frame.band_rows);
}

bool in_band(ivec2 pixel) {
    return all(lessThan(pixel, frame.size)) && meets_band(pixel.y, pixel.y);
}

// In compute: this workgroup's jobs, this lane's items, and this lane's pixel.
#define FOR_JOBS(job, total) \
    for (uint job = in_all_slices(gl_WorkGroupID.x); job < (total); job += gl_NumWorkGroups.x * ROUND.slices)
#define FOR_ITEMS(item, total) \
    for (uint item = in_all_slices(gl_WorkGroupID.x) * CULL_GROUP + gl_LocalInvocationIndex; item < (total); \
         item += gl_NumWorkGroups.x * ROUND.slices * CULL_GROUP)
#define BAND_PIXEL ivec2(gl_GlobalInvocationID.xy + band_origin())
