//! The problems of one wave, kept until its end shows which lanes matter.

use rustc_hash::FxHashMap;

use crate::finding::{MOST_FINDINGS, Problem};
use crate::kinds::FindingKind;

/// A problem that becomes a finding unless all its lanes turn out to be discarded.
pub(crate) struct Candidate {
    pub problem: Problem,
    pub instruction: usize,
    /// A lane mask. Zero if the problem concerns the wave as a whole.
    pub lanes: u64,
    /// How many instructions the wave had executed before.
    pub step: usize,
}

#[derive(Default)]
pub(crate) struct Candidates {
    list: Vec<Candidate>,
    by_kind: FxHashMap<FindingKind, SeenLanes>,
}

/// The instructions and lanes at which one kind of problem has been seen.
#[derive(Default)]
struct SeenLanes {
    lanes_by_instruction: FxHashMap<usize, u64>,
    /// The limit of [`MOST_FINDINGS`] instructions made it drop a candidate.
    is_full: bool,
}

impl Candidates {
    /// Adds a candidate, unless this kind has been seen at this instruction in all these lanes.
    pub(crate) fn add(&mut self, problem: Problem, instruction: usize, lanes: u64, step: usize) {
        let seen = self.by_kind.entry(problem.kind()).or_default();
        let known = seen.lanes_by_instruction.get(&instruction).copied();
        if known.is_none() && seen.lanes_by_instruction.len() == MOST_FINDINGS {
            seen.is_full = true;
        } else if known.is_none_or(|known| lanes & !known != 0) {
            seen.lanes_by_instruction.insert(instruction, lanes | known.unwrap_or(0));
            self.list.push(Candidate { problem, instruction, lanes, step });
        }
    }

    /// The kinds for which candidates were dropped.
    pub(crate) fn full_kinds(&self) -> impl Iterator<Item = FindingKind> {
        self.by_kind.iter().filter(|(_, seen)| seen.is_full).map(|(&kind, _)| kind)
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Candidate> {
        self.list.drain(..)
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.by_kind.clear();
    }
}
