//! Importing in steps gives what importing at once does.

use meshlet_format::source::{Detail, Pieces};
use meshlet_import::Options;
use serde_json::{Value, json};

use crate::model::{Model, U32, corners, write};

fn open(model: &Model, folder: &tempfile::TempDir) -> meshlet_import::Model {
    write(&folder.path().join("a.gltf"), model.gltf("a.bin"));
    write(&folder.path().join("a.bin"), &model.bin);
    meshlet_import::Model::open(&folder.path().join("a.gltf"), &Options::default()).unwrap()
}

#[test]
fn pieces_make_up_the_mesh_in_every_mode() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::square();
    model.attribute("POSITION", &Vec::from_iter((0..21).map(|index| [index as f32, (index % 4) as f32, 0.0])));
    model.attribute("COLOR_0", &Vec::from_iter((0..21).map(|index| [index as f32 / 32.0; 3])));
    model.indices(&Vec::from_iter((0..30).map(|index| index * 5 % 21)));
    for (mode, indices) in (4..=6).flat_map(|mode| [(mode, json!(4)), (mode, Value::Null)]) {
        let model =
            model.with("meshes/0/primitives/0/mode", json!(mode)).with("meshes/0/primitives/0/indices", indices);
        let (whole, opened) = (model.mesh(), open(&model, &folder));
        assert_eq!(opened.files(), [folder.path().join("a.bin")]);
        assert_eq!(opened.mesh_sizes()[0].triangles * 3, whole.indices.len() as u64);
        let meshes = opened.with_images([]);
        let pieces = meshes.pieces(0, 3).unwrap();
        let (mut positions, mut colors) = (Vec::new(), Vec::new());
        for (index, size) in pieces.sizes().iter().enumerate() {
            let piece = pieces.read(index, Detail::Full).unwrap();
            assert!(size.triangles <= 3 && size.triangles * 3 == piece.indices.len() as u64);
            assert!(size.vertices >= piece.positions.len() as u64 && size.vertex_bytes == 28);
            assert_eq!(pieces.read(index, Detail::Shape).unwrap().positions, piece.positions);
            positions.extend(corners(&piece.positions, &piece.indices));
            colors.extend(corners(&piece.colors, &piece.indices));
        }
        assert_eq!(positions, corners(&whole.positions, &whole.indices));
        assert_eq!(colors, corners(&whole.colors, &whole.indices));
        assert_eq!(meshes.finish().0, model.source().scene);
    }
}

#[test]
fn a_count_that_the_data_cannot_hold_does_not_swell_the_size() {
    let model = Model::square().with("accessors/1/count", json!(4_000_000_000u32));
    assert!(open(&model, &tempfile::tempdir().unwrap()).mesh_sizes()[0].triangles <= 8);
}

#[test]
fn primitives_that_share_a_large_sparse_accessor_pay_only_for_their_own_vertices() {
    const VERTICES: u32 = 100_000;
    const PRIMITIVES: usize = 5000;
    let mut model = Model::square();
    let positions = Vec::from_iter((0..VERTICES).map(|vertex| [vertex as f32, 1.0, 0.0]));
    let indices = json!({"bufferView": model.view(&Vec::from_iter(0..VERTICES)), "componentType": U32});
    let sparse = json!({"count": VERTICES, "indices": indices, "values": {"bufferView": model.view(&positions)}});
    model.json["accessors"][0]["sparse"] = sparse;
    model.json["accessors"][0]["count"] = json!(VERTICES);
    model.json["accessors"][0]["bufferView"] = Value::Null;
    let triangle = [VERTICES - 1, 0, 7];
    model.indices(&triangle);
    model.json["meshes"][0]["primitives"] = json!(vec![model.primitive().clone(); PRIMITIVES]);

    assert!(open(&model, &tempfile::tempdir().unwrap()).mesh_sizes()[0].scratch_bytes <= 12 * PRIMITIVES as u64);
    let mesh = model.mesh();
    assert!(corners(&mesh.positions, &mesh.indices) == corners(&positions, &triangle).repeat(PRIMITIVES));
}
