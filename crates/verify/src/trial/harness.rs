//! Runs one input through the reference interpreter, and through the machine code or policy.

use quadwave_ir::{Choices, Function, LaneValue, Launch, LocalMemory, MaskPlan, Scalar};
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
use crate::input::memory::{PlacedInput, PlacedResources};
use crate::input::test_input::{Argument, TestInput};
use crate::policy::Policy;
use crate::request::ParsedFile;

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
        Self {
            file,
            function: layout.function,
            convention: layout.convention,
            target: shader.target,
            lanes: shader.target.wave_size.lanes(),
            static_lds: static_lds(file, layout.convention, &shader.abi),
            implementation: Implementation::Code(MachineCode::new(layout, shader, listing).into()),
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
        let generator = InputGenerator::new(file, function, convention, abi, lanes)?;
        let static_lds = static_lds(file, convention, abi);
        let implementation = Implementation::Policy(policy.plan(function).into());
        let target = Target::new(chip, chip.default_wave_size());
        Ok((
            Self { file, function, convention, target, lanes, static_lds, implementation },
            generator,
        ))
    }

    pub(crate) fn attempt(&self, input: &TestInput) -> Result<TrialResult, Error> {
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
        let (shader, keeps_helpers) = match &self.implementation {
            Implementation::Code(code) => (Some(&*code.shader), false),
            Implementation::Policy(plan) => (None, plan.keeps_helpers()),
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
                stack_objects: bindings::stack_objects(self.function),
                stack: input.stack.clone(),
            },
            max_steps: self.file.budget.steps,
            keeps_helpers,
        };
        Ok(PlacedInput { input, resources, launch })
    }
}

fn static_lds(file: &ParsedFile, convention: Convention, abi: &Abi) -> u32 {
    let stated = abi.lds_size.unwrap_or(0);
    if file.module.has_lds_variables() {
        stated.max(bindings::ARGUMENT_LDS)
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
    words.resize(words.len().max(parameter.value_type.size().div_ceil(4) as usize), 0);
    let in_lane = |lane| {
        let word =
            |(at, word): (usize, &u32)| Scalar::from(word + if at == 0 { step * lane } else { 0 });
        parameter.value_type.of_words(&Vec::from_iter(words.iter().enumerate().map(word)))
    };
    Ok((0..lanes as u32).map(in_lane).collect())
}
