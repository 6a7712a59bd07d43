//! The executable form of a program. Each instruction becomes zero or more *steps*. A step has a
//! fast path that sees only the register file, a slow path for everything else, or both.

use quadwave_isa::Target;
use quadwave_jit::{Jump, MicroOp};
use quadwave_simd::{Kernel, Pair, RegisterFile};

use crate::caveat::{Caveat, HitFlag, Inexactness};
use crate::code::Linkage;
use crate::context::ExecContext;
use crate::effects::Effects;
use crate::settings::Settings;
use crate::stop::Stop;
use crate::wave::Wave;

/// The result of building steps. The error says why the instruction is unsupported.
pub(crate) type BuildResult<T = ()> = Result<T, String>;

/// The reason for refusing an instruction, when there is no more precise one.
pub(crate) fn unsupported_operation() -> String {
    "this operation is not supported".to_owned()
}

/// A slow path that may use the whole wave and its memories, and may stop the wave.
pub(crate) type Action = Box<dyn Fn(&mut Wave, &mut ExecContext) -> Result<(), Stop> + Send + Sync>;

/// Fills in the `Effects` of an instruction from the registers, before the instruction runs.
pub(crate) type Describer = Box<dyn Fn(&RegisterFile, &mut Effects) + Send + Sync>;

/// What a step does if it has no fast path, or if that returns `false`.
pub(crate) enum SlowPath {
    /// The fast path never returns `false`.
    None,
    Act(Action),
    /// Jumps to an instruction. This is a byte offset while the program is being built, and an
    /// instruction index afterwards.
    Jump(usize),
    /// Jumps to the address in these registers.
    JumpTo(Pair),
    Leave(Stop),
}

/// The steps of a program, as parallel arrays so that the hot loop reads only the first.
#[derive(Default)]
pub(crate) struct Steps {
    /// Each step's fast path. One that returns `false` has changed nothing.
    pub fast_path: Vec<Option<Kernel>>,
    /// Each step's slow path, after the index of the instruction that the step belongs to.
    pub slow_paths: Vec<(usize, SlowPath)>,
    /// Each step as it is described to the JIT.
    pub micro_ops: Vec<MicroOp>,
    /// The index of each instruction's first step, and then the number of steps.
    pub first: Vec<usize>,
    /// For each instruction, its describer if it needs one.
    pub describers: Vec<Option<Describer>>,
    pub caveats: Vec<Caveat>,
}

/// Adds the steps of one instruction.
pub(crate) struct StepBuilder<'a> {
    pub target: Target,
    pub settings: Settings,
    pub linkage: Linkage,
    /// The instruction's offset in the code.
    pub offset: u32,
    /// The address of the next instruction.
    pub next_address: u64,
    /// The program may switch on gfx9's indexing of VGPRs.
    pub may_index: bool,
    /// The instruction loads a parameter that later code interpolates as 16-bit floats.
    pub loads_halves: bool,
    /// The instruction is gfx12's integer `s_max`, and a later one may read the SCC that it sets.
    pub may_read_max_scc: bool,
    /// The instruction is a message, and the wave may use VGPRs after it.
    pub may_outlive_message: bool,
    /// The instruction's index in its program.
    pub index: usize,
    steps: &'a mut Steps,
}

impl<'a> StepBuilder<'a> {
    /// Starts the next instruction of `steps`.
    pub(crate) fn new(steps: &'a mut Steps, target: Target, settings: Settings) -> Self {
        let index = steps.first.len();
        steps.first.push(steps.fast_path.len());
        steps.describers.push(None);
        Self {
            target,
            settings,
            linkage: Linkage::File,
            offset: 0,
            next_address: 0,
            may_index: false,
            loads_halves: false,
            may_read_max_scc: false,
            may_outlive_message: false,
            index,
            steps,
        }
    }

    /// A step that takes `slow_path` when `fast_path` returns `false`.
    pub(crate) fn guarded(&mut self, fast_path: Kernel, slow_path: SlowPath) {
        self.push(Some(fast_path), slow_path);
    }

    fn push(&mut self, fast_path: Option<Kernel>, slow_path: SlowPath) {
        self.steps.fast_path.push(fast_path);
        self.steps.slow_paths.push((self.index, slow_path));
        self.steps.micro_ops.push(MicroOp::Opaque);
    }

    /// Tells the JIT what the latest step does. Without this, the step is always interpreted.
    pub(crate) fn compiles_as(&mut self, micro_op: MicroOp) {
        *self.steps.micro_ops.last_mut().expect("there is a step") = micro_op;
    }

    /// A step that jumps to a byte offset. `condition` is a value to test, and whether the jump is
    /// taken when that value is zero or when it is not.
    pub(crate) fn jump(&mut self, offset: u32, condition: Option<(Pair, bool)>) {
        let jump = SlowPath::Jump(offset as usize);
        match condition {
            None => self.slow_path(jump),
            Some((tested, if_zero)) => {
                self.guarded(
                    Box::new(move |registers| (tested.read(registers) == 0) != if_zero),
                    jump,
                );
            }
        }
        self.compiles_as(MicroOp::Jump(Jump { condition, from: 0, to: 0, step: 0 }));
    }

    /// A step that always takes `slow_path`.
    pub(crate) fn slow_path(&mut self, slow_path: SlowPath) {
        self.push(None, slow_path);
    }

    /// A step that needs only the registers.
    pub(crate) fn fast_path(&mut self, run: impl Fn(&mut RegisterFile) + Send + Sync + 'static) {
        let fast_path = move |registers: &mut RegisterFile| {
            run(registers);
            true
        };
        self.guarded(Box::new(fast_path), SlowPath::None);
    }

    /// A step that needs more than the registers, or that may stop the wave.
    pub(crate) fn action(
        &mut self,
        run: impl Fn(&mut Wave, &mut ExecContext) -> Result<(), Stop> + Send + Sync + 'static,
    ) {
        self.slow_path(SlowPath::Act(Box::new(run)));
    }

    /// In observed runs, `describe` is called before the instruction's first step.
    pub(crate) fn describe(
        &mut self,
        describe: impl Fn(&RegisterFile, &mut Effects) + Send + Sync + 'static,
    ) {
        self.steps.describers[self.index] = Some(Box::new(describe));
    }

    /// Records a caveat about the instruction. Its steps must set the flag when the caveat applies.
    pub(crate) fn caveat(&mut self, inexactness: Inexactness) -> HitFlag {
        let hit_flag = HitFlag::default();
        let caveat = Caveat { instruction: self.index, inexactness, hit_flag: hit_flag.clone() };
        self.steps.caveats.push(caveat);
        hit_flag
    }

    /// Records that the instruction's result is always approximate.
    pub(crate) fn approximate(&mut self, bound: &'static str) {
        let hit_flag = self.caveat(Inexactness::Approximate(bound));
        let micro_op = hit_flag.micro_op();
        self.fast_path(move |_| hit_flag.set_if(true));
        self.compiles_as(micro_op);
    }

    /// Replaces whatever steps the instruction has with one that stops the wave.
    pub(crate) fn refuse(&mut self, reason: String) {
        let first = self.steps.first[self.index];
        self.steps.fast_path.truncate(first);
        self.steps.slow_paths.truncate(first);
        self.steps.micro_ops.truncate(first);
        self.steps.describers[self.index] = None;
        self.slow_path(SlowPath::Leave(Stop::Unsupported(reason)));
    }
}
