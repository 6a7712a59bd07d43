//! Which lanes the IR requires each value to be computed in.

use crate::Function;
use crate::graph::Cfg;
use crate::module::{Instruction, Operand};

/// In order of the lanes that they take in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LaneRequirement {
    /// Helpers may take part or not.
    #[default]
    Open,
    WholeQuad,
    /// Every lane of each quad that has one here, whatever the control flow did.
    StrictQuad,
    WholeWave,
}

pub(crate) struct LaneRequirements {
    /// For each value.
    needs: Vec<LaneRequirement>,
    pub uses_whole_quads: bool,
}

impl Instruction {
    pub(crate) fn takes_derivatives(&self) -> bool {
        let is_sample =
            self.names("image") && ["sample", "gather4", "getlod"].iter().any(|it| self.names(it));
        is_sample && !["l", "lz", "d", "cd"].iter().any(|it| self.names(it))
    }

    pub(crate) fn takes_gradient(&self) -> bool {
        self.is_intrinsic && self.opcode.starts_with("GenISA.Gradient")
    }

    pub(crate) fn exports_pair(&self) -> bool {
        self.calls("exp")
            && self
                .operands
                .first()
                .and_then(Operand::constant)
                .is_some_and(|it| matches!(it, 21 | 22))
    }

    /// The last argument of Intel's wave intrinsics: 1 includes helper lanes, and 2 excludes them.
    pub(crate) fn helper_mode(&self) -> Option<u128> {
        let is_wave = self.is_intrinsic && self.opcode.starts_with("GenISA.Wave");
        self.operands.last().filter(|_| is_wave)?.constant()
    }

    /// What it asks of its operands.
    pub(crate) fn demand(&self) -> LaneRequirement {
        let is_derivative = self.takes_derivatives() || self.takes_gradient();
        match () {
            () if self.calls("wwm") || self.calls("strict.wwm") => LaneRequirement::WholeWave,
            () if self.calls("strict.wqm") || self.exports_pair() => LaneRequirement::StrictQuad,
            () if self.calls("wqm") || is_derivative || self.helper_mode() == Some(1) => {
                LaneRequirement::WholeQuad
            }
            () => LaneRequirement::Open,
        }
    }
}

impl LaneRequirements {
    pub(crate) fn of(function: &Function) -> Self {
        Self::without(function, &[])
    }

    /// As if these blocks were dead code, whose need of helpers optimisation may delete.
    pub(crate) fn without(function: &Function, dead: &[usize]) -> Self {
        let (is_pixel, is_used) = (function.convention == "amdgpu_ps", function.used_values());
        let mut needs = vec![LaneRequirement::Open; function.definitions.len()];
        let is_dead = |it: &Instruction, need| {
            need == LaneRequirement::WholeQuad && dead.contains(&it.parent_block)
        };
        // A demand that optimisation may delete settles nothing.
        let uses = function
            .instructions()
            .filter(|it| it.result.is_none_or(|result| is_used[result]))
            .map(|it| (it, it.demand()));
        let mut open: Vec<_> =
            uses.filter(|it| it.1 > LaneRequirement::Open && !is_dead(it.0, it.1)).collect();
        let uses_whole_quads =
            is_pixel && function.instructions().any(|it| it.demand() == LaneRequirement::WholeQuad);
        if is_pixel && open.iter().any(|it| it.1 == LaneRequirement::WholeQuad) {
            open.extend(
                function
                    .instructions()
                    .filter(|it| it.calls("softwqm"))
                    .map(|it| (it, LaneRequirement::WholeQuad)),
            );
        }
        let graph = Cfg::of(function);
        while let Some((user, need)) = open.pop() {
            let is_strict = need > LaneRequirement::WholeQuad;
            let stays =
                |operand: &&Operand| !is_strict || !graph.carries_out(function, operand, user);
            for definition in user
                .operands
                .iter()
                .filter(stays)
                .filter_map(|operand| function.definition(operand))
                .filter(|it| !is_dead(it, need))
            {
                let Some(result) = definition.result.filter(|&result| needs[result] < need) else {
                    continue;
                };
                // A strict region begins at `set.inactive`, and cannot reach back through a phi or into a loop.
                if !(is_strict && definition.opcode == "phi") {
                    needs[result] = need;
                    open.extend(
                        (!(is_strict && definition.calls("set.inactive")))
                            .then_some((definition, need)),
                    );
                }
            }
        }
        Self { needs, uses_whole_quads }
    }

    pub(crate) fn need(&self, value: Option<usize>) -> LaneRequirement {
        value.map_or(LaneRequirement::Open, |value| self.needs[value])
    }
}

impl Function {
    /// For each value, parameters first, whether anything with an effect depends on it.
    pub fn used_values(&self) -> Vec<bool> {
        let (mut is_used, mut open) = (
            vec![false; self.definitions.len()],
            Vec::from_iter(self.instructions().filter(|it| it.has_effect())),
        );
        while let Some(user) = open.pop() {
            for operand in &user.operands {
                if operand
                    .local()
                    .is_some_and(|value| !std::mem::replace(&mut is_used[value], true))
                {
                    open.extend(self.definition(operand));
                }
            }
        }
        is_used
    }
}
