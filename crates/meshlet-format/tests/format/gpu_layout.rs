//! Reads a decoded page as a shader does, from the documented layout alone. Reading outside the page panics.

use meshlet_format::cluster::{
    Cluster, Header, MaterialRange, NO_GROUP, PAGE_PADDING, Stream, index_bits, stream_channels,
};
use meshlet_format::glam::IVec3;
use meshlet_format::material::RasterClass;
use meshlet_format::{Contents, DecodedGroup, Error, StoredPage};

/// Decodes a page for the GPU and unpacks every cluster from the result.
pub fn unpack_page(contents: &Contents, stored: &StoredPage) -> Result<Vec<DecodedGroup>, Error> {
    let info = &contents.pages[stored.index as usize];
    let mut page = vec![u32::MAX; info.words as usize];
    contents.decode_page(stored, &mut page)?;
    let (data, padding) = page.split_at(page.len() - PAGE_PADDING);
    assert_eq!(padding, [0; PAGE_PADDING]);
    let unpack_group = |&index: &u32| {
        let group = contents.groups[index as usize];
        let targets = contents.meshes[contents.mesh_of(index)].target_reach.len();
        let header = |cluster| &data[group.offset as usize + cluster as usize * size_of::<Header>() / 4..];
        DecodedGroup {
            index,
            clusters: (0..group.cluster_count).map(|cluster| unpack(header(cluster), targets)).collect(),
        }
    };
    Ok(info.groups.iter().map(unpack_group).collect())
}

/// Returns `count` rows of fields, flattened, and the words after them.
fn fields<'a>(words: &'a [u32], count: u32, widths: &[u32]) -> (Vec<i32>, &'a [u32]) {
    let mut position = 0;
    let mut field = |&width: &u32| {
        position += width as usize;
        (position - width as usize..position).rev().fold(0, |value, bit| value << 1 | words[bit / 32] >> (bit % 32) & 1)
    };
    let values = (0..count).flat_map(|_| widths).map(|width| field(width) as i32).collect();
    (values, &words[position.div_ceil(32)..])
}

fn unpack(words: &[u32], targets: usize) -> Cluster {
    let header: Header = bytemuck::pod_read_unaligned(&bytemuck::cast_slice(words)[..size_of::<Header>()]);
    let [vertices, triangles, ranges, class] = header.counts.to_le_bytes().map(u32::from);
    let body = &words[header.body_and_attributes as usize >> 8..];
    let attributes = header.body_and_attributes & 255;

    let (indices, rest) = fields(body, triangles + 1, &[index_bits(vertices + 1); 3]);
    let (positions, rest) = fields(rest, vertices + 1, &[0, 5, 10].map(|shift| header.widths_and_edge >> shift & 31));
    let (ranges, mut descriptors) = rest.split_at(ranges as usize + 1);
    let stream = |channels: u8| {
        let (first, spans) = descriptors.split_off(..1 + usize::from(channels)).unwrap().split_first().unwrap();
        let widths: Vec<u32> = spans.iter().map(|span| span & 31).collect();
        let (values, _) = fields(&body[*first as usize >> 8..], vertices + 1, &widths);
        let values = values.iter().zip(spans.iter().cycle()).map(|(value, &span)| value + (span as i32 >> 5));
        Stream { exponent: *first as i8, channels, values: values.collect() }
    };
    let range = |&word: &u32| MaterialRange { last_triangle: word as u8, flat: word & 256 != 0, material: word >> 9 };
    let cluster = Cluster {
        bounds: header.bounds,
        cone: header.cone,
        finer_group: (header.finer_group != NO_GROUP).then_some(header.finer_group),
        class: RasterClass::from_index(class).unwrap(),
        triangles: indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| index as u8)).collect(),
        positions: positions.chunks(3).map(|position| IVec3::from_slice(position) + header.position_min).collect(),
        ranges: ranges.iter().map(range).collect(),
        attributes,
        streams: stream_channels(attributes, targets).map(stream).collect(),
    };

    let corner = |vertex: u8| cluster.positions[usize::from(vertex)].as_dvec3();
    let edges = cluster.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let longest = edges.map(|(a, b)| corner(a).distance(corner(b))).fold(0.0, f64::max);
    let stated = f64::from(f32::from_bits(header.widths_and_edge & 0xffff_0000));
    assert!((longest..=longest * 1.01).contains(&stated), "the longest edge is {longest}, not {stated}");
    cluster
}
