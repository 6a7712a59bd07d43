//! Works out a fragment shader's varyings and targets.

use ::spirv::{BuiltIn, StorageClass};
use quadwave_report::Error;

use super::binder::Binder;
use super::defaults::{Varying, spell};
use super::locations::{Part, place};
use super::texels::TexelFormat;
use crate::plan::{Draw, Target};
use crate::spirv::interface::Variable;
use crate::spirv::module::Module;
use crate::spirv::types::{Number, Type};
use crate::spirv::vertex::{self, Slot};

impl Binder<'_> {
    pub(super) fn plan_draw(&mut self, module: &mut Module) -> Result<Draw, Error> {
        let mut place =
            |class| place(self.interface, module, class).map_err(|cause| self.invalid(cause));
        let (inputs, outputs) = (place(StorageClass::Input)?, place(StorageClass::Output)?);
        let outputs = Vec::from_iter(outputs.iter().flat_map(|part| self.written(module, part)));
        let mut attributes = vec![[[0; 4]; 3]];
        for part in &inputs {
            let components = self.varying(part)?;
            self.interpolate(part, &components, &mut attributes);
        }
        let slots = Vec::from_iter(inputs.iter().flat_map(|part| &part.slots).copied());
        Ok(Draw {
            size: self.defaults.size,
            vertex_spirv: vertex::pass_through(&slots),
            attributes,
            targets: targets(&outputs),
            has_depth: self.interface.uses(BuiltIn::FragDepth),
        })
    }

    /// The slots of an output, without the components that no statement writes. A shader that sets
    /// only `color.rgb` is meant for a target that ignores alpha.
    fn written(&mut self, module: &Module, output: &Part) -> Vec<Slot> {
        let is_vector = |variable: &Variable| {
            variable.id == output.variable && matches!(*variable.kind, Type::Numeric(_))
        };
        let ([slot], true) = (&output.slots[..], self.interface.variables.iter().any(is_vector))
        else {
            return output.slots.clone();
        };
        let stored = self.interface.stored_components(module, output.variable);
        let (kept, left): (Vec<u32>, Vec<u32>) =
            (0..slot.count).partition(|index| stored >> index & 1 != 0);
        if !left.is_empty() {
            let letters =
                String::from_iter(left.iter().map(|&at| ['r', 'g', 'b', 'a'][at as usize]));
            let statement = format!("{}.{letters} is masked, as nothing writes it", output.path);
            self.assumed.statements.push(statement);
        }
        let one = |index| Slot {
            component: slot.component + index * slot.words_each(),
            count: 1,
            ..*slot
        };
        kept.into_iter().map(one).collect()
    }

    /// The components of a varying: the user's constants, or else the default.
    fn varying(&mut self, part: &Part) -> Result<Vec<Varying>, Error> {
        self.uniforms.known.push(part.path.clone());
        if let Some(given) =
            self.uniforms.find(&self.inputs.uniforms, std::slice::from_ref(&part.path))
        {
            given.expect(part.shape.scalar, part.shape.count())?;
            return Ok(given.value.iter().copied().map(Varying::Constant).collect());
        }
        let mut components = self.defaults.varying(&part.path, part.shape);
        for component in &mut components {
            if part.is_flat && matches!(component, Varying::U | Varying::V) {
                *component = Varying::Constant(0.5);
            }
        }
        let shift = self.defaults.guess.shift;
        let moved = if shift == 0.0 { String::new() } else { format!("+{shift}px") };
        let spelled = Vec::from_iter(components.iter().map(|component| match *component {
            Varying::U => format!("u{moved}"),
            Varying::V => format!("v{moved}"),
            Varying::Constant(value) => spell(&[value]),
        }));
        self.assumed.statements.push(format!("{} = {}", part.path, spelled.join(",")));
        self.assumed.inputs.insert((part.variable, None));
        Ok(components)
    }

    /// Writes a varying's values at the three vertices, the last two of which lie twice as far out
    /// as the picture's edges.
    fn interpolate(
        &self,
        part: &Part,
        components: &[Varying],
        attributes: &mut Vec<[[u32; 4]; 3]>,
    ) {
        let ((width, height), shift) = (self.defaults.size, self.defaults.guess.shift);
        let places = part.slots.iter().flat_map(|slot| {
            slot.words().step_by(slot.words_each() as usize).map(move |word| (slot, word as usize))
        });
        for ((slot, word), component) in places.zip(components) {
            let values = match *component {
                Varying::U => [0.0, 2.0, 0.0].map(|u| u + shift / f64::from(width)),
                Varying::V => [0.0, 0.0, 2.0].map(|v| v + shift / f64::from(height)),
                Varying::Constant(value) => [value; 3],
            };
            let (location, count) = (slot.location as usize, slot.words_each() as usize);
            attributes.resize(attributes.len().max(location + 1), [[0; 4]; 3]);
            for (words, value) in attributes[location].iter_mut().zip(values) {
                let bits = slot.attribute_scalar().encode(value);
                words[word..][..count]
                    .copy_from_slice(&[bits as u32, (bits >> 32) as u32][..count]);
            }
        }
    }
}

/// A target for every location up to the last, and at least one. A channel that the shader has no
/// output for is not written, and keeps 0, or 1 if it is alpha.
fn targets(outputs: &[Slot]) -> Vec<Target> {
    let last = outputs.iter().map(|slot| slot.location).max().unwrap_or(0);
    let target = |location| {
        let own = || outputs.iter().filter(|slot| slot.location == location);
        let number = own().next().map_or(Number::Float, |slot| slot.scalar.number);
        let write_mask = own().flat_map(|slot| slot.words()).fold(0, |mask, word| mask | 1 << word);
        let format = TexelFormat::widest(number);
        let alpha = if write_mask & 8 == 0 { format.own.one() } else { 0 };
        Target { format: format.vulkan, write_mask, clear: [0, 0, 0, alpha] }
    };
    (0..=last).map(target).collect()
}
