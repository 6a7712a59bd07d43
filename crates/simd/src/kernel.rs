//! A fast path as a function: it loads operands, detects special floats, and writes back.

use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};

use crate::level::SimdLevel;
use crate::operation::{Binder, Input, Modifiers, OperandMap, Operands, Operation};
use crate::registers::RegisterFile;
use crate::table::FastPath;
use crate::words::{LaneWords, condition, holds};

/// Runs one operation on 32 lanes. It returns `false`, having written nothing, when the float mode
/// or the values need the fallback, which is `quadwave-alu`'s definition.
pub type Kernel = Box<dyn Fn(&mut RegisterFile) -> bool + Send + Sync>;

impl FastPath {
    /// The kernel for these operands, unless their modifiers do not suit the computation. The
    /// instruction must have no modifier that `operand_map` cannot express.
    pub fn kernel(self, operand_map: OperandMap, level: SimdLevel) -> Option<Kernel> {
        self.bind(Builder { operand_map, level })
    }
}

struct Builder {
    operand_map: OperandMap,
    level: SimdLevel,
}

impl Binder for Builder {
    type Bound = Kernel;

    fn bind<O: Operation>(self) -> Option<Kernel> {
        let setup = KernelSetup {
            operand_map: self.operand_map,
            modifiers: Modifiers::of(&self.operand_map, O::SIGNATURE)?,
        };
        Some(dispatch!(self.level.0, simd => boxed::<O, _>(simd, setup)))
    }
}

#[derive(Clone, Copy)]
struct KernelSetup {
    operand_map: OperandMap,
    modifiers: Modifiers,
}

fn boxed<O: Operation, S: Simd>(simd: S, setup: KernelSetup) -> Kernel {
    Box::new(move |registers| {
        let setup = &setup;
        simd.vectorize(
            #[inline(always)]
            move || run::<O, S>(simd, setup, registers),
        )
    })
}

#[inline(always)]
fn run<O: Operation, S: Simd>(simd: S, setup: &KernelSetup, registers: &mut RegisterFile) -> bool {
    let (signature, operand_map) = (O::SIGNATURE, &setup.operand_map);
    if !signature.suits(registers.mode) {
        return false;
    }
    // One half at a time, because AVX2 has too few registers for the operands of both.
    let active_bits = registers.scalar(operand_map.active);
    let Some((lower, lower_bits)) = half::<O, S>(simd, setup, registers, 0, active_bits) else {
        return false;
    };
    let Some((upper, upper_bits)) = half::<O, S>(simd, setup, registers, 1, active_bits) else {
        return false;
    };
    for word in 0..signature.result_words {
        let row = registers.row_mut(operand_map.destination[word]).as_chunks_mut::<16>().0;
        lower[word].store_array(&mut row[0]);
        upper[word].store_array(&mut row[1]);
    }
    if signature.writes_mask {
        let bits = (lower_bits | upper_bits << 16) & active_bits;
        registers.set_scalar(operand_map.mask_destinations[0], bits);
        registers.set_scalar(operand_map.mask_destinations[1], bits);
    }
    true
}

/// The new destination words of lanes 0 to 15 or 16 to 31, and their bits of the resulting lane
/// mask. `None` if an active lane needs the fallback.
#[inline(always)]
fn half<O: Operation, S: Simd>(
    simd: S,
    setup: &KernelSetup,
    registers: &RegisterFile,
    half: usize,
    active_bits: u32,
) -> Option<([u32x16<S>; 2], u32)> {
    let (signature, operand_map, zero) =
        (O::SIGNATURE, &setup.operand_map, LaneWords(u32x16::splat(simd, 0)));
    let mut sources = [zero; 3];
    for (source, [low, _]) in sources.iter_mut().zip(&operand_map.sources).take(signature.sources) {
        *source = LaneWords(load(simd, low, registers, half));
    }
    let high = match signature.wide_source {
        Some(index) => LaneWords(load(simd, &operand_map.sources[index][1], registers, half)),
        None => zero,
    };
    let [a, b, c] = sources;
    let mask = LaneWords(condition(lanes(simd, operand_map.mask_source.read(registers), half)));
    let (results, unclamped) = setup.modifiers.apply::<O, _>(Operands { a, b, c, high, mask });
    let (mut needs_fallback, active) = (results.needs_fallback, lanes(simd, active_bits, half));
    if signature.float_result {
        needs_fallback = needs_fallback | unclamped.unordered(unclamped);
    }
    if signature.flushes(registers.mode) {
        let mut rank = (if signature.float_result { unclamped } else { zero }).denormal_rank();
        for source in &sources[..if signature.float_sources { signature.sources } else { 0 }] {
            rank = rank.greatest(source.denormal_rank());
        }
        needs_fallback = needs_fallback | rank.ranks_as_denormal();
    }
    if (signature.float_sources || signature.float_result)
        && (holds(needs_fallback.0) & active).any_true()
    {
        return None;
    }
    let mut words = [results.words[0].0, results.words[1].0];
    for (word, &row) in words.iter_mut().zip(&operand_map.destination).take(signature.result_words)
    {
        *word = active.select(*word, load(simd, &Input::Row(row), registers, half));
    }
    Some((words, if signature.writes_mask { holds(results.mask.0).to_bitmask() as u32 } else { 0 }))
}

#[inline(always)]
fn load<S: Simd>(simd: S, input: &Input, registers: &RegisterFile, half: usize) -> u32x16<S> {
    match *input {
        Input::Row(row) => u32x16::load_array_ref(simd, &registers.row(row).as_chunks().0[half]),
        Input::Uniform(word) => u32x16::splat(simd, word.read(registers)),
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, bits: u32, half: usize) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, u64::from(bits >> (16 * half) & 0xffff))
}
