//! Instructions that read other lanes, where a stale value becomes a poisoned one.

use quadwave_isa::{Body, Class, Dpp, DppPattern, Instruction, Interpolation, Op, Operand};
use quadwave_wave::LaneMask;

use super::state::Shadow;
use super::taint::LaneTaint;
use crate::event::Event;
use crate::finding::{LaneRead, TaintOrigin};
use crate::registers::bits;

/// Whether DPP gives every lane one corner, row or column of its quad, as it does for a derivative.
/// A reduction swaps lanes instead, and may rely on a lane with no source keeping its value.
fn is_quad_broadcast(instruction: &Instruction) -> bool {
    let Body::Vector(alu) = &instruction.body else { return false };
    let Some(Dpp {
        pattern: DppPattern::QuadPermute(sources), row_mask: 0xf, bank_mask: 0xf, ..
    }) = alu.dpp
    else {
        return false;
    };
    sources.iter().all(|&source| sources[usize::from(source)] == source)
}

impl Shadow {
    /// The taint that lanes get by reading `vgpr` in other lanes. `reads` gives each reading lane
    /// with the lane that it reads.
    pub(super) fn read_across_lanes(
        &self,
        event: Event,
        vgpr: u8,
        reads: impl Iterator<Item = (usize, usize)>,
    ) -> LaneTaint {
        let source = self.taint(vgpr.into());
        let read = |(reader, lane): (usize, usize)| match (
            source.stale >> lane & 1 != 0,
            source.poisoned >> lane & 1 != 0,
        ) {
            (true, _) if reader != lane => LaneTaint::poisoned(
                1 << reader,
                TaintOrigin::Inactive(self.stale_read(event, source, lane)),
            ),
            (false, false) => LaneTaint::NONE,
            _ if reader == lane => source.within(1 << lane),
            _ => LaneTaint::poisoned(1 << reader, source.origin),
        };
        // Only one origin is kept, so prefer that of a covered lane to a helper's.
        let [mut live, mut others] = [LaneTaint::NONE; 2];
        for pair in reads.filter(|pair| (source.stale | source.poisoned) >> pair.1 & 1 != 0) {
            let all = if event.wave.coverage().contains(pair.0) { &mut live } else { &mut others };
            *all = all.or(read(pair));
        }
        live.or(others)
    }

    /// Describes the present instruction's read of `lane`, which is stale in `source`.
    fn stale_read(&self, event: Event, source: LaneTaint, lane: usize) -> LaneRead {
        let (skip, reader) = (source.skip, event.instruction);
        let switched_off_by = self.exec_history.switched_off_by(lane, skip.time);
        LaneRead {
            reader,
            step: self.step as u32,
            lane: lane as u8,
            vgpr: skip.vgpr,
            skipped_by: Some(skip.instruction as usize),
            switched_off_by,
        }
    }

    /// Follows DPP, a permlane, a swizzle or a permute.
    pub(super) fn move_lanes(&mut self, event: Event, fetches_inactive: bool) {
        let Some(movement) = &event.effects.movement else { return self.vector(event) };
        let (exec, fetched) = (event.effects.exec, movement.fetched);
        let asks_in_quad = |lane: &usize| {
            movement.from[*lane].is_some_and(|from| usize::from(from) / 4 == lane / 4)
        };
        // A reduction may rely on the zero that an inactive lane gives, but an operation within
        // quads, such as a derivative, may not.
        let is_quad_operation = || event.is_pixel() && exec.lanes().all(|lane| asks_in_quad(&lane));
        // Whatever a derivative's DPP does for want of a source, the result is wrong.
        let is_derivative = is_quad_broadcast(&event.at.instruction);
        let unknown = if is_derivative { LaneMask::NONE } else { event.effects.unknown };
        let unfetched = Some(exec & !fetched & !unknown)
            .filter(|lanes| !lanes.is_empty() && is_quad_operation());
        if unfetched.is_none()
            && self.is_clean(event.info, if fetches_inactive { u64::MAX } else { exec.bits() })
        {
            return self.keep_unwritten(event, Self::write_results);
        }
        let reads =
            (exec & fetched).lanes().filter_map(|lane| Some((lane, movement.from[lane]?.into())));
        let mut taint = self.read_across_lanes(event, movement.register, reads);
        let unfetched = unfetched.unwrap_or(LaneMask::NONE);
        if let Some(lane) = (unfetched & event.wave.coverage())
            .lanes()
            .chain(unfetched.lanes())
            .find_map(|lane| movement.from[lane])
        {
            let switched_off_by =
                self.exec_history.switched_off_by(lane.into(), self.exec_history.clock);
            let source = LaneRead {
                reader: event.instruction,
                step: self.step as u32,
                lane,
                vgpr: movement.register,
                skipped_by: None,
                switched_off_by,
            };
            taint = taint.or(LaneTaint::poisoned(unfetched.bits(), TaintOrigin::Inactive(source)));
        }
        self.keep_unwritten(event, |shadow, event| {
            shadow.write_moved(event, movement.register, taint)
        });
        if let Some(&vgpr) = event.info.vector_writes.first().filter(|_| is_derivative) {
            self.add_taint(vgpr.into(), taint.within(unfetched.bits()));
        }
    }

    /// Writes the result of an instruction that read `moved_vgpr` across lanes, and so got `taint`.
    fn write_moved(&mut self, event: Event, moved_vgpr: u8, taint: LaneTaint) {
        if let Body::Vector(alu) = &event.at.instruction.body {
            let position = alu.sources.iter().position(|source| {
                let operand = source.map(|source| source.operand);
                matches!(operand, Some(Operand::Vector(vgprs)) if vgprs.first == moved_vgpr)
            });
            return self.tainted_vector(event, &[(position.unwrap_or(0), taint)]);
        }
        let others = event.info.vector_reads.iter().filter(|&&vgpr| vgpr != moved_vgpr);
        let taint = others.map(|&vgpr| self.taint(vgpr.into())).fold(taint, LaneTaint::or);
        for &vgpr in &event.info.vector_writes {
            self.write(vgpr.into(), event.effects.exec.bits(), taint, event.instruction);
        }
    }

    /// Calls `write`, but does not count as missed the active lanes that DPP leaves unwritten,
    /// which keep their values by design.
    #[inline]
    fn keep_unwritten(&mut self, event: Event, write: impl FnOnce(&mut Self, Event)) {
        let kept = (event.effects.exec & !event.effects.written).bits();
        let destination =
            event.info.vector_writes.first().map(|&vgpr| usize::from(vgpr)).filter(|_| kept != 0);
        let missed = destination.map(|vgpr| (vgpr, self.vgprs[vgpr].missed));
        write(self, event);
        if let Some((vgpr, missed)) = missed {
            self.vgprs[vgpr].missed &= !kept | missed;
        }
    }

    pub(super) fn interpolate(&mut self, event: Event) {
        let exec = event.effects.exec;
        let Body::Vector(alu) = &event.at.instruction.body else { return };
        if self.is_clean(event.info, exec.whole_quads().bits()) {
            return self.write_results(event);
        }
        let is_first_step = matches!(
            event.at.instruction.info().class,
            Class::Interpolate(Interpolation::P10 | Interpolation::P10F16F32 { .. })
        );
        // Each source that is read across the quad, with the lane of the quad that it is read in. A
        // parameter load leaves P0, P10 and P20 in lanes 0, 1 and 2.
        let corners: &[_] = if is_first_step { &[(0, 1), (2, 0)] } else { &[(0, 2)] };
        let moved = |&(position, corner): &(usize, usize)| match alu.sources[position]?.operand {
            Operand::Vector(vgprs) => Some((
                position,
                self.read_across_lanes(
                    event,
                    vgprs.first,
                    exec.lanes().map(|lane| (lane, lane & !3 | corner)),
                ),
            )),
            _ => None,
        };
        let moved: Vec<_> = corners.iter().filter_map(moved).collect();
        self.tainted_vector(event, &moved);
    }

    pub(super) fn read_lane(&mut self, event: Event) {
        let (Some(lane), Some(&vgpr)) = (event.effects.lane_read, event.info.vector_reads.first())
        else {
            return;
        };
        let source = self.taint(vgpr.into()).within(1 << lane);
        let has_no_lane =
            event.effects.exec.is_empty() && event.at.instruction.op() == Op::V_READFIRSTLANE_B32;
        let stale_read = || match source.stale {
            0 => LaneRead {
                reader: event.instruction,
                step: self.step as u32,
                lane,
                vgpr,
                skipped_by: None,
                switched_off_by: self.exec_history.switched_off_by(0, self.exec_history.clock),
            },
            _ => self.stale_read(event, source, lane.into()),
        };
        let taint = match () {
            () if has_no_lane => LaneTaint::poisoned(1, TaintOrigin::EmptyExec(stale_read())),
            () if source.stale != 0 => LaneTaint::poisoned(1, TaintOrigin::Inactive(stale_read())),
            () => source.or(self.uniform(event.info.reads.scalars)),
        };
        let poisoned = if taint.poisoned == 0 { 0 } else { u32::MAX };
        bits(event.info.writes.scalars)
            .for_each(|slot| self.set_slot(slot, poisoned, taint.origin));
        self.is_exact[usize::from(event.info.mask_written)] = false;
    }

    pub(super) fn write_lane(&mut self, event: Event) {
        let (Some(&number), Body::Vector(alu)) =
            (event.info.vector_writes.first(), &event.at.instruction.body)
        else {
            return;
        };
        let (lanes, vgpr) = (event.effects.written.bits(), &mut self.vgprs[usize::from(number)]);
        (vgpr.poisoned, vgpr.stale, vgpr.missed, vgpr.pinned) = (
            vgpr.poisoned & !lanes,
            vgpr.stale & !lanes,
            vgpr.missed & !lanes,
            vgpr.pinned | lanes,
        );
        if let Some(Operand::Scalar(slots)) = alu.sources[0].map(|source| source.operand) {
            let (bits, origin) = self.slot(slots.first.into());
            // A spilled SGPR has one shadow bit for its lane, so it counts as poisoned only if all
            // its bits are.
            self.add_taint(
                number.into(),
                LaneTaint::poisoned(if bits == u32::MAX { lanes } else { 0 }, origin),
            );
        }
    }
}
