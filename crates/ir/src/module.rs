//! A parsed module.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::attributes::{Annotations, Effects};
use crate::scalar::LaneValue;
use crate::{Attributes, Scalar, Type};

/// The functions and variables of a file.
#[derive(Debug, Default)]
pub struct Module {
    /// Every definition, in order.
    pub functions: Vec<Function>,
    /// The first statement outside the functions that is not IR.
    pub unreadable: Option<ParseError>,
    pub(crate) globals: BTreeMap<String, Result<Global, ParseError>>,
    /// What the initialisers, aliases and metadata name.
    pub(crate) named_by_globals: BTreeSet<String>,
}

/// What stopped the parser in one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The bytes of the file.
    pub span: Range<usize>,
    /// The cause.
    pub message: String,
}

#[derive(Debug)]
pub(crate) struct Global {
    pub space: u32,
    pub value_type: Type,
    pub initial: Option<Operand>,
    /// Code outside the module can read it.
    pub is_exported: bool,
    pub is_constant: bool,
}

/// A function's definition.
#[derive(Debug, Default)]
pub struct Function {
    /// Without its `@`.
    pub name: String,
    /// Such as `amdgpu_ps`. Empty for an ordinary function.
    pub convention: String,
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// Its parameters are its first values.
    pub parameters: Vec<Parameter>,
    /// What it returns.
    pub result: Type,
    /// Those of what it returns.
    pub result_attributes: Attributes,
    /// Its `!reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    pub(crate) effects: Effects,
    /// Every `@name` in its text, apart from that of its definition.
    pub(crate) mentions: BTreeSet<String>,
    /// Its function attributes, with their values.
    pub attributes: BTreeMap<String, String>,
    /// Why it has no body here.
    pub unreadable: Option<ParseError>,
    pub(crate) blocks: Vec<Block>,
    /// For each value, without its `%`.
    pub(crate) names: Vec<String>,
    /// For each value that an instruction defines, its block and its place there.
    pub(crate) definitions: Vec<Option<(usize, usize)>>,
}

/// A parameter.
#[derive(Debug)]
pub struct Parameter {
    /// Without its `%`.
    pub name: String,
    /// Its type.
    pub value_type: Type,
    /// Such as `inreg`.
    pub attributes: Attributes,
    /// Its bytes in the file.
    pub(crate) span: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub label: String,
    /// The last one is the terminator.
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Instruction {
    pub result: Option<usize>,
    /// For a call of an intrinsic, the name after `llvm.` or `llvm.amdgcn.`.
    pub opcode: String,
    /// The result's type where it is written, or what an `alloca` or `getelementptr` counts in.
    pub explicit_type: Type,
    pub operands: Vec<Operand>,
    /// Flags, predicates and orderings. For `call`, the callee comes last.
    pub words: Vec<String>,
    /// Those of `extractvalue` and `insertvalue`, or the alignment of an access.
    pub indices: Vec<usize>,
    /// The successors, or the predecessors of a phi.
    pub blocks: Vec<usize>,
    /// The block that it is in.
    pub parent_block: usize,
    pub is_intrinsic: bool,
    /// Its name begins with `llvm.amdgcn.`.
    pub is_amdgcn: bool,
    pub annotations: Option<Box<Annotations>>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub value_type: Type,
    pub value: Value,
    /// The value's bytes in the file, without its type.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Local(usize),
    Global(String),
    /// The same in every element.
    Splat(Scalar),
    Elements(LaneValue),
    Aggregate(Vec<Operand>),
    Expression(Box<Instruction>),
}

impl Module {
    /// Whether anything outside the functions names this function or variable.
    pub fn is_named_by_global(&self, name: &str) -> bool {
        self.named_by_globals.contains(name)
    }

    /// Whether it has variables in LDS, which the compiler places from address 0.
    pub fn has_lds_variables(&self) -> bool {
        self.globals.values().flatten().any(|it| it.space == 3)
    }
}

impl Parameter {
    /// Whether it has an attribute such as `inreg`.
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.has(attribute)
    }

    /// The type of what a launch passes for it: the pointee of `byval` and `byref`, or else its own.
    pub fn passed_type(&self) -> &Type {
        self.attributes.pointee.as_ref().unwrap_or(&self.value_type)
    }
}

impl Instruction {
    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// Whether it calls this intrinsic, with any suffixes of types.
    pub(crate) fn calls(&self, name: &str) -> bool {
        self.is_intrinsic && self.opcode == name
    }

    /// Whether a part of an intrinsic's name, between its dots, is this.
    pub(crate) fn names(&self, part: &str) -> bool {
        self.is_intrinsic && self.opcode.split('.').any(|it| it == part)
    }
}

impl Operand {
    pub(crate) fn local(&self) -> Option<usize> {
        if let Value::Local(number) = self.value { Some(number) } else { None }
    }

    pub(crate) fn constant(&self) -> Option<u128> {
        if let Value::Splat(scalar) = self.value { scalar.exact() } else { None }
    }
}

impl Function {
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// For each block.
    pub(crate) fn successors(&self) -> Vec<&[usize]> {
        self.blocks
            .iter()
            .map(|block| block.instructions.last().map_or(&[][..], |it| &it.blocks))
            .collect()
    }

    /// The label of a block, without its `%`.
    pub fn label(&self, block: usize) -> &str {
        &self.blocks[block].label
    }

    /// For each block, whether some path from it ends in `ret`.
    pub fn blocks_that_return(&self) -> Vec<bool> {
        let (graph, mut returns) = (crate::graph::Cfg::of(self), vec![false; self.blocks.len()]);
        let mut open = Vec::from_iter(
            self.instructions().filter(|it| it.opcode == "ret").map(|it| it.parent_block),
        );
        while let Some(block) = open.pop() {
            if !std::mem::replace(&mut returns[block], true) {
                open.extend(&graph.predecessors[block]);
            }
        }
        returns
    }

    /// For each parameter, whether any instruction names it.
    pub fn mentioned_parameters(&self) -> Vec<bool> {
        let mut is_mentioned = vec![false; self.parameters.len()];
        for value in self.instructions().flat_map(|it| &it.operands).filter_map(Operand::local) {
            is_mentioned.get_mut(value).into_iter().for_each(|it| *it = true);
        }
        is_mentioned
    }

    /// Whether a parameter is in SGPRs, where every lane sees it.
    pub(crate) fn is_shared(&self, parameter: &Parameter) -> bool {
        parameter.has("inreg") || self.convention.ends_with("kernel")
    }

    /// The opcode or intrinsic of each instruction, with `loop` for each loop and `dual-source` for such an export.
    pub fn operations(&self) -> impl Iterator<Item = &str> {
        let loops = crate::graph::Cfg::of(self).loops.into_iter().map(|_| "loop");
        self.instructions()
            .map(|it| if it.exports_pair() { "dual-source" } else { &it.opcode[..] })
            .chain(loops)
    }

    pub(crate) fn definition(&self, operand: &Operand) -> Option<&Instruction> {
        self.definitions[operand.local()?]
            .map(|(block, index)| &self.blocks[block].instructions[index])
    }

    /// The names of the functions that it calls or takes the address of, and of its variables.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        self.mentions.iter().map(String::as_str)
    }
}
