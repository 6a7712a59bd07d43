//! Integer operations.

use super::lane_mask::whole_quads;
use super::outcome::{ExecResult, Halt};
use super::step::unsupported;
use super::{float, predicate};
use crate::bits::{ones, signed};
use crate::module::Instruction;
use crate::scalar::Scalar;
use crate::types::Type;

pub(super) fn compare(predicate: &str, width: u32, a: u128, b: u128) -> Option<bool> {
    let order = if predicate.starts_with('s') {
        signed(a, width).cmp(&signed(b, width))
    } else {
        a.cmp(&b)
    };
    predicate::holds(predicate.trim_start_matches(['s', 'u']), order)
}

/// The wrapped result of `add`, `sub` or `mul`, and whether it overflowed.
pub(super) fn overflowing(
    name: &str,
    is_signed: bool,
    width: u32,
    a: u128,
    b: u128,
) -> (u128, bool) {
    let (x, y) = (signed(a, width), signed(b, width));
    let (wrapped, unsigned, as_signed) = match name {
        "add" => (a.wrapping_add(b), a.checked_add(b), x.checked_add(y)),
        "sub" => (a.wrapping_sub(b), a.checked_sub(b), x.checked_sub(y)),
        _ => (a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)),
    };
    let wrapped = wrapped & ones(width);
    (
        wrapped,
        if is_signed {
            as_signed != Some(signed(wrapped, width))
        } else {
            unsigned != Some(wrapped)
        },
    )
}

/// One step of an atomic or a reduction: combines `old` with `data`. `None` if `operation` is
/// unknown. `may_regroup` says that the order of the steps is unspecified, which matters for
/// floats.
pub(super) fn update(
    operation: &str,
    value_type: &Type,
    old: Scalar,
    data: Scalar,
    may_regroup: bool,
) -> Option<Scalar> {
    if matches!(operation, "xchg" | "swap") {
        return Some(data);
    }
    if let Some(format) = value_type.float_format() {
        return float::update(operation, format, old, data, may_regroup);
    }
    let (width, a, b) = (value_type.bits(), old.bits, data.bits);
    let bits = match operation {
        "add" => a.wrapping_add(b),
        "sub" => a.wrapping_sub(b),
        "mul" => a.wrapping_mul(b),
        "and" => a & b,
        "nand" => !(a & b),
        "or" => a | b,
        "xor" => a ^ b,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "min" | "smin" => signed(a, width).min(signed(b, width)) as u128,
        "max" | "smax" => signed(a, width).max(signed(b, width)) as u128,
        "inc" | "uinc_wrap" => {
            if a >= b {
                0
            } else {
                a + 1
            }
        }
        "dec" | "udec_wrap" => {
            if a == 0 || a > b {
                b
            } else {
                a - 1
            }
        }
        "usub_cond" => a.checked_sub(b).unwrap_or(a),
        "usub_sat" | "csub" => a.saturating_sub(b),
        _ => return None,
    };
    Some(Scalar::maybe(old.exact().and(data.exact()).map(|_| bits & ones(width))))
}

/// Computes one element of an integer instruction whose first operand has `width` bits.
pub(super) fn compute(
    instruction: &Instruction,
    width: u32,
    scalars: &[Scalar],
) -> ExecResult<Scalar> {
    let name = &instruction.opcode[..];
    // `a`, `b` and `c` are the operands zero-extended, and `x` and `y` the first two sign-extended.
    let [a, b, c] = [0, 1, 2].map(|at| scalars.get(at).map_or(0, |scalar| scalar.bits));
    let (x, y, all) = (signed(a, width), signed(b, width), ones(width));
    let is_known = scalars.iter().all(|scalar| scalar.exact().is_some());
    let result_width = if instruction.explicit_type == Type::Void {
        width
    } else {
        instruction.explicit_type.bits()
    };
    // Whether the result is defined, given a condition that makes it poison under `flag`.
    let obeys = |flag: &str, is_poison: bool| !(is_poison && instruction.has(flag));
    let is_int_min = x == signed(!(all >> 1) & all, width);
    let result =
        match name {
            "add" | "sub" | "mul" => {
                let [(wrapped, unsigned), (_, as_signed)] =
                    [false, true].map(|is_signed| overflowing(name, is_signed, width, a, b));
                (obeys("nuw", unsigned) && obeys("nsw", as_signed)).then_some(wrapped)
            }
            "udiv" | "urem" | "sdiv" | "srem"
                if b == 0
                    || scalars[1].exact().is_none()
                    || name.starts_with('s') && is_int_min && y == -1 =>
            {
                return Err(Halt::Undefined(
                    instruction.span.clone(),
                    "a division by zero, or one that overflows",
                ));
            }
            "udiv" => obeys("exact", a % b != 0).then_some(a / b),
            "sdiv" => obeys("exact", x % y != 0).then_some((x / y) as u128),
            "urem" => Some(a % b),
            "srem" => Some((x % y) as u128),
            "shl" | "lshr" | "ashr" if b >= width.into() => None,
            "shl" => (obeys("nuw", (a << b & all) >> b != a)
                && obeys("nsw", signed(a << b & all, width) >> b != x))
            .then_some(a << b),
            "lshr" | "ashr" => obeys("exact", a & ones(b as u32) != 0)
                .then_some(if name == "lshr" { a >> b } else { (x >> b) as u128 }),
            "and" => Some(a & b),
            "or" => obeys("disjoint", a & b != 0).then_some(a | b),
            "xor" => Some(a ^ b),
            "icmp" => {
                let holds = compare(instruction.words.last().map_or("", |word| word), width, a, b)
                    .ok_or_else(|| unsupported(instruction))?;
                obeys("samesign", (x < 0) != (y < 0)).then_some(holds.into())
            }
            "trunc" => (obeys("nuw", a > ones(result_width))
                && obeys("nsw", signed(a, result_width) != x))
            .then_some(a),
            "zext" | "inttoptr" | "ptrtoint" | "ptrtoaddr" => obeys("nneg", x < 0).then_some(a),
            "sext" => Some(x as u128),
            _ if !instruction.is_intrinsic => return Err(unsupported(instruction)),
            "umin" | "umax" | "smin" | "smax" => {
                update(name, &Type::Int(width), a.into(), b.into(), false).map(|result| result.bits)
            }
            // For `abs`, `ctlz` and `cttz`, `b` is the flag that makes the edge case poison.
            "abs" => (!is_int_min || b == 0).then_some(x.unsigned_abs()),
            "ucmp" => Some(a.cmp(&b) as i128 as u128),
            "scmp" => Some(x.cmp(&y) as i128 as u128),
            "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" => {
                Some(match overflowing(&name[1..4], name.starts_with('s'), width, a, b) {
                    (wrapped, false) => wrapped,
                    _ if name.starts_with('s') => {
                        if x < 0 {
                            !(all >> 1)
                        } else {
                            all >> 1
                        }
                    }
                    _ => {
                        if name == "uadd.sat" {
                            all
                        } else {
                            0
                        }
                    }
                })
            }
            "ushl.sat" | "sshl.sat" if b >= width.into() => None,
            "ushl.sat" => Some(if (a << b & all) >> b == a { a << b } else { all }),
            "sshl.sat" => Some(match signed(a << b & all, width) >> b == x {
                true => a << b,
                false if x < 0 => !(all >> 1),
                false => all >> 1,
            }),
            "ctpop" => Some(a.count_ones().into()),
            "ctlz" => (a != 0 || b == 0).then(|| (a.leading_zeros() + width - 128).into()),
            "cttz" => (a != 0 || b == 0).then_some(a.trailing_zeros().min(width).into()),
            "bitreverse" => Some(a.reverse_bits() >> (128 - width)),
            "bswap" => Some(a.swap_bytes() >> (128 - width)),
            "fshl" | "fshr" => {
                let count = (c % u128::from(width)) as u32;
                let left = if name == "fshl" { count } else { width - count };
                Some(a.unbounded_shl(left) | b.unbounded_shr(width - left))
            }
            "sffbh" => Some(if x == 0 || x == -1 {
                all
            } else {
                ((if x < 0 { !a & all } else { a }).leading_zeros() + width - 128).into()
            }),
            "ubfe" | "sbfe" => {
                let (offset, count) = (b as u32 % width, c as u32 % width);
                Some(if name == "ubfe" {
                    a >> offset & ones(count)
                } else {
                    signed((x >> offset) as u128 & ones(count), count) as u128
                })
            }
            "mul.u24" => Some((a & ones(24)) * (b & ones(24))),
            "mul.i24" => Some((signed(a, 24) * signed(b, 24)) as u128),
            "mulhi.u24" => Some(((a & ones(24)) * (b & ones(24))) >> 32),
            "mulhi.i24" => Some(((signed(a, 24) * signed(b, 24)) >> 32) as u128),
            "alignbyte" => Some((a << 32 | b) >> (c % 4 * 8)),
            "perm" => (0..4)
                .map(|at| Some(permuted_byte(a << 32 | b, c >> (8 * at) & 0xff) << (8 * at)))
                .sum(),
            "lerp" => Some(
                (0..4)
                    .map(|at| ((byte(a, at) + byte(b, at) + (byte(c, at) & 1)) / 2) << (8 * at))
                    .sum(),
            ),
            "sad.u8" | "sad.hi.u8" | "msad.u8" => {
                let counted = (0..4).filter(|&at| name != "msad.u8" || byte(b, at) != 0);
                let sum: u128 = counted.map(|at| byte(a, at).abs_diff(byte(b, at))).sum();
                Some(c + (sum << if name == "sad.hi.u8" { 16 } else { 0 }))
            }
            "sad.u16" => Some(c + (a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16)),
            "s.wqm" => Some(whole_quads(a as u64).into()),
            "s.quadmask" => {
                Some((0..width / 4).map(|quad| u128::from(a >> (4 * quad) & 15 != 0) << quad).sum())
            }
            "s.bitreplicate" => Some((0..32).map(|bit| (a >> bit & 1) * (3 << (2 * bit))).sum()),
            _ => return Err(unsupported(instruction)),
        };
    Ok(Scalar::maybe(result.filter(|_| is_known).map(|bits| bits & ones(result_width))))
}

fn byte(word: u128, at: u32) -> u128 {
    word >> (8 * at) & 0xff
}

/// One byte of `v_perm_b32`. Selectors 0 to 7 pick a byte, 8 to 11 replicate the sign of a 16-bit
/// half, 12 gives zero and the rest give 0xff.
fn permuted_byte(bytes: u128, selector: u128) -> u128 {
    match selector {
        0..8 => bytes >> (8 * selector) & 0xff,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}
