//! Bit streams that fill bytes from the lowest bit up, and the integer codes written to them.

/// The most bits that one call writes or reads: a 64-bit access, less the bits used of its first byte.
const MAX_BITS: u32 = 56;
/// A Rice quotient this large is an escape, so that an outlier costs a bounded number of bits.
const RICE_ESCAPE: u32 = 12;
/// The bits of a sized number's length.
const LENGTH_BITS: u32 = 5;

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

    /// Appends `value >> shift` in unary, then the bits that the shift dropped.
    #[inline]
    pub fn write_rice(&mut self, value: u32, shift: u32) {
        let quotient = value >> shift;
        if quotient < RICE_ESCAPE {
            self.write((low_bits(value.into(), shift) << 1 | 1) << quotient, quotient + 1 + shift);
        } else {
            self.write(0, RICE_ESCAPE);
            self.write_sized(value);
        }
    }

    /// The stream, with zeros up to the end of its last byte.
    pub fn finish(mut self) -> Box<[u8]> {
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
    #[inline]
    pub fn read_rice(&mut self, shift: u32) -> u32 {
        let window = self.peek();
        let quotient = window.trailing_zeros();
        if quotient < RICE_ESCAPE {
            self.position += (quotient + 1 + shift) as usize;
            quotient << shift | low_bits(window >> (quotient + 1), shift) as u32
        } else {
            self.position += RICE_ESCAPE as usize;
            self.read_sized()
        }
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
