//! Inputs that are likely to show a mask bug.

use std::collections::BTreeMap;

use fastrand::Rng;
use quadwave_ir::{
    Attributes, Function, InputPath, InputUse, Inputs, LaneValue, Scalar, Type, Workgroup,
};
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::words_of;

use crate::convention::Convention;
use crate::poison::PoisonBindings;
use crate::{bindings, launch};

/// How many words of each buffer are filled.
const FILLED: u32 = 512;

/// The same for an object in LDS, and for one on the stack.
const FILLED_LDS: u32 = 1024;
const FILLED_STACK: u32 = 32;

/// One wave's inputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct TestInput {
    pub coverage: u64,
    pub arguments: Vec<Argument>,
    pub resources: BTreeMap<String, Resource>,
    /// What the objects in LDS begin with.
    pub lds: DataMap,
    /// By byte offset into the caller's stack: one word for each lane.
    pub stack: BTreeMap<u32, Vec<u32>>,
    pub workgroup: Workgroup,
    pub attributes: Vec<[[f32; 4]; 3]>,
    pub garbage_seed: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// The scalars of each lane.
    Values(Vec<LaneValue>),
    /// A descriptor or an address, and what each lane adds to that of the lane before.
    Handle(Data, u32),
}

pub(crate) struct InputGenerator<'a> {
    pub function: &'a Function,
    pub convention: Convention,
    pub inputs: Inputs,
    pub poison_bindings: &'a PoisonBindings,
    pub lanes: usize,
    /// The workgroup size that the code was compiled for.
    pub required_group_size: Option<[u32; 3]>,
    /// The numbers of work-items that one wave of it may have.
    pub group_sizes: std::ops::RangeInclusive<usize>,
    /// It may read the dispatch packet or the implicit arguments through pointers in its SGPRs.
    pub needs_runtime: bool,
}

/// A case that is being made.
struct InputBuilder {
    random: Rng,
    case: TestInput,
    /// How many objects in LDS, and on the stack, have been handed out.
    lds_objects: usize,
    stack_objects: usize,
}

impl InputGenerator<'_> {
    /// The same case for the same number.
    pub(crate) fn case(&self, number: u64) -> TestInput {
        let case = TestInput { garbage_seed: number, ..TestInput::default() };
        let builder = &mut InputBuilder {
            random: Rng::with_seed(number),
            case,
            lds_objects: 0,
            stack_objects: 0,
        };
        for (name, demand) in &self.poison_bindings.resources {
            let resource = self.resource(&mut builder.random, None, demand, DataMap::new());
            builder.case.resources.extend(resource.map(|it| (name.clone(), it)));
            if *demand == InputUse::Pointer(3) {
                self.lds_object(builder, None, DataMap::new());
            }
        }
        let parameters = 0..self.function.parameters.len();
        let arguments =
            parameters.map(|it| self.argument(builder, it, number % 16 == 15)).collect();
        let (random, mut case) = (&mut builder.random, std::mem::take(&mut builder.case));
        let attribute = |_| [(); 3].map(|()| [(); 4].map(|()| random.i32(-16..32) as f32 / 16.0));
        let attributes = (0..self.inputs.attributes).map(attribute).collect();
        let (coverage, workgroup) = if self.convention == Convention::Kernel {
            let sizes = [
                *self.group_sizes.start(),
                *self.group_sizes.end(),
                random.usize(self.group_sizes.clone()),
            ];
            let items = sizes[random.usize(..3)];
            (
                first_lanes(items),
                Workgroup {
                    size: self.group_size(random, items),
                    id: self.group_id(random),
                    ..Workgroup::default()
                },
            )
        } else {
            let (coverage, size) =
                (self.coverage(random), self.group_size(random, *self.group_sizes.end()));
            (
                coverage,
                Workgroup {
                    id: self.group_id(random),
                    size,
                    dispatch_id: random.u64(..),
                    has_implicit_arguments: true,
                },
            )
        };
        if self.needs_runtime {
            case.resources.extend(launch::runtime_resources(&workgroup));
        }
        TestInput { coverage, arguments, workgroup, attributes, ..case }
    }

    /// A workgroup of so many work-items. It has several rows only for a function that can tell.
    fn group_size(&self, random: &mut Rng, items: usize) -> [u32; 3] {
        let mut size = [items as u32, 1, 1];
        for axis in (1..3).filter(|_| self.inputs.uses_item_rows) {
            size[axis] = random
                .choice(Vec::from_iter((1..=4).filter(|&it| size[0].is_multiple_of(it))))
                .unwrap_or(1);
            size[0] /= size[axis];
        }
        self.required_group_size.unwrap_or(size)
    }

    fn group_id(&self, random: &mut Rng) -> [u32; 3] {
        let stated = self.function.attributes.get("amdgpu-max-num-workgroups");
        let mut counts = stated
            .into_iter()
            .flat_map(|it| it.split(','))
            .map(|it| it.trim().parse().unwrap_or(0));
        // An ID is often part of an index, which must stay inside a buffer.
        let most = if random.bool() { 8 } else { 1 };
        [(); 3].map(|()| random.u32(..counts.next().filter(|&it| it > 0).unwrap_or(most).min(most)))
    }

    fn coverage(&self, random: &mut Rng) -> u64 {
        let quads =
            (0..16).fold(0, |mask, quad| mask | if random.bool() { 0xf << (4 * quad) } else { 0 });
        // Many bugs show only if every live lane agrees on something, so small masks are common.
        let quad = if random.bool() { 0 } else { 4 * random.usize(..self.lanes / 4) };
        let mask = match random.u8(..14) {
            0 => u64::MAX,
            1 | 8 | 9 => 1 << (quad + random.usize(..4)),
            10..13 => {
                1 << (quad + random.usize(..4)) | 1 << ((quad + random.usize(..8)) % self.lanes)
            }
            2 | 13 => random.u64(..16) << quad,
            3 => quads,
            4 => random.u64(..) & random.u64(..) & quads,
            5 => random.u64(..) & quads,
            _ => random.u64(..),
        } & first_lanes(*self.group_sizes.end());
        if mask == 0 { 1 << random.usize(..*self.group_sizes.end()) } else { mask }
    }

    fn argument(&self, builder: &mut InputBuilder, number: usize, lanes_agree: bool) -> Argument {
        let (parameter, place) = (
            &self.function.parameters[number],
            InputPath { parameter: number, offsets: Vec::new() },
        );
        let (passed, is_in_memory) =
            (parameter.passed_type(), parameter.has("byval") || parameter.has("byref"));
        let is_uniform =
            lanes_agree || parameter.has("inreg") || self.convention == Convention::Kernel;
        let demand = match (self.inputs.uses.get(&place), passed) {
            _ if is_in_memory => None,
            // A cast may hide the address space in which the pointer arrives.
            (None | Some(InputUse::Pointer(_) | InputUse::Offset), Type::Pointer(space)) => {
                Some(InputUse::Pointer(*space))
            }
            (demand, _) => demand.cloned(),
        };
        if let Some(demand) = demand.as_ref().filter(|it| **it != InputUse::Offset) {
            let spreads = !is_uniform
                && matches!(demand, InputUse::Pointer(0..=4))
                && builder.random.u8(..4) > 0;
            let step = if spreads && parameter.attributes.alignment.is_none_or(|it| it <= 64) {
                64
            } else {
                0
            };
            return Argument::Handle(self.handle(builder, &place, demand), step);
        }
        let (random, mut lanes) = (&mut builder.random, vec![LaneValue::new(); self.lanes]);
        for (leaf, _) in passed.leaves() {
            for _ in 0..leaf.count() {
                let mut column = self.column(random, leaf.element(), demand.is_some(), is_uniform);
                if !is_in_memory {
                    self.conform(random, leaf.element(), &parameter.attributes, &mut column);
                }
                lanes.iter_mut().zip(column).for_each(|(lane, bits)| lane.push(bits.into()));
            }
        }
        Argument::Values(lanes)
    }

    /// Replaces the values that the attributes would make poison. Equal values stay equal.
    fn conform(
        &self,
        random: &mut Rng,
        element: &Type,
        attributes: &Attributes,
        values: &mut [u128],
    ) {
        let (mask, mut replacements) =
            (u128::MAX.unbounded_shr(128 - element.bits()), BTreeMap::new());
        for value in values.iter_mut().filter(|it| !attributes.admits(element, (**it).into())) {
            let candidate = |_| match (random.choice(&attributes.ranges), element.real()) {
                (Some(&(low, high)), _) => {
                    let count = (high.wrapping_sub(low) & mask).max(1);
                    low.wrapping_add([0, count - 1, random.u128(..count)][random.usize(..3)]) & mask
                }
                (None, Some(real)) if random.bool() => real.encode(
                    [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN][random.usize(..5)],
                ),
                _ => self.scalar(random, element) & mask,
            };
            let mut admitted =
                (0..32).map(candidate).filter(|&it| attributes.admits(element, it.into()));
            *value =
                *replacements.entry(*value).or_insert_with(|| admitted.next().unwrap_or(*value));
        }
    }

    /// Makes the resource for a place, and those that it leads to.
    fn handle(&self, builder: &mut InputBuilder, place: &InputPath, demand: &InputUse) -> Data {
        let (mut table, mut end) = (DataMap::new(), 0);
        let size =
            if *demand == InputUse::Pointer(3) { 4 * FILLED_LDS } else { bindings::BUFFER_BYTES };
        for (inner, demand) in &self.inputs.uses {
            if let Some((&offset, path)) = inner.offsets.split_last()
                && (inner.parameter, path) == (place.parameter, &place.offsets[..])
                && *demand != InputUse::Offset
                && offset.is_multiple_of(4)
                && (end..size - 32).contains(&offset)
            {
                let handle = self.handle(builder, inner, demand);
                table.extend(
                    (end < offset)
                        .then(|| (end, Data::Words(vec![0; (offset - end) as usize / 4]))),
                );
                end = offset + 4 * length(&handle, &builder.case.resources);
                table.insert(offset, handle);
            }
        }
        match demand {
            InputUse::Pointer(3) => return self.lds_object(builder, Some(place), table),
            InputUse::Pointer(5) if let Some(handle) = self.stack_object(builder) => return handle,
            _ => {}
        }
        let path: String = place.offsets.iter().map(|offset| format!("+{offset}")).collect();
        let name = format!("arg-{}{path}", self.function.parameters[place.parameter].name);
        let resource = self.resource(&mut builder.random, Some(place), demand, table);
        builder.case.resources.extend(resource.map(|it| (name.clone(), it)));
        bindings::handle(demand, &name)
    }

    fn lds_object(
        &self,
        builder: &mut InputBuilder,
        place: Option<&InputPath>,
        table: DataMap,
    ) -> Data {
        let address = bindings::lds_address(builder.lds_objects);
        builder.lds_objects += 1;
        if !builder.case.lds.contains_key(&address) {
            let data = if table.is_empty() {
                [(0, self.contents(&mut builder.random, place, FILLED_LDS))].into()
            } else {
                table
            };
            builder
                .case
                .lds
                .extend(data.into_iter().map(|(offset, data)| (address + offset, data)));
        }
        Data::Words(vec![address])
    }

    /// `None` if the function has no caller.
    fn stack_object(&self, builder: &mut InputBuilder) -> Option<Data> {
        let objects = bindings::stack_objects(self.function);
        let address = objects[builder.stack_objects.checked_rem(objects.len())?].start;
        builder.stack_objects += 1;
        let element = self.element(&mut builder.random);
        for offset in (address..).step_by(4).take(FILLED_STACK as usize) {
            let column = self.column(&mut builder.random, &element, false, false);
            builder.case.stack.insert(offset, column.into_iter().map(|it| it as u32).collect());
        }
        Some(Data::Words(vec![address]))
    }

    /// A table keeps the data that it is given. Anything else is filled at random.
    fn resource(
        &self,
        random: &mut Rng,
        place: Option<&InputPath>,
        demand: &InputUse,
        table: DataMap,
    ) -> Option<Resource> {
        let mut resource = bindings::empty_resource(demand)?;
        if let Resource::Buffer(buffer) = &mut resource {
            let contents = self.contents(random, place, FILLED);
            buffer.data = if table.is_empty() { [(0, contents)].into() } else { table };
        }
        Some(resource)
    }

    /// The type of the words in one object.
    fn element(&self, random: &mut Rng) -> Type {
        let holds_floats = random.u8(..8) < if self.inputs.loads_floats { 7 } else { 1 };
        if holds_floats { Type::Float(quadwave_ir::FloatFormat::Float) } else { Type::Int(32) }
    }

    /// So many words. Where a load's metadata excludes some values, they are mostly left out.
    fn contents(&self, random: &mut Rng, place: Option<&InputPath>, words: u32) -> Data {
        let restricted = place
            .and_then(|it| self.inputs.restricted_loads.get(it))
            .filter(|_| random.u8(..8) > 0);
        let Some((loaded, attributes)) = restricted else {
            let element = self.element(random);
            let rows = (0..words as usize / self.lanes)
                .flat_map(|_| self.column(random, &element, false, false));
            return Data::Words(rows.map(|it| it as u32).collect());
        };
        // Lanes lie 64 bytes apart, so this reaches the last of them.
        let (element, mut bytes) = (loaded.element(), Vec::new());
        while bytes.len() < 64 * self.lanes && element.size() > 0 {
            let mut column = self.column(random, element, false, false);
            self.conform(random, element, attributes, &mut column);
            bytes.extend(
                column
                    .into_iter()
                    .flat_map(|bits| launch::in_memory(element, &[Scalar::from(bits)])),
            );
        }
        Data::Words(words_of(&bytes))
    }

    /// One scalar for each lane.
    fn column(
        &self,
        random: &mut Rng,
        element: &Type,
        is_offset: bool,
        is_uniform: bool,
    ) -> Vec<u128> {
        let (style, lanes) = (random.u8(..8), self.lanes);
        let pair = [(); 2].map(|()| self.scalar(random, element));
        let step = [1, 4, 16, 16, 16, 32][random.usize(..6)];
        let bits = |lane: usize| match style {
            _ if is_offset && is_uniform => step * u128::from(style % 3),
            _ if is_uniform => pair[0],
            0..6 if is_offset => step * lane as u128,
            0 => pair[0],
            1 | 2 => pair[usize::from(random.bool())],
            3 => pair[usize::from(random.u8(..12) == 0)],
            4 => element.real().map_or(lane as u128, |real| real.encode(lane as f64 / 8.0 - 1.0)),
            5 | 6 if element.real().is_none() && random.u8(..3) == 0 => random.u128(..),
            _ => self.scalar(random, element),
        };
        (0..lanes)
            .map(bits)
            .map(|bits| bits & u128::MAX.unbounded_shr(128 - element.bits()))
            .collect()
    }

    /// Often a constant that the function compares with, or a neighbour of one.
    fn scalar(&self, random: &mut Rng, element: &Type) -> u128 {
        let (kind, nudge) = (random.u8(..32), [-1, 0, 0, 1][random.usize(..4)]);
        if let Some(real) = element.real() {
            let known = random.choice(&self.inputs.floats).filter(|_| kind < 12);
            return real.encode(match (known, kind) {
                (Some(&bits), _) => f64::from_bits(bits) + f64::from(nudge) / 4.0,
                (_, 12) => [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0][random.usize(..4)],
                (_, 13..20) => random.i32(-8..=16).into(),
                _ => f64::from(random.i32(-48..=80)) / 32.0,
            });
        }
        match (random.choice(&self.inputs.integers).filter(|_| kind < 14), kind) {
            (Some(&known), _) => known.wrapping_add(nudge.into()) as u128,
            (_, 14 | 15) => random.u128(..),
            (_, 16) => random.i128(-4..0) as u128,
            (_, 17..22) => random.u128(..64),
            _ => random.u128(..6),
        }
    }
}

fn first_lanes(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// In words.
fn length(handle: &Data, resources: &BTreeMap<String, Resource>) -> u32 {
    match handle {
        Data::Descriptor(name) if matches!(resources.get(name), Some(Resource::Image(_))) => 8,
        Data::Descriptor(_) => 4,
        Data::Address(_) => 2,
        _ => 1,
    }
}
