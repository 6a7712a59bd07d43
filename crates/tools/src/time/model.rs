//! The machine that times a workload, and its view of the program.

use std::path::Path;

use quadwave_isa::Chip;
use quadwave_pipeline::Stage;
use quadwave_report::{Error, Location};
use quadwave_timing::{InstrTiming, Issue, Machine, SingleWaveTimer};
use quadwave_trace::{Code, Step};
use quadwave_wave::Located;

use super::path::PathBuilder;
use crate::workload::Workload;

/// Its indices of instructions are those of the launch's [`Code`].
pub(crate) struct CycleModel {
    pub(super) machine: Machine,
    pub(super) code: Code,
    pub(super) ops: Vec<InstrTiming>,
}

impl CycleModel {
    pub(crate) fn new(workload: &Workload) -> Result<Self, Error> {
        Self::of_code(workload, workload.code()?)
    }

    /// The model of some of the launch's programs, with the indices of `code`.
    pub(crate) fn of_code(workload: &Workload, code: Code) -> Result<Self, Error> {
        let chip = workload.program.target().chip();
        let card = workload.settings.card.as_deref().or(workload.names.shader.relative);
        let machine = machine(workload.settings.machine.as_deref(), chip, card)?;
        let mut ops = Vec::new();
        for program in code.programs() {
            let op = |at: &Located| {
                InstrTiming::new(&at.instruction, at.offset, program.target(), &machine)
            };
            ops.extend(program.instructions().iter().map(op));
        }
        Ok(Self { machine, code, ops })
    }

    /// Times one wave's steps as they come, on a compute unit of its own with cold caches.
    pub(crate) fn wave_timer(&self, wave: u64) -> WaveTimer<'_> {
        let builder =
            PathBuilder::new((&self.machine, &self.code, &self.ops), Stage::Compute, None);
        WaveTimer { builder, wave, solo: SingleWaveTimer::new(&self.machine, &self.ops) }
    }
}

pub(crate) struct WaveTimer<'a> {
    builder: PathBuilder<'a>,
    wave: u64,
    solo: SingleWaveTimer<'a>,
}

impl WaveTimer<'_> {
    pub(crate) fn issues(&mut self, steps: &[Step]) -> Vec<Issue> {
        self.solo.run(self.builder.of_steps(self.wave, steps))
    }
}

pub(super) fn machine(
    file: Option<&Path>,
    chip: &'static Chip,
    card: Option<&str>,
) -> Result<Machine, Error> {
    let Some(path) = file else { return Ok(Machine::built_in(chip, card).clone()) };
    let text = quadwave_loader::read_text(path)?;
    let machine = Machine::parse(&text).map_err(|(line, cause)| {
        match line.and_then(|line| Some((line, text.lines().nth(line.checked_sub(1)?)?))) {
            Some((line, own)) => Error::at(
                Location::in_line(
                    path.into(),
                    line as u32,
                    own.to_owned(),
                    own.len() - own.trim_start().len()..own.len(),
                ),
                cause,
            ),
            None => Error::in_file(path, cause),
        }
    })?;
    if machine.chip != chip {
        return Err(Error::in_file(
            path,
            format!("this models {}, but the shader is for {chip}", machine.chip),
        ));
    }
    Ok(machine)
}
