//! The benchmark scenes, made from a seed and written as plain glTF files that any renderer can load.

mod glb_reader;
mod glb_writer;
mod large;
mod layouts;
mod lighting;
mod material;
mod mesh;
mod random;
mod shapes;
mod sheet;
mod sight;
mod stress;
mod textures;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use glam::{Quat, Vec3};
use serde::Serialize;

use self::lighting::Light;
use self::material::Material;
use self::mesh::Mesh;

/// A kind of scene. The counts are those at scale 1.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// One statue: the fixed cost of a frame
    Single,
    /// 100,000 statues on a plain: level of detail and small triangles
    Crowd,
    /// 10,000 blocks that hide most of 200,000 statues: occlusion
    City,
    /// A million statues around the camera: instance count
    Cloud,
    /// One mesh of 16 million triangles: traversal, build time and size
    Terrain,
    /// 10,000 statues with colour, normal and roughness maps: shading and anti-aliasing
    Textured,
    /// The city on a ground plane: the sun's cascades
    CitySun,
    /// The crowd on a ground plane: the same
    CrowdSun,
    /// That city with 64 spot and 16 point lights: 160 shadow views
    CityLamps,
    /// That crowd with 1,000 point lights, four to a pixel: light binning. Brings crowd-sun, to compare with
    CrowdLights,
    /// One mesh of 500 million triangles in 12 GB, only when named: building and streaming in bounded memory
    Huge,
    /// 64 million triangles without normals and eight 16K textures in 3 GB, only when named: the same for textures
    Scan,
    /// A million different meshes of 6 to 24 triangles
    Parts,
    /// One mesh of 2 million triangles with a thousand materials
    Palette,
    /// Racks of pipes in 4 million long, thin triangles, with fans, fillets and hard edges
    Cad,
    /// 10,000 trees of masked, two-sided leaf cards
    Foliage,
    /// 64 blended panes that each fill the view, in front of statues
    Glass,
    /// A gallery with six 8K textures
    Murals,
    /// The camera inside a ball of wire of 4 million triangles, much of it across the near plane
    Inside,
}

impl Kind {
    /// The awkward inputs, which are made only when they are asked for.
    pub const STRESS: [Self; 7] =
        [Self::Parts, Self::Palette, Self::Cad, Self::Foliage, Self::Glass, Self::Murals, Self::Inside];

    /// Whether it is too large to make unless it is asked for, and for a GLB file.
    pub fn is_large(self) -> bool {
        matches!(self, Self::Huge | Self::Scan)
    }

    /// Its name on the command line and in file names.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// What the scenes of one run share.
pub struct Recipe {
    seed: u64,
    /// Multiplies the counts of instances, or of whatever else a scene has many of.
    scale: f64,
    statues: [Mesh; 2],
}

impl Recipe {
    /// Takes its two statues from `meshes` if that names two GLB files, and otherwise makes them.
    pub fn new(seed: u64, scale: f64, meshes: &[PathBuf]) -> Result<Self> {
        let read = |path: &PathBuf| glb_reader::statue(path).with_context(|| format!("can't use {}", path.display()));
        let statues = match meshes {
            [first, second] => [read(first)?, read(second)?],
            _ => shapes::statues(seed, false),
        };
        Ok(Self { seed, scale, statues })
    }

    /// Writes a scene to a `.glb` file or, if it is large, to a `.gltf` file with others beside it.
    pub fn write(&self, kind: Kind, path: &Path) -> Result<Counts> {
        let mut lights_a_pixel = None;
        let scene = match kind {
            Kind::Huge => return large::huge(self, path),
            Kind::Scan => return large::scan(self, path),
            Kind::Single => layouts::single(self),
            Kind::Crowd => layouts::crowd(self),
            Kind::City => layouts::city(self),
            Kind::Cloud => layouts::cloud(self),
            Kind::Terrain => layouts::terrain(self),
            Kind::Textured => layouts::textured(self)?,
            Kind::Parts => stress::parts(self),
            Kind::Palette => stress::palette(self),
            Kind::Cad => stress::cad(self),
            Kind::Foliage => stress::foliage(self)?,
            Kind::Glass => stress::glass(self),
            Kind::Murals => stress::murals(self)?,
            Kind::Inside => stress::inside(self),
            Kind::CitySun => layouts::on_ground(layouts::city(self)),
            Kind::CrowdSun => layouts::on_ground(layouts::crowd(self)),
            Kind::CityLamps => {
                Scene { lights: lighting::street_lamps(self.seed), ..layouts::on_ground(layouts::city(self)) }
            }
            Kind::CrowdLights => {
                let crowd = layouts::on_ground(layouts::crowd(self));
                let (lights, average) = lighting::lanterns(self.seed, &crowd);
                lights_a_pixel = Some(average);
                Scene { lights, ..crowd }
            }
        };
        scene.write_glb(path)?;
        Ok(Counts { instances: scene.instance_count(), triangles: scene.triangle_count(), lights_a_pixel })
    }
}

/// The size of a scene that was written.
pub struct Counts {
    pub instances: u64,
    /// Of all instances together.
    pub triangles: u64,
    /// How many point lights reach a pixel, on average over the picture, in the scene that is made to measure that.
    pub lights_a_pixel: Option<f64>,
}

/// Instances of meshes, lights and a camera.
pub struct Scene {
    /// The primitives of each.
    meshes: Vec<Vec<Mesh>>,
    materials: Vec<Material>,
    instances: Vec<Instance>,
    lights: Vec<Light>,
    eye: Vec3,
    target: Vec3,
}

impl Scene {
    /// How many instances it has.
    pub fn instance_count(&self) -> u64 {
        self.instances.len() as u64
    }

    /// The triangles of all its instances together.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().flat_map(|instance| &self.meshes[instance.mesh]).map(|it| it.triangles.len() as u64).sum()
    }
}

/// Its fields are those of a glTF node.
#[derive(PartialEq, Serialize)]
struct Instance {
    mesh: usize,
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}
