//! An operation's properties, and the facts that several passes derive from them.

use super::alu::{AluKind, Compare, CrossLane, Salu, Valu};
use super::class::Class;
use super::control::{BarrierOp, Branch, Condition, ConditionRegister, End, Hint, Trap};
use super::data_type::DataType;
use super::memory::{Access, AtomicOp, ImageOp, MemoryOp, MemorySpace, Payload, RegisterHalf};

/// The unit that runs an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipe {
    /// Scalar arithmetic.
    Scalar,
    /// Branches, jumps, calls and `s_endpgm`.
    Branch,
    /// Waits, delays, barriers, `s_nop`, `s_clause` and other hints.
    Control,
    /// `s_sendmsg*` and `s_ttracedata*`.
    Message,
    /// Vector arithmetic that is none of the next three: VOPD and interpolation included.
    Vector,
    /// Reciprocals, roots, logarithms, exponentials, sines and cosines of up to 32 bits.
    Transcendental,
    /// Every f64 operation.
    Double,
    /// WMMA.
    Matrix,
    /// SMEM.
    ScalarMemory,
    /// Buffer, flat, global, scratch and image instructions.
    VectorMemory,
    /// DS.
    Lds,
    /// LDSDIR: parameter and direct loads.
    LdsDirect,
    /// EXP.
    Export,
}

/// The properties of an operation, which are the same on every chip that has it.
#[derive(Debug, PartialEq, Eq)]
pub struct OpInfo {
    /// What the operation does.
    pub class: Class,
    /// The types in its name, in order. Where there are several, the result's comes first.
    pub types: &'static [DataType],
}

impl OpInfo {
    /// The last type in the name, which is that of the main source.
    pub fn source_type(&self) -> Option<DataType> {
        self.types.last().copied()
    }

    /// The first type in the name, which is that of the result unless this is a compare.
    pub fn result_type(&self) -> Option<DataType> {
        self.types.first().copied()
    }

    /// Whether the name has this type anywhere.
    pub fn has_type(&self, data_type: DataType) -> bool {
        self.types.contains(&data_type)
    }

    /// Whether the last type in the name has 64 bits.
    pub fn is_64_bit(&self) -> bool {
        self.source_type().is_some_and(|source| source.bits() == 64)
    }

    /// The properties of scalar arithmetic.
    pub fn salu(&self) -> Option<Salu> {
        if let Class::Salu(salu) = self.class { Some(salu) } else { None }
    }

    /// The properties of vector arithmetic.
    pub fn valu(&self) -> Option<Valu> {
        if let Class::Valu(valu) = self.class { Some(valu) } else { None }
    }

    /// The family of scalar or vector arithmetic.
    pub fn alu_kind(&self) -> Option<AluKind> {
        self.salu().map(|salu| salu.kind).or(self.valu().map(|valu| valu.kind))
    }

    /// The properties of a scalar or vector compare.
    pub fn compare(&self) -> Option<Compare> {
        let (Class::ScalarCompare(compare) | Class::VectorCompare(compare)) = self.class else {
            return None;
        };
        Some(compare)
    }

    /// The kind of a branch, jump or call.
    pub fn branch(&self) -> Option<Branch> {
        if let Class::Branch(branch) = self.class { Some(branch) } else { None }
    }

    /// What a branch on SCC, VCC or EXEC tests.
    pub fn condition(&self) -> Option<Condition> {
        if let Branch::If(condition) = self.branch()? { Some(condition) } else { None }
    }

    /// The kind of a move between lanes.
    pub fn cross_lane(&self) -> Option<CrossLane> {
        if let Class::CrossLane(kind) = self.class { Some(kind) } else { None }
    }

    /// The properties of a load, store or atomic that is not an image operation.
    pub fn memory(&self) -> Option<MemoryOp> {
        if let Class::Memory(memory) = self.class { Some(memory) } else { None }
    }

    /// The kind of an image operation.
    pub fn image(&self) -> Option<ImageOp> {
        if let Class::Image(image) = self.class { Some(image) } else { None }
    }

    /// The data of a load or store that is not an image operation.
    pub fn payload(&self) -> Option<Payload> {
        match self.memory()?.access {
            Access::Load(payload) | Access::Store(payload) => Some(payload),
            Access::Atomic(_) | Access::Append | Access::Consume => None,
        }
    }

    /// The half of a VGPR at which the data of a `d16` load or store begins.
    pub fn d16_half(&self) -> Option<RegisterHalf> {
        match self.payload()? {
            Payload::Raw(data) => data.half,
            Payload::Formatted { half, .. } => half,
            Payload::Block | Payload::Transposed => None,
        }
    }

    /// The atomic, in any address space or on an image.
    pub fn atomic(&self) -> Option<AtomicOp> {
        let (Class::Memory(MemoryOp { access: Access::Atomic(atomic), .. })
        | Class::Image(ImageOp::Atomic(atomic))) = self.class
        else {
            return None;
        };
        Some(atomic)
    }

    /// Whether this is a plain load from any address space or an image. Samples do not count.
    pub fn is_load(&self) -> bool {
        matches!(
            self.class,
            Class::Memory(MemoryOp { access: Access::Load(_), .. })
                | Class::Image(ImageOp::Load(_) | ImageOp::LoadSamples)
        )
    }

    /// Whether this is a plain store to any address space or an image.
    pub fn is_store(&self) -> bool {
        matches!(
            self.class,
            Class::Memory(MemoryOp { access: Access::Store(_), .. })
                | Class::Image(ImageOp::Store(_))
        )
    }

    /// Whether this is a store or an atomic of any kind, in LDS and scratch too.
    pub fn writes_memory(&self) -> bool {
        match self.class {
            Class::Memory(memory) => match memory.access {
                Access::Load(_) => false,
                Access::Store(_) | Access::Atomic(_) | Access::Append | Access::Consume => true,
            },
            Class::Image(image) => match image {
                ImageOp::Store(_) | ImageOp::Atomic(_) => true,
                ImageOp::Load(_) | ImageOp::LoadSamples | ImageOp::IntersectRay => false,
                ImageOp::Sample(_) | ImageOp::Gather(_) | ImageOp::GatherHorizontal => false,
                ImageOp::GetLod | ImageOp::GetResinfo => false,
            },
            Class::Gds(_) | Class::RayStack => true,
            Class::Salu(_)
            | Class::ScalarCompare(_)
            | Class::SaveExec(_)
            | Class::ScalarMoveRelative(_)
            | Class::GprIndex(_)
            | Class::GetPc
            | Class::Branch(_)
            | Class::End(_)
            | Class::Trap(_)
            | Class::Wait(_)
            | Class::Hint(_)
            | Class::Barrier(_)
            | Class::Message(_)
            | Class::HardwareRegister(_)
            | Class::AllocateVgprs
            | Class::Valu(_)
            | Class::VectorCompare(_)
            | Class::Matrix(_)
            | Class::CrossLane(_)
            | Class::VectorMoveRelative(_)
            | Class::Swap { .. }
            | Class::Interpolate(_)
            | Class::ParameterLoad
            | Class::LdsDirectLoad
            | Class::Illegal
            | Class::Cache(_)
            | Class::Clock
            | Class::Export => false,
        }
    }

    /// Whether SCC is an input although no operand names it.
    pub fn reads_scc(&self) -> bool {
        self.salu().is_some_and(|salu| salu.reads_scc)
            || self.condition().is_some_and(|test| test.register == ConditionRegister::Scc)
    }

    /// Whether SCC is an output.
    pub fn writes_scc(&self) -> bool {
        matches!(
            self.class,
            Class::Salu(Salu { writes_scc: true, .. })
                | Class::ScalarCompare(_)
                | Class::SaveExec(_)
                | Class::Barrier(BarrierOp::SignalIsFirst)
        )
    }

    /// Whether EXEC is an output although no operand names it.
    pub fn writes_exec(&self) -> bool {
        matches!(
            self.class,
            Class::SaveExec(_) | Class::VectorCompare(Compare { writes_exec: true, .. })
        )
    }

    /// Whether M0 is added to the number of a VGPR operand.
    pub fn indexes_vgprs(&self) -> bool {
        matches!(self.class, Class::VectorMoveRelative(_) | Class::Swap { is_relative: true })
    }

    /// Whether a wave may go on to the next instruction.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self.class,
            Class::Branch(Branch::Always | Branch::SetPc)
                | Class::End(_)
                | Class::Trap(Trap::Enter)
        )
    }

    /// The unit that runs the operation.
    pub fn pipe(&self) -> Pipe {
        match self.class {
            Class::Salu(_)
            | Class::ScalarCompare(_)
            | Class::SaveExec(_)
            | Class::ScalarMoveRelative(_)
            | Class::GprIndex(_)
            | Class::GetPc
            | Class::HardwareRegister(_)
            | Class::AllocateVgprs
            | Class::Barrier(BarrierOp::GetState) => Pipe::Scalar,
            Class::End(End::Padding) => Pipe::Control,
            Class::Branch(_) | Class::End(_) | Class::Trap(Trap::Return) => Pipe::Branch,
            Class::Message(_) | Class::Hint(Hint::TraceData) => Pipe::Message,
            Class::Hint(Hint::VectorNop | Hint::VectorFlush) => Pipe::Vector,
            Class::Hint(Hint::LdsNop) | Class::Gds(_) | Class::RayStack => Pipe::Lds,
            Class::Hint(_) | Class::Trap(_) | Class::Wait(_) | Class::Barrier(_) => Pipe::Control,
            Class::Matrix(_) => Pipe::Matrix,
            Class::Valu(_) | Class::VectorCompare(_) if self.has_type(DataType::F64) => {
                Pipe::Double
            }
            Class::Valu(Valu { kind: AluKind::Transcendental(_), .. }) => Pipe::Transcendental,
            Class::CrossLane(kind) if kind.is_ds() => Pipe::Lds,
            Class::Valu(_)
            | Class::VectorCompare(_)
            | Class::CrossLane(_)
            | Class::VectorMoveRelative(_)
            | Class::Swap { .. }
            | Class::Interpolate(_)
            | Class::Illegal => Pipe::Vector,
            Class::ParameterLoad | Class::LdsDirectLoad => Pipe::LdsDirect,
            Class::Memory(memory) => {
                use MemorySpace::*;
                match memory.space {
                    ScalarGlobal | ScalarBuffer | ScalarScratch => Pipe::ScalarMemory,
                    Buffer | TypedBuffer | Flat | Global | Scratch => Pipe::VectorMemory,
                    Lds => Pipe::Lds,
                }
            }
            Class::Cache(cache) if cache.is_scalar => Pipe::ScalarMemory,
            Class::Clock => Pipe::ScalarMemory,
            Class::Image(_) | Class::Cache(_) => Pipe::VectorMemory,
            Class::Export => Pipe::Export,
        }
    }
}
