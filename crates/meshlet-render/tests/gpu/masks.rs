//! Alpha masks, on every path and rasterizer.

use meshlet_format::material::{Alpha, Material, Slot};
use meshlet_format::source::SourceMesh;
use meshlet_render::Show;
use meshlet_render::glam::{DAffine3, UVec2, Vec3, vec3};

use crate::support::chart::{Chart, SWATCH};
use crate::support::looks::{image, matte, texture, textured};
use crate::support::shapes::{plane, quad};
use crate::support::world::{at, scaled};

const FRONT: Vec3 = vec3(0.1, 0.8, 0.2);
const BEHIND: Vec3 = vec3(0.7, 0.1, 0.4);

fn masked(alpha: f32, cutoff: f32) -> Material {
    Material { base_color: FRONT.extend(alpha), alpha: Alpha::Mask { cutoff }, ..matte(FRONT) }
}

/// Adds a swatch through whose holes a backdrop must show.
fn add(chart: &mut Chart, mesh: SourceMesh, material: Material, transform: DAffine3, is_solid: impl Fn(UVec2) -> bool) {
    let column = chart.column();
    chart.world.add(plane(1), matte(BEHIND), column * at(0.0, 0.0, -1.0));
    chart.world.add(mesh, material, column * transform);
    chart.expect_each(|pixel| Some(if is_solid(pixel) { FRONT } else { BEHIND }));
}

#[test]
fn the_product_of_factor_texture_and_vertex_alpha_is_held_against_the_cutoff() {
    let mut chart = Chart::new();
    let alpha = |pixel: UVec2| (pixel.x / 4 * 16 + pixel.y / 4 * 64) as u8;
    let ramp = chart.world.image(image([4, 4], true, |_, x, y| [255, 255, 255, alpha(UVec2::new(x, y) * 4)]));
    let mask = |factor, cutoff| textured(masked(factor, cutoff), texture(Slot::BaseColor, ramp));
    let same = DAffine3::IDENTITY;
    add(&mut chart, quad(), mask(1.0, 0.4), same, |pixel| alpha(pixel) > 102);
    add(&mut chart, quad(), mask(0.5, 0.3), same, |pixel| alpha(pixel) > 153);
    add(&mut chart, quad(), mask(1.0, 0.0), same, |_| true);
    add(&mut chart, quad(), masked(0.5, 0.5), same, |_| true);
    add(&mut chart, quad(), masked(1.0, 1.1), same, |_| false);

    let flipped = |pixel: UVec2| alpha(pixel.with_x(SWATCH - 1 - pixel.x)) > 102;
    let turned = scaled(-1.0, 1.0, -1.0);
    add(&mut chart, quad(), mask(1.0, 0.4), scaled(-1.0, 1.0, 1.0), flipped);
    add(&mut chart, quad(), Material { double_sided: true, ..mask(1.0, 0.4) }, turned, flipped);
    add(&mut chart, quad(), mask(1.0, 0.4), turned, |_| false);

    // Triangles this small go to the compute rasterizer wherever there is one.
    let mut fine = plane(12);
    fine.colors = fine.positions.iter().map(|[x, ..]| [1.0, 1.0, 1.0, 0.5 + 0.5 * x]).collect();
    add(&mut chart, fine, masked(1.0, 0.75), same, |pixel| pixel.x >= SWATCH * 3 / 4);
    chart.assert(Show::BaseColor, 1.0);
}
