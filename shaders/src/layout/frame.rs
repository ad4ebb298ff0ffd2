//! What changes from frame to frame.

use glam::{UVec2, Vec2, Vec3};

use super::{Address, Round, SceneTables};

gpu_constants! {
    /// The most levels in the depth pyramid. A texel of level `n` covers `2^n` pixels a side, from level 1.
    PYRAMID_LEVELS = 16;
    /// The last level that one workgroup makes alone.
    PYRAMID_GROUP_LEVEL = 6;
    /// The width of a workgroup that has one lane a pixel.
    PIXEL_GROUP_WIDTH = 16;
    /// Its height.
    PIXEL_GROUP_HEIGHT = 8;
    /// The side of the tiles that lights are binned in.
    LIGHT_TILE = 16;
    /// The most lights.
    MAX_LIGHTS = 16384;
    /// The side of the pixels that one workgroup finds the depth range of.
    RANGE_TILE = 128;
    /// The lanes of a clearing workgroup.
    CLEAR_GROUP = 256;

    /// [`Variant::show`]: the lit picture.
    SHOW_SHADED = 0;
    /// [`Variant::show`]: base colours.
    SHOW_BASE_COLOR = 1;
    /// [`Variant::show`]: shading normals.
    SHOW_NORMAL = 2;
    /// [`Variant::show`]: a colour for each cluster.
    SHOW_CLUSTERS = 3;
    /// [`Variant::show`]: a colour for each triangle.
    SHOW_TRIANGLES = 4;
    /// [`Variant::show`]: a colour for each level of detail.
    SHOW_LOD = 5;
    /// [`Variant::show`]: plain surfaces, for bounding spheres to be drawn over.
    SHOW_SPHERES = 6;
    /// [`Variant::show`]: how often each pixel was covered.
    SHOW_OVERDRAW = 7;
    /// [`Variant::show`]: which rasterizer drew each cluster.
    SHOW_RASTERIZER = 8;
    /// [`Variant::show`]: a level of the depth pyramid.
    SHOW_PYRAMID = 9;
    /// [`Variant::show`]: the sun's cascades.
    SHOW_CASCADES = 10;
    /// [`Variant::show`]: what the observed camera makes of each cluster.
    SHOW_FATES = 11;

    /// [`Frame::culling`]: bounds are tested against the frustum.
    CULL_FRUSTUM = 1;
    /// [`Frame::culling`]: normal cones are tested.
    CULL_CONES = 2;
    /// [`Frame::culling`]: the hardware gets only triangles that may cover a pixel.
    CULL_TRIANGLES = 4;
    /// [`Frame::observed_culling`]: occlusion is tested.
    CULL_HIDDEN = 8;

    /// [`Variant::user_stage`]: writes the surfaces that the user's shader will change.
    USER_BEFORE = 1;
    /// [`Variant::user_stage`]: lights the changed surfaces.
    USER_AFTER = 2;
    /// The lanes of a workgroup of the user's shader.
    USER_GROUP = 64;

    /// The environment's texture that is seen behind the scene.
    ENVIRONMENT_BACKGROUND = 0;
    /// The environment as mirrored by rougher and rougher surfaces, one for each mip level.
    ENVIRONMENT_REFLECTION = 1;
    /// The environment as a white matte surface shows it.
    ENVIRONMENT_DIFFUSE = 2;
    /// The share of light that a specular lobe returns, by view angle and roughness.
    ENVIRONMENT_ALBEDO = 3;
    /// The number of those textures.
    ENVIRONMENT_TEXTURES = 4;
    /// The mip levels of [`ENVIRONMENT_REFLECTION`].
    REFLECTION_LEVELS = 5;
    /// The side of [`ENVIRONMENT_ALBEDO`].
    ALBEDO_SIZE = 32;
}

gpu_structs! {
    /// A camera, or one face of a light. View space has X to the right, Y down and Z forward.
    struct View {
        /// View space's X in the world.
        right: Vec3,
        /// The distance to the near plane.
        near: f32,
        /// View space's Y in the world.
        down: Vec3,
        /// How far it sees: along the axis if orthographic, else in any direction.
        far: f32,
        /// View space's Z in the world.
        forward: Vec3,
        /// Whether its rays are parallel.
        orthographic: u32,
        /// The eye, rounded.
        eye: Vec3,
        /// The pixels that one unit spans at a distance of one.
        focal: f32,
        /// What rounding left of the eye.
        eye_low: Vec3,
        /// `focal` over the error in pixels that is accepted.
        lod_focal: f32,
        /// From view space to clip space.
        scale: Vec2,
        /// Added to normalized device coordinates.
        offset: Vec2,
        /// The lengths of the side planes' normals.
        plane_scale: Vec2,
        /// In pixels.
        size: Vec2,
        /// An orthographic view's depth is this times the distance that is left to `far`.
        depth_scale: f32,
        /// Where a shadow view's texels start in the atlas.
        first_texel: u32,
        /// The part of `offset` that is anti-aliasing's.
        jitter: Vec2,
    }

    /// A punctual light.
    struct Light {
        /// Where it is, rounded.
        position: Vec3,
        /// Where it has faded to nothing; zero for a directional light.
        range: f32,
        /// What rounding left of the position.
        position_low: Vec3,
        /// The radius of a sphere that holds all it lights.
        sphere_radius: f32,
        /// The way it shines.
        direction: Vec3,
        /// How far along the direction that sphere's centre is.
        sphere_offset: f32,
        /// Colour times intensity.
        intensity: Vec3,
        /// Unused.
        padding: u32,
        /// With `cone_offset`, turns the cosine from the axis into a spot's fading.
        cone_scale: f32,
        /// See `cone_scale`.
        cone_offset: f32,
        /// Its first shadow view.
        first_view: u32,
        /// Its cascades, its one view, or the six faces of its cube; zero without shadows.
        view_count: u32,
    }

    /// What a user's shader gets and changes.
    struct UserSurface {
        /// In the world. Changing it has no effect.
        position: Vec3,
        /// The index of the instance's handle, or `NONE` where there is no surface. Changing it has no effect.
        instance: u32,
        /// The shading normal, in the world.
        normal: Vec3,
        /// Perceptual.
        roughness: f32,
        /// Linear.
        base_color: Vec3,
        /// The coverage of a blended surface.
        alpha: f32,
        /// Radiance.
        emissive: Vec3,
        /// 0 to 1.
        metallic: f32,
        /// The first set of texture coordinates. Changing it has no effect.
        uv0: Vec2,
        /// The second.
        uv1: Vec2,
        /// The share of the environment's light that arrives.
        occlusion: f32,
        /// Seconds.
        time: f32,
        /// The pixel's centre.
        pixel: Vec2,
    }

    /// The uniform buffer.
    struct Frame {
        /// The camera.
        camera: View,
        /// The camera that the early phase's depth pyramid was made for. For an observer, the camera that it looks at.
        previous_camera: View,
        /// The scene.
        scene: SceneTables,
        /// The camera's queues, and the shadow views'.
        rounds: [Round; 2],
        /// For each pixel, its id and then its depth.
        visibility: Address,
        /// For each phase, the depth pyramid that it reads. The late one is made in this frame.
        pyramids: [Address; 2],
        /// For each pixel, its first blended fragment.
        fragment_heads: Address,
        /// For each pixel that has any, the depth of its farthest blended fragment.
        farthest_fragments: Address,
        /// The blended fragments.
        fragments: Address,
        /// For each pixel, this frame's colour before anti-aliasing.
        colors: Address,
        /// For each pixel, the anti-aliased colour of the previous frame, and of this one.
        history: [Address; 2],
        /// Where distances along the camera's axis are written on request.
        distances: Address,
        /// The [`Light`]s.
        lights: Address,
        /// For each tile, the lights that reach it.
        light_bins: Address,
        /// The [`View`]s of all lights.
        shadow_views: Address,
        /// The shadow views that this frame draws, as pairs of a first view and a count.
        shadow_batches: Address,
        /// The depths of all shadow views.
        shadow_atlas: Address,
        /// The size of the largest shadow view that this frame draws.
        shadow_viewport: Vec2,
        /// [`UserSurface`]s: one for each pixel of a band, then one for each blended fragment.
        user_surfaces: Address,
        /// With a host's target, its depth is `(x * distance + y) / (z * distance + w)`.
        host_depth: [f32; 4],
        /// For each pixel, how often it has been covered.
        overdraw: Address,
        /// The pixel that is picked.
        pick: UVec2,
        /// The picture's size.
        size: UVec2,
        /// Where each level of a pyramid starts. The last entry is where the pyramid ends.
        pyramid_offsets: [u32; PYRAMID_LEVELS as usize + 1],
        /// For each phase, whether it tests occlusion.
        occlusion: [u32; 2],
        /// `CULL_` bits.
        culling: u32,
        /// For an observer, those of the camera that it looks at.
        observed_culling: u32,
        /// Whether the counters are kept.
        counting: u32,
        /// A number that no recent frame had, and never zero.
        stamp: u32,
        /// Clusters whose edges are all shorter than this many pixels go to the compute rasterizer.
        software_edge: f32,
        /// The positions within a pixel, along one axis, that the hardware snaps to. At most 256.
        subpixels: f32,
        /// The room for one band's blended fragments.
        fragment_capacity: u32,
        /// The rows of a band: a multiple of [`LIGHT_TILE`].
        band_rows: u32,
        /// How many lights there are.
        light_count: u32,
        /// Scales the environment's radiance.
        environment_scale: f32,
        /// Scales radiance before tone mapping.
        exposure: f32,
        /// This frame's share of the anti-aliased colour.
        sample_weight: f32,
        /// Whether the history is of another picture, and must be reprojected and clamped.
        history_moved: u32,
        /// Whether the environment is seen behind the scene.
        shows_sky: u32,
        /// Whether radiance is tone-mapped.
        tone_maps: u32,
        /// Whether the host's target takes sRGB-encoded values.
        host_encodes: u32,
        /// The seconds that a user's shader is told.
        time: f32,
        /// Whether the host's target is mirrored.
        host_mirrors: u32,
        /// The column of the picture at which this view starts.
        picture_offset: u32,
        /// The level of the pyramid that is shown.
        pyramid_level: u32,
    }
}

gpu_specialization! {
    /// The specialization constants. Each is a number, or 1 for yes.
    struct Variant {
        /// The views are shadow views.
        shadow_round,
        /// The scene has skinned or morphed instances.
        deformation,
        /// The visibility buffer is a pair of attachments.
        attachments,
        /// A task shader tests the hardware's clusters.
        task_path,
        /// The hardware's clusters go through a list of triangles.
        indirect_path,
        /// The coverage of the triangles being drawn.
        coverage,
        /// Some material has a texture.
        textured,
        /// Some material has a clear coat.
        coated,
        /// Some material is blended.
        blending,
        /// A pixel looks only at the lights of its tile.
        binned_lights,
        /// Lights have shadows.
        shadowed,
        /// Colours go on to another pass, and not straight to the picture.
        keeps_colors,
        /// Some geometry or texture is streamed.
        streaming,
        /// The part that shading plays for a user's shader: a `USER_` constant.
        user_stage,
        /// The cut is chosen for the previous camera, which an observer looks at.
        observing,
        /// Fragments are counted by pixel.
        overdraw,
        /// What the picture shows: a `SHOW_` constant.
        show,
    }
}
