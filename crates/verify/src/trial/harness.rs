//! Runs one input through the reference interpreter, and through the machine code or policy.

use quadwave_ir::{
    Choices, Function, LaneValue, Launch, LocalMemory, MaskPlan, Meter, Module, Scalar, Type,
};
use quadwave_isa::{Chip, Target};
use quadwave_loader::{Abi, ArgumentKind, HiddenArgument, Shader};
use quadwave_report::Error;

use super::allowed::AllowedOutcomes;
use super::code::MachineCode;
use super::result::TrialResult;
use super::{machine, policy, result};
use crate::abi::convention::Convention;
use crate::abi::layout::Layout;
use crate::input::bindings;
use crate::input::generator::InputGenerator;
use crate::input::memory::{self, PlacedInput, PlacedResources};
use crate::input::test_input::{Argument, TestInput};
use crate::outside::boundary::Boundary;
use crate::policy::Policy;
use crate::request::ParsedFile;

/// How many generated inputs come before any steered one.
pub(crate) const STEERED_FROM: u64 = 16;

/// The work of preparing and comparing an input, and the same for each of its waves.
const SET_UP_WORK: u64 = 4_000;
const WAVE_WORK: u64 = 2_000;

/// An input's limit on IR instructions grows with its waves, up to this many.
const CHARGED_WAVES: u64 = 8;

/// One function, and the implementation of it that is tested.
pub(crate) struct Harness<'a> {
    pub file: &'a ParsedFile<'a>,
    pub function: &'a Function,
    pub convention: Convention,
    /// Under a policy only the chip matters, and `lanes` may differ from the wave size.
    target: Target,
    pub lanes: usize,
    /// The bytes of LDS that the compiler has taken for variables and stack slots.
    static_lds: u32,
    pub implementation: Implementation<'a>,
    /// What all attempts so far have cost.
    pub meter: Meter,
}

pub(crate) enum Implementation<'a> {
    Code(Box<MachineCode<'a>>),
    Policy(Box<MaskPlan<'a>>),
}

impl<'a> Harness<'a> {
    /// A harness for machine code whose arguments and results follow `layout`.
    pub(crate) fn for_code(
        file: &'a ParsedFile,
        layout: Layout<'a>,
        shader: Shader,
        listing: Option<&'a str>,
    ) -> Self {
        let code_address = memory::code_address(shader.target);
        let boundary = Boundary::new(file.module, &layout, &shader, code_address);
        Self {
            file,
            function: layout.function,
            convention: layout.convention,
            target: shader.target,
            lanes: shader.target.wave_size.lanes(),
            meter: Meter::default(),
            static_lds: static_lds(file, layout.convention, &shader.abi),
            implementation: Implementation::Code(
                MachineCode::new(layout, shader, listing, boundary).into(),
            ),
        }
    }

    /// A harness for a policy with `lanes` lanes, and a generator of its inputs. The error says why
    /// the function is unsupported.
    pub(crate) fn for_policy(
        file: &'a ParsedFile,
        function: &'a Function,
        convention: Convention,
        policy: &Policy,
        chip: &'static Chip,
        lanes: usize,
    ) -> Result<(Self, InputGenerator<'a>), &'static str> {
        let abi = &Abi::default();
        // A policy assigns no registers, but a function that cannot be compiled is still refused.
        Layout::candidates(function, convention, abi, chip, false)?;
        if function.is_whole_wave() {
            return Err("a policy does not cover whole-wave functions");
        }
        let generator =
            InputGenerator::new(file, function, convention, abi, lanes)?.on_one_wave()?;
        let static_lds = static_lds(file, convention, abi);
        let implementation = Implementation::Policy(policy.plan(function).into());
        let target = Target::new(chip, chip.default_wave_size());
        Ok((
            Self {
                file,
                function,
                convention,
                target,
                lanes,
                static_lds,
                implementation,
                meter: Meter::default(),
            },
            generator,
        ))
    }

    /// Whether the budget leaves room for steered inputs.
    pub(crate) fn steers(&self) -> bool {
        self.file.budget.inputs > 4 * STEERED_FROM
    }

    /// How many waves `input` runs.
    pub(crate) fn waves(&self, input: &TestInput) -> u64 {
        if self.convention == Convention::Kernel { input.waves(self.lanes) as u64 } else { 1 }
    }

    pub(crate) fn attempt(&self, input: &TestInput) -> Result<TrialResult, Error> {
        self.meter.add(SET_UP_WORK + WAVE_WORK * self.waves(input));
        let placed = self.place(input)?;
        let allowed = AllowedOutcomes {
            reference: &self.file.reference,
            function: self.function,
            launch: &placed.launch,
            resources: &placed.resources.layout,
        };
        let with_helpers = match &self.implementation {
            Implementation::Code(_) => Vec::new(),
            Implementation::Policy(plan) => plan.with_helpers(),
        };
        let first = match allowed.run(&Choices { with_helpers, ..Choices::default() }) {
            Ok(first) => first,
            Err(halt) => return Ok(result::halted(self.file, halt)),
        };
        match &self.implementation {
            Implementation::Code(code) => {
                machine::attempt(self.file, code, &placed, &allowed, first)
            }
            Implementation::Policy(plan) => Ok(policy::attempt(self.file, plan, &allowed, first)),
        }
    }

    /// Gives the input's resources their addresses, and works out the values that depend on those.
    pub(crate) fn place<'i>(&self, input: &'i TestInput) -> Result<PlacedInput<'i>, Error> {
        let (shader, outside, keeps_helpers) = match &self.implementation {
            Implementation::Code(code) => {
                (Some(&*code.shader), code.boundary.outside.clone(), false)
            }
            Implementation::Policy(plan) => (None, Default::default(), plan.keeps_helpers()),
        };
        let resources =
            PlacedResources::new(self.file.file, &input.resources, self.target, shader)?;
        let arguments = self.function.parameters.iter().zip(&input.arguments);
        let arguments = arguments
            .map(|(parameter, argument)| lane_values(&resources, parameter, argument, self.lanes))
            .collect::<Result<_, _>>()?;
        // Only the metadata tells a launch where a kernel's implicit arguments go.
        let kernel = shader.and_then(|shader| shader.abi.kernel.as_ref());
        let mut declared = kernel.into_iter().flat_map(|kernel| kernel.arguments.iter().flatten());
        let has_implicit_arguments = self.convention != Convention::Kernel
            || declared.any(|argument| {
                argument.kind == ArgumentKind::Hidden(HiddenArgument::BlockCount(0))
            });
        let launch = Launch {
            chip: self.target.chip(),
            lanes: self.lanes,
            coverage: input.coverage,
            arguments,
            attributes: input.attributes.clone(),
            workgroup: quadwave_ir::Workgroup { has_implicit_arguments, ..input.workgroup },
            local_memory: LocalMemory {
                lds_objects: bindings::lds_objects(self.static_lds),
                lds: resources.lds_words(&input.lds)?,
                stack_objects: bindings::used_stack_objects(self.function, &input.stack),
                stack: input.stack.clone(),
            },
            max_steps: input
                .max_steps
                .unwrap_or(self.file.budget.steps * self.waves(input).min(CHARGED_WAVES)),
            meter: self.meter.clone(),
            outside,
            steers: self.steers(),
            keeps_helpers,
        };
        Ok(PlacedInput { input, resources, launch })
    }
}

fn static_lds(file: &ParsedFile, convention: Convention, abi: &Abi) -> u32 {
    let stated = abi.lds_size.unwrap_or(0);
    if file.module.has_lds_variables() {
        (stated + Module::OPEN_ARRAY_BYTES).max(bindings::ARGUMENT_LDS)
    } else if convention.is_called() {
        0
    } else {
        stated
    }
}

/// An argument's value in each lane, now that the resources have their addresses.
fn lane_values(
    resources: &PlacedResources,
    parameter: &quadwave_ir::Parameter,
    argument: &Argument,
    lanes: usize,
) -> Result<Vec<LaneValue>, Error> {
    let (handle, step) = match argument {
        Argument::Values(values) => return Ok(values.clone()),
        Argument::Handle(handle, step) => (handle, step),
    };
    let mut words = resources.handle_words(handle)?;
    words.resize(words.len().max(parameter.value_type.size().div_ceil(4) as usize).max(4), 0);
    let in_lane = |lane: u32| {
        let low =
            words[..4].iter().rev().fold(0, |high: u128, &word| high << 32 | u128::from(word));
        if parameter.value_type == Type::FatPointer {
            return LaneValue::from_slice(&[low.into(), (step * lane).into()]);
        }
        let low = low + u128::from(step * lane);
        let moved = (0..4).map(|at| (low >> (32 * at)) as u32).chain(words[4..].iter().copied());
        parameter.value_type.of_words(&Vec::from_iter(moved.map(Scalar::from)))
    };
    Ok((0..lanes as u32).map(in_lane).collect())
}
