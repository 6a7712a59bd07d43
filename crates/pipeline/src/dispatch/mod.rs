//! Compute grids. Workgroups launch with x varying fastest.

mod arguments;
mod registers;

use std::ops::Range;

use quadwave_device::Memory;
use quadwave_isa::Generation;
use quadwave_loader::Abi;

pub use self::arguments::KernelArgument;
use self::registers::Registers;
use crate::group::Group;
use crate::launch::require;
use crate::schedule::{self, BATCH_WAVES, Part, Plan};
use crate::{Error, Launch, Totals, Watch, Workgroup};

/// The most work-items that a workgroup can have.
const MAX_GROUP_SIZE: u128 = 1024;

/// The most workgroups that a dispatch can have.
const MAX_GROUPS: u128 = 1 << 32;

/// A grid of workgroups.
#[derive(Clone, Debug)]
pub struct Dispatch {
    /// Workgroups along each axis.
    pub groups: [u32; 3],
    /// The ID of the first, as in `vkCmdDispatchBase`. The grid includes those before it.
    pub first_group: [u32; 3],
    /// Work-items of a workgroup along each axis.
    pub group_size: [u32; 3],
    /// The registers and arguments that the code expects. Where it names no system registers,
    /// the three workgroup IDs follow the user SGPRs, and all work-item IDs are supplied.
    pub abi: Abi,
    /// The explicit arguments of a kernel.
    pub arguments: Vec<KernelArgument>,
    /// By byte offset: words that each workgroup's LDS begins with.
    pub lds: Vec<(u32, Vec<u32>)>,
}

impl Dispatch {
    /// Maps what a runtime would, such as a kernel's arguments, and runs every workgroup.
    pub fn run(
        &self,
        launch: &Launch,
        memory: &mut Memory,
        watch: Option<Watch>,
    ) -> Result<Totals, Error> {
        launch.validate()?;
        let target = launch.program.target();
        self.validate(target.generation)?;
        let registers = Registers::new(self, launch, memory)?;
        let groups = product(self.groups) as u64;
        let waves = (product(self.group_size) as usize).div_ceil(target.wave_size.lanes());

        // Small parts keep the threads level to the end; large ones take the lock less often.
        let batch = BATCH_WAVES.div_ceil(waves) as u64;
        let ordered = launch.program.has_ordered_atomics();
        let step = if ordered { batch } else { (groups / 256).clamp(1, batch) };
        let parts = (0..groups).step_by(step as usize).map(|first| Slice {
            dispatch: self,
            registers: &registers,
            waves,
            first,
            remaining: first..groups.min(first + step),
        });
        let plan =
            Plan { parts, part_count: groups.div_ceil(step) as usize, waves_per_group: waves };
        schedule::run(plan, launch, memory, watch)
    }

    /// Workgroups along each axis of the grid, whether or not they run.
    fn grid_groups(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.first_group[axis].wrapping_add(self.groups[axis]))
    }

    fn validate(&self, generation: Generation) -> Result<(), Error> {
        let Self { groups, group_size, abi, .. } = self;
        let (count, items) = (product(*groups), product(*group_size));
        require!(
            (1..=MAX_GROUP_SIZE).contains(&items),
            "a workgroup has from 1 to {MAX_GROUP_SIZE} work-items, not {items}"
        );
        require!(count <= MAX_GROUPS, "the grid has {count} workgroups; the limit is {MAX_GROUPS}");
        let groups = self.grid_groups();
        require!(
            (0..3).all(|axis| groups[axis]
                .checked_mul(group_size[axis])
                .is_some_and(|_| groups[axis] >= self.groups[axis])),
            "the number of work-items along an axis must fit in 32 bits"
        );
        require!(
            generation != Generation::Gfx12 || groups[1].max(groups[2]) <= 1 << 16,
            "{generation} has at most 65536 workgroups along y and along z"
        );
        if let Some(compiled) = abi.group_size.filter(|_| abi.kernel.is_some()) {
            require!(
                compiled == *group_size,
                "the kernel was compiled for workgroups of {compiled:?}, not {group_size:?}"
            );
        }
        if let Some(most) = abi.kernel.as_ref().and_then(|kernel| kernel.max_group_size) {
            require!(
                items <= most.into(),
                "the kernel was compiled for workgroups of at most {most} work-items, not {items}"
            );
        }
        require!(
            abi.kernel.is_some() || self.arguments.is_empty(),
            "only a kernel with a descriptor takes arguments in memory; set this shader's SGPRs"
        );
        Ok(())
    }
}

fn product(extent: [u32; 3]) -> u128 {
    extent.into_iter().map(u128::from).product()
}

/// The coordinates of the `index`th element of a box.
fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|it| it as u32)
}

/// Consecutive workgroups.
struct Slice<'a> {
    dispatch: &'a Dispatch,
    registers: &'a Registers,
    waves: usize,
    first: u64,
    remaining: Range<u64>,
}

impl Part for Slice<'_> {
    fn first_wave(&self) -> u64 {
        self.first * self.waves as u64
    }

    fn start(&mut self, group: &mut Group) -> bool {
        let Some(index) = self.remaining.next() else { return false };
        let within = coordinates(index, self.dispatch.groups);
        let id = std::array::from_fn(|axis| self.dispatch.first_group[axis] + within[axis]);
        group.begin(Some(Workgroup { id, waves: self.waves }), &[]);
        group.is_first = index == 0;
        group.preset_lds(&self.dispatch.lds);
        self.registers.set_up(&mut group.members, id);
        true
    }
}
