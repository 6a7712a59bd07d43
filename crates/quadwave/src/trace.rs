//! One wave, lane by lane.

use std::fmt;

use bytemuck::TransparentWrapper;
use quadwave_tools::trace as inner;
use serde::Serialize;

use crate::internal::{Internal, wrap_ref, wrap_slice};
use crate::location::Location;
use crate::report::Report;

/// Which wave to trace, and what to show of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// The wave with this number in launch order, which runs on through the stages of a draw. The
    /// default is the first wave of the last stage.
    pub wave: Option<u64>,
    /// The last wave that covers this pixel, or else the last in which it is a helper.
    pub pixel: Option<(u32, u32)>,
    /// The first wave of the stage with this name, such as `vertex`.
    pub stage: Option<String>,
    /// Only the instructions that decided this lane's result.
    pub lane: Option<u32>,
    /// Registers to show wherever they are written, such as `v2`, `v[0:3]`, `s4` or `vcc`. A
    /// suffix of `:f`, `:i`, `:u` or `:x` asks for floats, integers or hexadecimal.
    pub registers: Vec<String>,
    /// The text has every trip of every loop, and every fragment. Rows and JSON always do.
    pub unfold: bool,
}

impl TraceOptions {
    pub(crate) fn to_inner(&self) -> inner::TraceOptions {
        let Self { wave, pixel, stage, lane, registers, unfold } = self.clone();
        inner::TraceOptions { wave, pixel, stage, lane, registers, unfold }
    }
}

/// The instructions that one wave executed, each with its lanes.
#[derive(Clone, Debug, Serialize, TransparentWrapper)]
#[repr(transparent)]
#[serde(transparent)]
pub struct Trace {
    pub(crate) inner: Internal<inner::Trace>,
}

impl Trace {
    /// The launch's number, in a capture.
    pub fn launch(&self) -> Option<u64> {
        self.inner.launch()
    }

    /// The name of the wave's stage, such as `pixel`.
    pub fn stage(&self) -> &str {
        self.inner.stage()
    }

    /// The wave's number in launch order.
    pub fn wave(&self) -> u64 {
        self.inner.wave()
    }

    /// The pixel of each lane, in a draw.
    pub fn pixels(&self) -> &[(u32, u32)] {
        self.inner.pixels()
    }

    /// One row for each executed instruction, up to the first 200,000.
    /// [`Scenario::trace_in_pages`](crate::Scenario::trace_in_pages) has no such limit.
    pub fn rows(&self) -> &[TraceRow] {
        wrap_slice(self.inner.rows())
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        wrap_ref(self.inner.report())
    }

    /// The trace as text of at most 120 columns, in ANSI colours if `color` is set. Long loops are
    /// folded, unless the options [said otherwise](TraceOptions::unfold).
    pub fn render(&self, color: bool) -> String {
        self.inner.render(color)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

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
#[derive(Clone, Debug, PartialEq, Serialize, TransparentWrapper)]
#[repr(transparent)]
#[serde(transparent)]
pub struct TraceRow {
    inner: Internal<inner::TraceRow>,
}

impl TraceRow {
    /// The instruction, and where it is.
    pub fn location(&self) -> &Location {
        wrap_ref(self.inner.location())
    }

    /// The cycle in which it issues, if the wave has a compute unit to itself.
    pub fn cycle(&self) -> u64 {
        self.inner.cycle()
    }

    /// The wave's mode.
    pub fn mode(&self) -> Mode {
        match self.inner.mode() {
            quadwave_trace::Mode::Exact => Mode::Exact,
            quadwave_trace::Mode::WholeQuad => Mode::WholeQuad,
            quadwave_trace::Mode::WholeWave => Mode::WholeWave,
        }
    }

    /// EXEC, with lane 0 in the lowest bit.
    pub fn exec(&self) -> u64 {
        self.inner.exec()
    }

    /// The live mask.
    pub fn live(&self) -> u64 {
        self.inner.live()
    }

    /// Whether a lane is on in EXEC.
    pub fn is_on(&self, lane: u32) -> bool {
        self.inner.is_on(lane)
    }

    /// What a lane is for.
    pub fn role(&self, lane: u32) -> Role {
        match self.inner.role(lane) {
            quadwave_trace::Role::Live => Role::Live,
            quadwave_trace::Role::Helper => Role::Helper,
            quadwave_trace::Role::Demoted => Role::Demoted,
            quadwave_trace::Role::Killed => Role::Killed,
            quadwave_trace::Role::Empty => Role::Empty,
        }
    }

    /// For DPP, permlanes, swizzles and permutes: the lane that a lane asked for.
    pub fn source(&self, lane: u32) -> Option<u32> {
        self.inner.source(lane)
    }

    /// The words of a chosen register, if the instruction wrote it. A VGPR has one for each lane.
    pub fn register(&self, name: &str) -> Option<&[u32]> {
        self.inner.register(name)
    }

    /// Remarks on what the instruction did to the lanes.
    pub fn notes(&self) -> &[String] {
        self.inner.notes()
    }
}

/// What covered, discarded and coloured one pixel.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Explanation {
    pub(crate) inner: inner::Explanation,
}

impl Explanation {
    /// The pixel's final colour in the first colour target, unless a wave could not finish.
    pub fn color(&self) -> Option<[f32; 4]> {
        self.inner.color()
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        wrap_ref(self.inner.report())
    }

    /// The explanation as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        self.inner.render(color)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
