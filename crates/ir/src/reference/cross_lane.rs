//! Operations that read other lanes.

use smallvec::{ToSmallVec, smallvec};

use super::lane_mask::{has, lanes};
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::{arithmetic, float};
use crate::bits::ones;
use crate::requirements::LaneRequirement;
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// What a lane receives if its source lane is out of range or inactive.
#[derive(Clone, Copy)]
enum Fallback {
    Zero,
    /// The lane's own value of the given operand.
    Operand(usize),
    Undefined,
}

/// The lane that `lane` reads under this `DPP_CTRL`, or `None` if that is out of range. `Err` if
/// the control is invalid. A row is 16 lanes.
fn dpp_source(control: u32, lane: usize) -> Result<Option<usize>, ()> {
    let (row, place, count) = (lane & !15, lane & 15, control as usize & 15);
    Ok(match control {
        0..=0xff => Some(lane & !3 | (control as usize >> (2 * (lane & 3)) & 3)), // quad_perm
        0x101..=0x10f => (place + count < 16).then(|| lane + count),              // row_shl
        0x111..=0x11f => (place >= count).then(|| lane - count),                  // row_shr
        0x121..=0x12f => Some(row + (place + 16 - count) % 16),                   // row_ror
        0x130 => (lane < 63).then(|| lane + 1),                                   // wave_shl:1
        0x134 => Some((lane + 1) % 64),                                           // wave_rol:1
        0x138 => lane.checked_sub(1),                                             // wave_shr:1
        0x13c => Some((lane + 63) % 64),                                          // wave_ror:1
        0x140 => Some(row + 15 - place),                                          // row_mirror
        0x141 => Some((lane & !7) + 7 - (lane & 7)),                              // row_half_mirror
        0x142 => row.checked_sub(1),                                              // row_bcast:15
        0x143 => (lane >= 32).then_some(31),                                      // row_bcast:31
        0x150..=0x15f => Some(row + count),                                       // row_share
        0x160..=0x16f => Some(row + (place ^ count)),                             // row_xmask
        _ => return Err(()),
    })
}

/// The lane that `lane` reads for this offset of `ds_swizzle_b32`. `None` for the FFT mode, which
/// is not modelled.
fn swizzle_source(offset: usize, lane: usize) -> Option<usize> {
    let (half, place, mask) = (lane & 32, lane & 31, offset & 31);
    Some(match offset {
        // Bit mode: three 5-bit masks, lowest first, are ANDed, ORed and XORed with the lane.
        0..0x8000 => half + ((place & mask | offset >> 5 & 31) ^ (offset >> 10 & 31)),
        // Quad mode: two bits for each lane of a quad select its source.
        0x8000..0xc000 => lane & !3 | offset >> (2 * (lane & 3)) & 3,
        // Rotate mode: bits 5 to 9 are the distance and bit 10 the direction. The lane's bits in
        // `mask` do not change.
        0xc000..0xe000 => {
            let distance =
                if offset & 0x400 == 0 { offset >> 5 & 31 } else { 32 - (offset >> 5 & 31) };
            half + (place & mask | (place + distance) & !mask & 31)
        }
        _ => return None,
    })
}

impl WaveState<'_> {
    pub(super) fn cross_lane_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let (name, count) = (&step.instruction.opcode[..], self.launch.lanes);
        let select =
            |lane: usize, at: usize| step.scalar(at, lane).word().map(|word| word as usize);
        Some(match name {
            _ if !step.instruction.is_intrinsic => return None,
            "mov.dpp" | "update.dpp" => self.dpp(step),
            // Operand 1 has a 3-bit source for each lane of a group of eight.
            "mov.dpp8" => self.fetch(step, 0, Fallback::Zero, |lane| {
                Some(Some(lane & !7 | select(lane, 1)? >> (3 * (lane & 7)) & 7))
            }),
            "ds.swizzle" => self.fetch(step, 0, Fallback::Zero, |lane| {
                swizzle_source(select(lane, 1)? & 0xffff, lane).map(Some)
            }),
            // Operand 0 is a byte address: four times the source lane.
            "ds.bpermute" => {
                let reach = self.permute_reach();
                self.fetch(step, 1, Fallback::Zero, |lane| {
                    Some(Some(lane / reach * reach + select(lane, 0)? / 4 % reach))
                })
            }
            "ds.permute" => self.scatter(step),
            // In wave32, `v_permlane64_b32` writes nothing.
            "permlane64" if count < 64 => self.per_lane(0, |_| Ok(LaneValue::new())),
            "permlane64" => self.fetch(step, 0, Fallback::Undefined, |lane| Some(Some(lane ^ 32))),
            "permlane16" | "permlanex16" | "permlane16.var" | "permlanex16.var" => {
                self.permlane(step)
            }
            "readlane" | "readfirstlane" | "writelane" | "ballot" | "icmp" | "fcmp" => {
                self.wave_wide(step)
            }
            _ if name.starts_with("wave.reduce.") => self.wave_wide(step),
            "inverse.ballot" => self.per_lane(step.lanes, |lane| {
                Ok(smallvec![Scalar::maybe(
                    step.uniform(0, step.lanes).map(|mask| mask >> lane & 1)
                )])
            }),
            "mbcnt.lo" | "mbcnt.hi" => self.per_lane(step.lanes, |lane| {
                let below = ones(lane as u32) >> if name == "mbcnt.lo" { 0 } else { 32 };
                let counted = step.scalar(0, lane).word().zip(step.scalar(1, lane).word());
                Ok(smallvec![Scalar::maybe(
                    counted
                        .map(|(mask, base)| base.wrapping_add((mask & below as u32).count_ones())),
                )])
            }),
            "wavefrontsize" => self.per_lane(step.lanes, |_| Ok(smallvec![(count as u32).into()])),
            _ => return None,
        })
    }

    /// The size of the groups of lanes within which `ds.permute` and `ds.bpermute` move data.
    fn permute_reach(&self) -> usize {
        if self.launch.chip.has_wave_wide_bpermute { self.launch.lanes } else { 32 }
    }

    /// The helper lanes whose values are undefined for this operation. Only if its result is
    /// required in WQM or a strict region must a helper have computed what its neighbour reads.
    fn stale_helpers(&self, step: &Step) -> u64 {
        if step.need == LaneRequirement::Live && step.participants.is_none() {
            !self.live
        } else {
            0
        }
    }

    /// Gives each lane the value of `operand` in its source lane. `source` returns `None` if the
    /// choice of lane is undefined, and `Some(None)` if the lane is out of range.
    fn fetch(
        &mut self,
        step: &Step,
        operand: usize,
        fallback: Fallback,
        source: impl Fn(usize) -> Option<Option<usize>>,
    ) -> ExecResult<WaveValue> {
        let (participants, maybe_active) = self.participants_of(step, step.need);
        let stale = self.stale_helpers(step);
        self.per_lane(participants, |lane| {
            // A derivative is undefined if part of its quad took another branch or was killed.
            let is_derivative = |from: usize| {
                self.is_pixel
                    && from / 4 == lane / 4
                    && (step.need == LaneRequirement::WholeQuad || has(self.killed, from))
            };
            Ok(match (source(lane), fallback) {
                (Some(Some(from)), _) if has(participants & stale, from) => LaneValue::new(),
                (Some(Some(from)), _) if has(participants, from) => {
                    step.datum(operand, from).to_smallvec()
                }
                (Some(Some(from)), _) if has(maybe_active, from) || is_derivative(from) => {
                    LaneValue::new()
                }
                (Some(_), Fallback::Zero) => {
                    smallvec![0u32.into(); step.instruction.explicit_type.count()]
                }
                (Some(_), Fallback::Operand(old)) => step.datum(old, lane).to_smallvec(),
                _ => LaneValue::new(),
            })
        })
    }

    /// Runs `update.dpp(old, src, dpp_ctrl, row_mask, bank_mask, bound_ctrl)`, or `mov.dpp`, which
    /// has no `old`.
    fn dpp(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let has_old = step.instruction.opcode == "update.dpp";
        let src_operand = usize::from(has_old);
        let [control, rows, banks, bound_ctrl] =
            [1, 2, 3, 4].map(|at| step.immediate(src_operand + at));
        let (control, rows, banks) = (control?, rows?, banks?);
        dpp_source(control, 0).map_err(|()| step.unsupported())?;
        let old = if has_old { Fallback::Operand(0) } else { Fallback::Undefined };
        // Under `row_bcast`, a lane with no source is undefined instead of out of range.
        let source = |lane| {
            dpp_source(control, lane)
                .ok()
                .filter(|from| from.is_some() || !matches!(control, 0x142 | 0x143))
        };
        let mut lane_values = self.fetch(
            step,
            src_operand,
            if bound_ctrl? != 0 { Fallback::Zero } else { old },
            source,
        )?;
        // `row_mask` and `bank_mask` disable the write. A bank is four lanes of each row.
        for lane in
            lanes(step.lanes).filter(|lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 0)
        {
            lane_values[lane] =
                if has_old { step.datum(0, lane).to_smallvec() } else { LaneValue::new() };
        }
        Ok(lane_values)
    }

    /// Runs `permlane16(old, src, low_selects, high_selects, fi, bound_ctrl)` or `permlanex16`,
    /// which reads the other row of each 32 lanes. Each lane of a row has a 4-bit select. The
    /// `.var` forms have one select operand, which may differ between lanes.
    fn permlane(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let (name, count) = (&step.instruction.opcode, step.operands.len());
        let (fetch_inactive, bound_ctrl) =
            (step.immediate(count.wrapping_sub(2))?, step.immediate(count - 1)?);
        let fallback = match (fetch_inactive, bound_ctrl) {
            (0, 0) => Fallback::Operand(0),
            (0, _) => Fallback::Zero,
            _ => Fallback::Undefined,
        };
        self.fetch(step, 1, fallback, |lane| {
            let place = match name.ends_with("var") {
                true => step.scalar(2, lane).exact()?,
                false => step.uniform(2 + lane % 16 / 8, step.lanes)? >> (4 * (lane % 8)),
            };
            Some(Some(
                (lane & !15 ^ if name.contains("x16") { 16 } else { 0 }) + (place as usize & 15),
            ))
        })
    }

    /// `ds.permute`. A lane with several senders gets an undefined value.
    fn scatter(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let ((participants, maybe_active), reach) =
            (self.participants_of(step, step.need), self.permute_reach());
        let stale = self.stale_helpers(step);
        let target = |lane: usize| {
            Some((lane, lane / reach * reach + step.scalar(0, lane).word()? as usize / 4 % reach))
        };
        let sent: Option<Vec<_>> = lanes(participants).map(target).collect();
        self.per_lane(participants, |lane| {
            let senders = sent
                .as_ref()
                .filter(|_| maybe_active == 0)
                .map(|sent| Vec::from_iter(sent.iter().filter(|&&(_, receiver)| receiver == lane)));
            Ok(match senders.as_deref() {
                Some([]) => smallvec![0u32.into()],
                Some([only]) if !has(stale, only.0) => step.datum(1, only.0).to_smallvec(),
                _ => LaneValue::new(),
            })
        })
    }

    /// Operations with one result for the whole wave, and `writelane`.
    fn wave_wide(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let ((participants, maybe_active), name) =
            (self.participants_of(step, step.need), &step.instruction.opcode[..]);
        let named_lane = || {
            step.uniform(1, participants)
                .map(|lane| lane as usize)
                .filter(|&lane| lane < self.launch.lanes)
        };
        let result: Option<LaneValue> = match name {
            // The operands are the value, the lane to write, and what the other lanes keep.
            "writelane" => {
                let is_uniform = lanes(participants).all(|lane| {
                    Some(step.datum(0, lane))
                        == lanes(participants).next().map(|first| step.datum(0, first))
                });
                let value = |lane| {
                    named_lane().filter(|_| is_uniform).map(|named| {
                        step.datum(if lane == named { 0 } else { 2 }, lane).to_smallvec()
                    })
                };
                return self.per_lane(participants, |lane| Ok(value(lane).unwrap_or_default()));
            }
            "readlane" => named_lane()
                .filter(|&lane| has(participants, lane))
                .map(|lane| step.datum(0, lane).to_smallvec()),
            "readfirstlane" => lanes(participants | maybe_active)
                .next()
                .filter(|&lane| has(participants, lane))
                .map(|lane| step.datum(0, lane).to_smallvec()),
            _ if maybe_active != 0 => None,
            "ballot" | "icmp" | "fcmp" => {
                let vote = |lane| Some(vote(step, lane)? << lane);
                lanes(participants).map(vote).sum::<Option<u128>>().map(|mask| {
                    smallvec![(mask & ones(step.instruction.explicit_type.bits())).into()]
                })
            }
            _ => {
                let (operation, value_type) =
                    (&name["wave.reduce.".len()..], &step.instruction.explicit_type);
                // A `sub` reduction starts from zero.
                let start = operation.ends_with("sub").then(|| Scalar::from(0u32));
                let mut values =
                    start.into_iter().chain(lanes(participants).map(|lane| step.scalar(0, lane)));
                let (first, may_regroup) = (values.next().unwrap_or(Scalar::UNDEFINED), true);
                Some(smallvec![
                    values
                        .try_fold(first, |sum, value| {
                            arithmetic::update(operation, value_type, sum, value, may_regroup)
                        })
                        .ok_or_else(|| step.unsupported())?,
                ])
            }
        };
        self.per_lane(step.lanes, |_| Ok(result.clone().unwrap_or_default()))
    }
}

/// One lane's bit of `ballot`, `icmp` or `fcmp`. The predicate in operand 2 is numbered as in
/// LLVM's `CmpInst`: from 0 for floats, and from 32 for integers.
fn vote(step: &Step, lane: usize) -> Option<u128> {
    const FLOATS: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    const INTEGERS: [&str; 10] =
        ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    let (a, b, code) =
        (step.scalar(0, lane), step.scalar(1, lane), step.immediate(2).unwrap_or(0) as usize);
    match step.instruction.operands.first()?.value_type {
        _ if step.operands.len() == 1 => a.exact(),
        Type::Float(format) => float::compare(FLOATS.get(code)?, format, a, b).map(u128::from),
        ref integer => arithmetic::compare(
            INTEGERS.get(code.checked_sub(32)?)?,
            integer.bits(),
            a.exact()?,
            b.exact()?,
        )
        .map(u128::from),
    }
}
