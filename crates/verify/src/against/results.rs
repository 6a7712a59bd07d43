//! Collects the observable results of a run, and compares those of two listings.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use quadwave_memory::{ADDRESS_MASK, AddressSpace};
use quadwave_pipeline::{Job, Selection, Watch, Watcher, WaveStart, exported_color};
use quadwave_report::{Error, words};
use quadwave_tools::{Execution, JobOutput, Workload, differing_words};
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
    /// 1 if the pixel was not discarded, or if the lane is enabled in EXEC at the return.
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
    workload: &'a Workload,
    /// Memory as it was at the launch, made when it is first needed.
    initial: OnceCell<AddressSpace>,
    pub execution: Execution,
    outputs: Outputs,
    /// The address of each buffer and image.
    addresses: BTreeMap<String, u64>,
}

/// The places in which two runs differ.
#[derive(Default)]
pub(super) struct Differences {
    pub certain: Vec<String>,
    /// Differences in registers that may be temporaries.
    pub possible: Vec<String>,
    /// Differences in words of memory that are equal within rounding as one type but not as
    /// another.
    pub by_type: Vec<String>,
}

/// Whether the inputs of a side put part of a descriptor or an address at a byte offset of a buffer.
pub(super) type IsPointer<'a> = dyn Fn(usize, &str, u32) -> bool + 'a;

impl Differences {
    pub(super) fn between(
        [first, second]: &[RunResults; 2],
        returned: &ReturnRegisters,
        tolerance: FloatTolerance,
        is_pointer: &IsPointer,
    ) -> Self {
        let mut differences = Self::default();
        let places: BTreeSet<_> = first.outputs.keys().chain(second.outputs.keys()).collect();
        let mut lost = None;
        for place @ &(invocation, output) in places {
            let words = [first, second].map(|results| results.outputs.get(place).copied());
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
                Output::Register(register) if returned.possible_results.contains(&register) => {
                    &mut differences.possible
                }
                _ => &mut differences.certain,
            };
            list.push(describe(invocation, output, words));
        }
        for (name, &address) in &first.addresses {
            let own = first.execution.memory.find(address);
            let others =
                second.addresses.get(name).and_then(|&theirs| second.execution.memory.find(theirs));
            let Some(((a, _), (b, _))) = own.zip(others) else { continue };
            for (offset, [a, b]) in differing_words(a, b) {
                // Descriptors differ between chips, so one that neither run changed is not a result.
                let is_untouched_pointer = |side, run: &RunResults, word| {
                    is_pointer(side, name, offset as u32) && run.held_initially(name, offset, word)
                };
                if !is_untouched_pointer(0, first, a) || !is_untouched_pointer(1, second, b) {
                    differences.add_stored(tolerance, name, offset, [a, b]);
                }
            }
        }
        // LDS is a result of a function, but not of a shader or kernel.
        let lds = [first, second].map(|run| run.execution.lds().filter(|_| returned.is_function));
        if let [Some(a), Some(b)] = lds {
            let mut bytes = [a, b].map(|_| vec![0; a.size().max(b.size()) as usize]);
            a.read(0, &mut bytes[0][..a.size() as usize]);
            b.read(0, &mut bytes[1][..b.size() as usize]);
            let [a, b] = bytes
                .each_ref()
                .map(|lds| lds.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
            for (index, (a, b)) in a.zip(b).enumerate().filter(|(_, (a, b))| a != b) {
                differences.add_stored(tolerance, "LDS", 4 * index, [a, b]);
            }
        }
        differences
    }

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

/// Records each wave's exports and returned registers when it finishes.
struct Collector<'a> {
    workload: &'a Workload,
    returned: &'a ReturnRegisters,
    /// The pixel or lane that each lane of the current wave stands for.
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
        let targets = Vec::from_iter(
            (0..=Exports::DEPTH).filter(|&target| wave.exports().target(target).is_some()),
        );
        let live = match has_returned && targets.is_empty() {
            true => wave.exec(),
            false => wave.exports().valid(),
        };
        let formats = self.workload.shader_use.export_formats;
        let ReturnRegisters { results, possible_results, preserved, .. } = self.returned;
        let register = |register: &Register, lane: usize| match *register {
            Register::Vector(vgpr) => (Output::Register(*register), wave.vgpr(vgpr)[lane]),
            Register::Scalar(sgpr) => (Output::Register(*register), wave.sgpr(sgpr)),
        };
        for (lane, &invocation) in self.invocations.iter().enumerate() {
            let is_live = (live & wave.coverage()).contains(lane);
            let mut outputs = Vec::new();
            if has_returned {
                outputs.extend(preserved.iter().map(|preserved| register(preserved, lane)));
                let returned = results.iter().chain(possible_results).filter(|_| is_live);
                outputs.extend(returned.map(|result| register(result, lane)));
            }
            // A discarded pixel gets no entry, just like one that was never covered.
            if wave.coverage().contains(lane) && (has_returned || is_live) {
                outputs.push((Output::Live, is_live.into()));
            }
            for &target in targets.iter().filter(|_| is_live) {
                let exported = wave.exports().target(target).expect("it was just listed");
                let raw =
                    |at: usize| exported.lanes[at].contains(lane).then(|| exported.words[at][lane]);
                let channels = match formats.get(target) {
                    Some(&format) => exported_color(wave, target, format, lane)
                        .map(|color| color.map(f32::to_bits)),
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
    pub(super) fn of(workload: &'a Workload, returned: &ReturnRegisters) -> Result<Self, Error> {
        let mut outputs = Outputs::new();
        let make =
            || Collector { workload, returned, invocations: Vec::new(), outputs: Outputs::new() };
        // A dispatch has no results except memory.
        let watch = (!matches!(workload.launch(), Job::Dispatch(_)))
            .then(|| Watch::new(Selection::All, make, |mut own| outputs.append(&mut own)));
        let execution = workload.execute(watch)?;
        let addresses = workload
            .names
            .buffers
            .iter()
            .map(|(name, address)| (name.clone(), address & ADDRESS_MASK));
        Ok(Self {
            workload,
            initial: OnceCell::new(),
            execution,
            outputs,
            addresses: addresses.collect(),
        })
    }

    /// Why a wave could not finish, if one could not.
    pub(super) fn stop(&self) -> Option<&Stop> {
        let JobOutput::Stopped(stopped) = &self.execution.output else { return None };
        Some(&stopped.stop)
    }

    /// Whether a buffer held `word` at this byte offset before the run.
    fn held_initially(&self, name: &str, offset: usize, word: u32) -> bool {
        let initial = self.initial.get_or_init(|| self.workload.memory.instantiate());
        initial
            .find(self.addresses[name])
            .is_some_and(|(region, _)| region.word(offset / 4) == word)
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
