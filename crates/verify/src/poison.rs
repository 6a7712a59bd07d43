//! Tests of `llc` often pass `poison` for a descriptor or an address, which leaves nothing to
//! check. Real resources take their place before the file is compiled.

use std::collections::BTreeMap;

use quadwave_ir::{InputUse, Inputs, Module, Type};
use quadwave_isa::Generation;
use quadwave_report::Error;
use quadwave_scenario::model::{self, Launch};
use quadwave_scenario::prepare::data::DataReader;
use quadwave_scenario::prepare::place_resources;
use quadwave_scenario::{Options, Scenario, ScenarioText};

use crate::bindings;

/// What was put in.
#[derive(Default)]
pub(crate) struct PoisonBindings {
    /// Their names sort before those of all other resources, so their addresses are fixed.
    pub resources: BTreeMap<String, InputUse>,
    /// The functions that changed.
    pub functions: Vec<String>,
}

pub(crate) fn bind_poison_resources(
    text: &str,
    module: &Module,
    generation: Generation,
) -> Result<(String, PoisonBindings), Error> {
    let (mut poison_bindings, mut poison_resources, mut uses) =
        (PoisonBindings::default(), Vec::new(), Vec::new());
    for function in &module.functions {
        for (span, value_type, demand) in Inputs::of(module, function).poison_resources {
            if !uses.contains(&demand) {
                uses.push(demand.clone());
            }
            let name = format!("any{:02}", uses.iter().take_while(|it| **it != demand).count());
            poison_bindings.resources.insert(name.clone(), demand);
            poison_resources.push((span, value_type, name, &function.name));
        }
    }
    if poison_resources.is_empty() {
        return Ok((text.to_owned(), poison_bindings));
    }
    let mut model = model::Scenario::new(Default::default(), Launch::Wave(Default::default()));
    model.resources = poison_bindings
        .resources
        .iter()
        .filter_map(|(name, demand)| Some((name.clone(), bindings::empty_resource(demand)?)))
        .collect();
    let shader = bindings::empty_shader(generation)?;
    let scenario =
        Scenario::new(ScenarioText::unwritten(""), model, shader.into(), &Options::default());
    let reader = DataReader { scenario: &scenario, resources: &place_resources(&scenario)? };
    let mut text = text.to_owned();
    for (span, value_type, name, function) in poison_resources.into_iter().rev() {
        let words =
            bindings::words(reader, &bindings::handle(&poison_bindings.resources[&name], &name))?;
        if let Some(constant) = constant(&value_type, &words) {
            text.replace_range(span, &constant);
            poison_bindings.functions.push(function.clone());
        }
    }
    Ok((text, poison_bindings))
}

fn constant(value_type: &Type, words: &[u32]) -> Option<String> {
    let number = words.iter().take(4).rev().fold(0, |high, &word| high << 32 | u128::from(word));
    let bits = value_type.bits();
    match value_type {
        Type::Vector(count, element)
            if **element == Type::Int(32) && *count as usize == words.len() =>
        {
            Some(format!(
                "<{}>",
                Vec::from_iter(words.iter().map(|&it| format!("i32 {}", it as i32))).join(", ")
            ))
        }
        Type::Pointer(space) if bits as usize == 32 * words.len() && *space != 5 => {
            Some(format!("inttoptr (i{bits} {number} to ptr addrspace({space}))"))
        }
        Type::Int(_) if number == 0 => Some("0".into()),
        _ => None,
    }
}
