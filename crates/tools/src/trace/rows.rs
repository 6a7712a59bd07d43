//! One row of a trace.

use std::sync::Arc;

use quadwave_report::Location;
use quadwave_timing::Cause;
use quadwave_trace::{Mode, Role, Trip};
use serde::{Serialize, Serializer};

use super::registers::RegisterValue;

/// One executed instruction. Its masks and its mode are as the instruction left them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceRow {
    pub(super) step: usize,
    #[serde(serialize_with = "shared")]
    pub(super) location: Arc<Location>,
    /// The index of the first instruction of its program.
    #[serde(skip)]
    pub(super) program: usize,
    /// As `Step::site`.
    #[serde(skip)]
    pub(super) site: usize,
    /// As `Step::trip`, with the place of the loop's header.
    #[serde(skip)]
    pub(super) repeat: Option<(Trip, Arc<Location>)>,
    /// A bit for each kind of [`Warning`] among the notes.
    #[serde(skip)]
    pub(super) warnings: u8,
    /// It demotes or kills a lane.
    #[serde(skip)]
    pub(super) discards: bool,
    #[serde(serialize_with = "mode_name")]
    pub(super) mode: Mode,
    pub(super) cycle: u64,
    #[serde(skip)]
    pub(crate) stall: (u64, Cause),
    pub(super) exec: u64,
    pub(super) live: u64,
    pub(super) helper: u64,
    pub(super) demoted: u64,
    pub(super) killed: u64,
    /// The mode or the live mask differs from the row before.
    pub(crate) changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<String>,
    /// The lane that each lane read, for a move between lanes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Option<u8>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) registers: Vec<RegisterValue>,
}

/// A note that may point to a fault, and so is not folded away the first time.
#[derive(Clone, Copy)]
pub(super) enum Warning {
    WakesLanes,
    StoresWhileNotLive,
    EmptyExport,
    ReadsLanesThatAreOff,
    ReadsStaleLanes,
}

fn shared<S: Serializer>(location: &Arc<Location>, serializer: S) -> Result<S::Ok, S::Error> {
    Location::serialize(location, serializer)
}

fn mode_name<S: Serializer>(mode: &Mode, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match mode {
        Mode::Exact => "exact",
        Mode::WholeQuad => "whole-quad",
        Mode::WholeWave => "whole-wave",
    })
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
            .find(|(mask, _)| mask.unbounded_shr(lane) & 1 != 0)
            .map_or(Role::Empty, |(_, role)| role)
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
