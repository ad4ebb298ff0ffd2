//! Files in version 1 of the format, which every release must open whole and draw as the first did.
//!
//! Never replace a `.mlet` file here: add another. To make one, add its scene and run these tests. They leave what
//! today's code makes of each scene, and each picture as it is drawn now, in `target/tmp/format_1`.

mod scenes;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use bytemuck::cast_slice;
use image::RgbImage;
use meshlet_format::cluster::Cluster;
use meshlet_format::material::RasterClass;
use meshlet_format::scene::Scene as Objects;
use meshlet_format::{Contents, Reader};
use meshlet_render::glam::DAffine3;
use meshlet_render::{Playback, Scene, Settings, Show};

use crate::support::rig::{Rig, with_rig};
use crate::support::views::plain;
use crate::support::world::World;

const SIZE: [u32; 2] = [128, 96];
/// How far a channel may be from the kept picture's, in steps of 255.
const LEVELS: u8 = 3;
/// The share of pixels that may instead be between their neighbours there, as drivers snap edges differently.
const EDGE_SHARE: f32 = 0.006;

struct Kept {
    name: &'static str,
    scene: fn() -> World,
    /// Of its geometry, by [`digest`].
    digest: u32,
    /// The pixels that may be unlike even their neighbours, where snapping chooses among facets smaller than they are.
    strays: usize,
    /// The accepted error and the time in its first animation, for each row of its picture.
    views: &'static [(f32, Option<f32>)],
}

const KEPT: [Kept; 3] = [
    Kept { name: "levels", scene: scenes::levels, digest: 0x64d4_e84a, strays: 20, views: &[(0.0, None), (1e6, None)] },
    Kept { name: "materials", scene: scenes::materials, digest: 0xa35e_34b4, strays: 0, views: &[(0.0, None)] },
    Kept {
        name: "motion",
        scene: scenes::motion,
        digest: 0x03d7_7ce0,
        strays: 0,
        views: &[(0.0, None), (0.0, Some(1.0))],
    },
];

impl Kept {
    fn path(&self, extension: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gpu/format_1").join(self.name).with_extension(extension)
    }

    fn scratch_path(&self, extension: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("format_1");
        std::fs::create_dir_all(&folder).unwrap();
        folder.join(self.name).with_extension(extension)
    }

    fn file(&self) -> Cursor<Vec<u8>> {
        Cursor::new(std::fs::read(self.path("mlet")).unwrap())
    }

    fn open(&self) -> Reader<Cursor<Vec<u8>>> {
        Reader::open(self.file()).unwrap()
    }
}

fn clusters(reader: &mut Reader<Cursor<Vec<u8>>>) -> Vec<Cluster> {
    let contents = reader.contents().clone();
    let decode = |page| contents.decode_clusters(&reader.read_page(page).unwrap()).unwrap();
    (0..contents.pages.len() as u32).flat_map(decode).flat_map(|group| group.clusters).collect()
}

/// A hash of what the meshes, groups and clusters mean, apart from where anything is kept.
fn digest(contents: &Contents, clusters: &[Cluster]) -> u32 {
    let mut words: Vec<u32> = Vec::new();
    for mesh in &contents.meshes {
        words.extend([mesh.grid.exponent as u32, mesh.groups.end, mesh.max_vertices, mesh.max_triangles]);
        words.extend(mesh.grid.origin.as_uvec3().to_array());
        words.extend([mesh.source_triangles as u32, mesh.stalled.into()]);
        words.extend(cast_slice::<_, u32>(&[mesh.min, mesh.max]));
        words.extend(cast_slice::<_, u32>(&[&[mesh.bounds], &mesh.joint_bounds[..]].concat()));
        words.extend(cast_slice::<_, u32>(&mesh.target_reach));
    }
    for group in &contents.groups {
        words.extend(cast_slice::<_, u32>(&[group.bounds, group.lod_bounds]));
        words.extend([group.error.to_bits(), group.finest_error.to_bits(), group.level]);
    }
    for cluster in clusters {
        words.extend(cast_slice::<_, u32>(&[cluster.bounds]));
        words.extend([bytemuck::cast(cluster.cone), cluster.finer_group.unwrap_or(u32::MAX), cluster.attributes]);
        words.extend(cluster.ranges.iter().flat_map(|it| [it.last_triangle.into(), it.flat.into(), it.material]));
        words.extend(cluster.triangles.as_flattened().iter().map(|&vertex| u32::from(vertex)));
        words.extend(cast_slice::<_, u32>(&cluster.positions));
        for stream in &cluster.streams {
            words.extend(stream.values.iter().chain(&[stream.exponent.into()]).map(|&value| value as u32));
        }
    }
    words.into_iter().fold(0, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b1))
}

#[test]
fn each_verifies_and_holds_exactly_what_it_was_made_from() {
    let worlds = KEPT.each_ref().map(|kept| (kept.scene)());
    for (kept, world) in KEPT.iter().zip(&worlds) {
        std::fs::write(kept.scratch_path("mlet"), world.file()).unwrap();
    }
    let mut digests = Vec::new();
    for (kept, World { source, .. }) in KEPT.iter().zip(worlds) {
        let mut reader = kept.open();
        reader.verify().unwrap();
        let contents = reader.contents().clone();
        assert_eq!(contents.scene, source.scene);
        assert!(contents.meshes.iter().map(|mesh| &mesh.name).eq(source.meshes.iter().map(|mesh| &mesh.name)));
        assert!(contents.images.iter().eq(source.images.iter().map(|image| &image.info)));
        for (index, image) in (0..).zip(source.images) {
            assert!((0..).zip(image.levels).all(|(level, it)| reader.read_image_level(index, level).unwrap() == it));
        }
        digests.push(digest(&contents, &clusters(&mut reader)));
    }
    assert_eq!(digests, KEPT.map(|kept| kept.digest));
}

#[test]
fn together_they_have_every_section_and_every_alternative() {
    let mut readers = KEPT.each_ref().map(Kept::open);
    let clusters: Vec<_> = readers.iter_mut().flat_map(clusters).collect();
    let tables = readers.each_ref().map(|reader| reader.contents().clone());
    let sections = tables.each_ref().map(|contents| {
        let Contents { scene, meshes, groups, pages, images } = &**contents;
        let Objects { nodes, materials, cameras, lights, skins, deformations, animations } = scene;
        let objects = [nodes.len(), materials.len(), cameras.len(), lights.len(), skins.len(), deformations.len()];
        [&objects[..], &[animations.len(), meshes.len(), groups.len(), pages.len(), images.len()]].concat()
    });
    assert!((0..sections[0].len()).all(|section| sections.iter().any(|lengths| lengths[section] > 0)));

    let text = format!("{tables:?}");
    for (field, values) in [
        ("parent", "None Some"),
        ("mesh", "None Some"),
        ("transform", "Parts Matrix"),
        ("alpha", "Opaque Mask Blend"),
        ("unlit", "false true"),
        ("specular_glossiness", "false true"),
        ("slot", "BaseColor MetallicRoughness Normal Occlusion Emissive Specular, SpecularColor Transmission"),
        ("slot", "Clearcoat, ClearcoatRoughness ClearcoatNormal"),
        ("magnify", "Nearest Linear"),
        ("minify", "Nearest Linear"),
        ("mipmaps", "Off Nearest Linear"),
        ("wrap", "[Repeat [Mirror"),
        ("uv_set", "0 1"),
        ("projection", "Perspective Orthographic"),
        ("kind", "Directional Point Spot"),
        ("range", "None Some"),
        ("skin", "None Some"),
        ("property", "Translation Rotation Scale Weights"),
        ("interpolation", "Step Linear CubicSpline"),
        ("encoding", "Rgba8 Bc7"),
        ("srgb", "false true"),
        ("level", "0 1 2"),
        ("parents", "[] [0] [1]"),
    ] {
        values.split(' ').for_each(|value| assert!(text.contains(&format!("{field}: {value}")), "no {field} {value}"));
    }
    assert!(text.contains("Clamp]"));

    assert_eq!(clusters.iter().fold(0, |all, it| all | it.attributes), 255);
    assert_eq!(clusters.iter().fold(0, |all, it| all | 1 << it.class.index()), (1 << RasterClass::COUNT) - 1);
    assert!(clusters.iter().any(|it| it.attributes == 0));
    assert!(clusters.iter().any(|it| it.ranges.iter().any(|it| it.flat) && it.ranges.iter().any(|it| !it.flat)));

    // A level that is stored without compression is in the file as it is.
    let (file, reader) = (KEPT[1].file().into_inner(), &mut readers[1]);
    let [largest, smallest] = [0, 4].map(|level| reader.read_image_level(0, level).unwrap());
    assert_eq!([largest, smallest].map(|level| file.windows(level.len()).any(|run| run == level)), [false, true]);
}

/// A row for each view, and in it the base colours, the normals and the lit scene.
fn draw(rig: &mut Rig, kept: &Kept) -> RgbImage {
    // With every file loaded each time, the driver compiles one set of pipelines for all.
    let mut scene = Scene::new(&rig.device).unwrap();
    let assets = KEPT.each_ref().map(|other| (other.name, scene.load_asset(other.file()).unwrap()));
    let (_, asset) = assets.into_iter().find(|(name, _)| *name == kept.name).unwrap();
    let instance = scene.add_instance(asset, DAffine3::IDENTITY).unwrap();
    scene.update().unwrap();
    let camera = scene.cameras()[0];
    rig.offscreen.renderer.set_scene(scene).unwrap();

    let mut sheet = RgbImage::new(3 * SIZE[0], kept.views.len() as u32 * SIZE[1]);
    for (row, &(lod_error, seconds)) in (0..).zip(kept.views) {
        let playback = seconds.map(|seconds| Playback { animation: 0, seconds });
        rig.offscreen.renderer.scene_mut().set_animation(instance, playback).unwrap();
        for (column, show) in (0..).zip([Show::BaseColor, Show::Normal, Show::Shaded]) {
            let picture = rig.picture(&camera, &Settings { show, lod_error, default_sun: false, ..plain(SIZE) });
            for (index, pixel) in (0..).zip(picture.pixels) {
                let (x, y) = (column * SIZE[0] + index % SIZE[0], row * SIZE[1] + index / SIZE[0]);
                sheet[(x, y)].0 = pixel.as_u8vec3().into();
            }
        }
    }
    sheet
}

/// The pixels that are not as kept, and those of them that are not between the kept pixels around them either.
fn differences(drawn: &RgbImage, kept: &RgbImage) -> [usize; 2] {
    let is_outside = |x: u32, y: u32, reach: u32| {
        let span = |at: u32, side: u32| at.saturating_sub(reach)..side.min(at + reach + 1);
        let around = span(y, kept.height()).flat_map(|y| span(x, kept.width()).map(move |x| kept[(x, y)]));
        (0..3).any(|channel| {
            let (value, values) = (drawn[(x, y)][channel], around.clone().map(|pixel| pixel[channel]));
            values.clone().all(|it| it < value.saturating_sub(LEVELS))
                || values.clone().all(|it| it > value.saturating_add(LEVELS))
        })
    };
    [0, 1].map(|reach| drawn.enumerate_pixels().filter(|&(x, y, _)| is_outside(x, y, reach)).count())
}

#[test]
fn each_draws_as_its_kept_picture() {
    let mut pictures = None;
    // The device as it is, since the other tests hold the rest to that.
    with_rig(&World::default(), |rig| {
        rig.surround_evenly(0.25);
        pictures.get_or_insert_with(|| KEPT.each_ref().map(|kept| draw(rig, kept)));
    });
    let pictures = pictures.unwrap();
    KEPT.iter().zip(&pictures).for_each(|(kept, drawn)| drawn.save(kept.scratch_path("png")).unwrap());
    for (kept, drawn) in KEPT.iter().zip(pictures) {
        let reference = image::open(kept.path("png")).unwrap().into_rgb8();
        assert_eq!(drawn.dimensions(), reference.dimensions());
        let [moved, wrong] = differences(&drawn, &reference);
        let allowed = (EDGE_SHARE * drawn.pixels().len() as f32) as usize;
        println!("{}: {moved} pixels differ, of {allowed} that may, and {wrong} of them not by an edge", kept.name);
        assert!(moved <= allowed && wrong <= kept.strays, "see {}", kept.scratch_path("png").display());
    }
}
