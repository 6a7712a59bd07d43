//! Names the instruction that made a wrong value, by following that value back through moves.

use std::collections::HashMap;

use quadwave_isa::{Body, Instruction, Location, Op, Operand};
use quadwave_memory::ADDRESS_MASK;
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::{self as report, Error};
use quadwave_tools::Workload;
use quadwave_wave::{AccessKind, Effects, Located, Observer, Space, Wave};

use crate::compare::comparison::ResultLocation;
use crate::trial::result::Failure;

/// Where one lane of a register got its value.
#[derive(Clone, Copy, Default)]
struct Origin {
    /// The last instruction that wrote it, other than a move.
    writer: Option<usize>,
    /// A later instruction that wrote the register while the lane was off.
    skipped_by: Option<usize>,
}

/// The place of the wrong value.
#[derive(Clone, Copy)]
enum Wrong {
    Vgpr(u8, usize),
    Sgpr(u8),
    /// A target, a word and a lane.
    Export(usize, usize, usize),
    /// A word of memory.
    Stored(Space, u64),
}

struct Tracker {
    wrong: Wrong,
    member: usize,
    /// By member, register and lane.
    vgprs: HashMap<(usize, u8, usize), Origin>,
    /// By member and slot.
    sgprs: HashMap<(usize, u8), Origin>,
    found: Option<Origin>,
}

/// A sentence on the instruction behind a failure of `workload`, if one can be named.
pub(super) fn name(workload: &Workload, failure: &Failure) -> Result<Option<String>, Error> {
    let finding = failure.findings.iter().find(|finding| finding.is_error());
    if let Some(cause) = failure.stop.as_ref().or(finding) {
        let at = cause.location().map(quote);
        return Ok(at.map(|at| format!("The fault shows at {at}: {}.", cause.message())));
    }
    let mut places = failure.differences.iter().map(|difference| &difference.location);
    let Some(wrong) = places.find_map(|place| wrong(workload, place)) else { return Ok(None) };
    let mut found = None;
    let (vgprs, sgprs) = (HashMap::new, HashMap::new);
    let make = || Tracker { wrong, member: 0, vgprs: vgprs(), sgprs: sgprs(), found: None };
    workload.execute(Some(Watch::new(Selection::All, make, |origin| found = Some(origin))))?;
    let at = |index| quote(&workload.locate(index));
    let Origin { writer, skipped_by } = found.unwrap_or_default();
    let made = writer.map(|index| format!("The wrong value comes from {}.", at(index)));
    let skipped =
        skipped_by.map(|index| format!("Its lane was off at the write by {}.", at(index)));
    Ok(made.into_iter().chain(skipped).reduce(|first, second| format!("{first} {second}")))
}

fn quote(location: &report::Location) -> String {
    format!(
        "`{}` ({})",
        Vec::from_iter(location.text().split_whitespace()).join(" "),
        location.short()
    )
}

fn wrong(workload: &Workload, place: &ResultLocation) -> Option<Wrong> {
    Some(match *place {
        ResultLocation::Vgpr { register, lane } => Wrong::Vgpr(register, lane),
        ResultLocation::Sgpr(sgpr) => Wrong::Sgpr(sgpr),
        ResultLocation::Export { target, word, lane } => Wrong::Export(target, word, lane),
        ResultLocation::Lds(offset) => Wrong::Stored(Space::Lds, offset.into()),
        ResultLocation::Memory { ref resource, offset } => {
            let (_, start) =
                workload.names.buffers.iter().find(|(name, _)| name[..] == resource[..])?;
            Wrong::Stored(Space::Global, (start & ADDRESS_MASK) + u64::from(offset))
        }
        _ => return None,
    })
}

/// The register that a plain move copies.
fn moved(instruction: &Instruction) -> Option<Operand> {
    match (&instruction.body, instruction.op()) {
        (Body::Vector(alu), Op::V_MOV_B32) if alu.dpp.is_none() => Some(alu.sources[0]?.operand),
        (Body::Scalar(alu), Op::S_MOV_B32) => Some(alu.sources[0]?.0),
        _ => None,
    }
}

/// The first VGPR of a store's data.
fn stored(instruction: &Instruction) -> Option<u8> {
    let data = match &instruction.body {
        Body::Buffer(access) => access.data,
        Body::Flat(access) => access.data,
        Body::Image(access) => access.data,
        Body::Lds(access) if access.data[1].is_none() => access.data[0],
        _ => None,
    };
    data.map(|data| data.first)
}

impl Tracker {
    fn origin(&self, operand: Operand, lane: usize) -> Option<Origin> {
        match operand {
            Operand::Vector(vgprs) => self.vgprs.get(&(self.member, vgprs.first, lane)).copied(),
            Operand::Scalar(sgprs) => self.sgprs.get(&(self.member, sgprs.first)).copied(),
            _ => None,
        }
    }

    fn vgpr(&self, vgpr: u8, lane: usize) -> Option<Origin> {
        self.vgprs.get(&(self.member, vgpr, lane)).copied()
    }

    /// The origin of the wrong value, if this instruction exports or stores it.
    fn output(&self, at: &Located, effects: &Effects) -> Option<Origin> {
        let data = match (self.wrong, &at.instruction.body) {
            (Wrong::Export(target, word, lane), Body::Export(export))
                if usize::from(export.target) == target =>
            {
                self.vgpr(export.sources[word], lane)
            }
            (Wrong::Stored(space, address), _) => {
                let access = effects.accesses.iter().rfind(|access| {
                    let bytes = access.address & !3..access.address + u64::from(access.size);
                    access.space == space
                        && access.kind != AccessKind::Read
                        && bytes.contains(&address)
                })?;
                let word = access.word + (address.saturating_sub(access.address) / 4) as u8;
                let vgpr = stored(&at.instruction).map(|first| first.wrapping_add(word));
                vgpr.zip(access.lane).and_then(|(vgpr, lane)| self.vgpr(vgpr, lane.into()))
            }
            _ => return None,
        };
        Some(data.unwrap_or(Origin { writer: Some(at.index), skipped_by: None }))
    }
}

impl Observer for Tracker {
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        self.found = self.output(at, effects).or(self.found);
        let own = Origin { writer: Some(at.index), skipped_by: None };
        let source = moved(&at.instruction);
        for written in at.instruction.writes(wave.target()) {
            match written {
                Location::Scalar(slots) => {
                    let origin = source.and_then(|source| self.origin(source, 0)).unwrap_or(own);
                    self.sgprs
                        .extend(slots.indices().map(|slot| ((self.member, slot as u8), origin)));
                }
                Location::Vector(vgprs) => {
                    for (vgpr, lane) in vgprs
                        .indices()
                        .flat_map(|vgpr| (0..wave.lanes()).map(move |lane| (vgpr as u8, lane)))
                    {
                        let origin = match effects.written.contains(lane) {
                            true => {
                                source.and_then(|source| self.origin(source, lane)).unwrap_or(own)
                            }
                            false => Origin {
                                skipped_by: own.writer,
                                ..self.vgpr(vgpr, lane).unwrap_or_default()
                            },
                        };
                        self.vgprs.insert((self.member, vgpr, lane), origin);
                    }
                }
                Location::Scc => {}
            }
        }
    }
}

impl Watcher for Tracker {
    type Report = Origin;

    fn launched(&mut self, _start: &WaveStart, _wave: &Wave) {
        self.vgprs.clear();
        self.sgprs.clear();
    }

    fn switched(&mut self, member: usize) {
        self.member = member;
    }

    fn report(&mut self) -> Option<Origin> {
        match self.wrong {
            Wrong::Vgpr(vgpr, lane) => self.vgpr(vgpr, lane),
            Wrong::Sgpr(sgpr) => self.sgprs.get(&(0, sgpr)).copied(),
            Wrong::Export(..) | Wrong::Stored(..) => self.found.take(),
        }
    }
}
