//! Chooses the workgroups, and the live lanes of a wave.

use std::ops::RangeInclusive;

use fastrand::Rng;
use quadwave_ir::{Function, Inputs, Workgroup};
use quadwave_loader::Abi;

use super::values::Values;
use crate::abi::convention::{self, Convention};

const MAX_ITEMS: usize = 1024;

/// The launches that a function allows.
pub(super) struct Grid {
    convention: Convention,
    lanes: usize,
    /// The workgroup size that the code was compiled for.
    required_size: Option<[u32; 3]>,
    /// How many work-items a workgroup may have.
    items: RangeInclusive<usize>,
    /// How many workgroups there may be along each axis.
    max_groups: [u32; 3],
    /// Only one wave can run.
    is_single: bool,
}

impl Grid {
    pub(super) fn new(
        function: &Function,
        convention: Convention,
        abi: &Abi,
        lanes: usize,
    ) -> Result<Self, &'static str> {
        let required_size = function
            .required_group_size
            .or(abi.group_size.filter(|_| convention == Convention::Kernel));
        let (least, most) = match required_size {
            Some(size) => {
                let items = size
                    .iter()
                    .fold(1, |items, &extent| usize::saturating_mul(items, extent as usize));
                (items, items)
            }
            None => {
                let (least, most) = convention::flat_group_sizes(function).into_inner();
                let stated = abi.kernel.as_ref().and_then(|kernel| kernel.max_group_size);
                (least, stated.map_or(most, |stated| most.min(stated as usize)).min(MAX_ITEMS))
            }
        };
        if !(1..=MAX_ITEMS).contains(&most) {
            return Err("a workgroup must have from 1 to 1024 work-items");
        }
        let stated = function.attributes.get("amdgpu-max-num-workgroups");
        let mut counts = stated
            .into_iter()
            .flat_map(|list| list.split(','))
            .map(|count| count.trim().parse().unwrap_or(0));
        // The work-items along x must fit 32 bits, and gfx12 has 16 bits for the other IDs.
        // There, LLVM takes the ID along z for zero in an entry point that waives it.
        let is_flat =
            !convention.is_called() && function.attributes.contains_key("amdgpu-no-workgroup-id-z");
        let max_groups = [u32::MAX / most as u32, 0xffff, if is_flat { 1 } else { 0xffff }]
            .map(|limit| counts.next().filter(|&count| count > 0).unwrap_or(limit).min(limit));
        Ok(Self {
            convention,
            lanes,
            required_size,
            items: least.min(most)..=most,
            max_groups,
            is_single: false,
        })
    }

    /// The launches of at most one wave.
    pub(super) fn on_one_wave(self) -> Result<Self, &'static str> {
        let (least, most) = self.items.clone().into_inner();
        if most > self.lanes
            && self.convention == Convention::Kernel
            && self.required_size.is_some()
        {
            return Err("a workgroup that does not fit one wave is not supported");
        }
        Ok(Self { items: least.min(self.lanes)..=most.min(self.lanes), is_single: true, ..self })
    }

    /// The workgroups and the first wave's live lanes for input `number`. Several workgroups run only
    /// if `may_repeat` is set.
    pub(super) fn choose(
        &self,
        values: &mut Values,
        inputs: &Inputs,
        number: u64,
        may_repeat: bool,
    ) -> (Workgroup, u64) {
        let Values { random, is_varied, .. } = values;
        let items = self.items(random, inputs, number, *is_varied);
        let mut group = Workgroup {
            size: self.shape(random, inputs, items),
            id: self.group_id(random),
            ..Workgroup::default()
        };
        if self.convention == Convention::Kernel {
            let axis = random.usize(..4) % 3;
            let repeats = may_repeat && inputs.uses_group_id && !self.is_single && number % 8 == 4;
            group.further[axis] = u32::from(repeats && group.id[axis] + 1 < self.max_groups[axis]);
            return (group, first_lanes(items.min(self.lanes)));
        }
        group.first_item = (self.lanes * random.usize(..(items / self.lanes).max(1))) as u32;
        let coverage = match () {
            () if inputs.has_matrices => first_lanes(self.lanes),
            () if *is_varied => first_lanes(self.lanes.min(*self.items.end())),
            // The first inputs of a pixel shader have helper lanes in most quads, or one live lane.
            () if self.convention == Convention::Pixel && matches!(number % 1024, 0 | 4) => {
                (random.u64(..) & !1 | 2) & first_lanes(self.lanes)
            }
            () if self.convention == Convention::Pixel && matches!(number % 1024, 2 | 6 | 10) => {
                1 << random.usize(..self.lanes)
            }
            () => self.coverage(random),
        };
        (Workgroup { dispatch_id: random.u64(..), has_implicit_arguments: true, ..group }, coverage)
    }

    /// How many work-items a workgroup has. Each wave of a kernel costs a run, so most have one.
    fn items(&self, random: &mut Rng, inputs: &Inputs, number: u64, is_varied: bool) -> usize {
        let lanes = self.lanes;
        let wanted = match number % 32 {
            _ if self.convention != Convention::Kernel => {
                if inputs.spans_waves && random.bool() {
                    random.usize(lanes..=MAX_ITEMS)
                } else {
                    lanes
                }
            }
            _ if inputs.has_matrices || is_varied && inputs.spans_waves => lanes,
            0 | 8 | 16 if inputs.spans_waves => 2 * lanes,
            6 | 22 if inputs.spans_waves => random.usize(lanes + 1..=4 * lanes),
            14 if inputs.spans_waves && number % 64 == 14 => MAX_ITEMS,
            _ => [1, 1, random.usize(2..=4), lanes, random.usize(1..=lanes)][random.usize(..5)],
        };
        wanted.clamp(*self.items.start(), *self.items.end())
    }

    /// A shape for a workgroup of `items` work-items. It seldom has several rows unless the function
    /// reads the work-item ID along y or z.
    fn shape(&self, random: &mut Rng, inputs: &Inputs, items: usize) -> [u32; 3] {
        let mut size = [items as u32, 1, 1];
        let has_rows = inputs.uses_item_rows
            || (inputs.spans_waves || self.convention == Convention::Kernel) && random.u8(..6) == 0;
        for axis in if random.bool() { [1, 2] } else { [2, 1] }.into_iter().filter(|_| has_rows) {
            let most = [1, 4, 4, size[0]][random.usize(..4)];
            size[axis] = random
                .choice(Vec::from_iter((1..=most).filter(|&rows| size[0].is_multiple_of(rows))))
                .unwrap_or(1);
            size[0] /= size[axis];
        }
        self.required_size.unwrap_or(size)
    }

    fn group_id(&self, random: &mut Rng) -> [u32; 3] {
        // An ID is often part of an index, so most are small.
        let most = [1, 1, 1, 8, 8, 8, 8, u32::MAX][random.usize(..8)];
        self.max_groups.map(|count| random.u32(..count.min(most)))
    }

    /// `group` changed so that some work-item has `id` along `axis`, if the function allows that.
    pub(super) fn with_item(
        &self,
        mut group: Workgroup,
        axis: usize,
        id: usize,
    ) -> Option<Workgroup> {
        let items =
            id.checked_add(1)?.checked_next_multiple_of(self.lanes)?.max(*self.items.start());
        if self.required_size.is_some() || items > *self.items.end() {
            return None;
        }
        group.size = std::array::from_fn(|own| if own == axis { items as u32 } else { 1 });
        group.first_item = if self.convention == Convention::Kernel {
            0
        } else {
            (id / self.lanes * self.lanes) as u32
        };
        Some(group)
    }

    /// `group` alone, with `id` along `axis`, if the function allows that.
    pub(super) fn with_group(
        &self,
        mut group: Workgroup,
        axis: usize,
        id: u32,
    ) -> Option<Workgroup> {
        (group.id[axis], group.further) = (id, [0; 3]);
        (id < self.max_groups[axis]).then_some(group)
    }

    fn coverage(&self, random: &mut Rng) -> u64 {
        let present = self.lanes.min(*self.items.end());
        let quads =
            (0..16).fold(0, |mask, quad| mask | if random.bool() { 0xf << (4 * quad) } else { 0 });
        // Many bugs show only if all live lanes agree on a condition, so small masks are common.
        let quad = if random.bool() { 0 } else { 4 * random.usize(..self.lanes / 4) };
        let mask = match random.u8(..14) {
            0 => u64::MAX,
            1 | 8 | 9 => 1 << (quad + random.usize(..4)),
            10..13 => {
                1 << (quad + random.usize(..4)) | 1 << ((quad + random.usize(..8)) % self.lanes)
            }
            2 | 13 => random.u64(..16) << quad,
            3 => quads,
            4 => random.u64(..) & random.u64(..) & quads,
            5 => random.u64(..) & quads,
            _ => random.u64(..),
        } & first_lanes(present);
        if mask == 0 { 1 << random.usize(..present) } else { mask }
    }
}

pub(super) fn first_lanes(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}
