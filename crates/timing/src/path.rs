//! The way that a wave took.

use quadwave_isa::Pipe;

/// Consecutive instructions under one EXEC.
#[derive(Clone, Copy, Default)]
pub struct InstrRun {
    /// The index of the first.
    pub first: u32,
    /// How many there are.
    pub count: u32,
    /// EXEC before each.
    pub exec: u64,
    /// It ends in a branch that is taken.
    pub is_taken: bool,
}

impl InstrRun {
    /// One half of a wave64 has no lane on. That is always so in a wave32.
    pub(crate) fn has_empty_half(&self) -> bool {
        (self.exec as u32 == 0) | (self.exec >> 32 == 0)
    }
}

/// Everything that the model knows about one wave.
#[derive(Default)]
pub struct WavePath {
    /// Its number in the launch.
    pub number: u64,
    /// The lanes that it was launched with.
    pub coverage: u64,
    /// Those that are not discarded.
    pub kept: u64,
    /// What it executed.
    pub runs: Vec<InstrRun>,
    /// For each access to memory, how many of `lines` are its own. For one to LDS, its turns.
    pub accesses: Vec<(Pipe, u32)>,
    /// The cache lines that it touched.
    pub lines: Vec<u64>,
}

impl WavePath {
    pub(crate) fn instructions(&self) -> usize {
        self.runs.iter().map(|run| run.count as usize).sum()
    }

    /// Appends a run, or lengthens the last.
    #[inline]
    pub fn add(&mut self, run: InstrRun) {
        match self.runs.last_mut() {
            Some(last)
                if !last.is_taken
                    && last.exec == run.exec
                    && last.first + last.count == run.first =>
            {
                (last.count, last.is_taken) = (last.count + run.count, run.is_taken)
            }
            _ => self.runs.push(run),
        }
    }
}
