//! A processor with some memory, for tests.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_isa::{Chip, GFX1030, GFX1100, GFX1200, Target, WaveSize, assemble};
use quadwave_memory::{Access, AddressSpace};
use quadwave_pipeline::{Job, Totals};
use quadwave_pm4::{
    Error, Executor, IndirectBuffer, Launch, LaunchKind, Launcher, Processor, Progress, Ring,
};

use crate::stream::Stream;

pub(crate) const CHIPS: [&Chip; 3] = [&GFX1030, &GFX1100, &GFX1200];

pub(crate) const PACKETS: u32 = 0x10_0000;
pub(crate) const DATA: u32 = 0x20_0000;
pub(crate) const CODE: u32 = 0x30_0000;
pub(crate) const TARGET: u32 = 0x40_0000;
pub(crate) const RING: u32 = 0x50_0000;
pub(crate) const UNMAPPED: u32 = 0x7000_0000;
const REGION_SIZE: u64 = 0x4_0000;

/// A launch's number, kind and waves.
pub(crate) type Report = (u64, LaunchKind, u64);

pub(crate) struct Queue {
    pub chip: &'static Chip,
    pub memory: AddressSpace,
    pub processor: Processor,
    pub executor: ReportingExecutor,
}

/// Runs launches, and keeps their reports.
pub(crate) struct ReportingExecutor {
    executor: Executor,
    reports: Vec<Report>,
}

impl ReportingExecutor {
    pub(crate) fn new(cancel: Arc<AtomicBool>) -> Self {
        Self { executor: Executor::new(cancel).with_budget(1000), reports: Vec::new() }
    }
}

impl Launcher for ReportingExecutor {
    fn launch(&mut self, launch: &Launch, memory: &AddressSpace) -> Result<Totals, Error> {
        let report = self.executor.run(launch, memory);
        self.reports.push((report.number, report.kind, report.waves));
        report.result
    }
}

impl Queue {
    pub(crate) fn new(chip: &'static Chip) -> Self {
        let mut memory = AddressSpace::new(0);
        let regions = [
            ("packets", PACKETS),
            ("data", DATA),
            ("code", CODE),
            ("target", TARGET),
            ("ring", RING),
        ];
        for (name, address) in regions {
            memory.map_zeroed_at(name, address.into(), REGION_SIZE, Access::ReadWrite).unwrap();
        }
        let processor = Processor::new(chip, Ring::Graphics).unwrap();
        Self { chip, memory, processor, executor: ReportingExecutor::new(Arc::default()) }
    }

    /// The column for this chip, of values for gfx1030, gfx1100 and gfx1200.
    pub(crate) fn pick<T: Copy>(&self, values: [T; 3]) -> T {
        values[CHIPS.iter().position(|&chip| chip == self.chip).unwrap()]
    }

    pub(crate) fn write(&self, address: u32, words: &[u32]) {
        self.memory.write_words(address.into(), words).unwrap();
    }

    pub(crate) fn read<const N: usize>(&self, address: u32) -> [u32; N] {
        let mut words = [0; N];
        self.memory.read_words(address.into(), &mut words).unwrap();
        words
    }

    /// Puts a wave64 shader at an address.
    pub(crate) fn load(&self, address: u32, text: &str) {
        let target = Target::new(self.chip, WaveSize::W64);
        let encode = |line: &str| match assemble(line.trim(), target, &|_| None) {
            Ok(assembled) => assembled.bytes,
            Err(error) => panic!("{line}: {error}"),
        };
        let bytes: Vec<u8> = text.lines().chain(["s_code_end"]).flat_map(encode).collect();
        self.memory.write(address.into(), &bytes).unwrap();
    }

    pub(crate) fn submit(&mut self, stream: &Stream) {
        self.write(PACKETS, &stream.0);
        let buffer = IndirectBuffer { address: PACKETS.into(), words: stream.0.len() as u32 };
        self.processor.submit(&[buffer]);
    }

    /// Advances until the submission ends or blocks.
    pub(crate) fn resume(&mut self) -> Result<Progress, Error> {
        settle(&mut self.processor, &self.memory, &mut self.executor)
    }

    pub(crate) fn run(&mut self, stream: &Stream) {
        self.submit(stream);
        assert_eq!(self.resume().map_err(|error| error.to_string()), Ok(Progress::Finished));
    }

    pub(crate) fn fail(&mut self, stream: &Stream) -> Error {
        self.submit(stream);
        self.resume().unwrap_err()
    }

    /// The jobs that a stream's launches decode to. They are not run.
    pub(crate) fn jobs(&mut self, stream: &Stream) -> Vec<Job> {
        self.submit(stream);
        let mut recorder = Recorder(Vec::new());
        assert_eq!(
            settle(&mut self.processor, &self.memory, &mut recorder),
            Ok(Progress::Finished)
        );
        recorder.0
    }

    pub(crate) fn reports(&self) -> Vec<Report> {
        self.executor.reports.clone()
    }
}

fn settle(
    processor: &mut Processor,
    memory: &AddressSpace,
    launcher: &mut dyn Launcher,
) -> Result<Progress, Error> {
    loop {
        match processor.advance(memory, launcher)? {
            Progress::Paused => {}
            progress => return Ok(progress),
        }
    }
}

struct Recorder(Vec<Job>);

impl Launcher for Recorder {
    fn launch(&mut self, launch: &Launch, _: &AddressSpace) -> Result<Totals, Error> {
        self.0.push(launch.job().map_err(|cause| Error::new(None, launch.packet, cause))?);
        Ok(Totals::default())
    }
}
