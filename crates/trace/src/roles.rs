//! What each lane is for, at each step of a recording.

use quadwave_isa::{Body, Instruction, Location, slot};
use quadwave_wave::LaneMask;

use crate::{Mode, Recording, Step, StepId};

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
pub struct Discard {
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
    pub discards: Vec<Discard>,
}

impl Roles {
    /// Only a pixel wave has helpers, demoted lanes and killed ones.
    pub fn of(recording: &Recording, is_pixel: bool) -> Self {
        let (coverage, losses) = (recording.coverage, &recording.losses);
        let goes_on =
            |loss: &&(usize, StepId)| recording.activity.runs_after[loss.0] >= Some(loss.1.step);
        // A quad stops once it has no live lane, so its last demotion looks like a kill.
        let demoting: Vec<_> = losses.iter().filter(goes_on).map(|it| it.1.instruction).collect();
        let discard = |&(lane, StepId { step, instruction }): &(usize, StepId)| Discard {
            lane,
            step,
            role: if demoting.contains(&instruction) { Role::Demoted } else { Role::Killed },
        };
        let mut discards: Vec<_> = losses.iter().filter(|_| is_pixel).map(discard).collect();
        discards.sort_by_key(|discard| discard.lane);
        Self {
            coverage,
            helpers: if is_pixel { coverage.whole_quads() & !coverage } else { LaneMask::NONE },
            discards,
        }
    }

    /// The lanes that have a role once `done` steps are over.
    pub fn lanes(&self, role: Role, done: usize) -> LaneMask {
        let dead = self.discards.iter().filter(|discard| discard.step < done);
        match role {
            Role::Live => self.coverage & !dead.map(|discard| discard.lane).collect::<LaneMask>(),
            Role::Helper => self.helpers,
            Role::Empty => !(self.coverage | self.helpers),
            _ => dead.filter(|discard| discard.role == role).map(|discard| discard.lane).collect(),
        }
    }

    /// A lane's role once `done` steps are over.
    pub fn role(&self, lane: usize, done: usize) -> Role {
        match self.discards.iter().find(|discard| discard.lane == lane && discard.step < done) {
            Some(discard) => discard.role,
            None if self.coverage.contains(lane) => Role::Live,
            None if self.helpers.contains(lane) => Role::Helper,
            None => Role::Empty,
        }
    }
}

/// How long each lane went on running. A kill may reach EXEC a few instructions after it reaches
/// the live mask, so until then only serving another lane counts.
#[derive(Clone, Debug)]
pub(crate) struct Activity {
    last_exec_write: Option<usize>,
    /// For each lane, the last step after which it can be said to have run.
    runs_after: [Option<usize>; 64],
}

impl Default for Activity {
    fn default() -> Self {
        Self { last_exec_write: None, runs_after: [None; 64] }
    }
}

impl Activity {
    /// `written` is what the step's instruction writes.
    pub(crate) fn add(
        &mut self,
        number: usize,
        step: &Step,
        instruction: &Instruction,
        written: &[Location],
    ) {
        let computes = instruction.is_per_lane() && !matches!(instruction.body, Body::Export(_));
        if computes && step.mode != Mode::WholeWave {
            let since =
                if step.cross_lane_reads.is_empty() { self.last_exec_write } else { Some(number) };
            step.exec
                .lanes()
                .for_each(|lane| self.runs_after[lane] = since.max(self.runs_after[lane]));
        }
        if written
            .iter()
            .any(|it| matches!(it, Location::Scalar(slots) if slots.first >= slot::EXEC))
        {
            self.last_exec_write = Some(number);
        }
    }
}
