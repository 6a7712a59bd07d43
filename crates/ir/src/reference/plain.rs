//! Instructions whose result in a lane depends only on that lane's operands.

use smallvec::{SmallVec, ToSmallVec, smallvec};

use super::outcome::{ExecResult, Halt};
use super::step::unsupported;
use super::{arithmetic, fat_pointer, float, pointer, special};
use crate::module::Instruction;
use crate::scalar::{LaneValue, Scalar, Tolerance, regroup};
use crate::types::Type;

/// Prefixes of the intrinsics that only guide the compiler or the scheduler, and compute nothing.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "dbg.", "sched.", "iglp.", "s.waitcnt", "s.wait.", "s.sleep", "s.nop", "s.setprio", "donothing",
    "experimental.convergence", "experimental.noalias", "wave.barrier", "s.dcache", "buffer.wbinvl1", "sideeffect",
    "prefetch", "s.prefetch", "s.buffer.prefetch",  "invariant.", "fake.use", "dead",  "s.incperflevel", "s.decperflevel",
];

/// Computes one lane's result. An empty result is undefined in every element.
pub(super) fn compute(instruction: &Instruction, operands: &[&[Scalar]]) -> ExecResult<LaneValue> {
    let (name, explicit_type) = (&instruction.opcode[..], &instruction.explicit_type);
    let first_type =
        instruction.operands.first().map_or(explicit_type, |operand| &operand.value_type);
    let index = |operand: usize| {
        operands[operand]
            .first()
            .and_then(|scalar| scalar.exact())
            .map(|bits| bits as usize)
            .filter(|&index| index < operands[0].len())
    };
    let undefined = |cause| Err(Halt::Undefined(instruction.span.clone(), cause));
    Ok(match name {
        _ if instruction.is_intrinsic && HINTS.iter().any(|hint| name.starts_with(hint)) => {
            LaneValue::new()
        }
        _ if let Some(result) = fat_pointer::compute(instruction, operands) => result,
        "stacksave" | "s.getpc" | "queue.ptr" => smallvec![Scalar::hidden(0)],
        "stackrestore" => match operands.first().and_then(|operand| operand.first()) {
            Some(&saved) if saved == Scalar::hidden(0) => LaneValue::new(),
            _ => return undefined("`stackrestore` is given what `stacksave` did not return"),
        },
        "assume" if operands.first().and_then(|operand| operand.first()?.exact()) != Some(1) => {
            return undefined("an assumption does not hold");
        }
        "assume" => LaneValue::new(),
        "unreachable" | "trap" => return undefined("a lane reaches a trap"),
        "freeze"
        | "expect"
        | "arithmetic.fence"
        | "ssa.copy"
        | "launder.invariant.group"
        | "strip.invariant.group"
            if !operands.is_empty() =>
        {
            operands[0].to_smallvec()
        }
        "bitcast" => regroup(operands[0], first_type.bits(), explicit_type.bits()),
        "extractelement" => index(1).map(|at| smallvec![operands[0][at]]).unwrap_or_default(),
        "insertelement" => index(2)
            .map(|at| [&operands[0][..at], operands[1], &operands[0][at + 1..]].concat().into())
            .unwrap_or_default(),
        "shufflevector" => {
            let both = [operands[0], operands[1]].concat();
            operands[2]
                .iter()
                .map(|at| {
                    at.exact()
                        .and_then(|at| both.get(at as usize).copied())
                        .unwrap_or(Scalar::UNDEFINED)
                })
                .collect()
        }
        "extractvalue" | "insertvalue" => {
            let (member, start) =
                instruction.indices.iter().fold((first_type, 0usize), |(outer, start), &at| {
                    let member = outer.member(at);
                    (member.value_type, start.saturating_add(member.first_scalar))
                });
            let (before, rest) =
                operands[0].split_at_checked(start).ok_or_else(|| unsupported(instruction))?;
            let (own, after) =
                rest.split_at_checked(member.count()).ok_or_else(|| unsupported(instruction))?;
            if name == "extractvalue" {
                own.to_smallvec()
            } else {
                [before, operands[1], after].concat().into()
            }
        }
        "cvt.pkrtz" | "cvt.pk.i16" | "cvt.pk.u16" | "cvt.pknorm.i16" | "cvt.pknorm.u16" => operands
            .iter()
            .flat_map(|operand| operand.iter())
            .map(|&scalar| float::pack(name, scalar))
            .collect(),
        _ if instruction.is_intrinsic
            && let Some(result) = special::compute(instruction, operands) =>
        {
            result
        }
        _ if name.ends_with(".with.overflow") && operands.len() == 2 => {
            let pairs = operands[0].iter().zip(operands[1]).map(|(a, b)| {
                Some(arithmetic::overflowing(
                    name.get(1..4)?,
                    name.starts_with('s'),
                    first_type.bits(),
                    a.exact()?,
                    b.exact()?,
                ))
            });
            pairs
                .clone()
                .map(|pair| Scalar::maybe(pair.map(|(wrapped, _)| wrapped)))
                .chain(pairs.map(|pair| Scalar::maybe(pair.map(|(_, overflowed)| overflowed))))
                .collect()
        }
        _ if let Some(operation) = name.strip_prefix("vector.reduce.") => {
            let mut elements = operands.iter().flat_map(|operand| operand.iter().copied());
            let (first, may_regroup) = (elements.next().unwrap_or(Scalar::UNDEFINED), true);
            smallvec![
                elements
                    .try_fold(first, |sum, element| arithmetic::update(
                        operation,
                        explicit_type,
                        sum,
                        element,
                        may_regroup
                    ))
                    .ok_or_else(|| unsupported(instruction))?,
            ]
        }
        _ => {
            let element = |at: usize| {
                let scalars: SmallVec<[_; 3]> = operands
                    .iter()
                    .map(|operand| {
                        operand.get(at).or(operand.first()).copied().unwrap_or(Scalar::UNDEFINED)
                    })
                    .collect();
                elementwise(instruction, first_type.element(), &scalars)
            };
            (0..operands.iter().map(|operand| operand.len()).max().unwrap_or(1))
                .map(element)
                .collect::<ExecResult<_>>()?
        }
    })
}

fn elementwise(
    instruction: &Instruction,
    first_type: &Type,
    scalars: &[Scalar],
) -> ExecResult<Scalar> {
    let (name, explicit_type) = (&instruction.opcode[..], instruction.explicit_type.element());
    match (name, scalars) {
        ("select", &[condition, yes, no]) => {
            let Some(condition) = condition.exact() else { return Ok(Scalar::UNDEFINED) };
            let (operand, mut chosen) = if condition != 0 { (1, yes) } else { (2, no) };
            let operand = &instruction.operands[operand];
            // LLVM may fold a select of a constant NaN into an operation that produces another NaN.
            if let Some(format) = operand
                .value_type
                .float_format()
                .filter(|format| operand.local().is_none() && format.value(chosen.bits).is_nan())
            {
                chosen.tolerance = Tolerance::Near(format, 0.0);
            }
            Ok(float::with_flags(instruction, operand.value_type.float_format(), chosen))
        }
        ("getelementptr", [base, indices @ ..]) => {
            Ok(pointer::offset(instruction, first_type, *base, indices)
                .unwrap_or(Scalar::UNDEFINED))
        }
        ("is.shared" | "is.private", &[flat]) => {
            Ok(Scalar::maybe(pointer::is_in(if name == "is.shared" { 3 } else { 5 }, flat)))
        }
        ("addrspacecast.nonnull", &[from]) => Ok(pointer::cast(from, first_type, explicit_type)
            .filter(|to| {
                from.bits != pointer::null(first_type) && to.bits != pointer::null(explicit_type)
            })
            .unwrap_or(Scalar::UNDEFINED)),
        ("addrspacecast", &[from]) => {
            Ok(pointer::cast(from, first_type, explicit_type).unwrap_or(Scalar::UNDEFINED))
        }
        ("ptrmask", &[from, mask]) => {
            Ok(pointer::mask(first_type, from, mask).unwrap_or(Scalar::UNDEFINED))
        }
        // Two pointers into one object are ordered as their offsets are.
        ("icmp", &[a, b]) if pointer::share_object(a, b) => {
            arithmetic::compute(instruction, first_type.bits(), &[a.bits.into(), b.bits.into()])
        }
        _ if first_type.float_format().is_some() || explicit_type.float_format().is_some() => {
            float::compute(instruction, first_type, scalars).ok_or_else(|| unsupported(instruction))
        }
        _ => arithmetic::compute(instruction, first_type.bits(), scalars),
    }
}
