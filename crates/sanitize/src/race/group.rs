//! The accesses of one workgroup, from barrier to barrier.

use quadwave_isa::{AtomicFunction, Class, Coherence, MemoryModel};
use quadwave_wave::{AccessKind, Barrier, MemoryAccess, Space};

use super::caches::{Invalidations, Published};
use super::search::{self, Race, Rivals};
use super::wave::{WaveAccesses, is_ordered};
use crate::access_log::{AccessLog, AccessRange, LDS, Phase, RaceKind};
use crate::event::Event;
use crate::finding::RaceCause;
use crate::omission::Omission;
use crate::report::GroupReport;
use crate::stored::Stored;

/// The most ranges that are kept for a workgroup: between two barriers, and of global memory in
/// all.
const MOST_RANGES: usize = 1 << 21;

#[derive(Default)]
pub(crate) struct GroupAccesses {
    first_wave: u32,
    waves: Vec<WaveAccesses>,
    /// The part of the device that the workgroup spans.
    coherence: Coherence,
    /// The addresses in global memory are guessed.
    is_guessed: bool,
    /// The accesses to global memory before the last barrier.
    earlier: AccessLog,
    /// The stores among them, if the waves have different caches.
    published: Published,
    barriers: u32,
    /// Some wave acquired before the last barrier, which counts for all of them.
    has_acquired: bool,
    /// Every wave has signalled, but none has passed the barrier.
    is_barrier_complete: bool,
    /// At most one for each instruction and cause.
    races: Vec<Race>,
}

impl GroupAccesses {
    pub(crate) fn launch(&mut self, first_wave: u64, waves: usize) {
        self.first_wave = first_wave as u32;
        (self.barriers, self.has_acquired, self.is_barrier_complete) = (0, false, false);
        self.waves.resize_with(waves, WaveAccesses::default);
        self.waves.iter_mut().for_each(WaveAccesses::reset);
    }

    /// Follows an instruction's waits, cache operations and accesses.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        member: usize,
        event: Event,
        lds_size: u32,
        report: &mut GroupReport,
    ) {
        let (instruction, info) = (&event.at.instruction, event.info);
        self.waves[member].in_flight.apply(instruction, &info.waits, info.async_op, event.wave);
        if !event.effects.accesses.is_empty() && event.may_race() {
            self.add(member, event, lds_size, report);
        } else if let Class::Cache(op) = instruction.info().class {
            let (model, wave) = (model(event), &mut self.waves[member]);
            let steps = Invalidations::of(model, op, instruction.cache_policy());
            if wave.has_acquired || self.has_acquired {
                wave.since_acquire.add(steps);
            }
            wave.since_barrier.add(steps);
            if wave.since_barrier.reach(model) >= self.coherence {
                wave.invalidated_after = self.barriers;
            }
        }
    }

    /// Records the accesses of an instruction, which must have made at least one.
    fn add(&mut self, member: usize, event: Event, lds_size: u32, report: &mut GroupReport) {
        let (launch_info, accesses) = (event.launch_info, &event.effects.accesses[..]);
        self.coherence = model(event).workgroup(launch_info.is_wgp_mode);
        self.is_guessed = launch_info.is_guessed;
        let is_shared = self.waves.len() > 1;
        // Guessed addresses can show only what a barrier fails to order, which needs two caches.
        let logs_global = event.analysis.has_global_stores
            && (!self.is_guessed || is_shared && self.coherence > Coherence::ComputeUnit);
        let start_of = |access: &MemoryAccess| match access.space {
            Space::Lds if is_shared && access.address < lds_size.into() => {
                Some(access.address | LDS)
            }
            Space::Global if logs_global => Some(access.address),
            _ => None,
        };
        let first = self.begin(member, event);
        let mut open: Option<AccessRange> = None;
        for access in accesses {
            let Some(start) = start_of(access) else { continue };
            // A load into LDS is also a store.
            let is_write = access.kind == AccessKind::Write;
            let kind = if is_write { first.kind.max(RaceKind::Store) } else { first.kind };
            let is_cached = access.space == Space::Global && !kind.writes();
            let is_compared = kind == RaceKind::Store && launch_info.is_of_driver;
            let range = AccessRange {
                start,
                size: access.size,
                kind,
                stored: if is_compared { Stored::of(event, access) } else { Stored::Unknown },
                ticket: self.waves[member].in_flight.last(access.space),
                sees: if is_cached { first.sees } else { Coherence::System },
                ..first
            };
            if !open.as_mut().is_some_and(|open| open.absorb(&range))
                && let Some(closed) = open.replace(range)
            {
                self.keep(member, closed, report);
            }
        }
        open.into_iter().for_each(|last| self.keep(member, last, report));
        let is_global_store = |access: &MemoryAccess| {
            (access.space, access.kind) == (Space::Global, AccessKind::Write)
        };
        if self.is_guessed && first.wave > 0 && accesses.iter().any(is_global_store) {
            report.omissions.insert(Omission::GuessedAddresses);
        }
        // Only an atomic whose result is seen can tell a wave that another is finished.
        self.waves[member].has_acquired |= first.kind.is_atomic() && !event.info.writes.is_empty();
    }

    /// Applies an instruction's part as a release, and returns its first access.
    fn begin(&mut self, member: usize, event: Event) -> AccessRange {
        let (instruction, access) = (&event.at.instruction, event.effects.accesses[0]);
        let (kind, bypasses) = kind_of(event);
        let wave = &mut self.waves[member];
        if kind.is_atomic() && kind.writes() {
            wave.release(access.address);
            self.earlier.release(|_| true);
            // Compilers begin a compare-and-swap loop with a plain load, whose value the swap
            // validates. The swap itself therefore counts as acquired.
            let function = instruction.info().atomic().map(|atomic| atomic.function);
            wave.has_acquired |= function == Some(AtomicFunction::CompareSwap);
        }
        AccessRange {
            start: access.address,
            size: access.size,
            wave: self.first_wave.wrapping_add(member as u32),
            group: self.first_wave,
            instruction: event.instruction as u32,
            ticket: wave.in_flight.last(access.space),
            kind,
            stored: Stored::Unknown,
            acquired: wave.has_acquired,
            sees: bypasses.max(wave.since_acquire.reach(model(event))),
            released: None,
            phase: if wave.has_signalled { Phase::AfterSignal } else { Phase::Current },
        }
    }

    /// Logs a range, and compares it with the stores that earlier barriers have ordered.
    fn keep(&mut self, member: usize, range: AccessRange, report: &mut GroupReport) {
        let limit = MOST_RANGES / self.waves.len();
        let wave = &mut self.waves[member];
        if !wave.log.push(range, limit) {
            report.omissions.insert(Omission::RaceLimit);
        }
        if self.published.is_empty() || range.place().0 != Space::Global {
            return;
        }
        if range.kind.writes() {
            self.published.overwrite(&range);
        } else if range.kind == RaceKind::Load
            && wave.invalidated_after < self.barriers
            && let Some((store, start)) = self.published.missed_by(&range, wave.invalidated_after)
        {
            let (wave, instruction) = (store.wave, store.instruction);
            let first = AccessRange { wave, instruction, kind: RaceKind::Store, ..range };
            let race =
                Race { first, second: AccessRange { start, ..range }, cause: RaceCause::Stale };
            race.add_to(&mut self.races, report);
        }
    }

    /// A wave has executed a barrier instruction.
    pub(crate) fn arrive(&mut self, member: usize, barrier: Barrier) {
        let wave = &mut self.waves[member];
        wave.has_signalled = matches!(barrier, Barrier::Signal | Barrier::SignalIsFirst);
        if barrier != Barrier::Wait {
            wave.at_signal = Some(wave.in_flight.clone());
        }
    }

    pub(crate) fn complete_barrier(&mut self) {
        self.is_barrier_complete = true;
    }

    /// A wave resumes. A completed barrier takes effect only when a wave that has waited for it
    /// goes on.
    pub(crate) fn resume(&mut self, member: usize, report: &mut GroupReport) {
        if self.is_barrier_complete && !self.waves[member].has_signalled {
            self.is_barrier_complete = false;
            self.search(report);
            self.retire(false, report);
            self.pass_barrier();
        }
    }

    /// Searches the accesses since the last barrier, and puts the workgroup's races and its
    /// accesses to global memory in the report.
    pub(crate) fn finish(&mut self, report: &mut GroupReport) {
        self.search(report);
        self.retire(true, report);
        (report.ranges, self.published) = (self.earlier.take(), Published::default());
        // Guessed addresses that collide with no barrier between them are unlike the real ones. A
        // store may also hit what was loaded only because the guess gave two pointers one buffer.
        let is_global = |race: &Race| race.second.place().0 == Space::Global;
        let is_accident = |race: &Race| is_global(race) && race.cause == RaceCause::Unordered;
        let is_implausible = self.is_guessed && self.races.iter().any(is_accident);
        for race in self.races.drain(..) {
            let passes_data = race.first.kind.writes() && !race.second.kind.writes();
            if !(self.is_guessed && is_global(&race)) || passes_data && !is_implausible {
                report.add(race.finding());
            }
        }
    }

    fn search(&mut self, report: &mut GroupReport) {
        let ranges = || self.waves.iter().flat_map(|wave| wave.log.ranges());
        if self.waves.len() > 1 && ranges().any(|range| range.kind.writes()) {
            let ranges = &mut Vec::from_iter(ranges().copied());
            search::races(ranges, Rivals::Waves(self.coherence), &mut self.races, report);
        }
    }

    /// Removes the accesses that the present barrier orders, and keeps the global ones in `earlier`.
    fn retire(&mut self, is_last: bool, report: &mut GroupReport) {
        let publishes = !is_last && self.waves.len() > 1 && self.coherence > Coherence::ComputeUnit;
        for wave in &mut self.waves {
            let at_signal = wave.at_signal.take();
            wave.log.retain(|range| {
                if !is_last && !is_ordered(range, at_signal.as_ref(), self.coherence) {
                    let is_late = range.phase == Phase::AfterSignal;
                    range.phase = if is_late { Phase::Current } else { Phase::Unfinished };
                    return true;
                }
                if range.place().0 == Space::Global {
                    let acquired = range.acquired || self.has_acquired;
                    let range = AccessRange { acquired, phase: Phase::Current, ..*range };
                    let is_kept = (self.is_guessed || self.earlier.push(range, MOST_RANGES))
                        && (!(publishes && range.kind.writes())
                            || self.published.add(&range, self.barriers));
                    report.omissions.extend((!is_kept).then_some(Omission::RaceLimit));
                }
                false
            });
        }
    }

    /// Shares each wave's acquires with the others.
    fn pass_barrier(&mut self) {
        self.barriers = self.barriers.saturating_add(1);
        let mut all = Invalidations::default();
        for wave in &mut self.waves {
            self.has_acquired |= std::mem::take(&mut wave.has_acquired);
            wave.since_barrier = Invalidations::default();
            all.add(wave.since_acquire);
        }
        self.waves.iter_mut().for_each(|wave| wave.since_acquire = all);
    }
}

fn model(event: Event) -> &'static MemoryModel {
    event.wave.target().chip().memory_model
}

/// The kind of an instruction's first access, and the part of the system whose caches it passes.
fn kind_of(event: Event) -> (RaceKind, Coherence) {
    let (model, policy) = (model(event), event.at.instruction.cache_policy());
    match event.effects.accesses[0].kind {
        AccessKind::Read => match model.widest(|rules| rules.load.is_met_by(policy)) {
            Coherence::ComputeUnit => (RaceKind::Load, Coherence::ComputeUnit),
            wider => (RaceKind::AtomicLoad, wider),
        },
        AccessKind::Write => {
            // Where every store is coherent, an atomic one looks like a plain one.
            let reach = |policy| model.widest(|rules| rules.store.is_met_by(policy));
            let kind =
                if reach(policy) > reach(0) { RaceKind::AtomicStore } else { RaceKind::Store };
            (kind, Coherence::System)
        }
        AccessKind::Atomic => (RaceKind::Atomic, Coherence::System),
    }
}
