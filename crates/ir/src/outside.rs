//! What a module needs from other code: functions that it only declares or calls through pointers,
//! variables that it only declares, and the values of inline assembly.

use std::collections::{BTreeMap, BTreeSet};

use crate::assembly::Assembly;
use crate::attributes::Attributes;
use crate::module::{Function, Instruction, Module, Operand, Parameter, Value};
use crate::scalar::LaneValue;
use crate::types::Type;

/// How the code outside the module behaves in a run. Calls to it change no memory.
#[derive(Clone, Debug, Default)]
pub struct Outside {
    /// What each call or statement of assembly returns, by its byte offset in the file. Only these
    /// are recorded as events.
    pub results: BTreeMap<usize, LaneValue>,
    /// The addresses of functions that have no name in the module, with the names to report.
    pub callees: BTreeMap<u64, String>,
    /// The declared variables that hold [`Outside::word`]s.
    pub variables: BTreeSet<String>,
}

impl Outside {
    /// An arbitrary word for each number. It is a normal float, and so are both of its halves.
    pub fn word(number: u32) -> u32 {
        let mixed = number.wrapping_add(1).wrapping_mul(0x9e37_79b9);
        (mixed ^ mixed >> 15) & 0x83ff_83ff | 0x3c00_3c00
    }
}

/// A call that may leave the module.
pub struct OutsideCall {
    /// The call's byte offset in the file.
    pub site: usize,
    /// The callee as the call sees it. Its name is empty if the call is indirect.
    pub signature: Function,
}

/// A statement of inline assembly that defines or uses values in registers.
pub struct AssemblySite<'a> {
    /// The statement's byte offset in the file.
    pub site: usize,
    /// The statement.
    pub assembly: &'a Assembly,
    /// The type of each of its operands.
    pub types: Vec<&'a Type>,
}

impl Module {
    /// The functions that are declared but not defined.
    pub fn outside_functions(&self) -> &[Function] {
        &self.declarations
    }

    /// Whether any function calls through a pointer.
    pub fn has_indirect_calls(&self) -> bool {
        self.functions
            .iter()
            .flat_map(Function::instructions)
            .any(|instruction| instruction.is_indirect)
    }

    /// The name and size in bytes of each variable in global memory that is only declared.
    pub fn outside_variables(&self) -> impl Iterator<Item = (&str, u64)> {
        self.globals.iter().filter_map(|(name, global)| {
            let global = global.as_ref().ok()?;
            (global.initial.is_none() && matches!(global.space, 0 | 1 | 4))
                .then(|| (&name[..], global.size()))
        })
    }

    /// The calls in `function` and its callees that may leave the module.
    pub fn outside_calls(&self, function: &Function) -> Vec<OutsideCall> {
        let mut calls = Vec::new();
        for caller in self.reached_from(function) {
            calls.extend(caller.instructions().filter_map(|call| {
                Some(OutsideCall {
                    site: call.span.start,
                    signature: self.signature(caller, call)?,
                })
            }));
        }
        calls
    }

    /// The statements of assembly in `function` and its callees that need registers.
    pub fn assembly_sites<'a>(&'a self, function: &'a Function) -> Vec<AssemblySite<'a>> {
        let instructions = self.reached_from(function).into_iter().flat_map(Function::instructions);
        let site = |call: &'a Instruction| {
            let assembly =
                call.assembly.as_deref().filter(|assembly| assembly.needs_registers())?;
            let inputs = call.operands.iter().map(|operand| &operand.value_type);
            let types = Vec::from_iter(call.output_types().iter().chain(inputs));
            (types.len() == assembly.operands.len()).then_some(AssemblySite {
                site: call.span.start,
                assembly,
                types,
            })
        };
        instructions.filter_map(site).collect()
    }

    /// The callee of a call that may leave the module. An argument has the attributes of both the
    /// call and the declaration.
    pub(crate) fn signature(&self, caller: &Function, call: &Instruction) -> Option<Function> {
        let declared =
            match call.words.last() {
                _ if call.opcode != "call" => return None,
                _ if call.is_indirect => None,
                name => Some(self.declarations.iter().find(|declared| {
                    Some(&declared.name) == name && declared.unreadable.is_none()
                })?),
            };
        let annotations = call.annotations.as_ref()?;
        let parameter = |(number, operand): (usize, &Operand)| {
            let mut attributes = annotations.arguments.get(number).cloned().unwrap_or_default();
            if let Some(own) = declared.and_then(|declared| declared.parameters.get(number)) {
                attributes.names.extend_from_slice(&own.attributes.names);
                attributes.pointee = attributes.pointee.or(own.attributes.pointee.clone());
                attributes.alignment = attributes.alignment.or(own.attributes.alignment);
            }
            attributes.pointee = attributes.pointee.take().filter(|_| attributes.has("byval"));
            Parameter {
                name: number.to_string(),
                value_type: operand.value_type.clone(),
                attributes,
                span: operand.span.clone(),
            }
        };
        let mut signature = Function {
            convention: call.convention().into(),
            parameters: call.arguments().iter().enumerate().map(parameter).collect(),
            result: call.explicit_type.clone(),
            result_attributes: annotations.result.clone(),
            attributes: annotations.function.clone(),
            ..Function::default()
        };
        if let Some(declared) = declared {
            signature.name.clone_from(&declared.name);
            signature.attributes.extend(declared.attributes.clone());
            signature.result_attributes.names.extend_from_slice(&declared.result_attributes.names);
        }
        // The caller's features decide how scratch is addressed.
        signature.attributes.remove("target-features");
        let features = caller.attributes.get_key_value("target-features");
        signature.attributes.extend(features.map(|(name, value)| (name.clone(), value.clone())));
        Some(signature)
    }
}

impl Instruction {
    /// The type of each output of inline assembly.
    pub(crate) fn output_types(&self) -> &[Type] {
        match &self.explicit_type {
            Type::Void => &[],
            Type::Struct(fields, _) => fields,
            only => std::slice::from_ref(only),
        }
    }

    /// Turns `llvm.amdgcn.call.whole.wave` and `llvm.amdgcn.cs.chain` into calls of their first
    /// operand. The EXEC mask of a chain call becomes its last argument.
    pub(crate) fn unwrap_call(&mut self, attributes: &mut Vec<Attributes>) {
        let (convention, callee) = match &self.operands[..] {
            [callee, ..] if self.calls("call.whole.wave") => {
                let callee = callee.clone();
                self.operands[0] = Operand {
                    value_type: Type::Int(1),
                    value: Value::Splat(true.into()),
                    ..callee.clone()
                };
                ("amdgpu_gfx_whole_wave", callee)
            }
            [_, _, _, _, flags]
                if self.opcode.starts_with("cs.chain") && flags.constant() == Some(0) =>
            {
                let callee = self.operands[0].clone();
                self.operands = [2, 3, 1].map(|at| self.operands[at].clone()).into();
                *attributes = [2, 3, 1].map(|at| attributes[at].clone()).into();
                ("amdgpu_cs_chain", callee)
            }
            _ => return,
        };
        (self.opcode, self.is_intrinsic, self.is_amdgcn) = ("call".into(), false, false);
        self.words = vec![convention.into()];
        self.set_callee(callee);
    }

    pub(crate) fn set_callee(&mut self, callee: Operand) {
        if let Value::Global(name) = callee.value {
            self.words.push(name);
        } else {
            self.words.push(String::new());
            self.operands.push(callee);
            self.is_indirect = true;
        }
    }
}
