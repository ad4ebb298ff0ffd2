//! The frustum and cone tests, on the GPU and in their CPU twin.

use std::io::Cursor;

use meshlet_format::Reader;
use meshlet_format::cluster::Cluster;
use meshlet_render::glam::{DAffine3, DVec2, DVec3, UVec2, dvec3};
use meshlet_render::twin::{Fate, cluster_fate};
use meshlet_render::{Camera, Fates, Path, Projection, Raster, Settings};

use crate::support::caster::{Caster, Ray};
use crate::support::looks::{one_sided, two_sided};
use crate::support::random::Random;
use crate::support::rig::{label, with_rig};
use crate::support::shapes::rock;
use crate::support::views::{PERSPECTIVE, front, plain};
use crate::support::world::World;

const SIZE: [u32; 2] = [41, 29];

/// One instance of a mesh of one group, so that nothing is culled between the instance and its clusters.
struct Specimen {
    world: World,
    clusters: Vec<Cluster>,
    world_from_grid: DAffine3,
}

impl Specimen {
    fn new(transform: DAffine3, double_sided: bool) -> Self {
        let mut world = World::default().with_clusters(23, 37);
        world.options.lod = false;
        world.add(rock(7, 0.02), if double_sided { two_sided() } else { one_sided() }, transform);
        let mut reader = Reader::open(Cursor::new(world.file())).unwrap();
        let contents = reader.contents().clone();
        assert_eq!(contents.groups.len(), 1);
        let clusters = contents.decode_clusters(&reader.read_page(0).unwrap()).unwrap().remove(0).clusters;
        Self { world, clusters, world_from_grid: transform * contents.meshes[0].grid.source_from_grid() }
    }

    fn fates(&self, camera: &Camera) -> impl Iterator<Item = (&Cluster, Fate)> {
        self.clusters.iter().map(|cluster| (cluster, cluster_fate(camera, SIZE, &self.world_from_grid, cluster)))
    }

    /// The twin's verdicts as the GPU counts them, and the triangles of the visible clusters.
    fn tally(&self, camera: &Camera) -> (Fates, u32) {
        let with = |wanted| self.fates(camera).filter(move |(_, fate)| *fate == wanted);
        let [visible, outside, facing_away] =
            [Fate::Visible, Fate::Outside, Fate::FacingAway].map(|fate| with(fate).count() as u32);
        let triangles = with(Fate::Visible).map(|(cluster, _)| cluster.triangles.len() as u32).sum();
        (Fates { visible, outside, facing_away, hidden: 0 }, triangles)
    }

    /// Whether each triangle faces away or lies wholly beyond one plane of the frustum.
    fn is_invisible(&self, camera: &Camera, cluster: &Cluster) -> bool {
        let corner = |x, y| Ray::through(camera, SIZE, DVec2::new(x, y) * UVec2::from(SIZE).as_dvec2());
        let rays = [corner(0.0, 0.0), corner(1.0, 0.0), corner(1.0, 1.0), corner(0.0, 1.0)];
        let side = |index: usize| {
            let (ray, next) = (rays[index], rays[(index + 1) % 4]);
            (ray.origin, (next.at(1.0) - ray.origin).cross(ray.direction))
        };
        let (ray, forward) = (rays[0], camera.forward());
        let ends = [(ray.at(ray.near), -forward), (ray.at(ray.far.min(1e9)), forward)];
        let planes: Vec<(DVec3, DVec3)> = (0..4).map(side).chain(ends).collect();
        assert!(planes.iter().all(|(on, out)| (camera.eye + forward * (ray.near + 0.01) - on).dot(*out) < 0.0));

        cluster.triangles.iter().all(|triangle| {
            let place = |index: u8| self.world_from_grid.transform_point3(cluster.positions[usize::from(index)].into());
            let [a, b, c] = triangle.map(place);
            let normal = (b - a).cross(c - a) * self.world_from_grid.matrix3.determinant().signum();
            let sight = if ray.far.is_finite() { forward } else { a - camera.eye };
            (!cluster.class.double_sided && normal.dot(sight) >= 0.0)
                || planes.iter().any(|(on, out)| [a, b, c].iter().all(|corner| (corner - on).dot(*out) >= 0.0))
        })
    }
}

/// From inside the specimen to well outside it, with near and far planes that often cut it.
fn random_camera(random: &mut Random) -> Camera {
    let distance = random.between(0.5, 5.0);
    let (camera, near) = (random.camera(distance, 1.5), random.between(0.01, distance) as f32);
    let projection = match camera.projection {
        Projection::Perspective { .. } => Projection::Perspective { fov_y: random.between(0.3, 2.5) as f32, near },
        Projection::Orthographic { half_height, .. } => Projection::Orthographic { half_height, near, far: near + 2.0 },
    };
    Camera { projection, ..camera }
}

#[test]
fn the_twin_never_rejects_a_cluster_with_a_visible_triangle() {
    let (mut random, mut rejected) = (Random::new(3), [0; 2]);
    for case in 0..40 {
        let specimen = Specimen::new(random.distortion(), case % 5 == 4);
        for _ in 0..60 {
            let camera = random_camera(&mut random);
            for (cluster, fate) in specimen.fates(&camera).filter(|(_, fate)| *fate != Fate::Visible) {
                assert!(specimen.is_invisible(&camera, cluster), "case {case}: {fate:?} from {camera:?}");
                rejected[usize::from(fate == Fate::Outside)] += 1;
            }
        }
    }
    assert!(rejected.iter().all(|count| *count > 1000), "{rejected:?}");
}

#[test]
fn the_gpu_agrees_with_the_twin_and_loses_no_pixel() {
    let (mut random, mut compared) = (Random::new(4), 0);
    with_rig(&World::default(), |rig| {
        for case in 0..4 {
            let specimen = Specimen::new(random.distortion(), case == 3);
            rig.load(&specimen.world);
            let modes = rig.modes(Settings { occlusion: false, ..plain(SIZE) });
            for mode in modes.iter().flat_map(|mode| vec![mode; 21 / modes.len()]) {
                let camera = random_camera(&mut random);
                let (distances, counts) = rig.frame(&camera, mode);
                distances.assert_same(&rig.frame(&camera, &Settings { culling: false, ..*mode }).0);
                if counts.instances.visible == 1 {
                    let (compute, task) = (counts.clusters, counts.task);
                    let fates = Fates {
                        visible: compute.visible + task.visible,
                        outside: compute.outside + task.outside,
                        facing_away: compute.facing_away + task.facing_away,
                        hidden: compute.hidden + task.hidden,
                    };
                    let got = (fates, counts.drawn().triangles);
                    assert_eq!(got, specimen.tally(&camera), "case {case}, {}, {camera:?}", label(mode));
                    compared += 1;
                }
            }
        }
    });
    assert!(compared > 60);
}

#[test]
fn the_task_shader_itself_rejects_clusters_that_are_off_screen_or_face_away() {
    let specimen = Specimen::new(DAffine3::IDENTITY, false);
    let camera = Camera::look_at(dvec3(0.0, 0.0, 4.0), dvec3(3.4, 0.0, 0.0), PERSPECTIVE);
    let (fates, _) = specimen.tally(&camera);
    assert!(fates.visible > 0 && fates.outside > 0 && fates.facing_away > 0, "{fates:?}");
    with_rig(&specimen.world, |rig| {
        for path in rig.paths() {
            let settings = Settings { path: Some(path), raster: Raster::Hardware, occlusion: false, ..plain(SIZE) };
            let counts = rig.frame(&camera, &settings).1;
            let expected = if path == Path::Task { (fates, Fates::default()) } else { (Fates::default(), fates) };
            assert_eq!((counts.task, counts.clusters), expected, "{path}");
            assert_eq!(counts.hardware.clusters, fates.visible, "{path}");
        }
    });
}

#[test]
fn more_clusters_than_one_row_of_a_grid_are_all_drawn() {
    let mut world = World::default().with_clusters(3, 1);
    let mesh = world.mesh(rock(5, 0.1), one_sided());
    let mut random = Random::new(5);
    for _ in 0..111 {
        world.place(mesh, DAffine3::from_translation(random.point(9.0)));
    }
    let caster = Caster::new(&world);
    with_rig(&world, |rig| {
        let settings = Settings { occlusion: false, ..plain(SIZE) };
        rig.assert_matches_rays(&caster, &front(30.0), settings);
        assert!(rig.frame(&front(30.0), &settings).1.clusters_tested() > 32 * 1024);
    });
}
