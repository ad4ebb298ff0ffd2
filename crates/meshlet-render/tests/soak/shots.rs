//! Random cameras and settings.

use meshlet_render::glam::{DVec3, Vec2};
use meshlet_render::gpu::Capabilities;
use meshlet_render::{Camera, Capacities, Path, Projection, Raster, Settings, Show};

use crate::support::random::Random;

const SHOWS: [Show; 11] = [
    Show::Shaded,
    Show::BaseColor,
    Show::Normal,
    Show::Clusters,
    Show::Triangles,
    Show::Lod,
    Show::Spheres,
    Show::Overdraw,
    Show::Rasterizer,
    Show::Pyramid,
    Show::Cascades,
];

/// Near a scene's centre, inside its geometry, or very far from it.
pub fn camera(random: &mut Random, center: DVec3) -> Camera {
    let distance = random.one_of(&[1e-3, 0.5, 3.0, 8.0, 8.0, 8.0, 20.0, 300.0, 1e7]);
    let mut camera = random.camera(distance, 1.0);
    camera.eye += center;
    if random.chance(0.3) {
        let (fov_y, near) = (random.one_of(&[1e-4, 0.1, 2.0, 3.1]), random.one_of(&[1e-6, 0.05, 4.0]));
        let far = 2.0 * distance as f32 + 10.0;
        let parallel = Projection::Orthographic { half_height: random.one_of(&[0.01, 5.0, 1e4]), near: -near, far };
        camera.projection = random.one_of(&[Projection::Perspective { fov_y, near }, parallel]);
    }
    camera
}

/// Each side is up to `side`, unless the picture is a long strip.
fn size(random: &mut Random, side: u32) -> [u32; 2] {
    let [width, height] = [(); 2].map(|()| 1 + random.below(side as usize) as u32);
    let strip = (32 * width).min(8192) - 1;
    random.one_of(&[[1, 1], [strip, 2], [1, strip], [width, height], [width, height], [width | 1, side], [side; 2]])
}

/// Draws each setting afresh with this probability.
pub fn vary(random: &mut Random, settings: &mut Settings, probability: f64, device: &Capabilities, side: u32) {
    let paths: Vec<_> = Path::ALL.into_iter().filter(|path| path.runs_on(device)).collect();
    // The literal names every field, so a new setting does not compile until it is here.
    macro_rules! vary {
        ($($field:ident: $value:expr,)*) => {
            *settings = Settings { $($field: if random.chance(probability) { $value } else { settings.$field },)* }
        };
    }
    vary! {
        size: size(random, side),
        path: Some(random.one_of(&paths)).filter(|_| random.chance(0.9)),
        raster: random.one_of(&[Raster::Auto, Raster::Auto, Raster::Hardware]),
        software_edge: random.one_of(&[None, Some(0.0), Some(1.5), Some(6.0), Some(f32::INFINITY)]),
        lod_error: random.one_of(&[0.0, 0.01, 1.0, 1.0, 1.0, 8.0, 1e6]),
        culling: random.chance(0.9),
        frustum: random.chance(0.9),
        cones: random.chance(0.9),
        occlusion: random.chance(0.9),
        shadows: random.chance(0.6),
        shadow_cache: random.chance(0.9),
        antialiasing: random.chance(0.5),
        show: if random.chance(0.6) { Show::Shaded } else { random.one_of(&SHOWS) },
        sun: random.chance(0.2).then(|| random.unit()),
        default_sun: random.chance(0.8),
        exposure: random.one_of(&[0.0, 0.0, 2.0, -60.0, 60.0]),
        sky: random.chance(0.8),
        tone_mapping: random.chance(0.8),
        shift: if random.chance(0.2) { random.unit().truncate() * 1.5 } else { Vec2::ZERO },
        pixel_aspect: random.one_of(&[1.0, 1.0, 1.0, 0.5, 30.0]),
        time: random.factor(),
        pick: random.chance(0.4).then(|| settings.size.map(|side| random.below(side as usize + 1) as u32)),
        observer: random.chance(0.1).then(|| camera(random, DVec3::ZERO)),
        split: random.chance(0.5),
        pyramid_level: random.below(20) as u32,
        slices: random.chance(0.2).then(|| random.below(5) as u32),
        time_passes: random.chance(0.3),
        count: random.chance(0.5),
    }
}

/// Queues of which some are far too short.
pub fn capacities(random: &mut Random) -> Capacities {
    let [nodes, clusters, triangles, tiles, fragments] = [(); 5].map(|()| random.one_of(&[0, 3, 100, 1 << 14]));
    Capacities { nodes, clusters, triangles, tiles, fragments }
}
