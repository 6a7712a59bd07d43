//! `llvm.memcpy`, `llvm.memmove` and `llvm.memset`.

use super::lane_mask::{has, lanes};
use super::objects::Space;
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::storage::LaneStore;
use crate::types::Type;

/// A longer length is taken to leave its object.
const MAX_LENGTH: u128 = 1 << 16;

/// This many bytes count as one IR instruction, which they cost about as much as.
const BYTES_PER_STEP: u64 = 16;

impl WaveState<'_> {
    pub(super) fn bulk_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        step.instruction.is_memory_intrinsic().then(|| {
            let mut stores = Vec::new();
            for lane in lanes(step.active) {
                match (self.bulk_stores(step, lane), has(self.live, lane)) {
                    (own, true) => stores.append(&mut own?),
                    // A helper lane stores only to its scratch.
                    (own, false) => stores.extend(
                        own.into_iter()
                            .flatten()
                            .filter(|store| matches!(store.place.space, Space::Scratch(_))),
                    ),
                }
            }
            self.commit(step, &stores).map(|()| WaveValue::new())
        })
    }

    /// What one lane stores. Its operands are the destination, the source or byte, and the length.
    fn bulk_stores(&mut self, step: &Step, lane: usize) -> ExecResult<Vec<LaneStore>> {
        let length = step.scalar(2, lane).exact().filter(|&length| length <= MAX_LENGTH);
        let length = length
            .ok_or_else(|| step.undefined("a length is undefined, or longer than any object"))?
            as u64;
        if length == 0 {
            return Ok(Vec::new());
        }
        self.outcome.steps += length / BYTES_PER_STEP;
        let to = self.locate(step, 0, lane, length)?;
        if step.instruction.opcode.starts_with("memset") {
            let scalar = step.scalar(1, lane);
            return Ok((0..length)
                .map(|at| LaneStore { lane, place: to.plus(at), size: 1, scalar })
                .collect());
        }
        let from = self.locate(step, 1, lane, length)?;
        if step.instruction.opcode != "memmove"
            && from.space == to.space
            && (1..length).contains(&from.offset.abs_diff(to.offset))
        {
            return Err(step.undefined("the operands of `memcpy` overlap"));
        }
        let aliasing = &mut self.storage.aliasing;
        let was_invariant = aliasing.is_invariant;
        aliasing.is_invariant |=
            matches!(step.instruction.operands[1].value_type, Type::Pointer(4 | 6));
        let (mut stores, mut at) = (Vec::new(), 0);
        while at < length {
            let size = self.storage.piece_size(from.plus(at), length - at);
            let scalar = self.storage.load(from.plus(at), size, Some((lane, has(self.live, lane))));
            stores.push(LaneStore { lane, place: to.plus(at), size, scalar });
            at += size as u64;
        }
        self.storage.aliasing.is_invariant = was_invariant;
        Ok(stores)
    }
}
