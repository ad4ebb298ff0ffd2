//! Sharing out the shadow atlas. Each light's views are consecutive squares of one size in a flat buffer.

use std::ops::Range;

use crate::ranges::Ranges;

/// The side of the smallest view.
const LEAST_SIDE: u32 = 16;
/// The atlas has room for this many lamp views of full size.
const FULL_VIEWS: u64 = 64;
/// However few lamps are left, the atlas does not shrink while it has room for no more than this many views.
const SPARE_VIEWS: u64 = 12;

/// What one light asks for.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub views: u32,
    /// In proportion to its size on screen; `None` for a directional light.
    pub importance: Option<f32>,
}

/// What it has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Grant {
    pub side: u32,
    pub texels: Range<u32>,
}

#[derive(Default)]
pub(super) struct Atlas {
    /// The side of a lamp's view while there is room.
    full_side: u32,
    cascade_side: u32,
    /// No lamp gets less than this.
    least_side: u32,
    /// The texels that the lamps share.
    lamp_texels: u64,
    /// From importance to side, in the present share-out.
    scale: f32,
    pub texels: u32,
    runs: Ranges,
    pub grants: Vec<Grant>,
}

impl Atlas {
    /// An atlas for no lights yet, as fine as a picture of this height calls for.
    pub fn new(picture_height: u32) -> Self {
        Self { full_side: (picture_height * 2 / 3).next_power_of_two().clamp(256, 1024), ..Self::default() }
    }

    /// Serves other lights from now on, some of which take over an earlier request's grant.
    /// Returns `false` if the atlas had to change its size, and so holds nothing.
    pub fn hand_over(&mut self, requests: &[Request], heirs: &[Option<usize>]) -> bool {
        let full_side = self.full_side;
        let views = |lamps: bool| {
            requests.iter().filter(|it| it.importance.is_some() == lamps).map(|it| u64::from(it.views)).sum::<u64>()
        };
        let (lamp_views, cascades) = (views(true), views(false));
        let budget = (FULL_VIEWS * area(full_side)).max(2 * (lamp_views + cascades) * area(LEAST_SIDE));
        let mut halvings = std::iter::successors(Some(2 * full_side), |side| Some(side / 2));
        let cascade_side = halvings.find(|side| cascades * area(*side) <= budget / 2).unwrap_or(LEAST_SIDE);
        let cascade_texels = cascades * area(cascade_side);
        let wanted = |views: u64| (budget - cascade_texels).min(views * area(full_side));

        // Lamps come and go, so the atlas grows by more than it must, and shrinks late.
        let stays = (cascade_side, cascade_texels) == (self.cascade_side, u64::from(self.texels) - self.lamp_texels)
            && (wanted(lamp_views)..=wanted(SPARE_VIEWS.max(4 * lamp_views))).contains(&self.lamp_texels);
        let mut old = std::mem::take(&mut self.grants);
        if stays {
            self.grants
                .extend(heirs.iter().map(|heir| heir.map(|of| std::mem::take(&mut old[of])).unwrap_or_default()));
            old.into_iter().for_each(|grant| self.runs.give_back(grant.texels));
        } else {
            let lamp_texels = wanted(if self.texels == 0 { lamp_views } else { 2 * lamp_views });
            let (texels, grants) = ((cascade_texels + lamp_texels) as u32, vec![Grant::default(); requests.len()]);
            *self = Self { full_side, cascade_side, lamp_texels, texels, grants, ..Self::default() };
        }
        self.least_side = if lamp_views * area(full_side / 2) <= self.lamp_texels { full_side / 2 } else { LEAST_SIDE };
        stays
    }

    /// Shares the atlas out again if some light has far less than its importance now calls for, and says whether it did.
    pub fn update(&mut self, requests: &[Request]) -> bool {
        const STARVED: f32 = 3.0;
        let is_starved = |(request, grant): (&Request, &Grant)| {
            let wanted = request.importance.map_or(0.0, |importance| importance * self.scale);
            grant.side == 0 || (grant.side < self.full_side && wanted > STARVED * grant.side as f32)
        };
        if !requests.iter().zip(&self.grants).any(is_starved) {
            return false;
        }
        let scales: Vec<_> = (0..256).map(|step| (step as f32 / 4.0).exp2()).collect();
        let fits = |scale: &f32| {
            let lamps = requests.iter().filter(|request| request.importance.is_some());
            lamps.map(|request| u64::from(request.views) * area(self.side(request, *scale))).sum::<u64>()
                <= self.lamp_texels
        };
        self.scale = scales[scales.partition_point(fits).max(1) - 1];
        let sides: Vec<_> = requests.iter().map(|request| self.side(request, self.scale)).collect();
        if self.place(requests, &sides).is_none() {
            // The gaps are too small, so every light moves. Packed from the start they always fit.
            self.runs = Ranges::default();
            self.grants.fill(Grant::default());
            self.place(requests, &sides).expect("sides that were chosen to fit");
        }
        true
    }

    fn side(&self, request: &Request, scale: f32) -> u32 {
        let lamp_side =
            |importance: f32| 1 << ((importance * scale) as u32).clamp(self.least_side, self.full_side).ilog2();
        request.importance.map_or(self.cascade_side, lamp_side)
    }

    /// Moves only the lights whose side changes.
    fn place(&mut self, requests: &[Request], sides: &[u32]) -> Option<()> {
        for (grant, side) in self.grants.iter_mut().zip(sides).filter(|(grant, side)| grant.side != **side) {
            self.runs.give_back(std::mem::replace(grant, Grant { side: *side, texels: 0..0 }).texels);
        }
        for (grant, request) in self.grants.iter_mut().zip(requests).filter(|(grant, _)| grant.texels.is_empty()) {
            grant.texels = self.runs.take(request.views * grant.side * grant.side, self.texels)?;
        }
        Some(())
    }
}

fn area(side: u32) -> u64 {
    u64::from(side).pow(2)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn grants_never_overlap_and_follow_importance() {
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        for lamps in [1, 12, 80, 3000] {
            let lamp = |index| Request { views: if index % 5 == 0 { 6 } else { 1 }, importance: Some(1.0) };
            let mut requests: Vec<_> = (0..lamps).map(lamp).chain([Request { views: 4, importance: None }]).collect();
            let mut atlas = Atlas::new(1080);
            atlas.hand_over(&requests, &vec![None; requests.len()]);
            for _ in 0..20 {
                requests[..lamps]
                    .iter_mut()
                    .for_each(|it| it.importance = Some(random.random_range(-9.0f32..0.0).exp2()));
                let is_fresh = atlas.update(&requests);
                assert!(!atlas.update(&requests));
                let mut grants: Vec<_> = atlas.grants.iter().zip(&requests).collect();
                grants.sort_by_key(|(grant, _)| grant.texels.start);
                assert!(grants.windows(2).all(|pair| pair[0].0.texels.end <= pair[1].0.texels.start));
                assert!(grants.iter().all(|(it, request)| it.texels.len() as u32 == request.views * it.side * it.side));
                assert!(grants[lamps].0.texels.end <= atlas.texels && atlas.grants[lamps].side == 2048);
                assert!(lamps > 80 || grants.iter().all(|(grant, _)| grant.side >= 512));
                grants.retain(|(_, request)| request.importance.is_some());
                grants.sort_by(|a, b| a.1.importance.partial_cmp(&b.1.importance).unwrap());
                assert!(!is_fresh || grants.is_sorted_by_key(|(grant, _)| grant.side));
            }
        }
    }
}
