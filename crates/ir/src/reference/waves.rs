//! Runs the waves of a kernel in turn, from one barrier to the next.

use std::collections::BTreeMap;

use super::frame::Activation;
use super::objects::Object;
use super::outcome::ExecResult;
use super::races::{Fencing, Races};
use super::state::{WavePlace, WaveState};
use super::step::{Step, WaveValue};
use crate::module::Function;
use crate::ordering::{Ordering, SyncScope};
use crate::scalar::LaneValue;

/// A wave of a workgroup, while another runs.
struct Member<'a> {
    place: WavePlace,
    lanes: u64,
    suspended: Vec<Activation<'a>>,
    /// Its stack slots.
    objects: Vec<Object>,
    fencing: Fencing,
}

impl<'a> WaveState<'a> {
    /// Runs the outermost function, and returns each lane's result.
    pub(super) fn launch(
        &mut self,
        function: &'a Function,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let (launch, group) = (self.launch, &self.launch.workgroup);
        let (waves, [width, height, depth]) =
            (group.items().div_ceil(launch.lanes), group.groups());
        if function.is_whole_wave() {
            return self.call_whole_wave(function, launch.arguments.clone(), launch.coverage);
        }
        if !function.is_kernel() || waves <= 1 && group.further == [0; 3] {
            return self.call(function, launch.arguments.clone(), self.running());
        }
        self.storage.races = Some(Races::default());

        for number in 0..width * height * depth {
            let offset = [number % width, number / width % height, number / width / height];
            let group_id = std::array::from_fn(|axis| group.id[axis] + offset[axis]);
            let member = |wave: usize| {
                let first_item = wave * launch.lanes;
                Member {
                    place: WavePlace {
                        number: number as usize * waves + wave,
                        group_id,
                        first_item,
                    },
                    lanes: u64::MAX >> (64 - launch.lanes.min(group.items() - first_item)),
                    suspended: Vec::new(),
                    objects: Vec::new(),
                    fencing: Fencing::default(),
                }
            };
            self.storage.begin_workgroup(number);
            self.run_workgroup(function, (0..waves).map(member).collect())?;
        }
        self.live = launch.coverage;
        Ok(BTreeMap::new())
    }

    fn run_workgroup(
        &mut self,
        function: &'a Function,
        mut members: Vec<Member<'a>>,
    ) -> ExecResult {
        while !members.is_empty() {
            for member in &mut members {
                (self.place, self.covered, self.live) = (member.place, member.lanes, member.lanes);
                self.swap_member(member);
                let arguments = if self.suspended.is_empty() {
                    self.launch.arguments.clone()
                } else {
                    Vec::new()
                };
                self.call(function, arguments, member.lanes)?;
                self.is_at_barrier = false;
                self.swap_member(member);
            }
            // A wave that has ended no longer counts for a barrier.
            members.retain(|member| !member.suspended.is_empty());
            self.storage.races.iter_mut().for_each(Races::pass_barrier);
        }
        Ok(())
    }

    /// Exchanges the state of the running wave with that of `member`.
    fn swap_member(&mut self, member: &mut Member<'a>) {
        std::mem::swap(&mut self.suspended, &mut member.suspended);
        self.storage.objects.swap_frames(&mut member.objects);
        self.storage.synchronize();
        if let Some(races) = &mut self.storage.races {
            races.switch(member.place.number, &mut member.fencing);
        }
    }

    /// Runs a fence or a barrier.
    pub(super) fn synchronization(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        let (signals, waits) = match &instruction.opcode[..] {
            "fence" => (false, false),
            "s.barrier" => (true, true),
            "s.barrier.signal" => (true, false),
            "s.barrier.wait" => (false, true),
            _ => return None,
        };
        self.storage.synchronize();
        let Some(races) = &mut self.storage.races else { return Some(Ok(WaveValue::new())) };
        if instruction.opcode == "fence" {
            let Ordering { releases, acquires, scope, .. } = instruction.ordering;
            if scope >= SyncScope::Workgroup {
                races.fence(releases, acquires);
            }
        } else if signals != waits && step.immediate(0).is_ok_and(|barrier| barrier as i16 != -1) {
            return Some(Err(
                step.undefined("several waves use a barrier other than the workgroup's")
            ));
        } else {
            races.barrier(signals);
            self.is_at_barrier = waits;
            if step.active != self.live {
                self.note_possible_ub(
                    &instruction.span,
                    "only some lanes of a wave reach a barrier",
                );
            }
        }
        Some(Ok(WaveValue::new()))
    }
}
