//! Finds what a shader's guessed inputs can decide.
//!
//! The analysis ignores the order of instructions, and takes a variable as a whole, so it errs
//! towards dependence.

use std::collections::{HashMap, HashSet};

use ::spirv::{Op, StorageClass};

use super::module::{Instruction, Module};
use super::types::Types;

/// A variable, or one member of the block that it is.
pub(crate) type Input = (u32, Option<u32>);

/// What depends on guessed inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dependence {
    /// The address of a store to shared memory.
    pub shared_stores: bool,
    /// The address of an access to a buffer or image that the shader stores to.
    pub memory_accesses: bool,
    /// A branch, or the address of any access to shared memory.
    pub paths: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// The value of an ID. That of a pointer is its address, and that of a function its result.
    Value(u32),
    /// What a variable or a pointer parameter holds.
    Contents(u32),
    Guess,
}

/// A load or a store, by the ID of its pointer or coordinate.
struct Access {
    address: u32,
    /// `None` for an image.
    root: Option<u32>,
    is_shared: bool,
    is_store: bool,
}

struct Graph<'a> {
    types: &'a Types,
    guessed: &'a HashSet<Input>,
    parameters: HashMap<u32, Vec<u32>>,
    /// The nodes that each node flows into.
    edges: HashMap<Node, Vec<Node>>,
    /// The variable that each pointer is into, and the member if that is known.
    roots: HashMap<u32, Input>,
    classes: HashMap<u32, StorageClass>,
    accesses: Vec<Access>,
    conditions: Vec<u32>,
    function: u32,
}

impl Dependence {
    pub(crate) fn of(module: &Module, types: &Types, guessed: &HashSet<Input>) -> Self {
        let mut graph = Graph {
            types,
            guessed,
            parameters: parameters(module),
            edges: HashMap::new(),
            roots: HashMap::new(),
            classes: HashMap::new(),
            accesses: Vec::new(),
            conditions: Vec::new(),
            function: 0,
        };
        module.instructions.iter().for_each(|instruction| graph.add(instruction));
        let reached = graph.reached();
        let depends = |id: u32| reached.contains(&Node::Value(id));
        let stores = graph.accesses.iter().filter(|access| access.is_store);
        let stored = HashSet::<_>::from_iter(stores.map(|access| access.root));
        let steered = || graph.accesses.iter().filter(|access| depends(access.address));
        Self {
            shared_stores: steered().any(|access| access.is_shared && access.is_store),
            memory_accesses: steered().any(|at| !at.is_shared && stored.contains(&at.root)),
            paths: graph.conditions.iter().any(|&condition| depends(condition))
                || steered().any(|access| access.is_shared),
        }
    }
}

/// The IDs of each function's parameters.
fn parameters(module: &Module) -> HashMap<u32, Vec<u32>> {
    let (mut parameters, mut function) = (HashMap::<_, Vec<_>>::new(), 0);
    for instruction in module.code() {
        match instruction.op() {
            Op::Function => function = instruction.operand(1),
            Op::FunctionParameter => {
                parameters.entry(function).or_default().push(instruction.operand(1))
            }
            _ => {}
        }
    }
    parameters
}

impl Graph<'_> {
    fn flow(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(to);
    }

    fn root(&self, pointer: u32) -> Input {
        self.roots.get(&pointer).copied().unwrap_or((pointer, None))
    }

    /// What is read through a pointer flows into `to`.
    fn read(&mut self, pointer: u32, to: Node) {
        let (variable, member) = self.root(pointer);
        let is_guessed = match member {
            Some(_) => [None, member].iter().any(|&part| self.guessed.contains(&(variable, part))),
            None => self.guessed.iter().any(|input| input.0 == variable),
        };
        self.flow(if is_guessed { Node::Guess } else { Node::Contents(variable) }, to);
    }

    fn access(&mut self, pointer: u32, is_store: bool) {
        use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};
        let class = self.classes.get(&pointer).copied();
        if matches!(class, Some(Workgroup | StorageBuffer | PhysicalStorageBuffer | Uniform)) {
            let (root, is_shared) = (Some(self.root(pointer).0), class == Some(Workgroup));
            self.accesses.push(Access { address: pointer, root, is_shared, is_store });
        }
    }

    fn add(&mut self, instruction: &Instruction) {
        let [first, second] = [0, 1].map(|index| instruction.operand(index));
        match instruction.op() {
            Op::Store => {
                let contents = Node::Contents(self.root(first).0);
                self.flow(Node::Value(first), contents);
                self.flow(Node::Value(second), contents);
                self.access(first, true);
            }
            Op::CopyMemory => self.read(second, Node::Contents(self.root(first).0)),
            Op::ImageWrite => {
                let access =
                    Access { address: second, root: None, is_shared: false, is_store: true };
                self.accesses.push(access);
            }
            Op::BranchConditional | Op::Switch => self.conditions.push(first),
            Op::ReturnValue => self.flow(Node::Value(first), Node::Value(self.function)),
            Op::Function => self.function = second,
            op if op.is_type() || op.is_constant() || op.is_annotation() || op.is_debug() => {}
            // An instruction with a result begins with that result's type.
            _ if self.types.is_type(first) => self.add_value(instruction),
            _ => {}
        }
    }

    fn add_value(&mut self, instruction: &Instruction) {
        let (id, operands) = (instruction.operand(1), instruction.operands_from(2));
        let (result, base) = (Node::Value(id), instruction.operand(2));
        self.classes
            .extend(self.types.pointer(instruction.operand(0)).map(|(class, _)| (id, class)));
        let first = |count: usize| &operands[..count.min(operands.len())];
        let inputs = match instruction.op() {
            Op::Variable => &[],
            Op::Load => {
                self.read(base, result);
                self.access(base, false);
                first(1)
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let index = self.types.constants.get(&instruction.operand(3));
                let own = (base, index.map(|&index| index as u32));
                self.roots.insert(id, self.roots.get(&base).copied().unwrap_or(own));
                operands
            }
            Op::FunctionCall => {
                self.add_call(base, instruction.operands_from(3));
                first(1)
            }
            Op::ImageRead => {
                let address = instruction.operand(3);
                self.accesses.push(Access {
                    address,
                    root: None,
                    is_shared: false,
                    is_store: false,
                });
                first(2)
            }
            Op::CompositeExtract => first(1),
            Op::CompositeInsert | Op::VectorShuffle => first(2),
            Op::ExtInst => instruction.operands_from(4),
            // An atomic, or the length of an array.
            _ if self.classes.contains_key(&base) => {
                self.read(base, result);
                operands
            }
            _ => operands,
        };
        inputs.iter().for_each(|&input| self.flow(Node::Value(input), result));
    }

    fn add_call(&mut self, function: u32, arguments: &[u32]) {
        let parameters = self.parameters.get(&function).cloned().unwrap_or_default();
        for (&argument, parameter) in arguments.iter().zip(parameters) {
            self.flow(Node::Value(argument), Node::Value(parameter));
            self.read(argument, Node::Contents(parameter));
            self.flow(Node::Contents(parameter), Node::Contents(self.root(argument).0));
        }
    }

    fn reached(&self) -> HashSet<Node> {
        let (mut reached, mut pending) = (HashSet::new(), vec![Node::Guess]);
        while let Some(node) = pending.pop() {
            let next = self.edges.get(&node).into_iter().flatten();
            pending.extend(next.filter(|&&next| reached.insert(next)));
        }
        reached
    }
}
