//! The threshold between the two rasterizers. Which is faster for a triangle of a given size differs widely from
//! one GPU to another, so it is measured where it is not known.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, IVec3, Quat, Vec3};
use meshlet_format::cluster::{Cluster, Cone, MaterialRange};
use meshlet_format::geometry::{Group, Mesh, Sphere};
use meshlet_format::scene::{self, Node, Projection, Transform};
use meshlet_format::{EncodedMesh, encode_group, write_file};
use meshlet_gpu::{Capabilities, Device, vk};

use crate::{Camera, Offscreen, Raster, Result, Scene, Settings, Stage};

/// The quads along each side of the cluster that is timed.
const QUADS: i32 = 8;
/// The clusters along each side of one layer of the timed scene.
const CLUSTERS: i32 = 64;
/// The layers, each of which covers the whole picture.
const LAYERS: i32 = 2;

/// The threshold of a device for which it is known without measuring.
pub(crate) fn known_software_edge(capabilities: &Capabilities) -> Option<f32> {
    const NVIDIA: u32 = 0x10de;
    let [vendor, device, _] = capabilities.identity;
    if Raster::Auto.on(capabilities) == Raster::Hardware {
        Some(0.0)
    } else if vendor == NVIDIA && (0x2300..0x2380).contains(&device) {
        // Hopper has next to no graphics units, and compute is the faster at every size.
        Some(f32::INFINITY)
    } else {
        // Timing a software driver takes seconds, and both its rasterizers run on the same cores.
        (capabilities.kind == vk::PhysicalDeviceType::CPU).then_some(16.0)
    }
}

/// The value of [`Settings::software_edge`] that suits a device. If it is not known, it is measured and kept in the
/// `cache` folder for this device and driver. Call this while the device has no other work.
pub fn software_edge(device: &Arc<Device>, cache: Option<&Path>) -> Result<f32> {
    match known_software_edge(device.capabilities()) {
        Some(edge) => Ok(edge),
        None => cached(cache, device.capabilities().identity, || measure_software_edge(device)),
    }
}

fn cached(
    folder: Option<&Path>,
    [vendor, device, driver]: [u32; 3],
    measure: impl FnOnce() -> Result<f32>,
) -> Result<f32> {
    let Some(folder) = folder else { return measure() };
    let file = folder.join(format!("software-edge-{}-{vendor:x}-{device:x}-{driver:x}.txt", env!("CARGO_PKG_VERSION")));
    // A file that a full disk has cut short lacks the end of its line.
    if let Some(edge) = std::fs::read_to_string(&file)
        .ok()
        .and_then(|text| text.strip_suffix('\n')?.parse().ok())
        .filter(|edge| *edge >= 0.0)
    {
        return Ok(edge);
    }
    let edge = measure()?;
    if let Err(error) = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, format!("{edge}\n"))) {
        tracing::debug!("cannot keep the calibration in {}: {error}", file.display());
    }
    Ok(edge)
}

/// Times both rasterizers on ever larger triangles, and returns the longest edge at which compute still wins:
/// infinity if it always does. It draws about seventy small frames.
pub fn measure_software_edge(device: &Arc<Device>) -> Result<f32> {
    const SIZE: u32 = 1024;
    const FRAMES: usize = 4;
    if Raster::Auto.on(device.capabilities()) == Raster::Hardware {
        return Ok(0.0);
    }
    let mut offscreen = Offscreen::new(device, Scene::load(device, Cursor::new(tiled_planes()?))?)?;
    let mut threshold = 0.0;
    for quad_pixels in [2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0] {
        let projection =
            Projection::Orthographic { half_height: SIZE as f32 / 2.0 / quad_pixels, near: 0.0, far: 16.0 };
        let camera = Camera::look_at(DVec3::new(0.1, 0.1, 8.0), DVec3::new(0.1, 0.1, 0.0), projection);
        let mut time = |software_edge| {
            let plain = Settings { occlusion: false, shadows: false, antialiasing: false, ..Settings::default() };
            let settings = Settings { size: [SIZE; 2], software_edge: Some(software_edge), ..plain };
            (0..FRAMES).try_fold(f64::INFINITY, |best, _| {
                offscreen.draw(&camera, &settings).map(|it| best.min(it.stage_ms(Stage::Geometry)))
            })
        };
        if time(f32::INFINITY)? > time(0.0)? {
            return Ok(threshold);
        }
        // A cluster's longest edge is typically about twice its triangles' side.
        threshold = 2.0 * quad_pixels;
    }
    Ok(f32::INFINITY)
}

/// A `.mlet` file of square clusters that tile planes facing Z, with quads of one unit.
fn tiled_planes() -> Result<Vec<u8>> {
    let side = QUADS + 1;
    let quad = |index: i32| {
        let corner = index / QUADS * side + index % QUADS;
        [[0, 1, side + 1], [0, side + 1, side]].map(|triangle| triangle.map(|offset| (corner + offset) as u8))
    };
    let bounds = Sphere { center: Vec3::new(0.5, 0.5, 0.0) * QUADS as f32, radius: 0.75 * QUADS as f32 };
    let cluster = Cluster {
        bounds,
        cone: Cone { axis: [0; 3], cutoff: 127 },
        triangles: (0..QUADS * QUADS).flat_map(quad).collect(),
        positions: (0..side * side).map(|index| IVec3::new(index % side, index / side, 0)).collect(),
        ranges: vec![MaterialRange { last_triangle: (2 * QUADS * QUADS - 1) as u8, flat: true, material: 0 }],
        ..Cluster::default()
    };
    let (max_vertices, max_triangles) = (cluster.positions.len() as u32, cluster.triangles.len() as u32);
    let mesh = EncodedMesh {
        mesh: Mesh { max: IVec3::new(QUADS, QUADS, 0), bounds, max_vertices, max_triangles, ..Mesh::default() },
        groups: vec![Group { bounds, lod_bounds: bounds, error: f32::INFINITY, ..Group::default() }],
        encoded: vec![encode_group(&[cluster])],
    };
    let node = |index: i32| {
        let place = |coordinate: i32| (coordinate % CLUSTERS - CLUSTERS / 2) * QUADS;
        let translation = IVec3::new(place(index), place(index / CLUSTERS), index / CLUSTERS / CLUSTERS).as_dvec3();
        Node {
            mesh: Some(0),
            transform: Transform::Parts { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE },
            ..Node::default()
        }
    };
    let nodes = (0..LAYERS * CLUSTERS * CLUSTERS).map(node).collect();
    let mut file = Cursor::new(Vec::new());
    write_file(
        &mut file,
        scene::Scene { nodes, materials: vec![Default::default()], ..Default::default() },
        vec![mesh],
        &[],
    )?;
    Ok(file.into_inner())
}

#[cfg(test)]
mod tests {
    use super::cached;

    #[test]
    fn a_measurement_is_kept_for_its_device_and_driver() {
        let folder = tempfile::tempdir().unwrap();
        let edge = |identity, measured| cached(Some(&folder.path().join("new")), identity, || Ok(measured)).unwrap();
        assert_eq!(edge([1, 2, 3], f32::INFINITY), f32::INFINITY);
        assert_eq!(edge([1, 2, 3], 8.0), f32::INFINITY);
        assert_eq!(edge([1, 2, 4], 8.0), 8.0);
        for file in std::fs::read_dir(folder.path().join("new")).unwrap() {
            std::fs::write(file.unwrap().path(), "5").unwrap();
        }
        assert_eq!(edge([1, 2, 4], 512.0), 512.0, "one that is cut short is measured again");
    }
}
