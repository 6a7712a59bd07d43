//! Places a test input in registers and memory, as the calling convention prescribes.

use std::collections::BTreeMap;

use fastrand::Rng;
use quadwave_ir::{LaneValue, Parameter, Scalar, Type};
use quadwave_loader::{ArgumentKind, Shader};
use quadwave_scenario::model::{Data, DataMap};
use quadwave_scenario::prepare::data::words_of;

use quadwave_wave::scratch_descriptor;

use super::convention::Convention;
use super::layout;
use super::layout::{Layout, Slot};
use crate::input::encode;
use crate::input::runtime::{IMPLICIT_ARGUMENTS, PACKET};
use crate::input::test_input::{Argument, TestInput};

/// What an input sets before the first instruction. Descriptors and addresses are kept as
/// references to named resources where possible.
pub(crate) enum InitialState {
    Wave(Registers),
    /// A kernel's arguments.
    Kernel(Vec<Data>),
}

/// The registers and stack that a wave begins with.
#[derive(Default)]
pub(crate) struct Registers {
    pub sgprs: DataMap,
    /// One word for each lane, by register number.
    pub vgprs: BTreeMap<u8, Vec<u32>>,
    /// One word for each lane, by byte offset.
    pub scratch: BTreeMap<u32, Vec<u32>>,
    /// The workgroup ID, on chips that pass it in TTMP registers.
    pub group_id: [u32; 3],
}

impl Registers {
    /// Gives a slot one word for each lane.
    fn set(&mut self, slot: Slot, words: Vec<u32>) {
        match slot {
            Slot::Sgpr(sgpr) => {
                drop(self.sgprs.insert(sgpr.into(), Data::Words(words[..1].into())))
            }
            Slot::Vgpr(vgpr) => drop(self.vgprs.insert(vgpr, words)),
            Slot::Stack(offset) => drop(self.scratch.insert(offset, words)),
            Slot::Absent => {}
        }
    }
}

impl Layout<'_> {
    /// Where `input` goes. `values` has each argument's scalars in each lane.
    pub(crate) fn initial_state(
        &self,
        shader: &Shader,
        input: &TestInput,
        values: &[Vec<LaneValue>],
    ) -> InitialState {
        if self.convention == Convention::Kernel {
            return InitialState::Kernel(self.kernel_arguments(shader, input, values));
        }
        let lanes = shader.target.wave_size.lanes();
        let mut registers = Registers { scratch: input.stack.clone(), ..Registers::default() };
        if shader.target.chip().has_architected_sgprs {
            registers.group_id = input.workgroup.id;
        }
        if self.convention.is_called() {
            let scale = if self.has_flat_scratch { 1 } else { lanes as u32 };
            registers.set(Slot::Sgpr(32), vec![self.stack_pointer * scale]);
        }
        if self.function.is_chained() && !self.has_flat_scratch {
            registers.sgprs.insert(48, Data::Words(scratch_descriptor(shader.target).into()));
        }
        if self.convention == Convention::Function {
            self.implicit_inputs(input, lanes, &mut registers);
        }
        if let Some((slot, bytes)) = &self.result_memory {
            registers.set(*slot, vec![bytes.start; lanes]);
        }
        let garbage = &mut Rng::with_seed(input.garbage_seed);
        for (number, parameter) in self.function.parameters.iter().enumerate() {
            let (slots, padding) = (&self.arguments[number], garbage.u32(..));
            if let Some((first, handle)) = named(&input.arguments[number], slots.len())
                .and_then(|handle| Some((consecutive_sgprs(slots)?, handle)))
            {
                registers.sgprs.insert(first.into(), handle);
                continue;
            }
            let rows =
                Vec::from_iter(values[number].iter().map(|lane| match parameter.has("byval") {
                    true => words_of(&encode::in_memory(parameter.passed_type(), lane)),
                    false => in_registers(parameter, lane, padding),
                }));
            for (word, &slot) in slots.iter().enumerate() {
                registers.set(slot, rows.iter().map(|row| row[word]).collect());
            }
        }
        InitialState::Wave(registers)
    }

    /// Sets the registers of the C convention's implicit inputs, except those that an argument
    /// occupies.
    fn implicit_inputs(&self, input: &TestInput, lanes: usize, registers: &mut Registers) {
        let group = &input.workgroup;
        let pointer =
            |name: &str| input.resources.contains_key(name).then(|| Data::Address(name.into()));
        let words = |words: &[u32]| Some(Data::Words(words.into()));
        let [x, y, z] = group.id.map(|id| words(&[id]));
        let dispatch_id = words(&[group.dispatch_id as u32, (group.dispatch_id >> 32) as u32]);
        let inputs =
            [pointer(PACKET), None, pointer(IMPLICIT_ARGUMENTS), dispatch_id, x, y, z, words(&[0])];
        for ((sgprs, _), input) in layout::IMPLICIT_SGPRS.into_iter().zip(inputs) {
            if !self.arguments.iter().flatten().any(|slot| *slot == Slot::Sgpr(sgprs.start)) {
                registers.sgprs.extend(input.map(|input| (sgprs.start.into(), input)));
            }
        }
        // The two bits above the IDs are undefined.
        let unused = input.garbage_seed as u32 / 4 % 4;
        let packed =
            |lane| group.item_id(lane).iter().rev().fold(unused, |high, id| high << 10 | id);
        registers.set(Slot::Vgpr(31), (0..lanes).map(packed).collect());
    }

    /// The kernel's arguments: one entry for each if the metadata lists them, and otherwise one
    /// entry for the whole kernarg segment.
    fn kernel_arguments(
        &self,
        shader: &Shader,
        input: &TestInput,
        values: &[Vec<LaneValue>],
    ) -> Vec<Data> {
        let (mut segment, mut separate) = (Vec::new(), Vec::new());
        for ((parameter, argument), value) in
            self.function.parameters.iter().zip(&input.arguments).zip(values)
        {
            // A fat pointer is passed as a structure, which is not how it is stored.
            let split = Type::Struct(vec![Type::Pointer(8), Type::Int(32)], false);
            let is_fat = parameter.value_type == Type::FatPointer;
            let passed = if is_fat { &split } else { parameter.passed_type() };
            let stated = parameter.attributes.alignment.filter(|_| parameter.has("byref"));
            let bytes = encode::in_memory(passed, &value[0]);
            segment.resize(
                segment.len().next_multiple_of(
                    stated.unwrap_or(passed.alignment()).clamp(1, 1 << 16) as usize,
                ),
                0,
            );
            segment.extend(&bytes);
            separate.push((
                bytes.len(),
                named(argument, bytes.len() / 4)
                    .filter(|_| !is_fat)
                    .unwrap_or(Data::Words(words_of(&bytes))),
            ));
        }
        let declared = shader.abi.kernel.as_ref().and_then(|kernel| kernel.arguments.as_ref());
        let explicit = declared.map(|all| {
            all.iter().filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
        });
        match explicit.is_some_and(|declared| {
            declared
                .map(|argument| argument.size as usize)
                .eq(separate.iter().map(|(size, _)| *size))
        }) {
            true => separate.into_iter().map(|(_, data)| data).collect(),
            false => Vec::from_iter((!segment.is_empty()).then(|| Data::Words(words_of(&segment)))),
        }
    }
}

fn consecutive_sgprs(slots: &[Slot]) -> Option<u8> {
    let &Slot::Sgpr(first) = slots.first()? else { return None };
    slots.iter().zip(first..).all(|(slot, sgpr)| *slot == Slot::Sgpr(sgpr)).then_some(first)
}

/// The argument as a reference to a named resource, if it is one of `words` words. That keeps a
/// saved scenario readable.
fn named(argument: &Argument, words: usize) -> Option<Data> {
    match (argument, words) {
        (Argument::Handle(data @ Data::Descriptor(_), 0), 4 | 8)
        | (Argument::Handle(data @ Data::Address(_), 0), 2) => Some(data.clone()),
        _ => None,
    }
}

/// One lane's argument as register words. The unused bits come from `padding`, unless the argument
/// is `signext` or `zeroext`.
fn in_registers(parameter: &Parameter, mut scalars: &[Scalar], padding: u32) -> Vec<u32> {
    let mut all = Vec::new();
    for (leaf, _) in parameter.value_type.leaves() {
        let (bits, mut registers) = (leaf.bits(), vec![padding; layout::words(leaf)]);
        let is_extended = (parameter.has("signext") || parameter.has("zeroext"))
            && !matches!(leaf, Type::Vector(..));
        // An `i1` that is passed on the stack is loaded as a byte.
        let width = if is_extended { bits.next_multiple_of(32) } else { bits.max(8) };
        for ((word, shift), scalar) in layout::places(leaf).zip(scalars) {
            let unused = 128 - bits;
            let value = if parameter.has("signext") {
                ((scalar.bits << unused) as i128 >> unused) as u128
            } else {
                scalar.bits
            };
            let (value, mask) = (value << shift, u128::MAX >> (128 - width) << shift);
            for (part, register) in
                registers[word..].iter_mut().take(width.div_ceil(32) as usize).enumerate()
            {
                let mask = (mask >> (32 * part)) as u32;
                *register = *register & !mask | (value >> (32 * part)) as u32 & mask;
            }
        }
        scalars = &scalars[leaf.count()..];
        all.extend(registers);
    }
    all
}
