//! Seeded tests: random layouts read back exactly, on any number of threads.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::materials::layered;
use crate::model::*;
use crate::pictures::png;

#[test]
fn any_stride_sparse_data_and_choice_of_vertices_reads_back() {
    for seed in 0..40 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let count = *[5, 300, 70_000].choose(random).unwrap();
        let stride = *[3, 4, 9].choose(random).unwrap();
        let stored: Vec<f32> = (0..count * stride).map(|value| value as f32).collect();
        let mut expected: Vec<[f32; 3]> = stored.chunks(stride).map(|vertex| *vertex.first_chunk().unwrap()).collect();
        let replaced: Vec<u32> = (0..count as u32).filter(|&vertex| vertex == 2 || random.random_bool(0.1)).collect();
        let values: Vec<[f32; 3]> = replaced.iter().map(|&vertex| [-(vertex as f32); 3]).collect();
        replaced.iter().zip(&values).for_each(|(&vertex, &value)| expected[vertex as usize] = value);

        let mut model = Model::square();
        let sparse = json!({
            "count": replaced.len(),
            "indices": {"bufferView": model.view(&replaced), "componentType": U32},
            "values": {"bufferView": model.view(&values)},
        });
        model.json["accessors"][0] = json!({"bufferView": model.view(&stored), "componentType": F32, "type": "VEC3", "count": count, "sparse": sparse});
        model.json["bufferViews"][4]["byteStride"] = json!(stride * 4);
        let range = random.random_range(0..count as u32 / 2)..count as u32;
        let mut indices: Vec<u32> = match *[0, 1, 50, 50_000].choose(random).unwrap() {
            0 => range.collect(),
            triangles => (0..triangles * 3).map(|_| random.random_range(range.clone())).collect(),
        };
        indices.truncate(indices.len() / 3 * 3);
        model.indices(&indices);
        let mesh = model.mesh();
        assert!(corners(&mesh.positions, &mesh.indices) == corners(&expected, &indices), "seed {seed}");
    }
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    let random = &mut SmallRng::seed_from_u64(0);
    let image = png(300, 200, |x, y| [x as u8, y as u8, random.random_range(0..30), (x ^ y) as u8]);
    let mut model = Model::textured(&image, layered());
    for name in ["POSITION", "NORMAL"] {
        model.attribute::<3>(name, &(0..40_000).map(|_| random.random()).collect::<Vec<_>>());
    }
    model.attribute::<2>("TEXCOORD_0", &(0..40_000).map(|_| random.random()).collect::<Vec<_>>());
    model.indices(&(0..90_000).map(|_| random.random_range(0..40_000)).collect::<Vec<_>>());
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert_same(&pool(1).install(|| model.source()), &pool(5).install(|| model.source()));
}
