//! A fast path as a function: it loads operands, spots floats that need care, and writes back.

use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};

use crate::operation::{Binder, Modifiers, Operands, Operation};
use crate::words::{Words, condition, holds};
use crate::{Input, RegisterFile, Route, SimdLevel, table};

/// Runs one operation on 32 lanes. It returns `false`, having written nothing, when the float mode
/// or the values need the plain definition.
pub type Kernel = Box<dyn Fn(&mut RegisterFile) -> bool + Send + Sync>;

/// The kernel of an operation, if it has one. The instruction must have no modifier that `route`
/// cannot express.
pub fn kernel(operation: &str, route: Route, level: SimdLevel) -> Option<Kernel> {
    table::find(operation, Builder { route, level })
}

struct Builder {
    route: Route,
    level: SimdLevel,
}

impl Binder for Builder {
    type Bound = Kernel;

    fn bind<O: Operation>(self) -> Option<Kernel> {
        let plan = Plan { route: self.route, modifiers: Modifiers::of(&self.route, O::SHAPE)? };
        Some(dispatch!(self.level.0, simd => boxed::<O, _>(simd, plan)))
    }
}

#[derive(Clone, Copy)]
struct Plan {
    route: Route,
    modifiers: Modifiers,
}

fn boxed<O: Operation, S: Simd>(simd: S, plan: Plan) -> Kernel {
    Box::new(move |registers| {
        let plan = &plan;
        simd.vectorize(
            #[inline(always)]
            move || run::<O, S>(simd, plan, registers),
        )
    })
}

#[inline(always)]
fn run<O: Operation, S: Simd>(simd: S, plan: &Plan, registers: &mut RegisterFile) -> bool {
    let (shape, route) = (O::SHAPE, &plan.route);
    if !shape.suits(registers.mode) {
        return false;
    }
    // One half at a time, because AVX2 has too few registers for the operands of both.
    let active_bits = registers.scalar(route.active);
    let Some((lower, lower_bits)) = half::<O, S>(simd, plan, registers, 0, active_bits) else {
        return false;
    };
    let Some((upper, upper_bits)) = half::<O, S>(simd, plan, registers, 1, active_bits) else {
        return false;
    };
    for word in 0..shape.result_words {
        let row = registers.row_mut(route.destination[word]).as_chunks_mut::<16>().0;
        lower[word].store_array(&mut row[0]);
        upper[word].store_array(&mut row[1]);
    }
    if shape.writes_mask {
        let bits = (lower_bits | upper_bits << 16) & active_bits;
        registers.set_scalar(route.mask_destinations[0], bits);
        registers.set_scalar(route.mask_destinations[1], bits);
    }
    true
}

/// What sixteen lanes of the destination become, and their bits of the lane mask.
#[inline(always)]
fn half<O: Operation, S: Simd>(
    simd: S,
    plan: &Plan,
    registers: &RegisterFile,
    half: usize,
    active_bits: u32,
) -> Option<([u32x16<S>; 2], u32)> {
    let (shape, route, zero) = (O::SHAPE, &plan.route, Words(u32x16::splat(simd, 0)));
    let mut sources = [zero; 3];
    for (source, [low, _]) in sources.iter_mut().zip(&route.sources).take(shape.sources) {
        *source = Words(load(simd, low, registers, half));
    }
    let high = match shape.wide_source {
        Some(index) => Words(load(simd, &route.sources[index][1], registers, half)),
        None => zero,
    };
    let [a, b, c] = sources;
    let mask = Words(condition(lanes(simd, route.mask_source.read(registers), half)));
    let (results, unclamped) = plan.modifiers.apply::<O, _>(Operands { a, b, c, high, mask });
    let (mut doubtful, active) = (results.doubtful, lanes(simd, active_bits, half));
    if shape.float_result {
        doubtful = doubtful | unclamped.unordered(unclamped);
    }
    if shape.flushes(registers.mode) {
        let mut rank = (if shape.float_result { unclamped } else { zero }).denormal_rank();
        for source in &sources[..if shape.float_sources { shape.sources } else { 0 }] {
            rank = rank.greatest(source.denormal_rank());
        }
        doubtful = doubtful | rank.ranks_as_denormal();
    }
    if (shape.float_sources || shape.float_result) && (holds(doubtful.0) & active).any_true() {
        return None;
    }
    let mut words = [results.words[0].0, results.words[1].0];
    for (word, &row) in words.iter_mut().zip(&route.destination).take(shape.result_words) {
        *word = active.select(*word, load(simd, &Input::Row(row), registers, half));
    }
    Some((words, if shape.writes_mask { holds(results.mask.0).to_bitmask() as u32 } else { 0 }))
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
