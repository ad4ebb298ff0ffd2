//! A height field that is written to its buffers in bands, in parallel, and never held whole.

use std::fs::{File, OpenOptions};
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice};
use glam::{IVec2, UVec2, Vec2, Vec3, ivec2, vec3};
use rayon::prelude::*;

/// The rows of vertices that one task makes.
const BAND: u32 = 32;

/// A rectangle of land centred on the origin.
pub struct Land<'a> {
    /// Columns and rows of quads.
    pub cells: UVec2,
    /// The side of a quad.
    pub spacing: f32,
    /// The height at a point of the plane.
    pub height: &'a (dyn Fn(Vec3) -> f32 + Sync),
}

impl Land<'_> {
    fn point(&self, at: IVec2) -> Vec3 {
        let flat = (at.as_vec2() - self.cells.as_vec2() / 2.0) * self.spacing;
        let point = vec3(flat.x, 0.0, -flat.y);
        point.with_y((self.height)(point))
    }
}

/// What a vertex has beside its position.
#[derive(Clone, Copy)]
pub enum Attribute {
    Normal,
    /// From zero to one across the sheet.
    Uv,
}

/// A rectangle of a land's quads, with its vertices and triangles in rows.
pub struct Sheet<'a> {
    pub land: &'a Land<'a>,
    pub first: UVec2,
    pub cells: UVec2,
    pub attribute: Attribute,
}

impl Sheet<'_> {
    pub fn vertex_count(&self) -> u64 {
        (self.cells + 1).as_u64vec2().element_product()
    }

    pub fn triangle_count(&self) -> u64 {
        2 * self.cells.as_u64vec2().element_product()
    }

    /// Writes the positions, the attribute and the indices, and returns the corners of the box.
    pub fn write(&self, files: &[PathBuf; 3]) -> Result<(Vec3, Vec3)> {
        ensure!(3 * self.triangle_count() <= u32::MAX.into(), "an accessor holds at most {} indices", u32::MAX);
        files.iter().try_for_each(|file| File::create(file).map(drop))?;
        let rows = self.cells.y + 1;
        // Bands are handed out in order, so that the files grow from their starts.
        let bands = (0..rows).step_by(BAND as usize).par_bridge();
        bands
            .map(|start| self.write_band(start..rows.min(start + BAND), files))
            .try_reduce(|| NO_BOX, |a, b| Ok(join(a, b)))
    }

    fn write_band(&self, rows: Range<u32>, [positions, attribute, indices]: &[PathBuf; 3]) -> Result<(Vec3, Vec3)> {
        let stride = self.cells.x + 1;
        // The band with a rim of one vertex, for the normals.
        let (corner, rimmed) = (self.first.as_ivec2() + ivec2(-1, rows.start as i32 - 1), stride as usize + 2);
        let place = |index: usize| corner + ivec2((index % rimmed) as i32, (index / rimmed) as i32);
        let points = Vec::from_iter((0..(rows.len() + 2) * rimmed).map(|index| self.land.point(place(index))));
        let inner = (1..=rows.len()).flat_map(|row| row * rimmed + 1..(row + 1) * rimmed - 1);

        let first_vertex = rows.start * stride;
        write_at(positions, first_vertex, inner.clone().map(|index| points[index]))?;
        let normal = |at: usize| (points[at + 1] - points[at - 1]).cross(points[at + rimmed] - points[at - rimmed]);
        let uv = |index: usize| -> Vec2 { (place(index) - self.first.as_ivec2()).as_vec2() / self.cells.as_vec2() };
        match self.attribute {
            Attribute::Normal => write_at(attribute, first_vertex, inner.clone().map(|at| normal(at).normalize()))?,
            Attribute::Uv => write_at(attribute, first_vertex, inner.clone().map(uv))?,
        }
        let quads = (rows.start..rows.end.min(self.cells.y)).flat_map(|row| row * stride..(row + 1) * stride - 1);
        let corners = |at: u32| [at, at + 1, at + stride + 1, at, at + stride + 1, at + stride];
        write_at(indices, rows.start * self.cells.x, quads.map(corners))?;
        Ok(inner.map(|index| (points[index], points[index])).fold(NO_BOX, join))
    }
}

const NO_BOX: (Vec3, Vec3) = (Vec3::INFINITY, Vec3::NEG_INFINITY);

fn join(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Writes the items of an array from the `first` on.
fn write_at<T: Pod>(path: &Path, first: u32, items: impl Iterator<Item = T>) -> Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    file.seek(SeekFrom::Start(u64::from(first) * size_of::<T>() as u64))?;
    Ok(file.write_all(cast_slice(&Vec::from_iter(items)))?)
}

#[cfg(test)]
mod tests {
    use bytemuck::pod_collect_to_vec;
    use glam::uvec2;

    use super::*;

    #[test]
    fn bands_join_into_one_surface_that_faces_its_normals() {
        let land = Land { cells: uvec2(5, 2 * BAND), spacing: 1.0, height: &|point| point.x / 2.0 - point.z / 4.0 };
        let sheet = Sheet { land: &land, first: UVec2::ZERO, cells: land.cells, attribute: Attribute::Normal };
        let folder = tempfile::tempdir().unwrap();
        let files = ["p", "n", "i"].map(|name| folder.path().join(name));
        assert_eq!(sheet.write(&files).unwrap().1, vec3(2.5, 9.25, 32.0));
        let [positions, normals, indices] = files.map(|file| std::fs::read(file).unwrap());
        let [positions, normals]: [Vec<Vec3>; 2] = [positions, normals].map(|bytes| pod_collect_to_vec(&bytes));
        let triangles: Vec<[u32; 3]> = pod_collect_to_vec(&indices);
        let up = vec3(-0.5, 1.0, 0.25);
        assert_eq!(triangles.len() as u64, sheet.triangle_count());
        assert!(normals.iter().all(|normal| normal.abs_diff_eq(up.normalize(), 1e-5)));
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|index| positions[index as usize])) {
            assert!((b - a).cross(c - a).abs_diff_eq(up, 1e-5));
        }
    }
}
