//! Which mip levels of each texture should be resident.

/// Levels up to this side are always resident.
pub(crate) const TAIL_SIDE: u32 = 64;

/// One streamed image. Sizes are given as the greatest side allowed.
pub(super) struct Demand<F> {
    /// What it has.
    pub held: u32,
    /// What the picture could use.
    pub wanted: u32,
    /// The bytes that it takes at a size.
    pub bytes: F,
}

/// The indices and new sizes of the images that should change, and how many levels all had to give up.
/// Those that shrink come first, to make room.
pub(super) fn changes(demands: &[Demand<impl Fn(u32) -> u64>], room: u64) -> (Vec<(usize, u32)>, u32) {
    let (sides, dropped) = choose(demands, room);
    let growth = |&(index, side): &(usize, u32)| {
        let Demand { held, bytes, .. } = &demands[index];
        bytes(side) as i64 - bytes(*held) as i64
    };
    let mut changes: Vec<_> = sides.into_iter().enumerate().filter(|change| growth(change) != 0).collect();
    changes.sort_by_cached_key(growth);
    (changes, dropped)
}

/// The size for each image, and how many levels all had to give up to fit the room.
/// An image keeps levels that it does not need for as long as there is room.
fn choose(demands: &[Demand<impl Fn(u32) -> u64>], room: u64) -> (Vec<u32>, u32) {
    let size = |wanted: u32, dropped: u32| (wanted >> dropped).max(TAIL_SIDE);
    let total = |dropped: u32| demands.iter().map(|it| (it.bytes)(size(it.wanted, dropped))).sum::<u64>();
    let dropped = (0..16).find(|dropped| total(*dropped) <= room).unwrap_or(16);
    let mut spare = room.saturating_sub(total(dropped));
    let keep = |demand: &Demand<_>| {
        let (needed, bytes): (_, &dyn Fn(u32) -> u64) = (size(demand.wanted, dropped), &demand.bytes);
        let Some(extra) = bytes(demand.held).checked_sub(bytes(needed)).filter(|extra| *extra <= spare) else {
            return needed;
        };
        spare -= extra;
        demand.held
    };
    (demands.iter().map(keep).collect(), dropped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_give_up_levels_evenly_and_spare_levels_go_first() {
        let demands = [(64, 1024), (1024, 0), (64, 512)].map(|(held, wanted)| Demand {
            held,
            wanted,
            bytes: |side: u32| u64::from(side).pow(2),
        });
        assert_eq!(choose(&demands, 3 << 20), (vec![1024, 1024, 512], 0));
        assert_eq!(choose(&demands, 2 << 20), (vec![1024, 64, 512], 0));
        assert_eq!(choose(&demands, 1 << 20), (vec![512, 64, 256], 1));
    }
}
