//! The observer. It passes each instruction of a workgroup's waves to the checks and, when a wave
//! ends, decides which candidates are findings.

use quadwave_pipeline::{Quad, Watcher, WaveStart};
use quadwave_wave::{Effects, ExecContext, LaneMask, Located, Observer, Program, Stop, Wave};

use crate::analysis::{LaunchInfo, ProgramAnalysis};
use crate::block::BasicBlock;
use crate::candidates::Candidate;
use crate::clean_paths::CleanPathCache;
use crate::discards::Discards;
use crate::event::Event;
use crate::executed::Executed;
use crate::finding::{Finding, Problem, Usage, Violation};
use crate::flow::Flow;
use crate::omission::Omission;
use crate::race::group::GroupAccesses;
use crate::registers::bits;
use crate::report::GroupReport;
use crate::rules::RULES;
use crate::shadow::lds::LdsShadow;
use crate::shadow::state::Shadow;
use crate::waits::Waits;
use crate::wave_rule::WaveRule;

impl<'a> ProgramAnalysis<'a> {
    /// Studies a program.
    pub fn new(program: &'a Program, launch_info: LaunchInfo) -> Self {
        const { assert!(RULES.len() <= u32::BITS as usize) };
        Self::with_rules(program, launch_info, |instruction, info| {
            for (row, rule) in RULES.iter().enumerate() {
                let is_watched = (rule.watches)(instruction);
                info.rules |= u32::from(is_watched) << row;
                info.is_value_dependent |= is_watched && rule.reads_values;
            }
        })
    }
}

/// The state of every check for one wave of the workgroup.
struct WaveState {
    /// The wave's number in launch order.
    number: u64,
    shadow: Shadow,
    waits: Waits,
    /// For each row of [`RULES`]. Made on first use, so that unchecked waves allocate nothing.
    rules: [Option<Box<dyn WaveRule>>; RULES.len()],
    has_exported: bool,
    /// Only for pixel shaders that store.
    discards: Option<Discards>,
}

impl WaveState {
    fn rule(&mut self, row: usize) -> &mut dyn WaveRule {
        self.rules[row].get_or_insert_with(RULES[row].new).as_mut()
    }

    fn add_violation(&mut self, instruction: usize, violation: Violation) {
        let lanes = violation.lanes.bits();
        self.shadow.add_candidate(Problem::Violation(violation), instruction, lanes);
    }
}

/// Checks one workgroup at a time. A pixel wave is a workgroup of one.
pub struct Sanitizer<'a> {
    analysis: &'a ProgramAnalysis<'a>,
    executed: &'a Executed,
    members: Vec<WaveState>,
    /// The index in `members` of the wave that is running.
    current: usize,
    /// The basic block now running without per-instruction checks.
    block: Option<&'a BasicBlock>,
    quads: Vec<Quad>,
    lds: LdsShadow,
    accesses: GroupAccesses,
    report: GroupReport,
    /// Made when the second wave launches, if the program lets a wave run twice.
    clean_paths: Option<CleanPathCache>,
    /// The current wave ran unchecked, along a path that is known to be clean.
    took_clean_path: bool,
}

impl<'a> Sanitizer<'a> {
    /// A sanitizer that records in `executed` which instructions its waves run.
    pub fn new(analysis: &'a ProgramAnalysis<'a>, executed: &'a Executed) -> Self {
        let (members, quads, lds, accesses, report) = Default::default();
        Self {
            analysis,
            executed,
            members,
            current: 0,
            block: None,
            quads,
            lds,
            accesses,
            report,
            clean_paths: None,
            took_clean_path: false,
        }
    }

    fn follow(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let (analysis, member) = (self.analysis, &mut self.members[self.current]);
        let event = Event { analysis, info: &analysis.infos[at.index], at, wave, effects };
        if event.info.is_value_dependent {
            member.shadow.saw_values.set(true);
        }
        if let Some(problem) = member.waits.follow(event) {
            member.shadow.add_candidate(problem, at.index, 0);
        }
        if let Some(discards) = &mut member.discards {
            discards.follow(member.shadow.step, event);
        }
        for row in bits(event.info.rules.into()) {
            if let Some(violation) = member.rule(row).after(event) {
                member.add_violation(at.index, violation);
            }
        }
        member.has_exported |= event.info.flow == Flow::Export;
        member.shadow.after(event, &mut self.lds);
        if !effects.accesses.is_empty() && analysis.has_stores {
            self.accesses.add(self.current, event, self.lds.size, &mut self.report);
        }
        if let Some(barrier) = event.info.barrier {
            self.accesses.arrive(self.current, barrier);
        }
    }
}

impl Observer for Sanitizer<'_> {
    #[inline(always)]
    fn before(&mut self, at: &Located, wave: &Wave) {
        let (member, info) = (&mut self.members[self.current], &self.analysis.infos[at.index]);
        member.shadow.before(info, wave);
        if let Some(discards) = member.discards.as_mut().filter(|_| info.moves_masks()) {
            discards.masks.before(wave);
        }
    }

    #[inline(never)]
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        self.executed.note(at.index, self.members[self.current].number, effects.exec);
        self.follow(at, wave, effects);
    }

    #[inline(always)]
    fn skip_block(&mut self, at: &Located, wave: &Wave) -> usize {
        let (analysis, member) = (self.analysis, &self.members[self.current]);
        // The first wave to reach a block runs it step by step, so that `executed` records every
        // instruction in it.
        if !member.waits.is_idle()
            || member.discards.is_some()
            || self.executed.is_first(at.index, member.number, wave.exec())
        {
            return 0;
        }
        self.block = analysis.block_at(at.index);
        self.block
            .filter(|block| member.shadow.can_skip_block(block, wave.exec()))
            .map_or(0, |block| block.length)
    }

    #[inline(always)]
    fn after_block(&mut self, from: &Located, exec: LaneMask, wave: &Wave) {
        if let Some(block) = self.block {
            self.members[self.current].shadow.after_block(
                self.analysis,
                block,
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
            self.lds.launch(&start.preset.lds, self.analysis.launch_info.is_guessed);
        }
        if self.analysis.is_repeatable && !self.members.is_empty() {
            self.clean_paths.get_or_insert_with(CleanPathCache::new);
        }
        if start.member == self.members.len() {
            self.members.push(WaveState {
                number: 0,
                shadow: Shadow::new(),
                waits: Waits::default(),
                rules: [const { None }; _],
                has_exported: false,
                discards: None,
            });
        }
        let member = &mut self.members[start.member];
        (member.number, member.has_exported) = (start.number, false);
        member.rules = [const { None }; _];
        member.shadow.launch(self.analysis, start.preset, start.coverage);
        member.waits.clear();
        member.discards = (self.analysis.launch_info.is_pixel && self.analysis.has_stores)
            .then(Discards::at_launch);
    }

    #[inline(never)]
    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        self.lds.size = context.lds.size();
        let stop = self.clean_paths.as_mut().and_then(|cache| cache.run(wave, program, context));
        self.took_clean_path = stop.is_some();
        stop.unwrap_or_else(|| wave.run_observed(program, context, self))
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
        self.accesses.resume(member, &mut self.report);
    }

    fn barrier(&mut self) {
        self.accesses.complete_barrier();
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        if self.took_clean_path {
            return;
        }
        let member = &mut self.members[member];
        if *stop == Stop::Ended {
            for row in 0..RULES.len() {
                if let Some((instruction, violation)) = member.rule(row).at_end(self.analysis) {
                    member.add_violation(instruction, violation);
                }
            }
        }
        let WaveState { number, shadow, has_exported, discards, .. } = member;
        let (number, coverage) = (*number, wave.coverage());
        if let Some(discards) = discards.as_mut().filter(|_| *stop == Stop::Returned) {
            discards.note_losses(wave.exec(), wave);
        }
        let survivors = if *has_exported { wave.exports().valid() } else { coverage };
        let lanes_that_matter = |candidate: &Candidate| -> LaneMask {
            let was_live = |lane: &usize| match (candidate.problem, discards.as_ref()) {
                (Problem::Tainted(Usage::Store | Usage::Address, _), Some(discards)) => {
                    discards.lost_at(*lane).is_none_or(|lost| lost.step > candidate.step)
                }
                // EXEC itself was poisoned at the export, so it proves nothing about which lanes
                // were discarded.
                (Problem::Tainted(Usage::Branch, _), _)
                    if self.analysis.infos[candidate.instruction].flow == Flow::Export =>
                {
                    true
                }
                (Problem::Tainted(..), _) => survivors.contains(*lane),
                _ => true,
            };
            LaneMask::new(candidate.lanes).lanes().filter(was_live).collect()
        };
        let finding = |candidate: Candidate| {
            let (Candidate { problem, instruction, .. }, lanes) =
                (&candidate, lanes_that_matter(&candidate));
            let stands = candidate.lanes == 0 || !lanes.is_empty();
            stands.then(|| Finding {
                problem: *problem,
                instruction: *instruction,
                wave: number,
                lanes,
                coverage,
                quads: self.quads.clone(),
            })
        };
        let side_effects = discards.iter().flat_map(|discards| discards.side_effects(coverage));
        let truncated = shadow.candidates.full_kinds();
        self.report.omissions.extend(truncated.map(|kind| Omission::FindingLimit(kind.name())));
        let findings: Vec<_> =
            shadow.candidates.drain().chain(side_effects).filter_map(finding).collect();
        if findings.is_empty() && !shadow.saw_values.get() {
            self.clean_paths.iter_mut().for_each(CleanPathCache::learn);
        }
        findings.into_iter().for_each(|finding| self.report.add(finding));
    }

    fn report(&mut self) -> Option<GroupReport> {
        self.accesses.finish(&mut self.report);
        self.report.omissions.extend(self.lds.trusted_unset.then_some(Omission::GuessedLds));
        (!self.report.is_empty()).then(|| std::mem::take(&mut self.report))
    }
}
