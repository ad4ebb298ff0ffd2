//! The wide trees over each mesh's groups, in the shape that `meshlet_format::tree` gives.

use glam::{Vec3, Vec4};
use meshlet_format::geometry::{self, Group, Sphere};
use meshlet_format::{Contents, cluster, tree};
use meshlet_shaders::layout::{self, Level, Mesh, Node};

// The file's figures and attribute bits are those of the shaders.
const _: () = {
    use cluster::attribute;
    assert!(size_of::<Node>() == tree::NODE_BYTES && size_of::<Level>() == tree::LEVEL_BYTES);
    assert!(size_of::<Mesh>() == tree::MESH_BYTES && layout::TREE_WIDTH as usize == tree::WIDTH);
    assert!(layout::CLUSTER_SIZE as usize == cluster::MAX_VERTICES && cluster::MAX_VERTICES == cluster::MAX_TRIANGLES);
    assert!(layout::ATTRIBUTE_NORMAL == attribute::NORMAL && layout::ATTRIBUTE_TANGENT == attribute::TANGENT);
    assert!(layout::ATTRIBUTE_UV0 == attribute::UV0 && layout::ATTRIBUTE_UV1 == attribute::UV1);
    assert!(layout::ATTRIBUTE_SKIN0 == attribute::SKIN0 && layout::ATTRIBUTE_SKIN1 == attribute::SKIN1);
    assert!(layout::ATTRIBUTE_COLOR == attribute::COLOR && layout::ATTRIBUTE_MORPH == attribute::MORPH);
};

/// Each level's errors grow by this share. Where a group and its parent have one error, rounding could otherwise
/// find the child too coarse and the parent fine.
const ERROR_MARGIN: f32 = 1.0 / 65536.0;

pub(super) struct Hierarchy {
    pub meshes: Vec<Mesh>,
    pub levels: Vec<Level>,
    pub nodes: Vec<Node>,
    /// How many node passes a frame needs.
    pub layers: u32,
}

impl Hierarchy {
    pub fn new(contents: &Contents) -> Self {
        let nodes = contents.groups.iter().map(leaf).collect();
        let mut hierarchy = Self { meshes: Vec::new(), levels: Vec::new(), nodes, layers: 0 };
        for mesh in &contents.meshes {
            hierarchy.add_mesh(mesh, contents.groups_of(mesh));
        }
        hierarchy
    }

    /// Makes its indices those of the scene's tables, in which its pages, nodes and levels start here.
    pub fn offset(&mut self, leaves: usize, page: u32, node: u32, level: u32) {
        for (index, it) in self.nodes.iter_mut().enumerate() {
            it.first += if index < leaves { page } else { node };
        }
        for it in &mut self.levels {
            [it.first, it.first_group] = [it.first, it.first_group].map(|index| index + node);
        }
        for it in &mut self.meshes {
            [it.first_group, it.first_root, it.end_group] =
                [it.first_group, it.first_root, it.end_group].map(|index| index + node);
            it.first_level += level;
        }
    }

    fn add_mesh(&mut self, mesh: &geometry::Mesh, groups: &[Group]) {
        let first_level = self.levels.len();
        let (mut first_group, mut remaining_error) = (mesh.groups.start, 0f32);
        for level in tree::levels(groups) {
            let level_top = self.add_level(first_group, level.len());
            remaining_error = remaining_error.max(level_top.error);
            self.levels.push(Level { remaining_error, ..level_top });
            first_group += level.len() as u32;
        }
        self.levels[first_level..].reverse();

        let first_root = groups.iter().position(Group::is_root).unwrap_or(groups.len());
        let (min, max) = (mesh.min.as_vec3(), mesh.max.as_vec3());
        self.meshes.push(Mesh {
            sphere: to_vec4(mesh.bounds),
            lod_sphere: enclose(groups[first_root..].iter().map(|group| to_vec4(group.lod_bounds))),
            center: min.midpoint(max),
            half_size: (max - min) / 2.0,
            first_level: first_level as u32,
            level_count: (self.levels.len() - first_level) as u32,
            first_root: mesh.groups.start + first_root as u32,
            end_group: mesh.groups.end,
            first_group: mesh.groups.start,
            pose_stretch: 1.0,
            first_joint: layout::NONE,
            ..Mesh::default()
        });
    }

    fn add_level(&mut self, first_group: u32, groups: usize) -> Level {
        let mut top = first_group as usize..first_group as usize + groups;
        let mut height = 0;
        for _ in tree::layers(groups).skip(1) {
            let start = self.nodes.len();
            for first in top.clone().step_by(tree::WIDTH) {
                let parent = parent(&self.nodes[first..top.end.min(first + tree::WIDTH)], first);
                self.nodes.push(parent);
            }
            top = start..self.nodes.len();
            height += 1;
        }
        if groups > 1 {
            self.layers = self.layers.max(height + 1);
        }
        let Node { error, finest_error, .. } = parent(&self.nodes[top.clone()], 0);
        Level {
            error,
            finest_error,
            first: top.start as u32,
            count: top.len() as u32,
            height,
            first_group,
            ..Level::default()
        }
    }
}

fn leaf(group: &Group) -> Node {
    Node {
        sphere: to_vec4(group.bounds),
        lod_sphere: to_vec4(group.lod_bounds),
        error: (group.error * (1.0 + ERROR_MARGIN * group.level as f32)).min(f32::MAX),
        finest_error: group.finest_error,
        first: group.page,
        count_and_offset: (group.offset / 4) << 8 | group.cluster_count,
    }
}

fn parent(children: &[Node], first: usize) -> Node {
    Node {
        sphere: enclose(children.iter().map(|child| child.sphere)),
        lod_sphere: enclose(children.iter().map(|child| child.lod_sphere)),
        error: children.iter().map(|child| child.error).fold(0.0, f32::max),
        finest_error: children.iter().map(|child| child.finest_error).fold(f32::MAX, f32::min),
        first: first as u32,
        count_and_offset: children.len() as u32,
    }
}

fn to_vec4(sphere: Sphere) -> Vec4 {
    sphere.center.extend(sphere.radius)
}

/// A sphere round spheres, with room for rounding.
pub(super) fn enclose(spheres: impl Iterator<Item = Vec4> + Clone) -> Vec4 {
    let widen = |(min, max): (Vec3, Vec3), it: Vec4| (min.min(it.truncate() - it.w), max.max(it.truncate() + it.w));
    let (min, max) = spheres.clone().fold((Vec3::MAX, Vec3::MIN), widen);
    let center = min.midpoint(max);
    center.extend(spheres.map(|it| it.truncate().distance(center) + it.w).fold(0.0, f32::max) * (1.0 + 1e-5))
}
