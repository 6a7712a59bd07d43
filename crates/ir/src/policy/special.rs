//! Runs the instructions that change the masks, or that behave differently under a policy than in
//! the reference interpreter.

use super::rules::{ExecMode, Policy};
use super::run::PolicyInterpreter;
use crate::bits::ones;
use crate::reference::lane_mask::{has, lanes, whole_quads};
use crate::reference::outcome::ExecResult;
use crate::reference::step::{Step, WaveValue};
use crate::scalar::{LaneValue, Scalar};

impl PolicyInterpreter<'_> {
    pub(super) fn execute(&mut self, site: usize, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        let bits = |mask| {
            self.wave.per_lane(step.lanes, |lane| Ok(LaneValue::from_buf([has(mask, lane).into()])))
        };
        match &instruction.opcode[..] {
            _ if self.plan.decisions[site].mode == ExecMode::Once => self.add_once(step),
            _ if instruction.has_side_effect() => self.run_side_effect(step),
            _ if !instruction.is_intrinsic => self.wave.execute(step),
            "live.mask" => bits(self.wave.live),
            // `ps.live` may be moved, and ends up at the function's entry.
            "ps.live" => bits(self.wave.covered),
            "set.inactive" => self.wave.per_lane(step.lanes, |lane| {
                Ok(step.datum(usize::from(!has(step.active, lane)), lane).into())
            }),
            _ if instruction.discards() => self.discard(step).map(|()| WaveValue::new()),
            _ if instruction.takes_derivatives() => self.wave.execute(&Step {
                lanes: whole_quads(step.lanes),
                operands: step.operands.clone(),
                ..*step
            }),
            _ => self.wave.execute(step),
        }
    }

    /// Runs an instruction with a side effect. Hardware does not know helper lanes, so every
    /// enabled lane has the effect.
    fn run_side_effect(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let live = std::mem::replace(&mut self.wave.live, step.active);
        let lane_values = self.wave.execute(step);
        self.wave.live = live & !(step.active & !self.wave.live);
        lane_values
    }

    fn discard(&mut self, step: &Step) -> ExecResult {
        let removes = step.instruction.calls("kill") && self.plan.policy == Policy::Amd;
        for lane in lanes(step.active) {
            match step.keeps(lane) {
                Some(true) => {}
                None if has(self.wave.live, lane) => {
                    return Err(step.undefined("a discard depends on an undefined value"));
                }
                _ => {
                    self.wave.live &= !(1 << lane);
                    self.wave.killed |= u64::from(removes) << lane;
                }
            }
        }
        Ok(())
    }

    /// Runs an atomic add once: the first lane adds the sum of all addends. Each lane receives the
    /// old value plus the addends of the lanes before it.
    fn add_once(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let Some((first, addend)) = lanes(step.active).next().zip(step.instruction.addend()) else {
            return Ok(WaveValue::new());
        };
        let all = ones(step.instruction.operands[addend].value_type.bits());
        let add = |a: Scalar, b: Scalar| {
            Scalar::maybe(a.exact().zip(b.exact()).map(|(a, b)| a.wrapping_add(b) & all))
        };
        let mut operands = step.operands.clone();
        operands[addend][first] =
            LaneValue::from_buf([lanes(step.active)
                .fold(0u32.into(), |sum, lane| add(sum, step.scalar(addend, lane)))]);
        let old = self.run_side_effect(&Step {
            operands,
            active: 1 << first,
            lanes: 1 << first,
            ..*step
        })?;
        let mut sum = old[first].first().copied().unwrap_or(Scalar::UNDEFINED);
        self.wave.per_lane(step.active, |lane| {
            let next = add(sum, step.scalar(addend, lane));
            Ok(LaneValue::from_buf([std::mem::replace(&mut sum, next)]))
        })
    }
}
