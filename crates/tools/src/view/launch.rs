//! One launch that has been checked, timed and surveyed, and the parts that are made of it.

use std::collections::BTreeSet;

use quadwave_isa::Body;
use quadwave_pipeline::{Draw, Selection, SurfaceView};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_wave::Exports;
use serde_json::{Value, json};

use super::costs::Costs;
use super::group::{GroupLog, log_groups};
use super::image::Image;
use super::listing::Listing;
use super::packing::to_json;
use super::problems::Problems;
use super::steps::wave_json;
use super::subject::Subject;
use super::survey::Survey;
use crate::execution::JobOutput;
use crate::time::time;
use crate::trace;
use crate::workload::Workload;

/// How many messages a launch's row has.
const ROW_PROBLEMS: usize = 3;

pub(super) struct Launch {
    pub number: u64,
    report: Report,
    pub problems: Problems,
    /// Or why a captured launch has no waves to show.
    pub run: Result<Run, Error>,
}

pub(super) struct Run {
    pub workload: Workload,
    pub listing: Listing,
    costs: Costs,
    /// Absent if the launch does not finish.
    cycles: Option<u64>,
    pub survey: Survey,
    pub picture: Option<Image>,
}

/// Tells apart the pictures of a frame's draws.
pub(super) fn target_of(draw: &Draw) -> Option<String> {
    let color = draw.targets.colors.iter().flatten().next().map(|target| target.view);
    let SurfaceView { surface, level, first_layer, .. } =
        color.or(draw.targets.depth.map(|depth| depth.view))?;
    let [width, height, _] = surface.level_size(level);
    Some(format!("{:x}.{level}.{first_layer}.{width}x{height}", surface.address))
}

impl Launch {
    pub(super) fn open(subject: &Subject, number: u64) -> Result<Self, Error> {
        let report = subject.launches.check(number)?;
        let opened = subject.launches.workload(number).and_then(|own| Run::new(own, &report));
        let (problems, run) = match opened {
            Ok((run, problems)) => (problems, Ok(run)),
            Err(error) if error.is_inconclusive() && !subject.frame.is_empty() => {
                (Problems::list(&report), Err(error))
            }
            Err(error) => return Err(error),
        };
        Ok(Self { number, report, problems, run })
    }

    pub(super) fn run(&self) -> Result<&Run, Error> {
        self.run.as_ref().map_err(Error::clone)
    }

    pub(super) fn row_json(&self, subject: &Subject) -> Result<String, Error> {
        let (run, listed) = (self.run.as_ref().ok(), &self.problems.listed);
        let picture = run.and_then(|run| run.picture.as_ref());
        Ok(to_json(&json!({
            "work": subject.launches.describe(self.number)?,
            "verdict": self.report.verdict(),
            "problems": listed.len(),
            "messages": Vec::from_iter(listed.iter().take(ROW_PROBLEMS).map(|own| &own.message)),
            "cycles": run.and_then(|run| run.cycles),
            "thumbnail": picture.map(|picture| picture.thumbnail().to_url()),
            "size": picture.map(|picture| picture.size),
            "bounds": run.and_then(|run| run.survey.bounds),
            "target": run.and_then(|run| target_of(run.workload.draw()?)),
        })))
    }

    /// `held` are the waves of an offline page.
    pub(super) fn to_json(&self, held: Option<&BTreeSet<u64>>) -> String {
        let difference = self.report.difference.clone();
        to_json(&json!({
            "verdict": self.report.verdict(),
            "problems": self.problems.listed,
            "faultyLanes": self.problems.packed_lanes(),
            "caveats": Vec::from_iter(self.report.caveats.iter().map(Diagnostic::message)),
            "difference": difference.map(|own| Image { size: own.size, pixels: own.pixels }.to_url()),
            "refusal": self.run.as_ref().err().map(Error::cause),
            "run": self.run.as_ref().ok().map(Run::to_value),
            "held": held,
        }))
    }

    /// The logs of the groups that have these waves.
    pub(super) fn groups(&self, waves: &BTreeSet<u64>) -> Result<Vec<GroupLog>, Error> {
        let Run { workload, listing, costs, .. } = self.run()?;
        log_groups(workload, &listing.code, costs, waves.iter().copied().collect())
    }

    /// Passes the number and the JSON of each of some waves to `each`. `groups` has their groups.
    pub(super) fn record(
        &self,
        mut waves: BTreeSet<u64>,
        groups: &[GroupLog],
        mut each: impl FnMut(u64, String),
    ) -> Result<(), Error> {
        let Run { workload, listing, .. } = self.run()?;
        let registers = listing.registers();
        let differs =
            || Error::usage("the launch has other waves each time, as in a race").inconclusive();
        // A run records one wave of each workgroup.
        while !waves.is_empty() {
            let selection = Selection::Listed(Vec::from_iter(waves.iter().copied()));
            let (_, mut recordings) =
                trace::record(workload, selection, &registers, trace::AT_ONCE)?;
            recordings.retain(|recording| waves.remove(&recording.number));
            if recordings.is_empty() {
                return Err(differs());
            }
            for recording in recordings {
                let number = recording.number;
                let group = groups.get(groups.partition_point(|group| group.waves().end <= number));
                let group =
                    group.filter(|group| group.waves().contains(&number)).ok_or_else(differs)?;
                each(
                    number,
                    wave_json(workload, listing, &recording, group, self.problems.clues(number))?,
                );
            }
        }
        Ok(())
    }
}

impl Run {
    fn new(workload: Workload, report: &Report) -> Result<(Self, Problems), Error> {
        let listing = Listing::new(&workload)?;
        let is_own = |own: &&Diagnostic| own.detail("guess").is_none();
        let mut stops = report.unknowns.iter().filter(is_own);
        let endless =
            stops.find(|own| own.kind() == DiagnosticKind::Budget).and_then(Diagnostic::wave);
        let timing = endless.is_none().then(|| time(&workload, Default::default())).transpose()?;
        let timing = timing.filter(|timing| timing.waves > 0);
        let costs = Costs::new(&listing, timing.as_ref());
        let (survey, output) = Survey::take(&workload, &listing.code, &costs, endless)?;
        let stopped =
            if let JobOutput::Stopped(stopped) = &output { Some(&**stopped) } else { None };
        let problems = Problems::trace(&workload, &listing, report, stopped)?;
        let (cycles, picture) = (timing.map(|timing| timing.cycles), Image::of_output(&output));
        Ok((Self { workload, listing, costs, cycles, survey, picture }, problems))
    }

    /// Fails unless the launch has a wave with this number.
    pub(super) fn check_wave(&self, number: u64) -> Result<(), Error> {
        if number < self.survey.waves {
            return Ok(());
        }
        let waves = words::count(self.survey.waves, "wave");
        Err(Error::usage(format!("there is no wave {number}: the launch has {waves}")))
    }

    fn to_value(&self) -> Value {
        let Self { workload, listing, survey, .. } = self;
        let stages = survey.stages.iter();
        let stages = stages.map(
            |own| json!({ "name": own.stage.to_string(), "first": own.first, "count": own.count }),
        );
        let draw = workload.draw().map(|draw| {
            json!({
                "size": self.picture.as_ref().map(|picture| picture.size),
                "bounds": survey.bounds,
                "quads": survey.to_packed(),
                "fate": self.fate_of_exports(draw),
                // After a vertex shader, a quad has its primitive's index in a batch.
                "numbersPrimitives": !workload.is_from_driver(),
            })
        });
        json!({
            "target": workload.program.target().to_string(),
            "waves": survey.waves,
            "stages": Vec::from_iter(stages),
            "cycles": self.cycles,
            "assumptions": &workload.names.assumptions[..],
            "programs": Vec::from_iter(listing.files.iter().map(|file| file.to_string_lossy())),
            "draw": draw,
        })
    }

    /// What becomes of every fragment that the shader keeps, if no later test or mask can drop it.
    fn fate_of_exports(&self, draw: &Draw) -> Option<&'static str> {
        let targets = &draw.targets;
        let exports = self.listing.code.programs().flat_map(|program| program.instructions());
        let exports = Vec::from_iter(exports.filter_map(|at| match &at.instruction.body {
            Body::Export(export) if export.enabled != 0 => Some(usize::from(export.target)),
            _ => None,
        }));
        let color = targets.colors.iter().flatten().next()?;
        let is_certain = self.picture.is_some()
            && (targets.early_tests || targets.depth.is_none() && targets.stencil.is_none())
            && targets.alpha_to_coverage.is_none()
            && draw.raster.multisample.samples == 1
            && color.view.first_layer == color.view.last_layer
            && color.write_mask.is_none_or(|mask| mask == 0xf)
            && exports.contains(&color.export.into())
            && !exports.contains(&Exports::DEPTH);
        let is_blended = color.blend.is_some() || color.logic_op.is_some();
        is_certain.then_some(if is_blended { "blended" } else { "written" })
    }
}
