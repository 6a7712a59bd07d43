//! Machine code, decoded and ready to run.

mod analysis;
mod discover;
mod ordering;
mod tier;

use std::ops::Range;

use quadwave_isa::{DecodeError, Instruction, Target, TooLong, slot};
use quadwave_jit::MicroOp;
use quadwave_simd::SimdLevel;

use self::discover::falls_through;
pub use self::tier::JitPolicy;
use self::tier::Tier;
use crate::step::{SlowPath, StepBuilder, Steps};
use crate::{Caveat, Interpretation, Stop, semantics};

/// A wave that jumps here has [returned](Stop::Returned). Launchers of functions put it in
/// `s[30:31]`.
pub const RETURN_ADDRESS: u64 = 0xca11_e400;

/// Machine code in memory.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// Instructions, and perhaps data.
    pub bytes: &'a [u8],
    /// The parts that hold instructions, in order. A wave that runs off the end of one returns.
    pub ranges: &'a [Range<u32>],
    /// The offset of the first instruction to run.
    pub entry: u32,
    /// The address of the first byte.
    pub address: u64,
}

/// Choices that leave the result of a well-defined program alone.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The host's vector instructions.
    pub simd: SimdLevel,
    /// Without them, every operation runs its plain definition.
    pub fast_paths: bool,
    /// When the fast paths are compiled to the host's machine code.
    pub jit: JitPolicy,
    /// The side taken where the sources disagree.
    pub interpretation: Interpretation,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            simd: SimdLevel::best(),
            fast_paths: true,
            jit: JitPolicy::WhenHot,
            interpretation: Interpretation::Primary,
        }
    }
}

/// Code that a wave could reach, and that makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProgramError {
    /// The bytes at this offset are no instruction.
    #[error("{1}")]
    Decode(u32, DecodeError),
    /// The branch at this offset leaves the code.
    #[error("this branch leads outside the code, which may be cut off")]
    BranchOutside(u32),
    /// The entry, at this offset, has no instruction.
    #[error("there is no instruction to run")]
    Empty(u32),
    /// The instruction at this offset is one too many.
    #[error("{TooLong}")]
    TooLong(u32),
}

impl ProgramError {
    /// Where in the code the fault is.
    pub fn offset(self) -> u32 {
        let (Self::Decode(offset, _)
        | Self::BranchOutside(offset)
        | Self::Empty(offset)
        | Self::TooLong(offset)) = self;
        offset
    }
}

/// An instruction and its place.
#[derive(Clone, Debug)]
pub struct Located {
    /// Its index in [`Program::instructions`].
    pub index: usize,
    /// Its byte offset in the code.
    pub offset: u32,
    /// The instruction.
    pub instruction: Instruction,
    pub(crate) takes_turn: bool,
}

/// Code that any number of waves can run at once.
pub struct Program {
    pub(crate) steps: Steps,
    pub(crate) entry: usize,
    pub(crate) address: u64,
    /// No instruction writes a VGPR from this one on.
    pub(crate) written_vgprs: usize,
    target: Target,
    settings: Settings,
    instructions: Vec<Located>,
    /// For each purpose.
    tiers: [Tier; 3],
    has_ordered_atomics: bool,
    open_end: Option<usize>,
}

impl Program {
    /// Decodes what can be reached from the entry. An instruction with no meaning is no error
    /// until a wave gets to it.
    pub fn new(code: Code, target: Target, settings: Settings) -> Result<Self, ProgramError> {
        let mut instructions = discover::instructions(code, target)?;
        let has_ordered_atomics = ordering::mark(&mut instructions, target.generation);
        let mut program = Self {
            steps: Steps::default(),
            entry: instructions.partition_point(|at| at.offset < code.entry),
            address: code.address,
            written_vgprs: analysis::written_vgprs(&instructions, target),
            target,
            settings,
            instructions,
            tiers: Default::default(),
            has_ordered_atomics,
            open_end: None,
        };
        program.steps = program.build(code);
        Ok(program)
    }

    fn build(&mut self, code: Code) -> Steps {
        let mut steps = Steps::default();
        let may_index = analysis::may_index(&self.instructions);
        let new_coverage = analysis::replaces_launch_mask(&self.instructions[self.entry..]);
        for at in &self.instructions {
            let next = at.offset + u32::from(at.instruction.size);
            let mut builder = StepBuilder::new(&mut steps, self.target, self.settings);
            (builder.offset, builder.may_index) = (at.offset, may_index);
            builder.next_address = code.address.wrapping_add(next.into());
            let rest = &self.instructions[at.index..];
            builder.loads_halves = analysis::loads_halves(rest);
            builder.may_read_max_scc = analysis::may_read_max_scc(rest, self.target);
            builder.may_outlive_message = analysis::may_outlive_message(rest);
            if at.takes_turn {
                builder.action(|wave, _| wave.has_turn.then_some(()).ok_or(Stop::OrderedAtomic));
            }
            if let Err(reason) = semantics::build(&at.instruction, &mut builder) {
                builder.refuse(reason);
            }
            if new_coverage == Some(at.index) {
                builder.action(|wave, _| {
                    wave.coverage = wave.mask(slot::EXEC);
                    Ok(())
                });
            }
            if code.range_of(at.offset).is_some_and(|range| range.end == next) {
                builder.slow_path(SlowPath::Leave(Stop::Returned));
                if at.index >= self.entry && falls_through(&at.instruction) {
                    self.open_end.get_or_insert(at.index);
                }
            } else if self.instructions.get(at.index + 1).is_none_or(|it| it.offset != next) {
                builder.jump(next, None);
            }
        }
        steps.first.push(steps.fast_path.len());
        self.link(&mut steps, code);
        steps
    }

    /// Turns the offsets of jumps into indices.
    fn link(&self, steps: &mut Steps, code: Code) {
        for ((from, slow_path), form) in steps.slow_paths.iter_mut().zip(&mut steps.forms) {
            let (&mut SlowPath::Jump(offset), MicroOp::Jump(jump)) = (&mut *slow_path, &mut *form)
            else {
                continue;
            };
            if let Some(index) = self.index_of(offset as u32) {
                (jump.from, jump.to) = (*from as u32 + 1, index as u32);
                (jump.step, *slow_path) = (steps.first[index] as u32, SlowPath::Jump(index));
                continue;
            }
            *form = MicroOp::Opaque;
            *slow_path = SlowPath::Leave(match code.ends_at(offset as u32) {
                true => Stop::Returned,
                false => Stop::unsupported("it leads to no valid instruction"),
            });
        }
    }

    /// The generation and wave size.
    pub fn target(&self) -> Target {
        self.target
    }

    /// What it was built with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The instructions that a wave might reach, by offset.
    #[inline]
    pub fn instructions(&self) -> &[Located] {
        &self.instructions
    }

    /// Whether an instruction may have [effects](crate::Effects) that its operands do not show.
    pub fn has_hidden_effects(&self, index: usize) -> bool {
        self.steps.describers[index].is_some()
    }

    /// The index of the first instruction to run.
    pub fn entry(&self) -> usize {
        self.entry
    }

    /// The index of the instruction at a byte offset.
    pub fn index_of(&self, offset: u32) -> Option<usize> {
        self.instructions.binary_search_by_key(&offset, |at| at.offset).ok()
    }

    /// Whether its result depends on the order in which waves run their atomics and their
    /// coherent loads.
    pub fn has_ordered_atomics(&self) -> bool {
        self.has_ordered_atomics
    }

    /// An instruction after which the code just stops, as it does before an epilog.
    pub fn open_end(&self) -> Option<&Located> {
        self.open_end.map(|index| &self.instructions[index])
    }

    /// Every instruction whose result may differ from the hardware's.
    pub fn caveats(&self) -> &[Caveat] {
        &self.steps.caveats
    }
}
