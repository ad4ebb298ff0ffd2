//! A ray caster over a source scene, in double precision. It shares no code with the renderer.

use meshlet_format::material::Alpha;
use meshlet_format::scene::{Deformation, Scene};
use meshlet_format::source::SourceMesh;
use meshlet_render::glam::{DAffine3, DVec2, DVec3, UVec2, Vec3};
use meshlet_render::{Camera, Projection};

use super::world::World;

/// The points `origin + t * direction` for `t` from `near` to `far`.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub near: f64,
    pub far: f64,
}

impl Ray {
    /// Through a point of the picture, in pixels from its top left corner. `t` is the distance along the axis.
    pub fn through(camera: &Camera, size: [u32; 2], point: DVec2) -> Self {
        let size = UVec2::from(size).as_dvec2();
        let offset = (2.0 * point - size) / size.y;
        let (sideways, forward) = (camera.rotation * DVec3::new(offset.x, -offset.y, 0.0), camera.forward());
        let (origin, direction, near, far) = match camera.projection {
            Projection::Perspective { fov_y, near } => {
                (camera.eye, forward + sideways * (f64::from(fov_y) / 2.0).tan(), near, f32::INFINITY)
            }
            Projection::Orthographic { half_height, near, far } => {
                (camera.eye + sideways * f64::from(half_height), forward, near, far)
            }
        };
        Self { origin, direction, near: near.into(), far: far.into() }
    }

    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }
}

/// The centre of each pixel, in rows from the top.
pub fn pixel_centers([width, height]: [u32; 2]) -> impl Iterator<Item = DVec2> + Clone {
    (0..width * height).map(move |index| UVec2::new(index % width, index / width).as_dvec2() + 0.5)
}

/// The index of the pixel that a point lies in, or of the nearest one.
pub fn pixel_index(size: [u32; 2], point: DVec2) -> usize {
    let pixel = point.as_uvec2().min(UVec2::from(size) - 1);
    (pixel.y * size[0] + pixel.x) as usize
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub t: f64,
    /// On the side that the ray came from.
    pub normal: DVec3,
}

/// Counter-clockwise from the front.
struct Triangle {
    corners: [DVec3; 3],
    double_sided: bool,
}

impl Triangle {
    fn hit(&self, ray: &Ray) -> Option<Hit> {
        let [a, b, c] = self.corners.map(|corner| corner - ray.origin);
        let volumes = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(ray.direction)));
        let inside = volumes.max_element() <= 0.0 || (self.double_sided && volumes.min_element() >= 0.0);
        let normal = (b - a).cross(c - a);
        let t = normal.dot(a) / normal.dot(ray.direction);
        (inside && (ray.near..ray.far).contains(&t))
            .then(|| Hit { t, normal: -(normal * normal.dot(ray.direction)).normalize() })
    }
}

/// A box round a scene's opaque and masked triangles, halved until few are left. Masks cut nothing out.
pub struct Caster {
    min: DVec3,
    max: DVec3,
    halves: Vec<Caster>,
    triangles: Vec<Triangle>,
}

impl Caster {
    pub fn new(world: &World) -> Self {
        let scene = &world.source.scene;
        let transforms = scene.world_transforms();
        let mut triangles = Vec::new();
        for (index, node) in (0..).zip(&scene.nodes) {
            let Some(mesh) = node.mesh.map(|mesh| &world.source.meshes[mesh as usize]) else { continue };
            let transform = transforms[index as usize];
            let place = |vertex: u32| match scene.deformations.iter().find(|it| it.node == index) {
                Some(deformation) => pose(scene, &transforms, deformation, mesh, vertex as usize),
                None => transform.transform_point3(Vec3::from(mesh.positions[vertex as usize]).into()),
            };
            let materials = mesh.parts.iter().flat_map(|part| vec![part.material as usize; part.triangle_count]);
            for (&[a, b, c], material) in mesh.indices.as_chunks().0.iter().zip(materials) {
                let material = &scene.materials[material];
                let corners = if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
                if material.alpha != Alpha::Blend {
                    triangles.push(Triangle { corners: corners.map(place), double_sided: material.double_sided });
                }
            }
        }
        Self::around(triangles)
    }

    fn around(mut triangles: Vec<Triangle>) -> Self {
        let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
        let min = corners().fold(DVec3::MAX, DVec3::min) - 1e-6;
        let max = corners().fold(DVec3::MIN, DVec3::max) + 1e-6;
        if triangles.len() <= 4 {
            return Self { min, max, halves: Vec::new(), triangles };
        }
        let (axis, middle) = ((max - min).max_position(), triangles.len() / 2);
        triangles.select_nth_unstable_by(middle, |a, b| a.corners[0][axis].total_cmp(&b.corners[0][axis]));
        let halves = vec![Self::around(triangles.split_off(middle)), Self::around(triangles)];
        Self { min, max, halves, triangles: Vec::new() }
    }

    /// Whether any surface is in a ray's way, whichever way it faces.
    pub fn blocks(&self, ray: &Ray) -> bool {
        let reversed = Ray { direction: -ray.direction, near: -ray.far, far: -ray.near, ..*ray };
        self.hit(ray).or_else(|| self.hit(&reversed)).is_some()
    }

    /// The first surface that faces a ray or is double-sided.
    pub fn hit(&self, ray: &Ray) -> Option<Hit> {
        let [low, high] = [self.min, self.max].map(|corner| (corner - ray.origin) / ray.direction);
        if low.min(high).max_element().max(ray.near) > low.max(high).min_element().min(ray.far) {
            return None;
        }
        let own = self.triangles.iter().filter_map(|triangle| triangle.hit(ray));
        own.chain(self.halves.iter().filter_map(|half| half.hit(ray))).min_by(|a, b| a.t.total_cmp(&b.t))
    }
}

/// Where glTF puts a morphed or skinned vertex.
fn pose(scene: &Scene, world: &[DAffine3], deformation: &Deformation, mesh: &SourceMesh, vertex: usize) -> DVec3 {
    let moves = mesh.targets.iter().zip(&deformation.weights).map(|(to, by)| Vec3::from(to.positions[vertex]) * by);
    let morphed = (Vec3::from(mesh.positions[vertex]) + moves.sum::<Vec3>()).as_dvec3();
    let Some(skin) = deformation.skin.map(|skin| &scene.skins[skin as usize]) else {
        return world[deformation.node as usize].transform_point3(morphed);
    };
    let pull = |(joint, weight): (u16, f32)| {
        let bound = skin.inverse_binds[usize::from(joint)].as_dmat4().transform_point3(morphed);
        world[skin.joints[usize::from(joint)] as usize].transform_point3(bound) * f64::from(weight)
    };
    mesh.influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex])).map(pull).sum()
}
