//! The frame debugger, as a file or behind a server.

use std::fmt;
use std::num::NonZeroUsize;

use quadwave_report::{Diagnostic, Error as InnerError, Report};
use quadwave_tools::check::FindingPolicy;
use quadwave_tools::view::{self, LaunchEntry, Launches, Subject};
use quadwave_tools::{Invocation, Workload};

use crate::error::Error;
use crate::input::Input;
use crate::options::Options;
use crate::verify::Verified;

/// What a viewer shows besides the waves that it picks itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The waves with these numbers.
    pub waves: Vec<u64>,
    /// The waves that shade these pixels.
    pub pixels: Vec<(u32, u32)>,
    /// The failure that the scenario is the counterexample of.
    pub verified: Option<Verified>,
}

/// A page that records waves on demand, for a server to hand out. It opens no socket itself.
///
/// ```
/// let viewer = quadwave::Scenario::demo(&Default::default())?.viewer(&Default::default())?;
/// assert!(viewer.page()?.starts_with("<!doctype html>"));
/// assert!(viewer.part("../secret").is_none());
/// # Ok::<(), quadwave::Error>(())
/// ```
pub struct Viewer {
    inner: view::Viewer,
    options: Options,
}

impl Viewer {
    pub(crate) fn new(input: &Input, options: &Options, how: &ViewOptions) -> Result<Self, Error> {
        let subject = options.on_threads(|| match input {
            Input::Captured(_) => of_capture(input, options, how),
            _ => of_launch(input, options, how),
        })?;
        Ok(Self { inner: view::Viewer::new(subject), options: options.clone() })
    }

    pub(crate) fn offline_page(&self) -> Result<String, Error> {
        self.options.on_threads(|| self.inner.offline_page())
    }

    /// The HTML. It asks for each [part](Self::part) by a name that is relative to its own address.
    pub fn page(&self) -> Result<String, Error> {
        self.options.on_threads(|| self.inner.served_page())
    }

    /// The JSON that the page asks for by this name, or `None` if there is no such part. The names
    /// and the JSON are for this version's page alone.
    pub fn part(&self, name: &str) -> Option<Result<String, Error>> {
        self.options.on_threads(|| self.inner.part(name).transpose()).transpose()
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").finish_non_exhaustive()
    }
}

/// A scenario's launch, which has been checked.
struct OnlyLaunch {
    workload: Workload,
    report: Report,
}

impl Launches for OnlyLaunch {
    fn workload(&self, _number: u64) -> Result<Workload, InnerError> {
        Ok(self.workload.clone())
    }

    fn check(&self, _number: u64) -> Result<Report, InnerError> {
        Ok(self.report.clone())
    }

    fn describe(&self, _number: u64) -> Result<String, InnerError> {
        Ok(String::new())
    }
}

struct Captured {
    replay: quadwave_capture::Replay,
    policy: FindingPolicy,
}

impl Launches for Captured {
    fn workload(&self, number: u64) -> Result<Workload, InnerError> {
        self.replay.workload_of(number)
    }

    fn check(&self, number: u64) -> Result<Report, InnerError> {
        self.replay.check_launch(number, &self.policy)
    }

    fn describe(&self, number: u64) -> Result<String, InnerError> {
        quadwave_capture::describe(&self.replay.capture, number)
    }
}

fn of_launch(input: &Input, options: &Options, how: &ViewOptions) -> Result<Subject, InnerError> {
    let mut report = input.check(options)?;
    // If only a later guess of a bare shader's inputs has findings, that guess is the one to see.
    let guess = |own: &Diagnostic| NonZeroUsize::new(own.detail("guess")?.as_u64()? as usize);
    let first = report.findings.iter().min_by_key(|own| !own.is_error());
    if let Some(guess) = first.and_then(guess)
        && options.guess.is_none()
        && how.waves.is_empty()
        && how.pixels.is_empty()
    {
        let options = Options { guess: Some(guess), ..options.clone() };
        return of_launch(&Input::open(input.file(), &options)?, &options, how);
    }
    let workload = input.workload(None)?;
    let mut invocation = workload.names.invocation.clone();
    if let Some(verified) = &how.verified {
        report.failures.clone_from(&verified.report.inner.failures);
        // The scenario has no file, so the page names the IR and the machine code.
        let code = workload.names.shader.file.clone();
        let ir = report.failures.iter().filter_map(|own| Some(own.location()?.file()));
        let ir = ir.into_iter().find(|file| *file != code);
        invocation = Invocation { file: ir.map_or(code, Into::into), options: Vec::new() };
    }
    let mut subject = subject(&invocation, OnlyLaunch { workload, report }, how);
    subject.command = subject.command.filter(|_| how.verified.is_none());
    Ok(subject)
}

fn of_capture(input: &Input, options: &Options, how: &ViewOptions) -> Result<Subject, InnerError> {
    let replay = input.replay().expect("the input is a capture").clone();
    let focus = replay.launch_at(how.pixels.first().copied())?;
    let is_narrowed = options.launch.is_some() || options.shader.is_some();
    let launches = replay.capture.launches().filter(|_| !is_narrowed);
    let frame = Vec::from_iter(launches.map(|own| LaunchEntry {
        number: own.number,
        is_draw: own.is_draw,
        waves: own.waves,
    }));
    let launch = is_narrowed.then(|| format!("--launch {focus}"));
    let flags = launch.into_iter().chain(replay.options.command_line.clone()).collect();
    let invocation = Invocation { file: input.file().into(), options: flags };
    let named = FindingPolicy::named(&options.allow, &options.deny)?;
    let policy = FindingPolicy { no_sanitize: options.no_sanitize, ..named };
    let mut subject =
        Subject { frame, focus, ..subject(&invocation, Captured { replay, policy }, how) };
    if is_narrowed {
        subject.title += &format!(" launch {focus}");
    }
    Ok(subject)
}

fn subject(
    invocation: &Invocation,
    launches: impl Launches + 'static,
    how: &ViewOptions,
) -> Subject {
    Subject {
        title: invocation.file.to_string_lossy().into_owned(),
        launches: Box::new(launches),
        frame: Vec::new(),
        focus: 0,
        waves: how.waves.clone(),
        pixels: how.pixels.clone(),
        command: Some(invocation.command("view", "")),
    }
}
