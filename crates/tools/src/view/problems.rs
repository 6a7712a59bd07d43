//! A launch's failures and findings, and the waves in which each shows.

use std::collections::BTreeMap;

use quadwave_memory::ADDRESS_MASK;
use quadwave_pipeline::Stopped;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, ResultPlace};
use quadwave_sanitize::{Finding, LaneRead, LaunchFindings, Problem, Related, TaintOrigin};
use quadwave_wave::{LaneMask, Space, Stop};
use serde::Serialize;

use super::accesses::{self, Access, Place};
use super::listing::Listing;
use super::marks::Clue;
use super::packing::{halves, pack};
use crate::workload::Workload;
use crate::{sanitize, trace};

/// The most waves that are marked for a finding that an earlier wave has too.
const MOST_REPEATS: usize = 1 << 18;
/// The most races and wrong words of memory whose accesses are searched for.
const MOST_SEARCHES: usize = 64;

/// One diagnostic, as the page lists it.
#[derive(Serialize)]
pub(super) struct Listed {
    pub message: String,
    /// `error`, `warning` or `inconclusive`.
    level: &'static str,
    place: Option<String>,
    notes: Vec<String>,
    /// The waves that its message is about. It opens in the first.
    pub waves: Vec<u64>,
    pub pixel: Option<(u32, u32)>,
    /// The guess of a bare shader's inputs that has it, if that is not the one shown.
    guess: Option<u64>,
}

#[derive(Default)]
pub(super) struct Problems {
    pub listed: Vec<Listed>,
    /// By wave. Each clue comes after an index into `listed`.
    clues: BTreeMap<u64, Vec<(usize, Clue)>>,
}

/// What the accesses to a place are wanted for.
enum Purpose {
    /// The last store makes a wrong result.
    Result(ResultPlace, String),
    /// Two of them race: each as its wave and the address of its instruction.
    Race([(u64, u64); 2]),
}

/// The diagnostics in the order of the page. Wrong values lead, since they are certain.
fn ordered(report: &Report) -> Vec<(&Diagnostic, &'static str)> {
    let level = |own: &Diagnostic| if own.is_error() { "error" } else { "warning" };
    let known = report.findings.iter().chain(&report.failures).map(|own| (own, level(own)));
    let mut all =
        Vec::from_iter(known.chain(report.unknowns.iter().map(|own| (own, "inconclusive"))));
    all.sort_by_key(|(own, level)| (own.wrong_results().is_empty(), *level != "error"));
    all
}

impl Problems {
    /// The diagnostics alone, for a launch that cannot be run.
    pub(super) fn list(report: &Report) -> Self {
        let listed = |(own, level): (&Diagnostic, _)| Listed {
            message: own.message().to_owned(),
            level,
            place: own.location().map(ToString::to_string),
            notes: own.clone().without_commands().notes().to_vec(),
            waves: Vec::new(),
            pixel: own.pixel(),
            guess: own.detail("guess").and_then(|guess| guess.as_u64()),
        };
        Self { listed: ordered(report).into_iter().map(listed).collect(), ..Self::default() }
    }

    pub(super) fn trace(
        workload: &Workload,
        listing: &Listing,
        report: &Report,
        stopped: Option<&Stopped>,
    ) -> Result<Self, Error> {
        let mut tracer =
            Tracer { workload, listing, problems: Self::list(report), searches: Vec::new() };
        let diagnostics = ordered(report).into_iter().map(|(own, _)| own).enumerate();
        let (findings, others): (Vec<_>, Vec<_>) = diagnostics
            .filter(|(_, own)| own.detail("guess").is_none())
            .partition(|(_, own)| own.finding().is_some());
        for (problem, diagnostic) in others.into_iter().chain(tracer.findings(findings)?) {
            tracer.other(problem, diagnostic, stopped)?;
        }
        tracer.search()?;
        Ok(tracer.problems)
    }

    pub(super) fn clues(&self, wave: u64) -> &[(usize, Clue)] {
        self.clues.get(&wave).map_or(&[], Vec::as_slice)
    }

    /// For the overlay: a wave and two words of its lanes at fault, for each wave with a problem.
    pub(super) fn packed_lanes(&self) -> String {
        let lanes = |(_, clue): &(usize, Clue)| match *clue {
            Clue::Finding { lanes, .. } if !lanes.is_empty() => lanes.bits(),
            Clue::Step { lane: Some(lane), .. }
            | Clue::Stop { lane: Some(lane), .. }
            | Clue::Pixel { lane, .. } => LaneMask::only(lane).bits(),
            _ => u64::MAX,
        };
        let words = self.clues.iter().flat_map(|(&wave, clues)| {
            let [low, high] = halves(clues.iter().map(lanes).fold(0, |all, own| all | own));
            [wave as u32, low, high]
        });
        pack(&Vec::from_iter(words))
    }
}

struct Tracer<'a> {
    workload: &'a Workload,
    listing: &'a Listing,
    problems: Problems,
    searches: Vec<(Place, (usize, Purpose))>,
}

type Numbered<'a> = (usize, &'a Diagnostic);

impl Tracer<'_> {
    /// Adds a clue in a wave that the problem's message is about.
    fn add(&mut self, problem: usize, wave: u64, clue: Clue) {
        let waves = &mut self.problems.listed[problem].waves;
        waves.extend((!waves.contains(&wave)).then_some(wave));
        self.problems.clues.entry(wave).or_default().push((problem, clue));
    }

    /// Runs the sanitizer again for each wave's own steps and lanes. Returns what it does not find.
    fn findings<'d>(&mut self, mut wanted: Vec<Numbered<'d>>) -> Result<Vec<Numbered<'d>>, Error> {
        // The check of a source shader hides from the sanitizer that its inputs were guessed.
        let mut unguessed = self.workload.clone();
        unguessed.names.assumptions = [].into();
        for workload in
            [self.workload].into_iter().chain(self.workload.is_guessed().then_some(&unguessed))
        {
            if wanted.is_empty() {
                break;
            }
            let (_, found) = sanitize::find(workload, MOST_REPEATS)?;
            let mut problems = vec![None; found.findings.len()];
            for ((finding, _), slot) in found.findings.iter().zip(&mut problems) {
                let cause = Some(found.cause(finding));
                let is_own = |(_, own): &Numbered| own.finding().map(|it| it.cause) == cause;
                let is_same = |own: &Numbered| is_own(own) && own.1.wave() == Some(finding.wave);
                let index = wanted.iter().position(is_same);
                *slot = index.map(|index| wanted.remove(index).0);
                slot.iter().for_each(|&problem| self.first_finding(problem, &found, finding));
            }
            for (index, finding) in &found.repeats {
                let clue = problems[*index].zip(self.clue(&found, finding));
                self.problems.clues.entry(finding.wave).or_default().extend(clue);
            }
        }
        self.problems.clues.retain(|_, clues| !clues.is_empty());
        Ok(wanted)
    }

    fn first_finding(&mut self, problem: usize, found: &LaunchFindings, finding: &Finding) {
        match finding.problem {
            Problem::Race { other, other_wave, place: (space, address), .. }
                if self.searches.len() < MOST_SEARCHES =>
            {
                let side = |wave, instruction| {
                    let place = found.place(instruction);
                    (wave, place.program.address_of(place.index))
                };
                let sides = [side(finding.wave, finding.instruction), side(other_wave, other)];
                let (start, waves) = (address & ADDRESS_MASK, vec![finding.wave, other_wave]);
                let place = Place { space, bytes: start..start + 1, only_stores: false, waves };
                self.searches.push((place, (problem, Purpose::Race(sides))));
            }
            _ => self
                .clue(found, finding)
                .into_iter()
                .for_each(|own| self.add(problem, finding.wave, own)),
        }
    }

    /// A finding, with its instructions numbered as the listing numbers them.
    fn clue(&self, found: &LaunchFindings, finding: &Finding) -> Option<Clue> {
        let index = |instruction| {
            let place = found.place(instruction);
            Some(self.listing.code.first_index(place.program)? + place.index)
        };
        let mut problem = finding.problem;
        match &mut problem {
            Problem::Tainted(_, TaintOrigin::Inactive(read) | TaintOrigin::EmptyExec(read)) => {
                let LaneRead { reader, skipped_by, switched_off_by, .. } = read;
                *reader = index(*reader)?;
                (*skipped_by, *switched_off_by) =
                    (skipped_by.and_then(index), switched_off_by.and_then(index));
            }
            Problem::Tainted(_, TaintOrigin::UnsetLds(other))
            | Problem::MissingWait { producer: other, .. }
            | Problem::Hazard { producer: other, .. } => *other = index(*other)?,
            Problem::Violation(violation) => {
                if let Some(Related { instruction, .. }) = &mut violation.related {
                    *instruction = index(*instruction)?;
                }
            }
            _ => {}
        }
        let (instruction, step, lanes) = (index(finding.instruction)?, finding.step, finding.lanes);
        Some(Clue::Finding { problem, instruction, step, lanes })
    }

    /// Any diagnostic that the sanitizer says no more about.
    fn other(
        &mut self,
        problem: usize,
        own: &Diagnostic,
        stopped: Option<&Stopped>,
    ) -> Result<(), Error> {
        use DiagnosticKind::{Budget, Endless, MemoryFault, Unsupported};
        let label = own.message().to_owned();
        let is_stop = matches!(own.kind(), MemoryFault | Unsupported | Budget | Endless);
        if let Some(Stopped { wave, stop, .. }) = stopped.filter(|_| is_stop) {
            let lane =
                if let Stop::Fault { lane, .. } = stop { lane.map(usize::from) } else { None };
            self.add(problem, *wave, Clue::Stop { lane, label });
        } else if let Some(pixel) = own.pixel() {
            if let Some((wave, lane)) = trace::lane_at(self.workload, pixel)? {
                self.add(problem, wave, Clue::Pixel { lane, label });
            }
        } else if let Some(instruction) = own.location().and_then(|at| self.listing.index_of(at)) {
            self.add(problem, own.wave().unwrap_or(0), Clue::Instruction { instruction, label });
        }
        for wrong in own.wrong_results() {
            let (Some(place), label) = (wrong.place.clone(), wrong.note.clone()) else { continue };
            match self.word_at(&place) {
                Some(word) if self.searches.len() < MOST_SEARCHES => {
                    self.searches.push((word, (problem, Purpose::Result(place, label))));
                }
                Some(_) => {}
                None => self.add(problem, 0, Clue::Result { place, label }),
            }
        }
        Ok(())
    }

    /// The word of memory that holds a result, if one does.
    fn word_at(&self, place: &ResultPlace) -> Option<Place> {
        let (space, start, waves) = match place {
            ResultPlace::Buffer { name, offset } => {
                let (_, start) = self.workload.names.buffers.iter().find(|own| own.0 == *name)?;
                (Space::Global, (start & ADDRESS_MASK) + offset, Vec::new())
            }
            ResultPlace::Lds { offset } => {
                (Space::Lds, u64::from(*offset), Vec::from_iter(0..self.first_group()))
            }
            _ => return None,
        };
        Some(Place { space, bytes: start..start + 4, only_stores: true, waves })
    }

    /// How many waves the first workgroup has.
    fn first_group(&self) -> u64 {
        let quadwave_pipeline::Job::Dispatch(dispatch) = self.workload.launch() else { return 1 };
        dispatch.group_size.iter().product::<u32>().div_ceil(self.workload.wave_size()).into()
    }

    fn search(&mut self) -> Result<(), Error> {
        let (places, purposes): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.searches).into_iter().unzip();
        let at = |access: &Access, label| Clue::Step {
            step: access.step,
            lane: access.lane.map(usize::from),
            label,
        };
        for (found, (problem, purpose)) in
            accesses::find(self.workload, &places)?.iter().zip(purposes)
        {
            match (purpose, found.last()) {
                (Purpose::Result(_, label), Some(store)) => {
                    self.add(problem, store.wave, at(store, label))
                }
                (Purpose::Result(place, label), None) => {
                    self.add(problem, 0, Clue::Result { place, label })
                }
                (Purpose::Race(sides), _) => {
                    for [own, other] in
                        racing_pair(found, sides).into_iter().flat_map(|(a, b)| [[a, b], [b, a]])
                    {
                        let label =
                            format!("races with step {} of wave {}", other.step, other.wave);
                        self.add(problem, own.wave, at(own, label));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Of the accesses by two instructions in two waves, the first pair with the fewest barriers
/// between them.
fn racing_pair(found: &[Access], sides: [(u64, u64); 2]) -> Option<(&Access, &Access)> {
    let [own, other] = sides.map(|side| {
        let mut accesses =
            Vec::from_iter(found.iter().filter(|own| (own.wave, own.code_address) == side));
        accesses.dedup_by_key(|access| access.barriers);
        accesses
    });
    let pairs = own.iter().flat_map(|&own| other.iter().map(move |&other| (own, other)));
    pairs.min_by_key(|(own, other)| own.barriers.abs_diff(other.barriers))
}
