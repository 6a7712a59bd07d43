//! Running a scenario for its results.

pub(crate) mod coverage;
pub(crate) mod diagnostics;

use std::collections::BTreeMap;
use std::fmt;

use quadwave_device::Memory;
use quadwave_isa::Location::{Scalar, Vector};
use quadwave_pipeline::exported_color;
use quadwave_wave::Wave;
use serde::Serialize;

pub use self::coverage::CodeCoverage;
use crate::prepare::{JobOutput, Prepared, export_formats};
use crate::{Error, Picture, Report, Scenario, words};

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
        let counts = [
            (self.waves, "wave"),
            (self.instructions, "instruction"),
            (self.covered_lanes, "live lane"),
        ];
        let helpers = (self.helper_lanes > 0).then_some((self.helper_lanes, "helper lane"));
        let parts: Vec<_> = counts
            .into_iter()
            .chain(helpers)
            .map(|(number, noun)| words::count(number, noun))
            .collect();
        f.write_str(&parts.join(", "))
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
    report: Report,
    statistics: Statistics,
    pictures: Vec<Option<Picture>>,
    depth: Option<Picture>,
    memory: Memory,
    addresses: BTreeMap<String, u64>,
    exports: BTreeMap<u32, BTreeMap<u32, [Option<f32>; 4]>>,
    returned: Vec<(String, Vec<u32>)>,
}

impl Scenario {
    /// Runs at full speed, with no sanitizer and no expectations.
    ///
    /// ```
    /// let run = quadwave::Scenario::demo(&Default::default())?.run()?;
    /// assert!(run.statistics().helper_lanes > 0);
    /// assert_eq!(run.picture(0).unwrap().pixel(0, 0), [0.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn run(&self) -> Result<Run, Error> {
        self.options.on_threads(|| {
            let prepared = Prepared::new(self)?;
            let execution = prepared.execute(None)?;
            let totals = execution.product.totals();
            let returned = execution.product.wave().filter(|_| totals.returned_waves > 0);
            let mut run = Run {
                report: diagnostics::report(&prepared, &execution)?,
                statistics: Statistics {
                    waves: totals.waves,
                    instructions: totals.instructions,
                    covered_lanes: totals.covered_lanes,
                    helper_lanes: totals.helper_lanes,
                },
                pictures: Vec::new(),
                depth: None,
                memory: execution.memory,
                addresses: prepared
                    .resources
                    .addresses()
                    .map(|(name, at)| (name.to_owned(), at))
                    .collect(),
                exports: BTreeMap::new(),
                returned: returned
                    .map(|wave| written_registers(&prepared, wave))
                    .unwrap_or_default(),
            };
            match execution.product {
                JobOutput::Frame(frame) => {
                    (run.pictures, run.depth) =
                        (frame.colors.map(|it| it.map(Picture)).into(), frame.depth.map(Picture));
                }
                JobOutput::Wave(finished) => {
                    let targets =
                        (0..8).map(|target| (target, exports(self, &finished.wave, target)));
                    run.exports = targets.filter(|target| !target.1.is_empty()).collect();
                }
                JobOutput::Grid(_) => {}
                JobOutput::Stopped(_) => run.addresses.clear(),
            }
            Ok(run)
        })?
    }
}

/// The channels that each lane writes to a colour target.
pub(crate) fn exports(
    scenario: &Scenario,
    wave: &Wave,
    target: u32,
) -> BTreeMap<u32, [Option<f32>; 4]> {
    let format = export_formats(scenario)[target as usize];
    let colors = (0..wave.lanes())
        .map(|lane| (lane as u32, exported_color(wave, target as usize, format, lane)));
    colors.filter(|color| color.1.iter().any(Option::is_some)).collect()
}

/// Machine code does not say which registers are results, so these are all that it writes.
fn written_registers(prepared: &Prepared, wave: &Wave) -> Vec<(String, Vec<u32>)> {
    let mut registers = BTreeMap::new();
    for written in
        prepared.program.instructions().iter().flat_map(|at| at.instruction.writes(wave.target()))
    {
        match written {
            Vector(vgprs) => {
                registers.extend(vgprs.indices().map(|it| ((0, it), wave.vgpr(it as u8).to_vec())))
            }
            Scalar(sgprs) if sgprs.first < quadwave_isa::slot::VCC => {
                registers.extend(sgprs.indices().map(|it| ((1, it), vec![wave.sgpr(it as u8)])));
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
    /// A memory fault, a wave that could not finish, and the approximations relied on.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Counts of waves, instructions and lanes.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// A colour target of a draw.
    pub fn picture(&self, target: u32) -> Option<&Picture> {
        self.pictures.get(target as usize)?.as_ref()
    }

    /// The depth of a draw that has a depth test, in the red channel.
    pub fn depth(&self) -> Option<&Picture> {
        self.depth.as_ref()
    }

    /// The final bytes of a buffer or image of the scenario.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        let address = self.addresses.get(name)? & quadwave_device::ADDRESS_MASK;
        self.memory
            .regions()
            .iter()
            .find(|region| region.address() == address)
            .map(|it| it.to_bytes())
    }

    /// For a `Wave` launch: by colour target and lane, the channels written.
    pub fn exports(&self) -> &BTreeMap<u32, BTreeMap<u32, [Option<f32>; 4]>> {
        &self.exports
    }

    /// For a shader that returns to an epilog or a caller: the name of each register that it
    /// writes, with its final words in the first wave. A VGPR has a word for each lane.
    pub fn returned_registers(&self) -> &[(String, Vec<u32>)] {
        &self.returned
    }
}

/// A summary, without the report.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        write!(f, "{}", self.statistics)?;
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

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("report", &self.report)
            .field("statistics", &self.statistics)
            .finish_non_exhaustive()
    }
}
