//! A scenario, and the tools that run on it.

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_tools::{Workload, trace};

use crate::capture::Capture;
use crate::error::Error;
use crate::input::Input;
use crate::internal::{wrap, wrap_ref};
use crate::options::Options;
use crate::report::Report;
use crate::run::Run;
use crate::target::{Chip, Target};
use crate::time::{TimeOptions, Timing};
use crate::trace::{Explanation, Trace, TraceOptions};
use crate::view::{ViewOptions, Viewer};

/// A shader with its inputs, its launch and what is expected of it.
///
/// Every run starts afresh from the same inputs.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let file = folder.path().join("bare.s");
/// std::fs::write(&file, "s_mov_b64 s[0:1], exec\nexp mrt0 v0, v1, v0, v1 done\ns_endpgm")?;
/// let scenario = quadwave::Scenario::open(&file, &Default::default())?;
/// assert_eq!((scenario.target(), scenario.wave_size()), (quadwave::Target::Gfx1100, 64));
/// assert!(!scenario.assumptions().is_empty());
/// scenario.save_set_up(folder.path().join("to edit.ron"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    pub(crate) input: Input,
    pub(crate) options: Options,
}

impl Scenario {
    /// Reads a `.ron` scenario or a [capture](Capture). Any other file is a bare shader, whose inputs
    /// are worked out from its metadata and its code: see [`assumptions`](Self::assumptions).
    pub fn open(file: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::new(Input::open(file.as_ref(), options), options)
    }

    /// The launches of a capture that is open already, or the one that [`Options::launch`] names.
    pub fn of_capture(capture: &Capture, options: &Options) -> Result<Self, Error> {
        Self::new(Input::captured(Arc::clone(&capture.0), options), options)
    }

    fn new(input: Result<Input, quadwave_report::Error>, options: &Options) -> Result<Self, Error> {
        Ok(Self { input: input.map_err(Error)?, options: options.clone() })
    }

    /// Reads a scenario from RON text. Its paths are relative to the current folder.
    pub fn parse(text: &str, options: &Options) -> Result<Self, Error> {
        Self::parse_as("<scenario>", text, options)
    }

    /// The built-in demo: a draw that shows helper lanes at work.
    pub fn demo(options: &Options) -> Result<Self, Error> {
        Self::parse_as("<demo>", include_str!("../../../shaders/demo.ron"), options)
    }

    fn parse_as(name: &str, text: &str, options: &Options) -> Result<Self, Error> {
        let text = quadwave_scenario::ScenarioText { path: name.into(), text: text.into() };
        Self::new(Input::written(text, options), options)
    }

    /// The file that was opened.
    pub fn file(&self) -> &Path {
        self.input.file()
    }

    /// The capture, if that is what was opened.
    pub fn capture(&self) -> Option<Capture> {
        self.input.replay().map(|replay| Capture(Arc::clone(&replay.capture)))
    }

    /// The launch of a capture that [`run`](Self::run) and [`time`](Self::time) take.
    pub fn launch(&self) -> Option<u64> {
        self.input.replay()?.launch().ok()
    }

    /// The listing of a captured [launch](Self::launch)'s pixel or compute shader, to edit and give
    /// to [`Options::shader`]. `program` picks another of its programs: by its stage, such as
    /// `vertex`, or by the address that messages give. A source shader has such a listing too.
    pub fn captured_listing(&self, program: Option<&str>) -> Result<Vec<String>, Error> {
        if let Input::Described(_) = self.input {
            let cause = "this is neither a capture nor a source shader";
            return Err(Error(quadwave_report::Error::in_file(self.file(), cause)));
        }
        self.with_workload(None, |workload| workload.disassembly(program))
    }

    /// The instruction set that the shader is read as.
    pub fn target(&self) -> Target {
        Target::of(self.chip())
    }

    /// The chip that the shader runs on.
    pub fn chip(&self) -> Chip {
        Chip(self.input.chip())
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.input.wave_size()
    }

    /// What was assumed to run a bare shader, one statement each. A written scenario has none.
    pub fn assumptions(&self) -> &[String] {
        self.input.assumptions()
    }

    /// Writes the set-up of a bare shader as a scenario to edit.
    pub fn save_set_up(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.input.save_set_up(path.as_ref()).map_err(Error)
    }

    /// Has `progress` called during each run, from any thread, with the work done and the total.
    ///
    /// ```
    /// let (sender, progress) = std::sync::mpsc::channel();
    /// let mut scenario = quadwave::Scenario::demo(&Default::default())?;
    /// scenario.on_progress(move |done, total| sender.send(done == total).unwrap());
    /// scenario.run()?;
    /// assert_eq!(progress.try_iter().last(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_progress(&mut self, progress: impl Fn(u64, u64) + Send + Sync + 'static) {
        self.input.set_progress(Arc::new(progress));
    }

    /// The scenario's own file, and each that it or its options name: shaders, data, textures and
    /// expected pictures.
    ///
    /// ```
    /// let scenario = quadwave::Scenario::open("shaders/demo.ron", &Default::default())?;
    /// assert!(scenario.input_files().contains(&"shaders/demo.ron".into()));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn input_files(&self) -> Vec<PathBuf> {
        self.input.input_files()
    }

    /// Runs at full speed, with no sanitizer and no expectations.
    ///
    /// ```
    /// let run = quadwave::Scenario::demo(&Default::default())?.run()?;
    /// assert!(run.statistics().helper_lanes > 0);
    /// assert_eq!(run.picture(0).unwrap().pixel(0, 0), [0.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn run(&self) -> Result<Run, Error> {
        self.options.on_threads(|| self.input.run()).map(|inner| Run { inner })
    }

    /// Runs the scenario under the sanitizer, and tests its expectations. A bare shader is
    /// run on further guessed inputs for as long as they reach more of its code. Of a capture,
    /// every launch is checked unless the options name a launch or a shader.
    ///
    /// ```
    /// let scenario = quadwave::Scenario::open("shaders/edge-derivative.ron", &Default::default())?;
    /// let report = scenario.check()?;
    /// assert_eq!(report.verdict(), quadwave::Verdict::Pass, "{report}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self) -> Result<Report, Error> {
        self.options.on_threads(|| self.input.check(&self.options)).map(wrap)
    }

    /// Rewrites each expectation that fails so that it holds, and returns the files that changed.
    /// A scenario with none gets a picture, its exports or the hashes of its buffers. Comments and
    /// layout stay. Nothing is written unless every wave finishes.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let file = folder.path().join("one.ron");
    /// let code = "v_mov_b32 v0, 1.0\nexp mrt0 v0, off, off, off done\ns_endpgm";
    /// std::fs::write(&file, format!("(shader: (code: {code:?}), launch: Wave(exec: 1))"))?;
    /// quadwave::Scenario::open(&file, &Default::default())?.record()?;
    /// assert!(std::fs::read_to_string(&file)?.contains("Exports"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record(&self) -> Result<Vec<PathBuf>, Error> {
        self.options.on_threads(|| self.input.scenario("record expectations")?.record())
    }

    /// Runs the scenario and records one wave.
    ///
    /// ```
    /// use quadwave::{Mode, Role, Scenario};
    ///
    /// let trace = Scenario::demo(&Default::default())?.trace(&Default::default())?;
    /// let row = trace.rows().iter().find(|row| row.mode() == Mode::WholeQuad).unwrap();
    /// assert!((0..32).any(|lane| row.role(lane) == Role::Helper && row.is_on(lane)));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn trace(&self, options: &TraceOptions) -> Result<Trace, Error> {
        self.with_workload(options.pixel, |workload| trace::trace(workload, &options.to_inner()))
            .map(wrap)
    }

    /// Passes a wave's trace to `each` a page at a time, so that memory does not grow with its length. The
    /// pages' texts join into one table. With a [`lane`](TraceOptions::lane), there is one page.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut rows = 0;
    /// quadwave::Scenario::demo(&Default::default())?.trace_in_pages(&Default::default(), |page| {
    ///     rows += page.rows().len();
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert!(rows > 0);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn trace_in_pages(
        &self,
        options: &TraceOptions,
        mut each: impl FnMut(&Trace) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let mut each = |page: &_| each(wrap_ref(page));
        self.with_workload(options.pixel, |workload| {
            trace::trace_in_pages(workload, &options.to_inner(), &mut each)
        })
    }

    /// Runs a draw and explains one pixel. Of a capture it takes every draw, unless a launch or a
    /// shader is named. Of the options, only `registers` and `unfold` apply.
    ///
    /// ```
    /// # let scenario = quadwave::Scenario::demo(&Default::default())?;
    /// let story = scenario.explain((0, 0), &Default::default())?;
    /// assert_eq!(story.color(), Some([0.0, 0.0, 0.0, 1.0]));
    /// assert!(story.render(false).starts_with("pixel 0,0"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain(&self, pixel: (u32, u32), options: &TraceOptions) -> Result<Explanation, Error> {
        self.options
            .on_threads(|| self.input.explain(pixel, &options.to_inner()))
            .map(|inner| Explanation { inner })
    }

    /// Runs the scenario under the cycle model.
    ///
    /// ```
    /// let timing = quadwave::Scenario::demo(&Default::default())?.time(&Default::default())?;
    /// assert!(timing.cycles > 0 && timing.lane_cycles.helper > 0);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn time(&self, options: &TimeOptions) -> Result<Timing, Error> {
        self.options.on_threads(|| self.input.time(options.to_inner())).map(Timing::from_inner)
    }

    /// Checks the scenario, and returns a page of HTML that needs no server and no network.
    ///
    /// ```
    /// let page = quadwave::Scenario::demo(&Default::default())?.view(&Default::default())?;
    /// assert!(page.starts_with("<!doctype html>"));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn view(&self, options: &ViewOptions) -> Result<String, Error> {
        self.viewer(options)?.offline_page()
    }

    /// The same page for a server, which records any wave when the page asks for it.
    pub fn viewer(&self, options: &ViewOptions) -> Result<Viewer, Error> {
        Viewer::new(&self.input, &self.options, options)
    }

    /// Gives a tool the scenario's workload, on the threads that the options ask for. Of a capture
    /// with no launch chosen, that is the last draw that shaded `pixel`.
    pub(crate) fn with_workload<T: Send>(
        &self,
        pixel: Option<(u32, u32)>,
        tool: impl FnOnce(&Workload) -> Result<T, quadwave_report::Error> + Send,
    ) -> Result<T, Error> {
        self.options.on_threads(|| tool(&self.input.workload(pixel)?))
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario").field("file", &self.file()).finish_non_exhaustive()
    }
}
