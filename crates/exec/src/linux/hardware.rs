//! Joins the kernel's queues to `pm4`'s command processor.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_amdgpu::{Hardware, IndirectBuffer, Progress, Ring};
use quadwave_capture::Recorder;
use quadwave_isa::Chip;
use quadwave_memory::AddressSpace;
use quadwave_pm4::{self as pm4, Processor};
use quadwave_report::{DiagnosticKind, Error};

use super::launcher::LiveLauncher;
use super::tally::{inconclusive, report_of_error};
use crate::options::Options;
use crate::outcome::Event;

pub(super) struct Simulator {
    chip: &'static Chip,
    launcher: LiveLauncher,
    on_event: Box<dyn Fn(Event) + Send>,
}

impl Simulator {
    /// Setting `cancel` stops the running launch.
    pub(super) fn new(
        command: &Command,
        options: &Options,
        recorder: Option<Arc<Recorder>>,
        cancel: Arc<AtomicBool>,
        on_event: impl Fn(Event) + Clone + Send + 'static,
    ) -> Result<Self, Error> {
        Processor::new(options.chip, pm4::Ring::Graphics).map_err(Error::usage)?;
        let launcher =
            LiveLauncher::new(command, options, recorder, cancel, Box::new(on_event.clone()));
        Ok(Self { chip: options.chip, launcher, on_event: Box::new(on_event) })
    }
}

impl Hardware for Simulator {
    type Queue = Processor;

    fn create_queue(&mut self, ring: Ring) -> Processor {
        let ring = match ring {
            Ring::Graphics => pm4::Ring::Graphics,
            Ring::Compute => pm4::Ring::Compute,
        };
        Processor::new(self.chip, ring).expect("`new` has made a processor for this chip")
    }

    fn submit(&mut self, queue: &mut Processor, buffers: &[IndirectBuffer]) {
        let convert = |&IndirectBuffer { address, words }| pm4::IndirectBuffer { address, words };
        queue.submit(&Vec::from_iter(buffers.iter().map(convert)));
    }

    fn advance(&mut self, queue: &mut Processor, memory: &AddressSpace) -> Progress {
        // A bug of ours must lose the device, as any other failure does, and not hang the program.
        let report =
            match catch_unwind(AssertUnwindSafe(|| queue.advance(memory, &mut self.launcher))) {
                Ok(Ok(pm4::Progress::Finished)) => return Progress::Finished,
                Ok(Ok(pm4::Progress::Paused)) => return Progress::Paused,
                Ok(Ok(pm4::Progress::Blocked(wait))) => return Progress::Blocked(wait.to_string()),
                // The launcher has reported the launch.
                Ok(Err(error)) if error.launch().is_some() => return Progress::Failed,
                Ok(Err(error)) => report_of_error(&error),
                Err(_) => inconclusive(
                    DiagnosticKind::Unsupported,
                    "the simulator panicked, which is a bug in quadwave".into(),
                ),
            };
        (self.on_event)(Event::new(None, report));
        Progress::Failed
    }
}
