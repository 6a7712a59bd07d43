//! A launch's programs and its recorded waves, in the form that the page reads.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use quadwave_isa::{Location, Operand, Registers, Special};
use quadwave_report::Error;
use quadwave_trace::{Code, CrossLaneKind, Recording, RegisterSample, Step};
use quadwave_wave::Program;
use serde::Serialize;
use serde_json::{Value, json};

use crate::time::CycleModel;
use crate::trace;
use crate::workload::Workload;

pub(super) struct Listing {
    code: Code,
    /// The file that messages name for each program.
    pub files: Vec<PathBuf>,
    /// Each single register that the programs name.
    pub registers: Vec<Operand>,
    pub names: Vec<String>,
    pub instructions: Vec<Line>,
    pub sources: Vec<SourceLine>,
}

/// One instruction. Its program, source line and registers are indices into the listing's.
#[derive(Serialize)]
pub(super) struct Line {
    text: String,
    place: String,
    program: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<u32>,
    reads: Vec<u16>,
    writes: Vec<u16>,
}

/// A line of the source that instructions were compiled from.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct SourceLine {
    file: String,
    line: u32,
    text: String,
}

/// Gives each distinct value a number, in the order of first use.
struct Interner<T>(HashMap<T, u32>, Vec<T>);

impl<T: Clone + Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self(HashMap::new(), Vec::new())
    }

    fn number(&mut self, value: T) -> u32 {
        *self.0.entry(value).or_insert_with_key(|value| {
            self.1.push(value.clone());
            self.1.len() as u32 - 1
        })
    }
}

/// The single registers of some locations, as (file, number): VGPRs, then scalar slots, then SCC.
fn singles(locations: Vec<Location>) -> BTreeSet<(u8, usize)> {
    let each = |location| match location {
        Location::Vector(vgprs) => (0, vgprs.indices()),
        Location::Scalar(slots) => (1, slots.indices()),
        Location::Scc => (2, 0..1),
    };
    locations
        .into_iter()
        .map(each)
        .flat_map(|(file, numbers)| numbers.map(move |number| (file, number)))
        .collect()
}

/// What an instruction reads, and what it writes.
fn uses(program: &Program, index: usize) -> [BTreeSet<(u8, usize)>; 2] {
    let (instruction, target) = (&program.instructions()[index].instruction, program.target());
    [instruction.reads(target), instruction.writes(target)].map(singles)
}

impl Listing {
    pub(super) fn new(workload: &Workload) -> Result<Self, Error> {
        let code = workload.code()?;
        let everything = || {
            code.programs().enumerate().flat_map(|(number, program)| {
                (0..program.instructions().len()).map(move |index| (number, &**program, index))
            })
        };
        let mut all = BTreeSet::new();
        all.extend(everything().flat_map(|(_, program, index)| uses(program, index)).flatten());
        let all = Vec::from_iter(all);
        let operand = |&(file, number): &(u8, usize)| {
            let one = Registers { first: number as u8, count: 1 };
            [Operand::Vector(one), Operand::Scalar(one), Operand::Special(Special::Scc)]
                [usize::from(file)]
        };
        let registers = Vec::from_iter(all.iter().map(operand));
        let name = |&register: &Operand| trace::shown_name(register, code.target().chip());
        let mut sources = Interner::new();
        let line = |(number, program, index)| {
            let position = |register| Some(all.binary_search(&register).ok()? as u16);
            let [reads, writes] =
                uses(program, index).map(|set| set.into_iter().filter_map(position).collect());
            let location = workload.locate_in(program, index);
            let source = location.source().map(|source| {
                let text = source.text.as_deref().unwrap_or_default().to_owned();
                let file = source.file.display().to_string();
                sources.number(SourceLine { file, line: source.line, text })
            });
            let (text, place) = (location.text().to_owned(), trace::place(&location));
            Line { text, place, program: number, source, reads, writes }
        };
        let instructions = everything().map(line).collect();
        let file = |program: &_| workload.locate_in(program, 0).file().to_owned();
        Ok(Self {
            files: code.programs().map(|program| file(program)).collect(),
            names: registers.iter().map(name).collect(),
            instructions,
            sources: sources.1,
            registers,
            code,
        })
    }

    /// The index of the instruction at a location.
    pub(super) fn index_of(&self, location: &quadwave_report::Location) -> Option<usize> {
        let mut programs = self.code.programs().zip(&self.files);
        let found = programs.find(|(_, file)| self.files.len() == 1 || *file == location.file());
        let (program, _) = found?;
        Some(self.code.first_index(program)? + program.index_of(location.offset()?)?)
    }

    /// One recorded wave. Its `words` are eight for each step, followed by the steps' register
    /// values; `viewer.js` names the eight.
    pub(super) fn wave(&self, workload: &Workload, recording: &Recording) -> Result<Value, Error> {
        let model = CycleModel::of_code(workload, recording.code.clone())?;
        let rows = trace::RowBuilder::new(workload, &model, recording).plain_rows(&recording.steps);
        let lanes = recording.code.target().wave_size.lanes() as u32;
        let (mut strips, mut remarks, mut words, mut values) =
            (Interner::new(), Interner::new(), Vec::new(), Vec::new());
        let mut add = |samples: &[RegisterSample], written: u64| {
            let start = values.len() as u32;
            values.extend([samples.len() as u32, written as u32, (written >> 32) as u32]);
            samples.iter().for_each(|sample| {
                values.extend([&[sample.register as u32], &sample.words[..]].concat())
            });
            start
        };
        add(&recording.samples, u64::MAX);
        for (row, step) in rows.iter().zip(&recording.steps) {
            let strip = strips.number(String::from_iter((0..lanes).map(|lane| row.letter(lane))));
            let remark = remarks.number((row.notes().to_vec(), sources(step, lanes)));
            let [cycle, stall] =
                [row.cycle(), row.stall.0].map(|cycles| u32::try_from(cycles).unwrap_or(u32::MAX));
            let mode = 2 * row.mode() as u32 + u32::from(row.changed);
            let (program, index) = recording.code.find(step.instruction);
            let first = self.code.first_index(program).ok_or_else(|| {
                Error::usage("the launch runs other code each time, as in a race").inconclusive()
            })?;
            words.extend([
                (first + index) as u32,
                strip,
                mode,
                cycle,
                stall,
                row.stall.1 as u32,
                remark,
                add(&step.samples, step.written.bits()),
            ]);
        }
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let bytes = Vec::from_iter(words.iter().chain(&values).flat_map(|word| word.to_le_bytes()));
        let packed = encoder
            .write_all(&bytes)
            .and_then(|()| encoder.finish())
            .expect("a vector takes any bytes");
        Ok(json!({
            "number": recording.number,
            "stage": recording.stage.to_string(),
            "lanes": lanes,
            "shown": trace::shown_lanes(recording),
            "pixels": recording.pixels(),
            "samples": trace::LaneSamples::of(recording),
            "steps": rows.len(),
            "executed": recording.executed,
            "strips": strips.1,
            "remarks": remarks.1,
            "words": STANDARD.encode(packed),
        }))
    }
}

/// For each lane, the other lanes that it read.
fn sources(step: &Step, lanes: u32) -> Vec<Vec<u8>> {
    let Some(crossing) =
        step.cross_lane_reads.first().filter(|read| read.kind != CrossLaneKind::Scalar)
    else {
        return Vec::new();
    };
    let mut sources = vec![Vec::new(); lanes as usize];
    crossing.reads.iter().for_each(|&(lane, from)| sources[usize::from(lane)].push(from));
    sources
}
