//! One run of a program, from its start to the summary.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use quadwave_amdgpu::{Gpu, Settings};
use quadwave_capture::Recorder;
use quadwave_report::Error;
use rustix::process::{Pid, Resource, Rlimit};

use super::environment;
use super::folder::Folder;
use super::hardware::Simulator;
use super::janitor::Janitor;
use super::server::Server;
use super::supervisor::{Notice, Supervisor, wait_for_end};
use super::tally::{report_of_incident, report_of_no_work};
use crate::options::Options;
use crate::outcome::{Event, Summary};

/// How long a queue may wait for the host: the default of amdgpu's `lockup_timeout` for graphics.
const WAIT_LIMIT: Duration = Duration::from_secs(10);

/// A running program. Its calls to the GPU block until [`wait`](Self::wait). Dropping it kills it.
pub struct Session {
    // The janitor must kill the program before it is reaped.
    janitor: Janitor,
    program: Program,
    _folder: Folder,
    server: Arc<Server>,
    simulator: Simulator,
    recorder: Option<Arc<Recorder>>,
    pool: Option<rayon::ThreadPool>,
    cancel: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
    sender: Sender<Notice>,
    notices: Receiver<Notice>,
}

/// Leaves no zombie.
struct Program(Child);

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn cannot(action: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::usage(format!("cannot {action}: {cause}"))
}

impl Session {
    /// Starts `command`, with additions to its environment.
    pub fn start(mut command: Command, options: Options) -> Result<Self, Error> {
        let library = quadwave_preload::LIBRARY
            .ok_or_else(|| Error::usage("`exec` needs an x86-64, AArch64 or 64-bit RISC-V host"))?;
        let (sender, notices) = mpsc::channel();
        let event_sender = sender.clone();
        // Nobody listens once the session is over.
        let send = move |event| drop(event_sender.send(Notice::Event(Box::new(event))));
        let cancel = Arc::<AtomicBool>::default();
        let create = |capture| Recorder::create(capture, options.board).map(Arc::new);
        let recorder = options.capture.clone().map(create).transpose()?;
        let simulator = Simulator::new(
            &command,
            &options,
            recorder.clone(),
            Arc::clone(&cancel),
            send.clone(),
        )?;
        let gpu = Gpu::new(Settings {
            board: options.board,
            clock: quadwave_pm4::timestamp,
            clock_khz: quadwave_pm4::TIMESTAMP_KHZ,
            wait_limit: WAIT_LIMIT,
            on_incident: Box::new(move |incident| {
                send(Event::new(None, report_of_incident(incident)))
            }),
        });
        let gpu = gpu.map_err(cannot("create the GPU's memory"))?;

        let folder = Folder::create().map_err(Error::usage)?;
        let mut janitor = Janitor::start(folder.path()).map_err(cannot("start /bin/sh"))?;
        let listener = folder.populate(library, options.board).and_then(|()| folder.listen());
        let listener = listener.map_err(|cause| Error::in_file(folder.path(), cause))?;
        let server = Server::new(gpu, listener).map_err(cannot("serve the GPU"))?;
        environment::prepare(&mut command, folder.path());
        let program = command
            .spawn()
            .map_err(cannot(&format!("run `{}`", command.get_program().display())))?;
        janitor.watch(&program);
        allow_more_descriptors();

        let (program, Options { pool, signal, .. }) = (Program(program), options);
        Ok(Self {
            janitor,
            program,
            _folder: folder,
            server,
            simulator,
            recorder,
            pool,
            cancel,
            signal,
            sender,
            notices,
        })
    }

    /// Is the GPU until the program has ended, and the work that it submitted is done.
    pub fn wait(self, mut on_event: impl FnMut(&Event)) -> Result<Summary, Error> {
        let Self {
            janitor,
            mut program,
            _folder,
            server,
            mut simulator,
            recorder,
            pool,
            cancel,
            signal,
            sender,
            notices,
        } = self;
        let (gpu, pid) = (&server.gpu, Pid::from_child(&program.0));
        let supervisor = Supervisor {
            program: pid,
            janitor: Some(janitor),
            gpu,
            cancel: &cancel,
            signal: &signal,
        };
        let notify = |notice| drop(sender.send(notice));
        let (gpu_server, gpu_sender) = (Arc::clone(&server), sender.clone());
        // This thread is not joined, because a wave cannot be interrupted before its budget is spent.
        let gpu_thread =
            thread::Builder::new().name("GPU".into()).stack_size(8 << 20).spawn(move || {
                let mut run = || gpu_server.gpu.run(&mut simulator);
                match pool {
                    Some(pool) => pool.install(run),
                    None => run(),
                }
                drop(gpu_sender.send(Notice::GpuStopped));
            });
        gpu_thread.map_err(cannot("start the GPU's thread"))?;
        let (tally, served) = thread::scope(|scope| {
            let serving =
                scope.spawn(|| server.run().inspect_err(|_| notify(Notice::ServerFailed)));
            scope.spawn(|| notify(wait_for_end(pid)));
            let tally = catch_unwind(AssertUnwindSafe(|| supervisor.run(notices, &mut on_event)));
            server.stop();
            (tally, serving.join())
        });
        let tally = tally.unwrap_or_else(|panic| resume_unwind(panic));
        served.unwrap_or_else(|panic| resume_unwind(panic)).map_err(cannot("serve the GPU"))?;
        let status = program.0.wait().map_err(cannot("wait for the program"))?;
        let no_work = (gpu.submissions() == 0).then(|| report_of_no_work(gpu.opens() > 0));
        if let Some(report) = no_work.clone() {
            on_event(&Event::new(None, report));
        }
        let captured = recorder.map(|recorder| recorder.finish());
        Ok(Summary { captured, ..tally.finish(status, no_work) })
    }
}

/// This process holds a descriptor for every GPU file of every child. The program has already
/// inherited the user's own limit.
fn allow_more_descriptors() {
    let maximum = rustix::process::getrlimit(Resource::Nofile).maximum;
    // The old limit serves most programs.
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}
