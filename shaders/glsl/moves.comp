// Gives instances their new transforms, and everything that follows from one. One lane a move.
#include "view.glsl"

layout(local_size_x = CULL_GROUP) in;

// A matrix flatter than this, for its size, loses too much when inverted in floats.
const float LEAST_VOLUME = 1e-4;

void apply(Move move) {
    uint index = move.instance;
    Part part = load_part(index);
    Instance instance = Instance(
        move.rows, move.translation_low, 0.0, 0.0, part.mesh, 0, frame.stamp << INSTANCE_STAMP_SHIFT);
    mat3 linear = world_from_object(instance);
    float largest = max3(max(abs(linear[0]), max(abs(linear[1]), abs(linear[2]))));
    if (largest > 1.0 / HUGE) {
        Mesh mesh = load_mesh(part.mesh);
        linear /= largest;
        // The stretch's square is an eigenvalue of this matrix, which no row's absolute sum falls short of.
        // Without shear the two are equal.
        mat3 squares = transpose(linear) * linear;
        float stretch = sqrt(max3(abs(squares[0]) + abs(squares[1]) + abs(squares[2])));
        float volume = determinant(linear) / (stretch * stretch * stretch);
        instance.stretch = stretch * largest;
        instance.grid_stretch = instance.stretch * mesh.pose_stretch;
        instance.first_group = mesh.first_group;
        instance.flags |= part.flags | (mesh.pose_flags ^ (volume < 0.0 ? INSTANCE_MIRRORED : 0));
        if (abs(volume) < LEAST_VOLUME) instance.flags |= INSTANCE_WITHOUT_CONES;
    }

    Instance before = InstanceOutput(frame.scene.instances).at[index];
    InstanceOutput(frame.scene.previous_instances).at[index] = before.stretch > 0.0 ? before : instance;
    InstanceOutput(frame.scene.instances).at[index] = instance;
    CellOutput(frame.scene.cells).at[WordArray(frame.scene.homes).at[index]].stamp = frame.stamp;
}

void main() {
    for (uint item = gl_GlobalInvocationID.x; item < current.index; item += gl_NumWorkGroups.x * CULL_GROUP) {
        apply(MoveArray(current.moves).at[item]);
    }
}
