//! Puts one input into the registers and memory of a scenario.

use fastrand::Rng;
use quadwave_ir::{LaneValue, Parameter, RuntimeField, Scalar, Type, Workgroup};
use quadwave_isa::Generation;
use quadwave_loader::{ArgumentKind, Shader};
use quadwave_scenario::model::{Buffer, Data, DataMap, Dispatch, Launch, Resource, Wave};
use quadwave_scenario::prepare::data::words_of;

use crate::abi::{self, Layout, Slot};
use crate::case::{Argument, TestInput};
use crate::convention::Convention;

/// The resources behind a called function's implicit pointers. They sort after all others, whose
/// addresses they thus leave alone.
const PACKET: &str = "runtime-dispatch-packet";
const IMPLICIT_ARGUMENTS: &str = "runtime-implicit-arguments";

/// The registers and stack that a wave begins with.
#[derive(Default)]
struct Registers {
    sgprs: DataMap,
    wave: Wave,
}

impl Registers {
    /// Gives a slot one word for each lane.
    fn set(&mut self, slot: Slot, words: Vec<u32>) {
        match slot {
            Slot::Sgpr(sgpr) => self.sgprs.insert(sgpr.into(), Data::Words(words[..1].into())),
            Slot::Vgpr(vgpr) => self.wave.vgprs.insert(vgpr.into(), Data::Words(words)),
            Slot::Stack(offset) => self.wave.scratch.insert(offset, Data::Words(words)),
            Slot::Absent => None,
        };
    }
}

/// What the runtime would have put in memory for the kernel that calls a function.
pub(crate) fn runtime_resources(group: &Workgroup) -> [(String, Resource); 2] {
    let buffer = |size, fields: Vec<RuntimeField>| {
        let mut bytes = vec![0; size];
        for RuntimeField { offset, size, value } in fields {
            bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Resource::Buffer(Buffer {
            data: [(0, Data::Words(words_of(&bytes)))].into(),
            ..Buffer::default()
        })
    };
    [
        (PACKET.into(), buffer(Workgroup::PACKET_BYTES, group.packet())),
        (
            IMPLICIT_ARGUMENTS.into(),
            buffer(Workgroup::IMPLICIT_ARGUMENT_BYTES, group.implicit_arguments()),
        ),
    ]
}

impl Layout<'_> {
    /// The SGPRs and the launch. `values` has each argument's scalars in each lane.
    pub(crate) fn launch(
        &self,
        shader: &Shader,
        case: &TestInput,
        values: &[Vec<LaneValue>],
    ) -> (DataMap, Launch) {
        if self.convention == Convention::Kernel {
            let (args, lds) = (self.kernel_arguments(shader, case, values), case.lds.clone());
            let dispatch = Dispatch {
                groups: [1; 3],
                first_group: case.workgroup.id,
                group_size: case.workgroup.size,
                args,
                lds,
            };
            return (DataMap::new(), Launch::Dispatch(dispatch));
        }
        let (lanes, mut registers) = (shader.target.wave_size.lanes(), Registers::default());
        registers.wave = Wave {
            exec: Some(case.coverage),
            lds: case.lds.clone(),
            scratch: case
                .stack
                .iter()
                .map(|(&at, words)| (at, Data::Words(words.clone())))
                .collect(),
            attributes: case.attributes.clone(),
            ..Wave::default()
        };
        if shader.target.generation == Generation::Gfx12 {
            registers.wave.group_id = case.workgroup.id;
        }
        if self.convention.is_called() {
            let scale = if self.has_flat_scratch { 1 } else { lanes as u32 };
            registers.set(Slot::Sgpr(32), vec![self.stack_pointer * scale]);
        }
        if self.convention == Convention::Function {
            self.implicit_inputs(case, lanes, &mut registers);
        }
        if let Some((slot, bytes)) = &self.result_memory {
            registers.set(*slot, vec![bytes.start; lanes]);
        }
        let garbage = &mut Rng::with_seed(case.garbage_seed);
        for (number, parameter) in self.function.parameters.iter().enumerate() {
            let (slots, padding) = (&self.arguments[number], garbage.u32(..));
            if let Some((first, handle)) = named(&case.arguments[number], slots.len())
                .and_then(|it| Some((consecutive_sgprs(slots)?, it)))
            {
                registers.sgprs.insert(first.into(), handle);
                continue;
            }
            let rows =
                Vec::from_iter(values[number].iter().map(|lane| match parameter.has("byval") {
                    true => words_of(&in_memory(parameter.passed_type(), lane)),
                    false => in_registers(parameter, lane, padding),
                }));
            for (word, &slot) in slots.iter().enumerate() {
                registers.set(slot, rows.iter().map(|row| row[word]).collect());
            }
        }
        (registers.sgprs, Launch::Wave(registers.wave))
    }

    /// The fixed registers of the C convention, where no argument has taken them.
    fn implicit_inputs(&self, case: &TestInput, lanes: usize, registers: &mut Registers) {
        let group = &case.workgroup;
        let pointer =
            |name: &str| case.resources.contains_key(name).then(|| Data::Address(name.into()));
        let words = |words: &[u32]| Some(Data::Words(words.into()));
        let [x, y, z] = group.id.map(|it| words(&[it]));
        let dispatch_id = words(&[group.dispatch_id as u32, (group.dispatch_id >> 32) as u32]);
        let inputs =
            [pointer(PACKET), None, pointer(IMPLICIT_ARGUMENTS), dispatch_id, x, y, z, words(&[0])];
        for ((sgprs, _), input) in abi::IMPLICIT_SGPRS.into_iter().zip(inputs) {
            if !self.arguments.iter().flatten().any(|it| *it == Slot::Sgpr(sgprs.start)) {
                registers.sgprs.extend(input.map(|input| (sgprs.start.into(), input)));
            }
        }
        let packed = |lane| group.item_id(lane).iter().rev().fold(0, |high, id| high << 10 | id);
        registers.set(Slot::Vgpr(31), (0..lanes).map(packed).collect());
    }

    /// One for each argument if the metadata lists them, and otherwise the whole segment.
    fn kernel_arguments(
        &self,
        shader: &Shader,
        case: &TestInput,
        values: &[Vec<LaneValue>],
    ) -> Vec<Data> {
        let (mut segment, mut separate) = (Vec::new(), Vec::new());
        for ((parameter, argument), value) in
            self.function.parameters.iter().zip(&case.arguments).zip(values)
        {
            let passed = parameter.passed_type();
            let stated = parameter.attributes.alignment.filter(|_| parameter.has("byref"));
            let bytes = in_memory(passed, &value[0]);
            segment.resize(
                segment.len().next_multiple_of(
                    stated.unwrap_or(passed.alignment()).clamp(1, 1 << 16) as usize,
                ),
                0,
            );
            segment.extend(&bytes);
            separate.push((
                bytes.len(),
                named(argument, bytes.len() / 4).unwrap_or(Data::Words(words_of(&bytes))),
            ));
        }
        let declared = shader.abi.kernel.as_ref().and_then(|kernel| kernel.arguments.as_ref());
        let explicit =
            declared.map(|all| all.iter().filter(|it| !matches!(it.kind, ArgumentKind::Hidden(_))));
        match explicit
            .is_some_and(|it| it.map(|it| it.size as usize).eq(separate.iter().map(|it| it.0)))
        {
            true => separate.into_iter().map(|it| it.1).collect(),
            false => Vec::from_iter((!segment.is_empty()).then(|| Data::Words(words_of(&segment)))),
        }
    }
}

fn consecutive_sgprs(slots: &[Slot]) -> Option<u8> {
    let &Slot::Sgpr(first) = slots.first()? else { return None };
    slots.iter().zip(first..).all(|(slot, sgpr)| *slot == Slot::Sgpr(sgpr)).then_some(first)
}

/// A resource by its name, which a reader can follow, if it takes this many words.
fn named(argument: &Argument, words: usize) -> Option<Data> {
    match (argument, words) {
        (Argument::Handle(data @ Data::Descriptor(_), 0), 4 | 8)
        | (Argument::Handle(data @ Data::Address(_), 0), 2) => Some(data.clone()),
        _ => None,
    }
}

/// One lane's words of an argument. Bits that no attribute extends it into come from `padding`.
fn in_registers(parameter: &Parameter, mut scalars: &[Scalar], padding: u32) -> Vec<u32> {
    let mut all = Vec::new();
    for (leaf, _) in parameter.value_type.leaves() {
        let (bits, mut registers) = (leaf.bits(), vec![padding; abi::words(leaf)]);
        let is_extended = (parameter.has("signext") || parameter.has("zeroext"))
            && !matches!(leaf, Type::Vector(..));
        // An `i1` that is passed on the stack is loaded as a byte.
        let width = if is_extended { bits.next_multiple_of(32) } else { bits.max(8) };
        for ((word, shift), scalar) in abi::places(leaf).zip(scalars) {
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

/// A value as memory holds it.
pub(crate) fn in_memory(value_type: &Type, mut scalars: &[Scalar]) -> Vec<u8> {
    let mut bytes = vec![0; value_type.size() as usize];
    for (leaf, offset) in value_type.leaves() {
        let words = leaf.to_words(&scalars[..leaf.count()]);
        let packed = words.iter().flat_map(|word| (word.bits as u32).to_le_bytes());
        bytes[offset as usize..].iter_mut().zip(packed).for_each(|(byte, value)| *byte = value);
        scalars = &scalars[leaf.count()..];
    }
    bytes
}
