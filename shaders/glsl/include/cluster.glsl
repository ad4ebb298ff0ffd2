// Reading a bit-packed cluster, as docs/format.md lays it out.
#include "view.glsl"

const uint HEADER_BYTES = 48;

struct Cluster {
    uvec2 header;
    vec4 sphere;
    vec4 cone;
    uint finer_group;
    float longest_edge;
    uint vertex_count;
    uint triangle_count;
    uint range_count;
    uint raster_class;
    uint attributes;
    ivec3 position_min;
    uvec3 widths;
    uint index_bits;
    // Where the parts of the body start, in words from the header.
    uint triangles;
    uint positions;
    uint ranges;
};

Cluster load_cluster(uvec2 header) {
    uvec4 middle = QuadArray(header).at[1].words;
    uvec4 last = QuadArray(header).at[2].words;
    Cluster cluster;
    cluster.header = header;
    cluster.sphere = uintBitsToFloat(QuadArray(header).at[0].words);
    cluster.cone = unpackSnorm4x8(middle.x);
    cluster.finer_group = middle.y;
    cluster.widths = (uvec3(middle.z) >> uvec3(0, 5, 10)) & 31;
    cluster.longest_edge = uintBitsToFloat(middle.z & 0xffff0000u);
    cluster.vertex_count = (middle.w & 255) + 1;
    cluster.triangle_count = ((middle.w >> 8) & 255) + 1;
    cluster.range_count = ((middle.w >> 16) & 255) + 1;
    cluster.raster_class = middle.w >> 24;
    cluster.position_min = ivec3(last.xyz);
    cluster.attributes = last.w & 255;
    cluster.index_bits = findMSB(middle.w & 255) + 1;
    cluster.triangles = last.w >> 8;
    cluster.positions = cluster.triangles + (cluster.triangle_count * 3 * cluster.index_bits + 31) / 32;
    cluster.ranges = cluster.positions
        + (cluster.vertex_count * (cluster.widths.x + cluster.widths.y + cluster.widths.z) + 31) / 32;
    return cluster;
}

uint cluster_word(Cluster cluster, uint word) {
    return WordArray(cluster.header).at[word];
}

// The 32 bits that start at any bit of a stream.
uint read_window(Cluster cluster, uint stream, uint bit) {
    WordArray words = WordArray(offset_address(cluster.header, (stream + bit / 32) * 4));
    return (words.at[0] >> (bit & 31)) | (words.at[1] << 1 << (~bit & 31));
}

// One record of a stream whose fields have these widths.
uvec4 read_record(Cluster cluster, uint stream, uint index, uvec4 widths) {
    uvec4 starts = uvec4(0, widths.x, widths.x + widths.y, widths.x + widths.y + widths.z);
    uint size = starts.w + widths.w;
    uint bit = index * size;
    uvec4 fields = uvec4(read_window(cluster, stream, bit)) >> (starts & 31);
    [[dont_flatten]] if (size > 32) {
        fields.y = read_window(cluster, stream, bit + starts.y);
        fields.z = read_window(cluster, stream, bit + starts.z);
        fields.w = read_window(cluster, stream, bit + starts.w);
    }
    return fields & ((uvec4(1) << widths) - 1);
}

// Counter-clockwise from the front, also on a mirrored instance.
uvec3 read_triangle(Cluster cluster, Instance instance, uint triangle) {
    uint bits = cluster.index_bits;
    uint window = read_window(cluster, cluster.triangles, triangle * 3 * bits);
    uvec3 corners = (uvec3(window) >> uvec3(0, bits, 2 * bits)) & ((1u << bits) - 1);
    return (instance.flags & INSTANCE_MIRRORED) != 0 ? corners.xzy : corners;
}

// The word of the material range that a triangle is in.
uint read_range(Cluster cluster, uint triangle) {
    uint word = cluster.ranges;
    uint range = cluster_word(cluster, word);
    while ((range & 255) < triangle) range = cluster_word(cluster, ++word);
    return range;
}

// One attribute of a cluster's vertices.
struct Stream {
    uint start;
    float unit;
    ivec4 minimum;
    uvec4 widths;
};

// Opens an attribute that the cluster has, or with `later` one of the streams that follow its first.
Stream open_stream(Cluster cluster, uint attribute_bit, uint later) {
    const uint PAIRS = ATTRIBUTE_NORMAL | ATTRIBUTE_UV0 | ATTRIBUTE_UV1;
    uint before = cluster.attributes & (attribute_bit - 1);
    uint quads = bitCount(before & ~PAIRS) + bitCount(before & (ATTRIBUTE_SKIN0 | ATTRIBUTE_SKIN1)) + later;
    uint word = cluster.ranges + cluster.range_count + 3 * bitCount(before & PAIRS) + 5 * quads;
    WordArray words = WordArray(offset_address(cluster.header, word * 4));
    uvec4 channels = uvec4(words.at[1], words.at[2], 0, 0);
    if ((attribute_bit & PAIRS) == 0) channels.zw = uvec2(words.at[3], words.at[4]);
    uint head = words.at[0];
    return Stream(
        cluster.triangles + (head >> 8), ldexp(1.0, bitfieldExtract(int(head), 0, 8)), ivec4(channels) >> 5,
        channels & 31);
}

vec4 read_stream(Cluster cluster, Stream stream, uint vertex) {
    return vec4(stream.minimum + ivec4(read_record(cluster, stream.start, vertex, stream.widths))) * stream.unit;
}

vec4 read_attribute(Cluster cluster, uint attribute_bit, uint later, uint vertex) {
    return read_stream(cluster, open_stream(cluster, attribute_bit, later), vertex);
}

// A candidate, with everything that it names.
struct Placed {
    Cluster cluster;
    Instance instance;
    uint instance_index;
    View view;
};

Placed load_slot(uint slot) {
    Candidate candidate = CandidateArray(ROUND.candidates).at[slot];
    Cluster cluster = load_cluster(candidate.header);
    Instance instance = load_instance(candidate.instance);
    if ((instance.flags & INSTANCE_OVERRIDDEN) != 0) cluster.raster_class = instance.flags >> INSTANCE_CLASS_SHIFT & 7;
    return Placed(cluster, instance, candidate.instance, load_view(candidate.view & ~SPILLED));
}

uint triangle_id(uint slot, uint triangle) {
    return slot << TRIANGLE_BITS | triangle;
}
