//! Holds machine code to the orderings and scopes of the IR's fences and atomics.
//!
//! One lane's events are followed in program order. Each acquire or release is given the earliest
//! time in the recording at which its waits and cache operations are over, and the operations that
//! it orders must not come before that time.

use std::collections::HashSet;

use quadwave_ir::{
    AccessMode, LaneAccess, OrderEvent, OrderedOp, Ordering, SharedAccess, SharedSpace, SyncScope,
};
use quadwave_isa::{CacheRules, CacheStep, Coherence};
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_wave::{AccessKind, LaneMask};

use super::matching::{self, Paired};
use super::recording::{MachineOp, NEVER, OpKind, Recording};
use super::trial::Trial;
use crate::abi::convention::{self, Convention};
use crate::quote::quote;

/// The most lanes that are followed in a trial. Each takes a different path.
const MOST_LANES: usize = 4;

const SPACES: [SharedSpace; 2] = [SharedSpace::Global, SharedSpace::Lds];

/// The last thing that an acquire or a release needs.
#[derive(Clone, Copy)]
enum Need {
    /// A wait that completes this operation.
    Wait(usize),
    Cache(CacheStep),
    /// This operation, which comes earlier in the IR.
    Order(usize),
}

/// A time before which some operations must not issue.
#[derive(Clone, Copy, Default)]
struct Bound<'a> {
    time: usize,
    /// What takes until then, and the event that asks for it.
    cause: Option<(Need, &'a OrderEvent)>,
}

impl<'a> Bound<'a> {
    fn raise(&mut self, time: usize, need: Need, event: &'a OrderEvent) {
        self.join(Self { time, cause: Some((need, event)) });
    }

    fn join(&mut self, other: Self) {
        if other.time > self.time {
            *self = other;
        }
    }
}

/// What the launch decides about the memory model.
struct Setting<'a> {
    trial: &'a Trial<'a>,
    ops: &'a [MachineOp],
    /// The part of the device that a workgroup spans. `None` if it is a single wave.
    workgroup: Option<Coherence>,
    /// For each space and time, the operation before then that finishes last.
    slowest: [Vec<Option<usize>>; 2],
}

/// The constraints that one lane's events so far put on its later operations.
struct Lane<'a> {
    setting: &'a Setting<'a>,
    number: u8,
    /// For each space, the time after the last access.
    accessed: [usize; 2],
    /// For each space, the atomic that read it and finishes last.
    slowest_read: [Option<usize>; 2],
    /// The last atomic or barrier.
    last_sync: Option<usize>,
    /// For each space, the end of the acquires. It bounds every access.
    acquired: [Bound<'a>; 2],
    /// The end of the release fences. It bounds atomic writes and barriers.
    released: Bound<'a>,
    /// The end of the `seq_cst` fences. It bounds atomic loads too.
    sequenced: Bound<'a>,
    /// The end of the volatile accesses to global memory. It bounds the next one.
    volatile: Bound<'a>,
}

fn is_constraint(event: &OrderEvent) -> bool {
    !matches!(&event.op, OrderedOp::Access(own) if !own.ordering.is_atomic && !own.is_volatile)
}

pub(super) fn has_constraints(trial: &Trial) -> bool {
    let log = &trial.outcome.order_log;
    log.is_truncated || log.events.iter().any(is_constraint)
}

pub(super) fn check(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    let (events, ops) = (&trial.outcome.order_log.events[..], &recording.ops[..]);
    let slowest = SPACES.map(|space| slowest(ops, space));
    let setting = Setting { trial, ops, workgroup: workgroup(trial), slowest };
    let mut paths = HashSet::new();
    let is_new = |lane: &usize| {
        let constraints = events.iter().filter(|event| is_constraint(event));
        let path = Vec::from_iter(constraints.map(|event| event.lanes >> lane & 1 != 0));
        path.contains(&true) && paths.insert(path)
    };
    // The first lane's addresses are often right by accident, as its IDs are zero.
    let last = events
        .iter()
        .rfind(|event| is_constraint(event))
        .and_then(|event| event.lanes.checked_ilog2());
    let firsts = LaneMask::first(trial.launch.lanes).lanes().filter(is_new).take(MOST_LANES);
    let mut lanes = firsts.chain(last.map(|lane| lane as usize));
    setting.missing_barrier(events).or_else(|| {
        lanes.find_map(|lane| {
            Lane::new(&setting, lane as u8).follow(events).err().map(|boxed| *boxed)
        })
    })
}

fn workgroup(trial: &Trial) -> Option<Coherence> {
    let (function, stated) = (trial.layout.function, trial.abi().is_wgp_mode);
    let asked = convention::feature(function, "cumode").map(|is_cu_mode| !is_cu_mode);
    // PAL's metadata may merge several shaders, so only a kernel's own word comes first.
    let is_kernel = trial.layout.convention == Convention::Kernel;
    let is_wgp_mode = if is_kernel { stated.or(asked) } else { asked.or(stated) };
    let is_graphics = ["ps", "vs", "gs", "hs", "es", "ls"]
        .iter()
        .any(|stage| function.convention.strip_prefix("amdgpu_") == Some(stage));
    // LLVM takes a graphics shader's workgroup to be one wave, unless an attribute says otherwise.
    let most = match function.required_group_size {
        Some(size) => size.iter().fold(1usize, |all, &axis| all.saturating_mul(axis as usize)),
        None if is_graphics && !function.attributes.contains_key("amdgpu-flat-work-group-size") => {
            1
        }
        None => *convention::flat_group_sizes(function).end(),
    };
    let model = trial.chip().memory_model;
    (most > trial.launch.lanes).then(|| model.workgroup(is_wgp_mode.unwrap_or(true)))
}

fn slowest(ops: &[MachineOp], space: SharedSpace) -> Vec<Option<usize>> {
    let is_in_space = |op: &MachineOp| match &op.kind {
        OpKind::CallersStores => space == SharedSpace::Global,
        // Compilers use scalar loads only for memory that does not change.
        _ => op
            .accesses()
            .iter()
            .take(1)
            .any(|own| own.lane.is_some() && matching::space_of(own) == space),
    };
    let mut all = vec![None];
    for (index, op) in ops.iter().enumerate() {
        let before: Option<usize> = all[index];
        let is_slower = is_in_space(op) && before.is_none_or(|before| op.done >= ops[before].done);
        all.push(if is_slower { Some(index) } else { before });
    }
    all
}

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

impl<'a> Setting<'a> {
    /// The part of the system that an ordering spans. `None` if it is just the wave.
    fn coherence(&self, ordering: Ordering, space: Option<SharedSpace>) -> Option<Coherence> {
        match ordering.scope {
            SyncScope::Wavefront => None,
            _ if !ordering.is_atomic => None,
            _ if space == Some(SharedSpace::Lds) => self.workgroup,
            SyncScope::Workgroup => self.workgroup,
            SyncScope::Agent => Some(Coherence::Agent),
            SyncScope::System => Some(Coherence::System),
        }
    }

    /// The spaces in which an ordering needs waits. LDS keeps its own accesses in order, so it
    /// needs them only against global memory. `space` is that of an atomic.
    fn spaces(&self, ordering: Ordering, space: Option<SharedSpace>) -> Vec<SharedSpace> {
        let only =
            if space.is_some() { space.filter(|_| ordering.is_one_space) } else { ordering.only };
        let is_ordered = |space: &SharedSpace| {
            only.is_none_or(|only| only == *space)
                && (*space == SharedSpace::Global
                    || !ordering.is_one_space && self.workgroup.is_some())
        };
        SPACES.into_iter().filter(is_ordered).collect()
    }

    fn rules(&self, coherence: Coherence) -> Option<&'static CacheRules> {
        self.trial.chip().memory_model.rules(coherence)
    }

    /// Raises `bound` past the cache operations that do `steps`, from `start` on. With `waits` they
    /// must finish too.
    fn add_steps(
        &self,
        bound: &mut Bound<'a>,
        steps: &[CacheStep],
        (mut start, waits): (usize, bool),
        event: &'a OrderEvent,
    ) {
        for &step in steps {
            let does_step = |&index: &usize| {
                let op = &self.ops[index];
                let policy = || self.trial.instruction(op.instruction).cache_policy();
                matches!(op.kind, OpKind::Cache(cache) if step.is_done_by(cache, policy()))
            };
            let Some(found) = (start..self.ops.len()).find(does_step) else {
                return bound.raise(NEVER, Need::Cache(step), event);
            };
            start = found + 1;
            bound.raise(start, Need::Cache(step), event);
            if waits {
                bound.raise(self.ops[found].done, Need::Wait(found), event);
            }
        }
    }

    fn missing_barrier(&self, events: &[OrderEvent]) -> Option<Diagnostic> {
        self.workgroup?;
        let signals = self.ops.iter().filter(|op| matches!(op.kind, OpKind::BarrierSignal)).count();
        let waits = self.ops.iter().filter(|op| matches!(op.kind, OpKind::BarrierWait)).count();
        let nth = |is_kind: fn(&OrderedOp) -> bool, count| {
            events.iter().filter(|event| is_kind(&event.op)).nth(count)
        };
        let event = nth(|op| matches!(op, OrderedOp::BarrierSignal), signals)
            .or_else(|| nth(|op| matches!(op, OrderedOp::BarrierWait), waits))?;
        Some(*self.breach(None, event, "the machine code runs fewer barriers than the IR".into()))
    }

    /// A breach at a machine operation, or else at the event whose demand is not met.
    fn breach(&self, op: Option<usize>, event: &OrderEvent, message: String) -> Box<Diagnostic> {
        let (trial, source) = (self.trial, self.trial.file.locate(event.span.clone()));
        let mut notes = vec![format!("the IR asks for this with {}", quote(&source))];
        if self.workgroup == Some(Coherence::WorkgroupProcessor) {
            notes.push(
                "the code runs in WGP mode, as neither a descriptor nor `+cumode` says otherwise"
                    .into(),
            );
        }
        let place = op.map_or(source, |op| trial.workload.locate(self.ops[op].instruction));
        Diagnostic::new(DiagnosticKind::MemoryModel, message).at(place).with_notes(notes).into()
    }

    /// Fails if the operation `op`, or the end of the code if there is none, comes before `bound`.
    fn require(&self, bound: Bound, op: Option<usize>) -> Checked {
        let Some((need, event)) = bound.cause.filter(|_| op.unwrap_or(self.ops.len()) < bound.time)
        else {
            return Ok(());
        };
        let quote = |op: usize| match self.ops[op].kind {
            OpKind::CallersStores => "the caller's stores".into(),
            _ => self.trial.quote(self.ops[op].instruction),
        };
        let subject = if op.is_some() { "this instruction runs" } else { "the code ends" };
        Err(self.breach(
            op,
            event,
            match need {
                Need::Wait(earlier) => {
                    format!("{subject} before a wait has completed {}", quote(earlier))
                }
                Need::Cache(step) => {
                    format!("{subject} with no `{}` in the right place before it", step.text)
                }
                Need::Order(earlier) => format!("{subject} before {}", quote(earlier)),
            },
        ))
    }
}

impl<'a> Lane<'a> {
    fn new(setting: &'a Setting<'a>, number: u8) -> Self {
        let callers =
            matches!(setting.ops.first(), Some(MachineOp { kind: OpKind::CallersStores, .. }));
        let (acquired, released, sequenced, volatile) = Default::default();
        let (accessed, slowest_read) = ([callers.into(), 0], [None; 2]);
        Self {
            setting,
            number,
            accessed,
            slowest_read,
            last_sync: None,
            acquired,
            released,
            sequenced,
            volatile,
        }
    }

    fn follow(&mut self, events: &'a [OrderEvent]) -> Checked {
        let (setting, lane) = (self.setting, self.number);
        let paired = matching::pair(events, setting.ops, lane);
        for (event, paired) in
            events.iter().zip(paired).filter(|(own, _)| own.lanes >> lane & 1 != 0)
        {
            match (&event.op, paired) {
                (OrderedOp::Access(access), _) => self.access(event, access, paired)?,
                (OrderedOp::Fence(ordering), _) => self.fence(event, *ordering),
                (OrderedOp::BarrierSignal, Some(Paired { first, .. })) => {
                    setting.require(self.released, Some(first))?;
                }
                (OrderedOp::BarrierWait, Some(Paired { first, .. })) => {
                    self.last_sync = self.last_sync.max(Some(first));
                }
                (OrderedOp::BarrierSignal | OrderedOp::BarrierWait, None) => {}
            }
        }
        let [global, lds] = self.acquired;
        // The caller may go on with another volatile access.
        let volatile = setting.trial.layout.convention.is_called().then_some(self.volatile);
        let mut bounds = [self.released, global, lds].into_iter().chain(volatile);
        bounds.try_for_each(|bound| setting.require(bound, None))
    }

    fn fence(&mut self, event: &'a OrderEvent, ordering: Ordering) {
        if ordering.releases {
            let end = self.release(event, ordering, None, true);
            self.released.join(end);
            if ordering.is_sequential {
                self.sequenced.join(end);
            }
        }
        if ordering.acquires {
            self.acquire(event, ordering, None, self.slowest_read);
        }
    }

    /// The time at which a release has completed the accesses so far.
    fn release(
        &self,
        event: &'a OrderEvent,
        ordering: Ordering,
        own_space: Option<SharedSpace>,
        writes_back: bool,
    ) -> Bound<'a> {
        let (setting, mut end) = (self.setting, Bound::default());
        let Some(coherence) = setting.coherence(ordering, own_space) else { return end };
        let (rules, model) = (setting.rules(coherence), setting.trial.chip().memory_model);
        for space in setting.spaces(ordering, own_space) {
            let (start, is_global) = (self.accessed[space as usize], space == SharedSpace::Global);
            let waits = !is_global || rules.is_some() || model.release_always_waits;
            match setting.slowest[space as usize][start] {
                Some(op) if waits => end.raise(setting.ops[op].done, Need::Wait(op), event),
                Some(_) => end.raise(start, Need::Order(start - 1), event),
                None => {}
            }
            if let Some(rules) = rules.filter(|_| is_global && writes_back) {
                setting.add_steps(&mut end, rules.release, (start, true), event);
            }
        }
        end
    }

    /// Bounds later accesses by an acquire that follows `reads`, an atomic for each space.
    fn acquire(
        &mut self,
        event: &'a OrderEvent,
        ordering: Ordering,
        own_space: Option<SharedSpace>,
        reads: [Option<usize>; 2],
    ) {
        let (setting, mut end) = (self.setting, Bound::default());
        let Some(coherence) = setting.coherence(ordering, own_space) else { return };
        let (rules, spaces) = (setting.rules(coherence), setting.spaces(ordering, own_space));
        self.last_sync.into_iter().for_each(|op| end.raise(op + 1, Need::Order(op), event));
        for &space in &spaces {
            let waits = space == SharedSpace::Lds || rules.is_some();
            if let Some(op) = reads[space as usize].filter(|_| waits) {
                end.raise(setting.ops[op].done, Need::Wait(op), event);
            }
        }
        for space in spaces {
            let mut end = end;
            if let Some(rules) = rules.filter(|_| space == SharedSpace::Global) {
                let start = end.time;
                setting.add_steps(&mut end, rules.acquire, (start, false), event);
            }
            self.acquired[space as usize].join(end);
        }
    }

    fn access(
        &mut self,
        event: &'a OrderEvent,
        access: &SharedAccess,
        paired: Option<Paired>,
    ) -> Checked {
        let Some(place) = matching::places(access, self.number).next() else { return Ok(()) };
        let (setting, space, ordering) = (self.setting, place.space as usize, access.ordering);
        let is_volatile = access.is_volatile && place.space == SharedSpace::Global;
        let is_atomic = setting.coherence(ordering, Some(place.space)).is_some();
        let mut bound = self.acquired[space];
        if !is_atomic && !is_volatile {
            if let Some(Paired { first, last }) = paired {
                setting.require(bound, Some(first))?;
                self.accessed[space] = self.accessed[space].max(last + 1);
            }
            return Ok(());
        }
        let is_load = access.mode == AccessMode::Load;
        if is_atomic {
            bound.join(if is_load { self.sequenced } else { self.released });
        }
        // A `seq_cst` load counts as a release too, so that it follows earlier `seq_cst` stores.
        if ordering.releases {
            bound.join(self.release(event, ordering, Some(place.space), !is_load));
        }
        // LLVM lowers a volatile atomic as it does any other.
        let is_volatile = is_volatile && !ordering.is_atomic;
        if is_volatile {
            bound.join(self.volatile);
        }
        let Some(op) = self.implementation(event, access, place, paired, bound)? else {
            return Ok(());
        };
        self.accessed[space] = self.accessed[space].max(op + 1);
        if is_volatile {
            self.volatile.raise(setting.ops[op].done, Need::Wait(op), event);
            return Ok(());
        }
        self.last_sync = self.last_sync.max(Some(op));
        if access.mode != AccessMode::Store {
            let slowest = &mut self.slowest_read[space];
            *slowest = slowest.iter().copied().chain([op]).max_by_key(|&op| setting.ops[op].done);
            if ordering.acquires {
                let reads = SPACES.map(|own| (own == place.space).then_some(op));
                self.acquire(event, ordering, Some(place.space), reads);
            }
        }
        Ok(())
    }

    /// The first operation that may implement an atomic or volatile access, and that meets `bound`
    /// and has the right cache policy. `None` if no operation touches the access's variable.
    fn implementation(
        &self,
        event: &OrderEvent,
        access: &SharedAccess,
        place: &LaneAccess,
        paired: Option<Paired>,
        bound: Bound,
    ) -> Checked<Option<usize>> {
        let setting = self.setting;
        let range = match paired.filter(|_| place.address.is_some()) {
            Some(Paired { first, .. }) => first..first + 1,
            None => 0..setting.ops.len(),
        };
        let of_kind = |kind| {
            range
                .clone()
                .filter(move |&op| matching::overlap(&setting.ops[op], place) == Some(kind))
        };
        // An update that changes nothing may become a load, and a load or store may become an update.
        let kinds = match access.mode {
            AccessMode::Load => [AccessKind::Read, AccessKind::Atomic],
            AccessMode::Store => [AccessKind::Write, AccessKind::Atomic],
            AccessMode::Update => [AccessKind::Atomic, AccessKind::Read],
        };
        if access.mode == AccessMode::Update
            && paired.is_some()
            && place.address.is_some()
            && of_kind(AccessKind::Write).next().is_some()
        {
            let message = "this instruction is not atomic".into();
            return Err(setting.breach(Some(range.start), event, message));
        }
        let mut refusal = None;
        for kind in kinds {
            for op in of_kind(kind) {
                let policy = || self.require_policy(event, access, place, op, kind);
                match setting.require(bound, Some(op)).and_then(|()| policy()) {
                    Ok(()) => return Ok(Some(op)),
                    Err(breach) => refusal = Some(breach),
                }
            }
        }
        match refusal {
            Some(breach) => Err(breach),
            None if place.address.is_none() => Ok(None),
            None => Err(setting.breach(
                None,
                event,
                "the machine code leaves out an atomic or volatile access".into(),
            )),
        }
    }

    fn require_policy(
        &self,
        event: &OrderEvent,
        access: &SharedAccess,
        place: &LaneAccess,
        op: usize,
        kind: AccessKind,
    ) -> Checked {
        let (setting, ordering) = (self.setting, access.ordering);
        let coherence = match place.space {
            SharedSpace::Lds => None,
            SharedSpace::Global if ordering.is_atomic => setting.coherence(ordering, None),
            SharedSpace::Global => Some(Coherence::System),
        };
        let Some(rules) = coherence.and_then(|coherence| setting.rules(coherence)) else {
            return Ok(());
        };
        let needed = if kind == AccessKind::Read { rules.load } else { rules.store };
        if needed.is_met_by(setting.trial.instruction(setting.ops[op].instruction).cache_policy()) {
            return Ok(());
        }
        let message = format!("this access lacks `{}`, so a cache may hold it up", needed.text);
        Err(setting.breach(Some(op), event, message))
    }
}
