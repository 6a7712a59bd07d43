//! The path that a wave executed, which is the model's input.

/// Consecutive instructions under one EXEC.
#[derive(Clone, Copy, Default)]
pub struct InstrRun {
    /// The index in the program of the first instruction.
    pub first: u32,
    /// The number of instructions.
    pub count: u32,
    /// EXEC before each of the instructions.
    pub exec: u64,
    /// The last instruction is a branch that is taken.
    pub is_taken: bool,
}

impl InstrRun {
    /// Whether one half of a wave64 has no active lane. Always true in a wave32.
    pub(crate) fn has_empty_half(&self) -> bool {
        (self.exec as u32 == 0) | (self.exec >> 32 == 0)
    }
}

/// What the addresses and descriptors of a memory or LDS instruction mean for its timing.
#[derive(Clone, Copy, Default)]
pub struct PathAccess {
    /// For LDS, the passes that its banks need. Otherwise a multiplier on its time in the memory
    /// unit, for a wide format or a costly filter.
    pub passes: u16,
    /// How many entries of [`WavePath::lines`] it owns.
    pub lines: u16,
}

/// What a pixel wave asks of the fixed-function hardware.
#[derive(Clone, Default)]
pub struct PixelWork {
    /// The primitives that are set up for it.
    pub primitives: u32,
    /// Its quads.
    pub quads: u32,
    /// The work of the render backends, in pixels at their full rate.
    pub backend_pixels: u32,
    /// The lines of the targets that blending and tests read.
    pub read: Vec<u64>,
    /// The lines that are written.
    pub written: Vec<u64>,
}

/// Everything that the model knows about one wave.
#[derive(Default)]
pub struct WavePath {
    /// The wave's number in launch order.
    pub number: u64,
    /// The mask of the lanes that it was launched with, which excludes helpers.
    pub coverage: u64,
    /// The mask of the covered lanes that are never discarded.
    pub kept: u64,
    /// The instructions that it executed, in order.
    pub runs: Vec<InstrRun>,
    /// One for each memory or LDS instruction.
    pub accesses: Vec<PathAccess>,
    /// The numbers of the cache lines that it touched, in order.
    pub lines: Vec<u64>,
}

impl WavePath {
    /// How many instructions it has.
    pub fn instructions(&self) -> usize {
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
