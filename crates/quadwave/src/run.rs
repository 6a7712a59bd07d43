//! The results of running a scenario.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

use quadwave_pipeline::Totals;
use serde::Serialize;

use crate::internal::wrap_ref;
use crate::picture::Picture;
use crate::report::Report;

/// Sums over the waves of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Waves launched.
    pub waves: u64,
    /// Instructions executed, counted once for a wave.
    pub instructions: u64,
    /// Covered pixels or work-items.
    pub covered_lanes: u64,
    /// Uncovered lanes of the quads of pixel waves.
    pub helper_lanes: u64,
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { waves, instructions, covered_lanes, helper_lanes } = *self;
        let totals =
            Totals { waves, instructions, covered_lanes, helper_lanes, ..Totals::default() };
        f.write_str(&quadwave_tools::run::describe_totals(totals))
    }
}

/// What a scenario produced. If a wave could not finish, there is only the [report](Self::report).
///
/// ```
/// let text = r#"(
///     shader: (code: "v_lshlrev_b32 v1, 2, v0\nbuffer_store_b32 v0, v1, s[0:3], 0 offen\ns_endpgm"),
///     resources: {"out": Buffer(size: 8)},
///     sgprs: {0: Descriptor("out")},
///     launch: Dispatch(groups: (1, 1, 1), group_size: (2, 1, 1)),
/// )"#;
/// let run = quadwave::Scenario::parse(text, &Default::default())?.run()?;
/// assert_eq!(run.buffer("out").unwrap(), [0, 0, 0, 0, 1, 0, 0, 0]);
/// assert_eq!(run.statistics().instructions, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Run {
    pub(crate) inner: quadwave_tools::run::Run,
}

// A run is only ever read, so a panic cannot leave one half changed.
impl UnwindSafe for Run {}
impl RefUnwindSafe for Run {}

impl Run {
    /// A memory fault, a wave that could not finish, and the approximations relied on.
    pub fn report(&self) -> &Report {
        wrap_ref(&self.inner.report)
    }

    /// Counts of waves, instructions and lanes.
    pub fn statistics(&self) -> Statistics {
        let Totals { waves, instructions, covered_lanes, helper_lanes, .. } = self.inner.totals;
        Statistics { waves, instructions, covered_lanes, helper_lanes }
    }

    /// A colour target of a draw.
    pub fn picture(&self, target: u32) -> Option<&Picture> {
        self.inner.pictures.get(target as usize)?.as_ref().map(wrap_ref)
    }

    /// The depth of a draw that has a depth test, in the red channel.
    pub fn depth(&self) -> Option<&Picture> {
        self.inner.depth.as_ref().map(wrap_ref)
    }

    /// The final bytes of a buffer or image of the scenario.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.inner.buffer(name)
    }

    /// For a captured launch that finished both times: whether it wrote the bytes that it did live.
    pub fn same_as_live(&self) -> Option<bool> {
        self.inner.same_as_live
    }

    /// For a captured dispatch, the addresses of the pages that it wrote live. [`buffer`](Self::buffer)
    /// takes the start of a range, written as `0x1000`, as a name.
    pub fn written(&self) -> &[Range<u64>] {
        &self.inner.written
    }

    /// For a `Wave` launch: by colour target and lane, the channels written.
    pub fn exports(&self) -> &BTreeMap<u32, BTreeMap<u32, [Option<f32>; 4]>> {
        &self.inner.exports
    }

    /// For a shader that returns to an epilog or a caller: the name of each register that it
    /// writes, with its final words in the first wave. A VGPR has a word for each lane.
    pub fn returned_registers(&self) -> &[(String, Vec<u32>)] {
        &self.inner.returned
    }
}

/// A summary, without the report.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("report", self.report())
            .field("statistics", &self.statistics())
            .finish_non_exhaustive()
    }
}
