//! Generates test inputs that are likely to expose a miscompile.

use std::ops::Range;

use quadwave_ir::{Function, HintSource, InputPath, InputUse, Inputs, LaneValue, Type};
use quadwave_loader::Abi;
use quadwave_memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_scenario::model::{Buffer, Data, DataMap, Resource};

use super::grid::{self, Grid};
use super::pointers::InputBuilder;
use super::poison::PoisonBindings;
use super::test_input::{Argument, TestInput};
use super::values::{Style, Values};
use super::{bindings, runtime};
use crate::abi::convention::Convention;
use crate::request::ParsedFile;

pub(crate) struct InputGenerator<'a> {
    function: &'a Function,
    convention: Convention,
    pub inputs: Inputs,
    poison_bindings: &'a PoisonBindings,
    lanes: usize,
    grid: Grid,
    /// The addresses of a function that a pointer may call, and of one that it may chain to.
    pub callees: [Option<u64>; 2],
}

impl<'a> InputGenerator<'a> {
    /// A generator for waves of `lanes` lanes, or why the function cannot be launched. `abi` is what
    /// its listing states.
    pub(crate) fn new(
        file: &'a ParsedFile,
        function: &'a Function,
        convention: Convention,
        abi: &Abi,
        lanes: usize,
    ) -> Result<Self, &'static str> {
        Ok(Self {
            function,
            convention,
            inputs: Inputs::of(file.module, function),
            poison_bindings: file.poison_bindings,
            lanes,
            grid: Grid::new(function, convention, abi, lanes)?,
            callees: [None; 2],
        })
    }

    /// A generator whose inputs run only one wave.
    pub(crate) fn on_one_wave(self) -> Result<Self, &'static str> {
        Ok(Self { grid: self.grid.on_one_wave()?, ..self })
    }

    fn builder(&self, number: u64) -> InputBuilder<'_> {
        InputBuilder {
            function: self.function,
            inputs: &self.inputs,
            values: Values::new(&self.inputs, self.lanes, number),
            input: TestInput { garbage_seed: number, ..TestInput::default() },
            filled: if number % 16 == 10 { bindings::BUFFER_BYTES } else { 64 * self.lanes as u32 },
            scatters: number % 4 >= 2,
            callees: self.callees,
            lds_objects: 0,
            stack_objects: 0,
        }
    }

    /// Generates input `number`. The same number always gives the same input.
    pub(crate) fn input(&self, mut number: u64) -> TestInput {
        // A campaign tries only a few inputs, and bugs in masks show best on the mild, even ones.
        if let (Convention::Pixel, early @ ..16) = (self.convention, number % 1024) {
            number = number - early + early % 8 * 2 + early / 8;
        }
        let mut builder = self.builder(number);
        // Only the first workgroup's LDS can be compared.
        let passes_lds = self
            .function
            .parameters
            .iter()
            .any(|parameter| parameter.value_type == Type::Pointer(3))
            || self
                .inputs
                .uses
                .values()
                .chain(self.poison_bindings.resources.values())
                .any(|input_use| *input_use == InputUse::Pointer(3));
        let (workgroup, coverage) =
            self.grid.choose(&mut builder.values, &self.inputs, number, !passes_lds);
        if self.convention == Convention::Kernel {
            builder.filled =
                (16 * workgroup.items() as u32).clamp(builder.filled, bindings::BUFFER_BYTES);
        }
        for (name, input_use) in &self.poison_bindings.resources {
            let resource = builder.resource(None, input_use, DataMap::new());
            builder.input.resources.extend(resource.map(|resource| (name.clone(), resource)));
            if *input_use == InputUse::Pointer(3) {
                builder.lds_object(None, DataMap::new());
            }
        }
        for index in 0..self.function.parameters.len() {
            let argument = self.argument(&mut builder, index, number);
            builder.input.arguments.push(argument);
        }
        let random = &mut builder.values.random;
        let attribute = |_| [(); 3].map(|()| [(); 4].map(|()| random.i32(-16..32) as f32 / 16.0));
        let attributes = (0..self.inputs.attributes).map(attribute).collect();
        self.with_runtime(TestInput { coverage, workgroup, attributes, ..builder.input })
    }

    /// Adds the dispatch packet and the implicit arguments, if a function reads them through its SGPRs.
    fn with_runtime(&self, mut input: TestInput) -> TestInput {
        if self.convention == Convention::Function && self.inputs.uses_runtime {
            input.resources.extend(runtime::runtime_resources(&input.workgroup));
        }
        input
    }

    /// Gives `input` a buffer of random contents at each of `ranges`.
    pub(crate) fn add_memory(&self, input: &mut TestInput, ranges: &[Range<u64>]) {
        let mut builder = self.builder(input.garbage_seed);
        for range in ranges {
            let data = [(0, builder.contents(None, (range.end - range.start) as u32))].into();
            let buffer = Buffer {
                address: Some(range.start),
                size: Some(range.end - range.start),
                data,
                ..Buffer::default()
            };
            input.resources.insert(format!("at-{:#x}", range.start), Resource::Buffer(buffer));
        }
        input.has_odd_pointers = true;
    }

    /// `input` with `bits` in place of `source`, in `lane` or else in all lanes. `None` if it has no
    /// such source, or cannot have that value.
    pub(crate) fn changed(
        &self,
        input: &TestInput,
        source: HintSource,
        lane: Option<usize>,
        bits: u128,
    ) -> Option<TestInput> {
        let mut input = input.clone();
        match source {
            HintSource::Argument(parameter, scalar) => {
                let lane = lane.filter(|_| !self.is_uniform(parameter));
                let Argument::Values(lanes) = &mut input.arguments[parameter] else { return None };
                let chosen = lanes
                    .iter_mut()
                    .enumerate()
                    .filter(|(own, _)| lane.is_none_or(|lane| lane == *own));
                chosen
                    .filter_map(|(_, value)| value.get_mut(scalar))
                    .for_each(|own| *own = bits.into());
            }
            HintSource::Value(old, size) => {
                input.replace(self.function, old, bits, size).then_some(())?
            }
            HintSource::ItemId(axis) => {
                input.workgroup =
                    self.grid.with_item(input.workgroup, axis, bits.try_into().ok()?)?;
                input.coverage = grid::first_lanes(self.lanes);
            }
            HintSource::GroupId(axis) => {
                input.workgroup =
                    self.grid.with_group(input.workgroup, axis, bits.try_into().ok()?)?
            }
        }
        Some(self.with_runtime(input))
    }

    fn is_uniform(&self, parameter: usize) -> bool {
        self.function.parameters[parameter].has("inreg") || self.convention == Convention::Kernel
    }

    fn argument(&self, builder: &mut InputBuilder, index: usize, number: u64) -> Argument {
        let (parameter, place) =
            (&self.function.parameters[index], InputPath { parameter: index, offsets: Vec::new() });
        let is_in_memory = parameter.has("byval") || parameter.has("byref");
        let input_use = match (self.inputs.uses.get(&place), parameter.passed_type()) {
            _ if is_in_memory => None,
            (_, Type::FatPointer) => Some(InputUse::Buffer { is_indexed: false }),
            // The parameter's own address space counts, even if the pointer is cast before its use.
            (None | Some(InputUse::Pointer(_) | InputUse::Offset), Type::Pointer(space)) => {
                Some(InputUse::Pointer(*space))
            }
            (input_use, _) => input_use.cloned(),
        };
        let values = &mut builder.values;
        let is_uniform =
            self.is_uniform(index) || matches!(number % 16, 12 | 15) || number % 8 == 1;
        let may_be_null = matches!(input_use, Some(InputUse::Pointer(0..=5)))
            && self.inputs.tests_pointers
            && values.style == Style::Hard;
        if let Some(input_use) =
            input_use.as_ref().filter(|input_use| **input_use != InputUse::Offset)
            && !(may_be_null && values.random.bool())
        {
            return self
                .alias(builder, &place, number)
                .unwrap_or_else(|| self.handle(builder, &place, input_use, is_uniform));
        }
        let mut lanes = vec![LaneValue::new(); self.lanes];
        for (leaf, _) in parameter.passed_type().leaves() {
            for _ in 0..leaf.count() {
                let mut column = match input_use {
                    Some(InputUse::Offset) => values.offsets(leaf.element(), is_uniform),
                    _ => values.column(leaf.element(), index + 3 * lanes[0].len(), is_uniform),
                };
                if !is_in_memory {
                    values.conform(leaf.element(), &parameter.attributes, &mut column);
                }
                // On gfx11, each group of 16 lanes must hold the same factors.
                let period =
                    if self.inputs.has_matrices && number % 8 != 2 { 16 } else { self.lanes };
                lanes
                    .iter_mut()
                    .zip(column[..period].iter().cycle())
                    .for_each(|(lane, &bits)| lane.push(bits.into()));
            }
        }
        Argument::Values(lanes)
    }

    /// A pointer or descriptor with a resource of its own.
    fn handle(
        &self,
        builder: &mut InputBuilder,
        place: &InputPath,
        input_use: &InputUse,
        is_uniform: bool,
    ) -> Argument {
        let parameter = &self.function.parameters[place.parameter];
        let random = &mut builder.values.random;
        let spreads = !is_uniform
            && (matches!(input_use, InputUse::Pointer(0..=4))
                || parameter.value_type == Type::FatPointer)
            && parameter.attributes.alignment.is_none_or(|alignment| alignment <= 64)
            && random.u8(..4) > 0;
        // Lanes also differ in descriptors, which makes a waterfall loop go round, and in pointers to
        // scratch that are only data.
        let may_differ = match input_use {
            InputUse::Buffer { .. } => !self.inputs.has_scalar_buffers,
            InputUse::Pointer(5) => !self.inputs.uses.contains_key(place),
            _ => false,
        };
        let step = match spreads {
            true => 64,
            false if may_differ && !is_uniform && random.u8(..4) == 0 => 16,
            false => 0,
        };
        let space = random.u8(..6);
        let is_private = space == 0 && self.may_be_flat(5);
        if parameter.value_type == Type::Pointer(0)
            && *input_use == InputUse::Pointer(0)
            && self.may_be_flat(3)
            && space < 2
            && let Some(pointer) = builder.local_pointer(place, is_private)
        {
            return Argument::Handle(pointer, if is_private { 0 } else { step });
        }
        Argument::Handle(builder.handle(place, input_use), step)
    }

    /// In some inputs, a pointer to what an earlier parameter points to.
    fn alias(
        &self,
        builder: &mut InputBuilder,
        place: &InputPath,
        number: u64,
    ) -> Option<Argument> {
        let parameters = &self.function.parameters;
        let space = |index: usize| {
            let path = InputPath { parameter: index, offsets: Vec::new() };
            let is_plain = !["noalias", "byval", "byref", "sret"]
                .iter()
                .any(|name| parameters[index].has(name))
                && !builder.is_table(&path)
                && !matches!(self.inputs.uses.get(&path), Some(InputUse::Callee { .. }));
            match parameters[index].value_type {
                Type::Pointer(space @ (0 | 1 | 3 | 5)) if is_plain => Some(space),
                _ => None,
            }
        };
        let own = space(place.parameter).filter(|_| matches!(number % 8, 2 | 4))?;
        let cast = |index: usize| match &builder.input.arguments[index] {
            Argument::Handle(handle, step) if *step == 0 || !self.is_uniform(place.parameter) => {
                Some((self.cast(handle, space(index)?, own)?, *step))
            }
            _ => None,
        };
        let earlier = Vec::from_iter((0..place.parameter).filter_map(cast));
        let random = &mut builder.values.random;
        let (mut handle, step) = random.choice(earlier).filter(|_| random.u8(..4) > 0)?;
        if let Data::Words(words) = &mut handle {
            let pointee = self.inputs.pointees.get(place);
            let alignment = pointee.map_or(16, |pointee| pointee.alignment.min(64) as i32);
            let distance = alignment * [0, 0, 1, 2, -1][random.usize(..5)];
            words[0] = words[0].checked_add_signed(distance)?;
        }
        builder.input.has_odd_pointers = true;
        Some(Argument::Handle(handle, step))
    }

    /// A pointer of address space `to` that leads where `handle`, of space `from`, does.
    fn cast(&self, handle: &Data, from: u32, to: u32) -> Option<Data> {
        let aperture =
            |space| (if space == 3 { SHARED_APERTURE } else { PRIVATE_APERTURE } >> 32) as u32;
        let words = if let Data::Words(words) = handle { &words[..] } else { &[] };
        let is_in = |space| words.get(1) == Some(&aperture(space));
        match (from, to, words) {
            _ if from == to => Some(handle.clone()),
            (0 | 1, 0 | 1, _) if !is_in(3) && !is_in(5) => Some(handle.clone()),
            (0, 3 | 5, &[offset, _]) if is_in(to) => Some(Data::Words(vec![offset])),
            (3 | 5, 0, &[offset]) if self.may_be_flat(from) => {
                Some(Data::Words(vec![offset, aperture(from)]))
            }
            _ => None,
        }
    }

    /// Whether a flat parameter may lead to address space 3 or 5. LLVM assumes that an entry point's
    /// are global, and scratch has no atomics.
    fn may_be_flat(&self, space: u32) -> bool {
        let lacks_scratch = self.inputs.has_atomics
            || self.function.attributes.contains_key("amdgpu-no-flat-scratch-init");
        self.convention.is_called() && (space == 3 || !lacks_scratch)
    }
}
