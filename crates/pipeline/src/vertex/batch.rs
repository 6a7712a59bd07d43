//! Running a batch of one stage's groups, and collecting a result from each.

use std::sync::Arc;

use quadwave_wave::Gds;

use super::groups::{InputGroup, MAX_GROUP_LANES};
use crate::error::{Error, Stopped};
use crate::group::{Group, Member};
use crate::job::shader::{Shader, Stage};
use crate::launch::{Launch, Run, first_lanes};
use crate::outcome::Totals;
use crate::schedule::{self, Part, Partition};
use crate::watch::Workgroup;

/// The most groups that are in flight together. Each needs its own share of its stage's rings.
pub(super) const BATCH_GROUPS: usize = 128;

/// One group of a batch.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub input: &'a InputGroup,
    /// Its place in the batch, which picks its share of the rings.
    pub index: usize,
    /// Its place among all groups that the stage runs for the draw.
    pub number: u64,
}

/// What a stage does before and after each of its groups runs.
pub(super) trait GroupWork: Sync {
    type Output: Send;

    /// How many lanes the group needs.
    fn lanes(&self, input: &InputGroup) -> usize;

    /// Sets the system registers of the group's waves.
    fn preset(&self, members: &mut [Member], slot: Slot);

    fn finish(&self, group: &Group, slot: Slot) -> Result<Self::Output, Box<Stopped>>;
}

/// One shader of a draw, which runs a batch at a time.
pub(super) struct Batches<'a> {
    launch: Launch<'a>,
    finished_groups: u64,
}

impl<'a> Batches<'a> {
    pub(super) fn new(
        run: &Run<'a, '_>,
        stage: Stage,
        shader: &'a Shader,
        gds: &Arc<Gds>,
    ) -> Result<Self, Error> {
        let launch = Launch { gds: Some(gds.clone()), ..Launch::new(run, stage, shader)? };
        Ok(Self { launch, finished_groups: 0 })
    }

    /// Runs the groups, and returns their results in order.
    pub(super) fn run<W: GroupWork>(
        &mut self,
        work: &W,
        groups: &[InputGroup],
        run: &mut Run,
    ) -> Result<Vec<W::Output>, Error> {
        // Ordered groups run in parallel only within a part.
        let step = if self.launch.is_ordered() { groups.len().max(1) } else { 2 };
        let part_count = groups.len().div_ceil(step);
        let mut outputs: Vec<_> = (0..part_count).map(|_| Vec::new()).collect();
        let parts = (0..).step_by(step).zip(&mut outputs).map(|(first, outputs)| GroupRange {
            batches: self,
            work,
            groups: &groups[..groups.len().min(first + step)],
            first,
            next_started: first,
            outputs,
        });
        let waves_per_group = (MAX_GROUP_LANES as usize).div_ceil(self.launch.lanes());
        schedule::run(Partition { parts, part_count, waves_per_group }, &self.launch, run)?;
        self.finished_groups += groups.len() as u64;
        Ok(outputs.into_iter().flatten().collect())
    }
}

/// Consecutive groups of a batch.
struct GroupRange<'a, W: GroupWork> {
    batches: &'a Batches<'a>,
    work: &'a W,
    /// The batch, up to this part's last group.
    groups: &'a [InputGroup],
    first: usize,
    next_started: usize,
    /// One for each group that has retired.
    outputs: &'a mut Vec<W::Output>,
}

impl<'a, W: GroupWork> GroupRange<'a, W> {
    fn slot(&self, index: usize) -> Slot<'a> {
        let number = self.batches.finished_groups + index as u64;
        Slot { input: &self.groups[index], index, number }
    }

    fn waves(&self, input: &InputGroup) -> usize {
        self.work.lanes(input).div_ceil(self.batches.launch.lanes())
    }
}

impl<W: GroupWork> Part for GroupRange<'_, W> {
    fn first_wave(&self) -> u64 {
        self.groups[..self.first].iter().map(|input| self.waves(input) as u64).sum()
    }

    fn start(&mut self, group: &mut Group) -> bool {
        if self.next_started == self.groups.len() {
            return false;
        }
        let (slot, launch) = (self.slot(self.next_started), &self.batches.launch);
        self.next_started += 1;
        let (id, waves) = ([slot.number as u32, 0, 0], self.waves(slot.input));
        group.begin(Some(Workgroup { id, waves }), &[]);
        let mut lanes_left = self.work.lanes(slot.input);
        for member in &mut group.members {
            member.launch_lanes(first_lanes(lanes_left.min(launch.lanes())));
            member.preset_shader_sgprs(launch.shader, 0);
            lanes_left = lanes_left.saturating_sub(launch.lanes());
        }
        self.work.preset(&mut group.members, slot);
        true
    }

    fn retire(&mut self, group: &Group, _totals: &mut Totals) -> Result<(), Box<Stopped>> {
        if let Some(member) = group.members.iter().position(Member::has_returned) {
            return Err(group.refuse(member, "the code ends with no `s_endpgm`"));
        }
        let slot = self.slot(self.first + self.outputs.len());
        self.outputs.push(self.work.finish(group, slot)?);
        Ok(())
    }
}
