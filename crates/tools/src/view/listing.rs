//! A launch's programs as one list of instructions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use quadwave_isa::{Location as Register, Operand, Registers, Special};
use quadwave_report::{Error, Location};
use quadwave_trace::{Code, Recording};
use quadwave_wave::{Located, Program};
use serde::Serialize;

use super::operands::{self, Format};
use super::packing::{Interner, to_json};
use crate::trace;
use crate::workload::Workload;

/// One register, as its file and number. The files are VGPRs, scalar slots and SCC.
type Single = (u8, usize);

pub(super) struct Listing {
    pub code: Code,
    /// The file that messages name for each program.
    pub files: Vec<PathBuf>,
    /// Each register that the programs name, in order.
    singles: Vec<Single>,
}

#[derive(Serialize)]
struct CodeJson {
    registers: Vec<String>,
    instructions: Vec<Line>,
    sources: Vec<SourceLine>,
}

/// One instruction. Its program and source line are indices.
#[derive(Serialize)]
struct Line {
    text: String,
    place: String,
    program: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<u32>,
    reads: Vec<Value>,
    writes: Vec<Value>,
    /// Its result is its first untyped source.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    moves: bool,
    /// M0 adds to the number of a register.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    indexes: bool,
}

/// The index of a value's first register, how many registers it has, and its format.
type Value = (usize, usize, Format);

/// A line of the source that instructions were compiled from.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct SourceLine {
    file: String,
    line: u32,
    text: String,
}

fn singles(register: Register) -> impl ExactSizeIterator<Item = Single> {
    let (file, numbers) = match register {
        Register::Vector(vgprs) => (0, vgprs.indices()),
        Register::Scalar(slots) => (1, slots.indices()),
        Register::Scc => (2, 0..1),
    };
    numbers.map(move |number| (file, number))
}

/// Each instruction, after the number of its program and that program.
fn instructions(code: &Code) -> impl Iterator<Item = (usize, &Program, &Located)> {
    code.programs().enumerate().flat_map(|(number, program)| {
        program.instructions().iter().map(move |at| (number, &**program, at))
    })
}

impl Listing {
    pub(super) fn new(workload: &Workload) -> Result<Self, Error> {
        let code = workload.code()?;
        let mut all = BTreeSet::new();
        for (_, program, Located { instruction, .. }) in instructions(&code) {
            let named = [instruction.reads(program.target()), instruction.writes(program.target())];
            all.extend(named.into_iter().flatten().flat_map(singles));
        }
        let file = |program: &_| workload.locate_in(program, 0).file().to_owned();
        let files = code.programs().map(|program| file(program)).collect();
        Ok(Self { files, singles: all.into_iter().collect(), code })
    }

    /// The registers to record, in the order in which the page numbers them.
    pub(super) fn registers(&self) -> Vec<Operand> {
        let operand = |&(file, number): &Single| {
            let one = Registers { first: number as u8, count: 1 };
            [Operand::Vector(one), Operand::Scalar(one), Operand::Special(Special::Scc)]
                [usize::from(file)]
        };
        self.singles.iter().map(operand).collect()
    }

    /// The index of the instruction at a location.
    pub(super) fn index_of(&self, location: &Location) -> Option<usize> {
        let mut programs = self.code.programs().zip(&self.files);
        let found = programs.find(|(_, file)| self.files.len() == 1 || *file == location.file());
        let (program, _) = found?;
        Some(self.code.first_index(program)? + program.index_of(location.offset()?)?)
    }

    /// The index of each step's instruction.
    pub(super) fn path_of(&self, recording: &Recording) -> Result<Vec<usize>, Error> {
        let index = |step: &quadwave_trace::Step| {
            let (program, index) = recording.code.find(step.instruction);
            Some(self.code.first_index(program)? + index)
        };
        let path: Option<_> = recording.steps.iter().map(index).collect();
        path.ok_or_else(|| {
            Error::usage("the launch runs other code each time, as in a race").inconclusive()
        })
    }

    pub(super) fn to_json(&self, workload: &Workload) -> String {
        let value = |operands::Value { location, format }| {
            let mut own = singles(location);
            let count = own.len();
            Some((self.singles.binary_search(&own.next()?).ok()?, count, format))
        };
        let mut sources = Interner::new();
        let line = |(number, program, at): (usize, &Program, &Located)| {
            let [reads, writes] = operands::values(&at.instruction, program.target())
                .map(|values| values.into_iter().filter_map(value).collect());
            let location = workload.locate_in(program, at.index);
            let source = location.source().map(|source| {
                let text = source.text.as_deref().unwrap_or_default().to_owned();
                let file = source.file.display().to_string();
                sources.number(SourceLine { file, line: source.line, text })
            });
            let text = Vec::from_iter(location.text().split_whitespace()).join(" ");
            let (place, indexes) = (trace::place(&location), at.instruction.info().indexes_vgprs());
            let moves = operands::is_move(at.instruction.info());
            Line { text, place, program: number, source, reads, writes, moves, indexes }
        };
        let instructions = instructions(&self.code).map(line).collect();
        let name = |register| trace::shown_name(register, self.code.target().chip());
        let registers = self.registers().into_iter().map(name).collect();
        to_json(&CodeJson { registers, instructions, sources: sources.values })
    }
}
