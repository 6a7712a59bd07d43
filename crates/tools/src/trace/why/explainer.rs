//! Runs draws, and gathers what each did to one pixel.

use quadwave_pipeline::{Draw, Fragment, Job, PrimitiveHistory, Selection};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report};
use quadwave_trace::{Recording, Role, Roles};

use super::explanation::{Explanation, FragmentHistory, ShadingLane, TargetHistory};
use super::fate::{Case, Fate};
use crate::diagnostics;
use crate::execution::JobOutput;
use crate::picture::file::FileType;
use crate::picture::pixel_for;
use crate::trace::options::TraceOptions;
use crate::trace::places::Places;
use crate::trace::record::{AT_ONCE, record};
use crate::trace::tracer::Tracer;
use crate::workload::Workload;

/// Runs a draw and explains one pixel. Of the options, only `registers` and `unfold` apply.
pub fn explain(
    workload: &Workload,
    pixel: (u32, u32),
    options: &TraceOptions,
) -> Result<Explanation, Error> {
    let mut explainer = Explainer::new(pixel, options);
    explainer.add(workload)?;
    explainer.finish()
}

/// The same for the draws of a capture, in order. A draw that cannot be run makes the report
/// inconclusive, and the rest are still explained.
pub fn explain_draws(
    draws: impl Iterator<Item = Result<Workload, Error>>,
    pixel @ (x, y): (u32, u32),
    options: &TraceOptions,
) -> Result<Explanation, Error> {
    let mut explainer = Explainer::new(pixel, options);
    for workload in draws {
        let holds_pixel = |draw: &Draw| x < draw.size.0 && y < draw.size.1;
        let added = workload.and_then(|workload| match workload.draw().is_some_and(holds_pixel) {
            true => explainer.add(&workload),
            false => Ok(()),
        });
        match added {
            Err(error) if error.is_inconclusive() => explainer.skip(&error),
            added => added?,
        }
    }
    explainer.finish()
}

struct Explainer<'a> {
    pixel: (u32, u32),
    options: &'a TraceOptions,
    targets: Vec<TargetHistory>,
    /// The target of the last draw, which is explained if no draw has a fragment.
    untouched: Option<TargetHistory>,
    fragment_count: usize,
    report: Report,
}

impl<'a> Explainer<'a> {
    fn new(pixel: (u32, u32), options: &'a TraceOptions) -> Self {
        let (targets, report) = Default::default();
        Self { pixel, options, targets, untouched: None, fragment_count: 0, report }
    }

    fn add(&mut self, workload: &Workload) -> Result<(), Error> {
        let (tracer, (x, y)) = (Tracer::new(workload, self.options)?, self.pixel);
        let (execution, recordings) =
            record(workload, Selection::Pixel(x, y), &tracer.shown.operands, AT_ONCE)?;
        let draw = workload.draw().expect("only a draw records pixels");
        let (end, clear) =
            (final_color(&execution.output, self.pixel), clear_color(workload, draw));
        let last_launch = workload.names.launch;
        let is_touched = !execution.history.is_empty();
        self.add_report(diagnostics::report(workload, &execution)?, is_touched || clear.is_some());
        if !is_touched && (end.is_some() || self.untouched.is_none()) {
            let (color_view, start) = (color_view(draw), clear.or(end));
            let target =
                TargetHistory { color_view, start, end, last_launch, ..Default::default() };
            self.untouched = Some(target);
        }
        for primitive in &execution.history {
            let lanes = primitive.fragments.iter().map(Some);
            for lane in lanes.chain(primitive.fragments.is_empty().then_some(None)) {
                let fragment = self.fragment(&tracer, &recordings, primitive, lane)?;
                let target = self.target(draw, primitive.layer);
                target.start = target.start.or(clear).or(fragment.colors.map(|[before, _]| before));
                // Pictures show only a target's first layer.
                let end = end.filter(|_| primitive.layer == 0);
                if let Some(end) = end.or(fragment.colors.map(|[_, after]| after)) {
                    (target.end, target.last_launch) = (Some(end), last_launch);
                }
                target.fragments.push(fragment);
            }
        }
        Ok(())
    }

    /// Approximations matter only in the launches that the explanation tells of.
    fn add_report(&mut self, report: Report, is_told: bool) {
        self.report.failures.extend(report.failures);
        self.report.unknowns.extend(report.unknowns);
        for caveat in report.caveats.into_iter().filter(|_| is_told) {
            if !self.report.caveats.contains(&caveat) {
                self.report.caveats.push(caveat);
            }
        }
    }

    fn skip(&mut self, error: &Error) {
        let message = format!("this draw is left out: {}", error.cause());
        let unknown = Diagnostic::new(DiagnosticKind::Unsupported, message);
        self.report
            .unknowns
            .push(error.location().cloned().into_iter().fold(unknown, Diagnostic::at));
    }

    fn fragment(
        &mut self,
        tracer: &Tracer,
        recordings: &[Recording],
        primitive: &PrimitiveHistory,
        lane: Option<&Fragment>,
    ) -> Result<FragmentHistory, Error> {
        let workload = tracer.workload;
        let recorded = lane.filter(|lane| lane.covered).and_then(|lane| {
            let index = recordings.binary_search_by_key(&lane.wave, |own| own.number).ok()?;
            Some((&recordings[index], lane.lane))
        });
        let trace = recorded.map(|(recording, lane)| tracer.trace(recording, Some(lane), true));
        let trace = trace.transpose()?;
        let draw = workload.draw().expect("only a draw has fragments");
        let discard = recorded.and_then(|(recording, lane)| discard(workload, recording, lane));
        let case = Case::new(draw, primitive, lane, discard);
        self.fragment_count += 1;
        Ok(FragmentHistory {
            order: self.fragment_count - 1,
            launch: workload.names.launch,
            number: primitive.number,
            kind: primitive.kind,
            vertices: primitive.vertices.clone(),
            lane: lane.map(
                |&Fragment { wave, lane, sample_id: sample, covered, written, .. }| ShadingLane {
                    wave,
                    lane,
                    sample,
                    covered,
                    written,
                    trace,
                },
            ),
            fate: case.fate(),
            events: case.events(),
            colors: lane.and_then(|lane| lane.targets.first()).map(|own| [own.before, own.after]),
            written_samples: case.written_samples(),
            replaces: case.replaces(),
            tests: case.tests,
        })
    }

    /// The history that a draw's fragments belong to. Draws with no colour, such as a clear of
    /// depth or a pre-pass, wait apart for the next draw with colour that shares their depth or
    /// stencil target.
    fn target(&mut self, draw: &Draw, layer: u16) -> &mut TargetHistory {
        let (view, targets) = (color_view(draw), &draw.targets);
        let depth = [targets.depth.map(|own| own.view), targets.stencil.map(|own| own.view)];
        let depth = Vec::from_iter(depth.into_iter().flatten().map(|view| view.surface.address));
        let place = |view: Option<quadwave_pipeline::SurfaceView>| {
            view.map(|view| (view.surface.address, view.level, view.first_layer))
        };
        let is_same = |known: &TargetHistory| {
            known.layer == layer && view.is_some() && place(known.color_view) == place(view)
        };
        let known = self.targets.iter().rposition(is_same);
        // The most recently used is last.
        let mut target = known.map(|index| self.targets.remove(index)).unwrap_or_default();
        (target.color_view, target.layer) = (view, layer);
        let is_waiting = |known: &mut TargetHistory| {
            known.color_view.is_none() && known.uses_depth(layer, &depth)
        };
        self.targets.extract_if(.., is_waiting).for_each(|waiting| target.absorb(waiting));
        target.depth_addresses.retain(|address| !depth.contains(address));
        target.depth_addresses.extend(depth);
        self.targets.push_mut(target)
    }

    /// Draws that are still waiting join the last colour target that shared their depth.
    fn join_last_depth_passes(&mut self) {
        let waiting = self.targets.extract_if(.., |target| target.color_view.is_none());
        for pass in Vec::from_iter(waiting) {
            let shares =
                |known: &&mut TargetHistory| known.uses_depth(pass.layer, &pass.depth_addresses);
            match self.targets.iter_mut().rfind(shares) {
                Some(target) => target.absorb(pass),
                None => self.targets.push(pass),
            }
        }
    }

    fn finish(mut self) -> Result<Explanation, Error> {
        let (x, y) = self.pixel;
        if self.targets.is_empty() {
            let stopped = (!self.report.unknowns.is_empty()).then(TargetHistory::default);
            let missing = || Error::usage(format!("no draw has a target with a pixel {x},{y}"));
            self.targets.push(self.untouched.take().or(stopped).ok_or_else(missing)?);
        }
        self.join_last_depth_passes();
        for target in &mut self.targets {
            target.fragments.sort_by_key(|fragment| fragment.order);
            mark_overwritten(target);
        }
        let last_shaded = |target: &TargetHistory| {
            let is_shaded = |own: &&FragmentHistory| own.lane.as_ref().is_some_and(|it| it.covered);
            target.fragments.iter().rfind(is_shaded).map(|own| own.order)
        };
        self.targets.sort_by_key(last_shaded);
        self.targets.reverse();
        let Self { pixel, targets, report, .. } = self;
        Ok(Explanation { pixel, targets, is_unfolded: self.options.unfold, report })
    }
}

impl TargetHistory {
    fn uses_depth(&self, layer: u16, addresses: &[u64]) -> bool {
        self.layer == layer && self.depth_addresses.iter().any(|own| addresses.contains(own))
    }

    /// Takes over the fragments of draws that had no colour target.
    fn absorb(&mut self, mut pass: Self) {
        // Appending the shorter list keeps a long run of such draws linear.
        if pass.fragments.len() > self.fragments.len() {
            std::mem::swap(&mut self.fragments, &mut pass.fragments);
        }
        self.fragments.append(&mut pass.fragments);
        pass.depth_addresses.retain(|address| !self.depth_addresses.contains(address));
        self.depth_addresses.append(&mut pass.depth_addresses);
    }
}

fn mark_overwritten(target: &mut TargetHistory) {
    let mut replaced = 0;
    for fragment in target.fragments.iter_mut().rev().filter(|own| own.written_samples != 0) {
        if fragment.written_samples & !replaced == 0 {
            fragment.fate = Fate::Overwritten;
        }
        replaced |= if fragment.replaces { fragment.written_samples } else { 0 };
    }
}

/// Such as `demoted at line 15`, if the shader discarded the lane.
fn discard(workload: &Workload, recording: &Recording, lane: usize) -> Option<String> {
    let discard = Roles::of(recording).discards.into_iter().find(|own| own.lane == lane)?;
    let place = Places::new(workload, &recording.code).describe(discard.instruction);
    Some(format!("{} at {place}", if discard.role == Role::Demoted { "demoted" } else { "killed" }))
}

fn color_view(draw: &Draw) -> Option<quadwave_pipeline::SurfaceView> {
    draw.targets.colors.iter().flatten().next().map(|target| target.view)
}

/// The pixel of the first colour target after a draw.
fn final_color(output: &JobOutput, (x, y): (u32, u32)) -> Option<[f32; 4]> {
    let JobOutput::Frame(frame) = output else { return None };
    let picture = frame.colors.iter().flatten().next()?;
    let (width, height) = picture.size();
    (x < width && y < height).then(|| pixel_for(picture, FileType::Floats, x, y))
}

/// The colour that an earlier job cleared the first colour target to.
fn clear_color(workload: &Workload, draw: &Draw) -> Option<[f32; 4]> {
    let view = color_view(draw)?;
    workload.jobs.iter().rev().find_map(|job| match job {
        Job::Clear(clear) if clear.view == view => Some(clear.color),
        _ => None,
    })
}
