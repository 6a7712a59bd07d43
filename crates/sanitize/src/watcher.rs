//! Follows the waves of a group, and decides with hindsight which suspicions are findings.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_isa::Body;
use quadwave_pipeline::{Quad, Watcher, WaveStart};
use quadwave_trace::{Masks, Moment};
use quadwave_wave::{
    AccessKind, Effects, LaneMask, Located, Observer, Program, Space, Stop, Surroundings, Wave,
};

use crate::exports::ExportLog;
use crate::familiar::Familiar;
use crate::race::{self, Actor, Log, Run};
use crate::rule::Flow;
use crate::shadow::{Event, LdsShadow, Shadow, Suspicion};
use crate::stretch::Stretch;
use crate::waits::Waits;
use crate::{Finding, Plan, Problem, Usage};

/// What one group did wrong, and which memory it touched.
pub struct GroupReport {
    /// At most one with each key for each wave.
    pub findings: Vec<Finding>,
    pub(crate) runs: Vec<Run>,
}

/// When covered lanes are discarded. It is followed only where a shader stores.
#[derive(Default)]
struct Discards {
    masks: Masks,
    /// Each lane that is discarded, and by what.
    losses: Vec<(usize, Moment)>,
    /// Each instruction that stored, with the last step at which each lane did.
    stores: Vec<(usize, [Option<usize>; 64])>,
}

struct Member {
    number: u64,
    shadow: Shadow,
    waits: Waits,
    exports: ExportLog,
    discards: Option<Discards>,
}

/// Watches one group at a time.
pub struct Sanitizer<'a> {
    plan: &'a Plan<'a>,
    /// For each instruction, the first wave that executed it.
    first_waves: &'a [AtomicU64],
    members: Vec<Member>,
    current: usize,
    /// The one that the current wave is leaping.
    stretch: Option<&'a Stretch>,
    is_alone: bool,
    quads: Vec<Quad>,
    lds: LdsShadow,
    lds_log: Log,
    global_log: Log,
    epoch: u32,
    has_made_atomic: bool,
    findings: Vec<Finding>,
    /// Made for the second wave, if the plan lets waves run twice.
    familiar: Option<Familiar>,
    /// The present wave has run without being watched.
    is_familiar: bool,
}

impl<'a> Sanitizer<'a> {
    /// `first_waves` has an entry for each instruction, which starts as `u64::MAX`.
    pub fn new(plan: &'a Plan<'a>, first_waves: &'a [AtomicU64]) -> Self {
        let (members, quads, lds, lds_log, global_log, findings) = Default::default();
        Self {
            plan,
            first_waves,
            members,
            current: 0,
            stretch: None,
            is_alone: true,
            quads,
            lds,
            lds_log,
            global_log,
            epoch: 0,
            has_made_atomic: false,
            findings,
            familiar: None,
            is_familiar: false,
        }
    }

    fn follow(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let (plan, member) = (self.plan, &mut self.members[self.current]);
        let event = Event { plan, rule: &plan.rules[at.index], at, wave, effects };
        if event.rule.is_steered_by_values {
            member.shadow.saw_values.set(true);
        }
        Self::follow_waits(member, event);
        if let Some(discards) = &mut member.discards {
            discards.follow(member.shadow.step, event);
        }
        if let Body::Export(export) = &at.instruction.body
            && let Some(broken) =
                member.exports.add(export, at.index, effects.exec.bits(), wave.target().generation)
        {
            member.shadow.suspect(Problem::BadExport(broken), at.index, 0);
        }
        member.shadow.after(event, &mut self.lds);
        if !effects.accesses.is_empty() && self.plan.has_stores {
            self.follow_accesses(event);
        }
    }

    #[inline]
    fn follow_waits(member: &mut Member, event: Event) {
        let Event { rule, at, wave, effects, .. } = event;
        let generation = wave.target().generation;
        rule.waits.iter().for_each(|&wait| member.waits.wait(wait));
        if !member.waits.busy.and(rule.touches).is_empty() {
            let reads_others =
                matches!(rule.flow, Flow::Move { .. } | Flow::ReadLane | Flow::Interpolation);
            let lanes = if reads_others { u64::MAX } else { effects.written.bits() };
            if let Some(problem) = member.waits.conflict(
                rule,
                &at.instruction,
                lanes,
                wave.exec() != effects.exec,
                generation,
            ) {
                member.shadow.suspect(problem, at.index, 0);
            }
        }
        if let Some(issue) = rule.issue {
            member.waits.issue(issue, at.index, effects, generation);
        }
    }

    fn follow_accesses(&mut self, Event { at, effects, .. }: Event) {
        let (member, accesses) = (&self.members[self.current], &effects.accesses[..]);
        let cache_policy = match &at.instruction.body {
            Body::Buffer(it) => it.cache_policy,
            Body::Flat(it) => it.cache_policy,
            Body::Image(it) => it.cache_policy,
            _ => 0,
        };
        if accesses[0].kind == AccessKind::Atomic {
            [&mut self.lds_log, &mut self.global_log].into_iter().for_each(Log::release);
        }
        let (wave, group, is_coherent) = (member.number, self.members[0].number, cache_policy != 0);
        let actor = Actor {
            instruction: at.index,
            wave,
            group,
            epoch: self.epoch,
            acquired: self.has_made_atomic,
            is_coherent,
        };
        if !self.is_alone && accesses[0].space != Space::Global {
            self.lds_log.add(accesses, Space::Lds, actor);
        }
        if self.plan.has_global_stores
            && !self.plan.setting.is_guessed
            && accesses[0].space != Space::Lds
        {
            self.global_log.add(accesses, Space::Global, actor);
        }
        // Only an atomic whose result is seen can tell a wave that another is finished.
        let is_seen = !self.plan.rules[at.index].vector_writes.is_empty();
        self.has_made_atomic |= is_seen && (accesses[0].kind == AccessKind::Atomic || is_coherent);
    }

    fn end_epoch(&mut self) {
        for finding in race::find(&mut self.lds_log.runs, Space::Lds) {
            self.add(finding);
        }
        self.lds_log.clear();
        self.epoch += 1;
    }

    fn add(&mut self, finding: Finding) {
        if self
            .findings
            .iter()
            .all(|known| (known.wave, known.key()) != (finding.wave, finding.key()))
        {
            self.findings.push(finding);
        }
    }
}

impl Discards {
    fn follow(&mut self, step: usize, Event { rule, at, wave, effects, .. }: Event) {
        if rule.moves_masks() {
            self.masks.after(step, at, wave);
        }
        if rule.flow == Flow::Export {
            self.masks.note_losses(wave.exports().valid(), wave, &mut self.losses);
        }
        for access in effects
            .accesses
            .iter()
            .filter(|it| it.kind != AccessKind::Read && it.space != Space::Scratch)
        {
            let known =
                self.stores.iter().position(|store| store.0 == at.index).unwrap_or_else(|| {
                    self.stores.push((at.index, [None; 64]));
                    self.stores.len() - 1
                });
            self.stores[known].1[usize::from(access.lane.unwrap_or(0))] = Some(step);
        }
    }

    fn lost_at(&self, lane: usize) -> Option<Moment> {
        self.losses.iter().find(|loss| loss.0 == lane).map(|loss| loss.1)
    }

    fn side_effects(&self, coverage: LaneMask) -> impl Iterator<Item = Suspicion> {
        self.stores.iter().filter_map(move |&(instruction, steps)| {
            let is_dead = |lane: usize| {
                !coverage.contains(lane)
                    || self.lost_at(lane).is_some_and(|lost| Some(lost.step) < steps[lane])
            };
            let lanes: LaneMask =
                (0..64).filter(|&lane| steps[lane].is_some() && is_dead(lane)).collect();
            let discarded_by = self.lost_at(lanes.lanes().next()?).map(|it| it.instruction);
            Some(Suspicion {
                problem: Problem::SideEffect { discarded_by },
                instruction,
                lanes: lanes.bits(),
                step: 0,
            })
        })
    }
}

impl Observer for Sanitizer<'_> {
    #[inline(always)]
    fn before(&mut self, at: &Located, wave: &Wave) {
        let (member, rule) = (&mut self.members[self.current], &self.plan.rules[at.index]);
        member.shadow.before(rule, wave);
        if let Some(discards) = member.discards.as_mut().filter(|_| rule.moves_masks()) {
            discards.masks.before(wave);
        }
    }

    #[inline(never)]
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let (first_wave, number) = (&self.first_waves[at.index], self.members[self.current].number);
        if first_wave.load(Relaxed) > number {
            first_wave.fetch_min(number, Relaxed);
        }
        self.follow(at, wave, effects);
    }

    #[inline(always)]
    fn leap(&mut self, at: &Located, wave: &Wave) -> usize {
        let (plan, member) = (self.plan, &self.members[self.current]);
        // The first wave to come here is watched, so that each instruction learns of it.
        if !member.waits.is_idle()
            || member.discards.is_some()
            || self.first_waves[at.index].load(Relaxed) > member.number
        {
            return 0;
        }
        self.stretch =
            Some(plan.rules[at.index].stretch.get_or_init(|| Stretch::starting_at(plan, at.index)));
        self.stretch.filter(|it| member.shadow.can_leap(it, wave.exec())).map_or(0, |it| it.length)
    }

    #[inline(always)]
    fn landed(&mut self, from: &Located, exec: LaneMask, wave: &Wave) {
        if let Some(stretch) = self.stretch {
            self.members[self.current].shadow.land(
                self.plan,
                stretch,
                from.index,
                [exec, wave.exec()],
            );
        }
    }
}

impl Watcher for Sanitizer<'_> {
    type Report = GroupReport;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        if start.member == 0 {
            (self.epoch, self.has_made_atomic) = (0, false);
            self.is_alone = start.group.is_none_or(|group| group.waves == 1);
            start.quads.clone_into(&mut self.quads);
            self.lds.launch(&start.preset.lds, self.plan.setting.is_guessed);
        }
        if self.plan.is_repeatable && !self.members.is_empty() {
            self.familiar.get_or_insert_with(Familiar::new);
        }
        if start.member == self.members.len() {
            let (waits, exports) = Default::default();
            self.members.push(Member {
                number: 0,
                shadow: Shadow::new(),
                waits,
                exports,
                discards: None,
            });
        }
        let member = &mut self.members[start.member];
        (member.number, member.exports) = (start.number, ExportLog::default());
        member.shadow.launch(self.plan, start.preset, start.coverage);
        member.waits.clear();
        member.discards = (self.plan.setting.is_pixel && self.plan.has_stores)
            .then(|| Discards { masks: Masks::at_launch(), ..Discards::default() });
    }

    #[inline(never)]
    fn run(&mut self, wave: &mut Wave, program: &Program, surroundings: &mut Surroundings) -> Stop {
        let stop = self.familiar.as_mut().and_then(|it| it.run(wave, program, surroundings));
        self.is_familiar = stop.is_some();
        stop.unwrap_or_else(|| wave.run_observed(program, surroundings, self))
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn barrier(&mut self) {
        self.end_epoch();
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        if self.is_familiar {
            return;
        }
        let Member { number, shadow, exports, discards, .. } = &mut self.members[member];
        let (number, coverage) = (*number, wave.coverage());
        if let Some(broken) = exports
            .at_end(wave.target().generation, self.plan.setting.is_dual_source)
            .filter(|_| *stop == Stop::Ended)
        {
            shadow.suspect(Problem::BadExport(broken), exports.last.map_or(0, |last| last.0), 0);
        }
        if let Some(discards) = discards.as_mut().filter(|_| *stop == Stop::Returned) {
            discards.masks.note_losses(wave.exec(), wave, &mut discards.losses);
        }
        let survivors = if exports.last.is_some() { wave.exports().valid() } else { coverage };
        let lanes_that_matter = |suspicion: &Suspicion| -> LaneMask {
            let was_live = |lane: &usize| match (suspicion.problem, discards.as_ref()) {
                (Problem::Tainted(Usage::Store | Usage::Address, _), Some(discards)) => {
                    discards.lost_at(*lane).is_none_or(|lost| lost.step > suspicion.step)
                }
                // A lane that an unsound mask discards would otherwise excuse it.
                (Problem::Tainted(Usage::Branch, _), _)
                    if self.plan.rules[suspicion.instruction].flow == Flow::Export =>
                {
                    true
                }
                (Problem::Tainted(..), _) => survivors.contains(*lane),
                _ => true,
            };
            LaneMask::new(suspicion.lanes).lanes().filter(was_live).collect()
        };
        let finding = |suspicion: Suspicion| {
            let (Suspicion { problem, instruction, .. }, lanes) =
                (&suspicion, lanes_that_matter(&suspicion));
            let stands = suspicion.lanes == 0 || !lanes.is_empty();
            stands.then(|| Finding {
                problem: *problem,
                instruction: *instruction,
                wave: number,
                lanes,
                coverage,
                quads: self.quads.clone(),
            })
        };
        let side_effects = discards.iter().flat_map(|it| it.side_effects(coverage));
        let findings: Vec<_> =
            shadow.suspicions.drain(..).chain(side_effects).filter_map(finding).collect();
        if findings.is_empty() && !shadow.saw_values.get() {
            self.familiar.iter_mut().for_each(Familiar::learn);
        }
        findings.into_iter().for_each(|finding| self.add(finding));
    }

    fn report(&mut self) -> Option<GroupReport> {
        self.end_epoch();
        let (findings, runs) =
            (std::mem::take(&mut self.findings), std::mem::take(&mut self.global_log).runs);
        (!findings.is_empty() || !runs.is_empty()).then_some(GroupReport { findings, runs })
    }
}
