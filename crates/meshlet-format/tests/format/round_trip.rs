//! What is written is read back, and pages are laid out as promised.

use std::collections::BTreeSet;
use std::io::Cursor;

use meshlet_format::cluster::{Cluster, MaterialRange, Stream, attribute};
use meshlet_format::geometry::Group;
use meshlet_format::glam::{IVec3, ivec3};
use meshlet_format::scene::Scene;
use meshlet_format::{Contents, PAGE_WORDS, tree, write_file};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::gpu_layout::unpack_page;
use crate::sample::{Sample, open, sheet, verify};

/// Each range's triangles as the values at their corners, in an order that does not depend on the cluster's own.
fn surface(cluster: &Cluster) -> Vec<Vec<[Vec<i32>; 3]>> {
    let corner = |vertex: u8| {
        let row = |stream: &Stream| stream.values.chunks(stream.channels.into()).nth(vertex.into()).unwrap().to_vec();
        cluster.positions[usize::from(vertex)]
            .to_array()
            .into_iter()
            .chain(cluster.streams.iter().flat_map(row))
            .collect()
    };
    let least_turn =
        |&[a, b, c]: &[u8; 3]| [[a, b, c], [b, c, a], [c, a, b]].map(|turn| turn.map(corner)).into_iter().min();
    let mut start = 0;
    let triangles = |range: &MaterialRange| {
        let mut triangles: Vec<_> =
            cluster.triangles[start..=range.last_triangle.into()].iter().flat_map(least_turn).collect();
        start += triangles.len();
        triangles.sort();
        triangles
    };
    cluster.ranges.iter().map(triangles).collect()
}

/// Everything that [`surface`] leaves out.
fn without_surface(cluster: &Cluster) -> Cluster {
    let streams = cluster.streams.iter().map(|stream| Stream { values: Vec::new(), ..*stream }).collect();
    Cluster { triangles: Vec::new(), positions: Vec::new(), streams, ..cluster.clone() }
}

fn assert_round_trip(sample: &Sample) {
    let file = sample.write();
    let mut reader = open(&file).unwrap();
    reader.verify().unwrap();
    let contents = reader.contents().clone();
    let written: Vec<_> = sample.meshes.iter().flat_map(|mesh| &mesh.clusters).collect();
    let mut seen = BTreeSet::new();
    for page in 0..contents.pages.len() as u32 {
        let stored = reader.read_page(page).unwrap();
        let groups = contents.decode_clusters(&stored).unwrap();
        assert_eq!(groups, unpack_page(&contents, &stored).unwrap());
        for group in groups {
            assert!(seen.insert(group.index));
            assert_eq!(group.clusters.len(), written[group.index as usize].len());
            for (read, written) in group.clusters.iter().zip(written[group.index as usize]) {
                assert_eq!(without_surface(read), without_surface(written));
                assert_eq!(surface(read), surface(written));
            }
        }
    }
    assert_eq!(seen.len(), written.len());
}

#[test]
fn clusters_survive_in_both_decoded_forms() {
    for seed in 0..30 {
        assert_round_trip(&Sample::new(seed, &[3, 0, 1], [4, 17, 128][seed as usize % 3]));
    }
}

#[test]
fn tables_and_images_survive() {
    let sample = Sample::small(1);
    let file = sample.write();
    let mut reader = open(&file).unwrap();
    let contents = reader.contents().clone();
    assert_eq!(contents.scene, sample.scene);
    assert_eq!(contents.meshes.iter().map(|mesh| mesh.groups.clone()).collect::<Vec<_>>(), [0..3, 3..3, 3..4]);
    for (read, written) in contents.meshes.iter().zip(&sample.meshes) {
        assert_eq!(meshlet_format::geometry::Mesh { groups: 0..0, ..read.clone() }, written.mesh);
        let unplaced = |group: &Group| Group { cluster_count: 0, triangle_count: 0, page: 0, offset: 0, ..*group };
        assert_eq!(contents.groups_of(read).iter().map(unplaced).collect::<Vec<_>>(), written.groups);
    }
    for (index, image) in (0..).zip(&sample.images) {
        assert_eq!(contents.images[index as usize], image.info);
        for (level, texels) in (0..).zip(&image.levels) {
            assert_eq!(&reader.read_image_level(index, level).unwrap(), texels);
        }
        assert!(reader.read_image_level(index, image.info.level_count()).is_err());
    }
    assert!(reader.read_image_level(2, 0).is_err());
    assert!(reader.read_page(contents.pages.len() as u32).is_err());
}

#[test]
fn an_empty_scene_is_a_valid_file() {
    let mut file = Cursor::new(Vec::new());
    write_file(&mut file, Scene::default(), Vec::new(), &[]).unwrap();
    verify(file.get_ref()).unwrap();
    assert_eq!(**open(file.get_ref()).unwrap().contents(), Contents::default());
}

#[test]
fn pages_are_coarse_first_and_only_small_meshes_share_them() {
    let sample = Sample::new(2, &[2, 2, 2, 6, 2, 6], 128);
    let file = sample.write();
    let contents = open(&file).unwrap().contents().clone();
    let roots = contents.root_page_count();
    assert!(contents.groups.iter().all(|group| group.is_root() == (group.page < roots)));

    let mut parents = vec![BTreeSet::new(); contents.pages.len()];
    for (mesh, written) in contents.meshes.iter().zip(&sample.meshes) {
        let groups = contents.groups_of(mesh);
        for (group, clusters) in groups.iter().zip(&written.clusters) {
            for finer in clusters.iter().filter_map(|cluster| cluster.finer_group) {
                let page = groups[finer as usize].page;
                assert!(page >= group.page);
                parents[page as usize].extend((page != group.page).then_some(group.page));
            }
        }
    }
    let mut shared = 0;
    for (index, (page, parents)) in (0..).zip(contents.pages.iter().zip(parents)) {
        assert!(page.words as usize <= PAGE_WORDS);
        assert_eq!(page.parents, Vec::from_iter(parents));
        if index >= roots
            && page.groups.iter().any(|&group| contents.mesh_of(group) != contents.mesh_of(page.groups[0]))
        {
            assert!(page.parents.iter().all(|&parent| parent < roots));
            shared += 1;
        }
    }
    assert!(shared > 0 && contents.pages.len() > 8);
}

#[test]
fn a_huge_group_gets_a_page_of_its_own() {
    let mut sample = Sample::new(3, &[1, 1, 1], 128);
    let clusters = &mut sample.meshes[1].clusters[0];
    let donors = Sample::new(4, &[8], 128).meshes.remove(0).clusters.concat();
    let large = |cluster: &Cluster| {
        cluster.finer_group.is_none() && cluster.streams.len() > 10 && cluster.triangles.len() > 100
    };
    *clusters = donors.into_iter().filter(large).cycle().take(32).collect();
    assert_round_trip(&sample);
    let file = sample.write();
    let contents = open(&file).unwrap().contents().clone();
    let page = &contents.pages[contents.groups[1].page as usize];
    assert!(page.words as usize > PAGE_WORDS);
    assert_eq!(page.groups, [1]);
}

/// The stored size of a group of clusters with these triangles and vertices, as a share of its decoded size.
fn stored_share(triangles: Vec<[u8; 3]>, positions: Vec<IVec3>, normals: Vec<[i32; 2]>) -> f64 {
    let mut sample = Sample::new(5, &[1], 128);
    let cluster = Cluster {
        bounds: sample.meshes[0].mesh.bounds,
        ranges: vec![MaterialRange { last_triangle: triangles.len() as u8 - 1, flat: false, material: 0 }],
        triangles,
        positions,
        attributes: attribute::NORMAL,
        streams: vec![Stream { exponent: -7, channels: 2, values: normals.into_flattened() }],
        ..Cluster::default()
    };
    sample.meshes[0].clusters[0] = vec![cluster; 8];
    assert_round_trip(&sample);
    let file = sample.write();
    let page = open(&file).unwrap().contents().pages[0].clone();
    page.extent.length as f64 / f64::from(page.words * 4)
}

#[test]
fn a_smooth_surface_is_stored_in_under_half_its_decoded_size() {
    let points = || (0..81).map(|vertex| (vertex % 9, vertex / 9));
    let positions = points().map(|(x, y)| ivec3(x * 37 / 2, x * x + y * y, y * 37 / 2)).collect();
    let share = stored_share(sheet(9, 9), positions, points().map(|(x, y)| [x * 5 + y % 2, y * 4 + x % 3]).collect());
    assert!(share < 0.5, "{share}");
}

#[test]
fn a_faceted_surface_stores_each_position_and_normal_once() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let points: Vec<IVec3> = (0..30).map(|_| IVec3::from([(); 3].map(|()| rng.random_range(0..1 << 16)))).collect();
    let positions = sheet(6, 5).as_flattened().iter().map(|&point| points[usize::from(point)]).collect();
    let normals = (0..40).flat_map(|_| [[(); 2].map(|()| rng.random_range(-128..=128)); 3]).collect();
    let share =
        stored_share((0..40).map(|face| [0, 1, 2].map(|corner| face * 3 + corner)).collect(), positions, normals);
    assert!(share < 0.55, "{share}");
}

#[test]
fn the_summary_counts_what_was_written() {
    let mut sample = Sample::new(6, &[3, 2], 30);
    sample.meshes[1].mesh.stalled = true;
    let file = sample.write();
    let reader = open(&file).unwrap();
    let (summary, contents) = (reader.summary(), reader.contents());
    let triangles =
        |clusters: &Vec<Cluster>| clusters.iter().map(|cluster| cluster.triangles.len() as u64).sum::<u64>();
    let roots: Vec<u64> = sample.meshes.iter().map(|mesh| triangles(mesh.clusters.last().unwrap())).collect();

    assert_eq!((summary.source_triangles, summary.clusters, summary.levels, summary.instances), (200, 20, 3, 1));
    assert_eq!(summary.triangles, sample.meshes.iter().flat_map(|mesh| &mesh.clusters).map(triangles).sum::<u64>());
    assert_eq!(summary.root_triangles, roots[0] + roots[1]);
    let stalled: Vec<_> = summary.stalled_meshes.iter().map(|mesh| (mesh.index, mesh.root_triangles)).collect();
    assert_eq!(stalled, [(1, roots[1])]);
    assert_eq!(summary.file_bytes, file.len() as u64);
    assert!(summary.geometry_file_bytes > contents.pages.iter().map(|page| page.extent.length).sum());
    assert!(summary.geometry_file_bytes + summary.texture_file_bytes < summary.file_bytes);
    let pages: u64 = contents.pages.iter().map(|page| u64::from(page.words) * 4 + 8).sum();
    assert_eq!(summary.geometry_gpu_bytes, pages + tree::resident_bytes(&contents.meshes, &contents.groups));
    assert!(summary.texture_file_bytes * 2 < summary.texture_gpu_bytes);
}
