//! The intrinsics that change or reveal which lanes are live.

use smallvec::{ToSmallVec, smallvec};

use super::lane_mask::{has, lanes, whole_quads};
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::requirements::LaneRequirement;
use crate::scalar::{LaneValue, Scalar};

impl WaveState<'_> {
    pub(super) fn mask_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let flag = |value: &dyn Fn(usize) -> Option<bool>| {
            self.per_lane(step.lanes, |lane| Ok(smallvec![Scalar::maybe(value(lane))]))
        };
        Some(match &step.instruction.opcode[..] {
            _ if !step.instruction.is_intrinsic => return None,
            "wqm" | "softwqm" | "strict.wqm" | "wwm" | "strict.wwm" => {
                self.per_lane(step.lanes, |lane| Ok(step.datum(0, lane).to_smallvec()))
            }
            "live.mask" => flag(&|lane| Some(has(self.live, lane))),
            // `ps.live` may be moved across a demote, so it is undefined in a demoted lane.
            "ps.live" => flag(&|lane| {
                Some(has(self.live, lane)).filter(|&is_live| is_live == has(self.covered, lane))
            }),
            "kill" | "wqm.demote" => self.discard(step).map(|()| WaveValue::new()),
            "init.exec" | "init.exec.from.input" => {
                self.replace_coverage(step).map(|()| WaveValue::new())
            }
            "set.inactive" => {
                let (participants, maybe_active) =
                    self.participants_of(step, LaneRequirement::Live);
                self.per_lane(step.lanes, |lane| {
                    Ok(if has(maybe_active, lane) {
                        LaneValue::new()
                    } else {
                        step.datum(usize::from(!has(participants, lane)), lane).to_smallvec()
                    })
                })
            }
            "wqm.vote" => {
                let (participants, _) = self.participants_of(step, step.need);
                self.per_lane(step.lanes, |lane| {
                    let votes = Vec::from_iter(lanes(whole_quads(1 << lane)).map(|voter| {
                        step.scalar(0, voter).exact().filter(|_| has(participants, voter))
                    }));
                    // An inactive lane's bit may still be set in the condition's mask, so its vote
                    // is unknown.
                    Ok(smallvec![Scalar::maybe(if votes.contains(&Some(1)) {
                        Some(true)
                    } else {
                        (!votes.contains(&None)).then_some(false)
                    })])
                })
            }
            _ => return None,
        })
    }

    pub(super) fn discard(&mut self, step: &Step) -> ExecResult {
        let (kills, before) = (step.instruction.opcode == "kill", self.running());
        for lane in lanes(step.active) {
            match step.keeps(lane) {
                Some(true) => {}
                None if has(self.live, lane) => {
                    return Err(step.undefined("a discard depends on an undefined value"));
                }
                _ => {
                    (self.live, self.killed) =
                        (self.live & !(1 << lane), self.killed | u64::from(kills) << lane)
                }
            }
        }
        self.killed |= before & !self.running();
        Ok(())
    }

    /// Runs `init.exec` or `init.exec.from.input`.
    pub(crate) fn replace_coverage(&mut self, step: &Step) -> ExecResult {
        let operand = |at: usize| {
            step.instruction.operands.get(at).and_then(|operand| operand.constant()).or_else(|| {
                self.launch.arguments.get(step.instruction.operands.get(at)?.local()?)?[0]
                    .first()?
                    .exact()
            })
        };
        // `init.exec.from.input` takes a 7-bit count of lanes from its input, at the given bit
        // offset.
        let mask = match step.instruction.opcode == "init.exec" {
            true => operand(0).map(|mask| mask as u64),
            false => operand(0)
                .zip(operand(1))
                .map(|(input, shift)| input >> (shift & 31) & 0x7f)
                .filter(|&count| count <= self.launch.lanes as u128)
                .map(|count| ((1u128 << count) - 1) as u64),
        };
        self.covered = mask
            .ok_or_else(|| step.undefined("the count of lanes is larger than the wave"))?
            & self.all_lanes();
        self.live = self.covered;
        Ok(())
    }

    /// Two masks for a cross-lane operation: the lanes that certainly take part, and those that may
    /// or may not.
    pub(super) fn participants_of(&mut self, step: &Step, need: LaneRequirement) -> (u64, u64) {
        if let Some(participants) = step.participants {
            return (participants, 0);
        }
        let (site, live) = (step.instruction.span.start, step.active & self.live);
        let maybe_active =
            if self.uses_whole_quads || self.launch.keeps_helpers { self.killed } else { 0 };
        match need {
            LaneRequirement::WholeWave => (step.lanes, 0),
            // A quad with only helper lanes here is enabled only if those helpers are, which is
            // unspecified.
            LaneRequirement::StrictQuad => (
                step.lanes & whole_quads(live),
                step.lanes & !whole_quads(live) | maybe_active & !step.lanes,
            ),
            LaneRequirement::WholeQuad if self.is_pixel && !self.outcome.lost_a_helper => {
                (step.active, maybe_active)
            }
            // With no live lane here, the result matters only if helpers compute it.
            _ if live == 0 && step.need < LaneRequirement::StrictQuad => {
                (step.active, maybe_active)
            }
            _ => {
                if (live != step.active || maybe_active != 0)
                    && !self.outcome.helper_dependent_ops.contains(&site)
                {
                    self.outcome.helper_dependent_ops.push(site);
                }
                if self.choices.poisons_helper_dependent {
                    (live, maybe_active | step.active & !live)
                } else if self.choices.with_helpers.contains(&site) {
                    (step.active, maybe_active)
                } else {
                    (live, 0)
                }
            }
        }
    }
}
