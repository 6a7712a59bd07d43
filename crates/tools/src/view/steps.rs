//! A program and its recorded waves, in the form that the page reads.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use quadwave_isa::{Location, Operand, Registers, Special};
use quadwave_trace::{CrossLaneKind, Recording, RegisterSample, Step};
use quadwave_wave::Located;
use serde::Serialize;
use serde_json::{Value, json};

use crate::time::CycleModel;
use crate::trace;
use crate::workload::Workload;

pub(super) struct Listing {
    /// Each single register that the program names.
    pub registers: Vec<Operand>,
    pub names: Vec<String>,
    pub instructions: Vec<Line>,
}

/// One instruction. Its registers are indices into the listing's.
#[derive(Serialize)]
pub(super) struct Line {
    text: String,
    place: String,
    reads: Vec<u16>,
    writes: Vec<u16>,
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

impl Listing {
    pub(super) fn new(workload: &Workload) -> Self {
        let (target, program) = (workload.program.target(), workload.program.instructions());
        let uses = |at: &Located| {
            [at.instruction.reads(target), at.instruction.writes(target)].map(singles)
        };
        let mut all = BTreeSet::new();
        all.extend(program.iter().flat_map(uses).flatten());
        let all = Vec::from_iter(all);
        let operand = |&(file, number): &(u8, usize)| {
            let one = Registers { first: number as u8, count: 1 };
            [Operand::Vector(one), Operand::Scalar(one), Operand::Special(Special::Scc)]
                [usize::from(file)]
        };
        let registers = Vec::from_iter(all.iter().map(operand));
        let name = |&register: &Operand| trace::shown_name(register, target.chip());
        let line = |at: &Located| {
            let index = |register| Some(all.binary_search(&register).ok()? as u16);
            let [reads, writes] = uses(at).map(|set| set.into_iter().filter_map(index).collect());
            let place = workload.locate(at.index);
            Line { text: place.text().to_owned(), place: place.short(), reads, writes }
        };
        Self {
            names: registers.iter().map(name).collect(),
            instructions: program.iter().map(line).collect(),
            registers,
        }
    }

    /// One recorded wave. Its `words` are eight for each step, followed by the steps' register
    /// values; `viewer.js` names the eight.
    pub(super) fn wave(
        &self,
        workload: &Workload,
        model: &CycleModel,
        recording: &Recording,
    ) -> Value {
        let rows = trace::RowBuilder::new(workload, model, recording).plain_rows(&recording.steps);
        let lanes = workload.wave_size();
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
            words.extend([
                step.instruction as u32,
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
        json!({
            "number": recording.number, "pixels": trace::pixels(recording), "steps": rows.len(), "executed": recording.executed,
            "shown": recording.coverage.whole_quads().lanes().last().map_or(4, |last| last + 1),
            "strips": strips.1, "remarks": remarks.1, "words": STANDARD.encode(packed),
        })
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
