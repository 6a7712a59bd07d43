//! LLVM's tests often pass `poison` for a descriptor or an address, which leaves nothing to check.
//! This replaces such operands with constants that refer to real resources, before the file is
//! compiled.

use std::collections::BTreeMap;

use quadwave_ir::{InputUse, Inputs, Module, Type};
use quadwave_isa::{Chip, Target};
use quadwave_report::Error;

use super::bindings;
use super::memory::PlacedResources;

/// The resources that replaced `poison` operands.
#[derive(Default)]
pub(crate) struct PoisonBindings {
    /// The resources by name. The names sort before those of all other resources, so the addresses
    /// are the same for every input.
    pub resources: BTreeMap<String, InputUse>,
    /// The names of the functions that were changed.
    pub functions: Vec<String>,
}

/// Returns `text` with the replacements for `chip`, and what they refer to. Operands with the same
/// use share one resource.
pub(crate) fn bind_poison_resources(
    text: &str,
    module: &Module,
    chip: &'static Chip,
) -> Result<(String, PoisonBindings), Error> {
    let (mut bound, mut operands, mut uses) = (PoisonBindings::default(), Vec::new(), Vec::new());
    for function in &module.functions {
        for (span, value_type, input_use) in Inputs::of(module, function).poison_resources {
            if !uses.contains(&input_use) {
                uses.push(input_use.clone());
            }
            let name =
                format!("any{:02}", uses.iter().take_while(|known| **known != input_use).count());
            bound.resources.insert(name.clone(), input_use);
            operands.push((span, value_type, name, &function.name));
        }
    }
    let mut text = text.to_owned();
    if operands.is_empty() {
        return Ok((text, bound));
    }
    let resources = bound
        .resources
        .iter()
        .filter_map(|(name, input_use)| Some((name.clone(), bindings::empty_resource(input_use)?)));
    let (resources, target) = (resources.collect(), Target::new(chip, chip.default_wave_size()));
    let placed = PlacedResources::new("".as_ref(), &resources, target, None)?;
    // Back to front, so that the byte offsets of the remaining operands stay valid.
    for (span, value_type, name, function) in operands.into_iter().rev() {
        let words = placed.handle_words(&bindings::handle(&bound.resources[&name], &name))?;
        if let Some(constant) = constant(&value_type, &words) {
            text.replace_range(span, &constant);
            bound.functions.push(function.clone());
        }
    }
    Ok((text, bound))
}

/// `words` as an IR constant, if `value_type` can hold them.
fn constant(value_type: &Type, words: &[u32]) -> Option<String> {
    let number = words.iter().take(4).rev().fold(0, |high, &word| high << 32 | u128::from(word));
    let bits = value_type.bits();
    match value_type {
        Type::Vector(count, element)
            if **element == Type::Int(32) && *count as usize == words.len() =>
        {
            Some(format!(
                "<{}>",
                Vec::from_iter(words.iter().map(|&word| format!("i32 {}", word as i32))).join(", ")
            ))
        }
        Type::Pointer(space) if bits as usize == 32 * words.len() && *space != 5 => {
            Some(format!("inttoptr (i{bits} {number} to ptr addrspace({space}))"))
        }
        Type::Int(_) if number == 0 => Some("0".into()),
        _ => None,
    }
}
