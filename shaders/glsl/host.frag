// Writes the picture and its depth to a host's attachments, in the host's conventions.
#include "color.glsl"
#include "view.glsl"
#include "visibility.glsl"

layout(location = 0) out vec4 host_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    pixel = min(pixel, ivec2(frame.size) - 1);
    if (frame.host_mirrors != 0) pixel.x = int(frame.size.x) - 1 - pixel.x;
    vec4 color = unpack_color(PairArray(current.index != 0 ? frame.history[1] : frame.colors).at[pixel_index(pixel)]);
    host_color = vec4(frame.host_encodes != 0 ? encode_srgb(color.rgb) : color.rgb, color.a);

    float depth = read_visibility(pixel).depth;
    vec4 terms = vec4(frame.host_depth[0], frame.host_depth[1], frame.host_depth[2], frame.host_depth[3]);
    vec2 clip = terms.xz * distance_at(frame.camera, depth) + terms.yw;
    bool grows_with_distance = terms.x * terms.w > terms.y * terms.z;
    gl_FragDepth = depth > 0.0 ? clamp(clip.x / clip.y, 0.0, 1.0) : float(grows_with_distance);
}
