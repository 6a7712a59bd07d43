//! Generates test inputs that are likely to expose a mask bug.

use std::collections::BTreeMap;

use fastrand::Rng;
use quadwave_ir::{
    Attributes, Function, InputPath, InputUse, Inputs, LaneValue, Scalar, Type, Workgroup,
};
use quadwave_loader::Abi;
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::words_of;

use super::poison::PoisonBindings;
use super::test_input::{Argument, TestInput};
use super::{bindings, encode, runtime};
use crate::abi::convention;
use crate::abi::convention::Convention;
use crate::request::ParsedFile;

/// How many words at the start of each buffer are filled.
const FILLED: u32 = 512;

/// How many words are filled in an LDS object, and in a stack object.
const FILLED_LDS: u32 = 1024;
const FILLED_STACK: u32 = 32;

pub(crate) struct InputGenerator<'a> {
    function: &'a Function,
    convention: Convention,
    inputs: Inputs,
    poison_bindings: &'a PoisonBindings,
    lanes: usize,
    /// The workgroup size that the code was compiled for.
    required_group_size: Option<[u32; 3]>,
    /// How many work-items the wave may have.
    group_sizes: std::ops::RangeInclusive<usize>,
    /// The function may read the dispatch packet or the implicit arguments through pointers in its
    /// SGPRs.
    needs_runtime: bool,
}

/// A test input under construction.
struct InputBuilder {
    random: Rng,
    input: TestInput,
    /// How many LDS objects and stack objects have been allocated.
    lds_objects: usize,
    stack_objects: usize,
}

impl<'a> InputGenerator<'a> {
    /// A generator for a wave of `lanes` lanes, or why the function cannot run as one wave. `abi` is
    /// what its listing states.
    pub(crate) fn new(
        file: &'a ParsedFile,
        function: &'a Function,
        convention: Convention,
        abi: &Abi,
        lanes: usize,
    ) -> Result<Self, &'static str> {
        let is_kernel = convention == Convention::Kernel;
        let required_group_size =
            function.required_group_size.or(abi.group_size.filter(|_| is_kernel));
        let (least, most) = match required_group_size {
            Some(size) => {
                let items = size
                    .iter()
                    .fold(1, |items, &extent| usize::saturating_mul(items, extent as usize));
                (items, items)
            }
            None => {
                let (least, most) = convention::flat_group_sizes(function).into_inner();
                let stated = abi.kernel.as_ref().and_then(|kernel| kernel.max_group_size);
                (least, stated.map_or(most, |stated| most.min(stated as usize)))
            }
        };
        if most == 0 || most > lanes && is_kernel && required_group_size.is_some() {
            return Err("a workgroup that does not fit one wave is not supported");
        }
        let inputs = Inputs::of(file.module, function);
        Ok(Self {
            function,
            convention,
            needs_runtime: convention == Convention::Function && inputs.uses_runtime,
            inputs,
            poison_bindings: file.poison_bindings,
            lanes,
            required_group_size,
            group_sizes: least.min(most).min(lanes)..=most.min(lanes),
        })
    }

    /// Generates input `number`. The same number always gives the same input.
    pub(crate) fn input(&self, number: u64) -> TestInput {
        let input = TestInput { garbage_seed: number, ..TestInput::default() };
        let builder = &mut InputBuilder {
            random: Rng::with_seed(number),
            input,
            lds_objects: 0,
            stack_objects: 0,
        };
        for (name, input_use) in &self.poison_bindings.resources {
            let resource = self.resource(&mut builder.random, None, input_use, DataMap::new());
            builder.input.resources.extend(resource.map(|resource| (name.clone(), resource)));
            if *input_use == InputUse::Pointer(3) {
                self.lds_object(builder, None, DataMap::new());
            }
        }
        let parameters = 0..self.function.parameters.len();
        let arguments =
            parameters.map(|index| self.argument(builder, index, number % 16 == 15)).collect();
        let (random, mut input) = (&mut builder.random, std::mem::take(&mut builder.input));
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
            input.resources.extend(runtime::runtime_resources(&workgroup));
        }
        TestInput { coverage, arguments, workgroup, attributes, ..input }
    }

    /// A shape for a workgroup of `items` work-items. It has several rows only if the function
    /// reads the work-item ID along y or z.
    fn group_size(&self, random: &mut Rng, items: usize) -> [u32; 3] {
        let mut size = [items as u32, 1, 1];
        for axis in (1..3).filter(|_| self.inputs.uses_item_rows) {
            size[axis] = random
                .choice(Vec::from_iter((1..=4).filter(|&rows| size[0].is_multiple_of(rows))))
                .unwrap_or(1);
            size[0] /= size[axis];
        }
        self.required_group_size.unwrap_or(size)
    }

    fn group_id(&self, random: &mut Rng) -> [u32; 3] {
        let stated = self.function.attributes.get("amdgpu-max-num-workgroups");
        let mut counts = stated
            .into_iter()
            .flat_map(|list| list.split(','))
            .map(|count| count.trim().parse().unwrap_or(0));
        // An ID is often part of an index, which must stay inside a buffer.
        let most = if random.bool() { 8 } else { 1 };
        [(); 3].map(|()| {
            random.u32(..counts.next().filter(|&count| count > 0).unwrap_or(most).min(most))
        })
    }

    fn coverage(&self, random: &mut Rng) -> u64 {
        let quads =
            (0..16).fold(0, |mask, quad| mask | if random.bool() { 0xf << (4 * quad) } else { 0 });
        // Many bugs show only if all live lanes agree on a condition, so small masks are common.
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
        let input_use = match (self.inputs.uses.get(&place), passed) {
            _ if is_in_memory => None,
            // The parameter's own address space counts, even if the pointer is cast before its use.
            (None | Some(InputUse::Pointer(_) | InputUse::Offset), Type::Pointer(space)) => {
                Some(InputUse::Pointer(*space))
            }
            (input_use, _) => input_use.cloned(),
        };
        if let Some(input_use) =
            input_use.as_ref().filter(|input_use| **input_use != InputUse::Offset)
        {
            let spreads = !is_uniform
                && matches!(input_use, InputUse::Pointer(0..=4))
                && builder.random.u8(..4) > 0;
            let step = if spreads
                && parameter.attributes.alignment.is_none_or(|alignment| alignment <= 64)
            {
                64
            } else {
                0
            };
            return Argument::Handle(self.handle(builder, &place, input_use), step);
        }
        let (random, mut lanes) = (&mut builder.random, vec![LaneValue::new(); self.lanes]);
        for (leaf, _) in passed.leaves() {
            for _ in 0..leaf.count() {
                let mut column =
                    self.column(random, leaf.element(), input_use.is_some(), is_uniform);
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
        for value in values.iter_mut().filter(|value| !attributes.admits(element, (**value).into()))
        {
            let candidate = |_| match (random.choice(&attributes.ranges), element.float_format()) {
                (Some(&(low, high)), _) => {
                    let count = (high.wrapping_sub(low) & mask).max(1);
                    low.wrapping_add([0, count - 1, random.u128(..count)][random.usize(..3)]) & mask
                }
                (None, Some(format)) if random.bool() => format.encode(
                    [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN][random.usize(..5)],
                ),
                _ => self.scalar(random, element) & mask,
            };
            let mut admitted =
                (0..32).map(candidate).filter(|&bits| attributes.admits(element, bits.into()));
            *value =
                *replacements.entry(*value).or_insert_with(|| admitted.next().unwrap_or(*value));
        }
    }

    /// Creates the resource for the input at `place`, and for each descriptor or pointer that the
    /// function loads from it. Returns the handle to pass.
    fn handle(&self, builder: &mut InputBuilder, place: &InputPath, input_use: &InputUse) -> Data {
        let (mut table, mut end) = (DataMap::new(), 0);
        let size = if *input_use == InputUse::Pointer(3) {
            4 * FILLED_LDS
        } else {
            bindings::BUFFER_BYTES
        };
        for (inner, input_use) in &self.inputs.uses {
            if let Some((&offset, path)) = inner.offsets.split_last()
                && (inner.parameter, path) == (place.parameter, &place.offsets[..])
                && *input_use != InputUse::Offset
                && offset.is_multiple_of(4)
                && (end..size - 32).contains(&offset)
            {
                let handle = self.handle(builder, inner, input_use);
                table.extend(
                    (end < offset)
                        .then(|| (end, Data::Words(vec![0; (offset - end) as usize / 4]))),
                );
                end = offset + 4 * length(&handle, &builder.input.resources);
                table.insert(offset, handle);
            }
        }
        match input_use {
            InputUse::Pointer(3) => return self.lds_object(builder, Some(place), table),
            InputUse::Pointer(5) if let Some(handle) = self.stack_object(builder) => return handle,
            _ => {}
        }
        let path: String = place.offsets.iter().map(|offset| format!("+{offset}")).collect();
        let name = format!("arg-{}{path}", self.function.parameters[place.parameter].name);
        let resource = self.resource(&mut builder.random, Some(place), input_use, table);
        builder.input.resources.extend(resource.map(|resource| (name.clone(), resource)));
        bindings::handle(input_use, &name)
    }

    fn lds_object(
        &self,
        builder: &mut InputBuilder,
        place: Option<&InputPath>,
        table: DataMap,
    ) -> Data {
        let address = bindings::lds_address(builder.lds_objects);
        builder.lds_objects += 1;
        if !builder.input.lds.contains_key(&address) {
            let data = if table.is_empty() {
                [(0, self.contents(&mut builder.random, place, FILLED_LDS))].into()
            } else {
                table
            };
            builder
                .input
                .lds
                .extend(data.into_iter().map(|(offset, data)| (address + offset, data)));
        }
        Data::Words(vec![address])
    }

    /// Fills an object on the caller's stack and returns its address. `None` for an entry point,
    /// which has no caller.
    fn stack_object(&self, builder: &mut InputBuilder) -> Option<Data> {
        let objects = bindings::stack_objects(self.function);
        let address = objects[builder.stack_objects.checked_rem(objects.len())?].start;
        builder.stack_objects += 1;
        let element = self.element(&mut builder.random);
        for offset in (address..).step_by(4).take(FILLED_STACK as usize) {
            let column = self.column(&mut builder.random, &element, false, false);
            builder
                .input
                .stack
                .insert(offset, column.into_iter().map(|bits| bits as u32).collect());
        }
        Some(Data::Words(vec![address]))
    }

    /// Creates a resource. A buffer holds `table` if that has any handles, and otherwise random
    /// data.
    fn resource(
        &self,
        random: &mut Rng,
        place: Option<&InputPath>,
        input_use: &InputUse,
        table: DataMap,
    ) -> Option<Resource> {
        let mut resource = bindings::empty_resource(input_use)?;
        if let Resource::Buffer(buffer) = &mut resource {
            let contents = self.contents(random, place, FILLED);
            buffer.data = if table.is_empty() { [(0, contents)].into() } else { table };
        }
        Some(resource)
    }

    /// Chooses whether one object holds floats or integers.
    fn element(&self, random: &mut Rng) -> Type {
        let holds_floats = random.u8(..8) < if self.inputs.loads_floats { 7 } else { 1 };
        if holds_floats { Type::Float(quadwave_ir::FloatFormat::Float) } else { Type::Int(32) }
    }

    /// Random contents for `words` words. Values that a load's metadata excludes are avoided in
    /// seven inputs out of eight.
    fn contents(&self, random: &mut Rng, place: Option<&InputPath>, words: u32) -> Data {
        let restricted = place
            .and_then(|place| self.inputs.restricted_loads.get(place))
            .filter(|_| random.u8(..8) > 0);
        let Some((loaded, attributes)) = restricted else {
            let element = self.element(random);
            let rows = (0..words as usize / self.lanes)
                .flat_map(|_| self.column(random, &element, false, false));
            return Data::Words(rows.map(|bits| bits as u32).collect());
        };
        // The lanes' pointers are 64 bytes apart, so this covers the last lane's.
        let (element, mut bytes) = (loaded.element(), Vec::new());
        while bytes.len() < 64 * self.lanes && element.size() > 0 {
            let mut column = self.column(random, element, false, false);
            self.conform(random, element, attributes, &mut column);
            bytes.extend(
                column
                    .into_iter()
                    .flat_map(|bits| encode::in_memory(element, &[Scalar::from(bits)])),
            );
        }
        Data::Words(words_of(&bytes))
    }

    /// Generates one scalar for each lane, in a random pattern.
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
            4 => element
                .float_format()
                .map_or(lane as u128, |format| format.encode(lane as f64 / 8.0 - 1.0)),
            5 | 6 if element.float_format().is_none() && random.u8(..3) == 0 => random.u128(..),
            _ => self.scalar(random, element),
        };
        (0..lanes)
            .map(bits)
            .map(|bits| bits & u128::MAX.unbounded_shr(128 - element.bits()))
            .collect()
    }

    /// A random scalar. It is often a constant that the function compares with, or a neighbour of
    /// one.
    fn scalar(&self, random: &mut Rng, element: &Type) -> u128 {
        let (kind, nudge) = (random.u8(..32), [-1, 0, 0, 1][random.usize(..4)]);
        if let Some(format) = element.float_format() {
            let known = random.choice(&self.inputs.floats).filter(|_| kind < 12);
            return format.encode(match (known, kind) {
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

/// The length of a handle in words.
fn length(handle: &Data, resources: &BTreeMap<String, Resource>) -> u32 {
    match handle {
        Data::Descriptor(name) if matches!(resources.get(name), Some(Resource::Image(_))) => 8,
        Data::Descriptor(_) => 4,
        Data::Address(_) => 2,
        _ => 1,
    }
}
