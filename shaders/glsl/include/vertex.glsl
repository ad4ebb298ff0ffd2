// Decoding and deforming a vertex, for every rasterizer and for shading.
#include "cluster.glsl"

// In object space. The directions are not normalized.
struct Vertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;
};

vec3 unfold_octahedron(vec2 folded) {
    vec3 direction = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    direction.xy += mix(vec2(1.0), vec2(-1.0), greaterThanEqual(folded, vec2(0.0))) * max(-direction.z, 0.0);
    return normalize(direction);
}

void morph(Cluster cluster, Mesh mesh, uint index, bool directions, inout Vertex vertex) {
    for (uint target = 0; target < mesh.weight_count; target++) {
        float weight = FloatArray(frame.scene.weights).at[mesh.first_weight + target];
        if (weight == 0.0) continue;
        precise vec3 moved = fma(
            read_attribute(cluster, ATTRIBUTE_MORPH, 3 * target, index).xyz, vec3(weight), vertex.position);
        vertex.position = moved;
        if (!directions) continue;
        vertex.normal += weight * read_attribute(cluster, ATTRIBUTE_MORPH, 3 * target + 1, index).xyz;
        vertex.tangent.xyz += weight * read_attribute(cluster, ATTRIBUTE_MORPH, 3 * target + 2, index).xyz;
    }
}

void skin(Cluster cluster, Mesh mesh, uint index, inout Vertex vertex) {
    precise mat3x4 rows = mat3x4(0.0);
    for (uint set = ATTRIBUTE_SKIN0; set <= ATTRIBUTE_SKIN1; set *= 2) {
        if ((cluster.attributes & set) == 0) continue;
        uvec4 joints = uvec4(read_attribute(cluster, set, 0, index));
        vec4 weights = read_attribute(cluster, set, 1, index);
        [[unroll]] for (uint i = 0; i < 4; i++) {
            if (weights[i] == 0.0) continue;
            Joint joint = JointArray(frame.scene.joints).at[mesh.first_joint + joints[i]];
            [[unroll]] for (uint row = 0; row < 3; row++) rows[row] = fma(joint.rows[row], vec4(weights[i]), rows[row]);
        }
    }
    vec3 rest = vertex.position;
    [[unroll]] for (uint row = 0; row < 3; row++) vertex.position[row] = dot_plus(rows[row].xyz, rest, rows[row].w);
    mat3 linear = transpose(mat3(rows));
    linear /= length(linear[0]) + length(linear[1]) + length(linear[2]);
    vertex.normal = normalize(cofactors(linear) * vertex.normal) * sign(determinant(linear));
    vertex.tangent.xyz = linear * vertex.tangent.xyz;
}

// The normal and tangent are read only with `directions`, and are zero where the cluster has none.
Vertex load_vertex(Cluster cluster, Instance instance, uint index, bool directions) {
    ivec3 offset = ivec3(read_record(cluster, cluster.positions, index, uvec4(cluster.widths, 0)).xyz);
    Vertex vertex = Vertex(vec3(cluster.position_min + offset), vec3(0.0), vec4(0.0));
    if (directions && (cluster.attributes & ATTRIBUTE_NORMAL) != 0) {
        vertex.normal = unfold_octahedron(read_attribute(cluster, ATTRIBUTE_NORMAL, 0, index).xy);
    }
    if (directions && TEXTURED != 0 && (cluster.attributes & ATTRIBUTE_TANGENT) != 0) {
        vertex.tangent = read_attribute(cluster, ATTRIBUTE_TANGENT, 0, index);
    }
    if (is_deformed(instance)) {
        Mesh mesh = load_mesh(instance.mesh);
        if ((cluster.attributes & ATTRIBUTE_MORPH) != 0) morph(cluster, mesh, index, directions, vertex);
        if (mesh.first_joint != NONE) skin(cluster, mesh, index, vertex);
    }
    return vertex;
}

vec4 clip_position(Placed placed, uint index) {
    vec3 position = load_vertex(placed.cluster, placed.instance, index, false).position;
    return to_clip(placed.view, to_world(placed.view, placed.instance, position));
}
