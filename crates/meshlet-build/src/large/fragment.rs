//! Triangles of one part in one chunk, with their own vertices, compressed while they wait.

use std::io;

use bytemuck::{cast_slice, cast_slice_mut, cast_vec};
use meshlet_format::source::{MeshSize, Part, SourceMesh};
use meshlet_format::{Spool, Spooled};
use rayon::prelude::*;

use super::deltas::{pack, unpack};

/// Corners are compared with those two triangles before, since many meshes are made of quads.
const CORNER_STRIDE: usize = 6;
/// For each of [`arrays`], the value that changes nothing.
const NEUTRAL: [&[f32]; ARRAYS] = [&[0.0; 3], &[0.0, 0.0, 1.0], &[0.0; 2], &[0.0; 2], &[1.0, 0.0, 0.0, 1.0], &[1.0; 4]];
const ARRAYS: usize = 6;
const NORMALS: usize = 1;

fn arrays(mesh: &SourceMesh) -> [&[u32]; ARRAYS] {
    let SourceMesh { positions, normals, uvs: [uv0, uv1], tangents, colors, .. } = mesh;
    [
        cast_slice(positions),
        cast_slice(normals),
        cast_slice(uv0),
        cast_slice(uv1),
        cast_slice(tangents),
        cast_slice(colors),
    ]
}

/// The attributes of a fragment, or of a whole mesh. Every chunk gets all of its mesh's, so that chunks can be joined.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    has: [bool; ARRAYS],
    uv_texels: [f32; 2],
}

impl Layout {
    pub fn of_all<'a>(fragments: impl Iterator<Item = &'a Fragment>) -> Self {
        fragments.fold(Self::default(), |all, Fragment { layout, .. }| Self {
            has: std::array::from_fn(|array| all.has[array] || layout.has[array]),
            uv_texels: [0, 1].map(|set| all.uv_texels[set].max(layout.uv_texels[set])),
        })
    }

    /// The floats that a vertex has in each array.
    fn widths(&self) -> [usize; ARRAYS] {
        std::array::from_fn(|array| if self.has[array] { NEUTRAL[array].len() } else { 0 })
    }

    /// The size of the mesh that [`Self::load`] makes.
    pub fn size(&self, fragments: &[Fragment]) -> MeshSize {
        MeshSize {
            triangles: fragments.iter().map(|fragment| fragment.part.triangle_count as u64).sum(),
            vertices: fragments.iter().map(|fragment| fragment.vertices as u64).sum(),
            vertex_bytes: 4 * self.widths().iter().sum::<usize>() as u64,
            scratch_bytes: 0,
        }
    }

    /// Reads fragments into one mesh, in parallel. Together they have fewer than 2^32 vertices.
    pub fn load(&self, fragments: &[Fragment]) -> io::Result<SourceMesh> {
        let (size, widths) = (self.size(fragments), self.widths());
        let mut indices = vec![0; 3 * size.triangles as usize];
        let mut values = widths.map(|width| vec![0f32; width * size.vertices as usize]);
        let (mut free_indices, mut free_values) = (&mut indices[..], values.each_mut().map(Vec::as_mut_slice));
        let (mut tasks, mut parts, mut first) = (Vec::new(), Vec::<Part>::new(), 0);
        for fragment @ &Fragment { part, vertices, .. } in fragments {
            let indices = take(&mut free_indices, 3 * part.triangle_count);
            let values = std::array::from_fn(|array| take(&mut free_values[array], widths[array] * vertices));
            tasks.push((fragment, first, indices, values));
            first += vertices as u32;
            match parts.last_mut().filter(|last| (last.material, last.flat) == (part.material, part.flat)) {
                Some(last) => last.triangle_count += part.triangle_count,
                None => parts.push(part),
            }
        }
        tasks
            .into_par_iter()
            .try_for_each(|(fragment, first, indices, values)| fragment.read(first, indices, values))?;
        if self.has[NORMALS] && parts.iter().all(|part| part.flat) {
            // Only a mesh with a smooth part keeps its normals.
            parts.push(Part { triangle_count: 0, material: 0, flat: false });
        }
        let [positions, normals, uv0, uv1, tangents, colors] = values;
        Ok(SourceMesh {
            indices,
            parts,
            positions: cast_vec(positions),
            normals: cast_vec(normals),
            uvs: [cast_vec(uv0), cast_vec(uv1)],
            uv_texels: self.uv_texels,
            tangents: cast_vec(tangents),
            colors: cast_vec(colors),
            ..SourceMesh::default()
        })
    }
}

fn take<'a, T>(free: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    free.split_off_mut(..count).expect("the array has room for every fragment")
}

pub(super) struct Fragment {
    part: Part,
    vertices: usize,
    layout: Layout,
    /// Each array that it has, then the corners.
    bytes: Spooled,
}

impl Fragment {
    /// Stores these vertices of a part of `piece`, and triangles whose corners index them.
    pub fn new(piece: &SourceMesh, part: Part, vertices: &[u32], corners: &[u32], spool: &Spool) -> io::Result<Self> {
        let arrays = arrays(piece);
        let mut layout = Layout { has: arrays.map(|values| !values.is_empty()), uv_texels: piece.uv_texels };
        layout.has[NORMALS] &= !part.flat;
        let mut bytes = Vec::new();
        for (values, width) in arrays.into_iter().zip(layout.widths()) {
            match width {
                0 => {}
                2 => gather::<2>(values, vertices, &mut bytes),
                3 => gather::<3>(values, vertices, &mut bytes),
                _ => gather::<4>(values, vertices, &mut bytes),
            }
        }
        pack::<CORNER_STRIDE>(corners, &mut bytes);
        let part = Part { triangle_count: corners.len() / 3, flat: !layout.has[NORMALS], ..part };
        // A copy of the exact size leaves no gaps in the heap, as shrinking it would.
        Ok(Self { part, vertices: vertices.len(), layout, bytes: spool.keep(bytes.to_vec())? })
    }

    /// Fills its share of a mesh's arrays, in which its vertices start at `first`.
    fn read(&self, first: u32, indices: &mut [u32], values: [&mut [f32]; ARRAYS]) -> io::Result<()> {
        let bytes = self.bytes.load()?;
        let mut rest = &bytes[..];
        for ((values, is_stored), neutral) in values.into_iter().zip(self.layout.has).zip(NEUTRAL) {
            match neutral.len() {
                _ if !is_stored => values.chunks_mut(neutral.len()).for_each(|value| value.copy_from_slice(neutral)),
                2 => rest = unpack::<2>(rest, cast_slice_mut(values)),
                3 => rest = unpack::<3>(rest, cast_slice_mut(values)),
                _ => rest = unpack::<4>(rest, cast_slice_mut(values)),
            }
        }
        unpack::<CORNER_STRIDE>(rest, indices);
        indices.iter_mut().for_each(|index| *index += first);
        Ok(())
    }
}

/// Appends the `N` words of each of these vertices.
fn gather<const N: usize>(values: &[u32], vertices: &[u32], bytes: &mut Vec<u8>) {
    let values = values.as_chunks::<N>().0;
    pack::<N>(Vec::from_iter(vertices.iter().map(|&vertex| values[vertex as usize])).as_flattened(), bytes);
}
