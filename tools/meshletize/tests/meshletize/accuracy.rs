//! The source triangles of a file match the glTF to within the promised tolerances.

use std::collections::HashMap;
use std::fs::File;
use std::io::Cursor;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, DVec3, I64Vec3, Vec2, Vec3};
use meshlet_format::Reader;
use meshlet_format::cluster::{Cluster, attribute};
use meshletize::{Options, convert, write_scene};

use crate::model::{Model, TEXELS};

#[derive(Clone, Copy)]
struct Vertex {
    position: DVec3,
    normal: DVec3,
    uv: DVec2,
}

type Triangle = [Vertex; 3];

fn source_triangles(model: &Model) -> Vec<Triangle> {
    let vertex = |index: u32| Vertex {
        position: Vec3::from(model.positions[index as usize]).into(),
        normal: Vec3::from(model.normals[index as usize]).as_dvec3().normalize(),
        uv: Vec2::from(model.uvs[index as usize]).into(),
    };
    model.triangles.iter().map(|triangle| triangle.map(vertex)).collect()
}

fn pair(cluster: &Cluster, bit: u32, vertex: usize) -> DVec2 {
    let stream = &cluster.streams_of(bit)[0];
    glam::IVec2::from_slice(&stream.values[2 * vertex..]).as_dvec2() * 2f64.powi(stream.exponent.into())
}

fn from_octahedral(point: DVec2) -> DVec3 {
    let z = 1.0 - point.abs().element_sum();
    (point + point.signum() * z.min(0.0)).extend(z).normalize()
}

/// Converts a model and returns the triangles of its finest cut.
fn stored_triangles(model: &Model) -> Vec<Triangle> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("model.gltf"), folder.path().join("model.mlet"));
    model.write(&input);
    convert(&input, &output, &Options::default(), |_| {}).unwrap();
    let mut reader = Reader::open(File::open(output).unwrap()).unwrap();
    reader.verify().unwrap();

    let contents = reader.contents().clone();
    let source_from_grid = contents.meshes[0].grid.source_from_grid();
    let mut triangles = Vec::new();
    for page in 0..contents.pages.len() as u32 {
        let groups = contents.decode_clusters(&reader.read_page(page).unwrap()).unwrap();
        for cluster in groups.iter().flat_map(|group| &group.clusters).filter(|cluster| cluster.finer_group.is_none()) {
            let vertex = |index: u8| Vertex {
                position: source_from_grid.transform_point3(cluster.positions[usize::from(index)].as_dvec3()),
                normal: from_octahedral(pair(cluster, attribute::NORMAL, index.into())),
                uv: pair(cluster, attribute::UV0, index.into()),
            };
            triangles.extend(cluster.triangles.iter().map(|triangle| triangle.map(vertex)));
        }
    }
    triangles
}

/// A sixteenth of the median edge or 1/32768 of the size, whichever is less.
fn position_tolerance(triangles: &[Triangle]) -> f64 {
    let edges = |[a, b, c]: &Triangle| [(a, b), (b, c), (c, a)].map(|(from, to)| from.position.distance(to.position));
    let mut edges: Vec<f64> = triangles.iter().flat_map(edges).collect();
    edges.sort_by(f64::total_cmp);
    let points = || triangles.as_flattened().iter().map(|vertex| vertex.position);
    let size = (points().fold(DVec3::MIN, DVec3::max) - points().fold(DVec3::MAX, DVec3::min)).max_element();
    (edges[edges.len() / 2] / 16.0).min(size / 32768.0)
}

/// Pairs each source triangle with a stored one of its own, with the same winding, and returns those in turn.
fn assert_accurate(model: &Model) -> Vec<Triangle> {
    let (source, stored) = (source_triangles(model), stored_triangles(model));
    assert_eq!(stored.len(), source.len());
    let tolerance = position_tolerance(&source);
    let cell = |triangle: &Triangle| {
        (triangle.iter().map(|vertex| vertex.position).sum::<DVec3>() / (3.0 * tolerance)).floor().as_i64vec3()
    };
    let mut cells: HashMap<I64Vec3, Vec<Triangle>> = HashMap::new();
    stored.into_iter().for_each(|triangle| cells.entry(cell(&triangle)).or_default().push(triangle));

    let is_close = |(wanted, found): (&Vertex, &Vertex)| {
        wanted.position.distance(found.position) <= tolerance
            && wanted.normal.dot(found.normal) >= 1f64.to_radians().cos()
            && wanted.uv.distance(found.uv) * f64::from(TEXELS) <= 0.25
    };
    let take_match = |(index, wanted): (usize, &Triangle)| {
        let turned = |&[a, b, c]: &Triangle| {
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(|turn| wanted.iter().zip(turn).all(is_close))
        };
        let mut neighbours = (0..27).map(|i| cell(wanted) + I64Vec3::new(i % 3, i / 3 % 3, i / 9) - 1);
        let found = neighbours.find_map(|key| {
            let candidates = cells.get_mut(&key)?;
            let place = candidates.iter().position(|candidate| turned(candidate).is_some())?;
            turned(&candidates.swap_remove(place))
        });
        found.unwrap_or_else(|| panic!("no stored triangle is close enough to triangle {index}"))
    };
    source.iter().enumerate().map(take_match).collect()
}

#[test]
fn curved_surfaces_of_any_scale_and_place_keep_their_shape() {
    for (center, radius) in [(Vec3::ZERO, 1.0), (Vec3::new(900.0, -300.0, 50.0), 7.3), (Vec3::splat(1e-3), 1e-4)] {
        assert_accurate(&Model::default().with_torus(center, radius, 70));
    }
}

#[test]
fn short_edges_in_a_large_mesh_set_the_precision() {
    let far_apart = Model::default().with_torus(Vec3::ZERO, 1.0, 40).with_torus(Vec3::X * 2000.0, 1.0, 40);
    assert!(position_tolerance(&source_triangles(&far_apart)) < 2000.0 / 32768.0 / 4.0);
    assert_accurate(&far_apart);
}

#[test]
fn a_small_part_of_a_large_model_survives() {
    let large = Model::default().with_torus(Vec3::ZERO, 100.0, 60);
    let count = large.triangles.len();
    let stored = assert_accurate(&large.with_torus(Vec3::ONE, 0.004, 4));
    for [a, b, c] in &stored[count..] {
        let facing = (b.position - a.position).cross(c.position - a.position).dot(a.normal + b.normal + c.normal);
        assert!(facing > 0.0, "a triangle of the small part collapsed or turned over");
    }
}

#[test]
fn surfaces_a_hair_apart_stay_apart() {
    let layer = |height: f32| move |uv: Vec2| ((uv * 10.0).extend(uv.x.sin() + height), Vec3::Z);
    let stored = assert_accurate(&Model::default().with_sheet(50, layer(0.0)).with_sheet(50, layer(1e-3)));
    let (lower, upper) = stored.as_flattened().split_at(stored.len() * 3 / 2);
    assert!(lower.iter().zip(upper).all(|(lower, upper)| upper.position.z > lower.position.z));
}

#[test]
fn write_scene_reports_all_progress_and_the_summary_that_a_reader_gives() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("model.gltf");
    Model::small().write(&input);
    let options = Options::default();
    let source = meshlet_import::import(&input, &options.import).unwrap().source;
    let (mut file, done) = (Cursor::new(Vec::new()), AtomicU64::new(0));
    let progress = |triangles| _ = done.fetch_add(triangles, Ordering::Relaxed);
    let summary = write_scene(source, &options.build, &mut file, progress).unwrap();
    assert_eq!(done.into_inner(), summary.source_triangles);
    assert_eq!(Reader::open(file).unwrap().summary(), summary);
}
