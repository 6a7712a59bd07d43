//! Spares the sanitizer the waves that repeat an earlier one.
//!
//! What it finds in a wave follows from the instructions that ran and the lanes that ran them,
//! except where it has to look at a value. A wave that stores nothing can therefore run at full
//! speed first, and needs a second, watched run only if no sound wave has taken its path.

use quadwave_wave::{Checkpoint, ExecContext, Path, Program, Stop, Wave};
use rustc_hash::FxHashSet;

/// The most words of one path.
const LONGEST: usize = 1 << 16;

/// The most words of all paths. Past that, they are forgotten.
const ROOM: usize = 1 << 21;

/// The paths of waves in which there was nothing to find.
pub(crate) struct CleanPathCache {
    known: FxHashSet<Box<[u32]>>,
    words: usize,
    start: Checkpoint,
    path: Path,
    /// `path` is the whole path of the wave that is being watched.
    is_whole: bool,
}

impl CleanPathCache {
    pub(crate) fn new() -> Self {
        let (known, start) = Default::default();
        Self { known, words: 0, start, path: Path::new(LONGEST), is_whole: false }
    }

    /// Runs a wave that takes a known path. Any other is left at its start.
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

    /// Remembers the path of the wave that [`run`](Self::run) left at its start.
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
