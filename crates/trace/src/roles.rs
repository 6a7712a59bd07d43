//! What each lane is for, at each step of a recording.

use quadwave_isa::{Body, Location, slot};
use quadwave_wave::{LaneMask, Program};

use crate::{Mode, Recording, Step};

/// What a lane is for. Whether it is on is a separate matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A covered pixel or a work-item.
    Live,
    /// An uncovered pixel of a quad.
    Helper,
    /// A pixel that will not be written, and that goes on running for its quad.
    Demoted,
    /// A pixel that will not be written, and that runs no more.
    Killed,
    /// No pixel at all.
    Empty,
}

/// The end of a covered lane's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Death {
    /// The lane.
    pub lane: usize,
    /// The step that cleared its bit in the mask that gates its export.
    pub step: usize,
    /// Demoted or killed.
    pub role: Role,
}

/// The roles of one wave's lanes.
#[derive(Clone, Debug)]
pub struct Roles {
    coverage: LaneMask,
    helpers: LaneMask,
    /// In the order of their lanes.
    pub deaths: Vec<Death>,
}

impl Roles {
    /// Only a pixel wave has helpers, demoted lanes and killed ones.
    pub fn of(recording: &Recording, program: &Program, is_pixel: bool) -> Self {
        let coverage = recording.coverage;
        let death = |&(lane, step): &(usize, usize)| {
            let later = recording.steps.get(step..).unwrap_or_default();
            Death {
                lane,
                step,
                role: if goes_on(lane, later, program) { Role::Demoted } else { Role::Killed },
            }
        };
        let mut deaths: Vec<_> = recording.losses.iter().filter(|_| is_pixel).map(death).collect();
        // A quad stops once it has no live lane, so its last demotion looks like a kill.
        let instruction =
            |death: &Death| recording.steps.get(death.step).map(|step| step.instruction);
        let demoting: Vec<_> =
            deaths.iter().filter(|it| it.role == Role::Demoted).map(instruction).collect();
        for death in deaths.iter_mut().filter(|death| demoting.contains(&instruction(death))) {
            death.role = Role::Demoted;
        }
        deaths.sort_by_key(|death| death.lane);
        Self {
            coverage,
            helpers: if is_pixel { coverage.whole_quads() & !coverage } else { LaneMask::NONE },
            deaths,
        }
    }

    /// The lanes that have a role once `done` steps are over.
    pub fn lanes(&self, role: Role, done: usize) -> LaneMask {
        let dead = self.deaths.iter().filter(|death| death.step < done);
        match role {
            Role::Live => self.coverage & !dead.map(|death| death.lane).collect::<LaneMask>(),
            Role::Helper => self.helpers,
            Role::Empty => !(self.coverage | self.helpers),
            _ => dead.filter(|death| death.role == role).map(|death| death.lane).collect(),
        }
    }

    /// A lane's role once `done` steps are over.
    pub fn role(&self, lane: usize, done: usize) -> Role {
        match self.deaths.iter().find(|death| death.lane == lane && death.step < done) {
            Some(death) => death.role,
            None if self.coverage.contains(lane) => Role::Live,
            None if self.helpers.contains(lane) => Role::Helper,
            None => Role::Empty,
        }
    }
}

/// A kill may reach EXEC a few instructions after it reaches the live mask, so until then only
/// serving another lane counts as running.
fn goes_on(lane: usize, steps: &[Step], program: &Program) -> bool {
    let mut exec_is_updated = false;
    steps.iter().any(|step| {
        let instruction = &program.instructions()[step.instruction].instruction;
        let computes = instruction.is_per_lane() && !matches!(instruction.body, Body::Export(_));
        let runs = computes && step.exec.contains(lane) && step.mode != Mode::WholeWave;
        let counts = exec_is_updated || !step.crossings.is_empty();
        let is_exec =
            |it: &Location| matches!(it, Location::Scalar(slots) if slots.first >= slot::EXEC);
        exec_is_updated =
            exec_is_updated || instruction.writes(program.target()).iter().any(is_exec);
        runs && counts
    })
}
