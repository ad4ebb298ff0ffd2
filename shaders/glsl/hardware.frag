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
    count_overdraw(ivec2(gl_FragCoord.xy));
    if (is_cut_out(id, ivec2(gl_FragCoord.xy))) discard;
    visible_id = id;
}
#else
void main() {
    if (gl_HelperInvocation) return;
    View view = load_slot(id >> TRIANGLE_BITS).view;
    bool inside = SHADOW_ROUND == 0 || all(lessThan(gl_FragCoord.xy, view.size));
    if (inside && gl_FragCoord.z > 0.0) write_fragment(view, ivec2(gl_FragCoord.xy), gl_FragCoord.z, id);
}
#endif
