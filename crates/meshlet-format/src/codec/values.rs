//! One attribute of a cluster's vertices, as Rice-coded differences from a prediction.

use std::array::from_fn;

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::triangles::{Gate, Walk};
use crate::cluster::MAX_VERTICES;

const SHIFT_BITS: u32 = 5;
/// In place of a channel's Rice shift: every prediction is exact, and nothing follows.
const EXACT: u32 = 31;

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
}

/// What one predictor leaves to be written.
struct Residuals {
    predictor: Predictor,
    codes: [[u32; 4]; MAX_VERTICES],
    sums: [u64; 4],
}

impl Residuals {
    #[inline]
    fn new(predictor: Predictor, table: &Table, entries: &[Gate]) -> Self {
        let mut codes = [[0; 4]; MAX_VERTICES];
        let mut sums = [0; 4];
        for ((code, value), &gate) in codes.iter_mut().zip(table).zip(entries).skip(1) {
            let prediction = predictor.predict(table, gate);
            *code = from_fn(|lane| zigzag(value[lane].wrapping_sub(prediction[lane])));
            sums = from_fn(|lane| sums[lane] + u64::from(code[lane]));
        }
        Self { predictor, codes, sums }
    }

    /// Grows with the bits needed: each channel takes about the logarithm of its mean.
    fn cost(&self, count: usize) -> f64 {
        self.sums.iter().map(|&sum| (sum + count as u64) as f64).product()
    }
}

/// Writes the `N` channels of each vertex of the walk.
pub fn encode<const N: usize>(bits: &mut BitWriter, values: &[[i32; N]], walk: &Walk) {
    let count = walk.order.len();
    let mut table = [[0; 4]; MAX_VERTICES];
    for (row, &vertex) in table.iter_mut().zip(&walk.order) {
        row[..N].copy_from_slice(&values[usize::from(vertex)]);
    }
    let parallelogram = Residuals::new(Predictor::Parallelogram, &table, &walk.entries);
    let midpoint = Residuals::new(Predictor::Midpoint, &table, &walk.entries);
    let best = if midpoint.cost(count) < parallelogram.cost(count) { &midpoint } else { &parallelogram };

    bits.write(best.predictor as u64, 1);
    for channel in 0..N {
        bits.write_sized(zigzag(table[0][channel]));
        if best.sums[channel] == 0 {
            bits.write(EXACT.into(), SHIFT_BITS);
            continue;
        }
        let shift = (best.sums[channel] / count as u64).max(1).ilog2().min(EXACT - 1);
        bits.write(shift.into(), SHIFT_BITS);
        for code in &best.codes[1..count] {
            bits.write_rice(code[channel], shift);
        }
    }
}

/// Reads `N` channels for each of `entries`.
pub fn decode<const N: usize>(bits: &mut BitReader, entries: &[Gate], values: &mut [[i32; N]]) {
    let count = entries.len();
    let mut table = [[0; 4]; MAX_VERTICES];
    let predictor = if bits.read(1) == 0 { Predictor::Parallelogram } else { Predictor::Midpoint };
    for channel in 0..N {
        table[0][channel] = unzigzag(bits.read_sized());
        let shift = bits.read(SHIFT_BITS);
        if shift != EXACT {
            for row in &mut table[1..count] {
                row[channel] = unzigzag(bits.read_rice(shift));
            }
        }
    }
    for vertex in 1..count {
        let prediction = predictor.predict(&table, entries[vertex]);
        table[vertex] = from_fn(|lane| table[vertex][lane].wrapping_add(prediction[lane]));
    }
    for (value, row) in values.iter_mut().zip(&table) {
        value.copy_from_slice(&row[..N]);
    }
}
