// From a pixel's id to the point of the triangle that it shows, and that point's textures.
#include "vertex.glsl"

layout(set = 1, binding = 0) uniform sampler2D textures[];

struct Surface {
    Placed placed;
    uvec3 indices;
    Vertex vertices[3];
    // The corners in the world, as columns.
    mat3 corners;
    // The corners' weights at the pixel's centre, and their change to the next pixel across and down.
    mat3 weights;
    bool flat_shaded;
    Part part;
    ivec2 pixel;
    Material material;
    // For each set, each corner's texture coordinates.
    mat3x2 uvs[2];
};

// What the corners' weights are in proportion to at a pixel's centre, and its change to the next pixel across and
// down. Measuring from the pixel keeps them exact on tiny, distant triangles.
mat3 corner_areas(View view, mat3 corners, ivec2 pixel) {
    vec2 device = (vec2(pixel) + 0.5) / view.size * 2.0 - 1.0;
    mat3 clip = transpose(
        mat3(to_clip(view, corners[0]).xyw, to_clip(view, corners[1]).xyw, to_clip(view, corners[2]).xyw));
    vec3 x = clip[0] - device.x * clip[2];
    vec3 y = clip[1] - device.y * clip[2];
    return mat3(cross(x, y), cross(y, clip[2]) * (2.0 / view.size.x), cross(clip[2], x) * (2.0 / view.size.y));
}

// Perspective-correct weights, and their changes.
mat3 corner_weights(vec3 areas, vec3 across, vec3 down) {
    float total = areas.x + areas.y + areas.z;
    if (total == 0.0) return mat3(vec3(1.0 / 3.0), vec3(0.0), vec3(0.0));
    vec3 weights = areas / total;
    across = (across - weights * (across.x + across.y + across.z)) / total;
    down = (down - weights * (down.x + down.y + down.z)) / total;
    // Snapping can put the centre just outside the true triangle, which on a sliver is far outside in weights.
    weights = max(weights, 0.0);
    return mat3(weights / (weights.x + weights.y + weights.z), across, down);
}

mat3x4 read_corners(Surface surface, uint attribute_bit, vec4 absent) {
    Cluster cluster = surface.placed.cluster;
    if ((cluster.attributes & attribute_bit) == 0) return mat3x4(absent, absent, absent);
    Stream stream = open_stream(cluster, attribute_bit, 0);
    return mat3x4(
        read_stream(cluster, stream, surface.indices.x),
        read_stream(cluster, stream, surface.indices.y),
        read_stream(cluster, stream, surface.indices.z));
}

Surface locate(uint id, ivec2 pixel, bool directions) {
    Surface surface;
    Placed placed = load_slot(id >> TRIANGLE_BITS);
    uint triangle = id & (CLUSTER_SIZE - 1);
    surface.placed = placed;
    surface.indices = read_triangle(placed.cluster, placed.instance, triangle);
    // Nothing is indexed by the counter: AMD's compiler may not unroll this, and would keep the surface in memory.
    Vertex last = Vertex(vec3(0.0), vec3(0.0), vec4(0.0));
    surface.vertices = Vertex[3](last, last, last);
    uvec3 waiting = surface.indices;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        last = load_vertex(placed.cluster, placed.instance, waiting.x, directions);
        surface.vertices = Vertex[3](surface.vertices[1], surface.vertices[2], last);
        waiting = waiting.yzx;
    }
    [[unroll]] for (uint i = 0; i < 3; i++)
        surface.corners[i] = to_world(placed.view, placed.instance, surface.vertices[i].position);
    mat3 areas = corner_areas(placed.view, surface.corners, pixel);
    surface.weights = corner_weights(areas[0], areas[1], areas[2]);
    uint range = read_range(placed.cluster, triangle);
    surface.flat_shaded = (range & 256) != 0 || (placed.cluster.attributes & ATTRIBUTE_NORMAL) == 0;
    surface.part = load_part(placed.instance_index);
    surface.pixel = pixel;
    uint material = surface.part.material + ((placed.instance.flags & INSTANCE_OVERRIDDEN) != 0 ? 0 : range >> 9);
    surface.material = MaterialArray(frame.scene.materials).at[material];
    if (TEXTURED != 0 || USER_STAGE == USER_BEFORE) {
        surface.uvs[0] = mat3x2(read_corners(surface, ATTRIBUTE_UV0, vec4(0.0)));
        surface.uvs[1] = mat3x2(read_corners(surface, ATTRIBUTE_UV1, vec4(0.0)));
    }
    return surface;
}

bool has_texture(Surface surface, uint slot) {
    return TEXTURED != 0 && surface.material.textures[slot] != NONE;
}

TextureUse texture_use(Surface surface, uint slot) {
    return TextureUseArray(frame.scene.texture_uses).at[surface.material.textures[slot]];
}

// Each corner's coordinates in a texture.
mat3x2 texture_corners(Surface surface, TextureUse use) {
    mat3x2 corners = mat2(use.transform[0], use.transform[1]) * (use.uv_set == 0 ? surface.uvs[0] : surface.uvs[1]);
    return corners + mat3x2(use.transform[2], use.transform[2], use.transform[2]);
}

// Records how many texels across a texture would need here, as a power of two. Anisotropic filtering takes its level
// from the shorter derivative.
void want_texture(uint descriptor, vec2 across, vec2 down) {
    const float ANISOTROPY = 16.0;
    float longer = max(length(across), length(down));
    float footprint = max(abs(cross2(across, down)) / max(longer, 1.0 / HUGE), longer / ANISOTROPY);
    uint want = 1u << uint(clamp(ceil(-log2(max(footprint, 1.0 / HUGE))), 0.0, 16.0));
    WordOutput wants = WordOutput(frame.scene.texture_wants);
    if (wants.at[descriptor] < want) atomicMax(wants.at[descriptor], want);
}

vec4 sample_texture(uint descriptor, mat3x2 corners, mat3 weights, ivec2 pixel) {
    // Differences keep large coordinates from swamping the derivatives.
    mat3x2 at = mat3x2(vec2(0.0), corners[1] - corners[0], corners[2] - corners[0]) * weights;
    if (STREAMING != 0 && (pixel.x + 2 * pixel.y) % 8 == 0) want_texture(descriptor, at[1], at[2]);
    return textureGrad(textures[nonuniformEXT(descriptor)], corners[0] + at[0], at[1], at[2]);
}

// White where the material has no such texture.
vec4 sample_slot(Surface surface, uint slot) {
    if (!has_texture(surface, slot)) return vec4(1.0);
    TextureUse use = texture_use(surface, slot);
    return sample_texture(use.descriptor, texture_corners(surface, use), surface.weights, surface.pixel);
}

// The part of the base colour that is the same all over a triangle.
vec4 base_factor(Surface surface) {
    return surface.material.base_color * surface.part.color;
}

vec4 base_color(Surface surface) {
    vec4 color = base_factor(surface) * sample_slot(surface, SLOT_BASE_COLOR);
    if ((surface.placed.cluster.attributes & ATTRIBUTE_COLOR) == 0) return color;
    return color * (read_corners(surface, ATTRIBUTE_COLOR, vec4(1.0)) * surface.weights[0]);
}
