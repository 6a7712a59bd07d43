//! Memory instructions and exports: where a poisoned value becomes a finding, and where taint
//! passes through LDS and scratch.

use quadwave_isa::{AtomicFunction, Body, MemorySpace, OpInfo, Pipe, Registers};
use quadwave_wave::{AccessKind, MemoryAccess, Space, derivative_inputs};

use super::lds::{LdsShadow, LdsWord};
use super::state::Shadow;
use super::taint::LaneTaint;
use crate::event::Event;
use crate::exports::DUAL_SOURCE;
use crate::finding::Usage;
use crate::registers::bits;

/// The indices of the 32-bit words that an access touches.
fn word_range(access: &MemoryAccess) -> std::ops::Range<usize> {
    (access.address / 4) as usize..(access.address + u64::from(access.size)).div_ceil(4) as usize
}

/// Whether the operation is a store, an exchange in LDS, or any atomic outside LDS.
fn stores_data(info: &OpInfo) -> bool {
    let counts = |atomic: quadwave_isa::AtomicOp| {
        info.pipe() != Pipe::Lds || atomic.function == AtomicFunction::Swap
    };
    info.is_store() || info.atomic().is_some_and(counts)
}

impl Shadow {
    pub(super) fn memory(&mut self, event: Event, lds: &mut LdsShadow) {
        let (info, exec, accesses) = (event.info, event.effects.exec, &event.effects.accesses[..]);
        if !event.at.instruction.is_per_lane() {
            self.check_use(event, Usage::Address, self.uniform(info.reads.scalars), None);
            self.is_exact[usize::from(info.mask_written)] = false;
            return self.poisoned_slots &= !info.writes.scalars;
        }
        let is_image = matches!(event.at.instruction.body, Body::Image(_));
        let is_clean = self.is_clean(info, if is_image { exec.whole_quads() } else { exec }.bits());
        let has_unlisted_address = is_image && !event.wave.target().chip().has_image_dim;
        let (address, data) = if is_clean && !has_unlisted_address {
            (LaneTaint::NONE, Vec::new())
        } else {
            self.check_operands(event)
        };
        self.write_results(event);
        info.vector_writes
            .iter()
            .for_each(|&vgpr| self.add_taint(vgpr.into(), address.within(exec.bits())));
        let stored = |word: usize| data.get(word).copied().unwrap_or(LaneTaint::NONE);
        for access in accesses.iter().filter(|access| access.space != Space::Global) {
            let lane = 1 << access.lane.unwrap_or(0);
            for (index, word) in word_range(access).zip(usize::from(access.word)..) {
                let found = match access.space {
                    _ if access.kind == AccessKind::Write => None,
                    Space::Lds => lds
                        .load(index, event.instruction)
                        .map(|origin| LaneTaint::poisoned(lane, origin)),
                    _ => self.scratch.get(&index).map(|taint| taint.within(lane)),
                };
                if let Some((found, &vgpr)) = found.zip(info.vector_writes.get(word)) {
                    self.add_taint(vgpr.into(), found);
                }
                // The shadow is per word. A narrower store counts as clean, since the clean byte
                // may be all that is read later.
                let new = stored(word).within(if access.size < 4 { 0 } else { lane });
                match (access.kind, access.space) {
                    (AccessKind::Read, _) => {}
                    (_, Space::Lds) => lds.set(
                        index,
                        if new.poisoned == 0 {
                            LdsWord::Clean
                        } else {
                            LdsWord::Tainted(new.origin)
                        },
                    ),
                    _ => self.store_to_scratch(index, lane, new),
                }
            }
        }
    }

    #[inline]
    fn store_to_scratch(&mut self, index: usize, lane: u64, stored: LaneTaint) {
        let kept = self.scratch.get(&index).map(|old| old.within(!lane));
        let word = stored.or(kept.unwrap_or(LaneTaint::NONE));
        if word.poisoned | word.stale != 0 {
            self.scratch.insert(index, word);
        } else if kept.is_some() {
            self.scratch.remove(&index);
        }
    }

    /// Adds candidates for poisoned addresses and data in live lanes. Returns the taint of the
    /// address, and of each word of data.
    fn check_operands(&mut self, event: Event) -> (LaneTaint, Vec<LaneTaint>) {
        let (instruction, exec) = (&event.at.instruction, event.effects.exec);
        let one = |first: Option<u8>| first.map(|first| Registers { first, count: 1 });
        let writes = stores_data(instruction.info());
        let is_scratch =
            instruction.info().memory().is_some_and(|memory| memory.space == MemorySpace::Scratch);
        let (addresses, data): (Vec<_>, Vec<_>) = match &instruction.body {
            Body::Buffer(access) => (
                vec![one(access.index), one(access.vector_offset)],
                vec![access.data.filter(|_| writes)],
            ),
            Body::Flat(access) => (vec![access.vector_address], vec![access.data]),
            Body::Lds(access) => (vec![one(access.address)], access.data.into()),
            Body::Image(access) => (
                access.address.iter().map(|&vgpr| one(Some(vgpr))).collect(),
                vec![access.data.filter(|_| writes)],
            ),
            _ => Default::default(),
        };
        let words = |runs: Vec<Option<Registers>>| {
            Vec::from_iter(
                runs.into_iter()
                    .flatten()
                    .flat_map(Registers::indices)
                    .map(|vgpr| self.taint(vgpr)),
            )
        };
        let (own, data) = (words(addresses), words(data));
        let mut address = own
            .into_iter()
            .fold(self.uniform(event.info.reads.scalars), LaneTaint::or)
            .within(exec.bits());
        for vgpr in derivative_inputs(instruction, event.wave) {
            let corners =
                exec.lanes().flat_map(|lane| (0..3).map(move |corner| (lane, lane & !3 | corner)));
            address = address.or(self.read_across_lanes(event, vgpr, corners));
        }
        let live = event.live_lanes();
        let changed = event
            .effects
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read && access.space == Space::Global);
        let changed = changed.fold(0, |lanes, access| lanes | 1 << access.lane.unwrap_or(0));
        let is_private =
            event.effects.accesses.first().is_some_and(|access| access.space == Space::Scratch);
        // A load through a descriptor or from LDS is range-checked, so a poisoned address cannot
        // fault, and only poisons the result.
        if writes || !data.is_empty() || matches!(instruction.body, Body::Flat(_)) && !is_private {
            self.check_use(event, Usage::Address, address, Some(live));
        }
        let is_output = event.may_store_outputs();
        let stored = data.iter().map(|&word| if is_output { word.unless_unset() } else { word });
        let stored = stored.fold(LaneTaint::NONE, LaneTaint::or);
        self.check_use(event, Usage::Store, stored, Some(live & changed));
        if writes && !is_private && !is_scratch {
            self.check_use(event, Usage::Store, self.exec(event), Some(live));
        }
        (address, data)
    }

    pub(super) fn export(&mut self, event: Event) {
        let Body::Export(export) = &event.at.instruction.body else { return };
        let (exec, is_pair) = (event.effects.exec, DUAL_SOURCE.contains(&export.target));
        if self.is_clean(event.info, if is_pair { exec.whole_quads() } else { exec }.bits()) {
            return;
        }
        let target = if is_pair { 0 } else { usize::from(export.target) };
        // The targets past the table are parameters.
        let (used, is_parameter) =
            event.launch_info.used_words.get(target).map_or((0xf, true), |&used| (used, false));
        let enabled = if export.compressed {
            u8::from(export.enabled & 3 != 0) | u8::from(export.enabled & 12 != 0) << 1
        } else {
            export.enabled
        };
        let mut taint = LaneTaint::NONE;
        for vgpr in bits((enabled & used).into()).map(|word| export.sources[word]) {
            let pixels = exec
                .lanes()
                .filter(|lane| is_pair && lane % 2 == usize::from(export.target - DUAL_SOURCE[0]));
            taint = taint.or(match is_pair {
                true => self.read_across_lanes(
                    event,
                    vgpr,
                    pixels.flat_map(|lane| [(lane, lane), (lane, lane ^ 1)]),
                ),
                false if is_parameter => self.taint(vgpr.into()).within(exec.bits()).unless_unset(),
                false => self.taint(vgpr.into()).within(exec.bits()),
            });
        }
        let live = event.live_lanes();
        self.check_use(event, Usage::Export, taint.within(live), Some(live));
        self.check_use(event, Usage::Branch, self.exec(event), Some(live));
    }
}
