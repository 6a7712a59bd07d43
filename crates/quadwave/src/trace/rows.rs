//! Turns a recording into rows, with remarks on what happened to the lanes.

use quadwave_isa::{Body, Location::Vector};
use quadwave_timing::Cause;
use quadwave_trace::{Crossing, CrossingKind, Recording, Roles, Step};
use quadwave_wave::LaneMask;
use serde::Serialize;

use super::registers::{Contents, Shown};
use crate::prepare::Prepared;
use crate::{Location, words};

/// What a lane is for. Whether it is on is a separate matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A covered pixel or a work-item.
    Live,
    /// An uncovered pixel, which runs so that its quad has derivatives.
    Helper,
    /// A discarded pixel that goes on as a helper.
    Demoted,
    /// A discarded pixel that runs no more.
    Killed,
    /// No pixel at all.
    Empty,
}

/// Which lanes EXEC is allowed to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Live lanes only.
    Exact,
    /// Their helpers too.
    WholeQuad,
    /// Any lane.
    WholeWave,
}

/// One executed instruction. Its masks and its mode are as the instruction left them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceRow {
    pub(super) step: usize,
    pub(super) location: Location,
    pub(super) mode: Mode,
    pub(super) cycle: u64,
    #[serde(skip)]
    pub(crate) stall: (u64, Cause),
    exec: u64,
    live: u64,
    helper: u64,
    demoted: u64,
    killed: u64,
    /// The mode or the live mask differs from the row before.
    pub(crate) changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<String>,
    /// The lane that each lane read, for a move between lanes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Option<u8>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) registers: Vec<Contents>,
}

impl TraceRow {
    /// The instruction, and where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The cycle in which it issues, if the wave has a compute unit to itself.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The wave's mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// EXEC, with lane 0 in the lowest bit.
    pub fn exec(&self) -> u64 {
        self.exec
    }

    /// The live mask.
    pub fn live(&self) -> u64 {
        self.live
    }

    /// Whether a lane is on in EXEC.
    pub fn is_on(&self, lane: u32) -> bool {
        self.exec.unbounded_shr(lane) & 1 != 0
    }

    /// What a lane is for.
    pub fn role(&self, lane: u32) -> Role {
        let roles = [
            (self.live, Role::Live),
            (self.helper, Role::Helper),
            (self.demoted, Role::Demoted),
            (self.killed, Role::Killed),
        ];
        roles
            .into_iter()
            .find(|it| it.0.unbounded_shr(lane) & 1 != 0)
            .map_or(Role::Empty, |it| it.1)
    }

    /// A lane's role as a letter, which is lower case if the lane is off.
    pub(crate) fn letter(&self, lane: u32) -> char {
        let letters = match self.role(lane) {
            Role::Live => ['l', 'L'],
            Role::Helper => ['h', 'H'],
            Role::Demoted => ['d', 'D'],
            Role::Killed => ['k', 'K'],
            Role::Empty => ['.', '+'],
        };
        letters[usize::from(self.is_on(lane))]
    }

    /// For DPP, permlanes, swizzles and permutes: the lane that a lane asked for.
    pub fn source(&self, lane: u32) -> Option<u32> {
        self.sources.get(lane as usize).copied().flatten().map(u32::from)
    }

    /// The words of a chosen register, if the instruction wrote it. A VGPR has one for each lane.
    pub fn register(&self, name: &str) -> Option<&[u32]> {
        self.registers
            .iter()
            .find(|contents| contents.name == name)
            .map(|contents| &contents.words[..])
    }

    /// Remarks on what the instruction did to the lanes.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

pub(super) fn rows(
    prepared: &Prepared,
    recording: &Recording,
    roles: &Roles,
    shown: &Shown,
) -> Vec<TraceRow> {
    let mut narrator = Narrator {
        prepared,
        roles,
        last_writes: vec![None; 256],
        mode: Mode::Exact,
        branched_off: LaneMask::NONE,
    };
    recording
        .steps
        .iter()
        .enumerate()
        .map(|(number, step)| narrator.row(number, step, shown))
        .collect()
}

struct Narrator<'a> {
    prepared: &'a Prepared<'a>,
    roles: &'a Roles,
    /// For each VGPR.
    last_writes: Vec<Option<&'a Step>>,
    mode: Mode,
    /// The lanes that went off while the mode stayed the same.
    branched_off: LaneMask,
}

impl<'a> Narrator<'a> {
    fn row(&mut self, number: usize, step: &'a Step, shown: &Shown) -> TraceRow {
        use quadwave_trace::Role::{Demoted, Helper, Killed, Live};
        let (program, mask) = (&self.prepared.program, |role| self.roles.lanes(role, number + 1));
        let instruction = &program.instructions()[step.instruction].instruction;
        let mode = match step.mode {
            quadwave_trace::Mode::Exact => Mode::Exact,
            quadwave_trace::Mode::WholeQuad => Mode::WholeQuad,
            quadwave_trace::Mode::WholeWave => Mode::WholeWave,
        };
        let mut notes = Vec::new();
        let mut note = |lanes: LaneMask, text: &dyn Fn(String) -> String| {
            notes.extend((!lanes.is_empty()).then(|| text(words::lanes(lanes))))
        };
        for (role, verb) in [(Demoted, "demotes"), (Killed, "kills")] {
            note(mask(role) & !self.roles.lanes(role, number), &|lanes| format!("{verb} {lanes}"));
        }
        if instruction.opcode.operation.starts_with("s_wqm") {
            let woken = step.exec_after & self.branched_off & (mask(Live) | mask(Helper));
            note(woken, &|lanes| format!("turns on {lanes}, which a branch had switched off"));
        }
        note(step.stored & !mask(Live) & !mask(quadwave_trace::Role::Empty), &|lanes| {
            format!("writes memory from {lanes}, although not live")
        });
        if matches!(instruction.body, Body::Export(_)) && step.exec.is_empty() {
            notes.push("no lane is on, so no pixel is written".to_owned());
        }
        step.crossings.iter().for_each(|crossing| self.describe(crossing, mask(Live), &mut notes));
        notes.dedup();

        let is_branch = mode == self.mode || mode == Mode::Exact && self.mode == Mode::WholeQuad;
        let went_off = step.exec
            & !step.exec_after
            & if mode == self.mode { !LaneMask::NONE } else { mask(Live) };
        self.branched_off = (self.branched_off | if is_branch { went_off } else { LaneMask::NONE })
            & !step.exec_after;
        for written in instruction.writes(program.target()) {
            if let Vector(vgprs) = written {
                self.last_writes[vgprs.indices()].fill(Some(step));
            }
        }
        TraceRow {
            step: number,
            cycle: 0,
            stall: Default::default(),
            location: self.prepared.locate(step.instruction),
            changed: std::mem::replace(&mut self.mode, mode) != mode
                || mask(Live) != self.roles.lanes(Live, number),
            mode,
            exec: step.exec_after.bits(),
            live: mask(Live).bits(),
            helper: mask(Helper).bits(),
            demoted: mask(Demoted).bits(),
            killed: mask(Killed).bits(),
            notes,
            sources: sources(step, program.target().wave_size.lanes()),
            registers: shown.contents(&step.samples),
        }
    }

    fn describe(&self, crossing: &Crossing, live: LaneMask, notes: &mut Vec<String>) {
        let register = crossing.register;
        let sources = |is_served| -> LaneMask {
            let reads = crossing
                .reads
                .iter()
                .filter(|read| crossing.served.contains(read.0.into()) == is_served);
            reads.map(|read| usize::from(read.1)).collect()
        };
        let (fetched, refused) = (sources(true), sources(false));
        match crossing.kind {
            CrossingKind::Scalar => {
                notes.push(format!("reads {} of v{register}", words::lanes(fetched)))
            }
            CrossingKind::Derivative => {
                notes.push("takes derivatives from the first three lanes of each quad".to_owned())
            }
            CrossingKind::DualSource if !fetched.is_empty() => notes
                .push("takes half of each pixel's data from the other lane of its pair".to_owned()),
            _ if !refused.is_empty() => {
                notes.push(format!("gets nothing from {}: off in EXEC", words::lanes(refused)))
            }
            _ => {}
        }
        if let Some(write) = self.last_writes[usize::from(register)] {
            let stale = fetched
                & !write.written
                & !live
                & !self.roles.lanes(quadwave_trace::Role::Empty, 0);
            let writer = self.prepared.locate(write.instruction).short();
            notes.extend((!stale.is_empty()).then(|| {
                format!(
                    "v{register} is stale in {}: off when {writer} wrote it",
                    words::lanes(stale)
                )
            }));
        }
    }
}

fn sources(step: &Step, lanes: usize) -> Vec<Option<u8>> {
    let Some(moved) = step.crossings.iter().find(|it| it.kind == CrossingKind::Move) else {
        return Vec::new();
    };
    let mut sources = vec![None; lanes];
    moved.reads.iter().for_each(|&(lane, from)| sources[usize::from(lane)] = Some(from));
    sources
}
