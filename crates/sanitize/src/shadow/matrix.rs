//! Taint through WMMA and SWMMAC. A tile at a matrix's edge has unset rows or columns, which spoil
//! only the same rows and columns of the result.
//!
//! Lane `n` of each group of 16 lanes holds part of row `n` of A, and of column `n` of B, C and D.

use std::ops::Range;

use quadwave_isa::{Operand, VectorAlu};
use quadwave_wave::LaneMask;

use super::state::Shadow;
use super::taint::LaneTaint;
use crate::event::Event;

const GROUP: u64 = 0xffff;

/// A bit for each place in a group of lanes that is set in any group.
fn in_any_group(lanes: u64) -> u64 {
    (lanes | lanes >> 16 | lanes >> 32 | lanes >> 48) & GROUP
}

impl Shadow {
    /// The taint of each VGPR of D. The third source of a sparse product has A's indices.
    pub(super) fn product(
        &self,
        alu: &VectorAlu,
        is_sparse: bool,
        event: Event,
    ) -> Vec<(Option<usize>, LaneTaint)> {
        let words = |operand| match operand {
            Some(Operand::Vector(vgprs)) => vgprs.indices(),
            _ => 0..0,
        };
        let taint = |vgpr| self.taint(vgpr).within(LaneMask::first(event.wave.lanes()).bits());
        let whole =
            |vgprs: &Range<usize>| vgprs.clone().map(taint).fold(LaneTaint::NONE, LaneTaint::or);
        let [a, b, third] = alu.sources.map(|source| words(source.map(|source| source.operand)));
        let d = words(alu.destination.map(|result| result.operand));
        let (a, c) =
            if is_sparse { (whole(&a).or(whole(&third)), d.clone()) } else { (whole(&a), third) };
        let (b, rows) = (whole(&b), in_any_group(a.poisoned));
        let columns = LaneTaint::poisoned(in_any_group(b.poisoned) * (u64::MAX / GROUP), b.origin);

        let groups = event.wave.lanes() / 16;
        let rows_of = |word: usize, group: usize| {
            if event.wave.target().chip().has_wmma_256b {
                return 1 << (word * groups + group);
            }
            let count = 16 / groups / d.len();
            ((1 << count) - 1) << (group % 2 * 8 + group / 2 * 4 + word * count)
        };
        let result = |(word, vgpr)| {
            // The shadow is per word, so a word with two rows counts as set if either is.
            let spoilt = (0..groups).filter(|&group| rows_of(word, group) & !rows == 0);
            let lanes = spoilt.fold(0, |lanes, group| lanes | GROUP << (16 * group));
            let addend = c.clone().nth(word).map_or(LaneTaint::NONE, taint);
            (Some(vgpr), LaneTaint::poisoned(lanes, a.origin).or(columns).or(addend))
        };
        d.clone().enumerate().map(result).collect()
    }
}
