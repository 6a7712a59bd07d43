//! Observing chosen waves of a launch.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

use crate::job::shader::Stage;
use crate::quad::Quad;

/// An observer that follows one group of waves at a time, and is then reused for another. A pixel
/// wave is a group of one. A *member* is a wave's index in its group.
pub trait Watcher: Observer + Send {
    /// The result of watching one group.
    type Report: Send + 'static;

    /// Announces a wave in its launch state. Every member is announced, in order, before any runs.
    fn launched(&mut self, start: &WaveStart, wave: &Wave);

    /// The current member starts or resumes in `program`: at its launch, after a barrier or after
    /// a jump. [`run`](Self::run) follows.
    fn entered(&mut self, _program: &Arc<Program>) {}

    /// Runs a wave with this watcher as its observer. Override it to get a monomorphised loop,
    /// which is faster, or to leave some instructions unobserved.
    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop
    where
        Self: Sized,
    {
        wave.run_observed(program, context, self as &mut dyn Observer)
    }

    /// The instructions that follow are this member's.
    fn switched(&mut self, _member: usize) {}

    /// Every member that has not ended has signalled the barrier.
    fn barrier(&mut self) {}

    /// A member ended, or stopped the launch.
    fn finished(&mut self, _member: usize, _wave: &Wave, _stop: &Stop) {}

    /// Called when every member has ended, or one has stopped the launch.
    fn report(&mut self) -> Option<Self::Report>;
}

/// Runs a wave under an observer for as long as `wants_more` holds, which is asked every few
/// thousand instructions. `None` means that the wave has not stopped, and can run on unobserved.
pub fn observe_while<O: Observer>(
    observer: &mut O,
    wants_more: impl Fn(&mut O) -> bool,
    wave: &mut Wave,
    program: &Program,
    context: &mut ExecContext,
) -> Option<Stop> {
    const INTERVAL: u64 = 4096;
    let fuel = wave.fuel();
    while wants_more(observer) {
        wave.set_fuel(fuel.min(wave.executed() + INTERVAL));
        let stop = wave.run_observed(program, context, observer);
        wave.set_fuel(fuel);
        if !matches!(stop, Stop::OutOfFuel) || wave.executed() >= fuel {
            return Some(stop);
        }
    }
    None
}

/// How a wave was launched.
#[derive(Clone, Copy)]
pub struct WaveStart<'a> {
    /// Its number in launch order, counted over all stages.
    pub number: u64,
    /// Its shader stage.
    pub stage: Stage,
    /// The program that it starts in.
    pub program: &'a Arc<Program>,
    /// Its index in its group.
    pub member: usize,
    /// Its workgroup or NGG group.
    pub group: Option<Workgroup>,
    /// The initial EXEC mask.
    pub coverage: u64,
    /// The quads of a pixel wave. Lanes past them are empty.
    pub quads: &'a [Quad],
    /// The registers and LDS that the launch initialised.
    pub preset: &'a Preset,
}

impl WaveStart<'_> {
    /// The pixel that a lane shades.
    pub fn pixel(&self, lane: usize) -> Option<(u32, u32)> {
        self.quads.get(lane / 4).map(|quad| quad.pixel(lane % 4))
    }
}

/// One workgroup of a dispatch, or one NGG group of a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workgroup {
    /// Its ID in the grid. An NGG group has its number within the draw in x.
    pub id: [u32; 3],
    /// How many waves it has.
    pub waves: usize,
}

/// The registers and LDS that hold a value at launch, besides EXEC and MODE.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preset {
    /// A bit for each [slot](quadwave_isa::slot) of the scalar register file.
    pub sgprs: u128,
    /// VGPR numbers, each with the lanes that are set.
    pub vgprs: Vec<(u8, u64)>,
    /// Ranges of LDS, in bytes.
    pub lds: Vec<Range<u32>>,
}

/// The waves to watch. The rest run at full speed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Every wave.
    All,
    /// The waves with these numbers, and the rest of their workgroups.
    Waves(Range<u64>),
    /// The waves with these numbers, in rising order, and the rest of their workgroups.
    Listed(Vec<u64>),
    /// The waves with a lane for this pixel, be it covered or a helper.
    Pixel(u32, u32),
}

impl Selection {
    pub(crate) fn includes(&self, group: Range<u64>, quads: &[Quad]) -> bool {
        match *self {
            Self::All => true,
            Self::Waves(ref waves) => waves.start.max(group.start) < waves.end.min(group.end),
            Self::Listed(ref waves) => waves
                .get(waves.partition_point(|&wave| wave < group.start))
                .is_some_and(|wave| group.contains(wave)),
            Self::Pixel(x, y) => quads.iter().any(|quad| quad.lane_at((x, y)).is_some()),
        }
    }
}

/// A request to watch some waves of a run.
pub struct Watch<'a> {
    pub(crate) watchers: Watchers<'a>,
    pub(crate) collect: Collector<'a>,
}

impl<'a> Watch<'a> {
    /// Each thread gets its watchers from `make`. `collect` receives their reports in launch
    /// order while the launch runs, up to that of the first group to stop. `collect` blocks
    /// the other threads, so it must not wait for work of its own on the same pool.
    pub fn new<W: Watcher + 'a>(
        selection: Selection,
        make: impl Fn() -> W + Sync + 'a,
        mut collect: impl FnMut(W::Report) + Send + 'a,
    ) -> Self {
        Self {
            watchers: Watchers { selection, make: Box::new(move || Box::new(Erased(make()))) },
            collect: Box::new(move |report| {
                collect(*report.downcast().expect("reports come from the watchers of `make`"));
            }),
        }
    }
}

/// The part of a [`Watch`] that threads share.
pub(crate) struct Watchers<'a> {
    pub selection: Selection,
    pub make: Box<dyn Fn() -> Box<dyn AnyWatcher + 'a> + Sync + 'a>,
}

/// A [`Watcher::Report`] of any type.
pub(crate) type Report = Box<dyn Any + Send>;

pub(crate) type Collector<'a> = Box<dyn FnMut(Report) + Send + 'a>;

/// A [`Watcher`] without its report's type, so that the schedulers are compiled once.
pub(crate) trait AnyWatcher: Send {
    fn run(&mut self, wave: &mut Wave, program: &Arc<Program>, context: &mut ExecContext) -> Stop;
    fn launched(&mut self, start: &WaveStart, wave: &Wave);
    fn switched(&mut self, member: usize);
    fn barrier(&mut self);
    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop);
    fn report(&mut self) -> Option<Report>;
}

struct Erased<W>(W);

impl<W: Watcher> AnyWatcher for Erased<W> {
    fn run(&mut self, wave: &mut Wave, program: &Arc<Program>, context: &mut ExecContext) -> Stop {
        self.0.entered(program);
        self.0.run(wave, program, context)
    }

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        self.0.launched(start, wave);
    }

    fn switched(&mut self, member: usize) {
        self.0.switched(member);
    }

    fn barrier(&mut self) {
        self.0.barrier();
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        self.0.finished(member, wave, stop);
    }

    fn report(&mut self) -> Option<Report> {
        self.0.report().map(|report| Box::new(report) as Report)
    }
}
