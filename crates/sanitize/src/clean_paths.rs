//! A fast path that skips the checks for a wave that repeats an earlier wave's path.
//!
//! A wave's findings follow from the instructions that ran and their EXEC masks, unless a check had
//! to look at a value. A wave that stores nothing can therefore run at full speed first. It is
//! rewound and run under the sanitizer only if no wave without findings has taken the same path.

use quadwave_wave::{Checkpoint, ExecContext, Path, Program, Stop, Wave};
use rustc_hash::FxHashSet;

/// The most 32-bit words in the encoding of one path.
const LONGEST: usize = 1 << 16;

/// The most words of all paths together. When they are exceeded, the cache is emptied.
const ROOM: usize = 1 << 21;

/// The paths of waves that had no finding.
pub(crate) struct CleanPathCache {
    known: FxHashSet<Box<[u32]>>,
    /// The total length of `known`.
    words: usize,
    /// The current wave's state at launch, for rewinding it.
    start: Checkpoint,
    path: Path,
    /// `path` holds the current wave's path up to its end, and so may be cached.
    is_whole: bool,
}

impl CleanPathCache {
    pub(crate) fn new() -> Self {
        let (known, start) = Default::default();
        Self { known, words: 0, start, path: Path::new(LONGEST), is_whole: false }
    }

    /// Runs the wave unchecked, and returns how it stopped if its path is known to be clean.
    /// Otherwise rewinds the wave and returns `None`.
    pub(crate) fn run(
        &mut self,
        wave: &mut Wave,
        program: &Program,
        context: &mut ExecContext,
    ) -> Option<Stop> {
        self.start.save(wave, program);
        self.path.clear();
        let stop = wave.run_recording_path(program, context, &mut self.path);
        self.is_whole = matches!(stop, Some(Stop::Ended | Stop::Returned));
        if self.is_whole && self.known.contains(self.path.words()) {
            return stop;
        }
        self.start.restore(wave, program);
        None
    }

    /// Records as clean the path of the wave that [`run`](Self::run) last rewound.
    pub(crate) fn learn(&mut self) {
        if !std::mem::take(&mut self.is_whole) {
            return;
        }
        if self.words > ROOM {
            (self.known, self.words) = Default::default();
        }
        self.words += self.path.words().len();
        self.known.insert(self.path.words().into());
    }
}
