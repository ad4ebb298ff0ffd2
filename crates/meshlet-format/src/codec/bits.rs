//! Bit streams that fill bytes from the lowest bit up, and the integer codes written to them.

/// The most bits that one call writes or reads: a 64-bit access, less the bits used of its first byte.
const MAX_BITS: u32 = 56;
/// The bits of a sized number's length.
const LENGTH_BITS: u32 = 5;
/// The bits of a run's Rice shift.
const SHIFT_BITS: u32 = 5;
/// In place of a shift: every value of the run is zero, and nothing follows.
const ALL_ZERO: u32 = 31;

/// Interleaves the integers as 0, -1, 1, -2, so that small magnitudes become small numbers.
pub fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

/// Undoes [`zigzag`].
pub fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}

fn low_bits(value: u64, count: u32) -> u64 {
    value & ((1 << count) - 1)
}

/// The largest length stands for all 32 bits.
fn sized_width(length: u32) -> u32 {
    if length == 31 { 32 } else { length }
}

/// With this shift the unary parts of a run take about two bits a value, whatever its outliers.
fn rice_shift(sum: u64, count: usize) -> u32 {
    if sum == 0 { ALL_ZERO } else { (sum / count as u64).max(1).ilog2().min(ALL_ZERO - 1) }
}

/// About how many bits [`BitWriter::write_rice`] takes for `count` values with this sum.
pub fn rice_cost(sum: u64, count: usize) -> u64 {
    match rice_shift(sum, count) {
        ALL_ZERO => 0,
        shift => count as u64 * u64::from(shift + 1) + (sum >> shift),
    }
}

#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_count: u32,
}

impl BitWriter {
    /// Appends `count` bits, which must hold all of `value`.
    #[inline]
    pub fn write(&mut self, value: u64, count: u32) {
        debug_assert!(count <= MAX_BITS && value >> count == 0);
        let pending = self.pending | value << self.pending_count;
        let total = self.pending_count + count;
        // Storing all eight bytes and keeping the finished ones avoids a branch that cannot be predicted.
        let finished = self.bytes.len() + (total / 8) as usize;
        self.bytes.extend_from_slice(&pending.to_le_bytes());
        self.bytes.truncate(finished);
        self.pending = pending >> (total & !7);
        self.pending_count = total % 8;
    }

    /// Appends a number after its length.
    pub fn write_sized(&mut self, value: u32) {
        let length = (u32::BITS - value.leading_zeros()).min(31);
        self.write(u64::from(value) << LENGTH_BITS | u64::from(length), LENGTH_BITS + sized_width(length));
    }

    /// Appends `count` zeros and a one.
    #[inline]
    fn write_unary(&mut self, mut count: u32) {
        while count >= MAX_BITS {
            self.write(0, MAX_BITS);
            count -= MAX_BITS;
        }
        self.write(1 << count, count + 1);
    }

    /// Appends a run of Rice codes: a shift, that many low bits of every value, then the rest of each in unary.
    /// Apart like this, no code's place depends on decoding the one before.
    #[inline]
    pub fn write_rice(&mut self, values: impl ExactSizeIterator<Item = u32> + Clone) {
        if values.len() == 0 {
            return;
        }
        let shift = rice_shift(values.clone().map(u64::from).sum(), values.len());
        self.write(shift.into(), SHIFT_BITS);
        if shift == ALL_ZERO {
            return;
        }
        // A local writer stays in registers.
        let mut bits = std::mem::take(self);
        values.clone().for_each(|value| bits.write(low_bits(value.into(), shift), shift));
        values.for_each(|value| bits.write_unary(value >> shift));
        *self = bits;
    }

    /// Appends the next `count` bits of another stream.
    pub fn copy(&mut self, source: &mut BitReader, mut count: u32) {
        self.bytes.reserve(count as usize / 8 + 16);
        while count > 0 {
            let step = count.min(MAX_BITS);
            self.write(low_bits(source.peek(), step), step);
            source.position += step as usize;
            count -= step;
        }
    }

    /// The bits written so far.
    pub fn position(&self) -> usize {
        self.bytes.len() * 8 + self.pending_count as usize
    }

    /// The stream, with zeros up to the end of its last byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.write(0, 7);
        self.bytes.as_slice().into()
    }
}

/// Reads zeros past the end of its bytes, so callers ask [`BitReader::overran`] once and not at every read.
#[derive(Clone, Copy)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next [`MAX_BITS`] bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = match rest.first_chunk() {
            Some(window) => u64::from_le_bytes(*window),
            None => last_bytes(rest),
        };
        window >> (self.position % 8)
    }

    /// Reads up to 32 bits.
    #[inline]
    pub fn read(&mut self, count: u32) -> u32 {
        let value = low_bits(self.peek(), count);
        self.position += count as usize;
        value as u32
    }

    /// Counts zeros up to and through a one, or stops after `limit` of them.
    #[inline]
    pub fn read_unary(&mut self, limit: u32) -> u32 {
        let zeros = self.peek().trailing_zeros().min(limit);
        self.position += (zeros + 1).min(limit) as usize;
        zeros
    }

    /// Undoes [`BitWriter::write_sized`].
    #[inline]
    pub fn read_sized(&mut self) -> u32 {
        let length = self.read(LENGTH_BITS);
        self.read(sized_width(length))
    }

    /// Undoes [`BitWriter::write_rice`].
    pub fn read_rice(&mut self, values: &mut [u32]) {
        let shift = if values.is_empty() { ALL_ZERO } else { self.read(SHIFT_BITS) };
        if shift == ALL_ZERO {
            return values.fill(0);
        }
        // A local reader stays in registers.
        let mut bits = *self;
        values.fill_with(|| bits.read(shift));
        let mut window = low_bits(bits.peek(), MAX_BITS);
        let mut start = bits.position;
        for value in values {
            while window == 0 {
                bits.position += MAX_BITS as usize;
                if bits.overran() {
                    *self = bits;
                    return;
                }
                window = low_bits(bits.peek(), MAX_BITS);
            }
            let one = bits.position + window.trailing_zeros() as usize;
            window &= window - 1;
            *value |= ((one - start) as u32) << shift;
            start = one + 1;
        }
        self.position = start;
    }

    /// Skips to the start of a byte.
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(8);
    }

    /// Whether more bits were read than there are.
    pub fn overran(&self) -> bool {
        self.position.div_ceil(8) > self.bytes.len()
    }

    /// Whether the last byte, and no more, has been reached.
    pub fn is_finished(&self) -> bool {
        self.position.div_ceil(8) == self.bytes.len()
    }
}

#[cold]
fn last_bytes(rest: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte))
}
