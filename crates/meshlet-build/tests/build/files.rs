//! Takes built meshes through a file.

use std::io::Cursor;

use meshlet_build::BuiltMesh;
use meshlet_format::material::{Alpha, Material};
use meshlet_format::scene::Scene;
use meshlet_format::{EncodedMesh, Reader, write_file};

use crate::built::Built;

pub type File = Reader<Cursor<Vec<u8>>>;

/// A verified file whose materials have the classes of [`crate::built::classes`].
pub fn written(meshes: Vec<EncodedMesh>) -> File {
    let masked = Material { alpha: Alpha::Mask { cutoff: 0.5 }, double_sided: true, ..Material::default() };
    let materials = [Material::default(), masked].into_iter().cycle().take(8).collect();
    let mut bytes = Cursor::new(Vec::new());
    write_file(&mut bytes, Scene { materials, ..Scene::default() }, meshes, &[]).unwrap();
    let mut file = Reader::open(bytes).unwrap();
    file.verify().unwrap();
    file
}

pub fn decoded(mesh: EncodedMesh) -> Built {
    let mut file = written(vec![mesh]);
    let contents = file.contents().clone();
    let mut packed = vec![Vec::new(); contents.groups.len()];
    for page in 0..contents.pages.len() as u32 {
        for group in contents.decode_clusters(&file.read_page(page).unwrap()).unwrap() {
            packed[group.index as usize] = group.clusters;
        }
    }
    Built(BuiltMesh { mesh: contents.meshes[0].clone(), groups: contents.groups.clone(), packed })
}
