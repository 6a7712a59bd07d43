//! Infers from a function's instructions what each of its inputs must be, such as a buffer
//! descriptor or a pointer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_isa::ImageKind;

use crate::attributes::Attributes;
use crate::bits::signed;
use crate::module::{Function, Instruction, Module, Operand, Value};
use crate::scalar::Tolerance;
use crate::types::Type;

/// Names an input: a parameter, or a value that a chain of loads reaches from a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputPath {
    /// The parameter's index.
    pub parameter: usize,
    /// The byte offset of each load in the chain. Empty for the parameter itself.
    pub offsets: Vec<u32>,
}

/// How an input is used. The variants are ordered, and an input with several uses gets the last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputUse {
    /// An offset or index in an address. It should be small, and differ between lanes.
    Offset,
    /// The M0 operand of an interpolation intrinsic.
    PrimitiveMask,
    /// The address of memory in this address space.
    Pointer(u32),
    /// A buffer's descriptor.
    Buffer {
        /// A `struct` buffer intrinsic accesses the buffer.
        is_indexed: bool,
    },
    /// A sampler's descriptor.
    Sampler,
    /// An image's descriptor.
    Image {
        /// The dimension in the intrinsic's name.
        dimension: ImageKind,
        /// An atomic accesses the image, so it needs an integer format.
        holds_integers: bool,
    },
}

/// What is known about a function's inputs.
#[derive(Debug, Default)]
pub struct Inputs {
    /// What each input is used as.
    pub uses: BTreeMap<InputPath, InputUse>,
    /// Each `undef` or `poison` operand that is used as a descriptor or address: its byte range in
    /// the file, its type and its use.
    pub poison_resources: Vec<(Range<usize>, Type, InputUse)>,
    /// The integer constants in the function's comparisons and switches.
    pub integers: BTreeSet<i64>,
    /// The float constants in the function's comparisons, as the bits of `f64`s.
    pub floats: BTreeSet<u64>,
    /// The function loads floats from memory.
    pub loads_floats: bool,
    /// For each pointer that a load with `!range` or similar metadata reads: the loaded type and
    /// that metadata.
    pub restricted_loads: BTreeMap<InputPath, (Type, Attributes)>,
    /// The function or a callee reads the work-item ID along y or z.
    pub uses_item_rows: bool,
    /// The function or a callee reads the dispatch packet or the implicit arguments.
    pub uses_runtime: bool,
    /// How many vertex attributes the function interpolates.
    pub attributes: usize,
}

/// The most definitions that are followed back from one use.
const REACH: usize = 64;

impl Inputs {
    /// Analyses `function`. Constants and implicit inputs are collected from its callees too.
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut inputs = Self::default();
        function.instructions().for_each(|instruction| inputs.note_uses(function, instruction));
        let (mut reached, mut next) = (vec![function], 0);
        while let Some(caller) = reached.get(next) {
            let names = BTreeSet::from_iter(caller.mentions());
            let is_new = |callee: &&Function| {
                names.contains(&callee.name[..])
                    && !reached.iter().any(|known| known.name == callee.name)
            };
            reached.extend(Vec::from_iter(module.functions.iter().filter(is_new)));
            next += 1;
        }
        reached
            .into_iter()
            .flat_map(Function::instructions)
            .for_each(|instruction| inputs.note_constants(instruction));
        inputs.poison_resources.sort_by_key(|(span, ..)| span.start);
        inputs.poison_resources.dedup_by_key(|(span, ..)| span.start);
        inputs
    }

    fn note_constants(&mut self, instruction: &Instruction) {
        self.uses_runtime |=
            instruction.calls("dispatch.ptr") || instruction.calls("implicitarg.ptr");
        self.uses_item_rows |=
            instruction.calls("workitem.id.y") || instruction.calls("workitem.id.z");
        self.loads_floats |= instruction.opcode.contains("load")
            && instruction.explicit_type.float_format().is_some();
        let compares = matches!(&instruction.opcode[..], "icmp" | "fcmp" | "switch");
        for (operand, bits) in instruction
            .operands
            .iter()
            .filter(|_| compares)
            .filter_map(|operand| Some((operand, operand.constant()?)))
        {
            match operand.value_type.float_format() {
                Some(format) => self.floats.insert(format.value(bits).to_bits()),
                None => self.integers.insert(signed(bits, operand.value_type.bits()) as i64),
            };
        }
    }

    fn note_uses(&mut self, function: &Function, instruction: &Instruction) {
        let operands = &instruction.operands;
        if let Some(annotations) = instruction
            .annotations
            .as_ref()
            .filter(|annotations| annotations.result.restricts_values())
            && let Some((pointer, added)) =
                instruction.pointer().and_then(|pointer| place(function, pointer, 0))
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
            operand.into_iter().for_each(|operand| self.demand(function, operand, &demand))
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
            demand(
                operands.get(at + 1).filter(|operand| operand.value_type.count() == 4),
                InputUse::Sampler,
            );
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

    /// Records `demand` for every input that `operand` is derived from.
    fn demand(&mut self, function: &Function, operand: &Operand, demand: &InputUse) {
        let (mut open, mut seen) = (vec![operand], BTreeSet::new());
        while let Some(operand) = open.pop() {
            if matches!(operand.value, Value::Splat(scalar) if scalar.tolerance == Tolerance::Undefined)
            {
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

/// The input that `operand` is derived from, and the constant byte offset that `getelementptr`s
/// added to it.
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
                .map(|index| signed(index.constant().unwrap_or(0), index.value_type.bits()));
            Some((place, added.wrapping_add(definition.explicit_type.offset_of(indices) as u32)))
        }
        "load" => {
            place.offsets.push(added);
            Some((place, 0))
        }
        _ => None,
    }
}
