//! Running the workgroups of a dispatch.

use std::ops::Range;
use std::sync::OnceLock;

use quadwave_device::Lds;

use super::registers::ComputeLayout;
use crate::error::{Error, Stopped};
use crate::group::Group;
use crate::job::compute::Dispatch;
use crate::job::shader::Stage;
use crate::launch::{Launch, Run};
use crate::outcome::Totals;
use crate::schedule::{self, BATCH_WAVES, Part, Partition};
use crate::watch::Workgroup;

pub(crate) fn run<'a>(dispatch: &'a Dispatch, run: &mut Run<'a, '_>) -> Result<(), Error> {
    let launch = Launch::new(run, Stage::Compute, &dispatch.shader)?;
    dispatch.validate()?;
    let (layout, first_lds) = (ComputeLayout::new(dispatch), OnceLock::new());
    let whole = 0..dispatch.group_count();
    let ranges = dispatch.sample.as_deref().unwrap_or(std::slice::from_ref(&whole));
    let lengths = ranges.iter().map(|range| range.end - range.start);
    let (groups, waves_per_group) = (lengths.clone().sum::<u64>(), layout.wave_count(0));

    // Small parts keep the threads evenly loaded to the end; large ones take the lock less often.
    let batch = BATCH_WAVES.div_ceil(waves_per_group) as u64;
    let step = if launch.is_ordered() { batch } else { (groups / 256).clamp(1, batch) };
    let pieces = ranges.iter().flat_map(|range| {
        range.clone().step_by(step as usize).map(move |first| first..range.end.min(first + step))
    });
    let parts = pieces.map(|remaining| GroupRange {
        dispatch,
        layout: &layout,
        first: remaining.start,
        remaining,
        first_lds: &first_lds,
    });
    let part_count = lengths.map(|length| length.div_ceil(step) as usize).sum();
    schedule::run(Partition { parts, part_count, waves_per_group }, &launch, run)?;
    run.outcome.lds = first_lds.into_inner();
    Ok(())
}

/// Consecutive workgroups, by their index in launch order.
struct GroupRange<'a> {
    dispatch: &'a Dispatch,
    layout: &'a ComputeLayout<'a>,
    first: u64,
    remaining: Range<u64>,
    /// Receives the LDS of the dispatch's first workgroup.
    first_lds: &'a OnceLock<Lds>,
}

impl Part for GroupRange<'_> {
    fn first_wave(&self) -> u64 {
        self.dispatch.waves_before(self.first)
    }

    fn start(&mut self, group: &mut Group) -> bool {
        let Some(index) = self.remaining.next() else { return false };
        let position = self.dispatch.group_position(index);
        let shape = self.dispatch.shape_at(position);
        let id = std::array::from_fn(|axis| self.dispatch.first_group[axis] + position[axis]);
        group.begin(Some(Workgroup { id, waves: self.layout.wave_count(shape) }), &[]);
        group.preset_lds(&self.dispatch.lds);
        self.layout.launch(&mut group.members, id, shape);
        true
    }

    fn retire(&mut self, group: &Group, _totals: &mut Totals) -> Result<(), Box<Stopped>> {
        if self.first == 0 {
            self.first_lds.get_or_init(|| group.lds.clone());
        }
        Ok(())
    }
}
