// Orange stripes that climb the model.
void shade(inout Surface surface) {
    if (frac(surface.position.y - surface.time) < 0.5) {
        surface.base_color = float3(1.0, 0.25, 0.0);
        surface.roughness = 0.3;
    }
}
