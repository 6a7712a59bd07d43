//! Gathers all that a launch leaves for others to see, and compares that of two listings.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use quadwave_device::{ADDRESS_MASK, Access, Memory};
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart, exported_color};
use quadwave_report::{Error, words};
use quadwave_scenario::bare;
use quadwave_scenario::model::Resource;
use quadwave_scenario::prepare::Prepared;
use quadwave_tools::{Execution, Work, differing_words};
use quadwave_wave::{ExecContext, Exports, Observer, Program, Stop, Wave};

use super::returned::{Register, ReturnRegisters};
use super::tolerance::{Agreement, FloatTolerance};

/// A pixel of a draw, or a lane of a wave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Invocation {
    Pixel { y: u32, x: u32 },
    Lane(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Output {
    /// 1 if the pixel was not discarded, or the lane is on at the return.
    Live,
    Export {
        target: usize,
        channel: usize,
    },
    Register(Register),
}

type Outputs = BTreeMap<(Invocation, Output), u32>;

/// One run of one listing.
pub(super) struct RunResults<'a> {
    prepared: &'a Prepared<'a>,
    /// Memory as it was at the launch, made when it is first needed.
    initial: OnceCell<Memory>,
    pub execution: Execution,
    outputs: Outputs,
    /// The address of each buffer and image.
    addresses: BTreeMap<String, u64>,
}

/// The places in which two runs differ.
#[derive(Default)]
pub(super) struct Differences {
    pub certain: Vec<String>,
    /// In registers that may be temporaries.
    pub possible: Vec<String>,
    /// In words of memory that are equal as one type and not as another.
    pub by_type: Vec<String>,
}

impl Differences {
    fn add_stored(
        &mut self,
        tolerance: FloatTolerance,
        name: &str,
        offset: usize,
        [a, b]: [u32; 2],
    ) {
        let list = match tolerance.of_stored(a, b) {
            Agreement::Equal => return,
            Agreement::DependsOnType => &mut self.by_type,
            Agreement::Different => &mut self.certain,
        };
        let [a, b] = [a, b].map(words::word);
        list.push(format!("byte {offset} of {name}: {a} against {b}"));
    }
}

struct Collector<'a> {
    prepared: &'a Prepared<'a>,
    returned: &'a ReturnRegisters,
    /// For each lane that has one.
    invocations: Vec<Invocation>,
    outputs: Outputs,
}

impl Observer for Collector<'_> {}

impl Watcher for Collector<'_> {
    type Report = Outputs;

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        let invocation = |lane| match start.pixel(lane) {
            Some((x, y)) => Some(Invocation::Pixel { y, x }),
            None => start.quads.is_empty().then_some(Invocation::Lane(lane)),
        };
        self.invocations = (0..wave.lanes()).map_while(invocation).collect();
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        wave.run(program, context)
    }

    fn finished(&mut self, _member: usize, wave: &Wave, stop: &Stop) {
        let has_returned = *stop == Stop::Returned;
        let targets =
            Vec::from_iter((0..=Exports::DEPTH).filter(|&it| wave.exports().target(it).is_some()));
        let live = match has_returned && targets.is_empty() {
            true => wave.exec(),
            false => wave.exports().valid(),
        };
        let formats = self.prepared.workload.shader_use.export_formats;
        let ReturnRegisters { results, possible_results, preserved, .. } = self.returned;
        let register = |register: &Register, lane: usize| match *register {
            Register::Vector(vgpr) => (Output::Register(*register), wave.vgpr(vgpr)[lane]),
            Register::Scalar(sgpr) => (Output::Register(*register), wave.sgpr(sgpr)),
        };
        for (lane, &invocation) in self.invocations.iter().enumerate() {
            let is_live = (live & wave.coverage()).contains(lane);
            let mut outputs = Vec::new();
            if has_returned {
                outputs.extend(preserved.iter().map(|it| register(it, lane)));
                let returned = results.iter().chain(possible_results).filter(|_| is_live);
                outputs.extend(returned.map(|it| register(it, lane)));
            }
            // Whether a pixel with no output survives shows only in its exports.
            if wave.coverage().contains(lane) && (has_returned || is_live) {
                outputs.push((Output::Live, is_live.into()));
            }
            for &target in targets.iter().filter(|_| is_live) {
                let exported = wave.exports().target(target).expect("it was just listed");
                let raw =
                    |at: usize| exported.lanes[at].contains(lane).then(|| exported.words[at][lane]);
                let channels = match formats.get(target) {
                    Some(&format) => {
                        exported_color(wave, target, format, lane).map(|it| it.map(f32::to_bits))
                    }
                    None => [0, 1, 2, 3].map(raw),
                };
                let output = |(channel, word): (usize, Option<u32>)| {
                    Some((Output::Export { target, channel }, word?))
                };
                outputs.extend(channels.into_iter().enumerate().filter_map(output));
            }
            self.outputs
                .extend(outputs.into_iter().map(|(output, word)| ((invocation, output), word)));
        }
    }

    fn report(&mut self) -> Option<Outputs> {
        Some(std::mem::take(&mut self.outputs))
    }
}

impl<'a> RunResults<'a> {
    pub(super) fn of(
        prepared: &'a Prepared<'a>,
        returned: &ReturnRegisters,
    ) -> Result<Self, Error> {
        let mut outputs = Outputs::new();
        let make =
            || Collector { prepared, returned, invocations: Vec::new(), outputs: Outputs::new() };
        // A dispatch leaves nothing but memory.
        let watch = (!matches!(prepared.workload.work, Work::Dispatch(_)))
            .then(|| Watch::new(Selection::All, make, |mut own| outputs.append(&mut own)));
        let execution = prepared.workload.execute(watch)?;
        let addresses =
            prepared.resources.addresses().map(|(name, at)| (name.into(), at & ADDRESS_MASK));
        Ok(Self {
            prepared,
            initial: OnceCell::new(),
            execution,
            outputs,
            addresses: addresses.collect(),
        })
    }

    /// Whether a word is part of a guessed descriptor or address, and still as it was at the launch.
    /// Those differ between chips, and are no results.
    fn is_untouched_pointer(&self, name: &str, offset: usize, word: u32) -> bool {
        let resources = &self.prepared.scenario.model.resources;
        if !matches!(resources.get(name), Some(Resource::Buffer(_)))
            || bare::is_numeric_at(resources, name, offset as u32)
        {
            return false;
        }
        let make = || self.prepared.resources.memory(Access::ReadOnly, Access::ReadOnly);
        let found = self.initial.get_or_init(make).find(self.addresses[name]);
        found.is_some_and(|(region, _)| region.word(offset / 4) == word)
    }

    pub(super) fn differences(
        &self,
        other: &Self,
        returned: &ReturnRegisters,
        tolerance: FloatTolerance,
    ) -> Differences {
        let mut differences = Differences::default();
        let places: BTreeSet<_> = self.outputs.keys().chain(other.outputs.keys()).collect();
        let mut lost = None;
        for place @ &(invocation, output) in places {
            let words = [self, other].map(|results| results.outputs.get(place).copied());
            let is_register = matches!(output, Output::Register(_));
            let is_equal = match words {
                [Some(a), Some(b)] => tolerance.accepts(a, b),
                // A wave64 has lanes that a wave32 lacks.
                _ => is_register && matches!(invocation, Invocation::Lane(32..)),
            };
            if is_equal || lost == Some(invocation) {
                continue;
            }
            lost = (output == Output::Live).then_some(invocation);
            let list = match output {
                Output::Register(it) if returned.possible_results.contains(&it) => {
                    &mut differences.possible
                }
                _ => &mut differences.certain,
            };
            list.push(describe(invocation, output, words));
        }
        for (name, &address) in &self.addresses {
            let own = self.execution.memory.find(address);
            let others = other.addresses.get(name).and_then(|&it| other.execution.memory.find(it));
            let Some(((a, _), (b, _))) = own.zip(others) else { continue };
            for (offset, [a, b]) in differing_words(a, b) {
                if !self.is_untouched_pointer(name, offset, a)
                    || !other.is_untouched_pointer(name, offset, b)
                {
                    differences.add_stored(tolerance, name, offset, [a, b]);
                }
            }
        }
        // LDS outlives a function, but no shader or kernel.
        let lds = [self, other].map(|it| it.execution.lds().filter(|_| returned.is_function));
        if let [Some(a), Some(b)] = lds {
            let mut bytes = [a, b].map(|_| vec![0; a.size().max(b.size()) as usize]);
            a.read(0, &mut bytes[0][..a.size() as usize]);
            b.read(0, &mut bytes[1][..b.size() as usize]);
            let [a, b] = bytes
                .each_ref()
                .map(|it| it.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
            for (index, (a, b)) in a.zip(b).enumerate().filter(|(_, (a, b))| a != b) {
                differences.add_stored(tolerance, "LDS", 4 * index, [a, b]);
            }
        }
        differences
    }
}

fn describe(invocation: Invocation, output: Output, words: [Option<u32>; 2]) -> String {
    let who = match invocation {
        Invocation::Pixel { y, x } => format!("pixel {x},{y}"),
        Invocation::Lane(lane) => format!("lane {lane}"),
    };
    let [a, b] = words.map(|word| match (output, word) {
        (Output::Live, Some(1)) => "live".to_owned(),
        (Output::Live, _) => "discarded or off".to_owned(),
        (_, word) => word.map_or("nothing".to_owned(), words::word),
    });
    let what = match output {
        Output::Live => String::new(),
        Output::Export { target: Exports::DEPTH, channel } => {
            ["depth, ", "stencil, ", "sample mask, ", "coverage alpha, "][channel].to_owned()
        }
        Output::Export { target, channel } => {
            format!("target {target}.{}, ", &"rgba"[channel..=channel])
        }
        Output::Register(Register::Vector(vgpr)) => format!("v{vgpr} at the return, "),
        Output::Register(Register::Scalar(sgpr)) => format!("s{sgpr} at the return, "),
    };
    format!("{what}{who}: {a} against {b}")
}
