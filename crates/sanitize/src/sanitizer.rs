//! The observer. It passes each instruction of a workgroup's waves to the checks and, when a wave
//! ends, decides which candidates are findings.

use std::sync::Arc;

use quadwave_pipeline::{Quad, Stage, Watcher, WaveStart};
use quadwave_wave::{Effects, ExecContext, LaneMask, Located, Observer, Program, Stop, Wave};

use crate::block::BasicBlock;
use crate::cache::AnalysisCache;
use crate::candidates::Candidate;
use crate::clean_paths::CleanPathCache;
use crate::discards::Discards;
use crate::event::Event;
use crate::finding::{Finding, Problem, Usage, Violation};
use crate::flow::Flow;
use crate::launch_info::LaunchInfo;
use crate::omission::Omission;
use crate::programs::{LaunchProgram, LaunchPrograms};
use crate::race::group::GroupAccesses;
use crate::registers::bits;
use crate::report::GroupReport;
use crate::rules::RULES;
use crate::shadow::lds::LdsShadow;
use crate::shadow::state::Shadow;
use crate::waits::Waits;
use crate::wave_rule::WaveRule;

/// The state of every check for one wave of the workgroup.
struct WaveState<'a> {
    /// The wave's number in launch order.
    number: u64,
    /// The program that it is in.
    program: &'a LaunchProgram,
    shadow: Shadow,
    waits: Waits,
    /// For each row of [`RULES`]. Made on first use, so that unchecked waves allocate nothing.
    rules: [Option<Box<dyn WaveRule>>; RULES.len()],
    has_exported: bool,
    /// Only for pixel shaders that store.
    discards: Option<Discards>,
}

impl WaveState<'_> {
    fn rule(&mut self, row: usize) -> &mut dyn WaveRule {
        self.rules[row].get_or_insert_with(RULES[row].new).as_mut()
    }

    fn add_violation(&mut self, instruction: usize, violation: Violation) {
        let lanes = violation.lanes.bits();
        self.shadow.add_candidate(Problem::Violation(violation), instruction, lanes);
    }
}

/// Checks one workgroup at a time, all of one stage. A pixel wave is a workgroup of one.
pub(crate) struct Sanitizer<'a> {
    launch_info: &'a LaunchInfo,
    cache: &'a AnalysisCache,
    programs: &'a LaunchPrograms,
    members: Vec<WaveState<'a>>,
    /// The index in `members` of the wave that is running.
    current: usize,
    /// The basic block now running without per-instruction checks.
    block: Option<&'a BasicBlock>,
    quads: Vec<Quad>,
    lds: LdsShadow,
    accesses: GroupAccesses,
    report: GroupReport,
    /// Made when the second pixel wave launches, if the program lets a wave run twice.
    clean_paths: Option<CleanPathCache<'a>>,
}

impl<'a> Sanitizer<'a> {
    /// A sanitizer that records in `programs` which instructions its waves run.
    pub(crate) fn new(
        launch_info: &'a LaunchInfo,
        cache: &'a AnalysisCache,
        programs: &'a LaunchPrograms,
    ) -> Self {
        let (members, quads, lds, accesses, report) = Default::default();
        Self {
            launch_info,
            cache,
            programs,
            members,
            current: 0,
            block: None,
            quads,
            lds,
            accesses,
            report,
            clean_paths: None,
        }
    }

    fn follow(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let member = &mut self.members[self.current];
        let (program, analysis) = (member.program, member.program.analysis());
        program.executed.note(at.index, member.number, effects.exec);
        let event = Event {
            launch_info: self.launch_info,
            stage: program.stage,
            analysis,
            instruction: program.first + at.index,
            info: &analysis.infos[at.index],
            at,
            wave,
            effects,
        };
        if event.info.is_value_dependent {
            member.shadow.saw_values.set(true);
        }
        if let Some(problem) = member.waits.follow(event) {
            member.shadow.add_candidate(problem, event.instruction, 0);
        }
        if let Some(discards) = &mut member.discards {
            discards.follow(member.shadow.step, event);
        }
        for row in bits(event.info.rules.into()) {
            if let Some(violation) = member.rule(row).after(event) {
                member.add_violation(event.instruction, violation);
            }
        }
        member.has_exported |= event.info.flow == Flow::Export;
        member.shadow.after(event, &mut self.lds);
        if analysis.has_stores {
            self.accesses.follow(self.current, event, self.lds.size, &mut self.report);
        }
        if let Some(barrier) = event.info.barrier {
            self.accesses.arrive(self.current, barrier);
        }
    }
}

impl Observer for Sanitizer<'_> {
    fn enter_program(&mut self, _program: &Program) -> bool {
        true
    }

    #[inline(always)]
    fn before(&mut self, at: &Located, wave: &Wave) {
        let member = &mut self.members[self.current];
        let info = &member.program.analysis().infos[at.index];
        member.shadow.before(info, wave);
        if let Some(discards) = member.discards.as_mut().filter(|_| info.moves_masks()) {
            discards.masks.before(wave);
        }
    }

    #[inline(never)]
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        self.follow(at, wave, effects);
    }

    #[inline(always)]
    fn skip_block(&mut self, at: &Located, wave: &Wave) -> usize {
        let member = &self.members[self.current];
        // The first wave to reach a block runs it step by step, so that `executed` records every
        // instruction in it.
        if !member.waits.is_idle()
            || member.discards.is_some()
            || member.program.executed.is_first(at.index, member.number, wave.exec())
        {
            return 0;
        }
        self.block = member.program.analysis().block_at(at.index);
        self.block
            .filter(|block| member.shadow.can_skip_block(block, wave.exec()))
            .map_or(0, |block| block.length)
    }

    #[inline(always)]
    fn after_block(&mut self, from: &Located, exec: LaneMask, wave: &Wave) {
        if let Some(block) = self.block {
            let WaveState { shadow, program, .. } = &mut self.members[self.current];
            shadow.after_block(program, block, from.index, [exec, wave.exec()]);
        }
    }
}

impl Watcher for Sanitizer<'_> {
    type Report = (Stage, GroupReport);

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        let program = self.programs.enter(start.program, start.stage, self.cache);
        if start.member == 0 {
            self.accesses.launch(start.number, start.group.map_or(1, |group| group.waves));
            start.quads.clone_into(&mut self.quads);
            self.lds.launch(&start.preset.lds, self.launch_info.is_guessed);
        }
        if start.stage == Stage::Pixel
            && program.analysis().is_repeatable
            && !self.members.is_empty()
        {
            self.clean_paths.get_or_insert_with(|| CleanPathCache::new(program)).launch(wave);
        }
        if start.member == self.members.len() {
            self.members.push(WaveState {
                number: 0,
                program,
                shadow: Shadow::new(),
                waits: Waits::default(),
                rules: [const { None }; _],
                has_exported: false,
                discards: None,
            });
        }
        let member = &mut self.members[start.member];
        (member.number, member.program, member.has_exported) = (start.number, program, false);
        member.rules = [const { None }; _];
        member.shadow.launch(start);
        member.waits.clear();
        member.discards = None;
    }

    fn entered(&mut self, program: &Arc<Program>) {
        let member = &mut self.members[self.current];
        let entered = self.programs.enter(program, member.program.stage, self.cache);
        member.program = entered;
        member.shadow.cover_vgprs(entered.analysis().vgprs);
        if entered.stage == Stage::Pixel && entered.analysis().has_stores {
            member.discards.get_or_insert_with(Discards::at_launch);
        }
        if let Some(discards) = &mut member.discards {
            discards.masks.enter_program(entered.first);
        }
    }

    #[inline(never)]
    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        self.lds.size = context.lds.size();
        let entered = self.members[self.current].program;
        let stop = self.clean_paths.as_mut().and_then(|cache| cache.run(wave, entered, context));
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
        if self.clean_paths.as_ref().is_some_and(CleanPathCache::is_clean) {
            return;
        }
        let member = &mut self.members[member];
        if *stop == Stop::Ended {
            for row in 0..RULES.len() {
                if let Some((instruction, violation)) =
                    member.rule(row).at_end(wave, self.launch_info)
                {
                    member.add_violation(instruction, violation);
                }
            }
        }
        let WaveState { number, program, shadow, has_exported, discards, .. } = member;
        let (number, coverage) = (*number, wave.coverage());
        if let Some(discards) = discards.as_mut().filter(|_| *stop == Stop::Returned) {
            discards.note_losses(wave.exec(), wave);
        }
        let survivors = match program.stage {
            Stage::Pixel if *has_exported => wave.exports().valid(),
            Stage::Pixel | Stage::Compute => coverage,
            _ => LaneMask::first(wave.lanes()),
        };
        let is_export = |instruction| {
            let (program, index) = self.programs.find(instruction);
            program.analysis().infos[index].flow == Flow::Export
        };
        let lanes_that_matter = |candidate: &Candidate| -> LaneMask {
            let was_live = |lane: &usize| match (candidate.problem, discards.as_ref()) {
                (Problem::Tainted(Usage::Store | Usage::Address, _), Some(discards)) => {
                    discards.lost_at(*lane).is_none_or(|lost| lost.step > candidate.step)
                }
                // EXEC itself was poisoned at the export, so it proves nothing about which lanes
                // were discarded.
                (Problem::Tainted(Usage::Branch, _), _) if is_export(candidate.instruction) => true,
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
                step: Some(candidate.step),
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

    fn report(&mut self) -> Option<Self::Report> {
        self.accesses.finish(&mut self.report);
        self.report.omissions.extend(self.lds.trusted_unset.then_some(Omission::GuessedLds));
        let stage = self.members.first()?.program.stage;
        (!self.report.is_empty()).then(|| (stage, std::mem::take(&mut self.report)))
    }
}
