//! A `.mlet` file on the GPU.

mod bounds;
mod hierarchy;
mod instances;
mod materials;
mod pool;
mod pose;
mod textures;

use std::io::{Read, Seek};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use meshlet_format::Reader;
use meshlet_format::scene::{Light, Projection};
use meshlet_gpu::{Buffer, Device};
use meshlet_shaders::layout::{MAX_LIGHTS, SceneTables};

pub use self::bounds::Bounds;
use self::hierarchy::Hierarchy;
use self::instances::Instances;
pub(crate) use self::instances::gpu_instance;
use self::materials::{Features, Materials};
use self::pool::Pool;
pub(crate) use self::textures::{Textures, texture_layout};
use crate::upload::Uploads;
use crate::{Camera, Error, Result};

/// A light and where it is.
pub(crate) struct PlacedLight {
    pub light: Light,
    pub position: DVec3,
    pub direction: DVec3,
}

/// The sizes that a scene's queues must be ready for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub cells: u32,
    pub instances: u32,
    /// Over all instances, the clusters of their roots.
    pub root_clusters: u64,
    /// Over all instances, the clusters of every level.
    pub clusters: u64,
    /// The layers of the tallest tree, the leaves included; zero if no level has more than one group.
    pub tree_layers: u32,
}

/// Everything that is drawn. Its data reaches the GPU with the first frame that shows it.
pub struct Scene {
    pub(crate) tables: SceneTables,
    pub(crate) load: Load,
    pub(crate) features: Features,
    pub(crate) textures: Textures,
    pub(crate) lights: Vec<PlacedLight>,
    pub(crate) uploads: Uploads,
    cameras: Vec<Camera>,
    bounds: Bounds,
    geometry_bytes: u64,
    source_triangles: u64,
    _buffers: Vec<Arc<Buffer>>,
}

impl Scene {
    /// Reads and checks a whole `.mlet` file, decoding on the current rayon pool.
    pub fn load(device: &Arc<Device>, file: impl Read + Seek) -> Result<Self> {
        let mut reader = Reader::open(file)?;
        let contents = reader.contents().clone();
        // One place is kept for the sun.
        Error::check_limit("lights", contents.scene.lights.len(), MAX_LIGHTS as usize - 1)?;
        let world = contents.scene.world_transforms();
        let mut hierarchy = Hierarchy::new(&contents);
        let instances = Instances::new(&contents, &world, &mut hierarchy.meshes)?;
        let materials = Materials::new(&contents.scene.materials);

        let mut uploads = Uploads::default();
        let pool = Pool::load(device, &mut reader, &mut uploads)?;
        let textures = Textures::load(device, &mut reader, &materials.descriptors, &mut uploads)?;
        let mut buffers = pool.chunks;
        let mut upload = |name, bytes: &[u8]| -> Result<_> {
            buffers.push(uploads.array(device, name, bytes)?);
            Ok(buffers[buffers.len() - 1].address().into())
        };
        let placed = upload("the instances", bytemuck::cast_slice(&instances.instances))?;
        let tables = SceneTables {
            instances: placed,
            previous_instances: placed,
            cells: upload("the instances' cells", bytemuck::cast_slice(&instances.cells))?,
            joints: upload("the joints", bytemuck::cast_slice(&instances.poses.joints))?,
            weights: upload("the morph weights", bytemuck::cast_slice(&instances.poses.weights))?,
            meshes: upload("the meshes", bytemuck::cast_slice(&hierarchy.meshes))?,
            levels: upload("the levels of detail", bytemuck::cast_slice(&hierarchy.levels))?,
            nodes: upload("the hierarchy", bytemuck::cast_slice(&hierarchy.nodes))?,
            pages: upload("the page table", bytemuck::cast_slice(&pool.pages))?,
            materials: upload("the materials", bytemuck::cast_slice(&materials.materials))?,
            texture_uses: upload("the materials", bytemuck::cast_slice(&materials.uses))?,
            cell_count: instances.cells.len() as u32,
            padding: 0,
        };

        let place_light = |light: &Light| {
            let (position, direction) = aim(&world[light.node as usize]);
            PlacedLight { light: light.clone(), position, direction }
        };
        let place_camera = |camera: &meshlet_format::scene::Camera| {
            let node = &world[camera.node as usize];
            let (eye, forward) = aim(node);
            Camera::look_along(eye, forward, node.matrix3.y_axis, camera.projection)
        };
        Ok(Self {
            tables,
            load: Load { tree_layers: hierarchy.layers, ..instances.load },
            features: Features { deformation: !contents.scene.deformations.is_empty(), ..materials.features },
            textures,
            lights: contents.scene.lights.iter().map(place_light).collect(),
            uploads,
            cameras: contents.scene.cameras.iter().map(place_camera).collect(),
            bounds: instances.bounds,
            geometry_bytes: reader.summary().geometry_gpu_bytes,
            source_triangles: instances.source_triangles,
            _buffers: buffers,
        })
    }

    /// The file's cameras.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The file's first camera, or else one that frames the scene in a picture of this size.
    pub fn default_camera(&self, size: [u32; 2]) -> Camera {
        self.cameras.first().copied().unwrap_or_else(|| self.framing_camera(size, Camera::DEFAULT_FOV))
    }

    /// A camera in front of the scene and a little above, which looks at its centre and sees all of it.
    pub fn framing_camera(&self, [width, height]: [u32; 2], fov_y: f32) -> Camera {
        let projection = Projection::Perspective { fov_y, near: self.default_near() };
        let mut camera = Camera::look_at(DVec3::new(0.4, 0.35, 1.0), DVec3::ZERO, projection);
        let slope = (f64::from(fov_y) / 2.0).tan() * 0.9;
        let needed = self.bounds.corners().map(|corner| {
            let seen = camera.rotation.inverse() * (corner - self.bounds.center());
            seen.z + (seen.x.abs() * f64::from(height) / f64::from(width)).max(seen.y.abs()) / slope
        });
        camera.eye = self.bounds.center() - camera.forward() * needed.fold(f64::MIN_POSITIVE, f64::max);
        camera
    }

    /// A near plane that suits the scene's size. Depth keeps its precision however near that is.
    pub fn default_near(&self) -> f32 {
        (self.bounds.radius() as f32 * 1e-3).clamp(1e-20, 0.1)
    }

    /// A box round every instance, or a unit box if there is none.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many instances it has.
    pub fn instance_count(&self) -> u32 {
        self.load.instances
    }

    /// The source triangles of all instances together.
    pub fn source_triangles(&self) -> u64 {
        self.source_triangles
    }

    /// The GPU memory that its pages and their hierarchy take.
    pub fn geometry_bytes(&self) -> u64 {
        self.geometry_bytes
    }
}

/// A node's position and its -Z axis.
fn aim(node: &DAffine3) -> (DVec3, DVec3) {
    (node.translation, (-node.matrix3.z_axis).normalize_or(DVec3::NEG_Z))
}
