//! The accesses of one workgroup, from barrier to barrier.

use quadwave_isa::{AtomicFunction, Body};
use quadwave_wave::{AccessKind, Barrier, Space};

use super::search;
use crate::access_log::{AccessLog, AccessRange, LDS, RaceKind};
use crate::event::Event;
use crate::omission::Omission;
use crate::report::GroupReport;

/// The most ranges that are kept for a workgroup: between two barriers, and of global memory in
/// all.
const MOST_RANGES: usize = 1 << 21;

/// One wave's accesses since the last barrier.
#[derive(Default)]
struct WaveAccesses {
    log: AccessLog,
    /// The wave has run an atomic that may be an acquire.
    has_acquired: bool,
    /// The wave has signalled a split barrier, and not yet waited for it.
    has_signalled: bool,
}

#[derive(Default)]
pub(crate) struct GroupAccesses {
    first_wave: u32,
    waves: Vec<WaveAccesses>,
    /// The accesses to global memory before the last barrier.
    earlier: AccessLog,
    /// Some wave acquired before the last barrier, which counts for all of them.
    has_acquired: bool,
    /// Every wave has signalled, but none has passed the barrier.
    is_barrier_complete: bool,
}

impl GroupAccesses {
    pub(crate) fn launch(&mut self, first_wave: u64, waves: usize) {
        self.first_wave = first_wave as u32;
        (self.has_acquired, self.is_barrier_complete) = (false, false);
        self.waves.resize_with(waves, WaveAccesses::default);
        self.waves.iter_mut().for_each(|wave| wave.has_signalled = false);
    }

    /// Records the accesses of an instruction, which must have made at least one.
    pub(crate) fn add(
        &mut self,
        member: usize,
        event: Event,
        lds_size: u32,
        report: &mut GroupReport,
    ) {
        let (analysis, accesses) = (event.analysis, &event.effects.accesses[..]);
        let (kind, number) = (kind_of(event), self.first_wave.wrapping_add(member as u32));
        let (limit, shares_lds) = (MOST_RANGES / self.waves.len(), self.waves.len() > 1);
        let wave = &mut self.waves[member];
        if kind == RaceKind::Atomic {
            wave.log.release();
            self.earlier.release();
        }
        // Compilers begin a compare-and-swap loop with a plain load, whose value the swap
        // validates. The swap itself therefore counts as acquired.
        let is_compare_swap = || {
            event
                .at
                .instruction
                .info()
                .atomic()
                .is_some_and(|atomic| atomic.function == AtomicFunction::CompareSwap)
        };
        wave.has_acquired |= kind == RaceKind::Atomic && is_compare_swap();
        let (acquired, is_after_signal) = (wave.has_acquired, wave.has_signalled);
        let mut keep = |range: Option<AccessRange>| {
            if range.is_some_and(|range| !wave.log.push(range, limit)) {
                report.omissions.insert(Omission::RaceLimit);
            }
        };
        let (mut open, mut skips_store): (Option<AccessRange>, _) = (None, false);
        for access in accesses {
            let start = match access.space {
                Space::Lds if shares_lds && access.address < lds_size.into() => {
                    access.address | LDS
                }
                Space::Global if event.launch_info.is_guessed => {
                    skips_store |= access.kind == AccessKind::Write;
                    continue;
                }
                Space::Global if analysis.has_global_stores => access.address,
                _ => continue,
            };
            let range = AccessRange {
                start,
                wave: number,
                instruction: event.instruction as u32,
                size: access.size,
                group: self.first_wave,
                // A load into LDS is also a store.
                kind: if access.kind == AccessKind::Write {
                    kind.max(RaceKind::Store)
                } else {
                    kind
                },
                acquired,
                released: false,
                is_after_signal,
            };
            if !open.as_mut().is_some_and(|open| open.absorb(&range)) {
                keep(open.replace(range));
            }
        }
        keep(open);
        if skips_store && number > 0 {
            report.omissions.insert(Omission::GuessedAddresses);
        }
        // Only an atomic whose result is seen can tell a wave that another is finished.
        wave.has_acquired |= matches!(kind, RaceKind::Atomic | RaceKind::AtomicLoad)
            && !event.info.writes.is_empty();
    }

    /// A wave has executed a barrier instruction.
    pub(crate) fn arrive(&mut self, member: usize, barrier: Barrier) {
        self.waves[member].has_signalled =
            matches!(barrier, Barrier::Signal | Barrier::SignalIsFirst);
    }

    pub(crate) fn complete_barrier(&mut self) {
        self.is_barrier_complete = true;
    }

    /// A wave resumes. A completed barrier takes effect only when a wave that has waited for it
    /// goes on.
    pub(crate) fn resume(&mut self, member: usize, report: &mut GroupReport) {
        if self.is_barrier_complete && !self.waves[member].has_signalled {
            self.is_barrier_complete = false;
            self.search(false, report);
        }
    }

    /// Searches the accesses since the last barrier, and puts all those to global memory in the
    /// report.
    pub(crate) fn finish(&mut self, report: &mut GroupReport) {
        self.search(true, report);
        report.ranges = self.earlier.take();
    }

    /// Searches the accesses since the last barrier for races. Then retires those that the present
    /// barrier orders, keeping the global ones in `earlier`.
    fn search(&mut self, is_last: bool, report: &mut GroupReport) {
        let ranges = || self.waves.iter().flat_map(|wave| wave.log.ranges());
        if self.waves.len() > 1 && ranges().any(|range| range.kind.writes()) {
            search::races(&mut Vec::from_iter(ranges().copied()), |range| range.wave, report);
        }
        for wave in &mut self.waves {
            wave.log.retain(|range| {
                if std::mem::take(&mut range.is_after_signal) && !is_last {
                    return true;
                }
                let range = AccessRange { acquired: range.acquired || self.has_acquired, ..*range };
                if range.place().0 == Space::Global && !self.earlier.push(range, MOST_RANGES) {
                    report.omissions.insert(Omission::RaceLimit);
                }
                false
            });
        }
        for wave in &mut self.waves {
            self.has_acquired |= std::mem::take(&mut wave.has_acquired);
        }
    }
}

/// The kind of an instruction's first access.
fn kind_of(event: Event) -> RaceKind {
    const GLC: u8 = 1;
    const SCOPE: u8 = 3 << 3;
    let cache_policy = match &event.at.instruction.body {
        Body::Buffer(access) => access.cache_policy,
        Body::Flat(access) => access.cache_policy,
        Body::Image(access) => access.cache_policy,
        Body::ScalarMemory(access) => access.cache_policy,
        _ => 0,
    };
    // Before gfx12, an atomic store looks like a plain one.
    let has_scopes = event.wave.target().chip().has_cache_scopes;
    let is_coherent = cache_policy & if has_scopes { SCOPE } else { GLC } != 0;
    match event.effects.accesses[0].kind {
        AccessKind::Read if is_coherent => RaceKind::AtomicLoad,
        AccessKind::Read => RaceKind::Load,
        AccessKind::Write if !(is_coherent && has_scopes) => RaceKind::Store,
        AccessKind::Write | AccessKind::Atomic => RaceKind::Atomic,
    }
}
