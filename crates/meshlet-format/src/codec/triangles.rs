//! A cluster's triangles, as a walk that grows a region one triangle at a time.
//!
//! Each step crosses a gate, an edge of the region, and says what lies beyond it. That is nearly always a new vertex
//! or the next one along the region's border, so a triangle takes under three bits. The walk also decides the order
//! of the triangles and the numbering of the vertices, and gives each vertex a triangle to be predicted from.

use super::bits::{BitReader, BitWriter};
use crate::Error;
use crate::cluster::{Cluster, MAX_TRIANGLES, MAX_VERTICES, MaterialRange};
use crate::error::require;

const VERTEX_BITS: u32 = MAX_VERTICES.ilog2();

/// What lies beyond a gate, in unary, commonest first.
mod step {
    pub const NEW: u32 = 0;
    pub const AFTER: u32 = 1;
    pub const NOTHING: u32 = 2;
    pub const BEFORE: u32 = 3;
    pub const NUMBERED: u32 = 4;
}

/// A directed edge that a further triangle could have, and the far corner of the triangle on its other side.
#[derive(Clone, Copy)]
pub struct Gate {
    pub from: u8,
    pub to: u8,
    pub behind: u8,
}

/// The state that the encoder and the decoder both keep, in the walk's own numbering.
///
/// The gate to be crossed next is passed from step to step instead, which keeps it in registers.
struct Region {
    /// For each vertex, the gate through which it was reached.
    entries: Vec<Gate>,
    /// The gates left for later, latest last.
    gates: Vec<Gate>,
    /// Whether a triangle so far has each directed edge.
    edges: [bool; MAX_VERTICES * MAX_VERTICES],
    /// The other end of the latest gate from each vertex.
    after: [u8; MAX_VERTICES],
    /// The other end of the latest gate to each vertex.
    before: [u8; MAX_VERTICES],
}

fn slot(vertex: u8) -> usize {
    usize::from(vertex) % MAX_VERTICES
}

fn edge(from: u8, to: u8) -> usize {
    slot(from) * MAX_VERTICES + slot(to)
}

impl Region {
    #[inline(always)]
    fn new() -> Self {
        Self {
            entries: Vec::with_capacity(MAX_VERTICES),
            gates: Vec::with_capacity(MAX_TRIANGLES),
            edges: [false; _],
            after: [0; _],
            before: [0; _],
        }
    }

    #[inline]
    fn next_gate(&mut self) -> Option<Gate> {
        loop {
            let gate = self.gates.pop()?;
            if !self.edges[edge(gate.from, gate.to)] {
                return Some(gate);
            }
        }
    }

    #[inline]
    fn add_vertex(&mut self, entry: Gate) -> u8 {
        self.entries.push(entry);
        (self.entries.len() - 1) as u8
    }

    /// Adds a vertex that no gate leads to. It is predicted to equal the one before.
    fn add_seed_vertex(&mut self) -> u8 {
        let last = self.entries.len().saturating_sub(1) as u8;
        self.add_vertex(Gate { from: last, to: last, behind: last })
    }

    /// Adds a triangle that no gate leads to, and returns the next gate.
    fn add_seed(&mut self, [a, b, c]: [u8; 3]) -> Option<Gate> {
        self.add_edges([a, b, c]);
        for gate in
            [Gate { from: b, to: a, behind: c }, Gate { from: a, to: c, behind: b }, Gate { from: c, to: b, behind: a }]
        {
            if self.open(gate) {
                self.gates.push(gate);
            }
        }
        self.next_gate()
    }

    /// Adds the triangle beyond a gate, and returns the next gate.
    #[inline(always)]
    fn cross(&mut self, Gate { from, to, .. }: Gate, tip: u8) -> Option<Gate> {
        self.add_edges([from, to, tip]);
        let (first, second) = (Gate { from, to: tip, behind: to }, Gate { from: tip, to, behind: from });
        match (self.open(first), self.open(second)) {
            (true, true) => {
                self.gates.push(first);
                Some(second)
            }
            (true, false) => Some(first),
            (false, true) => Some(second),
            (false, false) => self.next_gate(),
        }
    }

    #[inline(always)]
    fn add_edges(&mut self, [a, b, c]: [u8; 3]) {
        for edge in [edge(a, b), edge(b, c), edge(c, a)] {
            self.edges[edge] = true;
        }
    }

    /// Records a gate in the border and returns true, unless a triangle has its edge already.
    #[inline(always)]
    fn open(&mut self, gate: Gate) -> bool {
        let is_free = !self.edges[edge(gate.from, gate.to)];
        if is_free {
            self.after[slot(gate.from)] = gate.to;
            self.before[slot(gate.to)] = gate.from;
        }
        is_free
    }
}

/// The vertices in the order in which the walk met them.
pub struct Walk {
    /// Each one's index in the cluster that was encoded.
    pub order: Vec<u8>,
    /// The gate through which each one was reached.
    pub entries: Vec<Gate>,
}

struct Encoder<'a> {
    bits: &'a mut BitWriter,
    region: Region,
    order: Vec<u8>,
    numbers: [Option<u8>; MAX_VERTICES],
}

impl Encoder<'_> {
    #[inline]
    fn write_step(&mut self, step: u32) {
        self.bits.write((1 << step) % (1 << step::NUMBERED), (step + 1).min(step::NUMBERED));
    }

    #[inline]
    fn name(&mut self, vertex: u8, number: u8) -> u8 {
        self.order.push(vertex);
        self.numbers[slot(vertex)] = Some(number);
        number
    }

    fn write_seed(&mut self, triangle: [u8; 3]) -> Option<Gate> {
        let triangle = triangle.map(|vertex| match self.numbers[slot(vertex)] {
            Some(number) => {
                self.bits.write(u64::from(number) << 1, 1 + VERTEX_BITS);
                number
            }
            None => {
                self.bits.write(1, 1);
                let number = self.region.add_seed_vertex();
                self.name(vertex, number)
            }
        });
        self.region.add_seed(triangle)
    }

    #[inline]
    fn write_crossing(&mut self, gate: Gate, tip: u8) -> Option<Gate> {
        let (step, number) = match self.numbers[slot(tip)] {
            None => {
                let number = self.region.add_vertex(gate);
                (step::NEW, self.name(tip, number))
            }
            Some(number) if number == self.region.after[slot(gate.to)] => (step::AFTER, number),
            Some(number) if number == self.region.before[slot(gate.from)] => (step::BEFORE, number),
            Some(number) => (step::NUMBERED, number),
        };
        self.write_step(step);
        if step == step::NUMBERED {
            self.bits.write(number.into(), VERTEX_BITS);
        }
        self.region.cross(gate, number)
    }
}

/// Writes the triangles of each material range in turn.
pub fn encode(bits: &mut BitWriter, cluster: &Cluster) -> Walk {
    let mut encoder =
        Encoder { bits, region: Region::new(), order: Vec::with_capacity(MAX_VERTICES), numbers: [None; _] };
    // For each directed edge, a triangle that has it. Triangles count from 1 here, so that 0 is never waiting.
    let mut owners = [0u8; MAX_VERTICES * MAX_VERTICES];
    let mut waiting = [false; 256];
    let mut start = 0;
    for range in &cluster.ranges {
        let end = usize::from(range.last_triangle) + 1;
        for (index, &[a, b, c]) in (start + 1..).zip(&cluster.triangles[start..end]) {
            waiting[index] = true;
            for edge in [edge(a, b), edge(b, c), edge(c, a)] {
                owners[edge] = index as u8;
            }
        }
        let mut seed = start;
        let mut left = end - start;
        let mut next = None;
        while left > 0 {
            next = if let Some(gate) = next {
                let Gate { from, to, .. } = gate;
                let [from, to] = [from, to].map(|number| encoder.order[usize::from(number)]);
                let owner = usize::from(owners[edge(from, to)]);
                if !std::mem::take(&mut waiting[owner]) {
                    encoder.write_step(step::NOTHING);
                    next = encoder.region.next_gate();
                    continue;
                }
                let [a, b, c] = cluster.triangles[owner - 1];
                encoder.write_crossing(gate, a ^ b ^ c ^ from ^ to)
            } else {
                while !std::mem::take(&mut waiting[seed + 1]) {
                    seed += 1;
                }
                encoder.write_seed(cluster.triangles[seed])
            };
            left -= 1;
        }
        encoder.region.gates.clear();
        start = end;
    }
    Walk { order: encoder.order, entries: encoder.region.entries }
}

/// Reads the triangles of `ranges`, and returns the gate through which each vertex was reached.
pub fn decode(
    bits: &mut BitReader,
    ranges: &[MaterialRange],
    triangles: &mut Vec<[u8; 3]>,
) -> Result<Vec<Gate>, Error> {
    let mut region = Region::new();
    triangles.clear();
    for range in ranges {
        let mut next: Option<Gate> = None;
        while triangles.len() <= usize::from(range.last_triangle) {
            next = if let Some(gate) = next {
                let tip = match bits.read_unary(step::NUMBERED) {
                    step::NEW => region.add_vertex(gate),
                    step::AFTER => region.after[slot(gate.to)],
                    step::NOTHING => {
                        next = region.next_gate();
                        continue;
                    }
                    step::BEFORE => region.before[slot(gate.from)],
                    _ => read_number(bits, &region)?,
                };
                triangles.push([gate.from, gate.to, tip]);
                region.cross(gate, tip)
            } else {
                let mut corner = || match bits.read(1) {
                    1 => Ok(region.add_seed_vertex()),
                    _ => read_number(bits, &region),
                };
                let triangle = [corner()?, corner()?, corner()?];
                triangles.push(triangle);
                region.add_seed(triangle)
            };
        }
        region.gates.clear();
    }
    require!(region.entries.len() <= MAX_VERTICES, "it has more than {MAX_VERTICES} vertices");
    Ok(region.entries)
}

fn read_number(bits: &mut BitReader, region: &Region) -> Result<u8, Error> {
    let number = bits.read(VERTEX_BITS);
    require!((number as usize) < region.entries.len(), "a triangle names vertex {number} too early");
    Ok(number as u8)
}
