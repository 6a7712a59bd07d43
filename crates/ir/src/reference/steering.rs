//! Works back from the operands of a comparison to a change of the input that would make them equal,
//! or nearly so.

use super::frame::Frame;
use super::lane_mask::lanes;
use super::outcome::{Hint, HintSource};
use super::state::WaveState;
use super::step::Step;
use crate::bits::{ones, signed};
use crate::float_format::FloatFormat;
use crate::module::{Function, Instruction, Operand};
use crate::types::Type;

/// The most definitions that are followed back from an operand.
const DEPTH: usize = 8;

/// The most cases of a `switch` that become goals.
const CASES: usize = 32;

/// The instructions whose result changes course where their first two operands meet.
const COMPARING: [&str; 8] = ["icmp", "fcmp", "smin", "smax", "umin", "umax", "minnum", "maxnum"];

impl WaveState<'_> {
    /// Notes which goals a comparison meets. On its first execution, hints at the others are added.
    pub(super) fn steer(&mut self, function: &Function, frame: &Frame, step: &Step) {
        let (instruction, operands) = (step.instruction, &step.instruction.operands);
        let is_switch = instruction.opcode == "switch";
        if operands.len() < 2 || !is_switch && !COMPARING.contains(&&instruction.opcode[..]) {
            return;
        }
        let element = operands[0].value_type.element();
        // For each goal, the value that operand `side` must have.
        let goals = |side: usize, lane| match is_switch {
            true => operands[1..].iter().take(CASES).filter_map(Operand::constant).collect(),
            false => step
                .scalar(1 - side, lane)
                .exact()
                .map(|other| around(element, other, side == 1))
                .unwrap_or_default(),
        };
        let is_new = !self.outcome.comparisons.contains_key(&instruction.span.start);
        let steering = self.outcome.comparisons.entry(instruction.span.start).or_default();
        for lane in lanes(step.active & self.live) {
            let own = step.scalar(0, lane).exact();
            let met =
                goals(0, lane).into_iter().enumerate().filter(|&(_, wanted)| own == Some(wanted));
            steering.met |= met.fold(0, |mask, (goal, _)| mask | 1 << goal);
        }
        let Some(lane) = lanes(step.active & self.live).next().filter(|_| is_new) else { return };
        let solver = Solver { function, frame, lane, is_outermost: self.calls.len() == 1 };
        for (side, operand) in operands[..if is_switch { 1 } else { 2 }].iter().enumerate() {
            for (goal, wanted) in (0..).zip(goals(side, lane)) {
                let solved = solver.solve(operand, 0, wanted, DEPTH);
                steering.hints.extend(solved.map(|(source, bits)| Hint {
                    goal,
                    lane,
                    source,
                    bits,
                }));
            }
        }
    }
}

/// `bits`, and its neighbours above and below, or below and above if `is_mirrored`. A float also has
/// neighbours far enough away to survive rounding.
fn around(element: &Type, bits: u128, is_mirrored: bool) -> Vec<u128> {
    let far = element.float_format().map(|format| 1 << (format.fraction_bits() / 2));
    let step = |distance: i128| {
        bits.wrapping_add_signed(if is_mirrored { -distance } else { distance })
            & ones(element.bits())
    };
    [0, 1, -1].into_iter().chain(far.into_iter().flat_map(|far| [far, -far])).map(step).collect()
}

/// The values of one lane of one call.
struct Solver<'a> {
    function: &'a Function,
    frame: &'a Frame<'a>,
    lane: usize,
    is_outermost: bool,
}

impl Solver<'_> {
    fn value(&self, operand: &Operand, element: usize) -> Option<u128> {
        let Some(local) = operand.local() else { return operand.constant() };
        let scalar = self.frame.own[local].get(self.lane)?.get(element)?;
        scalar.exact().or(operand.value_type.float_format().map(|_| scalar.bits))
    }

    /// An input, and the value of it, that may give one `element` of `operand` the value `wanted`.
    fn solve(
        &self,
        operand: &Operand,
        element: usize,
        wanted: u128,
        depth: usize,
    ) -> Option<(HintSource, u128)> {
        let (local, current, depth) =
            (operand.local()?, self.value(operand, element)?, depth.checked_sub(1)?);
        let wanted = wanted & ones(operand.value_type.bits());
        let by_value = Some((
            HintSource::Value(current, operand.value_type.bits().div_ceil(8) as usize),
            wanted,
        ));
        let Some(definition) = self.function.definition(operand) else {
            return if self.is_outermost {
                Some((HintSource::Argument(local, element), wanted))
            } else {
                by_value
            };
        };
        let (name, operands) = (&definition.opcode[..], &definition.operands);
        let axis = || "xyz".find(name.rsplit('.').next()?);
        match name {
            _ if definition.loads() || definition.is_atomic() || name == "call" => by_value,
            _ if definition.names("workitem") => Some((HintSource::ItemId(axis()?), wanted)),
            _ if definition.names("workgroup") => Some((HintSource::GroupId(axis()?), wanted)),
            "extractelement" => {
                self.solve(&operands[0], self.value(&operands[1], 0)? as usize, wanted, depth)
            }
            // These pass one of their operands on.
            "phi" | "select" | "freeze" | "readfirstlane" | "bitcast" | "smin" | "smax"
            | "umin" | "umax" | "minnum" | "maxnum" | "abs" | "fabs" => {
                let sources = operands.iter().skip(usize::from(name == "select"));
                let is_passed = |source: &&Operand| {
                    name.ends_with("abs") || self.value(source, element) == Some(current)
                };
                sources
                    .filter(is_passed)
                    .take(2)
                    .find_map(|source| self.solve(source, element, wanted, depth))
            }
            _ => (0..operands.len().min(2)).find_map(|side| {
                let own = self.value(&operands[side], element)?;
                let other =
                    operands.get(1 - side).map_or(Some(0), |other| self.value(other, element))?;
                let needed = match operands[side].value_type.float_format() {
                    Some(format) => invert_float(definition, format, side, other, wanted),
                    None => invert_integer(definition, side, [own, other], wanted),
                };
                self.solve(&operands[side], element, needed?, depth)
            }),
        }
    }
}

/// A value of operand `side`, which is now `own`, that makes an instruction give `wanted`.
fn invert_integer(
    instruction: &Instruction,
    side: usize,
    [own, other]: [u128; 2],
    wanted: u128,
) -> Option<u128> {
    let (width, result) =
        (instruction.operands[side].value_type.bits(), &instruction.explicit_type);
    let shift = u32::try_from(other).ok().filter(|&shift| shift < width);
    Some(match (&instruction.opcode[..], side) {
        ("add", _) => wanted.wrapping_sub(other),
        ("sub", 0) => wanted.wrapping_add(other),
        ("sub", _) => other.wrapping_sub(wanted),
        ("xor", _) => wanted ^ other,
        ("and", _) => own & !other | wanted,
        ("or", _) => own & other | wanted & !other,
        ("mul", _) if other != 0 => {
            // Newton's iteration doubles the right bits of an odd number's inverse.
            let odd = other >> other.trailing_zeros();
            let inverse = (0..6).fold(odd, |inverse: u128, _| {
                inverse.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(inverse)))
            });
            (wanted >> other.trailing_zeros()).wrapping_mul(inverse)
                & ones(width.saturating_sub(other.trailing_zeros()))
        }
        ("udiv" | "sdiv", 0) => wanted.wrapping_mul(other),
        ("urem" | "srem", 0) | ("zext" | "sext" | "ptrtoint" | "inttoptr", _) => wanted,
        ("shl", 0) => wanted >> shift?,
        ("lshr" | "ashr", 0) => wanted << shift? | own & ones(shift?),
        ("trunc", _) => own & !ones(result.bits()) | wanted,
        ("bswap", 0) => wanted.swap_bytes() >> (128 - width),
        ("bitreverse", 0) => wanted.reverse_bits() >> (128 - width),
        ("ctpop", 0) if wanted <= width.into() => ones(wanted as u32),
        ("ctlz", 0) => ones(width.checked_sub(wanted.try_into().ok()?)?),
        ("cttz", 0) => 1u128.unbounded_shl(wanted.try_into().ok()?),
        ("sitofp" | "uitofp", _) => result.float_format()?.value(wanted) as i128 as u128,
        _ => return None,
    })
}

/// The same for an operand that is a float.
fn invert_float(
    instruction: &Instruction,
    format: FloatFormat,
    side: usize,
    other: u128,
    wanted: u128,
) -> Option<u128> {
    let (name, result) = (&instruction.opcode[..], &instruction.explicit_type);
    let (other, value) =
        (format.value(other), result.float_format().unwrap_or(format).value(wanted));
    Some(format.encode(match (name, side) {
        ("fadd", _) => value - other,
        ("fsub", 0) => value + other,
        ("fsub", _) => other - value,
        ("fmul", _) => value / other,
        ("fdiv", 0) => value * other,
        ("fdiv", _) => other / value,
        ("fneg", _) => -value,
        ("sqrt", _) => value * value,
        (
            "fpext" | "fptrunc" | "floor" | "ceil" | "trunc" | "rint" | "round" | "canonicalize",
            _,
        ) => value,
        ("fptosi", _) => signed(wanted, result.bits()) as f64,
        ("fptoui", _) => wanted as f64,
        _ => return None,
    }))
}
