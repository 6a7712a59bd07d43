//! How values flow through each class of operation.

use quadwave_isa::{Body, Branch, Class, CrossLane, Hint, Instruction};

use crate::logic::{Logic, logic};

/// How values flow through an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    /// The instruction writes no register, as with `s_nop` and `s_waitcnt`.
    None,
    Scalar,
    /// A scalar operation that works bit by bit, as those on lane masks do.
    Logic(Logic),
    Branch,
    /// Each lane's results depend on its own operands.
    Vector,
    /// VINTERP, which reads fixed lanes of each quad for P0, P10 and P20.
    Interpolation,
    /// DPP, permlanes, swizzles and permutes.
    Move {
        fetches_inactive: bool,
    },
    ReadLane,
    WriteLane,
    Memory,
    Export,
}

impl Flow {
    pub(crate) fn of(instruction: &Instruction, writes_registers: bool) -> Self {
        let scalar = || match &instruction.body {
            Body::Scalar(alu) if writes_registers => {
                logic(instruction.info(), alu).map_or(Self::Scalar, Self::Logic)
            }
            _ => Self::None,
        };
        if let Body::Vector(alu) = &instruction.body
            && let Some(dpp) = alu.dpp
        {
            return Self::Move { fetches_inactive: dpp.fetch_inactive };
        }
        match instruction.info().class {
            Class::Branch(Branch::Always | Branch::Call | Branch::SubvectorLoop) => scalar(),
            Class::Branch(_) => Self::Branch,
            Class::Hint(Hint::VectorNop | Hint::VectorFlush) => Self::Vector,
            Class::Hint(Hint::LdsNop) => Self::Memory,
            Class::Salu(_)
            | Class::ScalarCompare(_)
            | Class::SaveExec(_)
            | Class::ScalarMoveRelative(_)
            | Class::GprIndex(_)
            | Class::GetPc
            | Class::End(_)
            | Class::Trap(_)
            | Class::Wait(_)
            | Class::Hint(_)
            | Class::Barrier(_)
            | Class::Message(_)
            | Class::HardwareRegister(_)
            | Class::AllocateVgprs => scalar(),
            Class::CrossLane(kind) => match kind {
                CrossLane::ReadLane | CrossLane::ReadFirstLane => Self::ReadLane,
                CrossLane::WriteLane => Self::WriteLane,
                CrossLane::Permlane16 { .. } | CrossLane::Permlane64 => {
                    Self::Move { fetches_inactive: true }
                }
                CrossLane::Swizzle | CrossLane::Permute => Self::Move { fetches_inactive: false },
                CrossLane::BackwardPermute { fetches_inactive } => Self::Move { fetches_inactive },
            },
            // VINTRP reads the attribute from LDS, and so only its own lane of any VGPR.
            Class::Interpolate(_) if matches!(instruction.body, Body::Parameter(_)) => Self::Vector,
            Class::Interpolate(_) => Self::Interpolation,
            Class::Valu(_)
            | Class::VectorCompare(_)
            | Class::Matrix(_)
            | Class::VectorMoveRelative(_)
            | Class::Swap { .. }
            | Class::ParameterLoad
            | Class::LdsDirectLoad
            | Class::Illegal => Self::Vector,
            Class::Memory(_)
            | Class::Image(_)
            | Class::Cache(_)
            | Class::Clock
            | Class::Gds(_)
            | Class::RayStack => Self::Memory,
            Class::Export => Self::Export,
        }
    }
}
