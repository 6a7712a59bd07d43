//! What an entry point takes and gives.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::module::{Annotations, Instruction, Module};
use super::types::{Scalar, Type, Types};

/// A global variable.
pub(crate) struct Variable {
    pub id: u32,
    pub name: Option<String>,
    pub class: StorageClass,
    pub kind: Arc<Type>,
    /// Some function mentions it.
    pub is_used: bool,
}

pub(crate) struct SpecConstant {
    pub id: u32,
    /// Its `constant_id`, which several may share.
    pub number: u32,
    pub name: Option<String>,
    pub scalar: Scalar,
    pub default: f64,
}

pub(crate) struct Interface {
    /// The name of the entry point.
    pub entry: String,
    /// `None` for a fragment shader.
    pub group_size: Option<[u32; 3]>,
    pub variables: Vec<Variable>,
    pub spec_constants: Vec<SpecConstant>,
    pub annotations: Annotations,
    pub types: Types,
}

impl Interface {
    /// With no `entry`, the module must have one fragment or compute shader.
    pub(crate) fn of(module: &Module, entry: Option<&str>) -> Result<Self, String> {
        let entry_point = choose_entry(module, entry)?;
        let annotations = Annotations::of(module);
        let types = Types::of(module, &annotations);
        let mut interface = Self {
            entry: entry_point.string(2),
            group_size: None,
            variables: Vec::new(),
            spec_constants: Vec::new(),
            annotations,
            types,
        };
        interface.variables = interface.read_variables(module, entry_point);
        let constants = module.instructions.iter().filter_map(|at| interface.spec_constant(at));
        interface.spec_constants = constants.collect();
        if entry_point.operand(0) == ExecutionModel::GLCompute as u32 {
            let size = interface.read_group_size(module, entry_point.operand(1));
            interface.group_size = Some(size.ok_or("the compute shader states no workgroup size")?);
        }
        Ok(interface)
    }

    pub(crate) fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.annotations.get(id, None, decoration)
    }

    pub(crate) fn uses(&self, built_in: BuiltIn) -> bool {
        self.built_in(built_in).is_some()
    }

    /// The ID of a built-in variable, if it is used.
    pub(crate) fn built_in(&self, built_in: BuiltIn) -> Option<u32> {
        let mut used = self.variables.iter().filter(|one| one.is_used).map(|one| one.id);
        used.find(|&id| self.decoration(id, Decoration::BuiltIn) == Some(built_in as u32))
    }

    /// A bit for each component of a vector variable that the code may store to.
    pub(crate) fn stored_components(&self, module: &Module, variable: u32) -> u32 {
        let loads = module.all(Op::Load).filter(|load| load.operand(2) == variable);
        let loads = HashSet::<u32>::from_iter(loads.map(|load| load.operand(1)));
        // Older compilers set some components by shuffling them into the old value.
        let merges = module.all(Op::VectorShuffle).filter(|at| loads.contains(&at.operand(2)));
        let changed = |shuffle: &Instruction| {
            let moved = shuffle.operands_from(4).iter().zip(0..4).filter(|(from, to)| *from != to);
            (shuffle.operand(1), moved.map(|(_, to)| 1 << to).sum())
        };
        let merges = HashMap::<u32, u32>::from_iter(merges.map(changed));
        let uses = module.code().filter(|at| pointer_operands(at).contains(&variable));
        let components = |instruction: &Instruction| match instruction.op() {
            Op::Load => 0,
            Op::Store => merges.get(&instruction.operand(1)).copied().unwrap_or(u32::MAX),
            Op::AccessChain | Op::InBoundsAccessChain => {
                let index = self.types.constants.get(&instruction.operand(3));
                index.filter(|&&index| index < 4).map_or(u32::MAX, |index| 1 << index)
            }
            _ => u32::MAX,
        };
        uses.map(components).fold(0, |all, own| all | own)
    }

    fn read_variables(&self, module: &Module, entry_point: &Instruction) -> Vec<Variable> {
        let mentioned =
            HashSet::<u32>::from_iter(module.code().flat_map(pointer_operands).copied());
        let listed = entry_point.operands_from(3 + entry_point.string(2).len() / 4);
        let listed = HashSet::<&u32>::from_iter(listed);
        let variable = |instruction: &Instruction| {
            let (class, pointee) = self.types.pointer(instruction.operand(0))?;
            let id = instruction.operand(1);
            let is_ours = match class {
                StorageClass::Input | StorageClass::Output => listed.contains(&id),
                _ => class != StorageClass::Function,
            };
            let (name, kind) = (self.annotations.name(id, None), self.types.get(pointee));
            is_ours.then(|| Variable { id, name, class, kind, is_used: mentioned.contains(&id) })
        };
        module.all(Op::Variable).filter_map(variable).collect()
    }

    fn spec_constant(&self, instruction: &Instruction) -> Option<SpecConstant> {
        let is_scalar = [Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse];
        let id = is_scalar.contains(&instruction.op()).then(|| instruction.operand(1))?;
        let scalar = self.types.shape(instruction.operand(0))?.scalar;
        Some(SpecConstant {
            id,
            number: self.decoration(id, Decoration::SpecId)?,
            name: self.annotations.name(id, None),
            scalar,
            default: scalar.decode(*self.types.constants.get(&id)?),
        })
    }

    fn read_group_size(&self, module: &Module, function: u32) -> Option<[u32; 3]> {
        let constants = |instruction: &Instruction| {
            let side = |index| Some(*self.types.constants.get(&instruction.operand(index))? as u32);
            Some([side(2)?, side(3)?, side(4)?])
        };
        let mode = |op, mode: ExecutionMode| {
            module.all(op).find(|at| at.operands.starts_with(&[function, mode as u32]))
        };
        let composites = module.all(Op::SpecConstantComposite);
        let built_in = composites.chain(module.all(Op::ConstantComposite)).find(|composite| {
            self.decoration(composite.operand(1), Decoration::BuiltIn)
                == Some(BuiltIn::WorkgroupSize as u32)
        });
        match built_in.or(mode(Op::ExecutionModeId, ExecutionMode::LocalSizeId)) {
            Some(instruction) => constants(instruction),
            None => mode(Op::ExecutionMode, ExecutionMode::LocalSize)
                .map(|mode| [2, 3, 4].map(|index| mode.operand(index))),
        }
    }
}

/// The operands that may be variables. In other instructions, a literal could pass for one.
fn pointer_operands(instruction: &Instruction) -> &[u32] {
    let range = match instruction.op() {
        Op::Line | Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle => 0..0,
        Op::LoopMerge | Op::SelectionMerge | Op::Switch | Op::Function | Op::Variable => 0..0,
        Op::Load | Op::ArrayLength => 2..3,
        Op::Store => 0..2,
        Op::ExtInst => 4..instruction.operands.len(),
        _ => 0..instruction.operands.len(),
    };
    instruction.operands.get(range).unwrap_or_default()
}

fn choose_entry<'a>(module: &'a Module, name: Option<&str>) -> Result<&'a Instruction, String> {
    let models = [ExecutionModel::Fragment, ExecutionModel::GLCompute].map(|model| model as u32);
    let runnable = module.all(Op::EntryPoint).filter(|entry| models.contains(&entry.operand(0)));
    let runnable = Vec::from_iter(runnable);
    let names = Vec::from_iter(runnable.iter().map(|entry| format!("`{}`", entry.string(2))));
    let names = names.join(", ");
    match (&runnable[..], name) {
        ([], _) => Err("the module has no fragment or compute shader".into()),
        ([only], None) => Ok(only),
        (_, None) => Err(format!("there are several entry points, so name one: {names}")),
        (_, Some(name)) => (runnable.iter().copied().find(|entry| entry.string(2) == name))
            .ok_or(format!("no entry point is named `{name}`; there are {names}")),
    }
}
