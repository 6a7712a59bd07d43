//! The entry point: running a list of jobs in order.

use quadwave_memory::AddressSpace;

use crate::error::Error;
use crate::job::Job;
use crate::launch::Run;
use crate::outcome::Outcome;
use crate::output::clear::BoundClear;
use crate::runner::Runner;
use crate::watch::Watch;
use crate::{dispatch, draw, single_wave};

impl Runner<'_> {
    /// Runs jobs one after another. Wave numbers run on from each job to the next.
    ///
    /// Clears of a draw's targets that come just before it may be done band by band as it draws,
    /// which saves a pass over memory. Only a pixel shader that read its own targets could tell.
    pub fn run(
        &self,
        jobs: &[Job],
        memory: &AddressSpace,
        watch: Option<Watch>,
    ) -> Result<Outcome, Error> {
        let mut run = Run { runner: self, memory, watch, outcome: Outcome::default() };
        let mut clears = Vec::new();
        for job in jobs {
            match job {
                Job::Clear(clear) => clears.push(BoundClear::new(clear, memory)?),
                Job::Draw(job) => draw::run(job, std::mem::take(&mut clears), &mut run)?,
                Job::Dispatch(job) => {
                    clears.drain(..).for_each(BoundClear::fill);
                    dispatch::workgroups::run(job, &mut run)?;
                }
                Job::Wave(job) => {
                    clears.drain(..).for_each(BoundClear::fill);
                    single_wave::run(job, &mut run)?;
                }
            }
        }
        clears.into_iter().for_each(BoundClear::fill);
        Ok(run.outcome)
    }
}
