//! Everything in a scene but its triangles and texels. The importer fills it and the file keeps it.

use glam::{DAffine3, DVec3, Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::material::Material;

/// The objects of a scene. Y is up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Every parent comes before its children.
    pub nodes: Vec<Node>,
    /// Indexed by the material ranges of clusters.
    pub materials: Vec<Material>,
    /// The cameras that nodes carry, in the order of the source's cameras.
    pub cameras: Vec<Camera>,
    /// The lights that nodes carry.
    pub lights: Vec<Light>,
    /// Indexed by [`Deformation::skin`].
    pub skins: Vec<Skin>,
    /// The nodes whose mesh is skinned or morphed, in the order of the nodes.
    pub deformations: Vec<Deformation>,
    /// The source's animations, in its order.
    pub animations: Vec<Animation>,
}

impl Scene {
    /// The world transform of every node in the rest pose.
    pub fn world_transforms(&self) -> Vec<DAffine3> {
        let mut world = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let local = node.transform.to_affine();
            world.push(node.parent.map_or(local, |parent| world[parent as usize] * local));
        }
        world
    }
}

/// A place in the hierarchy, which may show a mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The source's name, or empty.
    pub name: Box<str>,
    /// An earlier node.
    pub parent: Option<u32>,
    /// The mesh drawn here.
    pub mesh: Option<u32>,
    /// From this node's space to its parent's.
    pub transform: Transform,
}

/// A node's transform. Only the first kind can be animated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transform {
    /// Scales, then rotates, then translates.
    Parts {
        /// Double precision, for scenes far from the origin.
        translation: DVec3,
        /// Normalized.
        rotation: Quat,
        /// May be negative or zero.
        scale: Vec3,
    },
    /// Any affine transform, shear included.
    Matrix(Box<DAffine3>),
}

impl Default for Transform {
    fn default() -> Self {
        Self::Parts { translation: DVec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    /// The transform as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        match self {
            Self::Parts { translation, rotation, scale } => {
                DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation.as_dquat(), *translation)
            }
            Self::Matrix(matrix) => **matrix,
        }
    }
}

/// A camera that looks down its node's -Z axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The source's name, or empty.
    pub name: String,
    /// The node that carries it.
    pub node: u32,
    /// Its lens.
    pub projection: Projection,
}

/// A lens. The picture's width follows from the shape of the image drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Projection {
    /// Has no far plane.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane, above zero.
        near: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// Half the height of the view, above zero.
        half_height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, beyond `near`.
        far: f32,
    },
}

/// A punctual light that shines down its node's -Z axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    /// The source's name, or empty.
    pub name: String,
    /// The node that carries it.
    pub node: u32,
    /// Its shape.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for directional lights, candela for the others.
    pub intensity: f32,
    /// The distance at which it has faded to nothing.
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LightKind {
    /// Infinitely far away.
    Directional,
    /// Shines in all directions.
    Point,
    /// Shines in a cone.
    Spot {
        /// Radians from the axis at which fading starts.
        inner_angle: f32,
        /// Radians from the axis at which fading ends: from `inner_angle` to a right angle.
        outer_angle: f32,
    },
}

/// The joints that move a skinned mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skin {
    /// The node of each joint.
    pub joints: Vec<u32>,
    /// From the mesh's space to each joint's. As many as `joints`.
    pub inverse_binds: Vec<Mat4>,
}

/// How one node deforms its mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deformation {
    /// A node with a mesh.
    pub node: u32,
    /// Has every joint that the mesh names. The joints alone place a skinned mesh, not its node.
    pub skin: Option<u32>,
    /// The rest weight of each of the mesh's morph targets.
    pub weights: Vec<f32>,
}

/// Keyframes that play together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// The source's name, or empty.
    pub name: String,
    /// One for each animated property.
    pub channels: Vec<Channel>,
}

/// The keyframes of one property of one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    /// The node that moves.
    pub node: u32,
    /// What changes.
    pub property: Property,
    /// How it changes between keyframes.
    pub interpolation: Interpolation,
    /// Seconds, never decreasing, at least one.
    pub times: Vec<f32>,
    /// The components of each keyframe in turn. A cubic keyframe is in-tangent, value, out-tangent.
    pub values: Vec<f32>,
}

/// An animated property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// Three components.
    Translation,
    /// A quaternion, XYZW.
    Rotation,
    /// Three components.
    Scale,
    /// One component for each morph target.
    Weights,
}

/// The curve between two keyframes, as glTF defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interpolation {
    /// Holds each value until the next.
    Step,
    /// Linear, or spherical for rotations.
    Linear,
    /// A Hermite spline.
    CubicSpline,
}
