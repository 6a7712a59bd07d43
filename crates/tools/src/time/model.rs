//! The machine that times a workload, and its view of the program.

use std::path::Path;

use quadwave_isa::Chip;
use quadwave_report::{Error, Location};
use quadwave_timing::{InstrTiming, Issue, Machine, SingleWaveTimer};
use quadwave_trace::Step;
use quadwave_wave::Program;

use super::path::PathBuilder;
use crate::workload::Workload;

pub(crate) struct CycleModel {
    pub(super) machine: Machine,
    pub(super) ops: Vec<InstrTiming>,
}

impl CycleModel {
    pub(crate) fn new(workload: &Workload) -> Result<Self, Error> {
        let (target, instructions) = (workload.program.target(), workload.program.instructions());
        let machine = machine(workload.settings.machine.as_deref(), target.chip())?;
        let op = |at: &quadwave_wave::Located| {
            InstrTiming::new(&at.instruction, at.offset, target, &machine)
        };
        Ok(Self { ops: instructions.iter().map(op).collect(), machine })
    }

    /// Times one wave's steps as they come, on a compute unit of its own with cold caches.
    pub(crate) fn wave_timer<'a>(&'a self, program: &'a Program, wave: u64) -> WaveTimer<'a> {
        let builder = PathBuilder::new(program, &self.ops, &self.machine);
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

pub(super) fn machine(file: Option<&Path>, chip: &'static Chip) -> Result<Machine, Error> {
    let Some(path) = file else { return Ok(Machine::built_in(chip)) };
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
