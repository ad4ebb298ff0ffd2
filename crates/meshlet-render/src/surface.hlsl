// What a surface shader gets. Colours are linear and directions are in the world.
struct Surface {
    float3 position;   // read only
    uint instance;     // read only: the index of the instance's handle
    float3 normal;
    float roughness;
    float3 base_color;
    float alpha;       // used by blended materials
    float3 emissive;
    float metallic;
    float2 uv0;        // read only
    float2 uv1;        // read only
    float occlusion;
    float time;        // read only: seconds
    float2 pixel;      // read only: the pixel's centre
};

[[vk::binding(0, 0)]] RWStructuredBuffer<Surface> meshlet_surfaces;

USER_SOURCE

[numthreads(USER_GROUP, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint count, stride;
    meshlet_surfaces.GetDimensions(count, stride);
    if (id.x >= count) return;
    Surface surface = meshlet_surfaces[id.x];
    if (surface.instance == 0xffffffffu) return;
    shade(surface);
    meshlet_surfaces[id.x] = surface;
}
