//! The `GenISA` intrinsics of Intel's graphics compiler.

use smallvec::smallvec;

use super::lane_mask::{has, lanes};
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::{arithmetic, float};
use crate::bits::ones;
use crate::requirements::LaneRequirement;
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// The operations of `WaveAll` and `WavePrefix`, indexed by their operation argument.
#[rustfmt::skip]
const OPERATIONS: [&str; 13] = [
    "add", "mul", "umin", "umax", "smin", "smax", "or", "xor", "and", "fadd", "fmul", "fmin", "fmax",
];

impl WaveState<'_> {
    pub(super) fn intel_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let name = step.instruction.opcode.strip_prefix("GenISA.")?;
        Some(match name {
            "discard" => self.discard(step).map(|()| WaveValue::new()),
            "simdLaneId" => self.per_lane(step.lanes, |lane| Ok(smallvec![(lane as u32).into()])),
            "simdSize" => {
                self.per_lane(step.lanes, |_| Ok(smallvec![(self.launch.lanes as u32).into()]))
            }
            "GradientX" | "GradientY" | "GradientXfine" | "GradientYfine" => {
                self.gradient(step, name)
            }
            "WaveShuffleIndex" | "simdShuffleDown" => self.shuffle(step),
            "WaveBallot" | "WaveAll" | "WavePrefix" => self.combine(step, name),
            _ => return None,
        })
    }

    fn gradient(&self, step: &Step, name: &str) -> ExecResult<WaveValue> {
        let format =
            step.instruction.explicit_type.float_format().ok_or_else(|| step.unsupported())?;
        // The bit of the lane number that differs between neighbours along the axis.
        let axis = if name.contains('X') { 1 } else { 2 };
        self.per_lane(step.lanes, |lane| {
            let origin = lane & !if name.ends_with("fine") { axis } else { 3 };
            let ends = [origin | axis, origin].map(|end| step.scalar(0, end).number(format));
            Ok(smallvec![float::apply(format, &ends, 0.0, |far, near, _| far - near)])
        })
    }

    /// As [`participants_of`](Self::participants_of), but obeying the intrinsic's helper-lane mode:
    /// 1 includes helper lanes, and 2 excludes them.
    fn participants_by_mode(&mut self, step: &Step) -> (u64, u64) {
        match step.instruction.helper_mode() {
            Some(2) if step.participants.is_none() => (step.active & self.live, 0),
            Some(1) => self.participants_of(step, step.need.max(LaneRequirement::WholeQuad)),
            _ => self.participants_of(step, step.need),
        }
    }

    /// Runs a shuffle. Under a mask policy it reads the source lane's register even if that lane is
    /// inactive.
    fn shuffle(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let ((participants, _), count) = (self.participants_by_mode(step), self.launch.lanes);
        let operands = &step.instruction.operands;
        // The operand and the lane to read. `WaveShuffleIndex(value, lane, mode)` has a helper-lane
        // mode. `simdShuffleDown(current, next, delta)` has none, and reads `next` past the wave's
        // end.
        let source = |lane: usize| match step.instruction.helper_mode() {
            Some(_) => {
                let index = step.scalar(1, lane).word()? as usize;
                Some((0, if operands[1].local().is_none() { index % count } else { index }))
            }
            None => {
                let index = lane + step.scalar(2, lane).word()? as usize;
                (index < 2 * count).then_some((index / count, index % count))
            }
        };
        let is_there = |&(operand, from): &(usize, usize)| {
            has(participants, from)
                || step.participants.is_some()
                || operands[operand].local().is_none()
        };
        self.per_lane(participants, |lane| {
            let source = source(lane).filter(is_there);
            Ok(source.map(|(operand, from)| step.datum(operand, from).into()).unwrap_or_default())
        })
    }

    /// Runs `WaveBallot`, `WaveAll` or `WavePrefix`. The last two take a value and an index into
    /// `OPERATIONS`. `WavePrefix` then takes whether it is inclusive, and whether the lane
    /// contributes.
    fn combine(&mut self, step: &Step, name: &str) -> ExecResult<WaveValue> {
        let (participants, maybe_active) = self.participants_by_mode(step);
        if maybe_active != 0 {
            return self.per_lane(0, |_| Ok(LaneValue::new()));
        }
        if name == "WaveBallot" {
            let votes = lanes(participants).map(|lane| Some(step.scalar(0, lane).exact()? << lane));
            let ballot = Scalar::maybe(votes.sum::<Option<u128>>().map(|mask| mask & ones(32)));
            return self.per_lane(step.lanes, |_| Ok(smallvec![ballot]));
        }
        let value_type = &step.instruction.explicit_type;
        let operation =
            *OPERATIONS.get(step.immediate(1)? as usize).ok_or_else(|| step.unsupported())?;
        let may_regroup = true;
        let add = |sum, value| {
            arithmetic::update(operation, value_type, sum, value, may_regroup)
                .ok_or_else(|| step.unsupported())
        };
        let mut sum = identity(operation, value_type);
        if name == "WaveAll" {
            sum = lanes(participants).try_fold(sum, |sum, lane| add(sum, step.scalar(0, lane)))?;
            return self.per_lane(step.lanes, |_| Ok(smallvec![sum]));
        }
        let is_inclusive = step.immediate(2)? != 0;
        self.per_lane(participants, |lane| {
            let before = sum;
            sum = match step.scalar(3, lane).exact() {
                Some(0) => sum,
                Some(_) => add(sum, step.scalar(0, lane))?,
                None => Scalar::UNDEFINED,
            };
            Ok(smallvec![if is_inclusive { sum } else { before }])
        })
    }
}

fn identity(operation: &str, value_type: &Type) -> Scalar {
    let all = ones(value_type.bits());
    let float = |value| value_type.float_format().map_or(0, |format| format.encode(value));
    Scalar::from(match operation {
        "mul" => 1,
        "umin" | "and" => all,
        "smin" => all >> 1,
        "smax" => all ^ all >> 1,
        "fmul" => float(1.0),
        "fmin" => float(f64::INFINITY),
        "fmax" => float(f64::NEG_INFINITY),
        _ => 0,
    })
}
