//! Follows the waves of a group, and decides with hindsight which suspicions are findings.

use std::collections::BTreeSet;

use quadwave_isa::Body;
use quadwave_pipeline::{Quad, Watcher, WaveStart};
use quadwave_wave::{Effects, LaneMask, Located, Observer, Program, Stop, Surroundings, Wave};
use rustc_hash::FxHashSet;

use crate::discards::Discards;
use crate::exports::ExportLog;
use crate::familiar::Familiar;
use crate::race::{GroupAccesses, Run};
use crate::rule::Flow;
use crate::shadow::{Event, LdsShadow, Shadow};
use crate::stretch::Stretch;
use crate::suspicions::Suspicion;
use crate::waits::Waits;
use crate::{Executed, Finding, FindingKey, Omission, Plan, Problem, Usage};

/// What one group did wrong, and which memory it touched.
#[derive(Default)]
pub struct GroupReport {
    /// At most one with each key for each wave.
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub omissions: BTreeSet<Omission>,
    pub(crate) runs: Vec<Run>,
    /// The wave and key of each finding.
    keys: FxHashSet<(u64, FindingKey)>,
}

impl GroupReport {
    pub(crate) fn add(&mut self, finding: Finding) {
        if self.keys.insert((finding.wave, finding.key())) {
            self.findings.push(finding);
        }
    }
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
    executed: &'a Executed,
    members: Vec<Member>,
    current: usize,
    /// The stretch that the current wave is running without per-instruction checks.
    stretch: Option<&'a Stretch>,
    quads: Vec<Quad>,
    lds: LdsShadow,
    accesses: GroupAccesses,
    report: GroupReport,
    /// Made for the second wave, if the plan lets waves run twice.
    familiar: Option<Familiar>,
    /// The present wave has run without being watched.
    is_familiar: bool,
}

impl<'a> Sanitizer<'a> {
    /// Notes in `executed` which instructions its waves run.
    pub fn new(plan: &'a Plan<'a>, executed: &'a Executed) -> Self {
        let (members, quads, lds, accesses, report) = Default::default();
        Self {
            plan,
            executed,
            members,
            current: 0,
            stretch: None,
            quads,
            lds,
            accesses,
            report,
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
        if let Some(problem) = member.waits.follow(event) {
            member.shadow.suspect(problem, at.index, 0);
        }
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
        if !effects.accesses.is_empty() && plan.has_stores {
            self.accesses.add(self.current, event, self.lds.size, &mut self.report);
        }
        if let Some(barrier) = event.rule.barrier {
            self.accesses.arrive(self.current, barrier);
        }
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
        self.executed.note(at.index, self.members[self.current].number, effects.exec);
        self.follow(at, wave, effects);
    }

    #[inline(always)]
    fn leap(&mut self, at: &Located, wave: &Wave) -> usize {
        let (plan, member) = (self.plan, &self.members[self.current]);
        // The first wave to come here is watched, so that each instruction learns of it.
        if !member.waits.is_idle()
            || member.discards.is_some()
            || self.executed.is_first(at.index, member.number, wave.exec())
        {
            return 0;
        }
        self.stretch = Stretch::cached(plan, at.index);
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
            self.accesses.launch(start.number, start.group.map_or(1, |group| group.waves));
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
        member.discards =
            (self.plan.setting.is_pixel && self.plan.has_stores).then(Discards::at_launch);
    }

    #[inline(never)]
    fn run(&mut self, wave: &mut Wave, program: &Program, surroundings: &mut Surroundings) -> Stop {
        self.lds.size = surroundings.lds.size();
        let stop = self.familiar.as_mut().and_then(|it| it.run(wave, program, surroundings));
        self.is_familiar = stop.is_some();
        stop.unwrap_or_else(|| wave.run_observed(program, surroundings, self))
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
        self.accesses.resume(member, &mut self.report);
    }

    fn barrier(&mut self) {
        self.accesses.complete_barrier();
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
            discards.note_losses(wave.exec(), wave);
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
        self.report.omissions.extend(shadow.suspicions.full_kinds().map(Omission::FindingLimit));
        let findings: Vec<_> =
            shadow.suspicions.drain().chain(side_effects).filter_map(finding).collect();
        if findings.is_empty() && !shadow.saw_values.get() {
            self.familiar.iter_mut().for_each(Familiar::learn);
        }
        findings.into_iter().for_each(|finding| self.report.add(finding));
    }

    fn report(&mut self) -> Option<GroupReport> {
        self.accesses.finish(&mut self.report);
        self.report.omissions.extend(self.lds.trusted_unset.then_some(Omission::GuessedLds));
        let GroupReport { findings, omissions, runs, .. } = &self.report;
        let is_empty = findings.is_empty() && omissions.is_empty() && runs.is_empty();
        (!is_empty).then(|| std::mem::take(&mut self.report))
    }
}
