//! Finds the locations that a fragment shader's inputs and outputs take.

use std::collections::HashSet;

use ::spirv::{Decoration, StorageClass};

use crate::spirv::interface::{Interface, Variable};
use crate::spirv::module::Module;
use crate::spirv::types::{Shape, Type};
use crate::spirv::vertex::Slot;

const VARYING_LOCATIONS: u32 = 32;
const TARGET_LOCATIONS: u32 = 8;

/// A scalar, vector or matrix among a shader's inputs or outputs.
pub(super) struct Part {
    /// The ID of the variable that it is in.
    pub variable: u32,
    /// Such as `vertex.colors[1]`.
    pub path: String,
    pub shape: Shape,
    pub is_flat: bool,
    /// They hold its scalars in order.
    pub slots: Vec<Slot>,
}

/// The parts of each input or output that is used. glslang numbers those with no location without
/// regard to those with one, so a variable that collides is moved.
pub(super) fn place(
    interface: &Interface,
    module: &mut Module,
    class: StorageClass,
) -> Result<Vec<Part>, String> {
    let locations = if class == StorageClass::Input { VARYING_LOCATIONS } else { TARGET_LOCATIONS };
    let (mut placed, mut moved, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for variable in interface.variables.iter().filter(|one| one.class == class && one.is_used) {
        let decoration = |which| interface.decoration(variable.id, which);
        // The second source of a blend has no target of its own.
        if decoration(Decoration::BuiltIn).is_some() || decoration(Decoration::Index) == Some(1) {
            continue;
        }
        let stated = decoration(Decoration::Location).unwrap_or(0);
        let is_free = |word: (u32, u32)| word.0 < locations && word.1 < 4 && !taken.contains(&word);
        let found = [stated].into_iter().chain(0..locations).find_map(|location| {
            let parts = parts(interface, variable, location)?;
            let fits = words(&parts).all(is_free);
            fits.then_some((location, parts))
        });
        let name = variable.name.as_deref().unwrap_or("a variable");
        let (location, parts) =
            found.ok_or(format!("`{name}` does not fit in the {locations} locations"))?;
        taken.extend(words(&parts));
        moved.extend((location != stated).then_some((variable.id, location)));
        placed.extend(parts);
    }
    module.decorate(Decoration::Location, &moved);
    Ok(placed)
}

/// The location and component of each word.
fn words(parts: &[Part]) -> impl Iterator<Item = (u32, u32)> {
    let slots = parts.iter().flat_map(|part| &part.slots);
    slots.flat_map(|slot| slot.words().map(|word| (slot.location, word)))
}

/// `None` if the variable is too large, or of a type that has no locations.
fn parts(interface: &Interface, variable: &Variable, location: u32) -> Option<Vec<Part>> {
    let decoration = |which| interface.decoration(variable.id, which);
    let kind = match &*variable.kind {
        Type::Array { element, .. } if decoration(Decoration::PerVertexKHR).is_some() => element,
        _ => &variable.kind,
    };
    let name = variable.name.clone().unwrap_or_else(|| match **kind {
        Type::Struct { id, .. } if interface.annotations.name(id, Some(0)).is_some() => {
            String::new()
        }
        _ => format!("location{location}"),
    });
    let location = location.min(VARYING_LOCATIONS);
    let mut walk = Walk { interface, variable: variable.id, location, parts: Vec::new() };
    (kind.scalars() <= u64::from(4 * VARYING_LOCATIONS)).then_some(())?;
    let component = decoration(Decoration::Component).unwrap_or(0);
    walk.add(name, kind, component, decoration(Decoration::Flat).is_some())?;
    Some(walk.parts)
}

struct Walk<'a> {
    interface: &'a Interface,
    variable: u32,
    /// Where the next part goes.
    location: u32,
    parts: Vec<Part>,
}

impl Walk<'_> {
    fn add(&mut self, path: String, kind: &Type, component: u32, is_flat: bool) -> Option<()> {
        match kind {
            &Type::Numeric(shape) => {
                let slots = (0..shape.columns)
                    .flat_map(|_| self.take_vector(shape, component.min(4)))
                    .collect();
                self.parts.push(Part { variable: self.variable, path, shape, is_flat, slots });
            }
            Type::Array { element, length, .. } => {
                for index in 0..(*length)? {
                    self.add(format!("{path}[{index}]"), element, component, is_flat)?;
                }
            }
            Type::Struct { id, members, .. } => {
                let annotations = &self.interface.annotations;
                for (member, index) in members.iter().zip(0..) {
                    let decoration = |which| annotations.get(*id, Some(index), which);
                    if decoration(Decoration::BuiltIn).is_some() {
                        continue;
                    }
                    let stated = decoration(Decoration::Location);
                    self.location = stated.map_or(self.location, |own| own.min(VARYING_LOCATIONS));
                    let path = format!("{path}.{}", member.name).trim_start_matches('.').to_owned();
                    let is_flat = is_flat || decoration(Decoration::Flat).is_some();
                    self.add(
                        path,
                        &member.kind,
                        decoration(Decoration::Component).unwrap_or(0),
                        is_flat,
                    )?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The slots of a vector. One of three or four 64-bit numbers takes two locations.
    fn take_vector(&mut self, Shape { scalar, rows, .. }: Shape, component: u32) -> Vec<Slot> {
        let most = if scalar.bytes == 8 { 2 } else { 4 };
        let slots = (0..rows).step_by(most as usize).map(|first| {
            self.location += 1;
            Slot { location: self.location - 1, component, scalar, count: most.min(rows - first) }
        });
        slots.collect()
    }
}
