//! Where one function's machine code meets the stand-ins, and what it should pass to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quadwave_ir::{
    AssemblyOperand, AssemblySite, Function, LaneValue, Module, Outside, OutsideCall, Scalar, Type,
};
use quadwave_isa::slot;
use quadwave_loader::{Abi, Shader};

use super::labels::{self, Mark};
use super::template::Template;
use crate::abi::convention::Convention;
use crate::abi::layout::{self, Layout, Slot};

/// Events whose order is compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stream {
    /// The calls that may have side effects.
    Calls,
    /// The calls of one function that has none.
    PureCalls(String),
    /// The uses by the assembly with this key.
    Assembly(u64),
}

/// What the machine code is observed to do at one instruction.
pub(crate) enum Probe {
    /// It enters the stand-in with this name. A chain call passes every lane's registers.
    Call { callee: String, is_chained: bool },
    /// It reads a register for the assembly with this key.
    Use(u64),
}

/// How one call or statement passes its arguments.
pub(crate) enum Passing {
    /// The callee's signature, and the slots of each argument. The stack pointer is at offset 0.
    Call(Box<Function>, Vec<Vec<Slot>>),
    /// The statement's key, and the type of each input that is in registers.
    Assembly(u64, Vec<Option<Type>>),
}

#[derive(Default)]
pub(crate) struct Boundary {
    /// What the reference is told.
    pub outside: Arc<Outside>,
    /// By offset in the code.
    pub probes: BTreeMap<u32, Probe>,
    /// By offset in the IR.
    pub sites: BTreeMap<usize, Passing>,
    /// The streams whose events the compiler may delete, merge or move.
    pub optional: BTreeSet<Stream>,
    /// The most bytes of stack that hold a call's arguments.
    pub stack_bytes: u32,
    /// What the stack pointer register counts for each byte of a lane's stack.
    pub stack_scale: u32,
}

/// The addresses for a pointer that is called, and for one that is chained to, if there are any.
pub(crate) fn unknown_callees(shader: &Shader, code_address: u64) -> [Option<u64>; 2] {
    labels::UNKNOWN
        .map(|name| shader.labels.get(name).map(|&offset| code_address + u64::from(offset)))
}

impl Boundary {
    pub(crate) fn new(
        module: &Module,
        layout: &Layout,
        shader: &Shader,
        code_address: u64,
    ) -> Self {
        let stack_scale =
            if layout.has_flat_scratch { 1 } else { shader.target.wave_size.lanes() as u32 };
        let (mut boundary, mut outside) =
            (Self { stack_scale, ..Self::default() }, Outside::default());
        let is_added = |name: &str, start| {
            shader
                .labels
                .get(name)
                .zip(shader.labels.get(start))
                .is_some_and(|(own, start)| own >= start)
        };
        outside.variables.extend(
            module
                .outside_variables()
                .filter(|(name, _)| is_added(name, labels::VARIABLES))
                .map(|(name, _)| name.into()),
        );
        let unknown = unknown_callees(shader, code_address).into_iter().zip(labels::UNKNOWN);
        outside.callees.extend(unknown.filter_map(|(address, name)| Some((address?, name.into()))));
        let declared =
            module.outside_functions().iter().map(|callee| (&callee.name[..], callee.is_chained()));
        for (name, is_chained) in declared.chain(labels::UNKNOWN.into_iter().zip([false, true])) {
            if is_added(name, labels::FUNCTIONS) {
                boundary
                    .probes
                    .insert(shader.labels[name], Probe::Call { callee: name.into(), is_chained });
            }
        }
        for OutsideCall { site, signature } in module.outside_calls(layout.function) {
            let declared =
                module.outside_functions().iter().find(|callee| callee.name == signature.name);
            if is_added(
                declared.map_or(labels::UNKNOWN[0], |callee| &callee.name),
                labels::FUNCTIONS,
            ) {
                let result = boundary.add_call(site, signature, declared, layout, shader);
                outside.results.extend(result.map(|result| (site, result)));
            }
        }
        if boundary.sites.is_empty() {
            boundary.probes.clear();
        }
        boundary.add_assembly(&module.assembly_sites(layout.function), shader, &mut outside);
        Self { outside: outside.into(), ..boundary }
    }

    /// The stream that the calls of `callee` belong to.
    pub(crate) fn stream_of(&self, callee: &str) -> Stream {
        Some(Stream::PureCalls(callee.into()))
            .filter(|stream| self.optional.contains(stream))
            .unwrap_or(Stream::Calls)
    }

    /// Returns the call's result, or `None` if the stand-in cannot take this call.
    fn add_call(
        &mut self,
        site: usize,
        signature: Function,
        declared: Option<&Function>,
        caller: &Layout,
        shader: &Shader,
    ) -> Option<LaneValue> {
        let convention = Convention::of(&signature)
            .ok()
            .filter(|convention| convention.is_called() || signature.is_chained())?;
        let layouts = Layout::candidates(
            &signature,
            convention,
            &Abi::default(),
            shader.target.chip(),
            caller.has_flat_scratch,
        )
        .ok()?;
        let Layout { mut arguments, results, stack_pointer, .. } = layouts.into_iter().next()?;
        if labels::result_word(declared, 0) != labels::result_word(Some(&signature), 0) {
            return None;
        }
        let scalar = |result: &layout::ResultSlot| {
            let Slot::Vgpr(first) = result.slot else { return None };
            let vgprs = u32::from(first)..u32::from(first) + result.bits.div_ceil(32);
            let whole = vgprs.clone().rev().fold(0, |high: u128, vgpr| {
                high << 32 | u128::from(labels::result_word(declared, vgpr))
            });
            (vgprs.end <= labels::RESULT_WORDS)
                .then(|| Scalar::from(whole >> result.shift & u128::MAX >> (128 - result.bits)))
        };
        let result = results.iter().map(scalar).collect::<Option<_>>()?;
        for slot in arguments.iter_mut().flatten() {
            if let Slot::Stack(offset) = slot {
                *offset -= stack_pointer;
                self.stack_bytes = self.stack_bytes.max(*offset + 4);
            }
        }
        if signature.is_chained() {
            *arguments.last_mut()? = vec![Slot::Sgpr(slot::EXEC), Slot::Sgpr(slot::EXEC + 1)];
        }
        if ["readnone", "readonly", "memory", "speculatable"]
            .iter()
            .any(|name| signature.attributes.contains_key(*name))
        {
            self.optional.insert(Stream::PureCalls(
                declared.map_or(labels::UNKNOWN[0], |callee| &callee.name).into(),
            ));
        }
        self.sites.insert(site, Passing::Call(signature.into(), arguments));
        Some(result)
    }

    fn add_assembly(&mut self, sites: &[AssemblySite], shader: &Shader, outside: &mut Outside) {
        let marked = |mark, key| {
            let prefix = labels::prefix(mark, key);
            shader
                .labels
                .range(prefix.clone()..)
                .take_while(move |(label, _)| label.starts_with(&prefix))
                .map(|(_, &offset)| offset)
        };
        let keyed = Vec::from_iter(
            sites.iter().filter_map(|site| Some((Template::of(site.assembly)?.key, site))),
        );
        let refused = BTreeSet::from_iter(
            keyed.iter().filter(|(_, site)| !has_known_layout(site)).map(|(key, _)| *key),
        );
        for (key, AssemblySite { site, assembly, types }) in keyed {
            if refused.contains(&key)
                || marked(Mark::Found, key).next().is_none()
                || marked(Mark::Unread, key).next().is_some()
            {
                continue;
            }
            let (mut result, mut inputs) = (LaneValue::new(), Vec::new());
            for (number, (&operand, &value_type)) in assembly.operands.iter().zip(types).enumerate()
            {
                let words = (0..layout::words(value_type))
                    .map(|word| labels::defined_word(key, number, word).into());
                match operand {
                    AssemblyOperand::Used { .. } => inputs.push(Some(value_type.clone())),
                    AssemblyOperand::Ignored => inputs.push(None),
                    _ => result.extend(value_type.of_words(&Vec::from_iter(words))),
                }
            }
            if inputs.iter().any(Option::is_some) {
                self.probes.extend(marked(Mark::Use, key).map(|offset| (offset, Probe::Use(key))));
                self.optional.extend((!assembly.has_side_effects).then_some(Stream::Assembly(key)));
            }
            self.sites.insert(*site, Passing::Assembly(key, inputs));
            outside.results.insert(*site, result);
        }
    }
}

/// Whether each operand fills its registers in order. An `i1` may be a lane mask.
fn has_known_layout(site: &AssemblySite) -> bool {
    let is_packed = |value_type: &Type| {
        matches!(value_type.bits(), 16 | 32 | 64 | 128) || *value_type == Type::Int(8)
    };
    site.assembly
        .operands
        .iter()
        .zip(&site.types)
        .all(|(operand, value_type)| !operand.needs_registers() || is_packed(value_type))
}
