//! Follows each word of a workgroup back through copies and spills, to the instruction that made it.

use std::collections::HashMap;

use quadwave_isa::{Body, Instruction, Location, Op, Operand, Part, Source, VectorAlu};
use quadwave_pipeline::{Watcher, WaveStart};
use quadwave_wave::{AccessKind, Effects, Located, MemoryAccess, Observer, Space, Wave};

/// The most copies that are remembered for one word. The latest are kept.
const MOST_COPIES: usize = 4;

/// A word of one wave.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word {
    /// A register and a lane.
    Vgpr(u8, usize),
    Sgpr(u8),
    /// A byte offset and a lane.
    Scratch(u64, usize),
}

/// The word whose origin is wanted.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    /// A word of the first wave, as it ends.
    Final(Word),
    /// A target, a word and a lane.
    Export(usize, usize, usize),
    /// A word of global memory or LDS.
    Stored(Space, u64),
}

/// Where a word got its value. The numbers are indices of instructions.
#[derive(Clone, Default)]
pub(super) struct Origin {
    /// The instruction that computed it. `None` if the wave began with it.
    pub writer: Option<usize>,
    /// The moves, spills, stores and exports that passed it on, in order.
    pub copies: Vec<usize>,
    /// A later instruction that wrote its register while the lane was off.
    pub skipped_by: Option<usize>,
}

pub(super) struct Tracker {
    wanted: Wanted,
    member: usize,
    /// By member of the workgroup.
    origins: HashMap<(usize, Word), Origin>,
    found: Option<Origin>,
}

/// The word that an operand gives a lane.
fn word_of(operand: Operand, part: u8, lane: usize) -> Option<Word> {
    match operand {
        Operand::Vector(vgprs) => Some(Word::Vgpr(vgprs.first.checked_add(part)?, lane)),
        Operand::Scalar(slots) => Some(Word::Sgpr(slots.first + part)),
        _ => None,
    }
}

/// The source of a vector move that changes no bit.
fn moved(op: Op, alu: &VectorAlu) -> Option<Operand> {
    let source = alu.sources[0]?;
    let is_plain = source == Source::plain(source.operand, source.value_type)
        && alu.dpp.is_none()
        && alu.destination?.part == Part::Whole;
    (is_plain && matches!(op, Op::V_MOV_B32 | Op::V_WRITELANE_B32)).then_some(source.operand)
}

/// The VGPR that a store takes the word at `address` from.
fn stored(instruction: &Instruction, access: &MemoryAccess, address: u64) -> Option<Word> {
    let data = match &instruction.body {
        Body::Buffer(own) => [own.data, None],
        Body::Flat(own) => [own.data, None],
        Body::Image(own) => [own.data, None],
        Body::Lds(own) => own.data,
        _ => return None,
    };
    let word = usize::from(access.word) + (address.saturating_sub(access.address) / 4) as usize;
    let vgpr = data.into_iter().flatten().flat_map(|vgprs| vgprs.indices()).nth(word)?;
    (access.kind == AccessKind::Write).then_some(Word::Vgpr(vgpr as u8, access.lane?.into()))
}

/// The word that an instruction copies to `to`, which is register `part` of its destination.
fn copied(instruction: &Instruction, effects: &Effects, to: Word, part: u8) -> Option<Word> {
    match (&instruction.body, to) {
        (Body::Scalar(alu), _) if matches!(instruction.op(), Op::S_MOV_B32 | Op::S_MOV_B64) => {
            word_of(alu.sources[0]?.0, part, 0)
        }
        (Body::Vector(alu), Word::Sgpr(_)) => {
            word_of(alu.sources[0]?.operand, 0, effects.lane_read?.into())
        }
        (Body::Vector(alu), Word::Vgpr(_, lane)) => word_of(moved(instruction.op(), alu)?, 0, lane),
        (Body::Dual(halves), Word::Vgpr(_, lane)) => {
            let writes = |alu: &VectorAlu| word_of(alu.destination?.operand, 0, lane);
            let half = halves.iter().find(|half| writes(&half.alu) == Some(to))?;
            word_of(moved(half.opcode.op(), &half.alu)?, 0, lane)
        }
        (_, Word::Vgpr(_, lane)) => effects.accesses.iter().find_map(|access| {
            let offset = 4 * u32::from(part.checked_sub(access.word)?);
            let is_reload = access.space == Space::Scratch && access.lane == Some(lane as u8);
            (is_reload && offset < access.size)
                .then_some(Word::Scratch((access.address & !3) + u64::from(offset), lane))
        }),
        _ => None,
    }
}

impl Tracker {
    pub(super) fn new(wanted: Wanted) -> Self {
        Self { wanted, member: 0, origins: HashMap::new(), found: None }
    }

    fn origin(&self, word: Word) -> Origin {
        self.origins.get(&(self.member, word)).cloned().unwrap_or_default()
    }

    /// The origin of what `at` writes: a copy of `source`, or else a value of its own.
    fn written(&self, at: &Located, source: Option<Word>) -> Origin {
        let Some(source) = source else {
            return Origin { writer: Some(at.index), ..Origin::default() };
        };
        let mut origin = self.origin(source);
        origin.copies.retain(|&copy| copy != at.index);
        origin.copies.push(at.index);
        origin.copies.drain(..origin.copies.len().saturating_sub(MOST_COPIES));
        origin
    }

    /// The origin of the wanted word, if this instruction exports or stores it.
    fn output(&self, at: &Located, effects: &Effects) -> Option<Origin> {
        let source = match (self.wanted, &at.instruction.body) {
            (Wanted::Export(target, word, lane), Body::Export(export))
                if usize::from(export.target) == target =>
            {
                let is_on = effects.exec.contains(lane);
                if !is_on {
                    let skipped = Origin { skipped_by: Some(at.index), ..Origin::default() };
                    return self.found.is_none().then_some(skipped);
                }
                Some(Word::Vgpr(export.sources[word], lane))
            }
            (Wanted::Stored(space, address), _) => {
                let access = effects.accesses.iter().rfind(|access| {
                    let bytes = access.address & !3..access.address + u64::from(access.size);
                    access.space == space
                        && access.kind != AccessKind::Read
                        && bytes.contains(&address)
                })?;
                stored(&at.instruction, access, address)
            }
            _ => return None,
        };
        Some(self.written(at, source))
    }

    /// The new origin of each word that an instruction has written, or has left alone in a lane.
    fn changes(&self, at: &Located, wave: &Wave, effects: &Effects) -> Vec<(Word, Origin)> {
        let instruction = &at.instruction;
        let write = |to, part| (to, self.written(at, copied(instruction, effects, to, part)));
        let mut changes = Vec::new();
        for location in instruction.writes(wave.target()) {
            match location {
                Location::Scalar(slots) => changes.extend(
                    (0..slots.count).map(|part| write(Word::Sgpr(slots.first + part), part)),
                ),
                Location::Vector(vgprs) => {
                    for (part, vgpr) in (0..).zip(vgprs.indices()) {
                        for lane in 0..wave.lanes() {
                            let to = Word::Vgpr(vgpr as u8, lane);
                            if effects.written.contains(lane) {
                                changes.push(write(to, part));
                            } else if instruction.op() != Op::V_WRITELANE_B32 {
                                let skipped_by = Some(at.index);
                                changes.push((to, Origin { skipped_by, ..self.origin(to) }));
                            }
                        }
                    }
                }
                Location::Scc => {}
            }
        }
        for access in &effects.accesses {
            let (Space::Scratch, AccessKind::Write, Some(lane)) =
                (access.space, access.kind, access.lane)
            else {
                continue;
            };
            let words = (access.address & !3..access.address + u64::from(access.size)).step_by(4);
            changes.extend(words.map(|address| {
                let origin = self.written(at, stored(instruction, access, address));
                (Word::Scratch(address, lane.into()), origin)
            }));
        }
        changes
    }
}

impl Observer for Tracker {
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        self.found = self.output(at, effects).or(self.found.take());
        for (word, origin) in self.changes(at, wave, effects) {
            self.origins.insert((self.member, word), origin);
        }
    }
}

impl Watcher for Tracker {
    type Report = Origin;

    fn launched(&mut self, _start: &WaveStart, _wave: &Wave) {
        self.origins.clear();
    }

    fn switched(&mut self, member: usize) {
        self.member = member;
    }

    fn report(&mut self) -> Option<Origin> {
        match self.wanted {
            Wanted::Final(word) => self.origins.remove(&(0, word)),
            Wanted::Export(..) | Wanted::Stored(..) => self.found.take(),
        }
    }
}
