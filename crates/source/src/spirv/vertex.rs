//! Writes the vertex shader that goes with a fragment shader.
//!
//! It copies vertex attributes to the varyings. Were the values constants, the driver would fold
//! them into the fragment shader.

use std::collections::HashMap;
use std::ops::Range;

use ::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, MemoryModel, Op, StorageClass,
};

use super::module::{Instruction, Module};
use super::types::{Number, Scalar};

/// The part of one location that a scalar or vector takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub location: u32,
    /// The first of the location's four words.
    pub component: u32,
    pub scalar: Scalar,
    pub count: u32,
}

impl Slot {
    /// How the attribute holds each scalar. A 16-bit one is the same number in 32 bits.
    pub(crate) fn attribute_scalar(self) -> Scalar {
        Scalar { bytes: self.scalar.bytes.max(4), ..self.scalar }
    }

    pub(crate) fn words_each(self) -> u32 {
        self.attribute_scalar().bytes / 4
    }

    /// The words of its location that it takes.
    pub(crate) fn words(self) -> Range<u32> {
        self.component..self.component + self.count * self.words_each()
    }
}

const WORD: Scalar = Scalar { number: Number::Unsigned, bytes: 4 };
const FLOAT: Scalar = Scalar { number: Number::Float, bytes: 4 };

/// A shader whose three vertices make a triangle that covers the picture. Each location's
/// attribute is four raw words.
pub(crate) fn pass_through(slots: &[Slot]) -> Vec<u32> {
    let mut writer = Writer::default();
    writer.position();
    let mut attributes = HashMap::new();
    for &slot in slots {
        let attribute = *attributes
            .entry(slot.location)
            .or_insert_with(|| writer.load(WORD, 4, &[(Decoration::Location, slot.location)]));
        let scalars = (0..slot.count).map(|index| {
            writer.scalar_of(attribute, slot.component + index * slot.words_each(), slot.scalar)
        });
        let scalars = Vec::from_iter(scalars);
        let place =
            [(Decoration::Location, slot.location), (Decoration::Component, slot.component)];
        writer.store(slot.scalar, &scalars, &place);
    }
    writer.finish()
}

/// The sections of a module, which are written side by side.
#[derive(Default)]
struct Writer {
    last_id: u32,
    capabilities: Vec<Capability>,
    interface: Vec<u32>,
    decorations: Vec<Instruction>,
    globals: Vec<Instruction>,
    body: Vec<Instruction>,
    /// The ID of each type, by its declaration.
    types: HashMap<(Op, Vec<u32>), u32>,
}

impl Writer {
    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        if let Some(&id) = self.types.get(&(op, operands.into())) {
            return id;
        }
        let id = self.new_id();
        self.globals.push(Instruction::new(op, [&[id], operands].concat()));
        self.types.insert((op, operands.into()), id);
        id
    }

    fn vector(&mut self, Scalar { number, bytes }: Scalar, count: u32) -> u32 {
        self.capabilities.extend_from_slice(match (number, bytes) {
            (_, 4) => &[],
            (Number::Float, 8) => &[Capability::Float64],
            (_, 8) => &[Capability::Int64],
            (Number::Float, _) => &[Capability::Float16, Capability::StorageInputOutput16],
            _ => &[Capability::Int16, Capability::StorageInputOutput16],
        });
        let scalar = match number {
            Number::Float => self.declare(Op::TypeFloat, &[8 * bytes]),
            _ => self.declare(Op::TypeInt, &[8 * bytes, (number == Number::Signed).into()]),
        };
        if count == 1 { scalar } else { self.declare(Op::TypeVector, &[scalar, count]) }
    }

    fn constant(&mut self, scalar: Scalar, value: f64) -> u32 {
        let operands = [self.vector(scalar, 1), self.new_id(), scalar.encode(value) as u32];
        self.globals.push(Instruction::new(Op::Constant, operands));
        operands[1]
    }

    fn variable(&mut self, class: StorageClass, kind: u32, place: &[(Decoration, u32)]) -> u32 {
        let (pointer, id) = (self.declare(Op::TypePointer, &[class as u32, kind]), self.new_id());
        self.globals.push(Instruction::new(Op::Variable, [pointer, id, class as u32]));
        for &(decoration, value) in place {
            self.decorations.push(Instruction::new(Op::Decorate, [id, decoration as u32, value]));
        }
        self.interface.push(id);
        id
    }

    fn compute(&mut self, op: Op, kind: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.body.push(Instruction::new(op, [&[kind, id], operands].concat()));
        id
    }

    fn load(&mut self, scalar: Scalar, count: u32, place: &[(Decoration, u32)]) -> u32 {
        let kind = self.vector(scalar, count);
        let variable = self.variable(StorageClass::Input, kind, place);
        self.compute(Op::Load, kind, &[variable])
    }

    fn store(&mut self, scalar: Scalar, scalars: &[u32], place: &[(Decoration, u32)]) {
        let kind = self.vector(scalar, scalars.len() as u32);
        let value = match scalars {
            [only] => *only,
            _ => self.compute(Op::CompositeConstruct, kind, scalars),
        };
        let variable = self.variable(StorageClass::Output, kind, place);
        self.body.push(Instruction::new(Op::Store, [variable, value]));
    }

    /// The scalar that begins at a word of an attribute.
    fn scalar_of(&mut self, attribute: u32, word: u32, scalar: Scalar) -> u32 {
        let kind = self.vector(scalar, 1);
        if scalar.bytes == 8 {
            let pair = self.vector(WORD, 2);
            let pair =
                self.compute(Op::VectorShuffle, pair, &[attribute, attribute, word, word + 1]);
            return self.compute(Op::Bitcast, kind, &[pair]);
        }
        let (raw, wide) = (self.vector(WORD, 1), self.vector(Scalar { bytes: 4, ..scalar }, 1));
        let mut value = self.compute(Op::CompositeExtract, raw, &[attribute, word]);
        if wide != raw {
            value = self.compute(Op::Bitcast, wide, &[value]);
        }
        match scalar.number {
            _ if kind == wide => value,
            Number::Float => self.compute(Op::FConvert, kind, &[value]),
            Number::Signed => self.compute(Op::SConvert, kind, &[value]),
            _ => self.compute(Op::UConvert, kind, &[value]),
        }
    }

    /// Vertices 0, 1 and 2 are at (-1, -1), (3, -1) and (-1, 3). A compare would make Mesa 22 break a
    /// hazard rule of gfx11, and so put a warning in every report.
    fn position(&mut self) {
        let index = self.load(WORD, 1, &[(Decoration::BuiltIn, BuiltIn::VertexIndex as u32)]);
        let (word, float) = (self.vector(WORD, 1), self.vector(FLOAT, 1));
        let [z, w] = [0.5, 1.0].map(|value| self.constant(FLOAT, value));
        let [x, y] = [1.0, 2.0].map(|vertex| {
            let (mask, scale) = (self.constant(WORD, vertex), self.constant(FLOAT, 4.0 / vertex));
            let bit = self.compute(Op::BitwiseAnd, word, &[index, mask]);
            let bit = self.compute(Op::ConvertUToF, float, &[bit]);
            let distance = self.compute(Op::FMul, float, &[bit, scale]);
            self.compute(Op::FSub, float, &[distance, w])
        });
        self.store(FLOAT, &[x, y, z, w], &[(Decoration::BuiltIn, BuiltIn::Position as u32)]);
    }

    fn finish(mut self) -> Vec<u32> {
        let void = self.declare(Op::TypeVoid, &[]);
        let signature = self.declare(Op::TypeFunction, &[void]);
        let (main, label) = (self.new_id(), self.new_id());
        self.capabilities.push(Capability::Shader);
        self.capabilities.sort();
        self.capabilities.dedup();
        let capability = |&needed: &Capability| Instruction::new(Op::Capability, [needed as u32]);
        let entry = [ExecutionModel::Vertex as u32, main, u32::from_le_bytes(*b"main"), 0];
        let memory_model = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        let sections = [
            self.capabilities.iter().map(capability).collect(),
            vec![
                Instruction::new(Op::MemoryModel, memory_model),
                Instruction::new(Op::EntryPoint, [&entry[..], &self.interface].concat()),
            ],
            self.decorations,
            self.globals,
            vec![
                Instruction::new(Op::Function, [void, main, 0, signature]),
                Instruction::new(Op::Label, [label]),
            ],
            self.body,
            vec![Instruction::new(Op::Return, []), Instruction::new(Op::FunctionEnd, [])],
        ];
        Module::new(self.last_id + 1, sections.concat()).to_words()
    }
}
