// Takes a fragment of the hardware rasterizer to the attachments, or to where the compute rasterizer writes.
#ifdef AFTER_MESH
#extension GL_EXT_mesh_shader : require
#endif
#include "fragment.glsl"

#ifdef AFTER_MESH
layout(location = 0) perprimitiveEXT flat in uint id;
#else
layout(location = 0) flat in uint id;
#endif

#ifdef ATTACHMENT
layout(location = 0) out uint visible_id;

void main() {
    if ((COVERAGE == MASKED || OVERDRAW != 0) && gl_HelperInvocation) return;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    count_overdraw(pixel);
    if (is_cut_out(find_mask(id, pixel), pixel)) discard;
    visible_id = id;
}
#else
void main() {
    if (gl_HelperInvocation) return;
    View view = load_slot(id >> TRIANGLE_BITS).view;
    bool inside = SHADOW_ROUND == 0 || all(lessThan(gl_FragCoord.xy, view.size));
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = gl_FragCoord.z;
    if (inside && depth > 0.0 && may_show(view, pixel, depth) && !is_cut_out(find_mask(id, pixel), pixel))
        store_fragment(view, pixel, depth, id);
}
#endif
