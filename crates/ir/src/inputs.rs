//! What a function needs of its inputs, judging by how it uses them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_isa::ImageKind;

use crate::module::{Instruction, Operand, Value};
use crate::scalar::signed;
use crate::{Attributes, Function, Module, Tolerance, Type};

/// A parameter, or memory that is reached from it through loads at these byte offsets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputPath {
    /// The parameter's number.
    pub parameter: usize,
    /// One for each load.
    pub offsets: Vec<u32>,
}

/// What an input must be, from the weakest evidence to the strongest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputUse {
    /// Part of an address, which should differ between lanes and stay small.
    Offset,
    /// The primitive mask.
    PrimitiveMask,
    /// The address of memory in this address space.
    Pointer(u32),
    /// A buffer's descriptor.
    Buffer {
        /// It is accessed by index.
        is_indexed: bool,
    },
    /// A sampler's descriptor.
    Sampler,
    /// An image's descriptor.
    Image {
        /// As the intrinsic's name gives it.
        dimension: ImageKind,
        /// It takes atomics.
        holds_integers: bool,
    },
}

/// What is known about a function's inputs.
#[derive(Debug, Default)]
pub struct Inputs {
    /// What each input is used as.
    pub uses: BTreeMap<InputPath, InputUse>,
    /// The `undef` and `poison` operands that stand for resources, by their bytes in the file.
    pub poison_resources: Vec<(Range<usize>, Type, InputUse)>,
    /// The integers that it compares with.
    pub integers: BTreeSet<i64>,
    /// The floats that it compares with, as the bits of doubles.
    pub floats: BTreeSet<u64>,
    /// It loads floats from memory.
    pub loads_floats: bool,
    /// The type and the attributes of a load whose metadata excludes some values, by its pointer.
    pub restricted_loads: BTreeMap<InputPath, (Type, Attributes)>,
    /// It, or a function that it calls, reads its work-item ID along y or z.
    pub uses_item_rows: bool,
    /// The same for the dispatch packet or the implicit arguments.
    pub uses_runtime: bool,
    /// How many attributes it interpolates.
    pub attributes: usize,
}

/// How many definitions are followed back from one use.
const REACH: usize = 64;

const DIMENSIONS: [&str; 8] =
    ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"];

impl Instruction {
    pub(crate) fn dimension(&self) -> Option<ImageKind> {
        DIMENSIONS.iter().position(|it| self.names(it)).map(|it| ImageKind::ALL[it])
    }

    /// The position of the descriptor of a buffer or image intrinsic.
    pub(crate) fn resource(&self) -> Option<usize> {
        let is_descriptor = |words: u32| {
            move |it: &Operand| {
                it.value_type.count() as u32 * it.value_type.bits() == 32 * words
                    && it.value_type.real().is_none()
            }
        };
        match () {
            () if self.names("image") => self.operands.iter().rposition(is_descriptor(8)),
            () if (self.names("buffer") || self.names("tbuffer")) && !self.names("make") => {
                self.operands.iter().rposition(is_descriptor(4))
            }
            () => None,
        }
    }

    /// The address of a load, store or atomic instruction.
    pub(crate) fn pointer(&self) -> Option<&Operand> {
        match &self.opcode[..] {
            "load" | "atomicrmw" | "cmpxchg" => self.operands.first(),
            "store" => self.operands.get(1),
            _ => self.atomic_intrinsic().and(self.operands.first()),
        }
    }

    /// The operation of an intrinsic that does what `atomicrmw` does.
    pub(crate) fn atomic_intrinsic(&self) -> Option<&str> {
        let name =
            Some(&self.opcode[..]).filter(|_| self.is_intrinsic && self.operands.len() >= 2)?;
        let rest = ["global.", "flat."].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
        let operation = rest.strip_prefix("atomic.").or(name.strip_prefix("ds."))?;
        let is_known = ["fadd", "fmin", "fmax", "fmin.num", "fmax.num", "csub", "inc", "dec"]
            .contains(&operation);
        is_known.then_some(operation)
    }
}

impl Inputs {
    /// Studies a function, and takes the constants of the functions that it calls too.
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut inputs = Self::default();
        function.instructions().for_each(|instruction| inputs.note_uses(function, instruction));
        let (mut reached, mut next) = (vec![function], 0);
        while let Some(caller) = reached.get(next) {
            let names = BTreeSet::from_iter(caller.mentions());
            let is_new = |it: &&Function| {
                names.contains(&it.name[..]) && !reached.iter().any(|known| known.name == it.name)
            };
            reached.extend(Vec::from_iter(module.functions.iter().filter(is_new)));
            next += 1;
        }
        reached
            .into_iter()
            .flat_map(Function::instructions)
            .for_each(|instruction| inputs.note_constants(instruction));
        inputs.poison_resources.sort_by_key(|hole| hole.0.start);
        inputs.poison_resources.dedup_by_key(|hole| hole.0.start);
        inputs
    }

    fn note_constants(&mut self, instruction: &Instruction) {
        self.uses_runtime |=
            instruction.calls("dispatch.ptr") || instruction.calls("implicitarg.ptr");
        self.uses_item_rows |=
            instruction.calls("workitem.id.y") || instruction.calls("workitem.id.z");
        self.loads_floats |=
            instruction.opcode.contains("load") && instruction.explicit_type.real().is_some();
        let compares = matches!(&instruction.opcode[..], "icmp" | "fcmp" | "switch");
        for (operand, bits) in instruction
            .operands
            .iter()
            .filter(|_| compares)
            .filter_map(|it| Some((it, it.constant()?)))
        {
            match operand.value_type.real() {
                Some(real) => self.floats.insert(real.value(bits).to_bits()),
                None => self.integers.insert(signed(bits, operand.value_type.bits()) as i64),
            };
        }
    }

    fn note_uses(&mut self, function: &Function, instruction: &Instruction) {
        let operands = &instruction.operands;
        if let Some(annotations) =
            instruction.annotations.as_ref().filter(|it| it.result.restricts_values())
            && let Some((pointer, added)) =
                instruction.pointer().and_then(|it| place(function, it, 0))
        {
            match instruction.explicit_type {
                Type::Pointer(space) => {
                    let loaded =
                        InputPath { offsets: [&pointer.offsets[..], &[added]].concat(), ..pointer };
                    self.uses.entry(loaded).or_insert(InputUse::Pointer(space));
                }
                Type::Array(..) | Type::Struct(..) => {}
                _ => drop(self.restricted_loads.insert(
                    pointer,
                    (instruction.explicit_type.clone(), annotations.result.clone()),
                )),
            }
        }
        let mut demand = |operand: Option<&Operand>, demand| {
            operand.into_iter().for_each(|it| self.demand(function, it, &demand))
        };
        if let Some(pointer) = instruction.pointer()
            && let Type::Pointer(space) = pointer.value_type
        {
            demand(Some(pointer), InputUse::Pointer(space));
        } else if let Some((at, dimension)) = instruction.resource().zip(instruction.dimension()) {
            demand(
                operands.get(at),
                InputUse::Image { dimension, holds_integers: instruction.names("atomic") },
            );
            demand(operands.get(at + 1).filter(|it| it.value_type.count() == 4), InputUse::Sampler);
        } else if let Some(at) = instruction.resource() {
            demand(operands.get(at), InputUse::Buffer { is_indexed: instruction.names("struct") });
            operands[at + 1..].iter().for_each(|offset| demand(Some(offset), InputUse::Offset));
        } else if instruction.opcode == "getelementptr" {
            operands[1..].iter().for_each(|index| demand(Some(index), InputUse::Offset));
        } else if let Some(attribute) = instruction.attribute() {
            demand(operands.last(), InputUse::PrimitiveMask);
            self.attributes = self.attributes.max(attribute.0.min(63) + 1);
        }
    }

    fn demand(&mut self, function: &Function, operand: &Operand, demand: &InputUse) {
        let (mut open, mut seen) = (vec![operand], BTreeSet::new());
        while let Some(operand) = open.pop() {
            if matches!(operand.value, Value::Splat(it) if it.tolerance == Tolerance::Undefined) {
                self.poison_resources.push((
                    operand.span.clone(),
                    operand.value_type.clone(),
                    demand.clone(),
                ));
            }
            if !operand.local().is_some_and(|value| seen.len() < REACH && seen.insert(value)) {
                continue;
            }
            if let Some((place, _)) = place(function, operand, 0) {
                let known = self.uses.entry(place).or_insert(demand.clone());
                *known = demand.clone().max(known.clone());
            }
            let Some(definition) = function.definition(operand) else { continue };
            open.extend(match &definition.opcode[..] {
                "select" => &definition.operands[1..],
                "phi" | "bitcast" | "addrspacecast" | "inttoptr" | "readfirstlane" | "freeze" => {
                    &definition.operands[..]
                }
                "getelementptr" => &definition.operands[..1],
                "add" | "mul" | "shl" | "or" | "zext" | "sext" | "trunc" | "extractelement"
                    if *demand == InputUse::Offset =>
                {
                    &definition.operands[..]
                }
                _ => &[],
            });
        }
    }
}

impl Instruction {
    /// The attribute and the channel that an interpolation intrinsic reads.
    pub(crate) fn attribute(&self) -> Option<(usize, usize)> {
        let channel = match &self.opcode[..] {
            "lds.param.load" => 0,
            "interp.p1" | "interp.mov" | "interp.p1.f16" => 1,
            "interp.p2" | "interp.p2.f16" => 2,
            _ => return None,
        };
        let number = |at: usize| Some(self.operands.get(at)?.constant()? as usize);
        number(channel + 1).zip(number(channel))
    }
}

/// Where a value comes from, and the constant that was added to it as a pointer.
fn place(function: &Function, operand: &Operand, depth: usize) -> Option<(InputPath, u32)> {
    let Some(definition) = function.definition(operand) else {
        return Some((InputPath { parameter: operand.local()?, offsets: Vec::new() }, 0));
    };
    let (mut place, added) =
        place(function, definition.operands.first().filter(|_| depth < REACH)?, depth + 1)?;
    match &definition.opcode[..] {
        "bitcast" | "addrspacecast" | "inttoptr" => Some((place, added)),
        "getelementptr" => {
            let indices = definition.operands[1..]
                .iter()
                .map(|it| signed(it.constant().unwrap_or(0), it.value_type.bits()));
            Some((place, added.wrapping_add(definition.explicit_type.offset_of(indices) as u32)))
        }
        "load" => {
            place.offsets.push(added);
            Some((place, 0))
        }
        _ => None,
    }
}

impl Type {
    /// The bytes that the indices of a `getelementptr` add.
    pub(crate) fn offset_of(&self, mut indices: impl Iterator<Item = i128>) -> u64 {
        let start = self.size().wrapping_mul(indices.next().unwrap_or(0) as u64);
        let step = |(outer, offset): (_, u64), index: i128| {
            let (inner, within, _) = Self::member(outer, index as usize);
            (inner, offset.wrapping_add(within))
        };
        indices.fold((self, start), step).1
    }
}
