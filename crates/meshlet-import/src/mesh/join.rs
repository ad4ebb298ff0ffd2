//! Joins the primitives of a mesh. Where only some have an attribute, the others get values that change nothing.

use meshlet_format::source::{Influences, MorphTarget, SourceMesh};

use crate::data::Budget;
use crate::error::{Result, ensure};

/// Each array of each piece is freed as soon as it is copied, and a single piece is not copied at all.
pub fn join(mut pieces: Vec<SourceMesh>, target_count: usize, budget: &Budget) -> Result<SourceMesh> {
    pieces.retain(|piece| !piece.parts.is_empty());
    let set_count = pieces.iter().map(|piece| piece.influences.len()).max().unwrap_or(0);
    budget.spend::<MorphTarget>(target_count.saturating_mul(pieces.len()))?;
    for piece in &mut pieces {
        piece.influences.resize_with(set_count, Influences::default);
        piece.targets.resize_with(target_count, MorphTarget::default);
    }
    if pieces.len() <= 1 {
        return Ok(pieces.pop().unwrap_or_default());
    }

    let counts: Vec<usize> = pieces.iter().map(|piece| piece.positions.len()).collect();
    ensure!(counts.iter().sum::<usize>() <= u32::MAX as usize, "it has more than {} vertices", u32::MAX);
    let mut mesh = SourceMesh::default();
    mesh.indices.reserve_exact(pieces.iter().map(|piece| piece.indices.len()).sum());
    let mut first_vertex = 0;
    for piece in &mut pieces {
        mesh.indices.extend(std::mem::take(&mut piece.indices).iter().map(|index| index + first_vertex));
        mesh.parts.append(&mut piece.parts);
        first_vertex += piece.positions.len() as u32;
    }

    let mut pieces = Pieces { pieces, counts, budget };
    mesh.positions = pieces.concat([0.0; 3], |piece| &mut piece.positions)?;
    mesh.normals = pieces.concat([0.0, 0.0, 1.0], |piece| &mut piece.normals)?;
    mesh.tangents = pieces.concat([1.0, 0.0, 0.0, 1.0], |piece| &mut piece.tangents)?;
    mesh.colors = pieces.concat([1.0; 4], |piece| &mut piece.colors)?;
    for (set, uvs) in mesh.uvs.iter_mut().enumerate() {
        *uvs = pieces.concat([0.0; 2], |piece| &mut piece.uvs[set])?;
    }
    for set in 0..set_count {
        let first_joint_alone = [if set == 0 { 1.0 } else { 0.0 }, 0.0, 0.0, 0.0];
        mesh.influences.push(Influences {
            joints: pieces.concat([0; 4], |piece| &mut piece.influences[set].joints)?,
            weights: pieces.concat(first_joint_alone, |piece| &mut piece.influences[set].weights)?,
        });
    }
    for target in 0..target_count {
        mesh.targets.push(MorphTarget {
            positions: pieces.concat([0.0; 3], |piece| &mut piece.targets[target].positions)?,
            normals: pieces.concat([0.0; 3], |piece| &mut piece.targets[target].normals)?,
            tangents: pieces.concat([0.0; 3], |piece| &mut piece.targets[target].tangents)?,
        });
    }
    Ok(mesh)
}

struct Pieces<'a> {
    pieces: Vec<SourceMesh>,
    /// The vertices in each.
    counts: Vec<usize>,
    budget: &'a Budget,
}

impl Pieces<'_> {
    /// One attribute of all pieces, or nothing if none has it.
    fn concat<T: Copy>(&mut self, neutral: T, attribute: impl Fn(&mut SourceMesh) -> &mut Vec<T>) -> Result<Vec<T>> {
        let present: usize = self.pieces.iter_mut().map(|piece| attribute(piece).len()).sum();
        if present == 0 {
            return Ok(Vec::new());
        }
        let total = self.counts.iter().sum();
        self.budget.spend::<T>(total - present)?;
        let mut values = Vec::with_capacity(total);
        for (piece, count) in self.pieces.iter_mut().zip(&self.counts) {
            let end = values.len() + count;
            values.extend(std::mem::take(attribute(piece)));
            values.resize(end, neutral);
        }
        Ok(values)
    }
}
