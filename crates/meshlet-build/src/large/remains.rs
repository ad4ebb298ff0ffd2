//! What is left of some chunks once their finer levels are built, and how it is joined to its neighbours.

use std::collections::HashMap;

use glam::IVec3;

use crate::hierarchy::Front;
use crate::id_map::IdMap;
use crate::vertices::{Origin, Vertices};

/// In an [`IdMap`]: not yet numbered.
const NEW: u32 = u32::MAX;

pub(super) struct Remains<'a> {
    pub vertices: Vertices<'a>,
    pub front: Front,
    /// The points that other chunks may use too, which have stayed as they were.
    pub seam: Vec<u32>,
}

impl Remains<'_> {
    /// Welds at least one part along the seams, and keeps only the vertices that are still used. The new seam is the
    /// points that are `still_shared`.
    pub fn join(parts: Vec<Self>, still_shared: impl Fn(IVec3) -> bool) -> Self {
        let (mut front, mut pools, mut origins, mut seam) = (Front::default(), Vec::new(), Vec::new(), Vec::new());
        let (mut seam_ids, mut seam_points) = (HashMap::new(), HashMap::new());
        for Self { vertices, front: Front { mut meshlets, level }, seam: old_seam } in parts {
            let mut is_on_seam = vec![false; vertices.len()];
            old_seam.into_iter().for_each(|point| is_on_seam[point as usize] = true);
            let uses = meshlets.iter().map(|meshlet| meshlet.vertices.len()).sum();
            let (mut ids, mut points) = (IdMap::new(uses), IdMap::new(uses));
            for [id, point] in meshlets.iter_mut().flat_map(|meshlet| &mut meshlet.vertices) {
                let (new_id, next) = (ids.entry(*id, NEW), origins.len() as u32);
                if *new_id == NEW {
                    let is_shared = is_on_seam[*point as usize];
                    *new_id = if is_shared { *seam_ids.entry(vertices.identity(*id)).or_insert(next) } else { next };
                    if *new_id == next {
                        let new_point = if is_shared {
                            *seam_points.entry(vertices.get(*id).position).or_insert_with_key(|&position| {
                                seam.extend(still_shared(position).then_some(next));
                                next
                            })
                        } else {
                            *points.entry(*point, next)
                        };
                        origins.push(Origin { pool: pools.len() as u32, id: *id, point: new_point });
                    }
                }
                (*id, *point) = (*new_id, origins[*new_id as usize].point);
            }
            front.meshlets.append(&mut meshlets);
            front.level = front.level.max(level);
            pools.push(vertices);
        }
        Self { vertices: Vertices::gather(&pools, &origins), front, seam }
    }
}
