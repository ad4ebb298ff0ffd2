//! Files with valid checksums and wrong contents.

use meshlet_format::cluster::{Cluster, Stream, attribute};
use meshlet_format::geometry::{Group, Mesh};
use meshlet_format::glam::Vec3;
use meshlet_format::material::{Coverage, Material};
use meshlet_format::scene::*;
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_format::{Contents, Error, Extent, PageInfo};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::gpu_layout::unpack_page;
use crate::parts::{HEADER_BYTES, Parts};
use crate::sample::{JOINTS, Sample, open, verify};

/// Follows every index as a renderer would. Panics if the reader let a bad one through.
fn load(file: &[u8]) -> Result<(), Error> {
    let mut reader = open(file)?;
    let contents = reader.contents().clone();
    assert_eq!(reader.summary().file_bytes, file.len() as u64);
    use_scene(&contents);
    for page in 0..contents.pages.len() as u32 {
        for group in unpack_page(&contents, &reader.read_page(page)?)? {
            group.clusters.iter().for_each(|cluster| use_cluster(&contents, group.index, cluster));
        }
    }
    for (image, info) in (0..).zip(&contents.images) {
        for level in 0..info.level_count() {
            assert_eq!(reader.read_image_level(image, level)?.len() as u64, info.level_bytes(level));
        }
    }
    Ok(())
}

fn use_scene(contents: &Contents) {
    let scene = &contents.scene;
    let world = scene.world_transforms();
    let mut nodes = (scene.cameras.iter().map(|camera| camera.node))
        .chain(scene.lights.iter().map(|light| light.node))
        .chain(scene.skins.iter().flat_map(|skin| skin.joints.clone()))
        .chain(scene.animations.iter().flat_map(|animation| &animation.channels).map(|channel| channel.node));
    assert!(nodes.all(|node| (node as usize) < world.len()));
    assert!(scene.nodes.iter().filter_map(|node| node.mesh).all(|mesh| (mesh as usize) < contents.meshes.len()));
    let mut textures = scene.materials.iter().flat_map(|material| &material.textures);
    assert!(textures.all(|texture| (texture.image as usize) < contents.images.len()));
    for deformation in &scene.deformations {
        let mesh = &contents.meshes[scene.nodes[deformation.node as usize].mesh.unwrap() as usize];
        assert_eq!(deformation.weights.len(), mesh.target_reach.len());
        assert!(deformation.skin.is_none_or(|skin| scene.skins[skin as usize].joints.len() >= mesh.joint_bounds.len()));
    }
}

fn use_cluster(contents: &Contents, group: u32, cluster: &Cluster) {
    let mesh = &contents.meshes[contents.mesh_of(group)];
    let level = contents.groups[group as usize].level;
    assert!(cluster.positions.len() <= mesh.max_vertices as usize);
    assert!(cluster.triangles.len() <= mesh.max_triangles as usize);
    assert!(cluster.triangles.as_flattened().iter().all(|&vertex| usize::from(vertex) < cluster.positions.len()));
    assert!(cluster.finer_group.is_none_or(|finer| contents.groups_of(mesh)[finer as usize].level < level));
    assert_eq!(usize::from(cluster.ranges.last().unwrap().last_triangle), cluster.triangles.len() - 1);
    for range in &cluster.ranges {
        assert_eq!(contents.scene.materials[range.material as usize].raster_class(), cluster.class);
    }
    for joints in [attribute::SKIN0, attribute::SKIN1].into_iter().filter_map(|bit| cluster.streams_of(bit).first()) {
        assert!(joints.values.iter().all(|&joint| (joint as usize) < mesh.joint_bounds.len()));
    }
}

fn mutate(rng: &mut SmallRng, bytes: &mut [u8]) {
    let start = rng.random_range(0..bytes.len());
    let end = bytes.len().min(start + rng.random_range(1..12));
    match rng.random_range(0..6) {
        0 => bytes[start..end].fill(0),
        1 => bytes[start..end].fill(255),
        2 => rng.fill(&mut bytes[start..end]),
        3 => bytes[start] = bytes[start].wrapping_add(1),
        _ => bytes[start] ^= 1 << rng.random_range(0..8),
    }
}

#[test]
fn mutated_files_are_refused_or_safe() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..20 {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let original = Parts::of(&Sample::new(seed, &[2, 0, 1], [6, 6, 6, 128][seed as usize % 4]).write()).unwrap();
        for _ in 0..500 {
            let mut parts = original.clone();
            if rng.random() {
                mutate(rng, &mut parts.data[HEADER_BYTES..]);
                parts.repair_data();
            } else {
                let section = rng.random_range(0..parts.sections.len());
                mutate(rng, &mut parts.sections[section].bytes);
            }
            let file = parts.join();
            let verified = verify(&file);
            match load(&file) {
                Ok(()) => accepted += 1,
                Err(Error::Invalid(_) | Error::Checksum(_)) if verified.is_err() => refused += 1,
                Err(error) => panic!("seed {seed}: loading gave {error}, and verifying {verified:?}"),
            }
        }
    }
    assert!(accepted > 1000 && refused > 1000, "{accepted} accepted, {refused} refused");
}

#[track_caller]
fn assert_invalid<T>(result: Result<T, Error>, fault: &str) {
    match result {
        Err(Error::Invalid(message)) => assert!(message.contains(fault), "{message:?} does not say {fault:?}"),
        Err(other) => panic!("expected {fault:?}, but: {other}"),
        Ok(_) => panic!("expected {fault:?}"),
    }
}

/// A valid file with the first entry of one table changed.
fn with_entry<T: serde::Serialize + serde::de::DeserializeOwned>(
    tag: &[u8; 4],
    change: impl FnOnce(&mut T),
) -> Vec<u8> {
    let mut parts = Parts::of(&Sample::small(1).write()).unwrap();
    parts.edit::<T>(tag, |table| change(&mut table[0]));
    parts.join()
}

#[test]
fn bad_scene_tables_are_refused_on_opening() {
    let channel = |change: fn(&mut Vec<Channel>)| with_entry::<Animation>(b"ANIM", |it| change(&mut it.channels));
    let upside_down = Projection::Orthographic { half_height: -1.0, near: 0.0, far: 1.0 };
    for (file, fault) in [
        (with_entry::<Node>(b"NODE", |it| it.parent = Some(0)), "node 0: its parent"),
        (with_entry::<Node>(b"NODE", |it| it.mesh = Some(3)), "no mesh 3"),
        (with_entry::<Node>(b"NODE", |it| it.mesh = None), "its node has no mesh"),
        (with_entry::<Material>(b"MATL", |it| it.ior = f32::NAN), "not finite"),
        (with_entry::<Camera>(b"CAMR", |it| it.node = 2), "no node 2"),
        (with_entry::<Light>(b"LGHT", |it| it.color = Vec3::INFINITY), "not finite"),
        (with_entry::<Light>(b"LGHT", |it| it.intensity = -1.0), "negative"),
        (with_entry::<Light>(b"LGHT", |it| it.kind = LightKind::Spot { inner_angle: 0.0, outer_angle: 2.0 }), "angles"),
        (with_entry::<Camera>(b"CAMR", |it| it.projection = upside_down), "projection"),
        (with_entry::<Skin>(b"SKIN", |it| it.inverse_binds.clear()), "one matrix for each joint"),
        (with_entry::<Mesh>(b"MESH", |it| it.joint_bounds.push(it.bounds)), "its skin lacks joints"),
        (with_entry::<Deformation>(b"DEFM", |it| it.weights.push(0.0)), "one weight for each"),
        (with_entry::<ImageInfo>(b"IMAG", |it| it.width = 1 << 20), "its size is"),
        (with_entry::<ImageInfo>(b"IMAG", |it| it.width = 64), "mip levels do not match"),
        (channel(|it| it[0].node = 1), "is a matrix"),
        (channel(|it| it[0].times.reverse()), "out of order"),
        (channel(|it| it[1].node = 1), "no morph targets"),
        (channel(|it| it[1].interpolation = Interpolation::Step), "values do not match"),
    ] {
        assert_invalid(open(&file), fault);
    }
}

#[test]
fn bad_geometry_tables_are_refused_on_opening() {
    for (file, fault) in [
        (with_entry::<Mesh>(b"MESH", |it| it.groups.end = u32::MAX), "do not follow"),
        (with_entry::<Mesh>(b"MESH", |it| it.max_vertices = 129), "129 vertices"),
        (with_entry::<Mesh>(b"MESH", |it| it.grid.exponent = i32::MIN), "step is out of range"),
        (with_entry::<Group>(b"GRUP", |it| it.cluster_count = 33), "33 clusters"),
        (with_entry::<Group>(b"GRUP", |it| it.error = f32::NAN), "not above zero"),
        (with_entry::<Group>(b"GRUP", |it| it.error = 1e30), "not a root"),
        (with_entry::<Mesh>(b"MESH", |it| it.joint_bounds = vec![it.bounds; 65537]), "more than 65536 joints"),
        (with_entry::<Group>(b"GRUP", |it| it.level = 1), "order of their levels"),
        (with_entry::<Group>(b"GRUP", |it| it.page = 9), "another page"),
        (with_entry::<Group>(b"GRUP", |it| it.offset = u32::MAX - 3), "misplaced"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.words = 1 << 24), "more words than its bytes"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.parents.push(0)), "not earlier pages"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.groups.truncate(1)), "in no page"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.extent.length = u64::MAX), "overlap or leave a gap"),
        (with_entry::<(Extent, u32)>(b"MIPS", |it| it.0.offset -= 1), "overlap or leave a gap"),
    ] {
        assert_invalid(open(&file), fault);
    }
}

#[test]
fn an_image_that_its_stored_bytes_cannot_hold_is_refused_on_opening() {
    let mut uncompressed = Parts::of(&Sample::small(1).write()).unwrap();
    uncompressed.edit::<ImageInfo>(b"IMAG", |images| images[1].width = 9);
    assert_invalid(open(&uncompressed.join()), "level 0 of image 1 has the wrong length");

    let info = ImageInfo { name: String::new(), width: 2048, height: 2048, encoding: Encoding::Bc7, srgb: false };
    let levels = (0..info.level_count()).map(|level| vec![0; info.level_bytes(level) as usize]).collect();
    let mut blank = Parts::of(&with_change(|sample| sample.images[0] = Image { info, levels })).unwrap();
    load(&blank.join()).unwrap();
    blank.edit::<ImageInfo>(b"IMAG", |images| images[0].encoding = Encoding::Rgba8);
    assert_invalid(open(&blank.join()), "level 0 of image 0 has the wrong length");
}

#[test]
fn an_absurd_table_length_is_refused() {
    let mut parts = Parts::of(&Sample::small(1).write()).unwrap();
    parts.sections[0].bytes = postcard::to_stdvec(&(u64::MAX / 2)).unwrap();
    assert_invalid(open(&parts.join()), "section NODE");
}

/// A valid sample, written after a change.
fn with_change(change: impl FnOnce(&mut Sample)) -> Vec<u8> {
    let mut sample = Sample::small(1);
    change(&mut sample);
    sample.write()
}

/// A valid sample, written after a change to one cluster of its first mesh's root.
fn with_cluster(change: impl FnOnce(&mut Cluster)) -> Vec<u8> {
    with_change(|sample| change(&mut sample.meshes[0].clusters[2][0]))
}

#[test]
fn bad_pages_and_levels_are_refused_on_decoding() {
    let unknown_joint = |it: &mut Cluster| {
        it.attributes = attribute::SKIN0;
        it.streams = vec![Stream { exponent: 0, channels: 4, values: vec![JOINTS as i32; 4 * it.positions.len()] }; 2];
    };
    let mut orphaned = Parts::of(&Sample::small(1).write()).unwrap();
    orphaned.edit::<PageInfo>(b"PAGE", |pages| pages[1].parents.clear());
    for (file, fault) in [
        (with_cluster(|it| it.ranges[0].material = 3), "no material 3"),
        (with_cluster(|it| it.class.coverage = Coverage::Blended), "another raster class"),
        (with_cluster(|it| it.finer_group = Some(2)), "not on a lower level"),
        (with_cluster(unknown_joint), "names a joint"),
        (orphaned.join(), "not among the parents"),
        (with_entry::<Mesh>(b"MESH", |it| it.max_vertices = 0), "more vertices"),
        (with_entry::<Mesh>(b"MESH", |it| it.max_triangles = 0), "more triangles"),
        (with_entry::<Group>(b"GRUP", |it| it.triangle_count += 1), "triangle count"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.words += 4), "smaller than"),
        (with_entry::<PageInfo>(b"PAGE", |it| it.words -= 4), "larger than"),
        (with_entry::<ImageInfo>(b"IMAG", |it| it.height += 1), "does not have"),
        (with_entry::<ImageInfo>(b"IMAG", |it| it.height -= 1), "does not have"),
    ] {
        assert!(open(&file).is_ok(), "{fault}");
        assert_invalid(load(&file), fault);
    }
}

#[test]
fn a_broken_hierarchy_is_safe_to_load_and_fails_verification() {
    let deep = |change: fn(&mut Vec<Group>)| {
        let mut sample = Sample::new(1, &[3], 6);
        change(&mut sample.meshes[0].groups);
        sample.write()
    };
    for (file, fault) in [
        (deep(|groups| groups[0].error = 5.0), "larger error"),
        (deep(|groups| groups[4].finest_error = 0.5), "wrong finest error"),
        (deep(|groups| groups[0].lod_bounds.center.x = 1e6), "not inside"),
        (deep(|groups| groups[0].bounds.radius = 0.0), "group's sphere"),
        (with_cluster(|it| it.bounds.radius = 0.0), "cluster's sphere"),
        (with_cluster(|it| it.finer_group = Some(1)), "group 0 has no parent"),
        (with_entry::<Mesh>(b"MESH", |it| it.bounds.radius = 0.0), "mesh's sphere"),
        (with_entry::<Mesh>(b"MESH", |it| it.max = it.min), "mesh's box"),
    ] {
        load(&file).unwrap();
        assert_invalid(verify(&file), fault);
    }
}

#[test]
fn the_writer_refuses_what_the_reader_would() {
    let refused = |change: fn(&mut Sample), fault| {
        let mut sample = Sample::small(1);
        change(&mut sample);
        assert_invalid(sample.try_write(), fault);
    };
    refused(|it| it.scene.materials[1].textures[0].image = 2, "no image 2");
    refused(|it| it.images[0].levels[1].push(0), "wrong levels");
    refused(|it| it.meshes[0].clusters[2][0].finer_group = Some(3), "no finer group 3");
    refused(|it| it.meshes[0].clusters.truncate(1), "clusters for each group");
}
