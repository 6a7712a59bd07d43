//! One row of a trace.

use quadwave_timing::Cause;
use serde::Serialize;

use super::registers::RegisterValue;
use crate::Location;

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
///
/// ```
/// let text = r#"(
///     shader: (code: "s_wqm_b32 exec_lo, exec_lo\nv_mov_b32 v1, v0 quad_perm:[1,0,3,2]\ns_endpgm"),
///     launch: Wave(exec: 0x1, vgprs: {0: Words([10, 11, 12, 13])}),
/// )"#;
/// let mut options = quadwave::TraceOptions::default();
/// options.registers.push("v1".into());
/// let trace = quadwave::Scenario::parse(text, &Default::default())?.trace(&options)?;
/// let row = &trace.rows()[1];
/// assert_eq!((row.exec(), row.live(), row.role(1)), (0xf, 0x1, quadwave::Role::Helper));
/// assert_eq!((row.source(0), row.register("v1").unwrap()[0]), (Some(1), 11));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceRow {
    pub(super) step: usize,
    pub(super) location: Location,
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
