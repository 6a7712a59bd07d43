//! The registers that an instruction reads and writes.

use quadwave_isa::{Body, Instruction, Location, Op, Operand, Pipe, Target, VectorAlu, slot};

/// Stands for SCC among the scalar slots.
pub(crate) const SCC: u8 = slot::COUNT as u8;

/// The slot of `null`. A lane mask that is written there takes the same time as any other.
const NULL: u8 = slot::M0 - 1;

/// The VGPRs and the scalar slots of an instruction.
#[derive(Clone, Debug)]
pub(crate) struct RegisterUse {
    /// The VGPRs read, in the order in which they are fetched.
    pub vector_reads: Vec<u8>,
    pub vector_writes: Vec<u8>,
    pub scalar_reads: Vec<u8>,
    pub scalar_writes: Vec<u8>,
}

impl RegisterUse {
    pub(crate) fn of(instruction: &Instruction, target: Target) -> Self {
        let (vgprs, scalar_reads) = split(instruction.reads(target));
        let (vector_writes, mut scalar_writes) = split(instruction.writes(target));
        let vector_reads = match &instruction.body {
            Body::Vector(alu) if instruction.pipe() != Pipe::Matrix => {
                operands(alu, instruction.op())
            }
            Body::Dual(halves) => {
                halves.iter().flat_map(|half| operands(&half.alu, half.opcode.op())).collect()
            }
            _ => vgprs,
        };
        if let Body::Vector(VectorAlu { mask_destination: Some(Operand::Null), .. }) =
            instruction.body
        {
            scalar_writes.push(NULL);
        }
        Self { vector_reads, vector_writes, scalar_reads, scalar_writes }
    }
}

/// Splits locations into VGPR numbers and scalar slots.
fn split(locations: Vec<Location>) -> (Vec<u8>, Vec<u8>) {
    let (mut vectors, mut scalars) = (Vec::new(), Vec::new());
    for location in locations {
        match location {
            Location::Vector(registers) => {
                vectors.extend(registers.indices().map(|vgpr| vgpr as u8))
            }
            Location::Scalar(registers) => {
                scalars.extend(registers.indices().map(|slot| slot as u8))
            }
            Location::Scc => scalars.push(SCC),
        }
    }
    (vectors, scalars)
}

/// The VGPRs of a VALU instruction's sources, each once, in fetch order. A `*rev` operation fetches its second
/// source first.
fn operands(alu: &VectorAlu, op: Op) -> Vec<u8> {
    let mut sources = alu.sources;
    if op.info().valu().is_some_and(|valu| valu.is_reversed) {
        sources.swap(0, 1);
    }
    let vgprs = sources.into_iter().flatten().filter_map(|source| match source.operand {
        Operand::Vector(vgprs) => Some(vgprs.indices()),
        _ => None,
    });
    let mut distinct = Vec::new();
    for vgpr in vgprs.flatten().map(|vgpr| vgpr as u8) {
        distinct.extend((!distinct.contains(&vgpr)).then_some(vgpr));
    }
    distinct
}
