//! `D = A * B + C` for 16 by 16 results.
//!
//! Lane `n` of each group of 16 lanes holds part of row `n` of A and of column `n` of B, C and D.
//! A and B order their common dimension alike, so only positions within lanes matter here.

use quadwave_isa::{Class, Matrix, OpInfo, Source, Target, VectorAlu};

use super::element::Element;
use super::words::{Read, WordSource};
use crate::bits::ones;
use crate::mode::Mode;

#[derive(Clone, Debug)]
pub(super) struct Product {
    factors: [Factor; 2],
    result: Element,
    destination: WordSource,
    addend: WordSource,
    /// The bits of each element of C that `abs` clears and `neg` flips.
    addend_signs: [u32; 2],
    /// Where a sparse A has its indices.
    indices: Option<WordSource>,
    /// The length of a row of A as it is stored.
    depth: usize,
    /// On gfx11 the half that holds 16-bit results, on gfx12 the set of indices.
    op_sel: usize,
    clamp: bool,
    /// As on gfx11, every group of lanes has its own copy of A and B.
    replicated: bool,
    /// How many groups of 16 lanes the wave has.
    groups: usize,
}

#[derive(Clone, Debug)]
struct Factor {
    words: WordSource,
    element: Element,
    source: Source,
}

impl Factor {
    fn at(&self, read: Read, lane: usize, position: usize) -> f64 {
        let bits = bits_at(self.words, read, lane, position, self.element.width());
        self.element.factor(bits, position, &self.source)
    }
}

fn bits_at(words: WordSource, read: Read, lane: usize, position: usize, width: usize) -> u32 {
    let first = position * width;
    words.read(read, first / 32, lane) >> (first % 32) & ones(width as u32) as u32
}

impl Product {
    pub(super) fn new(info: &OpInfo, alu: &VectorAlu, target: Target) -> Option<Self> {
        let Class::Matrix(Matrix { is_sparse: sparse, depth }) = info.class else { return None };
        let depth = usize::from(depth);
        let result = Element::of(info.result_type()?)?;
        let left = Element::of(*info.types.get(1)?)?;
        let right = Element::of(info.source_type()?)?;
        let [a, b, c] = alu.sources;
        let (a, b, c) = (a?, b?, c?);
        let factor = |source: Source, element| {
            Some(Factor { words: WordSource::registers(source.operand)?, element, source })
        };
        let third = WordSource::registers(c.operand).or_else(|| {
            let bits = c.operand.constant(result.value_type())? & ones(result.width() as u32);
            Some(WordSource::Constant(bits * (u64::MAX / ones(result.width() as u32))))
        })?;
        let destination = WordSource::registers(alu.destination?.operand)?;
        let has_signs = !sparse && !matches!(result, Element::Integer(_));
        let sign = u32::from(has_signs) << (result.width() - 1);
        Some(Self {
            factors: [factor(a, left)?, factor(b, right)?],
            result,
            destination,
            addend: if sparse { destination } else { third },
            addend_signs: [c.negate_high, c.negate].map(|set| sign * u32::from(set)),
            indices: sparse.then_some(third),
            depth: if sparse { depth / 2 } else { depth },
            op_sel: alu.op_sel.into(),
            clamp: alu.clamp,
            replicated: target.chip().has_wmma_256b,
            groups: target.wave_size.lanes() / 16,
        })
    }

    pub(super) fn run(&self, mode: Mode, read: Read) -> Vec<[u32; 64]> {
        let (width, per_lane) = (self.result.width(), 16 / self.groups);
        // gfx11 gives each result a register of its own.
        let stride = if self.replicated { 32 / width } else { 1 };
        let half = if self.replicated { (self.op_sel >> 2) % stride } else { 0 };
        let kept = |word| {
            std::array::from_fn(|lane| self.destination.read(read, word, lane) & self.kept_bits())
        };
        let mut registers: Vec<[u32; 64]> = (0..per_lane * stride * width / 32).map(kept).collect();
        for index in 0..per_lane {
            let position = index * stride + half;
            let register = &mut registers[position * width / 32];
            for (lane, word) in register[..16 * self.groups].iter_mut().enumerate() {
                let [clear, flip] = self.addend_signs;
                let start = bits_at(self.addend, read, lane, position, width) & !clear ^ flip;
                let products = self.products(read, self.row(lane / 16, index), lane);
                let sum = self.result.sum(mode, start, products, self.clamp);
                *word |= sum << (position * width % 32);
            }
        }
        registers
    }

    /// The bits of each destination register that keep their value.
    fn kept_bits(&self) -> u32 {
        match self.replicated && self.result.width() == 16 {
            true if self.op_sel & 4 == 0 => 0xffff_0000,
            true => 0xffff,
            false => 0,
        }
    }

    /// The row of D that the lanes of `group` hold as their element number `index`.
    fn row(&self, group: usize, index: usize) -> usize {
        if self.replicated {
            index * self.groups + group
        } else {
            group % 2 * 8 + group / 2 * 4 + index
        }
    }

    fn products(&self, read: Read, row: usize, lane: usize) -> impl Iterator<Item = f64> {
        let [a, b] = &self.factors;
        // A lane holds at least one whole register of A, so the last groups may hold none.
        let per_lane = match self.replicated {
            true => self.depth,
            false => (self.depth / self.groups).max(32 / a.element.width()),
        };
        (0..self.depth).map(move |k| {
            let group = if self.replicated { lane / 16 } else { k / per_lane };
            let (position, a_lane) = (k % per_lane, 16 * group + row);
            let (b_group, b_position) = match self.indices {
                None => (group, position),
                Some(indices) => {
                    let set = self.op_sel % (16 / per_lane);
                    let index = bits_at(indices, read, a_lane, set * per_lane + position, 2);
                    let expanded = position / 2 * 4 + index as usize;
                    let b_per_lane = 2 * self.depth / self.groups;
                    (group + expanded / b_per_lane * 2, expanded % b_per_lane)
                }
            };
            a.at(read, a_lane, position) * b.at(read, 16 * b_group + lane % 16, b_position)
        })
    }
}
