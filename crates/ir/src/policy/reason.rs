//! Says why each instruction has its mode.

use std::ops::Range;

use super::marks::{MarkReason, Marks};
use super::plan::{Decision, MaskPlan, ModeReason};
use super::rules::{ExecMode, Policy, PolicyRule};

/// An explanation with more steps than this omits the middle ones.
const LINKS: usize = 4;

/// What a policy decided for one instruction.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// The instruction's byte range in the file.
    pub span: Range<usize>,
    /// The preceding instruction's mode, if it differs.
    pub after: Option<ExecMode>,
    /// The instruction's mode.
    pub mode: ExecMode,
    /// The reason for the mode, as a clause that can follow "because".
    pub reason: Option<String>,
}

impl MaskPlan<'_> {
    /// The mode of every instruction, in source order. `line` maps a byte offset to its line
    /// number.
    pub fn assignments(&self, line: &dyn Fn(usize) -> usize) -> Vec<Assignment> {
        let assignment = |(site, decision): (usize, &Decision)| {
            let mut clauses = Vec::from_iter(match decision.cause {
                _ if decision.strict.is_some() => Some(self.chain(&self.strict, site, line)),
                ModeReason::Default => None,
                ModeReason::Stated(why) => Some(why.to_owned()),
                ModeReason::Marked => Some(self.chain(&self.helper_marks, site, line)),
                ModeReason::NeedsVectorMask(why) if self.helper_marks.has(site) => {
                    Some(format!("{why}: {}", self.chain(&self.helper_marks, site, line)))
                }
                ModeReason::NeedsVectorMask(why) => Some(why.to_owned()),
            });
            clauses.extend(
                self.copies_unmasked(site)
                    .then(|| "it reads current and next from one NoMask copy".to_owned()),
            );
            clauses.extend(
                decision
                    .is_zeroed
                    .then(|| "it is zeroed first in lanes that never come here".to_owned()),
            );
            Assignment {
                span: self.sites.all[site].span.clone(),
                after: self.modes_before(site).find(|&mode| mode != self.mode(site)),
                mode: self.mode(site),
                reason: (!clauses.is_empty()).then(|| clauses.join("; ")),
            }
        };
        let mut all = Vec::from_iter(self.decisions.iter().enumerate().map(assignment));
        all.sort_by_key(|assignment| assignment.span.start);
        all
    }

    /// Whether the site is a `simdShuffleDown` that first copies both its inputs under NoMask.
    fn copies_unmasked(&self, site: usize) -> bool {
        self.sites.all[site].calls("GenISA.simdShuffleDown")
            && self.policy != Policy::Amd
            && self.follows(PolicyRule::ShuffleDown)
    }

    fn mode(&self, site: usize) -> ExecMode {
        let decision = &self.decisions[site];
        decision.strict.unwrap_or(if self.copies_unmasked(site) {
            ExecMode::NoMask
        } else {
            decision.mode
        })
    }

    /// The modes of the instructions that may run just before `site`. An AMD wave starts in exact
    /// mode.
    fn modes_before(&self, site: usize) -> impl Iterator<Item = ExecMode> {
        let block = self.sites.all[site].parent_block;
        let ends = self.graph.predecessors[block]
            .iter()
            .map(|&predecessor| self.sites.in_block(predecessor).end);
        let ends =
            if site == self.sites.in_block(block).start { ends.collect() } else { vec![site] };
        ends.into_iter()
            .map(|end| self.mode(end - 1))
            .chain((site == 0 && self.policy == Policy::Amd).then_some(ExecMode::Exact))
    }

    /// Explains a mark, as in "it feeds %coord, which feeds the sample on line 12".
    fn chain(&self, marker: &Marks, mut site: usize, line: &dyn Fn(usize) -> usize) -> String {
        let mut links = Vec::new();
        while let Some(link) = marker.links[site] {
            let (verb, next, is_last) = match link {
                MarkReason::Root => break,
                MarkReason::Serves(root) => ("feeds", root, true),
                MarkReason::Feeds(user) => {
                    ("feeds", user, marker.links[user] == Some(MarkReason::Root))
                }
                MarkReason::Precedes(later) => {
                    ("comes before", later, marker.links[later] == Some(MarkReason::Root))
                }
            };
            links.push(format!("{verb} {}", self.name(next, is_last, line)));
            if is_last {
                break;
            }
            site = next;
        }
        if links.len() > LINKS {
            let cut = links.drain(LINKS / 2..links.len() - 1).count();
            let last = links.len() - 1;
            links[last] = format!("through {cut} more {}", links[last]);
        }
        if links.is_empty() {
            "it asks for helper lanes".to_owned()
        } else {
            format!("it {}", links.join(", which "))
        }
    }

    fn name(&self, site: usize, is_root: bool, line: &dyn Fn(usize) -> usize) -> String {
        let instruction = self.sites.all[site];
        let kind = match &instruction.opcode[..] {
            _ if let Some(value) = instruction.result.filter(|_| !is_root) => {
                return format!("%{}", self.function.names[value]);
            }
            _ if instruction.takes_derivatives() => "sample",
            _ if instruction.takes_gradient() => "gradient",
            _ if instruction.exports_pair() => "dual-source export",
            "br" | "switch" => "branch",
            opcode => opcode.trim_start_matches("GenISA."),
        };
        format!("the {kind} on line {}", line(instruction.span.start))
    }
}
