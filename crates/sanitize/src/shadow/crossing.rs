//! Reads of other lanes, where a stale value becomes a wrong one.

use quadwave_isa::{Body, Operand};
use quadwave_wave::LaneMask;

use super::{Doubts, Event, Shadow};
use crate::registers::bits;
use crate::{Source, Taint};

impl Shadow {
    /// The doubts that each reader gets from the lane that it reads.
    pub(super) fn cross(
        &self,
        event: Event,
        vgpr: u8,
        reads: impl Iterator<Item = (usize, usize)>,
    ) -> Doubts {
        let source = self.doubts(vgpr.into());
        let read = |(reader, lane): (usize, usize)| match (
            source.stale >> lane & 1 != 0,
            source.bad >> lane & 1 != 0,
        ) {
            (true, _) if reader != lane => {
                Doubts::bad(1 << reader, Taint::Inactive(self.story(event, source, lane)))
            }
            (false, false) => Doubts::NONE,
            _ if reader == lane => source.within(1 << lane),
            _ => Doubts::bad(1 << reader, source.taint),
        };
        // The story of a live reader is the one to tell.
        let [mut live, mut others] = [Doubts::NONE; 2];
        for pair in reads.filter(|pair| (source.stale | source.bad) >> pair.1 & 1 != 0) {
            let all = if event.wave.coverage().contains(pair.0) { &mut live } else { &mut others };
            *all = all.or(read(pair));
        }
        live.or(others)
    }

    fn story(&self, event: Event, source: Doubts, lane: usize) -> Source {
        let (skip, reader) = (source.skip, event.at.index);
        let switched_off_by = self.lanes.switched_off_by(lane, skip.time);
        Source {
            reader,
            lane: lane as u8,
            vgpr: skip.vgpr,
            skipped_by: Some(skip.instruction as usize),
            switched_off_by,
        }
    }

    pub(super) fn move_lanes(&mut self, event: Event, fetches_inactive: bool) {
        let Some(movement) = &event.effects.movement else { return self.vector(event) };
        let (exec, fetched) = (event.effects.exec, movement.fetched);
        let asks_in_quad = |lane: &usize| {
            movement.from[*lane].is_some_and(|from| usize::from(from) / 4 == lane / 4)
        };
        // A reduction may count on the zero that an inactive lane gives. A quad operation cannot.
        let is_quad_operation =
            || event.plan.setting.is_pixel && exec.lanes().all(|lane| asks_in_quad(&lane));
        let starved = Some(exec & !fetched & !event.effects.unknown)
            .filter(|it| !it.is_empty() && is_quad_operation());
        if starved.is_none()
            && self.is_clean(event.rule, if fetches_inactive { u64::MAX } else { exec.bits() })
        {
            return self.keep_unwritten(event, Self::write_results);
        }
        let reads =
            (exec & fetched).lanes().filter_map(|lane| Some((lane, movement.from[lane]?.into())));
        let mut doubts = self.cross(event, movement.register, reads);
        let starved = starved.unwrap_or(LaneMask::NONE);
        if let Some(lane) = (starved & event.wave.coverage())
            .lanes()
            .chain(starved.lanes())
            .find_map(|lane| movement.from[lane])
        {
            let switched_off_by = self.lanes.switched_off_by(lane.into(), self.lanes.clock);
            let source = Source {
                reader: event.at.index,
                lane,
                vgpr: movement.register,
                skipped_by: None,
                switched_off_by,
            };
            doubts = doubts.or(Doubts::bad(starved.bits(), Taint::Inactive(source)));
        }
        self.keep_unwritten(event, |shadow, event| match &event.at.instruction.body {
            Body::Vector(alu) => {
                let is_moved = |source: &Option<quadwave_isa::Source>| matches!(source.map(|it| it.operand), Some(Operand::Vector(it)) if it.first == movement.register);
                shadow.doubtful_vector(event, &[(alu.sources.iter().position(is_moved).unwrap_or(0), doubts)]);
            }
            _ => {
                let others = event.rule.vector_reads.iter().filter(|&&vgpr| vgpr != movement.register);
                let doubts = others.map(|&vgpr| shadow.doubts(vgpr.into())).fold(doubts, Doubts::or);
                event.rule.vector_writes.iter().for_each(|&vgpr| shadow.write(vgpr.into(), exec.bits(), doubts, event.at.index));
            }
        });
    }

    /// A lane that is on, and that DPP does not write, keeps its value by design.
    #[inline]
    fn keep_unwritten(&mut self, event: Event, write: impl FnOnce(&mut Self, Event)) {
        let kept = (event.effects.exec & !event.effects.written).bits();
        let destination =
            event.rule.vector_writes.first().map(|&vgpr| usize::from(vgpr)).filter(|_| kept != 0);
        let missed = destination.map(|vgpr| (vgpr, self.vgprs[vgpr].missed));
        write(self, event);
        if let Some((vgpr, missed)) = missed {
            self.vgprs[vgpr].missed &= !kept | missed;
        }
    }

    pub(super) fn interpolate(&mut self, event: Event) {
        let exec = event.effects.exec;
        let Body::Vector(alu) = &event.at.instruction.body else { return };
        if self.is_clean(event.rule, exec.whole_quads().bits()) {
            return self.write_results(event);
        }
        let corners: &[_] = if event.at.instruction.opcode.operation.contains("p10") {
            &[(0, 1), (2, 0)]
        } else {
            &[(0, 2)]
        };
        let moved = |&(position, corner): &(usize, usize)| match alu.sources[position]?.operand {
            Operand::Vector(vgprs) => Some((
                position,
                self.cross(event, vgprs.first, exec.lanes().map(|lane| (lane, lane & !3 | corner))),
            )),
            _ => None,
        };
        let moved: Vec<_> = corners.iter().filter_map(moved).collect();
        self.doubtful_vector(event, &moved);
    }

    pub(super) fn read_lane(&mut self, event: Event) {
        let (Some(lane), Some(&vgpr)) = (event.effects.lane_read, event.rule.vector_reads.first())
        else {
            return;
        };
        let source = self.doubts(vgpr.into()).within(1 << lane);
        let has_no_lane = event.effects.exec.is_empty()
            && event.at.instruction.opcode.operation == "v_readfirstlane_b32";
        let story = || match source.stale {
            0 => Source {
                reader: event.at.index,
                lane,
                vgpr,
                skipped_by: None,
                switched_off_by: self.lanes.switched_off_by(0, self.lanes.clock),
            },
            _ => self.story(event, source, lane.into()),
        };
        let doubts = match () {
            () if has_no_lane => Doubts::bad(1, Taint::EmptyExec(story())),
            () if source.stale != 0 => Doubts::bad(1, Taint::Inactive(story())),
            () => source.or(self.uniform(event.rule.reads.scalars)),
        };
        let bad = if doubts.bad == 0 { 0 } else { u32::MAX };
        bits(event.rule.writes.scalars).for_each(|slot| self.set_slot(slot, bad, doubts.taint));
        self.is_exact[usize::from(event.rule.mask_written)] = false;
    }

    pub(super) fn write_lane(&mut self, event: Event) {
        let (Some(&number), Body::Vector(alu)) =
            (event.rule.vector_writes.first(), &event.at.instruction.body)
        else {
            return;
        };
        let (lanes, vgpr) = (event.effects.written.bits(), &mut self.vgprs[usize::from(number)]);
        (vgpr.bad, vgpr.stale, vgpr.missed, vgpr.pinned) =
            (vgpr.bad & !lanes, vgpr.stale & !lanes, vgpr.missed & !lanes, vgpr.pinned | lanes);
        if let Some(Operand::Scalar(slots)) = alu.sources[0].map(|source| source.operand) {
            let (bits, taint) = self.slot(slots.first.into());
            // Spills move between VGPRs and scratch, where single bits cannot be followed.
            self.add_doubts(
                number.into(),
                Doubts::bad(if bits == u32::MAX { lanes } else { 0 }, taint),
            );
        }
    }
}
