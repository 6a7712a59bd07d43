//! Gives each of a shader's resources a binding and its contents.

use std::collections::BTreeMap;

use ::spirv::{Decoration, Dim, Op, StorageClass};
use quadwave_report::Error;

use super::binder::Binder;
use crate::plan::{Binding, Descriptor, Sampler};
use crate::spirv::interface::Variable;
use crate::spirv::module::Module;
use crate::spirv::types::{ImageType, Number, Type};

/// RADV's limits.
const MOST_SETS: u32 = 32;
const MOST_PUSHED_BYTES: usize = 256;

const MOST_DESCRIPTORS: u32 = 1 << 20;
/// The descriptors in an array of no stated length. An index from guessed data finds one.
const RUNTIME_DESCRIPTORS: u32 = 8192;
/// The most elements of an array of blocks that get a buffer of their own. The rest repeat them.
const MOST_BUFFERS: usize = 16;

/// A variable that takes descriptors.
struct Resource<'a> {
    variable: &'a Variable,
    /// That of one element.
    kind: &'a Type,
    /// `None` if it is no array.
    count: Option<usize>,
}

impl Binder<'_> {
    pub(super) fn bind_push_constants(&mut self) -> Result<(), Error> {
        let variables = self.interface.variables.iter();
        let pushed = variables.filter(|variable| variable.class == StorageClass::PushConstant);
        let Some(variable) = pushed.max_by_key(|variable| variable.is_used) else { return Ok(()) };
        let index = self.add_block(&self.block(variable, &variable.kind, None, "push".into()))?;
        self.plan.push_constants = Some(index);
        match self.plan.buffers[index].bytes.len() {
            0..=MOST_PUSHED_BYTES => Ok(()),
            size => Err(self.invalid(format!(
                "the push constants have {size} bytes, past RADV's limit of {MOST_PUSHED_BYTES}"
            ))),
        }
    }

    /// Numbers the sets and bindings afresh, in their own order. OpenGL counts each kind of
    /// resource apart, so only blocks of one kind at one binding are aliases.
    pub(super) fn bind_descriptors(&mut self, module: &mut Module) -> Result<(), Error> {
        let mut slots = BTreeMap::<_, Vec<_>>::new();
        for variable in &self.interface.variables {
            let Some((descriptor, resource)) = self.resource(variable)? else { continue };
            let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                .map(|decoration| self.interface.decoration(variable.id, decoration).unwrap_or(0));
            // Bindless code declares images of several types at one binding, and glslang puts
            // loose uniforms at binding 0 even if a block has that.
            let apart = if descriptor == Descriptor::StorageBuffer { 0 } else { variable.id };
            slots.entry((set, binding, descriptor, apart)).or_default().push(resource);
        }
        // Only the operations that compare look at a sampler's comparison.
        let compares = module.all(Op::TypeImage).any(|image| image.operand(3) != 0);
        let (mut sets, mut bindings, mut last_set) = (Vec::new(), Vec::new(), None);
        for ((stated_set, stated_binding, descriptor, _), aliases) in slots {
            let (set, binding) = match (self.plan.bindings.last(), last_set.replace(stated_set)) {
                (Some(last), same) if same == Some(stated_set) => (last.set, last.binding + 1),
                (last, _) => (last.map_or(0, |last| last.set + 1), 0),
            };
            if set >= MOST_SETS {
                return Err(self.invalid(format!("RADV has only {MOST_SETS} descriptor sets")));
            }
            let resources =
                self.contents(&aliases, format!("set{stated_set}_binding{stated_binding}"))?;
            let sampler = match *aliases[0].kind {
                Type::Image(image) => Sampler {
                    is_linear: image.number == Number::Float,
                    compares: image.is_shadow,
                    is_unnormalized: image.dim == Dim::DimRect,
                },
                _ => Sampler { is_linear: true, compares, is_unnormalized: false },
            };
            self.plan.bindings.push(Binding { set, binding, descriptor, resources, sampler });
            sets.extend(aliases.iter().map(|alias| (alias.variable.id, set)));
            bindings.extend(aliases.iter().map(|alias| (alias.variable.id, binding)));
        }
        module.decorate(Decoration::DescriptorSet, &sets);
        module.decorate(Decoration::Binding, &bindings);
        Ok(())
    }

    fn resource<'v>(
        &self,
        variable: &'v Variable,
    ) -> Result<Option<(Descriptor, Resource<'v>)>, Error> {
        use StorageClass::{AtomicCounter, StorageBuffer, Uniform, UniformConstant};
        let (mut kind, mut count) = (&*variable.kind, None::<u32>);
        while let Type::Array { element, length, .. } = kind {
            count = Some(
                count.unwrap_or(1).saturating_mul(length.unwrap_or(RUNTIME_DESCRIPTORS).max(1)),
            );
            kind = element;
        }
        let name = variable.name.as_deref().unwrap_or("with no name");
        let descriptor = match (variable.class, kind) {
            (Uniform | StorageBuffer, Type::Struct { .. }) => {
                match self.block(variable, kind, None, String::new()).is_storage {
                    true => Descriptor::StorageBuffer,
                    false => Descriptor::UniformBuffer,
                }
            }
            (UniformConstant, Type::Sampler) => Descriptor::Sampler,
            (UniformConstant, &Type::Image(image)) => descriptor_of(image),
            (Uniform | StorageBuffer | UniformConstant | AtomicCounter, _) if variable.is_used => {
                return Err(self.unsupported(format!("the type of the uniform `{name}`")));
            }
            _ => return Ok(None),
        };
        if count > Some(MOST_DESCRIPTORS) {
            return Err(self
                .invalid(format!("`{name}` is past the limit of {MOST_DESCRIPTORS} descriptors")));
        }
        Ok(Some((
            descriptor,
            Resource { variable, kind, count: count.map(|count| count as usize) },
        )))
    }

    /// The buffer or image of each element of a binding.
    fn contents(&mut self, aliases: &[Resource], fallback: String) -> Result<Vec<usize>, Error> {
        let first = aliases.iter().find(|alias| alias.variable.is_used).unwrap_or(&aliases[0]);
        let count = aliases.iter().map(|alias| alias.count.unwrap_or(1)).max().unwrap_or(1);
        match *first.kind {
            Type::Image(image) => return self.images(first, image, fallback),
            Type::Sampler => return Ok(vec![0; count]),
            _ => {}
        }
        let own = (0..count.min(MOST_BUFFERS)).map(|index| {
            let index = first.count.map(|_| index);
            self.add_block(&self.block(first.variable, first.kind, index, fallback.clone()))
        });
        let own = own.collect::<Result<Vec<_>, _>>()?;
        if self.assumed.inputs.iter().any(|input| input.0 == first.variable.id) {
            // Members are told apart only in a lone block.
            let is_lone = aliases.len() == 1 && first.count.is_none();
            let whole = aliases.iter().filter(|_| !is_lone).map(|alias| (alias.variable.id, None));
            self.assumed.inputs.extend(whole);
        }
        Ok(own.into_iter().cycle().take(count).collect())
    }

    /// Elements of an array share one image, unless the user names them.
    fn images(
        &mut self,
        resource: &Resource,
        image: ImageType,
        fallback: String,
    ) -> Result<Vec<usize>, Error> {
        let (variable, given) = (resource.variable, &self.inputs.textures);
        let name = variable.name.clone().unwrap_or(fallback.clone());
        self.textures.known.push(name.clone());
        let shared = self.textures.find(given, &[name.clone(), fallback]);
        let (mut shared_index, mut indices) = (None, Vec::new());
        for index in 0..resource.count.unwrap_or(1) {
            let element = [format!("{name}[{index}]")];
            let own = resource.count.and_then(|_| self.textures.find(given, &element));
            indices.push(match (own, shared_index) {
                (Some(_), _) => self.add_image(variable, &element[0], image, own)?,
                (None, Some(index)) => index,
                (None, None) => {
                    *shared_index.insert(self.add_image(variable, &name, image, shared)?)
                }
            });
        }
        Ok(indices)
    }
}

fn descriptor_of(image: ImageType) -> Descriptor {
    match (image.dim, image.is_storage) {
        (Dim::DimSubpassData, _) => Descriptor::InputAttachment,
        (Dim::DimBuffer, true) => Descriptor::StorageTexelBuffer,
        (Dim::DimBuffer, false) => Descriptor::UniformTexelBuffer,
        (_, true) => Descriptor::StorageImage,
        (_, false) if image.has_sampler => Descriptor::CombinedImageSampler,
        (_, false) => Descriptor::SampledImage,
    }
}
