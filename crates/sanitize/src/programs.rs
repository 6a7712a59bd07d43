//! The programs that the waves of one launch have entered: each stage's, with its prolog, epilog
//! and callees. Their instructions are numbered in one sequence.

use std::sync::{Arc, OnceLock};

use quadwave_pipeline::Stage;
use quadwave_wave::Program;

use crate::analysis::ProgramAnalysis;
use crate::cache::{AnalysisCache, KnownProgram};
use crate::executed::Executed;

/// A list that threads append to without a lock, and whose entries never move.
#[derive(Default)]
pub(crate) struct LaunchPrograms(OnceLock<Box<LaunchProgram>>);

/// One program's part in a launch.
pub(crate) struct LaunchProgram {
    pub known: Arc<KnownProgram>,
    pub stage: Stage,
    /// The launch's number for the instruction with index 0.
    pub first: usize,
    pub executed: Executed,
    later: LaunchPrograms,
}

impl LaunchProgram {
    #[inline(always)]
    pub(crate) fn analysis(&self) -> &ProgramAnalysis {
        &self.known.analysis
    }

    pub(crate) fn program(&self) -> &Arc<Program> {
        &self.analysis().program
    }

    fn end(&self) -> usize {
        self.first + self.analysis().infos.len()
    }
}

impl LaunchPrograms {
    /// The entry for a program, which is appended if the stage has not entered it before.
    pub(crate) fn enter(
        &self,
        program: &Arc<Program>,
        stage: Stage,
        cache: &AnalysisCache,
    ) -> &LaunchProgram {
        let (mut list, mut first) = (self, 0);
        loop {
            let entry = list.0.get_or_init(|| {
                let (known, executed) = (cache.get(program), Executed::new(program));
                Box::new(LaunchProgram { known, stage, first, executed, later: Self::default() })
            });
            if Arc::ptr_eq(entry.program(), program) && entry.stage == stage {
                return entry;
            }
            (list, first) = (&entry.later, entry.end());
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &LaunchProgram> {
        std::iter::successors(self.0.get(), |entry| entry.later.0.get()).map(Box::as_ref)
    }

    /// The program of the instruction with this number, and its index there.
    pub(crate) fn find(&self, instruction: usize) -> (&LaunchProgram, usize) {
        let entry = self.iter().find(|entry| instruction < entry.end());
        let entry = entry.expect("every number was given to an instruction");
        (entry, instruction - entry.first)
    }
}
