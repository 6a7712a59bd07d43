//! Scans the code once from top to bottom, and notes what each input is used as.

mod addresses;
mod operations;
pub(super) mod summary;

use quadwave_isa::{
    BarrierOp, Body, Class, Instruction, Location, MemorySpace, Op, Operand, Registers, Segment,
    ValueType, slot,
};
use quadwave_loader::{Driver, Shader, Stage};
use quadwave_report::Error;

use self::operations::Transfer;
use self::summary::{Use, Uses, registers};
use super::flow::{FIRST_VGPR, Joins, Register, Value};
use super::input_source::InputSource;

/// ACO encodes an undefined operand as the constant 0, whose code an export reads as this VGPR.
const ACO_UNDEFINED: u8 = 128;

fn located(location: Location) -> std::ops::Range<Register> {
    match location {
        Location::Scalar(slots) => registers(Operand::Scalar(slots)),
        Location::Vector(vgprs) => registers(Operand::Vector(vgprs)),
        Location::Scc => 0..0,
    }
}

impl Uses {
    pub(super) fn of(shader: &Shader) -> Result<Self, Error> {
        let program = quadwave_tools::LoadedProgram::new(shader, 0, Default::default())?.program;
        let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
        let end = own.map_or(u32::MAX, |range| range.end);
        let (mut uses, mut joins) = (Self::default(), Joins::new(&shader.abi));
        for at in program.instructions()[program.entry()..].iter().take_while(|at| at.offset < end)
        {
            joins.arrive(at, &mut uses.state);
            uses.follow(&at.instruction, shader);
            joins.leave(at, &uses.state);
        }
        uses.has_loop = joins.has_loop;
        Ok(uses)
    }

    fn follow(&mut self, instruction: &Instruction, shader: &Shader) {
        let (op, target) = (instruction.op(), shader.target);
        self.has_barrier |=
            matches!(op.class(), Class::Barrier(barrier) if barrier != BarrierOp::GetState);
        self.stores |= operations::stores(op);
        self.needs_quads |= operations::needs_quads(op);
        // A function's argument VGPRs count as inputs even after a write, since a write under a
        // partial EXEC leaves the argument in the other lanes.
        let argument_vgprs = if shader.abi.stage == Some(Stage::Function) { 32 } else { 0 };
        let mut undefined = None;
        if let Body::Export(export) = &instruction.body
            && shader.driver == Some(Driver::Radv)
            && !export.compressed
            && !self.state.values.contains_key(&(FIRST_VGPR + usize::from(ACO_UNDEFINED)))
        {
            undefined = Some(FIRST_VGPR + usize::from(ACO_UNDEFINED));
            let channels = (0..4).filter(|&channel| {
                export.enabled >> channel & 1 != 0 && export.sources[channel] == ACO_UNDEFINED
            });
            *self.undefined_channels.entry(export.target).or_default() |=
                channels.map(|channel| 1 << channel).sum::<u8>();
        }
        let reads = instruction.reads(target).into_iter().flat_map(located);
        for register in reads.filter(|&register| Some(register) != undefined) {
            self.note(self.value(register), Use::Integer);
            if self.state.maybe_unwritten.contains(&register) {
                self.note(Value::Input(InputSource::sgpr(register as u32), 0), Use::Integer);
            }
            let is_unwritten = !self.state.values.contains_key(&register);
            if register >= FIRST_VGPR && (is_unwritten || register < FIRST_VGPR + argument_vgprs) {
                self.vgprs.entry((register - FIRST_VGPR) as u8).or_default();
            }
        }
        let results = self.results(instruction);
        for register in instruction.writes(target).into_iter().flat_map(located) {
            self.state.values.insert(register, Value::Other);
            self.state.maybe_unwritten.remove(&register);
            self.packed.remove(&register);
            self.packed.extend(operations::packs_halves(op).then_some(register));
        }
        self.state.values.extend(results);
    }

    /// Notes what the instruction uses its operands as, and returns what is known of its results.
    fn results(&mut self, instruction: &Instruction) -> Vec<(Register, Value)> {
        let op = instruction.op();
        match &instruction.body {
            Body::Scalar(alu) => {
                let sources: Vec<_> = alu.sources.iter().flatten().copied().collect();
                return match op {
                    Op::S_MOVK_I32 => Vec::from_iter(
                        alu.destination.and_then(|destination| registers(destination).next()).map(
                            |register| (register, Value::Constant(alu.immediate as i16 as u32)),
                        ),
                    ),
                    _ => self.arithmetic(op, alu.destination, &sources),
                };
            }
            Body::Vector(alu) => return self.vector(op, alu),
            Body::Dual(halves) => {
                return halves
                    .iter()
                    .flat_map(|half| self.vector(half.opcode.op(), &half.alu))
                    .collect();
            }
            Body::Parameter(load) if op != Op::LDS_DIRECT_LOAD => {
                self.note(self.value(slot::M0.into()), Use::PrimMask);
                self.attributes = self.attributes.max(usize::from(load.attribute) + 1);
                self.barycentric(load.sources[0].map(|source| source.operand));
                if op == Op::V_INTERP_MOV_F32 || op.class() == Class::ParameterLoad {
                    let (number, channel) = (load.attribute.into(), load.channel.into());
                    let vgpr = FIRST_VGPR + usize::from(load.destination);
                    return vec![(vgpr, Value::Attribute { number, channel })];
                }
            }
            Body::ScalarMemory(load) if let Some(base) = load.base => {
                let has_descriptor = op == Op::S_BUFFER_PREFETCH_DATA
                    || op
                        .info()
                        .memory()
                        .is_some_and(|memory| memory.space == MemorySpace::ScalarBuffer);
                let pointer =
                    if has_descriptor { self.buffer(base, false) } else { self.pointer(base) };
                let offset = match load.scalar_offset.map(|offset| self.word(offset, 0)) {
                    Some(Value::Constant(offset)) => i64::from(offset),
                    Some(Value::Input(index, added) | Value::Scaled(index, added)) => {
                        self.note(Value::Input(index, 0), Use::Index);
                        added
                    }
                    _ => 0,
                };
                let Some((pointer, added)) = pointer else { return Vec::new() };
                let first = InputSource { pointer: Some(pointer.into()), index: 0 };
                let loaded = |(register, word)| {
                    Some((
                        register,
                        Value::Input(
                            first.moved((added + offset + i64::from(load.offset)) / 4 + word)?,
                            0,
                        ),
                    ))
                };
                return load
                    .data
                    .into_iter()
                    .flat_map(registers)
                    .zip(0..)
                    .filter_map(loaded)
                    .collect();
            }
            Body::Buffer(access) if let Some(resource) = access.resource => {
                drop(self.buffer(resource, access.index.is_some()))
            }
            Body::Flat(access) if access.segment != Segment::Scratch => {
                access
                    .scalar_address
                    .or(access.vector_address.map(Operand::Vector))
                    .and_then(|address| self.pointer(address));
            }
            Body::Image(access) => self.image(op, access),
            Body::Export(export) => {
                let is_packed = export.enabled & 1 != 0
                    && self.packed.contains(&(FIRST_VGPR + usize::from(export.sources[0])));
                *self.exports.entry(export.target).or_default() |= is_packed || export.compressed;
            }
            _ => {}
        }
        Vec::new()
    }

    fn vector(&mut self, op: Op, alu: &quadwave_isa::VectorAlu) -> Vec<(Register, Value)> {
        let sources: Vec<_> = alu
            .sources
            .iter()
            .flatten()
            .map(|source| (source.operand, source.value_type))
            .collect();
        if alu.wait_exp.is_some() {
            self.barycentric(sources.get(1).map(|source| source.0));
        }
        self.arithmetic(op, alu.destination.map(|result| result.operand), &sources)
    }

    fn barycentric(&mut self, operand: Option<Operand>) {
        if let Some(Operand::Vector(Registers { first, .. })) = operand
            && self.vgprs.contains_key(&first)
        {
            self.barycentrics.insert(first);
        }
    }

    /// Follows an ALU instruction. Its result remains a known input if it is a copy, a sum that
    /// makes an address, or a mask that patches a descriptor.
    fn arithmetic(
        &mut self,
        op: Op,
        destination: Option<Operand>,
        sources: &[(Operand, ValueType)],
    ) -> Vec<(Register, Value)> {
        for &(operand, _) in sources.iter().filter(|(_, value_type)| *value_type == ValueType::F32)
        {
            self.note(self.word(operand, 0), Use::Float);
            if let Operand::Vector(vgprs) = operand
                && !self.state.values.contains_key(&(FIRST_VGPR + usize::from(vgprs.first)))
            {
                self.vgprs.insert(vgprs.first, true);
            }
        }
        if operations::reads_counts(op) {
            for &(operand, _) in sources {
                if let Value::Input(source, _) = self.word(operand, 0) {
                    self.counts.insert(source);
                }
            }
        }
        if operations::reads_integers(op) {
            for &(operand, _) in sources {
                if let Value::Attribute { number, channel } = self.word(operand, 0) {
                    self.integer_attributes.insert((number, channel));
                }
            }
        }
        let transfer = operations::transfer(op);
        let result = |word| {
            let mut values: Vec<_> =
                sources.iter().map(|source| self.word(source.0, word)).collect();
            let constant = values.iter().find_map(|value| {
                if let Value::Constant(bits) = value { Some(i64::from(*bits as i32)) } else { None }
            });
            if let [Value::Constant(a), Value::Constant(b)] = values[..] {
                // Folding constants follows the first iteration of a loop over an array, which
                // shows the types of the array's members.
                match op {
                    Op::S_ADD_U32 | Op::S_ADD_I32 => {
                        return Some(Value::Constant(a.wrapping_add(b)));
                    }
                    Op::S_MUL_I32 => return Some(Value::Constant(a.wrapping_mul(b))),
                    Op::S_LSHL_B32 => return Some(Value::Constant(a.wrapping_shl(b))),
                    _ => {}
                }
            }
            match transfer {
                Transfer::Copy => values.pop(),
                Transfer::WideAddend => values.pop().filter(|addend| *addend != Value::Other),
                Transfer::ShiftLeft | Transfer::Multiply if word == 0 => {
                    let factor = if transfer == Transfer::ShiftLeft {
                        1 << (constant? & 31)
                    } else {
                        constant?
                    };
                    values.into_iter().find_map(|value| value.scaled(factor))
                }
                Transfer::Add if !values.iter().any(|value| matches!(value, Value::Input(..))) => {
                    values.into_iter().find_map(|value| match value {
                        Value::Scaled(source, added) => {
                            Some(Value::Scaled(source, added + constant.unwrap_or(0)))
                        }
                        _ => None,
                    })
                }
                Transfer::Add | Transfer::Patch if !operations::is_float(op) => {
                    values.into_iter().find_map(|value| match value {
                        Value::Input(source, added) => Some(Value::Input(
                            source,
                            added + constant.filter(|_| transfer == Transfer::Add).unwrap_or(0),
                        )),
                        _ => None,
                    })
                }
                _ => None,
            }
        };
        let written = destination
            .into_iter()
            .flat_map(registers)
            .filter(|&register| register < slot::EXEC.into() || register >= FIRST_VGPR);
        written.enumerate().filter_map(|(word, register)| Some((register, result(word)?))).collect()
    }
}
