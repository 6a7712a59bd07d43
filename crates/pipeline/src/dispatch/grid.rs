//! The shape of a dispatch: its limits, and the IDs of its workgroups and work-items.

use std::array::from_fn;

use crate::error::{Error, require};
use crate::job::compute::Dispatch;

/// The most work-items that a workgroup can have.
const MAX_GROUP_SIZE: u128 = 1024;

/// The most workgroups that a dispatch can have.
const MAX_GROUPS: u128 = 1 << 32;

/// Which size a workgroup has: a bit for each axis along which it is partial.
pub(super) type Shape = usize;

impl Dispatch {
    /// Workgroups along each axis from ID zero, including those before `first_group`.
    pub fn grid_groups(&self) -> [u32; 3] {
        from_fn(|axis| self.first_group[axis].wrapping_add(self.groups[axis]))
    }

    /// Refuses a grid that the chip cannot run.
    pub fn validate(&self) -> Result<(), Error> {
        let (count, items) = (product(self.groups), product(self.group_size));
        require!(
            (1..=MAX_GROUP_SIZE).contains(&items),
            "a workgroup has from 1 to {MAX_GROUP_SIZE} work-items, not {items}"
        );
        require!(count <= MAX_GROUPS, "the grid has {count} workgroups; the limit is {MAX_GROUPS}");
        let grid = self.grid_groups();
        let fits = |axis: usize| {
            grid[axis] >= self.groups[axis]
                && grid[axis].checked_mul(self.group_size[axis]).is_some()
        };
        require!((0..3).all(fits), "the number of work-items along an axis must fit in 32 bits");
        let target = self.shader.target;
        require!(
            !target.chip().has_architected_sgprs || grid[1].max(grid[2]) <= 1 << 16,
            "{} has at most 65536 workgroups along y and along z",
            target.chip()
        );
        if let Some(last) = self.last_group_size {
            require!(
                (0..3).all(|axis| (1..=self.group_size[axis]).contains(&last[axis])),
                "the partial workgroup of {last:?} is no part of a whole one of {:?}",
                self.group_size
            );
        }
        let dimensions = self.inputs.item_id_dimensions;
        require!(dimensions <= 3, "a work-item ID has at most 3 dimensions, not {dimensions}");
        require!(
            self.lane_tile_log2.iter().all(|&log2| log2 <= 10),
            "a tile of lanes is larger than any workgroup"
        );
        Ok(())
    }

    /// How many workgroups a valid dispatch has.
    pub fn group_count(&self) -> u64 {
        product(self.groups) as u64
    }

    /// How many waves a valid dispatch has in all, and in its first workgroup.
    pub fn wave_counts(&self) -> (u64, u64) {
        let Some(last) = self.group_count().checked_sub(1) else { return (0, 0) };
        let waves = |index| self.waves_of(self.shape_at(self.group_position(index))) as u64;
        (self.waves_before(last) + waves(last), waves(0))
    }

    /// Where the workgroup with this index in launch order lies, counted from `first_group`.
    pub(super) fn group_position(&self, index: u64) -> [u32; 3] {
        let [width, height, _] = self.groups.map(u64::from);
        [index % width, index / width % height, index / width / height].map(|part| part as u32)
    }

    /// The shapes that its workgroups may have.
    pub(super) fn shapes(&self) -> std::ops::Range<Shape> {
        0..if self.last_group_size.is_some() { 8 } else { 1 }
    }

    pub(super) fn shape_at(&self, position: [u32; 3]) -> Shape {
        let is_partial =
            |axis: usize| self.last_group_size.is_some() && position[axis] + 1 == self.groups[axis];
        (0..3).map(|axis| usize::from(is_partial(axis)) << axis).sum()
    }

    fn size_of(&self, shape: Shape) -> [u32; 3] {
        let partial = self.last_group_size.unwrap_or(self.group_size);
        from_fn(|axis| if shape >> axis & 1 != 0 { partial[axis] } else { self.group_size[axis] })
    }

    pub(super) fn waves_of(&self, shape: Shape) -> usize {
        (product(self.size_of(shape)) as usize).div_ceil(self.shader.target.wave_size.lanes())
    }

    /// How many waves launch before the workgroup with this index.
    pub(super) fn waves_before(&self, index: u64) -> u64 {
        let position = self.group_position(index);
        let ([x, y, z], [width, height, _]) = (position.map(u64::from), self.groups.map(u64::from));
        let group = |shape: Shape| self.waves_of(shape) as u64;
        let row = |shape: Shape| (width - 1) * group(shape) + group(shape | 0b001);
        let slice = (height - 1) * row(0) + row(0b010);
        let shape = self.shape_at(position);
        z * slice + y * row(shape & 0b100) + x * group(shape & 0b110)
    }

    /// The work-item IDs of a workgroup, in the order of its waves and lanes.
    pub(super) fn item_ids(&self, shape: Shape) -> Vec<[u32; 3]> {
        let [width, height, depth] = self.size_of(shape);
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let mut ids: Vec<_> = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])).collect();
        let [tile_x, tile_y] = self.lane_tile_log2;
        ids.sort_by_key(|&[x, y, z]| (z, y >> tile_y, x >> tile_x));
        ids
    }
}

fn product(extent: [u32; 3]) -> u128 {
    extent.into_iter().map(u128::from).product()
}
