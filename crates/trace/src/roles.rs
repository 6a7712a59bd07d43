//! What each lane is for, at each step of a recording.

use quadwave_pipeline::Stage;
use quadwave_wave::LaneMask;

use crate::masks::StepId;
use crate::recording::Recording;

/// What a lane is for. This is independent of whether the lane is on in EXEC.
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

/// The kill or demotion of a covered pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Discard {
    /// The lane.
    pub lane: usize,
    /// The step that cleared its bit in the mask that gates its export.
    pub step: usize,
    /// The index of that step's instruction.
    pub instruction: usize,
    /// Demoted or killed.
    pub role: Role,
}

/// The roles of one wave's lanes.
#[derive(Clone, Debug)]
pub struct Roles {
    coverage: LaneMask,
    helpers: LaneMask,
    /// In ascending order of lane.
    pub discards: Vec<Discard>,
}

impl Roles {
    /// Works out the roles in a recorded wave. Only a pixel wave has helper, demoted and killed
    /// lanes.
    pub fn of(recording: &Recording) -> Self {
        let is_pixel = recording.stage == Stage::Pixel;
        let (coverage, losses) = (recording.coverage, &recording.losses);
        let goes_on =
            |loss: &&(usize, StepId)| recording.activity.runs_after[loss.0] >= Some(loss.1.step);
        // A quad stops once it has no live lane, so its last demotion looks like a kill. An
        // instruction therefore counts as a demotion if any lane that it discarded ran on.
        let demoting: Vec<_> =
            losses.iter().filter(goes_on).map(|loss| loss.1.instruction).collect();
        let discard = |&(lane, StepId { step, instruction }): &(usize, StepId)| Discard {
            lane,
            step,
            instruction,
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

    /// The lanes that have `role` after the first `done` steps.
    pub fn lanes(&self, role: Role, done: usize) -> LaneMask {
        let dead = self.discards.iter().filter(|discard| discard.step < done);
        match role {
            Role::Live => self.coverage & !dead.map(|discard| discard.lane).collect::<LaneMask>(),
            Role::Helper => self.helpers,
            Role::Empty => !(self.coverage | self.helpers),
            _ => dead.filter(|discard| discard.role == role).map(|discard| discard.lane).collect(),
        }
    }

    /// A lane's role after the first `done` steps.
    pub fn role(&self, lane: usize, done: usize) -> Role {
        match self.discards.iter().find(|discard| discard.lane == lane && discard.step < done) {
            Some(discard) => discard.role,
            None if self.coverage.contains(lane) => Role::Live,
            None if self.helpers.contains(lane) => Role::Helper,
            None => Role::Empty,
        }
    }
}
