//! What an instruction reads and writes, and where it may branch.

use crate::{
    Addressing, AtomicFunction, Body, Class, ConditionRegister, GprIndexOp, Instruction, Matrix,
    Op, OpInfo, Operand, Registers, ScalarAlu, Target, VectorAlu, slot,
};

/// State that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// Scalar slots.
    Scalar(Registers),
    /// VGPRs.
    Vector(Registers),
    /// The scalar condition code.
    Scc,
}

#[derive(Default)]
struct Locations(Vec<Location>);

impl Locations {
    fn operands(&mut self, operands: impl IntoIterator<Item = Operand>) {
        self.0.extend(operands.into_iter().filter_map(|operand| match operand {
            Operand::Scalar(registers) => Some(Location::Scalar(registers)),
            Operand::Vector(registers) => Some(Location::Vector(registers)),
            Operand::Special(crate::Special::Scc) => Some(Location::Scc),
            _ => None,
        }));
    }

    fn vectors(&mut self, runs: impl IntoIterator<Item = Registers>) {
        self.0.extend(runs.into_iter().map(Location::Vector));
    }

    fn vgprs(&mut self, numbers: impl IntoIterator<Item = u8>) {
        self.vectors(numbers.into_iter().map(|first| Registers { first, count: 1 }));
    }

    fn scalar_if(&mut self, condition: bool, first: u8, count: u8) {
        self.0.extend(condition.then_some(Location::Scalar(Registers { first, count })));
    }
}

/// How many words of EXEC a `saveexec` or `wrexec` operation works on.
fn exec_words(info: &OpInfo) -> u8 {
    1 + u8::from(info.is_64_bit())
}

impl Instruction {
    /// The byte offset of a branch's or call's fixed target, given the instruction's own offset.
    pub fn branch_target(&self, own_offset: u32) -> Option<u32> {
        let Body::Scalar(alu) = &self.body else { return None };
        let distance = 4 * i32::from(alu.immediate.cast_signed());
        let is_direct = self.info().branch()?.is_direct();
        is_direct.then(|| own_offset.wrapping_add(4).wrapping_add_signed(distance))
    }

    /// Whether the instruction does nothing while EXEC is empty.
    pub fn needs_a_lane(&self) -> bool {
        use Op::{EXP, V_NOP, V_READFIRSTLANE_B32, V_READLANE_B32, V_WRITELANE_B32};
        let ignores_exec = [V_READLANE_B32, V_WRITELANE_B32, V_READFIRSTLANE_B32, V_NOP, EXP];
        self.is_per_lane() && !ignores_exec.contains(&self.op())
    }

    /// Whether EXEC decides which lanes the instruction works for.
    pub fn is_per_lane(&self) -> bool {
        !matches!(self.body, Body::Scalar(_) | Body::ScalarMemory(_))
    }

    /// What the instruction reads. This leaves out MODE, EXEC as the mask of a per-lane instruction,
    /// and the bits of a destination that keep their value.
    pub fn reads(&self, target: Target) -> Vec<Location> {
        let info = self.info();
        let mut all = Locations::default();
        let takes_data = info.writes_memory();
        match &self.body {
            Body::Scalar(alu) => scalar_reads(info, alu, target, &mut all),
            Body::Vector(alu) => vector_reads(info, alu, &mut all),
            Body::Dual(halves) => halves
                .iter()
                .for_each(|half| vector_reads(half.opcode.op().info(), &half.alu, &mut all)),
            Body::Parameter(load) => {
                all.operands(load.sources.iter().flatten().map(|source| source.operand));
                all.vgprs((self.op() == Op::V_INTERP_P2_F32).then_some(load.destination));
                all.scalar_if(true, slot::M0, 1);
            }
            Body::ScalarMemory(access) => {
                all.operands(
                    [access.base, access.scalar_offset, access.data.filter(|_| takes_data)]
                        .into_iter()
                        .flatten(),
                );
            }
            Body::Buffer(access) => {
                all.operands(access.resource.into_iter().chain(access.scalar_offset));
                all.vgprs(access.index.into_iter().chain(access.vector_offset));
                all.vectors(access.data.filter(|_| takes_data));
                all.scalar_if(access.lds, slot::M0, 1);
            }
            Body::Flat(access) => {
                all.operands(access.scalar_address);
                all.vectors(access.vector_address.into_iter().chain(access.data));
                all.scalar_if(access.lds, slot::M0, 1);
            }
            Body::Lds(access) => {
                all.vgprs(access.address);
                all.vectors(access.data.into_iter().flatten());
                // Whether `ds_append` and `ds_consume` add M0 is open, and ACO does not set it.
                let addressing = info.memory().map(|memory| memory.addressing);
                all.scalar_if(addressing == Some(Addressing::ThreadId), slot::M0, 1);
            }
            Body::Image(access) => {
                all.operands(std::iter::once(access.resource).chain(access.sampler));
                all.vgprs(access.address.iter().copied());
                all.vectors(access.data.filter(|_| takes_data));
            }
            Body::Export(export) => {
                let bits: [u8; 4] = if export.compressed { [3, 12, 0, 0] } else { [1, 2, 4, 8] };
                all.vgprs(
                    export
                        .sources
                        .into_iter()
                        .zip(bits)
                        .filter(|(_, bits)| export.enabled & bits != 0)
                        .map(|(vgpr, _)| vgpr),
                );
            }
        }
        all.0
    }

    /// What the instruction writes, before any relative indexing.
    pub fn writes(&self, target: Target) -> Vec<Location> {
        let info = self.info();
        let mut all = Locations::default();
        let loads = !info.writes_memory();
        // A compare-and-swap returns one value for the two that it takes.
        let result = |data: Registers| {
            if info.atomic().is_some_and(|atomic| atomic.function == AtomicFunction::CompareSwap) {
                Registers { count: data.count.div_ceil(2), ..data }
            } else {
                data
            }
        };
        match &self.body {
            Body::Scalar(alu) => {
                all.operands(alu.destination);
                all.scalar_if(info.writes_exec(), slot::EXEC, exec_words(info));
                all.scalar_if(
                    matches!(info.class, Class::GprIndex(change) if change != GprIndexOp::Off),
                    slot::M0,
                    1,
                );
                all.0.extend(info.writes_scc().then_some(Location::Scc));
            }
            Body::Vector(alu) => {
                all.operands(
                    alu.destination
                        .map(|result| result.operand)
                        .into_iter()
                        .chain(alu.mask_destination),
                );
                all.operands(
                    alu.sources[0]
                        .filter(|_| matches!(info.class, Class::Swap { .. }))
                        .map(|source| source.operand),
                );
                all.scalar_if(info.writes_exec(), slot::EXEC, target.wave_size.mask_dwords());
            }
            Body::Dual(halves) => {
                all.operands(halves.iter().filter_map(|half| Some(half.alu.destination?.operand)))
            }
            Body::Parameter(load) => all.vgprs([load.destination]),
            Body::ScalarMemory(access) => all.operands(access.data.filter(|_| loads)),
            Body::Buffer(access) => {
                all.vectors(access.data.filter(|_| loads || access.returns).map(result))
            }
            Body::Flat(access) => all.vectors(access.destination),
            // The first eight stream-out registers have 32 bits, and ACO uses the second VGPR of
            // the pair for something else (RDNA3 12.6.1).
            Body::Lds(access) if matches!(info.class, Class::Gds(_)) && access.offset < 32 => {
                all.vgprs(access.destination.map(|pair| pair.first));
            }
            Body::Lds(access) => all.vectors(access.destination),
            Body::Image(access) => {
                all.vectors(access.data.filter(|_| loads || access.returns).map(result))
            }
            Body::Export(_) => {}
        }
        all.0
    }
}

fn scalar_reads(info: &OpInfo, alu: &ScalarAlu, target: Target, all: &mut Locations) {
    all.operands(alu.sources.iter().flatten().map(|&(operand, _)| operand));
    let reads_destination = info.salu().is_some_and(|salu| salu.reads_destination);
    all.operands(alu.destination.filter(|_| reads_destination));
    let mask = target.wave_size.mask_dwords();
    let tested = info.condition().map(|condition| condition.register);
    all.scalar_if(matches!(info.class, Class::SaveExec(_)), slot::EXEC, exec_words(info));
    all.scalar_if(tested == Some(ConditionRegister::Exec), slot::EXEC, mask);
    all.scalar_if(tested == Some(ConditionRegister::Vcc), slot::VCC, mask);
    all.scalar_if(matches!(info.class, Class::ScalarMoveRelative(_)), slot::M0, 1);
    all.0.extend(info.reads_scc().then_some(Location::Scc));
}

fn vector_reads(info: &OpInfo, alu: &VectorAlu, all: &mut Locations) {
    all.operands(alu.sources.iter().flatten().map(|source| source.operand).chain(alu.mask_source));
    let reads_destination =
        matches!(info.class, Class::Swap { .. } | Class::Matrix(Matrix { is_sparse: true, .. }));
    all.operands(alu.destination.filter(|_| reads_destination).map(|result| result.operand));
    all.scalar_if(info.indexes_vgprs(), slot::M0, 1);
}
