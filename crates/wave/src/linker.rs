//! Follows a wave's jumps from one program to another.

use std::sync::Arc;

use quadwave_memory::{ADDRESS_MASK, AddressSpace};

use crate::cache::ProgramCache;
use crate::code::CodeAddress;
use crate::context::ExecContext;
use crate::program::Program;
use crate::semantics::relative::INDEXING_ON;
use crate::stop::Stop;
use crate::wave::Wave;

/// The most programs that the waves of one linker may jump to. It bounds the host memory that a
/// shader with wild jumps can take.
const MAX_CONTINUATIONS: usize = 4096;

/// Runs the waves of one launch through all the programs that they jump to.
///
/// Drivers join a vertex prolog to its shader, and a pixel shader to its epilog, with
/// `s_setpc_b64`; calls use `s_swappc_b64`. A linker asks the cache for each target once, so it
/// must not outlive the launch, after which the code may change. Each thread has its own.
pub struct Linker<'a> {
    cache: &'a ProgramCache,
    first: &'a Arc<Program>,
    /// `Wave::continuation` is an index into this list.
    continuations: Vec<Arc<Program>>,
}

impl<'a> Linker<'a> {
    /// A linker for waves that are launched in the program `first`.
    pub fn new(cache: &'a ProgramCache, first: &'a Arc<Program>) -> Self {
        Self { cache, first, continuations: Vec::new() }
    }

    /// The program that `wave` is in, and that its `position` refers to.
    #[inline]
    pub fn program(&self, wave: &Wave) -> &Arc<Program> {
        wave.continuation.map_or(self.first, |index| &self.continuations[index])
    }

    /// The programs that waves have jumped to so far.
    pub fn continuations(&self) -> &[Arc<Program>] {
        &self.continuations
    }

    /// Calls `run` for each program that the wave passes through, until the wave stops for a
    /// reason other than [`Stop::LeftProgram`].
    #[inline]
    pub fn run(
        &mut self,
        wave: &mut Wave,
        context: &mut ExecContext,
        mut run: impl FnMut(&mut Wave, &Arc<Program>, &mut ExecContext) -> Stop,
    ) -> Stop {
        loop {
            let program = self.program(wave);
            let stop = run(wave, program, context);
            let Stop::LeftProgram(address) = stop else { return stop };
            if let Err(stop) = self.follow(wave, context.memory, address) {
                return stop;
            }
        }
    }

    /// Moves a wave to the instruction at `address`. If there is none, the wave stays at its jump.
    fn follow(&mut self, wave: &mut Wave, memory: &AddressSpace, address: u64) -> Result<(), Stop> {
        // Each program is lowered for gfx9's indexing mode only if it switches the mode on itself.
        if wave.target().chip().has_vgpr_index_mode && wave.mode() & INDEXING_ON != 0 {
            return Err(Stop::unsupported("it leaves its program with VGPR indexing on"));
        }
        let index = match self.first.index_at(address) {
            Some(index) => {
                wave.continuation = None;
                index
            }
            None => {
                wave.continuation = Some(self.find_or_fetch(memory, address & ADDRESS_MASK)?);
                self.program(wave).entry
            }
        };
        wave.enter(self.program(wave), index);
        // As at any other jump, so that a loop through several programs ends too.
        if wave.executed >= wave.fuel { Err(Stop::OutOfFuel) } else { Ok(()) }
    }

    /// The index of the continuation whose entry is `address`. A jump into the middle of another
    /// continuation gets its own, so that the choice does not depend on what earlier waves did.
    fn find_or_fetch(&mut self, memory: &AddressSpace, address: u64) -> Result<usize, Stop> {
        let starts_there =
            |program: &Arc<Program>| program.address_of(program.entry) & ADDRESS_MASK == address;
        if let Some(index) = self.continuations.iter().position(starts_there) {
            return Ok(index);
        }
        if self.continuations.len() == MAX_CONTINUATIONS {
            return Err(Stop::Unsupported(format!(
                "the launch jumps to more than the limit of {MAX_CONTINUATIONS} other programs"
            )));
        }
        let code = CodeAddress::new(address);
        let program = self.cache.continuation(memory, &code, self.first).map_err(|error| {
            let place = code.address_of(error);
            Stop::Unsupported(format!("it jumps to {address:#x}, and at {place:#x}: {error}"))
        })?;
        self.continuations.push(program);
        Ok(self.continuations.len() - 1)
    }
}
