//! Infers from a function's instructions what each of its inputs must be, such as a buffer
//! descriptor or a pointer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_isa::ImageKind;

use crate::attributes::Attributes;
use crate::bits::signed;
use crate::module::{Function, Instruction, Module, Operand, Value};
use crate::requirements::LaneRequirement;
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
    /// The address of a function.
    Callee {
        /// `llvm.amdgcn.cs.chain` jumps to it.
        is_chained: bool,
    },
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

/// How the memory behind a pointer is accessed.
#[derive(Debug, Default)]
pub struct Pointee {
    /// The element types that are loaded.
    pub elements: Vec<Type>,
    /// The largest alignment in bytes that an access claims.
    pub alignment: u64,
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
    /// The other integer constants of its arithmetic.
    pub other_integers: BTreeSet<i64>,
    /// The accesses that can be traced to each input.
    pub pointees: BTreeMap<InputPath, Pointee>,
    /// All accesses of the function and its callees together.
    pub memory: Pointee,
    /// The function or a callee reads a value that is not a pointer parameter or a constant.
    pub has_data: bool,
    /// The function or a callee compares a pointer or casts it, so that null matters.
    pub tests_pointers: bool,
    /// The function or a callee reads other lanes, or changes which are live.
    pub has_masks: bool,
    /// The function or a callee has an `s.buffer` intrinsic, whose descriptor must be uniform.
    pub has_scalar_buffers: bool,
    /// The function or a callee has an atomic.
    pub has_atomics: bool,
    /// The function or a callee multiplies matrices, which needs every lane.
    pub has_matrices: bool,
    /// Those matrices hold bfloats as `i16`.
    pub has_bfloat_matrices: bool,
    /// The function or a callee reads a work-item ID or synchronises, so that waves differ or meet.
    pub spans_waves: bool,
    /// The function or a callee reads a workgroup ID.
    pub uses_group_id: bool,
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
        inputs.has_data =
            function.parameters.iter().any(|parameter| !parameter.passed_type().is_pointer());
        for instruction in
            module.reached_from(function).into_iter().flat_map(Function::instructions)
        {
            inputs.note_features(module, instruction);
            inputs.note_constants(instruction);
            inputs.memory.note(instruction);
        }
        inputs.poison_resources.sort_by_key(|(span, ..)| span.start);
        inputs.poison_resources.dedup_by_key(|(span, ..)| span.start);
        inputs
    }

    fn note_features(&mut self, module: &Module, instruction: &Instruction) {
        let name = &instruction.opcode[..];
        // An outside callee is handed every ID.
        let leaves = name == "call"
            && (instruction.is_indirect
                || module
                    .declarations
                    .iter()
                    .any(|declared| instruction.words.last() == Some(&declared.name)));
        self.uses_runtime |=
            instruction.calls("dispatch.ptr") || instruction.calls("implicitarg.ptr");
        self.uses_item_rows |=
            leaves || instruction.calls("workitem.id.y") || instruction.calls("workitem.id.z");
        self.uses_group_id |= leaves || instruction.names("workgroup");
        self.has_masks |= instruction.crosses_lanes()
            || instruction.discards()
            || instruction.demand() != LaneRequirement::Live;
        self.has_scalar_buffers |= name.starts_with("s.buffer");
        self.has_atomics |= instruction.is_atomic();
        self.spans_waves |= leaves
            || self.uses_runtime
            || self.has_atomics
            || name == "fence"
            || instruction.names("workitem")
            || instruction.names("barrier");
        self.has_matrices |= instruction.is_matrix_product();
        self.has_bfloat_matrices |= instruction.is_matrix_product() && instruction.names("bf16");
        self.has_data |=
            leaves || instruction.is_intrinsic || instruction.loads() || self.has_atomics;
        self.tests_pointers |=
            matches!(name, "icmp" | "addrspacecast" | "ptrtoint" | "is.shared" | "is.private")
                && instruction
                    .operands
                    .first()
                    .is_some_and(|operand| matches!(operand.value_type, Type::Pointer(_)));
        self.has_data |= self.tests_pointers;
    }

    fn note_constants(&mut self, instruction: &Instruction) {
        let compares = matches!(&instruction.opcode[..], "icmp" | "fcmp" | "switch");
        for operand in &instruction.operands {
            let Some(bits) = operand.constant() else { continue };
            let integer = signed(bits, operand.value_type.bits()) as i64;
            match (operand.value_type.float_format(), compares) {
                (Some(format), true) => self.floats.insert(format.value(bits).to_bits()),
                (None, true) => self.integers.insert(integer),
                (None, false) => self.other_integers.insert(integer),
                (Some(_), false) => false,
            };
        }
    }

    fn note_uses(&mut self, function: &Function, instruction: &Instruction) {
        let operands = &instruction.operands;
        for pointer in instruction.accessed_pointers() {
            if let Some((path, _)) = place(function, pointer, 0) {
                self.pointees.entry(path).or_default().note(instruction);
            }
        }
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
        for pointer in instruction.accessed_pointers() {
            match pointer.value_type {
                Type::Pointer(space) => demand(Some(pointer), InputUse::Pointer(space)),
                Type::FatPointer => demand(Some(pointer), InputUse::Buffer { is_indexed: false }),
                _ => {}
            }
        }
        if instruction.is_memory_intrinsic() {
            demand(operands.get(2), InputUse::Offset);
        } else if instruction.opcode == "alloca" {
            demand(operands.first(), InputUse::Offset);
        } else if instruction.is_indirect {
            demand(
                operands.last(),
                InputUse::Callee { is_chained: instruction.convention() == "amdgpu_cs_chain" },
            );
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
                && !matches!(demand, InputUse::Callee { .. })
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

impl Pointee {
    fn note(&mut self, instruction: &Instruction) {
        let accessed = match &instruction.opcode[..] {
            "store" => instruction.operands.first().map(|data| &data.value_type),
            _ if instruction.is_atomic() && instruction.pointer().is_some() => {
                instruction.operands.get(1).map(|data| &data.value_type)
            }
            _ => Some(&instruction.explicit_type)
                .filter(|_| instruction.loads() || instruction.is_atomic()),
        };
        let of_arguments =
            instruction.annotations.iter().flat_map(|annotations| &annotations.arguments);
        let stated =
            instruction.pointer().and(instruction.indices.first()).map(|&bytes| bytes as u64);
        let claims = of_arguments
            .filter_map(|attributes| attributes.alignment)
            .chain(stated.or(accessed.map(Type::alignment)));
        self.alignment = claims.fold(self.alignment, u64::max);
        for (leaf, _) in
            accessed.filter(|_| instruction.opcode != "store").map(Type::leaves).unwrap_or_default()
        {
            if !self.elements.contains(leaf.element()) {
                self.elements.push(leaf.element().clone());
            }
        }
    }
}

impl Instruction {
    /// The pointers through which this reads or writes memory.
    fn accessed_pointers(&self) -> impl Iterator<Item = &Operand> {
        let count = if self.is_memory_intrinsic() { 2 } else { 0 };
        self.operands[..count]
            .iter()
            .filter(|operand| operand.value_type.is_pointer())
            .chain(self.pointer())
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
