//! What all kernels share: loading operands, spotting floats that need care, and writing back.

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*, u32x16};

use crate::{RegisterFile, SimdLevel, Word};

/// Runs one operation on 32 lanes. It returns `false`, having written nothing, when the float mode
/// or the values need the plain definition.
pub type Kernel = Box<dyn Fn(&mut RegisterFile) -> bool + Send + Sync>;

/// One word of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A row of the register file.
    Row(u16),
    /// The same value in every lane.
    Uniform(Word),
}

/// Where 32 lanes of an instruction find their operands and put their results.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// The low and high word of each source.
    pub sources: [[Input; 2]; 3],
    /// Which sources lose their sign.
    pub absolute: [bool; 3],
    /// Which sources are negated, after that.
    pub negate: [bool; 3],
    /// The lane mask that the instruction reads.
    pub mask_source: Word,
    /// The slot of the lanes to write.
    pub active: u8,
    /// The rows of the result's low and high word.
    pub destination: [u16; 2],
    /// The slots that receive the resulting lane mask.
    pub mask_destinations: [u8; 2],
}

/// What an operation reads and writes.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub sources: usize,
    /// The source whose high word is read too.
    pub wide_source: Option<usize>,
    pub result_words: usize,
    pub writes_mask: bool,
    pub takes_modifiers: bool,
    /// Denormal sources are flushed if MODE says so.
    pub float_sources: bool,
    /// The result is rounded and flushed as MODE says, and NaNs follow the hardware's rules.
    pub float_result: bool,
}

/// Sixteen lanes of each operand.
pub(crate) struct Operands<S: Simd> {
    pub a: u32x16<S>,
    pub b: u32x16<S>,
    pub c: u32x16<S>,
    pub high: u32x16<S>,
    pub mask: mask32x16<S>,
}

/// Sixteen lanes of each result.
#[derive(Clone, Copy)]
pub(crate) struct Results<S: Simd> {
    pub words: [u32x16<S>; 2],
    pub mask: mask32x16<S>,
    /// Lanes that need the plain definition.
    pub doubtful: mask32x16<S>,
}

pub(crate) trait Operation: 'static {
    const SHAPE: Shape;

    fn apply<S: Simd>(operands: Operands<S>) -> Results<S>;
}

pub(crate) fn build<O: Operation>(route: Route, level: SimdLevel) -> Option<Kernel> {
    let modified = route.absolute.contains(&true) || route.negate.contains(&true);
    if modified && !O::SHAPE.takes_modifiers {
        return None;
    }
    let signs = modified.then(|| Signs {
        keep: route.absolute.map(|absolute| u32::MAX >> u32::from(absolute)),
        flip: route.negate.map(|negate| u32::from(negate) << 31),
    });
    let plan = Plan { route, signs };
    Some(dispatch!(level.0, simd => boxed::<O, _>(simd, plan)))
}

/// Exchanges two rows in the lanes that the slot `active` names. It never declines.
pub fn swap(rows: [u16; 2], active: u8, level: SimdLevel) -> Kernel {
    fn boxed<S: Simd>(simd: S, rows: [u16; 2], active: u8) -> Kernel {
        Box::new(move |registers| {
            simd.vectorize(
                #[inline(always)]
                move || {
                    for half in 0..2 {
                        let active = lanes(simd, registers.scalar(active), half);
                        let (a, b) = (
                            load(simd, &Input::Row(rows[0]), registers, half),
                            load(simd, &Input::Row(rows[1]), registers, half),
                        );
                        active
                            .select(b, a)
                            .store_array(&mut registers.row_mut(rows[0]).as_chunks_mut().0[half]);
                        active
                            .select(a, b)
                            .store_array(&mut registers.row_mut(rows[1]).as_chunks_mut().0[half]);
                    }
                    true
                },
            )
        })
    }
    dispatch!(level.0, simd => boxed(simd, rows, active))
}

#[derive(Clone, Copy)]
struct Signs {
    keep: [u32; 3],
    flip: [u32; 3],
}

#[derive(Clone, Copy)]
struct Plan {
    route: Route,
    signs: Option<Signs>,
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

const ROUNDING_32: u32 = 0x03;
const KEEP_DENORMALS_32: u32 = 0x30;

#[inline(always)]
fn run<O: Operation, S: Simd>(simd: S, plan: &Plan, registers: &mut RegisterFile) -> bool {
    let (shape, route) = (O::SHAPE, &plan.route);
    if shape.float_result && registers.mode & ROUNDING_32 != 0 {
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
    let (shape, route, zero) = (O::SHAPE, &plan.route, u32x16::splat(simd, 0));
    let mut sources = [zero; 3];
    for (source, [low, _]) in sources.iter_mut().zip(&route.sources).take(shape.sources) {
        *source = load(simd, low, registers, half);
    }
    if let Some(signs) = plan.signs.as_ref().filter(|_| shape.takes_modifiers) {
        for (index, source) in sources.iter_mut().enumerate().take(shape.sources) {
            *source = (*source & signs.keep[index]) ^ signs.flip[index];
        }
    }
    let high = match shape.wide_source {
        Some(index) => load(simd, &route.sources[index][1], registers, half),
        None => zero,
    };
    let ([a, b, c], mask) = (sources, lanes(simd, route.mask_source.read(registers), half));
    let (results, active) =
        (O::apply(Operands { a, b, c, high, mask }), lanes(simd, active_bits, half));
    let flushes = registers.mode & KEEP_DENORMALS_32 != KEEP_DENORMALS_32;
    if (shape.float_sources || shape.float_result)
        && (doubts(shape, flushes, sources, results) & active).any_true()
    {
        return None;
    }
    let mut words = results.words;
    for (word, &row) in words.iter_mut().zip(&route.destination).take(shape.result_words) {
        *word = active.select(*word, load(simd, &Input::Row(row), registers, half));
    }
    Some((words, if shape.writes_mask { results.mask.to_bitmask() as u32 } else { 0 }))
}

#[inline(always)]
fn doubts<S: Simd>(
    shape: Shape,
    flushes: bool,
    sources: [u32x16<S>; 3],
    results: Results<S>,
) -> mask32x16<S> {
    let (result, mut doubtful) = (results.words[0], results.doubtful);
    if shape.float_result {
        doubtful |= result.bitcast::<f32x16<S>>().is_nan();
    }
    if flushes {
        // Doubling drops the sign, and subtracting one sends zero to the top: denormals come lowest.
        let mut least = if shape.float_result {
            result + result - 1
        } else {
            u32x16::splat(result.simd, u32::MAX)
        };
        for &source in &sources[..if shape.float_sources { shape.sources } else { 0 }] {
            least = least.min(source + source - 1);
        }
        doubtful |= least.simd_lt(0x00ff_ffff);
    }
    doubtful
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
