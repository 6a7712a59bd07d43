//! Marks the steps of a recorded wave that play a part in a problem. A mark is on one step, since
//! the same instruction may be blameless on other trips of a loop.

use quadwave_isa::{Body, Location, Registers, slot};
use quadwave_report::{ResultPlace, words};
use quadwave_sanitize::{LaneRead, Problem, TaintOrigin, Usage};
use quadwave_trace::{Recording, Role, Roles, Step};
use quadwave_wave::{AccessKind, LaneMask, Space};
use serde::Serialize;

/// What is known of where a problem shows in one wave. Instructions have the listing's indices.
pub(super) enum Clue {
    /// The sanitizer's finding.
    Finding { problem: Problem, instruction: usize, step: Option<usize>, lanes: LaneMask },
    /// A step that is known already.
    Step { step: usize, lane: Option<usize>, label: String },
    /// A wrong result, whose step is the last that could have made it.
    Result { place: ResultPlace, label: String },
    /// A wrong pixel, which this lane shaded last.
    Pixel { lane: usize, label: String },
    /// The wave stops the launch.
    Stop { lane: Option<usize>, label: String },
    /// An instruction, on any trip.
    Instruction { instruction: usize, label: String },
}

#[derive(Serialize)]
pub(super) struct Mark {
    /// An index into the launch's problems.
    problem: usize,
    /// It may be past the steps that are held.
    step: usize,
    lanes: Vec<usize>,
    label: String,
}

pub(super) struct Marker<'a> {
    recording: &'a Recording,
    /// Each step's instruction.
    path: &'a [usize],
    problem: usize,
    marks: Vec<Mark>,
}

/// The first mark of each problem is where the page opens it.
pub(super) fn marks(recording: &Recording, path: &[usize], clues: &[(usize, Clue)]) -> Vec<Mark> {
    let mut marker = Marker { recording, path, problem: 0, marks: Vec::new() };
    for (problem, clue) in clues {
        marker.problem = *problem;
        marker.follow(clue);
    }
    marker.marks
}

impl Marker<'_> {
    fn add(&mut self, step: Option<usize>, lanes: impl IntoIterator<Item = usize>, label: &str) {
        let (problem, lanes, label) = (self.problem, lanes.into_iter().collect(), label.to_owned());
        self.marks.extend(step.map(|step| Mark { problem, step, lanes, label }));
    }

    /// The last step before `end` that runs an instruction, and of which `holds` is true.
    fn before(&self, end: usize, index: usize, holds: impl Fn(&Step) -> bool) -> Option<usize> {
        let steps = self.recording.steps.get(..end)?.iter().zip(self.path);
        steps.into_iter().rposition(|(step, &own)| own == index && holds(step))
    }

    /// The wave's last step of which `holds` is true.
    fn last(&self, holds: impl Fn(&Step, &quadwave_isa::Instruction) -> bool) -> Option<usize> {
        let Recording { steps, code, executed, .. } = self.recording;
        let found =
            steps.iter().rposition(|step| holds(step, &code.at(step.instruction).instruction));
        found.filter(|_| *executed <= steps.len())
    }

    fn end(&self) -> Option<usize> {
        self.recording.executed.checked_sub(1)
    }

    fn follow(&mut self, clue: &Clue) {
        match *clue {
            Clue::Finding { problem, instruction, step, lanes } => {
                self.finding(problem, instruction, step, lanes);
            }
            Clue::Step { step, lane, ref label } => self.add(Some(step), lane, label),
            Clue::Result { ref place, ref label } => self.result(place, label),
            Clue::Pixel { lane, ref label } => {
                self.add(self.last_export(0).or(self.end()), [lane], label);
            }
            Clue::Stop { lane, ref label } => self.add(self.end(), lane, label),
            Clue::Instruction { instruction, ref label } => {
                let runs = self.path.iter().filter(|&&own| own == instruction).count();
                let which =
                    if runs > 1 { format!(" (on some of its {runs} runs)") } else { "".into() };
                let first = self.path.iter().position(|&own| own == instruction);
                self.add(first, [], &format!("{label}{which}"));
            }
        }
    }

    /// The last export to a target, or else the last of any.
    fn last_export(&self, target: usize) -> Option<usize> {
        // Targets 21 and 22 are the two sources of dual-source blending.
        let is_own = |own: u8| usize::from(own) == target || usize::from(own) == target + 21;
        let export = |is_wanted: &dyn Fn(u8) -> bool| {
            self.last(
                |_, own| matches!(&own.body, Body::Export(export) if is_wanted(export.target)),
            )
        };
        export(&is_own).or_else(|| export(&|_| true))
    }

    fn last_write(&self, register: Location) -> Option<usize> {
        let target = self.recording.code.target();
        let holds = |written| match (written, register) {
            (Location::Vector(all), Location::Vector(one))
            | (Location::Scalar(all), Location::Scalar(one)) => {
                all.indices().contains(&one.first.into())
            }
            _ => false,
        };
        self.last(|_, instruction| instruction.writes(target).into_iter().any(holds))
    }

    fn result(&mut self, place: &ResultPlace, label: &str) {
        let one = |first| Registers { first, count: 1 };
        let (step, lane) = match *place {
            ResultPlace::Export { target, lane } => (self.last_export(target), Some(lane)),
            ResultPlace::Vgpr { register, lane } => {
                (self.last_write(Location::Vector(one(register))), Some(lane))
            }
            ResultPlace::Sgpr(sgpr) => (self.last_write(Location::Scalar(one(sgpr))), None),
            ResultPlace::Exec { lane } => {
                let flips = self.last(|step, _| (step.exec ^ step.exec_after).contains(lane));
                (flips.or_else(|| self.last_write(Location::Scalar(one(slot::EXEC)))), Some(lane))
            }
            ResultPlace::Scratch { offset, lane } => {
                let stores = self.last(|step, _| {
                    step.accesses.iter().any(|own| {
                        let bytes = own.address & !3..own.address + u64::from(own.size);
                        (own.space, own.lane) == (Space::Scratch, Some(lane as u8))
                            && own.kind != AccessKind::Read
                            && bytes.contains(&offset.into())
                    })
                });
                (stores, Some(lane))
            }
            // A store that reaches the place comes as a `Clue::Step`.
            ResultPlace::Buffer { .. } | ResultPlace::Lds { .. } => {
                let is_lds = matches!(place, ResultPlace::Lds { .. });
                let step = self.last(|_, own| {
                    own.info().writes_memory() && matches!(own.body, Body::Lds(_)) == is_lds
                });
                let Some(step) = step else {
                    return self.add(self.end(), [], &format!("{label}. Nothing stores there"));
                };
                let off = self.recording.coverage & !self.recording.steps[step].exec;
                let with = if off.is_empty() {
                    "".into()
                } else {
                    format!(", with {} off", words::lanes(off))
                };
                let label = format!("{label}. Nothing stores there; this is the last store{with}");
                return self.add(Some(step), off.lanes(), &label);
            }
        };
        self.add(step.or(self.end()), lane, label);
    }

    fn finding(&mut self, problem: Problem, index: usize, step: Option<usize>, lanes: LaneMask) {
        let here = match (step, problem) {
            (Some(step), _) if step >= self.recording.executed => {
                self.before(self.recording.executed, index, |_| true).or(self.end())
            }
            (Some(step), _) if step >= self.path.len() => Some(step),
            (Some(step), _) => self.before(step + 1, index, |_| true),
            (None, Problem::Hazard { producer, .. }) => self.closest_after(producer, index),
            (None, _) => None,
        };
        let Some(here) = here else {
            let label = "the finding is at this instruction".to_owned();
            return self.follow(&Clue::Instruction { instruction: index, label });
        };
        let earlier = |instruction| self.before(here, instruction, |_| true);
        let (label, related) = match problem {
            Problem::Tainted(usage, origin) => (self.taint(usage, origin, here, lanes), None),
            Problem::SideEffect { .. } => {
                // The finding's lanes are those of all trips.
                let roles = Roles::of(self.recording);
                let stored = self.recording.steps.get(here).map_or(lanes, |step| step.stored);
                let lanes = lanes & stored & !roles.lanes(Role::Live, here);
                let label =
                    format!("writes memory from {}, although not live", words::lanes(lanes));
                self.add(Some(here), lanes.lanes(), &label);
                if let Some(lost) = roles.discards.iter().find(|own| lanes.contains(own.lane)) {
                    self.add(Some(lost.step), [lost.lane], &format!("discards lane {}", lost.lane));
                }
                return;
            }
            Problem::MissingWait { producer, counter, .. } => (
                format!(
                    "comes before a wait for {}",
                    counter.name(self.recording.code.target().chip())
                ),
                Some((earlier(producer), "this may not have finished by then")),
            ),
            Problem::Hazard { producer, rule, remedy, .. } => (
                format!("the rule `{rule}` asks for {remedy}"),
                Some((earlier(producer), "the next marked step follows this too soon")),
            ),
            Problem::Violation(violation) => (
                violation.message.to_owned(),
                violation.related.map(|related| (earlier(related.instruction), related.note)),
            ),
            _ => ("the finding shows here".to_owned(), None),
        };
        self.add(Some(here), lanes.lanes(), &label);
        if let Some((step, label)) = related {
            self.add(step, [], label);
        }
    }

    /// The run of `consumer` that follows one of `producer` most closely.
    fn closest_after(&self, producer: usize, consumer: usize) -> Option<usize> {
        let (mut produced, mut pairs) = (None, Vec::new());
        for (step, &instruction) in self.path.iter().enumerate() {
            pairs
                .extend(produced.filter(|_| instruction == consumer).map(|own| (step - own, step)));
            produced = if instruction == producer { Some(step) } else { produced };
        }
        pairs.into_iter().min().map(|(_, step)| step)
    }

    /// Marks the origin of an untrustworthy value, and returns the label for its use.
    fn taint(&mut self, usage: Usage, origin: TaintOrigin, here: usize, lanes: LaneMask) -> String {
        let cause = match origin {
            TaintOrigin::Inactive(read) | TaintOrigin::EmptyExec(read) => {
                let is_empty = matches!(origin, TaintOrigin::EmptyExec(_));
                self.lane_read(read, is_empty);
                format!("the value that was read from lane {}", read.lane)
            }
            _ => "a value that nothing wrote".to_owned(),
        };
        let what = match usage {
            Usage::Export => "export",
            Usage::Store => "store",
            Usage::Address => "address",
            _ => "control flow",
        };
        let whose =
            if lanes.is_empty() { "".into() } else { format!(" of {}", words::lanes(lanes)) };
        let label = format!("the {what}{whose} depends on {cause}");
        if let TaintOrigin::UnsetLds(reader) = origin {
            let mut runs = (0..here.min(self.path.len())).filter(|&step| self.path[step] == reader);
            if let (Some(only), None) = (runs.next(), runs.next()) {
                self.add(Some(only), [], "reads a word of LDS that nothing wrote");
            }
        }
        label
    }

    fn lane_read(&mut self, read: LaneRead, is_exec_empty: bool) {
        let (step, lane) = (read.step as usize, usize::from(read.lane));
        // A value that came through LDS may have been read across lanes in another wave.
        if self.path.get(step) != Some(&read.reader) {
            return;
        }
        let skips = |own: &Step| !own.written.contains(lane);
        let write = read.skipped_by.and_then(|write| self.before(step, write, skips));
        let switches = |own: &Step| (own.exec & !own.exec_after).contains(lane);
        let switch = (read.switched_off_by)
            .and_then(|switch| self.before(write.unwrap_or(step), switch, switches));
        let state = match read.skipped_by {
            _ if is_exec_empty => "because EXEC is empty",
            Some(_) => "which missed that write",
            None => "which is off",
        };
        self.add(write, [lane], &format!("this write of v{} skipped lane {lane}", read.vgpr));
        self.add(Some(step), [lane], &format!("reads lane {lane}, {state}"));
        self.add(switch, [lane], &format!("switches lane {lane} off"));
    }
}
