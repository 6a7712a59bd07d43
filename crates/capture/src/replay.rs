//! Gives a capture's launches to the tools.

use std::collections::HashSet;
use std::sync::Arc;

use quadwave_isa::WaveSize;
use quadwave_loader::Stage;
use quadwave_pipeline::Job;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report};
use quadwave_tools::check::{Checked, DistinctFindings, FindingPolicy, check};
use quadwave_tools::run::{Run, run};
use quadwave_tools::time::{TimeOptions, Timing, time};
use quadwave_tools::{Workload, code_coverage};
use quadwave_wave::Interpretation;

use crate::prepare::{Prepared, Refusal, ReplayOptions, job};
use crate::reader::Capture;
use crate::shading::shades;

/// A capture, with the user's choices for running it.
#[derive(Clone)]
pub struct Replay {
    /// The file.
    pub capture: Arc<Capture>,
    /// The choices.
    pub options: ReplayOptions,
}

impl Replay {
    /// Refuses options that contradict the capture.
    pub fn new(capture: Arc<Capture>, options: ReplayOptions) -> Result<Self, Error> {
        let (loader, chip) = (&options.loader, capture.chip());
        if let Some(other) = loader.chip.filter(|&other| other != chip) {
            return Err(
                capture.error(format!("it was captured on {chip}, and cannot run on {other}"))
            );
        }
        if options.shader.is_none() && (loader.wave_size.is_some() || loader.entry.is_some()) {
            return Err(
                capture.error("--wave-size and --entry apply to a capture only with --shader")
            );
        }
        if let Some(number) = options.launch {
            capture.launch(number)?;
        }
        Ok(Self { capture, options })
    }

    /// Whether the options narrow a check or a timing to one launch.
    pub fn is_one_launch(&self) -> bool {
        let ReplayOptions { launch, shader, .. } = &self.options;
        launch.is_some() || shader.is_some() || self.capture.launches().len() == 1
    }

    /// The launch that the options name. Otherwise it is the last draw, or the last dispatch if
    /// there is no draw or the replacement is a compute shader.
    pub fn launch(&self) -> Result<u64, Error> {
        if let Some(number) = self.options.launch {
            return Ok(number);
        }
        let is_compute = |file| {
            let options = quadwave_loader::Options {
                chip: Some(self.capture.chip()),
                ..self.options.loader.clone()
            };
            Ok::<_, Error>(
                quadwave_loader::load_file(file, &options)?.abi.stage == Some(Stage::Compute),
            )
        };
        let wants_draw = self.options.shader.as_deref().map(is_compute).transpose()? != Some(true);
        let launches = || self.capture.launches();
        let last = launches()
            .rfind(|launch| launch.is_draw == wants_draw)
            .or_else(|| launches().next_back());
        last.map(|launch| launch.number).ok_or_else(|| self.capture.lacks(None))
    }

    /// The same, but with no launch named it is the last draw that shaded the pixel, if one did.
    pub fn launch_at(&self, pixel: Option<(u32, u32)>) -> Result<u64, Error> {
        let (Some((x, y)), false) = (pixel, self.options.launch.is_some()) else {
            return self.launch();
        };
        let as_captured = ReplayOptions { shader: None, garbage_seed: 0, ..self.options.clone() };
        for draw in self.capture.launches().rev().filter(|launch| launch.is_draw) {
            let Ok(Job::Draw(state)) = job(&self.capture, &self.capture.launch(draw.number)?)
            else {
                continue;
            };
            if state.pixel.is_none() || x >= state.size.0 || y >= state.size.1 {
                continue;
            }
            match Prepared::new(&self.capture, draw.number, &as_captured) {
                Ok(prepared) if shades(&prepared.workload, (x, y))? => return Ok(draw.number),
                Ok(_) | Err(Refusal::Launch(_)) => {}
                Err(Refusal::Input(error)) => return Err(error),
            }
        }
        self.launch()
    }

    /// The wave size of the [launch](Self::launch)'s last stage, if that can be told.
    pub fn wave_size(&self) -> Option<WaveSize> {
        let workload = self.workload(None).ok()?;
        Some(workload.program.target().wave_size)
    }

    /// The workload of the launch that [`launch_at`](Self::launch_at) gives.
    pub fn workload(&self, pixel: Option<(u32, u32)>) -> Result<Workload, Error> {
        self.workload_of(self.launch_at(pixel)?)
    }

    /// The workload of any launch. The options' shader replaces its own.
    pub fn workload_of(&self, number: u64) -> Result<Workload, Error> {
        self.prepare(number).map(|prepared| prepared.workload).map_err(Refusal::into_error)
    }

    fn prepare(&self, number: u64) -> Result<Prepared, Refusal> {
        Prepared::new(&self.capture, number, &self.options)
    }

    /// Runs the [launch](Self::launch), and compares what it writes with what it wrote live.
    pub fn run(&self) -> Result<Run, Error> {
        let prepared = match self.prepare(self.launch()?) {
            Ok(prepared) => prepared,
            Err(refusal) => return refusal.into_report().map(Run::of_report),
        };
        let mut run = run(&prepared.workload)?;
        if run.totals.waves == 0 {
            return Ok(run);
        }
        run.same_as_live = prepared.matches_live_run(run.memory());
        if prepared.workload.draw().is_none() {
            run.written = prepared.memory.written();
        }
        match run.same_as_live {
            // These are the live run's bytes, whatever another interpretation would give.
            Some(true) => {
                let Report { unknowns, caveats, .. } = &mut run.report;
                caveats.extend(
                    unknowns
                        .extract_if(.., |unknown| unknown.kind() == DiagnosticKind::OpenBehaviour),
                );
            }
            Some(false) if prepared.is_unchanged && run.report.unknowns.is_empty() => {
                run.report.unknowns.push(differs(&prepared.workload))
            }
            _ => {}
        }
        Ok(run)
    }

    /// Times the [launch](Self::launch).
    pub fn time(&self, options: TimeOptions) -> Result<Timing, Error> {
        match self.prepare(self.launch()?) {
            Ok(prepared) => time(&prepared.workload, options),
            Err(refusal) => Ok(Timing { report: refusal.into_report()?, ..Timing::default() }),
        }
    }

    /// Checks every launch, unless the options narrow it to [one](Self::is_one_launch). What
    /// several launches have in common is reported once.
    pub fn check(&self, policy: &FindingPolicy) -> Result<Report, Error> {
        if self.is_one_launch() || self.capture.launches().len() == 0 {
            return self.check_launch(self.launch()?, policy);
        }
        let (mut all, mut findings, mut said) =
            (Report::default(), DistinctFindings::default(), HashSet::new());
        let mut is_new = |diagnostic: &Diagnostic| said.insert(diagnostic.message().to_owned());
        for launch in self.capture.launches() {
            let report = self.check_launch(launch.number, policy)?;
            for finding in &report.findings {
                findings.add(launch.number, finding);
            }
            all.failures.extend(report.failures);
            all.unknowns.extend(report.unknowns.into_iter().filter(&mut is_new));
            all.caveats.extend(report.caveats.into_iter().filter(&mut is_new));
        }
        Ok(Report { findings: findings.into_findings(), ..all })
    }

    /// Checks any one launch.
    pub fn check_launch(&self, number: u64, policy: &FindingPolicy) -> Result<Report, Error> {
        let mut report = match self.prepare(number) {
            Ok(prepared) => check_prepared(&prepared, policy)?,
            Err(refusal) => refusal.into_report()?,
        };
        for list in [&mut report.failures, &mut report.findings, &mut report.unknowns] {
            *list =
                list.drain(..).map(|diagnostic| diagnostic.with_detail("launch", number)).collect();
        }
        Ok(report)
    }
}

fn check_prepared(prepared: &Prepared, policy: &FindingPolicy) -> Result<Report, Error> {
    let Checked { mut report, ran, .. } =
        check(&prepared.workload, policy, |workload, execution, report| {
            let is_as_live = workload.program.settings().interpretation == Interpretation::Primary;
            if is_as_live
                && prepared.is_unchanged
                && prepared.matches_live_run(&execution.memory) == Some(false)
            {
                report.unknowns.push(differs(workload));
            }
            Ok(())
        })?;
    report.code_coverage =
        (!policy.no_sanitize).then(|| code_coverage(&prepared.workload, &ran, None));
    Ok(report)
}

fn differs(workload: &Workload) -> Diagnostic {
    let note =
        "a race in a shader or with the CPU does this, and so may another version of quadwave";
    Diagnostic::new(
        DiagnosticKind::NoResult,
        "the replay wrote other bytes than the live launch did",
    )
    .at((workload.names.locate_launch)())
    .with_notes([note.to_owned()])
}
