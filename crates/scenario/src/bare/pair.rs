//! Gives two listings of one shader the same guessed inputs, each in its own registers.

use std::collections::BTreeMap;

use quadwave_loader::Shader;
use quadwave_report::Error;

use super::input_source::InputSource;
use super::uses::summary::{Use, Uses};
use super::{arguments, data, set_up_for};
use crate::model::{Data, Launch, Scenario};

/// Guessed inputs that two listings share.
pub struct Pair {
    /// The first guess for each listing.
    pub guesses: [Scenario; 2],
    /// Why the two may expect their inputs in different places, so that a mismatch proves nothing.
    pub abi_difference: Option<String>,
    /// Maps each input SGPR of the first listing to the SGPR that holds the same input in the
    /// second.
    sgprs: BTreeMap<u32, u32>,
}

/// The first SGPR of each input that the guess must supply, with what it is used as.
fn user_sgprs(shader: &Shader, uses: &Uses) -> Vec<(u32, Use)> {
    if let Some(kernel) = &shader.abi.kernel {
        return Vec::from_iter(
            arguments::pointer_sgpr(kernel).map(|sgpr| (sgpr.into(), Use::Pointer)),
        );
    }
    let sgprs = set_up_for(shader, uses).sgprs;
    let used_as = |sgpr: u32| match uses.inputs[&InputSource::sgpr(sgpr)] {
        Use::Float | Use::Index => Use::Integer,
        other => other,
    };
    sgprs.into_keys().map(|sgpr| (sgpr, used_as(sgpr))).collect()
}

/// Whether the listings keep some input in different SGPRs. Only pointers, descriptors and the
/// primitive mask count as evidence: reading a number from another SGPR is just what a miscompile
/// looks like.
fn layouts_differ(shaders: [&Shader; 2], [first, second]: &[Vec<(u32, Use)>; 2]) -> bool {
    let [a, b] = shaders.map(|shader| &shader.abi);
    let prim_mask =
        |sgprs: &[(u32, Use)]| sgprs.iter().find(|(_, used_as)| *used_as == Use::PrimMask).copied();
    let pointers = |sgprs: &[(u32, Use)]| {
        Vec::from_iter(
            sgprs.iter().filter(|(_, used_as)| *used_as > Use::PrimMask).map(|&(sgpr, _)| sgpr),
        )
    };
    let is_unstated = a.user_sgprs.is_none() || b.user_sgprs.is_none();
    let have_moved = prim_mask(first).zip(prim_mask(second)).is_some_and(|(a, b)| a != b)
        || pointers(first).len() == pointers(second).len() && pointers(first) != pointers(second);
    a.kernel.is_some() && b.kernel.is_some()
        || a.first_user_sgpr != b.first_user_sgpr
        || if is_unstated { have_moved } else { a.user_sgprs != b.user_sgprs }
}

/// The union of two listings' uses. `renumber` maps the other listing's SGPRs to this one's.
fn merged(own: &Uses, other: &Uses, renumber: &dyn Fn(u32) -> Option<u32>) -> Uses {
    fn moved(source: &InputSource, renumber: &dyn Fn(u32) -> Option<u32>) -> Option<InputSource> {
        match &source.pointer {
            Some(pointer) => Some(InputSource {
                pointer: Some(moved(pointer, renumber)?.into()),
                index: source.index,
            }),
            None => renumber(source.index).map(InputSource::sgpr),
        }
    }
    let mut uses = own.clone();
    for (source, &used_as) in &other.inputs {
        if let Some(source) = moved(source, renumber) {
            let known = uses.inputs.entry(source).or_insert(used_as);
            *known = used_as.max(*known);
        }
    }
    for (&vgpr, &is_float) in &other.vgprs {
        *uses.vgprs.entry(vgpr).or_default() |= is_float;
    }
    uses.counts.extend(other.counts.iter().filter_map(|source| moved(source, renumber)));
    uses.integer_attributes.extend(&other.integer_attributes);
    uses.barycentrics.extend(&other.barycentrics);
    uses.attributes = uses.attributes.max(other.attributes);
    uses.address_high = uses.address_high.or(other.address_high);
    uses.has_loop |= other.has_loop;
    uses.has_barrier |= other.has_barrier;
    uses.stores |= other.stores;
    uses.needs_quads |= other.needs_quads;
    uses
}

/// What the two files state differently about where their inputs are, apart from SGPRs.
fn stated_difference([a, b]: [&Shader; 2]) -> Option<&'static str> {
    let arguments = |shader: &Shader| {
        let kernel = shader.abi.kernel.as_ref()?;
        let explicit = kernel.arguments.iter().flatten();
        let explicit = explicit
            .filter(|argument| !matches!(argument.kind, quadwave_loader::ArgumentKind::Hidden(_)));
        let places = Vec::from_iter(explicit.map(|argument| {
            (argument.offset - kernel.arguments_offset.min(argument.offset), argument.size)
        }));
        kernel.arguments.is_some().then_some(places)
    };
    let differ = |a: Option<_>, b: Option<_>| a.zip(b).is_some_and(|(a, b)| a != b);
    if a.abi.kernel.is_some() != b.abi.kernel.is_some() {
        Some("only one is a kernel")
    } else if differ(arguments(a), arguments(b)) {
        Some("their kernel arguments are laid out differently")
    } else if a.abi.group_size.zip(b.abi.group_size).is_some_and(|(a, b)| a != b) {
        Some("they were compiled for workgroups of different sizes")
    } else if a.driver.zip(b.driver).is_some_and(|(a, b)| a != b) {
        Some("they come from different drivers")
    } else {
        None
    }
}

impl Pair {
    /// With `prefers_integers`, inputs of unknown type are small integers.
    pub fn new(shaders: [&Shader; 2], prefers_integers: bool) -> Result<Self, Error> {
        let mut uses = [Uses::of(shaders[0])?, Uses::of(shaders[1])?];
        uses.iter_mut().for_each(|uses| uses.prefers_integers = prefers_integers);
        let layouts = [0, 1].map(|side| user_sgprs(shaders[side], &uses[side]));
        let mut abi_difference = stated_difference(shaders).map(String::from);
        let mut sgprs = BTreeMap::from_iter((0..128).map(|sgpr| (sgpr, sgpr)));
        if layouts_differ(shaders, &layouts) {
            let [first, second] = layouts.each_ref().map(|layout| {
                Vec::from_iter(
                    layout
                        .iter()
                        .filter(|(_, used_as)| *used_as != Use::PrimMask)
                        .map(|&(sgpr, _)| sgpr),
                )
            });
            if first != second && shaders[0].abi.kernel.is_none() {
                abi_difference.get_or_insert(format!(
                    "they take their inputs in different SGPRs, and {first:?} were paired with {second:?}"
                ));
            }
            sgprs = first.into_iter().zip(second).collect();
        }
        let backwards =
            |sgpr: u32| sgprs.iter().find(|(_, second)| **second == sgpr).map(|(first, _)| *first);
        let first = set_up_for(shaders[0], &merged(&uses[0], &uses[1], &backwards));
        let forwards = |sgpr: u32| sgprs.get(&sgpr).copied();
        let second = set_up_for(shaders[1], &merged(&uses[1], &uses[0], &forwards));
        if std::mem::discriminant(&first.launch) != std::mem::discriminant(&second.launch) {
            abi_difference.get_or_insert("they need different kinds of launch".into());
        }
        if first.resources.keys().ne(second.resources.keys()) {
            abi_difference.get_or_insert("they use different resources".into());
        }
        Ok(Self { guesses: [first, second], abi_difference, sgprs })
    }

    /// Turns a guess for listing `side` into a guess for each listing, with the same inputs.
    /// `lanes` is the smaller wave size.
    pub fn share(&self, guess: Scenario, side: usize, lanes: u32) -> [Scenario; 2] {
        let (mut own, mut other) = (guess, self.guesses[1 - side].clone());
        other.resources.extend(own.resources.clone());
        for (&first, &second) in &self.sgprs {
            let [from, to] = if side == 0 { [first, second] } else { [second, first] };
            if let (Some(from), Some(to)) = (own.sgprs.get(&from), other.sgprs.get_mut(&to))
                && data::is_numeric(from)
                && data::is_numeric(to)
            {
                to.clone_from(from);
            }
        }
        // A wave32 and a wave64 share 32 lanes.
        if let Launch::Wave(wave) = &mut own.launch {
            let all = u64::MAX >> (64 - lanes);
            wave.exec = Some((wave.exec.unwrap_or(all) & all).max(1));
            for vgpr in wave.vgprs.values_mut() {
                match vgpr {
                    Data::Words(words) => words.truncate(lanes as usize),
                    Data::Floats(floats) => floats.truncate(lanes as usize),
                    Data::Ramp { count, .. } => *count = lanes.min(*count),
                    _ => {}
                }
            }
        }
        match (&own.launch, &mut other.launch) {
            (Launch::Draw(from), Launch::Draw(to)) => {
                to.size = from.size;
                to.vertices.clone_from(&from.vertices);
            }
            (Launch::Wave(from), Launch::Wave(to)) => to.clone_from(from),
            (Launch::Dispatch(from), Launch::Dispatch(to)) if self.abi_difference.is_none() => {
                to.clone_from(from);
            }
            (Launch::Dispatch(from), Launch::Dispatch(to)) => to.groups = from.groups,
            _ => {}
        }
        other.garbage_seed = own.garbage_seed;
        if side == 0 { [own, other] } else { [other, own] }
    }
}
