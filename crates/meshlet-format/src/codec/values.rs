//! One attribute of a cluster's vertices, as Rice-coded differences from a prediction.
//!
//! Seams and hard edges split a surface into pieces whose vertices share positions, or whose faces share a normal.
//! A vertex may therefore repeat an earlier one's value instead.

use std::array::from_fn;

use super::bits::{BitReader, BitWriter, rice_cost, unzigzag, zigzag};
use super::triangles::{Gate, Walk};
use crate::Error;
use crate::cluster::MAX_VERTICES;
use crate::error::require;

/// A vertex's channels, padded with zeros so that every attribute is predicted by the same vector instructions.
type Lanes = [i32; 4];
type Table = [Lanes; MAX_VERTICES];

#[derive(Clone, Copy)]
enum Predictor {
    /// Completes the triangle behind the gate to a parallelogram. Suits positions and texture coordinates.
    Parallelogram = 0,
    /// The middle of the gate. Suits values that vary quickly, such as the normals of a rough surface.
    Midpoint = 1,
}

impl Predictor {
    #[inline]
    fn predict(self, table: &Table, gate: Gate) -> Lanes {
        let row = |vertex: u8| table[usize::from(vertex) % MAX_VERTICES];
        let (from, to, behind) = (row(gate.from), row(gate.to), row(gate.behind));
        match self {
            Self::Parallelogram => from_fn(|lane| from[lane].wrapping_add(to[lane]).wrapping_sub(behind[lane])),
            Self::Midpoint => from_fn(|lane| from[lane].wrapping_add(to[lane]) >> 1),
        }
    }

    /// Turns each row but the first from a difference into a value. A repeat's difference is zero.
    fn restore(self, table: &mut Table, entries: &[Gate], repeats: &Repeats) {
        for (vertex, &gate) in (0..MAX_VERTICES).zip(entries).skip(1) {
            let prediction = match repeats[vertex] {
                0 => self.predict(table, gate),
                distance => table[vertex - usize::from(distance)],
            };
            table[vertex] = from_fn(|lane| prediction[lane].wrapping_add(table[vertex][lane]));
        }
    }
}

/// For each vertex, how far back the vertex that it repeats is, or zero.
type Repeats = [u8; MAX_VERTICES];

/// The vertices whose differences share one Rice parameter.
struct Run {
    vertices: [u8; MAX_VERTICES],
    length: usize,
}

impl Run {
    const EMPTY: Self = Self { vertices: [0; _], length: 0 };

    /// The vertices that need a difference: those reached through a gate, and those of seeds, whose differences are
    /// larger.
    fn split(entries: &[Gate], repeats: &Repeats) -> [Self; 2] {
        let (mut crossed, mut seeds) = (Self::EMPTY, Self::EMPTY);
        for (vertex, (gate, &repeat)) in entries.iter().zip(repeats).enumerate().skip(1) {
            let is_seed = gate.from == gate.to;
            crossed.push_if(vertex, repeat == 0 && !is_seed);
            seeds.push_if(vertex, repeat == 0 && is_seed);
        }
        [crossed, seeds]
    }

    #[inline]
    fn push_if(&mut self, vertex: usize, condition: bool) {
        self.vertices[self.length % MAX_VERTICES] = vertex as u8;
        self.length += usize::from(condition);
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.vertices[..self.length].iter().map(|&vertex| usize::from(vertex) % MAX_VERTICES)
    }
}

/// What one predictor leaves to be written.
struct Differences {
    predictor: Predictor,
    codes: [[u32; 4]; MAX_VERTICES],
}

impl Differences {
    fn new(predictor: Predictor, table: &Table, entries: &[Gate]) -> Self {
        let mut codes = [[0; 4]; MAX_VERTICES];
        for ((code, value), &gate) in codes.iter_mut().zip(table).zip(entries) {
            let prediction = predictor.predict(table, gate);
            *code = from_fn(|lane| zigzag(value[lane].wrapping_sub(prediction[lane])));
        }
        Self { predictor, codes }
    }

    /// The bits that these runs would take.
    fn cost(&self, runs: &[Run; 2]) -> u64 {
        let cost = |run: &Run| {
            let add = |sums: [u64; 4], vertex: usize| from_fn(|lane| sums[lane] + u64::from(self.codes[vertex][lane]));
            run.iter().fold([0; 4], add).into_iter().map(|sum| rice_cost(sum, run.length)).sum::<u64>()
        };
        runs.iter().map(cost).sum()
    }
}

/// Finds most of the vertices that equal an earlier one: a hash table with one vertex a slot.
fn find_repeats(rows: &[Lanes]) -> Repeats {
    let mut repeats = [0; MAX_VERTICES];
    let mut latest = [0u8; 1024];
    for (vertex, (row, repeat)) in (0..).zip(rows.iter().zip(&mut repeats)) {
        let hash = row.iter().fold(0u32, |hash, &lane| (hash ^ lane as u32).wrapping_mul(0x9e37_79b1));
        let earlier = std::mem::replace(&mut latest[hash as usize >> 22], vertex);
        *repeat = if rows[usize::from(earlier)] == *row { vertex - earlier } else { 0 };
    }
    repeats
}

/// The distances, less one, of the vertices that repeat another.
fn distances(repeats: &Repeats) -> Vec<u32> {
    repeats.iter().filter_map(|&distance| u32::from(distance).checked_sub(1)).collect()
}

/// Writes the `N` channels of each vertex of the walk.
pub fn encode<const N: usize>(bits: &mut BitWriter, values: &[[i32; N]], walk: &Walk) {
    let count = walk.order.len();
    let mut table = [[0; 4]; MAX_VERTICES];
    for (row, &vertex) in table.iter_mut().zip(&walk.order) {
        row[..N].copy_from_slice(&values[usize::from(vertex)]);
    }
    let choices = [Predictor::Parallelogram, Predictor::Midpoint].map(|it| Differences::new(it, &table, &walk.entries));
    let cheapest = |runs: &[Run; 2]| {
        let costs = [0, 1].map(|choice| choices[choice].cost(runs));
        (costs[0].min(costs[1]), &choices[usize::from(costs[1] < costs[0])])
    };
    let mut runs = Run::split(&walk.entries, &[0; _]);
    let (plain_cost, mut best) = cheapest(&runs);

    let mut chosen = None;
    // A surface in one piece has one seed, which puts two vertices in its run, and few repeats to find.
    if runs[1].length > 2 {
        let repeats = find_repeats(&table[..count]);
        let (shorter, distances) = (Run::split(&walk.entries, &repeats), distances(&repeats));
        let (cost, differences) = cheapest(&shorter);
        let sum = distances.iter().copied().map(u64::from).sum();
        if cost + count as u64 + rice_cost(sum, distances.len()) < plain_cost {
            (runs, best, chosen) = (shorter, differences, Some((repeats, distances)));
        }
    }

    bits.write(best.predictor as u64, 1);
    bits.write(chosen.is_some().into(), 1);
    if let Some((repeats, distances)) = chosen {
        repeats[1..count].iter().for_each(|&distance| bits.write((distance != 0).into(), 1));
        bits.write_rice(distances.iter().copied());
    }
    for (channel, &first) in table[0][..N].iter().enumerate() {
        bits.write_sized(zigzag(first));
        for run in &runs {
            bits.write_rice(run.iter().map(|vertex| best.codes[vertex][channel]));
        }
    }
}

/// Reads `N` channels for each of `entries`.
pub fn decode<const N: usize>(bits: &mut BitReader, entries: &[Gate], values: &mut [[i32; N]]) -> Result<(), Error> {
    let predictor = if bits.read(1) == 0 { Predictor::Parallelogram } else { Predictor::Midpoint };
    let repeats = if bits.read(1) == 1 { read_repeats(bits, entries.len())? } else { [0; _] };
    let runs = Run::split(entries, &repeats);
    let mut table = [[0; 4]; MAX_VERTICES];
    let mut codes = [0; MAX_VERTICES];
    #[expect(clippy::needless_range_loop, reason = "a channel is a column of the table, not a row")]
    for channel in 0..N {
        table[0][channel] = unzigzag(bits.read_sized());
        for run in &runs {
            bits.read_rice(&mut codes[..run.length]);
            run.iter().zip(&codes).for_each(|(vertex, &code)| table[vertex][channel] = unzigzag(code));
        }
    }
    predictor.restore(&mut table, entries, &repeats);
    for (value, row) in values.iter_mut().zip(&table) {
        value.copy_from_slice(&row[..N]);
    }
    Ok(())
}

fn read_repeats(bits: &mut BitReader, count: usize) -> Result<Repeats, Error> {
    let mut repeating = Run::EMPTY;
    (1..count).for_each(|vertex| repeating.push_if(vertex, bits.read(1) == 1));
    let mut distances = [0; MAX_VERTICES];
    bits.read_rice(&mut distances[..repeating.length]);
    let mut repeats = [0; MAX_VERTICES];
    for (vertex, distance) in repeating.iter().zip(distances) {
        require!((distance as usize) < vertex, "vertex {vertex} repeats one before the first");
        repeats[vertex] = distance as u8 + 1;
    }
    Ok(repeats)
}
