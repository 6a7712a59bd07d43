//! Joins a shader's interface with the user's inputs, and with defaults for the rest, into a plan.

mod assignment;
mod binder;
mod blocks;
mod defaults;
mod descriptors;
mod draw;
mod extent;
mod given;
mod images;
mod layout;
mod locations;
#[cfg(test)]
mod tests;
mod texels;

use std::collections::HashMap;
use std::path::Path;

use ::spirv::{BuiltIn, Capability, Op, StorageClass};
use quadwave_report::Error;

pub(crate) use self::binder::Assumed;
pub(crate) use self::binder::MOST_BYTES;
use self::binder::{Binder, Names};
use self::defaults::Defaults;
pub(crate) use self::defaults::{GUESSES, Guess};
use self::extent::Extent;
pub(crate) use self::given::{Given, Inputs};
use crate::glsl::{Dialect, Glsl};
use crate::plan::Plan;
use crate::spirv::dependence::Dependence;
use crate::spirv::interface::Interface;
use crate::spirv::module::Module;

/// A shader, before it has inputs.
pub(crate) struct Unbound<'a> {
    pub file: &'a Path,
    pub module: &'a Module,
    pub glsl: Option<&'a Glsl>,
    pub entry: Option<&'a str>,
    pub wave_size: Option<u32>,
}

/// A shader with all of its inputs.
pub(crate) struct Bound {
    pub plan: Plan,
    pub assumed: Assumed,
    pub dependence: Dependence,
}

impl Unbound<'_> {
    pub(crate) fn bind(&self, inputs: &Inputs, guess: Guess) -> Result<Bound, Error> {
        let refused = |cause| Error::in_file(self.file, cause);
        let reflect = |module: &Module| Interface::of(module, self.entry).map_err(refused);
        let (mut module, mut assumed, mut uniforms) =
            (self.module.clone(), Assumed::default(), Names::default());
        module.specialise(&specialisations(
            &reflect(&module)?,
            inputs,
            &mut uniforms,
            &mut assumed,
        )?);
        let interface = reflect(&module)?;
        let Extent { size, groups, invocations, assumption } = match interface.group_size {
            Some(group) => Extent::of_dispatch(self.file, &interface, inputs, group)?,
            None => Extent::of_draw(inputs, guess.size).map_err(refused)?,
        };
        let are_groups_guessed = assumption.is_some() && groups != [1; 3];
        assumed.statements.splice(..0, assumption);
        let is_shadertoy = self.glsl.is_some_and(|glsl| glsl.dialect == Dialect::Shadertoy);
        let mut binder = Binder {
            file: self.file,
            interface: &interface,
            inputs,
            initialisers: &self.initialisers(inputs)?,
            defaults: Defaults { guess, size, invocations },
            flips_textures: is_shadertoy,
            plan: Plan {
                entry: interface.entry.clone(),
                groups,
                wave_size: self.wave_size,
                ..Plan::default()
            },
            assumed,
            uniforms,
            textures: Names::default(),
            buffers: Names::default(),
            pointees: HashMap::new(),
            bytes: 0,
        };
        binder.bind_all(&mut module)?;
        let Binder { mut plan, mut assumed, .. } = binder;
        if plan.wave_size.is_none()
            && guess.prefers_wave32
            && may_race_in_wave32(&module, &interface)
        {
            plan.wave_size = Some(32);
            assumed.statements.push("waves have 32 lanes".into());
        }
        if guess.keeps_branches && module.keep_branches_with_derivatives() {
            let statement = "branches around derivatives stay, though RADV may flatten them";
            assumed.statements.push(statement.into());
        }
        let mut dependence = Dependence::of(&module, &interface.types, &assumed.inputs);
        dependence.memory_accesses |= are_groups_guessed;
        // A shader that indexes memory by its pixel may have been written for a narrower picture.
        if let (None, Some(position)) = (inputs.size, interface.built_in(BuiltIn::FragCoord)) {
            let on_size = Dependence::of(&module, &interface.types, &[(position, None)].into());
            dependence.memory_accesses |= on_size.memory_accesses;
        }
        module.use_upper_left_origin();
        if is_shadertoy {
            module.zero_variables();
        }
        plan.spirv = module.to_words();
        Ok(Bound { plan, assumed, dependence })
    }

    /// The values that follow from the source, and from the textures of Shadertoy's channels.
    fn initialisers(&self, inputs: &Inputs) -> Result<Vec<(String, Vec<f64>)>, Error> {
        let Some(glsl) = self.glsl else { return Ok(Vec::new()) };
        let mut all = glsl.initialisers.clone();
        for channel in 0..4 {
            let given =
                inputs.textures.iter().rfind(|given| given.name == format!("iChannel{channel}"));
            let size = given.map(images::read).transpose()?.map(|picture| picture.size);
            let (width, height) = size.unwrap_or((images::DEFAULT_SIDE, images::DEFAULT_SIDE));
            all.push((
                format!("iChannelResolution[{channel}]"),
                vec![width.into(), height.into(), 1.0],
            ));
        }
        Ok(all)
    }
}

impl Binder<'_> {
    fn bind_all(&mut self, module: &mut Module) -> Result<(), Error> {
        self.bind_push_constants()?;
        self.bind_descriptors(module)?;
        if self.interface.group_size.is_none() {
            self.plan.draw = Some(self.plan_draw(module)?);
        }
        self.uniforms.refuse_unknown(&self.inputs.uniforms, "uniform")?;
        self.textures.refuse_unknown(&self.inputs.textures, "texture")?;
        self.buffers.refuse_unknown(&self.inputs.buffers, "buffer")
    }
}

/// The bits of each specialisation constant, by its ID.
fn specialisations(
    interface: &Interface,
    inputs: &Inputs,
    names: &mut Names,
    assumed: &mut Assumed,
) -> Result<HashMap<u32, u64>, Error> {
    let mut values = HashMap::new();
    let mut constants = Vec::from_iter(&interface.spec_constants);
    // `local_size_x_id` makes a constant with no name, which may share its number with a named one.
    constants.sort_by_key(|constant| (constant.number, constant.name.is_none()));
    for sharing in constants.chunk_by(|one, other| one.number == other.number) {
        let first = sharing[0];
        let spellings =
            Vec::from_iter(first.name.iter().cloned().chain([format!("constant{}", first.number)]));
        names.known.push(spellings[0].clone());
        let given = names.find(&inputs.uniforms, &spellings);
        given.map(|given| given.expect(first.scalar, 1)).transpose()?;
        if given.is_none() {
            assumed.uniform(spellings[0].clone(), vec![first.default]);
        }
        let value = given.map_or(first.default, |given| given.value[0]);
        values.extend(sharing.iter().map(|constant| (constant.id, constant.scalar.encode(value))));
    }
    Ok(values)
}

/// Whether narrower waves could show a missing barrier, in a shader that cannot tell their width.
fn may_race_in_wave32(module: &Module, interface: &Interface) -> bool {
    use Capability::{GroupNonUniform, Groups, SubgroupBallotKHR, SubgroupVoteKHR};
    let subgroups =
        [GroupNonUniform, Groups, SubgroupBallotKHR, SubgroupVoteKHR].map(|one| one as u32);
    interface.group_size.is_some_and(|sides| sides.iter().product::<u32>() > 32)
        && interface.variables.iter().any(|one| one.class == StorageClass::Workgroup && one.is_used)
        && !module.all(Op::Capability).any(|stated| subgroups.contains(&stated.operand(0)))
}
