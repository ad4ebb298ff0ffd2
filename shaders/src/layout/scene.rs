//! What a scene keeps on the GPU. A sphere is a centre and a radius. Object space is a mesh's grid, or for a skinned
//! instance the world about its posed centre.

use glam::{Vec2, Vec3, Vec4};

use super::Address;

gpu_constants! {
    /// Stands for no index.
    NONE = u32::MAX;
    /// The most instances in a cell.
    CELL_SIZE = 32;
    /// The children of a tree node.
    TREE_WIDTH = 32;
    /// The most layers over one level's groups, the leaves included.
    TREE_LAYERS = 5;

    /// [`Instance::flags`]: the transform turns the mesh inside out.
    INSTANCE_MIRRORED = 1;
    /// [`Instance::flags`]: the transform cannot be inverted well, so normal cones say nothing.
    INSTANCE_WITHOUT_CONES = 2;
    /// [`Instance::flags`]: skinned or morphed, so the posed mesh's bounds stand for those of its parts.
    INSTANCE_DEFORMED = 4;
    /// [`Instance::flags`]: one material replaces all its mesh's.
    INSTANCE_OVERRIDDEN = 8;
    /// [`Instance::flags`]: where three bits hold that material's raster class.
    INSTANCE_CLASS_SHIFT = 4;
    /// [`Instance::flags`]: where the low bits of the stamp of the frame that last moved it start.
    INSTANCE_STAMP_SHIFT = 7;

    /// A cluster has normals.
    ATTRIBUTE_NORMAL = 1;
    /// A cluster has the first set of texture coordinates.
    ATTRIBUTE_UV0 = 2;
    /// A cluster has the second.
    ATTRIBUTE_UV1 = 4;
    /// A cluster has tangents.
    ATTRIBUTE_TANGENT = 8;
    /// A cluster has colours.
    ATTRIBUTE_COLOR = 16;
    /// A cluster has four joints a vertex.
    ATTRIBUTE_SKIN0 = 32;
    /// A cluster has four more.
    ATTRIBUTE_SKIN1 = 64;
    /// A cluster has morph targets.
    ATTRIBUTE_MORPH = 128;

    /// [`Material::flags`]: no lighting.
    MATERIAL_UNLIT = 1;
    /// [`Material::flags`]: the specular-glossiness model.
    MATERIAL_GLOSSINESS = 2;
    /// [`Material::flags`]: alpha is coverage.
    MATERIAL_BLEND = 4;

    /// An index of [`Material::textures`].
    SLOT_BASE_COLOR = 0;
    /// An index of [`Material::textures`].
    SLOT_METALLIC_ROUGHNESS = 1;
    /// An index of [`Material::textures`].
    SLOT_NORMAL = 2;
    /// An index of [`Material::textures`].
    SLOT_OCCLUSION = 3;
    /// An index of [`Material::textures`].
    SLOT_EMISSIVE = 4;
    /// An index of [`Material::textures`].
    SLOT_SPECULAR = 5;
    /// An index of [`Material::textures`].
    SLOT_SPECULAR_COLOR = 6;
    /// An index of [`Material::textures`].
    SLOT_CLEARCOAT = 7;
    /// An index of [`Material::textures`].
    SLOT_CLEARCOAT_ROUGHNESS = 8;
    /// An index of [`Material::textures`].
    SLOT_CLEARCOAT_NORMAL = 9;
    /// An index of [`Material::textures`].
    SLOT_TRANSMISSION = 10;
    /// The length of [`Material::textures`].
    SLOT_COUNT = 11;
}

gpu_structs! {
    /// A box round neighbouring instances, aligned with the world's axes.
    struct Cell {
        /// Its centre, rounded.
        center: Vec3,
        /// The stamp of the frame in which one of its instances last moved.
        stamp: u32,
        /// What rounding left of the centre.
        center_low: Vec3,
        /// How many of its instances can be seen at all.
        count: u32,
        /// Half its size.
        half_size: Vec3,
        /// Unused.
        padding: u32,
    }

    /// What an instance shows, and how.
    struct Part {
        /// Its mesh. A deformed instance has a record of its own.
        mesh: u32,
        /// The material that its clusters' count from, or the one that replaces them.
        material: u32,
        /// The bits of [`Instance::flags`] that describe an override.
        flags: u32,
        /// The index of the handle of the instance that it is part of.
        owner: u32,
        /// Multiplies the base colour.
        color: Vec4,
    }

    /// A new transform for an instance. All that follows from it is worked out on the GPU.
    struct Move {
        /// As in [`Instance`]. All zeros hide the instance.
        rows: [Vec4; 3],
        /// As in [`Instance`].
        translation_low: Vec3,
        /// The instance.
        instance: u32,
    }

    /// A part at a place.
    struct Instance {
        /// The rows of the matrix from object space to the world, with the translation rounded.
        rows: [Vec4; 3],
        /// What rounding left of the translation.
        translation_low: Vec3,
        /// The most that the matrix lengthens any vector. Zero if the instance cannot be seen.
        stretch: f32,
        /// The most world units that one unit of the mesh's grid becomes.
        grid_stretch: f32,
        /// Its part's mesh.
        mesh: u32,
        /// The node of its mesh's first group.
        first_group: u32,
        /// `INSTANCE_` bits.
        flags: u32,
    }

    /// A mesh, or one pose of a mesh.
    struct Mesh {
        /// Contains it.
        sphere: Vec4,
        /// Contains the `lod_sphere` of each of its groups.
        lod_sphere: Vec4,
        /// The centre of a box that contains it.
        center: Vec3,
        /// Its coarsest level.
        first_level: u32,
        /// Half that box's size.
        half_size: Vec3,
        /// How many levels it has.
        level_count: u32,
        /// The node of its first root group.
        first_root: u32,
        /// The node after its last group.
        end_group: u32,
        /// Where its joint matrices start, or [`NONE`].
        first_joint: u32,
        /// Where its morph weights start.
        first_weight: u32,
        /// How many morph targets it has.
        weight_count: u32,
        /// The most that its pose lengthens a step of its grid.
        pose_stretch: f32,
        /// The bits of [`Instance::flags`] that its pose sets.
        pose_flags: u32,
        /// The node of its first group.
        first_group: u32,
    }

    /// The top of the tree over one level's groups.
    struct Level {
        /// The greatest error of its groups.
        error: f32,
        /// The least error of the groups they were simplified from.
        finest_error: f32,
        /// The greatest error in this and all finer levels.
        remaining_error: f32,
        /// The first node of the top layer.
        first: u32,
        /// The size of the top layer.
        count: u32,
        /// The number of layers below the top one.
        height: u32,
        /// The node of its first group.
        first_group: u32,
        /// Unused.
        padding: u32,
    }

    /// A group of clusters, or a node above some.
    struct Node {
        /// Contains its triangles.
        sphere: Vec4,
        /// Where its error is measured from.
        lod_sphere: Vec4,
        /// The greatest error of its groups.
        error: f32,
        /// The least error of the groups they were simplified from.
        finest_error: f32,
        /// A node's first child, or a group's page.
        first: u32,
        /// How many children or clusters it has, in the low byte. Above it, a group's offset in its page, in units
        /// of 16 bytes.
        count_and_offset: u32,
    }

    /// Where a page is in the geometry pool.
    struct Page {
        /// Its first word, or zero while it is not resident.
        address: Address,
    }

    /// Moves the vertices of one joint from a mesh's grid to object space.
    struct Joint {
        /// The rows of the matrix.
        rows: [Vec4; 3],
    }

    /// A surface's factors. See the file's material for their meaning.
    struct Material {
        /// Colour and alpha.
        base_color: Vec4,
        /// Radiance.
        emissive: Vec3,
        /// `MATERIAL_` bits.
        flags: u32,
        /// A dielectric's reflectance head-on, or the specular colour of the specular-glossiness model.
        reflectance: Vec3,
        /// The strength of a dielectric's reflection.
        specular: f32,
        /// 0 to 1.
        metallic: f32,
        /// Perceptual.
        roughness: f32,
        /// Scales the normal map.
        normal_scale: f32,
        /// Scales the occlusion map.
        occlusion_strength: f32,
        /// The clear layer's strength.
        clearcoat: f32,
        /// The clear layer's roughness.
        clearcoat_roughness: f32,
        /// Scales the clear layer's normal map.
        clearcoat_normal_scale: f32,
        /// 0 to 1.
        transmission: f32,
        /// The least alpha that is drawn.
        alpha_cutoff: f32,
        /// For each slot, a [`TextureUse`] or [`NONE`].
        textures: [u32; SLOT_COUNT as usize],
    }

    /// How a material reads one texture.
    struct TextureUse {
        /// The columns of the transform of its coordinates.
        transform: [Vec2; 3],
        /// Indexes the bindless textures.
        descriptor: u32,
        /// 0 or 1.
        uv_set: u32,
    }

    /// Where a scene's arrays are.
    struct SceneTables {
        /// [`Cell`]s.
        cells: Address,
        /// The instances of each cell in turn.
        members: Address,
        /// The cell of each instance.
        homes: Address,
        /// [`Part`]s, one for each instance.
        parts: Address,
        /// [`Instance`]s.
        instances: Address,
        /// Where each instance was before it last moved.
        previous_instances: Address,
        /// [`Mesh`]es.
        meshes: Address,
        /// [`Level`]s.
        levels: Address,
        /// [`Node`]s: for each asset, all its groups in the file's order, then the nodes above them.
        nodes: Address,
        /// At the node of each mesh's first group, the greatest error of its groups that are not resident.
        missing_errors: Address,
        /// [`Page`]s.
        pages: Address,
        /// [`Joint`]s.
        joints: Address,
        /// Morph weights.
        weights: Address,
        /// [`Material`]s.
        materials: Address,
        /// [`TextureUse`]s.
        texture_uses: Address,
        /// For each page, how badly the camera needs it; then the same for the shadow views.
        page_wants: [Address; 2],
        /// For each bindless texture, the most texels that it would have needed across.
        texture_wants: Address,
        /// How many cells there are.
        cell_count: u32,
        /// How many instances there are.
        instance_count: u32,
    }
}
