//! Accessors, topologies and vertex attributes.

use meshlet_format::source::Part;
use serde_json::{Value, json};

use crate::model::*;
use crate::pictures::white;

fn normal_mapped() -> Model {
    Model::textured(&white(2, 2), json!({"normalTexture": {"index": 0}}))
}

#[test]
fn a_primitive_without_normals_is_flat_and_stays_welded() {
    let mesh = Model::square().with("meshes/0/name", json!("floor")).mesh();
    assert_eq!((&*mesh.name, &mesh.positions[..], &mesh.indices[..]), ("floor", &SQUARE[..], &SQUARE_INDICES[..]));
    assert_eq!(mesh.parts, [Part { triangle_count: 2, material: 0, flat: true }]);
    assert!(mesh.normals.is_empty());
}

#[test]
fn indices_of_every_width() {
    let mut model = Model::square();
    model.primitive()["indices"] = model.accessor(U8, false, &SQUARE_INDICES.map(|index| [index as u8]));
    assert_eq!(model.mesh().indices, SQUARE_INDICES);
    model.primitive()["indices"] = model.accessor(U16, false, &SQUARE_INDICES.map(|index| [index as u16]));
    assert_eq!(model.mesh().indices, SQUARE_INDICES);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let mut model = Model::square();
    model.attribute("POSITION", &[[0.0; 3]; 5]);
    model.indices(&[4, 3, 2, 1, 0]);
    let indices = |model: &Model, mode| model.with("meshes/0/primitives/0/mode", json!(mode)).mesh().indices;
    assert_eq!(indices(&model, 5), [4, 3, 2, 3, 1, 2, 2, 1, 0]);
    assert_eq!(indices(&model, 6), [3, 2, 4, 2, 1, 4, 1, 0, 4]);
    model.primitive()["indices"] = Value::Null;
    assert_eq!(indices(&model, 5), [0, 1, 2, 1, 3, 2, 2, 3, 4]);
    assert_eq!(model.source_with_warning("left over").meshes[0].indices, [0, 1, 2]);
}

#[test]
fn degenerate_triangles_are_accepted() {
    let mut model = Model::square();
    model.indices(&[0, 0, 0, 0, 1, 2, 3, 3, 1]);
    assert_eq!(model.mesh().indices, [0, 0, 0, 0, 1, 2, 3, 3, 1]);
}

#[test]
fn interleaved_attributes_need_no_padding_after_the_last() {
    let mut model = Model::square();
    let vertices = SQUARE.map(|[x, y, z]| [x, y, z, 0.0, 1.0, 0.0, 7.0]);
    let view = model.view(&vertices.as_flattened()[..27]);
    model.json["bufferViews"][2]["byteStride"] = json!(28);
    for (name, offset) in [("POSITION", 0), ("NORMAL", 12)] {
        let accessor =
            json!({"bufferView": view, "byteOffset": offset, "componentType": F32, "count": 4, "type": "VEC3"});
        model.primitive()["attributes"][name] = model.push("accessors", accessor);
    }
    let mesh = model.mesh();
    assert_eq!((mesh.positions, mesh.normals), (SQUARE.to_vec(), vec![[0.0, 1.0, 0.0]; 4]));
}

#[test]
fn quantized_attributes() {
    let mut model = Model::square();
    let mut first = |accessor: &dyn Fn(&mut Model) -> Value| {
        model.primitive()["attributes"]["POSITION"] = accessor(&mut model);
        model.mesh().positions[0]
    };
    assert_eq!(first(&|model| model.accessor(I8, true, &[[-128i8, -127, 127]; 4])), [-1.0, -1.0, 1.0]);
    assert_eq!(first(&|model| model.accessor(I8, false, &[[-128i8, 3, 127]; 4])), [-128.0, 3.0, 127.0]);
    assert_eq!(first(&|model| model.accessor(U8, true, &[[0u8, 51, 255]; 4])), [0.0, 0.2, 1.0]);
    assert_eq!(first(&|model| model.accessor(I16, true, &[[i16::MIN, 0, i16::MAX]; 4])), [-1.0, 0.0, 1.0]);
    assert_eq!(first(&|model| model.accessor(U16, true, &[[0u16, 13107, 65535]; 4])), [0.0, 0.2, 1.0]);
    assert_eq!(first(&|model| model.accessor(U16, false, &[[0u16, 300, 65535]; 4])), [0.0, 300.0, 65535.0]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut model = Model::square();
    let (indices, values) = (model.view(&[1u8, 3]), model.view(&[[5f32; 3], [7.0; 3]]));
    let sparse =
        json!({"count": 2, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    let model = model.with("accessors/0/sparse", sparse);
    assert_eq!(model.mesh().positions, [SQUARE[0], [5.0; 3], SQUARE[2], [7.0; 3]]);
    assert_eq!(
        model.with("accessors/0/bufferView", Value::Null).mesh().positions,
        [[0.0; 3], [5.0; 3], [0.0; 3], [7.0; 3]]
    );
    model.with("accessors/0/count", json!(3)).assert_refused(&["accessor 0", "sparse", "index 3 is out of range"]);
    model.with("accessors/0/sparse/count", json!(4)).assert_refused(&["accessor 0", "sparse"]);
}

#[test]
fn primitives_that_share_vertices_each_take_only_their_own() {
    let mut model = Model::square();
    model.indices(&[3, 2, 1]);
    model.add_primitive(json!({"attributes": {"POSITION": 0}}));
    model.indices(&[0, 1, 3]);
    let mesh = model.mesh();
    assert_eq!(mesh.positions.len(), 6);
    assert_eq!(corners(&mesh.positions, &mesh.indices), corners(&SQUARE, &[3, 2, 1, 0, 1, 3]));
}

#[test]
fn primitives_that_lack_an_attribute_get_neutral_values() {
    let mut model = normal_mapped();
    model.attribute("COLOR_0", &[[0.5, 2.0, -1.0]; 4]);
    model.add_primitive(json!({"attributes": {"POSITION": 0}, "indices": 1}));
    let mesh = model.mesh();
    assert_eq!(mesh.parts.iter().map(|part| (part.material, part.flat)).collect::<Vec<_>>(), [(0, false), (1, true)]);
    assert_eq!(mesh.colors, [[[0.5, 1.0, 0.0, 1.0]; 4], [[1.0; 4]; 4]].concat());
    assert_eq!(mesh.uvs[0], [SQUARE_UVS, [[0.0; 2]; 4]].concat());
}

#[test]
fn integer_colors_and_white_ones() {
    let mut model = Model::square();
    model.primitive()["attributes"]["COLOR_0"] = model.accessor(U8, true, &[[255u8, 0, 51, 102]; 4]);
    assert_eq!(model.mesh().colors, [[1.0, 0.0, 0.2, 0.4]; 4]);
    model.attribute("COLOR_0", &[[1.0; 3]; 4]);
    assert!(model.mesh().colors.is_empty());
}

#[test]
fn attributes_that_no_material_uses_are_dropped() {
    let mut model = Model::textured(&white(2, 2), json!({}));
    model.attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4]);
    let source = model.source();
    assert!(source.meshes[0].uvs[0].is_empty() && source.meshes[0].tangents.is_empty() && source.images.is_empty());
}

#[test]
fn bad_normals_are_mended() {
    let mut model = Model::square();
    model.attribute("NORMAL", &[[0.0, 5.0, 0.0], [0.0; 3], [f32::NAN; 3], [1.0, 0.0, 0.0]]);
    let normals = &model.source_with_warning("normals").meshes[0].normals;
    assert_close(normals, &[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], 1e-6);
    model.attribute("NORMAL", &[[0.0; 3]; 4]);
    assert!(model.source_with_warning("normals").meshes[0].parts[0].flat);
}

#[test]
fn bad_or_absent_texture_coordinates_become_zero() {
    let mut model = normal_mapped();
    model.attribute("TEXCOORD_0", &[[f32::NAN, 1.0]; 4]);
    assert_eq!(model.source_with_warning("not finite").meshes[0].uvs[0], [[0.0; 2]; 4]);
    let model = normal_mapped().with("materials/0/normalTexture/texCoord", json!(1));
    assert_eq!(model.source_with_warning("TEXCOORD_1").meshes[0].uvs[0], [[0.0; 2]; 4]);
}

#[test]
fn made_tangents_have_gltfs_handedness() {
    // On an upright image the tangent points right, and normal x tangent * w points up.
    assert_close(&normal_mapped().mesh().tangents, &[[1.0, 0.0, 0.0, 1.0]; 4], 1e-6);
    let mirrored = json!({"KHR_texture_transform": {"scale": [-1, 1]}});
    let mesh = normal_mapped().with("materials/0/normalTexture/extensions", mirrored).mesh();
    assert_close(&mesh.tangents, &[[-1.0, 0.0, 0.0, -1.0]; 4], 1e-6);
}

#[test]
fn a_mirror_seam_splits_its_vertices_with_all_their_attributes() {
    let mut model = normal_mapped();
    let mut uvs = SQUARE_UVS;
    uvs[3] = uvs[1];
    model.attribute("TEXCOORD_0", &uvs);
    model.primitive()["targets"] = json!([{"POSITION": 0}]);
    let mesh = model.mesh();
    assert_eq!(mesh.positions.len(), 6);
    assert_eq!(corners(&mesh.positions, &mesh.indices), corners(&SQUARE, &SQUARE_INDICES));
    assert_eq!(mesh.targets[0].positions, mesh.positions);
    let expected = [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 1.0, 0.0, -1.0]; 3]].concat();
    assert_close(&corners(&mesh.tangents, &mesh.indices), &expected, 1e-6);
}

#[test]
fn given_tangents_are_kept_where_they_have_a_direction() {
    let mut model = normal_mapped();
    let (given, kept) = ([0.0, 2.0, 0.0, -1.0], [0.0, 1.0, 0.0, -1.0]);
    model.attribute("TANGENT", &[given, given, [0.0; 4], given]);
    assert_close(&model.mesh().tangents, &[kept, kept, [1.0, 0.0, 0.0, 1.0], kept], 1e-6);
    model.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    assert!(model.mesh().tangents.is_empty());
}

#[test]
fn points_and_lines_are_counted_and_alone_are_an_error() {
    let mut model = Model::square();
    (0..4).for_each(|mode| model.add_primitive(json!({"attributes": {"POSITION": 0}, "mode": mode})));
    assert_eq!(model.source_with_warning("skipped 4 primitives of points or lines").meshes[0].parts.len(), 1);
    model.with("meshes/0/primitives/0/mode", json!(1)).assert_refused(&["only points and lines"]);
}

#[test]
fn a_mesh_without_triangles_is_dropped() {
    let mut model = Model::square();
    let full = model.json["meshes"][0].clone();
    model.push("meshes", full);
    model.indices(&[]);
    model.primitive()["targets"] = json!([{"POSITION": 0}]);
    let source = model.with("nodes", json!([{"mesh": 0, "children": [1]}, {"mesh": 1}])).source();
    assert_eq!((source.scene.nodes[0].mesh, source.scene.nodes[1].mesh, source.meshes.len()), (None, Some(0), 1));
}
