//! A fast path that skips the checks for a wave that repeats an earlier wave's path.
//!
//! A wave's findings follow from the instructions that ran and their EXEC masks, unless a check had
//! to look at a value. A wave that stores nothing can therefore run at full speed first. It is
//! rewound and run under the sanitizer only if no wave without findings has taken the same path.

use quadwave_wave::{Checkpoint, ExecContext, Path, Stop, Wave};
use rustc_hash::FxHashSet;

use crate::programs::LaunchProgram;

/// The most 32-bit words in the encoding of one path.
const LONGEST: usize = 1 << 16;

/// The most words of all paths together. When they are exceeded, the cache is emptied.
const ROOM: usize = 1 << 21;

/// How far the current wave has got.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It is running unchecked.
    Recording,
    /// It has ended unchecked, along a path that is known to be clean.
    Clean,
    /// It was rewound after it ended, so `route` is whole and may be cached.
    Unknown,
    /// It was rewound before it ended.
    Abandoned,
}

/// The paths of waves that had no finding.
pub(crate) struct CleanPathCache<'a> {
    /// The program in which the waves are launched.
    launched: &'a LaunchProgram,
    known: FxHashSet<Box<[u32]>>,
    /// The total length of `known`.
    words: usize,
    /// The current wave's state at launch, for rewinding it.
    start: Checkpoint,
    /// The current wave's path in the program that it is in.
    path: Path,
    /// For each program that it has run: the program's first instruction, and the path's length and
    /// words.
    route: Vec<u32>,
    state: State,
}

impl<'a> CleanPathCache<'a> {
    pub(crate) fn new(launched: &'a LaunchProgram) -> Self {
        let ((known, start, route), path) = (Default::default(), Path::new(LONGEST));
        Self { launched, known, words: 0, start, path, route, state: State::Abandoned }
    }

    /// Begins with a wave that has not started running.
    pub(crate) fn launch(&mut self, wave: &Wave) {
        self.start.save(wave, self.launched.program());
        self.route.clear();
        self.state = State::Recording;
    }

    /// Runs the wave unchecked in `program`, unless it was rewound, and returns how it stopped.
    /// `None` means that it must run on under the sanitizer.
    pub(crate) fn run(
        &mut self,
        wave: &mut Wave,
        program: &LaunchProgram,
        context: &mut ExecContext,
    ) -> Option<Stop> {
        if self.state != State::Recording {
            return None;
        }
        let stop = self.record(wave, program, context);
        self.state = match stop {
            Some(Stop::LeftProgram(_)) => return stop,
            Some(Stop::Ended | Stop::Returned) if self.known.contains(&self.route[..]) => {
                self.state = State::Clean;
                return stop;
            }
            Some(Stop::Ended | Stop::Returned) => State::Unknown,
            _ => State::Abandoned,
        };
        let launched = self.launched.program();
        self.start.restore(wave, launched);
        // In any other program, the linker must take the wave back to its entry.
        (!std::ptr::eq(program, self.launched))
            .then(|| Stop::LeftProgram(launched.address_of(launched.entry())))
    }

    /// Adds a run in one program to the route. `None` if that cannot be undone, or is too long.
    fn record(
        &mut self,
        wave: &mut Wave,
        program: &LaunchProgram,
        context: &mut ExecContext,
    ) -> Option<Stop> {
        if !program.analysis().is_repeatable || self.route.len() > LONGEST {
            return None;
        }
        self.start.extend(wave, program.program());
        self.path.clear();
        let stop = wave.run_recording_path(program.program(), context, &mut self.path)?;
        self.route.extend([program.first as u32, self.path.words().len() as u32]);
        self.route.extend(self.path.words());
        Some(stop)
    }

    /// Whether the current wave has ended along a path that is known to be clean.
    pub(crate) fn is_clean(&self) -> bool {
        self.state == State::Clean
    }

    /// Records that the current wave's path is clean.
    pub(crate) fn learn(&mut self) {
        if self.state != State::Unknown {
            return;
        }
        if self.words > ROOM {
            (self.known, self.words) = Default::default();
        }
        self.words += self.route.len();
        self.known.insert(self.route[..].into());
    }
}
