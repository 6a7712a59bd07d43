//! Records launches as they run on live memory.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use quadwave_isa::DeviceInfo;
use quadwave_memory::{AddressSpace, Region, TrackedSpace, UsedStorage};
use quadwave_pipeline::Job;
use quadwave_pm4::{self as pm4, Executor, LaunchReport, Severity};
use quadwave_report::Error;

use crate::format::{Buffer, Digest, Ending, Launch, TouchedPage};
use crate::targets::TargetPages;
use crate::writer::Writer;

/// The most ranges that describe the mappings which a launch does not use.
const LEFT_OUT_RANGES: usize = 128;

/// What to capture, and where.
#[derive(Clone, Debug)]
pub struct CaptureOptions {
    /// The file to write.
    pub path: PathBuf,
    /// The numbers of the launches.
    pub launches: RangeInclusive<u64>,
    /// Saves all mapped memory with each launch, and not only what the launch touches.
    pub all_memory: bool,
}

/// Saves launches in a file, which appears when the recorder is [finished](Self::finish).
pub struct Recorder {
    options: CaptureOptions,
    /// `None` once it is finished. After an error, launches run unrecorded.
    writer: Mutex<Option<Result<Writer, Error>>>,
    targets: Mutex<TargetPages>,
}

/// A launch that is being recorded.
pub struct Recording {
    tracked: TrackedSpace,
    launch: Launch,
}

impl Recording {
    /// The memory that the launch must run on. It is the live memory, with a log of accesses.
    pub fn memory(&self) -> &AddressSpace {
        self.tracked.memory()
    }
}

impl Recorder {
    /// Fails if the file cannot be created.
    pub fn create(options: CaptureOptions, board: &DeviceInfo) -> Result<Self, Error> {
        let writer = Writer::create(&options.path, board.name.into())?;
        Ok(Self { options, writer: Some(Ok(writer)).into(), targets: Mutex::default() })
    }

    /// Starts to record the launch that `executor` runs next, if it is one of those to capture.
    pub fn begin(
        &self,
        executor: &Executor,
        launch: &pm4::Launch,
        memory: &AddressSpace,
    ) -> Option<Recording> {
        let is_writing = matches!(&*lock(&self.writer), Some(Ok(writer)) if !writer.is_broken());
        if !is_writing || !self.options.launches.contains(&executor.next_number()) {
            return None;
        }
        let tracked = TrackedSpace::new(memory);
        if self.options.all_memory {
            for region in memory.regions() {
                tracked.note_read(region.address(), region.size() as usize);
            }
        } else if let Ok(Job::Draw(draw)) = launch.job() {
            lock(&self.targets).note_reads(&draw, memory, &tracked);
        }
        let sparse = memory.regions().iter().filter(|region| region.is_sparse());
        let launch = Launch {
            registers: launch.registers.contents().collect(),
            request: launch.request.into(),
            clock: executor.clock(),
            budget: executor.budget(),
            ending: Ending::Unfinished,
            buffers: Vec::new(),
            sparse: sparse.map(|region| (region.address(), region.size())).collect(),
            left_out: Vec::new(),
        };
        Some(Recording { tracked, launch })
    }

    /// Saves a launch that has ended, in whatever way.
    pub fn end(&self, recording: Recording, report: &LaunchReport) {
        let mut state = lock(&self.writer);
        if let Some(Ok(writer)) = &mut *state
            && let Err(error) = save(writer, recording, report)
        {
            *state = Some(Err(error));
        }
    }

    /// Completes the file with the launches that have ended, and returns how many they are. After
    /// an error, an earlier file of that name is as it was.
    pub fn finish(&self) -> Result<usize, Error> {
        lock(&self.writer).take().expect("a recorder is finished once")?.finish()
    }
}

/// A panic in a launch loses that launch alone, because the index gets a launch after its pages.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn save(writer: &mut Writer, recording: Recording, report: &LaunchReport) -> Result<(), Error> {
    let Recording { tracked, mut launch } = recording;
    let (used, mut written) = (tracked.used(), Digest::default());
    launch.left_out = left_out(tracked.memory().regions(), &used);
    for storage in used {
        launch.buffers.push(save_buffer(writer, storage, &mut written)?);
    }
    launch.ending = match &report.result {
        Ok(_) => Ending::Finished(written.0),
        Err(error) if error.severity() == Severity::Fault => Ending::Faulted,
        Err(_) => Ending::Unfinished,
    };
    writer.add_launch(report.number, report.waves, &launch)
}

fn save_buffer(
    writer: &mut Writer,
    storage: UsedStorage,
    written: &mut Digest,
) -> Result<Buffer, Error> {
    let (mut pages, mut last) = (Vec::new(), TouchedPage::default());
    for accessed in storage.pages() {
        let (before, after) = accessed.before_and_after();
        after.iter().for_each(|after| written.add(after));
        let (index, id) = (accessed.index as u32, writer.add_page(&before)?);
        let page = TouchedPage { index, id, is_written: after.is_some() };
        pages.push(page.step_from(std::mem::replace(&mut last, page)));
    }
    let size = storage.size();
    Ok(Buffer { size, mappings: storage.views.into_iter().map(Into::into).collect(), pages })
}

/// A few ranges that cover the regions which a launch did not use, and as few gaps as they can.
fn left_out(regions: &[Region], used: &[UsedStorage]) -> Vec<(u64, u64)> {
    let used = used.iter().flat_map(|storage| &storage.views).map(|view| view.address);
    let used: HashSet<_> = used.collect();
    let unused =
        regions.iter().filter(|region| !region.is_sparse() && !used.contains(&region.address()));
    let mut ranges = Vec::from_iter(unused.map(|region| (region.address(), region.size())));
    let mut bridged = 1_u64;
    loop {
        ranges.dedup_by(|(next, next_size), (address, size)| {
            let is_near = *next - (*address + *size) < bridged;
            if is_near {
                *size = *next + *next_size - *address;
            }
            is_near
        });
        if ranges.len() <= LEFT_OUT_RANGES {
            return ranges;
        }
        bridged *= 16;
    }
}
