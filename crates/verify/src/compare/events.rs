//! Compares what the code passes to outside functions and to inline assembly, lane by lane.

use std::collections::BTreeMap;

use quadwave_ir::{Event, Function, Outcome, Parameter, Scalar, Type};
use quadwave_isa::{Body, Chip, Source, slot};
use quadwave_report::Error;
use quadwave_tools::Workload;
use quadwave_wave::{LaneMask, Located, Wave};

use super::comparison::{Comparison, ResultLocation};
use crate::abi::convention::Convention;
use crate::abi::layout::{self, Layout, Slot};
use crate::observe::{observe, source_bits};
use crate::outside::boundary::{Boundary, Passing, Probe, Stream};

/// The stack pointer, and the first workgroup ID and the work-item IDs of the C convention.
const STACK_POINTER: u8 = 32;
const GROUP_ID: u8 = 12;
const ITEM_IDS: u8 = 31;

/// What the machine code passed at one probe.
pub(crate) struct Passed {
    stream: Stream,
    callee: String,
    lanes: LaneMask,
    sgprs: Vec<u32>,
    /// Each lane's word in each VGPR. For assembly, its one register.
    vgprs: Vec<Vec<u32>>,
    /// Each lane's word in each slot from the stack pointer on.
    stack: Vec<Vec<u32>>,
}

impl Passed {
    fn word(&self, slot: Slot, lane: usize) -> u32 {
        let word = match slot {
            Slot::Sgpr(sgpr) => self.sgprs.get(usize::from(sgpr)),
            Slot::Vgpr(vgpr) => self.vgprs.get(usize::from(vgpr)).map(|row| &row[lane]),
            Slot::Stack(offset) => self.stack.get(offset as usize / 4).map(|row| &row[lane]),
            Slot::Absent => None,
        };
        word.copied().unwrap_or(0)
    }
}

/// Runs `workload` again if it has probes, and returns what each wave passed at them.
pub(crate) fn passed(
    boundary: &Boundary,
    workload: &Workload,
) -> Result<Vec<(usize, Passed)>, Error> {
    if boundary.probes.is_empty() {
        return Ok(Vec::new());
    }
    observe(workload, |at, wave| {
        Some(snapshot(boundary, boundary.probes.get(&at.offset)?, at, wave))
    })
}

fn snapshot(boundary: &Boundary, probe: &Probe, at: &Located, wave: &Wave) -> Passed {
    let (lanes, all) = (wave.exec(), 0..wave.lanes());
    match probe {
        Probe::Call { callee, is_chained } => {
            let top = wave.sgpr(STACK_POINTER) / boundary.stack_scale;
            let row = |offset: u32| {
                all.clone().map(|lane| wave.scratch(top.saturating_add(offset), lane)).collect()
            };
            Passed {
                stream: boundary.stream_of(callee),
                callee: callee.clone(),
                lanes: if *is_chained { wave.coverage() } else { lanes },
                sgprs: (0..slot::COUNT).map(|slot| wave.sgpr(slot as u8)).collect(),
                vgprs: (0..=if *is_chained { u8::MAX } else { ITEM_IDS })
                    .map(|vgpr| wave.vgpr(vgpr).into())
                    .collect(),
                stack: (0..boundary.stack_bytes).step_by(4).map(row).collect(),
            }
        }
        Probe::Use(key) => {
            let source = match &at.instruction.body {
                Body::Scalar(alu) => {
                    alu.sources[0].map(|(operand, value_type)| Source::plain(operand, value_type))
                }
                Body::Vector(alu) => alu.sources[0],
                _ => None,
            };
            let word = |lane| {
                source.and_then(|source| source_bits(&source, wave, lane)).unwrap_or(0) as u32
            };
            let (stream, vgprs) = (Stream::Assembly(*key), vec![all.map(word).collect()]);
            Passed {
                stream,
                callee: String::new(),
                lanes,
                sgprs: Vec::new(),
                vgprs,
                stack: Vec::new(),
            }
        }
    }
}

/// One lane's events of one stream, in the IR and in the machine code.
#[derive(Default)]
struct Sequence<'a> {
    expected: Vec<&'a Event>,
    actual: Vec<&'a Passed>,
}

/// One lane's argument, by the name to report.
struct Argument<'a> {
    name: &'a dyn Fn() -> String,
    wave: usize,
    lane: usize,
}

impl Comparison {
    pub(crate) fn events(
        &mut self,
        boundary: &Boundary,
        passed: &[(usize, Passed)],
        outcome: &Outcome,
        layout: &Layout,
        chip: &Chip,
    ) {
        // A helper lane may or may not take part.
        let judged = if layout.convention == Convention::Pixel { outcome.live } else { u64::MAX };
        let mut sequences = BTreeMap::<_, Sequence>::new();
        for event in &outcome.events {
            let stream = match boundary.sites[&event.site] {
                Passing::Assembly(key, _) => Stream::Assembly(key),
                Passing::Call(..) => boundary.stream_of(&event.callee),
            };
            for lane in LaneMask::new(event.lanes & judged).lanes() {
                sequences
                    .entry((stream.clone(), event.wave, lane))
                    .or_default()
                    .expected
                    .push(event);
            }
        }
        for (wave, passed) in passed {
            for lane in LaneMask::new(passed.lanes.bits() & judged).lanes() {
                sequences
                    .entry((passed.stream.clone(), *wave, lane))
                    .or_default()
                    .actual
                    .push(passed);
            }
        }
        for ((stream, wave, lane), Sequence { expected, actual }) in sequences {
            let records = |event: &Event| match &boundary.sites[&event.site] {
                Passing::Assembly(_, types) => types.iter().flatten().map(layout::words).sum(),
                Passing::Call(..) => 1,
            };
            let count: usize = expected.iter().map(|event| records(event)).sum();
            if boundary.optional.contains(&stream) && (expected.len() != 1 || count != actual.len())
            {
                self.undefined += expected.len();
            } else if count != actual.len() {
                let what = match stream {
                    Stream::Assembly(_) => "the number of registers that inline assembly uses",
                    _ => "the number of outside calls",
                };
                self.differ(
                    ResultLocation::Passed { what: what.into(), wave, lane },
                    Some(count as u32),
                    Some(actual.len() as u32),
                );
            } else {
                let mut rest = &actual[..];
                for event in expected {
                    let own = rest.split_off(..records(event)).unwrap_or_default();
                    match &boundary.sites[&event.site] {
                        Passing::Assembly(_, types) => self.assembly(event, types, own, lane),
                        Passing::Call(signature, slots) => {
                            self.call(event, signature, slots, own[0], lane);
                            self.implicit_inputs(event, own[0], lane, !chip.has_architected_sgprs);
                        }
                    }
                }
            }
        }
    }

    fn assembly(&mut self, event: &Event, types: &[Option<Type>], passed: &[&Passed], lane: usize) {
        let mut words = passed.iter().map(|passed| passed.vgprs[0][lane]);
        for (number, value_type) in types
            .iter()
            .enumerate()
            .filter_map(|(number, value_type)| Some((number, value_type.as_ref()?)))
        {
            let argument = Argument {
                name: &|| format!("input {number} of inline assembly"),
                wave: event.wave,
                lane,
            };
            let own = Vec::from_iter(words.by_ref().take(layout::words(value_type)));
            self.value(&argument, in_registers(value_type), &event.arguments[number][lane], &own);
        }
    }

    fn call(
        &mut self,
        event: &Event,
        signature: &Function,
        slots: &[Vec<Slot>],
        passed: &Passed,
        lane: usize,
    ) {
        let wave = event.wave;
        self.defined += 1;
        if passed.callee != event.callee {
            let what =
                format!("whether @{} is called in place of @{}", passed.callee, event.callee);
            return self.differ(ResultLocation::Passed { what, wave, lane }, Some(0), Some(1));
        }
        let parameters = signature.parameters.iter().zip(slots).zip(&event.arguments).enumerate();
        for (number, ((parameter, slots), lane_values)) in
            parameters.filter(|(_, ((_, slots), _))| !slots.is_empty())
        {
            let argument = Argument {
                name: &|| format!("argument {number} of @{}", event.callee),
                wave,
                lane,
            };
            let words = Vec::from_iter(slots.iter().map(|&slot| passed.word(slot, lane)));
            let scalars = &lane_values[lane];
            match (extended(parameter, scalars), parameter.has("byval")) {
                (Some(scalar), _) => self.value(&argument, vec![(0, 32)], &[scalar], &words),
                (None, true) => {
                    self.value(&argument, in_memory(parameter.passed_type()), scalars, &words)
                }
                (None, false) => {
                    self.value(&argument, in_registers(&parameter.value_type), scalars, &words)
                }
            }
        }
    }

    fn implicit_inputs(
        &mut self,
        event: &Event,
        passed: &Passed,
        lane: usize,
        has_group_sgprs: bool,
    ) {
        for axis in 0..3 {
            let group = event.group_id[axis]
                .filter(|_| has_group_sgprs)
                .map(|id| ("workgroup", id, passed.word(Slot::Sgpr(GROUP_ID + axis as u8), lane)));
            let item = event.item_ids[axis].as_ref().map(|ids| {
                (
                    "work-item",
                    ids[lane],
                    passed.word(Slot::Vgpr(ITEM_IDS), lane) >> (10 * axis) & 0x3ff,
                )
            });
            for (kind, expected, actual) in
                group.into_iter().chain(item).filter(|(_, expected, actual)| expected != actual)
            {
                let what =
                    format!("the {kind} ID along {} for @{}", ["x", "y", "z"][axis], event.callee);
                self.differ(
                    ResultLocation::Passed { what, wave: event.wave, lane },
                    Some(expected),
                    Some(actual),
                );
            }
        }
    }

    /// Compares each of `scalars` with the field of `words` that has its first bit and width.
    fn value(
        &mut self,
        argument: &Argument,
        fields: Vec<(usize, u32)>,
        scalars: &[Scalar],
        words: &[u32],
    ) {
        self.undefined += usize::from(scalars.is_empty());
        for ((first, width), &scalar) in fields.into_iter().zip(scalars) {
            let bit =
                |at: usize| u128::from(words.get(at / 32).map_or(0, |word| word >> (at % 32) & 1));
            let found =
                (first..first + width as usize).rev().fold(0, |high, at| high << 1 | bit(at));
            self.count(scalar);
            if !scalar.allows(found) {
                let shift = (scalar.bits ^ found).trailing_zeros().min(127) / 32 * 32;
                let what = format!("{}, from bit {}", (argument.name)(), first + shift as usize);
                let location =
                    ResultLocation::Passed { what, wave: argument.wave, lane: argument.lane };
                self.differ(
                    location,
                    Some((scalar.bits >> shift) as u32),
                    Some((found >> shift) as u32),
                );
            }
        }
    }
}

/// The whole word of a narrow integer that the caller must extend.
fn extended(parameter: &Parameter, scalars: &[Scalar]) -> Option<Scalar> {
    let (Type::Int(bits @ ..32), [scalar]) = (&parameter.value_type, scalars) else { return None };
    let word = scalar.exact()? as u32;
    match (parameter.has("signext"), parameter.has("zeroext")) {
        (true, _) => Some((((word << (32 - bits)) as i32 >> (32 - bits)) as u32).into()),
        (_, is_extended) => is_extended.then(|| word.into()),
    }
}

/// The first bit and the width of each scalar of a value in registers.
fn in_registers(value_type: &Type) -> Vec<(usize, u32)> {
    let (mut fields, mut first) = (Vec::new(), 0);
    for (leaf, _) in value_type.leaves() {
        fields.extend(
            layout::places(leaf)
                .map(|(word, shift)| (32 * (first + word) + shift as usize, leaf.bits())),
        );
        first += layout::words(leaf);
    }
    fields
}

/// The same for a value in memory.
fn in_memory(value_type: &Type) -> Vec<(usize, u32)> {
    let of_leaf = |(leaf, offset): (&Type, u64)| {
        let bits = leaf.bits();
        (0..leaf.count()).map(move |index| (8 * offset as usize + index * bits as usize, bits))
    };
    value_type.leaves().into_iter().flat_map(of_leaf).collect()
}
