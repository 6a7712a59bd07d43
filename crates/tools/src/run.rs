//! Running a workload for its results.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use quadwave_isa::Location::{Scalar, Vector};
use quadwave_memory::{ADDRESS_MASK, AddressSpace, Region};
use quadwave_pipeline::{Picture, Totals, exported_color};
use quadwave_report::{Error, Report, words};
use quadwave_wave::Wave;

use crate::diagnostics;
use crate::execution::JobOutput;
use crate::workload::Workload;

/// For each lane, the channels that it exports to one colour target.
pub type LaneColors = BTreeMap<u32, [Option<f32>; 4]>;

/// What a workload produced. If a wave could not finish, there is only the report.
#[derive(Default)]
pub struct Run {
    /// A memory fault, a wave that could not finish, and the approximations relied on.
    pub report: Report,
    /// Counts of waves, instructions and lanes.
    pub totals: Totals,
    /// A draw's colour targets, by number.
    pub pictures: Vec<Option<Picture>>,
    /// A draw's depth target.
    pub depth: Option<Picture>,
    /// A single wave's exports, by colour target.
    pub exports: BTreeMap<u32, LaneColors>,
    /// If the shader returns: each register that it writes, with its words in the first wave.
    pub returned: Vec<(String, Vec<u32>)>,
    /// For a captured launch that finished both times: whether it wrote what it wrote live.
    pub same_as_live: Option<bool>,
    /// For a captured dispatch, the addresses of the pages that it wrote live.
    pub written: Vec<Range<u64>>,
    memory: AddressSpace,
    buffers: Vec<(String, u64)>,
}

/// Runs at full speed, with no sanitizer.
pub fn run(workload: &Workload) -> Result<Run, Error> {
    let execution = workload.execute(None)?;
    let totals = execution.output.totals();
    let returned = execution.output.wave().filter(|_| totals.returned_waves > 0);
    let empty = Run::of_report(diagnostics::report(workload, &execution)?);
    let mut run = Run {
        totals,
        returned: returned.map(|wave| written_registers(workload, wave)).unwrap_or_default(),
        memory: execution.memory,
        buffers: workload.names.buffers.clone(),
        ..empty
    };
    match execution.output {
        JobOutput::Frame(frame) => (run.pictures, run.depth) = (frame.colors.into(), frame.depth),
        JobOutput::Wave(finished) => {
            let targets = (0..8).map(|target| (target, exports(workload, &finished.wave, target)));
            run.exports = targets.filter(|(_, lanes)| !lanes.is_empty()).collect();
        }
        JobOutput::Grid(_) => {}
        JobOutput::Stopped(_) => run.buffers.clear(),
    }
    Ok(run)
}

/// The channels that each lane writes to a colour target.
pub fn exports(workload: &Workload, wave: &Wave, target: u32) -> LaneColors {
    let format = workload.shader_use.export_formats[target as usize];
    let colors = (0..wave.lanes())
        .map(|lane| (lane as u32, exported_color(wave, target as usize, format, lane)));
    colors.filter(|color| color.1.iter().any(Option::is_some)).collect()
}

/// Machine code does not say which registers are results, so these are all that it writes.
fn written_registers(workload: &Workload, wave: &Wave) -> Vec<(String, Vec<u32>)> {
    let mut registers = BTreeMap::new();
    for written in
        workload.program.instructions().iter().flat_map(|at| at.instruction.writes(wave.target()))
    {
        match written {
            Vector(vgprs) => registers
                .extend(vgprs.indices().map(|vgpr| ((0, vgpr), wave.vgpr(vgpr as u8).to_vec()))),
            Scalar(sgprs) if sgprs.first < quadwave_isa::slot::VCC => {
                registers
                    .extend(sgprs.indices().map(|sgpr| ((1, sgpr), vec![wave.sgpr(sgpr as u8)])));
            }
            _ => {}
        }
    }
    registers
        .into_iter()
        .map(|((file, number), words)| (format!("{}{number}", ["v", "s"][file]), words))
        .collect()
}

impl Run {
    /// A run that gave nothing but a report.
    pub fn of_report(report: Report) -> Self {
        Self { report, ..Self::default() }
    }

    /// The memory as the launch left it.
    pub fn memory(&self) -> &AddressSpace {
        &self.memory
    }

    /// The final bytes of the buffer or image with this name, or of the [written](Self::written)
    /// pages that begin at this address.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        if let Some(range) = self.written.iter().find(|range| format!("{:#x}", range.start) == name)
        {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            return self.memory.read(range.start, &mut bytes).ok().map(|()| bytes);
        }
        let (_, address) = self.buffers.iter().find(|(known, _)| known == name)?;
        let mut regions = self.memory.regions().iter();
        regions.find(|region| region.address() == address & ADDRESS_MASK).map(Region::to_bytes)
    }
}

/// The counts of a run in words, such as `1 wave, 3 instructions, 2 live lanes`.
pub fn describe_totals(totals: Totals) -> String {
    let counts = [
        (totals.waves, "wave"),
        (totals.instructions, "instruction"),
        (totals.covered_lanes, "live lane"),
    ];
    let helpers = (totals.helper_lanes > 0).then_some((totals.helper_lanes, "helper lane"));
    let parts = counts.into_iter().chain(helpers).map(|(number, noun)| words::count(number, noun));
    Vec::from_iter(parts).join(", ")
}

/// A summary, without the report.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        f.write_str(&describe_totals(self.totals))?;
        match self.same_as_live {
            Some(true) => f.write_str("; the same bytes as the live launch")?,
            Some(false) => f.write_str("; other bytes than the live launch")?,
            None => {}
        }
        for Range { start, end } in self.written.iter().take(SHOWN) {
            write!(f, "\nwrote within {} bytes at {start:#x}", end - start)?;
        }
        if let Some(more @ 1..) = self.written.len().checked_sub(SHOWN) {
            write!(f, "\nand within {}", words::count(more, "more range"))?;
        }
        for (target, lanes) in &self.exports {
            lanes.iter().try_for_each(|(lane, color)| {
                write!(f, "\ntarget {target}, lane {lane}: {}", words::color(color))
            })?;
        }
        if !self.returned.is_empty() {
            write!(f, "\nreturned in registers (first wave, lanes 0-{}):", SHOWN - 1)?;
        }
        for (name, values) in &self.returned {
            write!(f, "\n{name:>6}")?;
            values
                .iter()
                .take(SHOWN)
                .try_for_each(|&value| write!(f, " {:>10}", words::word(value)))?;
        }
        Ok(())
    }
}
