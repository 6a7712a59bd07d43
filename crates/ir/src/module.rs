//! The parsed form of a module. Values and blocks are identified by their index in the function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::assembly::Assembly;
use crate::attributes::{Annotations, Attributes, Effects};
use crate::ordering::Ordering;
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// The functions and variables of a file.
#[derive(Debug, Default)]
pub struct Module {
    /// Every definition, in order.
    pub functions: Vec<Function>,
    /// Every function that is only declared, apart from intrinsics. These have no blocks.
    pub(crate) declarations: Vec<Function>,
    /// The first top-level statement that could not be parsed.
    pub unreadable: Option<ParseError>,
    pub(crate) globals: BTreeMap<String, Result<Global, ParseError>>,
    /// The `@names` that initialisers, aliases and metadata refer to.
    pub(crate) named_by_globals: BTreeSet<String>,
}

/// Why a function or a top-level statement could not be parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The byte range of the offending text.
    pub span: Range<usize>,
    /// The cause.
    pub message: String,
}

#[derive(Debug)]
pub(crate) struct Global {
    pub space: u32,
    pub value_type: Type,
    pub initial: Option<Operand>,
    /// The variable's linkage lets other modules read it.
    pub is_exported: bool,
    pub is_constant: bool,
}

impl Global {
    /// Whether this is LDS whose size the launch chooses.
    pub(crate) fn is_dynamic_lds(&self) -> bool {
        self.space == 3 && self.value_type.size() == 0
    }

    /// The size in bytes. An array of unknown length is given room for small indices.
    pub(crate) fn size(&self) -> u64 {
        match self.value_type.size() {
            0 if self.space == 3 || self.initial.is_none() => Module::OPEN_ARRAY_BYTES.into(),
            size => size,
        }
    }
}

/// A function's definition.
#[derive(Debug, Default)]
pub struct Function {
    /// The function's name, without the `@`.
    pub name: String,
    /// The calling convention, such as `amdgpu_ps`. Empty for the C convention, `fastcc` and
    /// `coldcc`.
    pub convention: String,
    /// The byte range of the definition in the file.
    pub span: Range<usize>,
    /// The parameters. They are the function's first values.
    pub parameters: Vec<Parameter>,
    /// The return type.
    pub result: Type,
    /// The attributes of the return value.
    pub result_attributes: Attributes,
    /// The value of `!reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    pub(crate) effects: Effects,
    /// Every `@name` that the definition refers to.
    pub(crate) mentions: BTreeSet<String>,
    /// The function attributes, with their values.
    pub attributes: BTreeMap<String, String>,
    /// Set if the function could not be parsed. It then has no blocks.
    pub unreadable: Option<ParseError>,
    pub(crate) blocks: Vec<Block>,
    /// Each value's name, without the `%`.
    pub(crate) names: Vec<String>,
    /// For each value, the block and the index there of its defining instruction. `None` for a
    /// parameter.
    pub(crate) definitions: Vec<Option<(usize, usize)>>,
}

/// A parameter.
#[derive(Debug)]
pub struct Parameter {
    /// The parameter's name, without the `%`.
    pub name: String,
    /// The declared type.
    pub value_type: Type,
    /// The parameter's attributes, such as `inreg`.
    pub attributes: Attributes,
    /// The byte range of the parameter in the file.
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
    /// The LLVM opcode or, for an intrinsic call, the name without `llvm.`, `llvm.amdgcn.` and type
    /// suffixes.
    pub opcode: String,
    /// The result type where the text states one, or the element type of an `alloca` or
    /// `getelementptr`. Otherwise `Void`.
    pub explicit_type: Type,
    pub operands: Vec<Operand>,
    /// Flags, predicates and orderings. For `call`, the callee comes last.
    pub words: Vec<String>,
    /// The indices of `extractvalue` and `insertvalue`, or the alignment of a memory access in
    /// bytes.
    pub indices: Vec<usize>,
    /// A terminator's successors, or a phi's incoming blocks.
    pub blocks: Vec<usize>,
    pub parent_block: usize,
    pub is_intrinsic: bool,
    /// The intrinsic's name begins with `llvm.amdgcn.`.
    pub is_amdgcn: bool,
    pub annotations: Option<Box<Annotations>>,
    pub ordering: Ordering,
    pub assembly: Option<Box<Assembly>>,
    /// For a call through a pointer, which is then the last operand.
    pub is_indirect: bool,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub value_type: Type,
    pub value: Value,
    /// The byte range of the operand in the file, without its type.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Local(usize),
    Global(String),
    /// A constant with the same value in every element.
    Splat(Scalar),
    Elements(LaneValue),
    Aggregate(Vec<Operand>),
    Expression(Box<Instruction>),
}

impl Module {
    /// The size that is assumed for dynamic LDS, and for any other array of unknown length.
    pub const OPEN_ARRAY_BYTES: u32 = 0x2000;

    /// The definition or declaration of `@name`.
    pub(crate) fn callee(&self, name: &str) -> Option<&Function> {
        self.functions.iter().chain(&self.declarations).find(|function| function.name == name)
    }

    /// `function`, and every definition that it may call by name or through a variable.
    pub(crate) fn reached_from<'a>(&'a self, function: &'a Function) -> Vec<&'a Function> {
        let (mut reached, mut next) = (vec![function], 0);
        while let Some(&caller) = reached.get(next) {
            let is_indirect = caller.instructions().any(|instruction| instruction.is_indirect);
            let is_new = |callee: &&Function| {
                (caller.mentions.contains(&callee.name)
                    || is_indirect && self.is_named_by_global(&callee.name))
                    && !reached.iter().any(|known| known.name == callee.name)
            };
            reached.extend(Vec::from_iter(self.functions.iter().filter(is_new)));
            next += 1;
        }
        reached
    }

    /// Whether an initialiser, an alias or metadata refers to `@name`.
    pub fn is_named_by_global(&self, name: &str) -> bool {
        self.named_by_globals.contains(name)
    }

    /// Whether an LDS variable has no size, and so stands for what the launch adds.
    pub fn has_dynamic_lds(&self) -> bool {
        let mut globals = self.globals.values().flatten();
        globals.any(|global| global.space == 3 && global.value_type.size() == 0)
    }

    /// Whether any instruction constrains the order of accesses.
    pub(crate) fn orders_memory(&self) -> bool {
        let orders = |instruction: &Instruction| {
            instruction.ordering.is_atomic
                || instruction.has("volatile")
                || instruction.names("barrier")
        };
        self.functions.iter().flat_map(|function| function.instructions()).any(orders)
    }

    /// Whether the module has variables in LDS, which the compiler allocates from address 0.
    pub fn has_lds_variables(&self) -> bool {
        self.globals.values().flatten().any(|global| global.space == 3)
    }
}

impl Parameter {
    /// Whether the parameter has an attribute such as `inreg`.
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.has(attribute)
    }

    /// The type of the data that the caller passes: the pointee of `byval` and `byref`, and
    /// otherwise the declared type.
    pub fn passed_type(&self) -> &Type {
        self.attributes.pointee.as_ref().unwrap_or(&self.value_type)
    }
}

impl Instruction {
    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// Whether the instruction has this fast-math flag, alone or as part of `fast`.
    pub(crate) fn allows(&self, flag: &str) -> bool {
        self.has(flag) || self.has("fast")
    }

    /// The operands of a call, without the pointer that an indirect call goes through.
    pub(crate) fn arguments(&self) -> &[Operand] {
        &self.operands[..self.operands.len() - usize::from(self.is_indirect)]
    }

    /// Whether this calls the intrinsic `name`, with any type suffixes.
    pub(crate) fn calls(&self, name: &str) -> bool {
        self.is_intrinsic && self.opcode == name
    }

    /// Whether this calls an intrinsic whose dotted name has the component `part`.
    pub(crate) fn names(&self, part: &str) -> bool {
        self.is_intrinsic && self.opcode.split('.').any(|own| own == part)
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

    /// The successors of each block.
    pub(crate) fn successors(&self) -> Vec<&[usize]> {
        self.blocks
            .iter()
            .map(|block| block.instructions.last().map_or(&[][..], |terminator| &terminator.blocks))
            .collect()
    }

    /// The label of a block, without its `%`.
    pub fn label(&self, block: usize) -> &str {
        &self.blocks[block].label
    }

    /// For each parameter, whether any instruction has it as an operand, even a dead one.
    pub fn mentioned_parameters(&self) -> Vec<bool> {
        let mut is_mentioned = vec![false; self.parameters.len()];
        for value in self
            .instructions()
            .flat_map(|instruction| &instruction.operands)
            .filter_map(Operand::local)
        {
            is_mentioned.get_mut(value).into_iter().for_each(|flag| *flag = true);
        }
        is_mentioned
    }

    /// Whether `parameter` is passed in SGPRs, so that inactive lanes can read it too.
    pub(crate) fn is_shared(&self, parameter: &Parameter) -> bool {
        parameter.has("inreg") || self.is_kernel()
    }

    pub(crate) fn is_declaration(&self) -> bool {
        self.span.is_empty()
    }

    pub(crate) fn is_kernel(&self) -> bool {
        self.convention.ends_with("kernel")
    }

    /// Whether this is a non-entry function, which returns to a caller.
    pub fn is_called(&self) -> bool {
        matches!(&self.convention[..], "" | "amdgpu_gfx") || self.is_whole_wave()
    }

    /// Whether all lanes run the function. Its first parameter then tells which of them called it.
    pub fn is_whole_wave(&self) -> bool {
        self.convention == "amdgpu_gfx_whole_wave"
    }

    /// Whether the function is entered by `llvm.amdgcn.cs.chain`.
    pub fn is_chained(&self) -> bool {
        self.convention.starts_with("amdgpu_cs_chain")
    }

    pub(crate) fn definition(&self, operand: &Operand) -> Option<&Instruction> {
        self.definitions[operand.local()?]
            .map(|(block, index)| &self.blocks[block].instructions[index])
    }

    /// The names of the functions and global variables that this function refers to.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        self.mentions.iter().map(String::as_str)
    }
}
