//! Decides from two programs how their results are compared, whatever the input.

use quadwave_isa::{AluKind, Body, CrossLane, DppPattern, Instruction};
use quadwave_tools::Workload;

use super::returned::ReturnRegisters;
use super::tolerance::FloatTolerance;
use crate::findings::Severities;

pub(super) struct ComparisonRules {
    pub returned: ReturnRegisters,
    pub tolerance: FloatTolerance,
    /// Why both listings may be right even if their results differ.
    pub abi_difference: Option<String>,
    /// Another possible cause of a mismatch, to mention beside it.
    pub hint: Option<String>,
    pub severities: Severities,
}

impl ComparisonRules {
    /// `vertex_shaders` gives the code of each listing's vertex shader, where that is known.
    pub(super) fn new(
        workloads: &[Workload; 2],
        mut abi_difference: Option<String>,
        vertex_shaders: impl FnOnce() -> [Option<Vec<u8>>; 2],
        severities: Severities,
    ) -> Self {
        let code = || {
            workloads
                .iter()
                .flat_map(|workload| workload.program.instructions())
                .map(|at| &at.instruction)
        };
        if workloads[0].wave_size() != workloads[1].wave_size() && code().any(depends_on_wave_size)
        {
            abi_difference
                .get_or_insert("their wave sizes differ, and the code looks across lanes".into());
        }
        let mut hint = None;
        if code().any(|instruction| matches!(instruction.body, Body::Parameter(_))) {
            let moved = "a compiler may move arithmetic on an attribute into the vertex shader";
            match vertex_shaders() {
                [Some(a), Some(b)] if a == b => {}
                [Some(_), Some(_)] => {
                    abi_difference
                        .get_or_insert(format!("their vertex shaders differ too, and {moved}"));
                }
                _ => hint = Some(format!("both got the same attributes, but {moved}")),
            }
        }
        Self {
            returned: ReturnRegisters::of(workloads.each_ref()),
            tolerance: FloatTolerance::of(code()),
            abi_difference,
            hint,
            severities,
        }
    }
}

/// Whether the instruction looks beyond its own quad, or counts the bits of what may be a lane mask.
fn depends_on_wave_size(instruction: &Instruction) -> bool {
    let info = instruction.info();
    let dpp = if let Body::Vector(alu) = &instruction.body { alu.dpp } else { None };
    // A swizzle stays within 32 lanes.
    info.cross_lane().is_some_and(|kind| kind != CrossLane::Swizzle)
        || info.alu_kind() == Some(AluKind::CountLowerLanes)
        || info
            .salu()
            .is_some_and(|salu| matches!(salu.kind, AluKind::BitCount | AluKind::TrailingZeros))
        || dpp.is_some_and(|dpp| !matches!(dpp.pattern, DppPattern::QuadPermute(_)))
}
