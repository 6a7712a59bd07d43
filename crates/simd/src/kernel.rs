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
    let zeros = [u32x16::splat(simd, 0); 2];
    let mut sources = [zeros; 3];
    for (source, [low, _]) in sources.iter_mut().zip(&route.sources).take(shape.sources) {
        *source = load(simd, low, registers);
    }
    if let Some(signs) = plan.signs.as_ref().filter(|_| shape.takes_modifiers) {
        for (index, [lower, upper]) in sources.iter_mut().enumerate().take(shape.sources) {
            *lower = (*lower & signs.keep[index]) ^ signs.flip[index];
            *upper = (*upper & signs.keep[index]) ^ signs.flip[index];
        }
    }
    let high = match shape.wide_source {
        Some(index) => load(simd, &route.sources[index][1], registers),
        None => zeros,
    };
    let mask = split(simd, route.mask_source.read(registers));
    let [a, b, c] = sources;
    let lower = O::apply(Operands { a: a[0], b: b[0], c: c[0], high: high[0], mask: mask[0] });
    let upper = O::apply(Operands { a: a[1], b: b[1], c: c[1], high: high[1], mask: mask[1] });

    let active_bits = registers.scalar(route.active);
    let active = split(simd, active_bits);
    if shape.float_sources || shape.float_result {
        let flushes = registers.mode & KEEP_DENORMALS_32 != KEEP_DENORMALS_32;
        let doubtful = (doubts(shape, flushes, [a[0], b[0], c[0]], lower) & active[0])
            | (doubts(shape, flushes, [a[1], b[1], c[1]], upper) & active[1]);
        if doubtful.any_true() {
            return false;
        }
    }
    for word in 0..shape.result_words {
        let row = registers.row_mut(route.destination[word]).as_chunks_mut::<16>().0;
        active[0]
            .select(lower.words[word], u32x16::load_array_ref(simd, &row[0]))
            .store_array(&mut row[0]);
        active[1]
            .select(upper.words[word], u32x16::load_array_ref(simd, &row[1]))
            .store_array(&mut row[1]);
    }
    if shape.writes_mask {
        let bits = (lower.mask.to_bitmask() | upper.mask.to_bitmask() << 16) as u32 & active_bits;
        registers.set_scalar(route.mask_destinations[0], bits);
        registers.set_scalar(route.mask_destinations[1], bits);
    }
    true
}

#[inline(always)]
fn doubts<S: Simd>(
    shape: Shape,
    flushes: bool,
    sources: [u32x16<S>; 3],
    results: Results<S>,
) -> mask32x16<S> {
    let result = results.words[0].bitcast::<f32x16<S>>();
    let mut doubtful = results.doubtful;
    if shape.float_result {
        doubtful |= result.is_nan();
    }
    if flushes {
        if shape.float_result {
            doubtful |= result.is_subnormal();
        }
        for source in &sources[..if shape.float_sources { shape.sources } else { 0 }] {
            doubtful |= source.bitcast::<f32x16<S>>().is_subnormal();
        }
    }
    doubtful
}

#[inline(always)]
fn load<S: Simd>(simd: S, input: &Input, registers: &RegisterFile) -> [u32x16<S>; 2] {
    match *input {
        Input::Row(row) => {
            let row = registers.row(row).as_chunks::<16>().0;
            [u32x16::load_array_ref(simd, &row[0]), u32x16::load_array_ref(simd, &row[1])]
        }
        Input::Uniform(word) => [u32x16::splat(simd, word.read(registers)); 2],
    }
}

#[inline(always)]
fn split<S: Simd>(simd: S, bits: u32) -> [mask32x16<S>; 2] {
    [
        mask32x16::from_bitmask(simd, u64::from(bits & 0xffff)),
        mask32x16::from_bitmask(simd, u64::from(bits >> 16)),
    ]
}
