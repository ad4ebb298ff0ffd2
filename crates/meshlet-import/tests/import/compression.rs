//! Draco and meshopt.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute};
use meshopt::EncodeExpMode;
use serde_json::{Value, json};

use crate::model::*;
use crate::motion::animate;

/// Adds an accessor whose view is compressed, with a fallback buffer that does not exist.
fn meshopt_accessor(model: &mut Model, extension: &str, encoded: &[u8], mut view: Value, mut accessor: Value) -> Value {
    let length = view["count"].as_u64().unwrap() * view["byteStride"].as_u64().unwrap();
    let fallback = model.push("buffers", json!({"byteLength": length, "extensions": {extension: {"fallback": true}}}));
    accessor["count"] = view["count"].clone();
    accessor["bufferView"] = model.view(encoded);
    let stored = model.json["bufferViews"].as_array_mut().unwrap().last_mut().unwrap();
    view.as_object_mut().unwrap().append(stored.as_object_mut().unwrap());
    *stored = json!({"buffer": fallback, "byteLength": length, "byteStride": view["byteStride"], "extensions": {extension: view}});
    model.push("accessors", accessor)
}

/// The square, with its positions in view 2 and its indices in view 3.
pub fn meshopt_square(extension: &str) -> Model {
    let mut model = Model::square().with("extensionsRequired", json!([extension]));
    let positions = meshopt::encode_vertex_buffer(&SQUARE).unwrap();
    let view = json!({"mode": "ATTRIBUTES", "byteStride": 12, "count": 4});
    model.primitive()["attributes"]["POSITION"] =
        meshopt_accessor(&mut model, extension, &positions, view, json!({"componentType": F32, "type": "VEC3"}));
    let indices = meshopt::encode_index_buffer(&SQUARE_INDICES, 4).unwrap();
    let view = json!({"mode": "TRIANGLES", "byteStride": 2, "count": 6});
    model.primitive()["indices"] =
        meshopt_accessor(&mut model, extension, &indices, view, json!({"componentType": U16, "type": "SCALAR"}));
    model
}

#[test]
fn meshopt_vertices_triangles_and_sequences() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut model = meshopt_square(extension);
        assert_eq!(model.mesh(), Model::square().mesh());
        let indices = meshopt::encode_index_sequence(&SQUARE_INDICES, 4).unwrap();
        let view = json!({"mode": "INDICES", "byteStride": 4, "count": 6});
        model.primitive()["indices"] =
            meshopt_accessor(&mut model, extension, &indices, view, json!({"componentType": U32, "type": "SCALAR"}));
        assert_eq!(model.mesh(), Model::square().mesh());
    }
}

#[test]
fn meshopt_filters() {
    fn filtered<T>(model: &mut Model, filter: &str, values: &[T], component: u32, shape: &str) -> Value {
        let view = json!({"mode": "ATTRIBUTES", "filter": filter, "byteStride": size_of::<T>(), "count": values.len()});
        let accessor = json!({"componentType": component, "normalized": component != F32, "type": shape});
        let encoded = meshopt::encode_vertex_buffer(values).unwrap();
        meshopt_accessor(model, "KHR_meshopt_compression", &encoded, view, accessor)
    }
    let (normal, color, rotation) = ([0.6, 0.0, -0.8, 0.0], [0.2, 0.4, 0.9, 1.0], [0.0, 0.6, 0.0, 0.8]);
    let mut model = Model::square();
    let positions = meshopt::encode_filter_exp(&SQUARE, 16, EncodeExpMode::Separate);
    model.primitive()["attributes"] = json!({
        "POSITION": filtered(&mut model, "EXPONENTIAL", &positions, F32, "VEC3"),
        "NORMAL": filtered(&mut model, "OCTAHEDRAL", &meshopt::encode_filter_oct::<i8>(&[normal; 4], 8), I8, "VEC3"),
        "COLOR_0": filtered(&mut model, "COLOR", &meshopt::encode_filter_color::<u8>(&[color; 4], 8), U8, "VEC4"),
    });
    let rotations = filtered(&mut model, "QUATERNION", &meshopt::encode_filter_quat(&[rotation; 2], 12), I16, "VEC4");
    animate(&mut model, "rotation", "LINEAR", rotations);
    let source = model.source();
    assert_eq!(source.meshes[0].positions, SQUARE);
    assert_close(&source.meshes[0].normals, &[[0.6, 0.0, -0.8]; 4], 0.02);
    assert_close(&source.meshes[0].colors, &[color; 4], 0.02);
    assert_close(source.scene.animations[0].channels[0].values.as_chunks().0, &[rotation; 2], 0.002);
}

#[test]
fn meshopt_parameters_that_would_abort_the_library_are_errors() {
    for (view, key, value, words) in [
        (2, "byteStride", json!(0), "do not allow"),
        (2, "byteStride", json!(6), "do not allow"),
        (2, "byteStride", json!(260), "do not allow"),
        (2, "filter", json!("OCTAHEDRAL"), "do not allow"),
        (2, "filter", json!("QUATERNION"), "do not allow"),
        (2, "count", json!(4_000_000_000u32), "more than its meshopt data can hold"),
        (2, "byteLength", json!(9), "damaged"),
        (3, "count", json!(7), "do not allow"),
        (3, "byteStride", json!(1), "do not allow"),
    ] {
        let path = format!("bufferViews/{view}/extensions/EXT_meshopt_compression/{key}");
        meshopt_square("EXT_meshopt_compression").with(&path, value).assert_refused(&[&format!("view {view}"), words]);
    }
}

/// The square's colours, whose red and green repeat X and Y, and its positions.
pub fn draco_stream(speed: i32) -> Vec<u8> {
    let mut mesh = Mesh::new();
    let colors = SQUARE.map(|position| position.map(|coordinate| coordinate as u8 * 255));
    for (kind, component, bytes) in [
        (GeometryAttributeType::Color, DataType::Uint8, colors.as_flattened()),
        (GeometryAttributeType::Position, DataType::Float32, bytemuck::cast_slice(&SQUARE)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, component, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&SQUARE_INDICES);
    let (mut encoder, mut options, mut encoded) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_compression_level(10 - speed);
    options.set_attribute_int(1, "quantization_bits", 12);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut encoded).unwrap();
    encoded.data().to_vec()
}

pub fn draco_square(speed: i32) -> Model {
    let mut model =
        Model::square().with("accessors/0/bufferView", Value::Null).with("accessors/1/bufferView", Value::Null);
    let colors = json!({"componentType": U8, "normalized": true, "count": 4, "type": "VEC3"});
    model.primitive()["attributes"]["COLOR_0"] = model.push("accessors", colors);
    model.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": model.view(&draco_stream(speed)), "attributes": {"COLOR_0": 0, "POSITION": 1}});
    model.with("extensionsRequired", json!(["KHR_draco_mesh_compression"]))
}

#[test]
fn draco_at_every_speed_with_an_uncompressed_attribute_beside_it() {
    for speed in [0, 5, 10] {
        let mut model = draco_square(speed);
        model.attribute("NORMAL", &[[0.0, 1.0, 0.0]; 4]);
        let mesh = model.mesh();
        for triangle in corners(&mesh.positions, &mesh.indices).as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(glam::Vec3::from);
            assert!((b - a).cross(c - a).abs_diff_eq(glam::Vec3::Z, 1e-3));
        }
        assert_eq!((mesh.indices.len(), mesh.normals.len()), (6, 4));
        assert_close(&mesh.colors.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>(), &mesh.positions, 1e-3);
    }
}

#[test]
fn bad_draco() {
    let model = draco_square(5);
    model.with("bufferViews/2/byteLength", json!(20)).assert_refused(&["Draco", "buffer view 2"]);
    let path = "meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION";
    model.with(path, json!(9)).assert_refused(&["POSITION", "no attribute 9"]);
    model.with("accessors/2/type", json!("VEC4")).assert_refused(&["COLOR_0", "fewer components"]);
}
