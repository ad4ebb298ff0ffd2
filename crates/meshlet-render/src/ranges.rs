//! Handing out runs of a linear space, and taking them back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Takes the smallest gap that fits, or else extends the used part.
#[derive(Default)]
pub(crate) struct Ranges {
    /// From start to length. No two touch.
    gaps: BTreeMap<u32, u32>,
    /// The same gaps, as length and start.
    by_length: BTreeSet<(u32, u32)>,
    end: u32,
}

impl Ranges {
    /// Nothing was ever handed out from here on.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// `None` if the run would end past `limit`.
    pub fn take(&mut self, length: u32, limit: u32) -> Option<Range<u32>> {
        if length == 0 {
            return Some(0..0);
        }
        if let Some(&(room, start)) = self.by_length.range((length, 0)..).next() {
            self.remove_gap(start, room);
            self.add_gap(start + length, room - length);
            return Some(start..start + length);
        }
        let last = self.gaps.last_key_value().map(|(start, room)| (*start, *room));
        let (start, room) = last.filter(|(start, room)| start + room == self.end).unwrap_or((self.end, 0));
        self.end = start.checked_add(length).filter(|end| *end <= limit)?;
        self.remove_gap(start, room);
        Some(start..self.end)
    }

    pub fn give_back(&mut self, Range { mut start, mut end }: Range<u32>) {
        if start == end {
            return;
        }
        if let Some((&before, &room)) =
            self.gaps.range(..start).next_back().filter(|(before, room)| *before + *room == start)
        {
            self.remove_gap(before, room);
            start = before;
        }
        if let Some(&room) = self.gaps.get(&end) {
            self.remove_gap(end, room);
            end += room;
        }
        self.add_gap(start, end - start);
    }

    fn add_gap(&mut self, start: u32, length: u32) {
        if length > 0 {
            self.gaps.insert(start, length);
            self.by_length.insert((length, start));
        }
    }

    fn remove_gap(&mut self, start: u32, length: u32) {
        if self.by_length.remove(&(length, start)) {
            self.gaps.remove(&start);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::Ranges;

    #[test]
    fn runs_never_overlap_and_all_room_comes_back() {
        let mut random = rand::rngs::SmallRng::seed_from_u64(2);
        let (mut ranges, mut held, mut used) = (Ranges::default(), Vec::new(), [false; 500]);
        for _ in 0..5000 {
            if random.random_bool(0.55) {
                let Some(run) = ranges.take(random.random_range(0..40), 500) else { continue };
                assert!(run.clone().all(|index| !std::mem::replace(&mut used[index as usize], true)));
                held.push(run);
            } else if !held.is_empty() {
                let run = held.swap_remove(random.random_range(0..held.len()));
                run.clone().for_each(|index| used[index as usize] = false);
                ranges.give_back(run);
            }
        }
        held.into_iter().for_each(|run| ranges.give_back(run));
        assert_eq!(ranges.take(500, 500), Some(0..500));
    }
}
