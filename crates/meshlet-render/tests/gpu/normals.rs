//! Shading normals: flat, smooth and mapped, under every kind of transform.

use meshlet_format::material::{Material, Slot};
use meshlet_format::source::SourceMesh;
use meshlet_render::Show;
use meshlet_render::glam::{DAffine3, DMat3, Vec3, dvec3, vec3};

use crate::support::chart::{Chart, SWATCH};
use crate::support::looks::{one_sided, solid, texture, textured, two_sided};
use crate::support::shapes::{quad, sheet, smooth};
use crate::support::world::scaled;

/// A stored normal may be a degree off, which is two levels.
const LEVELS: f32 = 2.0;
const TEXEL: [u8; 4] = [173, 189, 230, 255];

/// A quad with a normal map's frame given in each way: by tangents, by normals and coordinates, by coordinates alone.
fn frames(mirrored_uvs: bool) -> [SourceMesh; 3] {
    let (mut flat, sign) = (quad(), if mirrored_uvs { -1.0 } else { 1.0 });
    flat.uvs[0].iter_mut().for_each(|[u, _]| *u *= sign);
    let smooth = smooth(flat.clone(), |_| Vec3::Z);
    [SourceMesh { tangents: vec![[sign, 0.0, 0.0, sign]; 4], ..smooth.clone() }, smooth, flat]
}

#[test]
fn flat_and_smooth_normals_stay_perpendicular_under_shear_and_mirrors() {
    // Each transform keeps the swatch's outline, and changes the slope or the side of the ramp.
    let shear =
        DAffine3::from_mat3(DMat3::from_cols(dvec3(1.0, 0.0, 0.3), dvec3(0.0, 1.0, -0.4), dvec3(0.0, 0.0, 2.0)));
    let cases = [
        (DAffine3::IDENTITY, vec3(-0.5, 0.0, 1.0)),
        (scaled(1.0, 1.0, 3.0), vec3(-1.5, 0.0, 1.0)),
        (scaled(-1.0, 1.0, 1.0), vec3(0.5, 0.0, 1.0)),
        (scaled(-1.0, 1.0, -1.0), vec3(-0.5, 0.0, 1.0)),
        (scaled(1.0, 1.0, -1.0), vec3(0.5, 0.0, 1.0)),
        (shear, vec3(-1.3, 0.4, 1.0)),
    ];
    let ramp = sheet(2, |at| at.extend(0.5 * at.x));
    let mut chart = Chart::new();
    for (transform, normal) in cases {
        for mesh in [ramp.clone(), smooth(ramp.clone(), |_| vec3(-0.5, 0.0, 1.0).normalize())] {
            chart.add(mesh, two_sided(), transform).expect(normal);
        }
    }
    chart.assert(Show::Normal, LEVELS);
}

#[test]
fn smooth_normals_are_interpolated_and_flat_parts_ignore_them() {
    let curved = smooth(quad(), |position| vec3(position.x, 0.0, 1.0).normalize());
    let mut flat = curved.clone();
    flat.parts[0].flat = true;
    let mut chart = Chart::new();
    chart.add(curved, one_sided(), DAffine3::IDENTITY);
    chart.expect_each(|pixel| Some(vec3((2 * pixel.x + 1) as f32 / SWATCH as f32 - 1.0, 0.0, 1.0)));
    chart.add(flat, one_sided(), DAffine3::IDENTITY).expect(Vec3::Z);
    chart.assert(Show::Normal, LEVELS);
}

#[test]
fn a_normal_map_leans_right_and_up_and_follows_mirrors_and_back_faces() {
    let [x, y, z, _] = TEXEL.map(|channel| f32::from(channel) / 127.5 - 1.0);
    let mut chart = Chart::new();
    let map = texture(Slot::Normal, chart.world.image(solid(TEXEL)));
    let cases = [
        (false, DAffine3::IDENTITY, 1.0, vec3(x, y, z)),
        (false, DAffine3::IDENTITY, 0.4, vec3(0.4 * x, 0.4 * y, z)),
        (false, DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2), 1.0, vec3(-y, x, z)),
        (false, scaled(-1.0, 1.0, 1.0), 1.0, vec3(-x, y, z)),
        (true, DAffine3::IDENTITY, 1.0, vec3(-x, y, z)),
        (true, scaled(-1.0, 1.0, 1.0), 1.0, vec3(x, y, z)),
        // A back face has the opposite of its front's normal.
        (false, scaled(-1.0, 1.0, -1.0), 1.0, -vec3(-x, y, -z)),
        (false, scaled(1.0, 1.0, -1.0), 1.0, -vec3(x, y, -z)),
    ];
    for (mirrored_uvs, transform, normal_scale, normal) in cases {
        for mesh in frames(mirrored_uvs) {
            chart.add(mesh, textured(Material { normal_scale, ..two_sided() }, map), transform).expect(normal);
        }
    }
    chart.assert(Show::Normal, LEVELS);
}
