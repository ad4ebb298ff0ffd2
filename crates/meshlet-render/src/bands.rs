//! The bands of rows that a picture is shaded in. One band's blended fragments are kept at a time, so their memory
//! is bounded however many layers there are.

use std::ops::Range;

use meshlet_shaders::layout::{COUNT_FRAGMENTS, COUNT_TOO_DEEP, LIGHT_TILE, MAX_BANDS};

use crate::round::Tally;

/// A picture's rows, cut into equal bands of whole tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bands {
    size: [u32; 2],
    /// Of each band. The last may reach beyond the picture.
    pub rows: u32,
}

impl Bands {
    /// About this many bands, as far as the picture and [`MAX_BANDS`] allow.
    pub fn new(size: [u32; 2], count: u32) -> Self {
        Self { size, rows: size[1].div_ceil(count.clamp(1, MAX_BANDS)).next_multiple_of(LIGHT_TILE) }
    }

    pub fn count(self) -> u32 {
        self.size[1].div_ceil(self.rows)
    }

    pub fn rows_of(self, band: u32) -> Range<u32> {
        band * self.rows..self.size[1].min((band + 1) * self.rows)
    }

    /// The pixels of the first band.
    fn pixels(self) -> u64 {
        u64::from(self.size[0] * self.rows_of(0).end)
    }
}

/// The room for blended fragments, and the fewest bands that it calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FragmentRoom {
    pub bands: Bands,
    pub fragments: u32,
}

impl FragmentRoom {
    /// Room for this many fragments in each hundred pixels. Bands get thinner to keep it near `usual` fragments,
    /// and the thinnest have up to four times that.
    pub fn new(size: [u32; 2], per_hundred: u32, usual: u32) -> Self {
        let needed = |bands: Bands| (bands.pixels() * u64::from(per_hundred)).div_ceil(100);
        let bands = Bands::new(size, needed(Bands::new(size, 1)).div_ceil(usual.into()) as u32);
        Self { bands, fragments: needed(bands).min(4 * u64::from(usual)) as u32 }
    }

    /// Whether a frame kept every fragment.
    pub fn holds(&self, tally: &Tally) -> bool {
        tally.counters[COUNT_TOO_DEEP as usize] == 0 && counts(tally).iter().all(|count| *count <= self.fragments)
    }

    /// The fragments for each hundred pixels in the densest of this room's bands, from a frame that was shaded in
    /// those or thinner ones.
    pub fn demand(&self, tally: &Tally, shaded: Bands) -> u32 {
        let together = self.bands.rows.div_ceil(shaded.rows).min(MAX_BANDS) as usize;
        let sums = counts(tally).windows(together).map(|bands| bands.iter().copied().map(u64::from).sum::<u64>());
        (100 * sums.max().unwrap_or(0)).div_ceil(self.bands.pixels()).try_into().unwrap_or(u32::MAX)
    }
}

fn counts(tally: &Tally) -> &[u32] {
    &tally.counters[COUNT_FRAGMENTS as usize..][..MAX_BANDS as usize]
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Capacities;

    #[test]
    fn room_grows_until_the_densest_rows_fit_and_stays_bounded() {
        const USUAL: u32 = 1 << 25;
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        for _ in 0..200 {
            let size = [random.random_range(1..4000), random.random_range(1..2200)];
            let (dense_rows, layers) = (random.random_range(0..size[1]), random.random_range(0..600));
            let mut capacities = Capacities::default();
            let fits_at = (0..8).position(|_| {
                let room = FragmentRoom::new(size, capacities.fragments, USUAL);
                assert!(room.fragments <= 4 * USUAL && room.bands.count() <= MAX_BANDS);
                let mut tally = Tally::zeroed();
                for band in 0..room.bands.count() {
                    let rows = room.bands.rows_of(band).filter(|row| *row <= dense_rows).count() as u32;
                    tally.counters[(COUNT_FRAGMENTS + band) as usize] = rows * size[0] * layers;
                }
                let fragments = room.demand(&tally, room.bands);
                capacities = capacities.grown_for(Capacities { fragments, ..tally.demand() });
                room.holds(&tally)
            });
            assert!(fits_at.is_some(), "{size:?}, {layers} layers in {dense_rows} rows");
        }
    }
}
