//! Works out in which lanes the IR requires each value to be computed.

use crate::cfg::Cfg;
use crate::module::{Function, Instruction, Operand};

/// The lanes that must compute a value. Later variants include more lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LaneRequirement {
    /// The live lanes. Helper lanes are optional.
    #[default]
    Live,
    /// The live lanes and the helper lanes that control flow brings here (WQM).
    WholeQuad,
    /// All lanes of every quad with an active lane, regardless of control flow (strict WQM).
    StrictQuad,
    /// All lanes of the wave (WWM).
    WholeWave,
}

#[derive(Clone)]
pub(crate) struct LaneRequirements {
    /// Indexed by value number.
    needs: Vec<LaneRequirement>,
    pub uses_whole_quads: bool,
    /// As [`Function::used_values`] gives it.
    pub is_used: Vec<bool>,
}

impl Instruction {
    /// The lanes in which this instruction requires its operands.
    pub(crate) fn demand(&self) -> LaneRequirement {
        let is_derivative = self.takes_derivatives() || self.takes_gradient();
        match () {
            () if self.calls("wwm") || self.calls("strict.wwm") => LaneRequirement::WholeWave,
            () if self.calls("strict.wqm") || self.exports_pair() => LaneRequirement::StrictQuad,
            () if self.calls("wqm") || is_derivative || self.helper_mode() == Some(1) => {
                LaneRequirement::WholeQuad
            }
            () => LaneRequirement::Live,
        }
    }
}

impl LaneRequirements {
    pub(crate) fn of(function: &Function) -> Self {
        Self::without(function, &[])
    }

    /// The requirements if the `dead` blocks were deleted, so that nothing needs helper lanes for
    /// their sake.
    pub(crate) fn without(function: &Function, dead: &[usize]) -> Self {
        let (is_pixel, is_used) = (function.convention == "amdgpu_ps", function.used_values());
        let mut needs = vec![LaneRequirement::Live; function.definitions.len()];
        let is_dead = |instruction: &Instruction, need| {
            need == LaneRequirement::WholeQuad && dead.contains(&instruction.parent_block)
        };
        // An unused instruction may be deleted, so it requires nothing.
        let demands = function
            .instructions()
            .filter(|instruction| instruction.result.is_none_or(|result| is_used[result]))
            .map(|instruction| (instruction, instruction.demand()));
        let mut open: Vec<_> = demands
            .filter(|&(user, need)| need > LaneRequirement::Live && !is_dead(user, need))
            .collect();
        let uses_whole_quads = is_pixel
            && function
                .instructions()
                .any(|instruction| instruction.demand() == LaneRequirement::WholeQuad);
        if is_pixel && open.iter().any(|&(_, need)| need == LaneRequirement::WholeQuad) {
            open.extend(
                function
                    .instructions()
                    .filter(|instruction| instruction.calls("softwqm"))
                    .map(|instruction| (instruction, LaneRequirement::WholeQuad)),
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
                .filter(|definition| !is_dead(definition, need))
            {
                let Some(result) = definition.result.filter(|&result| needs[result] < need) else {
                    continue;
                };
                // A strict region begins at `set.inactive`, and does not extend back through a phi
                // or into a loop.
                if !(is_strict && definition.opcode == "phi") {
                    needs[result] = need;
                    open.extend(
                        (!(is_strict && definition.calls("set.inactive")))
                            .then_some((definition, need)),
                    );
                }
            }
        }
        Self { needs, uses_whole_quads, is_used }
    }

    pub(crate) fn need(&self, value: Option<usize>) -> LaneRequirement {
        value.map_or(LaneRequirement::Live, |value| self.needs[value])
    }
}

impl Function {
    /// For each value, parameters first, whether an instruction with an effect depends on it.
    pub fn used_values(&self) -> Vec<bool> {
        let (mut is_used, mut open) = (
            vec![false; self.definitions.len()],
            Vec::from_iter(self.instructions().filter(|instruction| instruction.has_effect())),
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
