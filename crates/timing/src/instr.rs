//! What the model needs to know about each instruction, worked out once.

use quadwave_isa::{
    AluKind, Body, Counter, Delay, Instruction, Op, Pipe, Target, Wait, WaveSize, slot,
};

use crate::control::{Control, control};
use crate::interlock::{self, Interlock};
use crate::machine::Machine;
use crate::memory_timing::{MemoryTiming, Route};
use crate::padded::Padded;
use crate::param::Subsystem;
use crate::port::Port;
use crate::registers::RegisterUse;
use crate::scalar_timing::ScalarTiming;
use crate::scoreboard::ScoreboardEntry;
use crate::vector_timing::{self, VectorTiming};

/// The static timing properties of one instruction.
#[derive(Clone, Debug)]
pub struct InstrTiming {
    /// The instruction's byte offset in the program.
    pub offset: u32,
    /// The unit that runs it.
    pub pipe: Pipe,
    /// The byte offset that it goes to, if it is a direct branch.
    pub target: Option<u32>,
    /// In bytes.
    pub(crate) size: u8,
    pub(crate) control: Control,
    /// The passes that it takes for 32 lanes. For a memory instruction, the number of VGPRs that it
    /// reads.
    pub(crate) passes: u16,
    /// Multiplier on `passes`: `[0]` if both wave64 halves have active lanes, `[1]` if one is
    /// empty.
    pub(crate) repeats: [u16; 2],
    /// Indexed as `repeats` is. Used only for vector instructions.
    pub(crate) vector_timing: [VectorTiming; 2],
    /// Used only for scalar instructions.
    pub(crate) scalar: ScalarTiming,
    /// Used only for instructions that use the bus.
    pub(crate) memory: MemoryTiming,
    pub(crate) registers: RegisterUse,
    /// The scoreboard entries that it waits for inside its pipe, after it has issued.
    pub(crate) sources: Padded<ScoreboardEntry, 3>,
    /// The scoreboard entries that it sets to the cycle of its result.
    pub(crate) results: Padded<ScoreboardEntry, 2>,
    /// The scoreboard entries that it waits for before it issues.
    pub(crate) interlocks: Padded<Interlock, 3>,
    /// Nothing but `interlocks` keeps it from issuing.
    pub(crate) is_simple: bool,
    /// The dependency counter that covers its SGPRs: `sa_sdst` for a scalar instruction's results,
    /// `va_ssrc` for a vector instruction's sources, or `SINK` if it has none.
    pub(crate) counted: ScoreboardEntry,
    /// `CONTROL` if a following wait or hint must keep its distance from it, and otherwise `SINK`.
    pub(crate) delays_control: ScoreboardEntry,
    /// The wait counters that it increments.
    pub(crate) counters: Vec<Counter>,
    pub(crate) waits: Vec<Wait>,
    /// The fields of `s_delay_alu`.
    pub(crate) delay: Option<Delay>,
    /// `va_vdst`: it waits until at most this many vector results are in flight.
    pub(crate) results_left: Option<u8>,
    pub(crate) port: Port,
    pub(crate) is_sample: bool,
}

/// The instructions of a program, in order of offset.
pub type Instrs = [InstrTiming];

impl InstrTiming {
    /// Describes the instruction at a byte offset.
    pub fn new(instruction: &Instruction, offset: u32, target: Target, machine: &Machine) -> Self {
        let (op, pipe, chip) = (instruction.op(), instruction.pipe(), target.chip());
        let registers = RegisterUse::of(instruction, target);
        let is_wide = target.wave_size == WaveSize::W64;
        let (passes, repeats) = match pipe {
            Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
                vector_timing::passes(instruction, machine)
            }
            Pipe::VectorMemory | Pipe::Lds | Pipe::Export => {
                (registers.vector_reads.len().max(1) as u64, 2)
            }
            Pipe::Scalar
            | Pipe::ScalarMemory
            | Pipe::Branch
            | Pipe::Control
            | Pipe::Message
            | Pipe::LdsDirect => (1, 1),
        };
        let whole = if is_wide { repeats } else { 1 };
        let repeats = [whole, if whole == 2 { 1 } else { whole }];
        let (control, depctr) = (control(instruction, chip), instruction.depctr(chip));
        let mut interlocks = depctr.map_or(Vec::new(), interlock::of_counters);
        if control != Control::Folded {
            interlocks.extend(interlock::of_pipe(pipe, &registers, machine));
        }
        let (sources, results, counted) = scoreboard_entries(op, pipe, &registers);
        let is_sequenced =
            matches!(pipe, Pipe::Control | Pipe::Message) && control != Control::Signal;
        let mut instr = Self {
            offset,
            pipe,
            target: instruction.branch_target(offset),
            size: instruction.size,
            port: Port::of(pipe, control, passes),
            control,
            passes: passes as u16,
            repeats: repeats.map(|factor| factor as u16),
            vector_timing: repeats
                .map(|factor| VectorTiming::new(machine, op, pipe, passes, factor)),
            scalar: ScalarTiming::new(machine, instruction, &registers),
            memory: MemoryTiming::new(machine, instruction, &registers, chip),
            registers,
            sources: Padded::new(
                sources.clone(),
                sources.first().copied().unwrap_or(ScoreboardEntry::ZERO),
            ),
            results: Padded::new(results, ScoreboardEntry::SINK),
            interlocks: Padded::new(interlocks, Interlock::NONE),
            is_simple: false,
            counted,
            delays_control: if is_sequenced {
                ScoreboardEntry::SINK
            } else {
                ScoreboardEntry::CONTROL
            },
            counters: instruction.counters(chip),
            waits: instruction.waits(chip),
            delay: instruction.delay(),
            results_left: depctr.and_then(|depctr| depctr.va_vdst),
            is_sample: matches!(&instruction.body, Body::Image(access) if access.sampler.is_some()),
        };
        instr.is_simple = instr.control == Control::None
            && instr.waits.is_empty()
            && instr.results_left.is_none()
            && !instr.uses_bus();
        instr
    }

    /// The ALU cycles that the instruction costs for each lane. Zero unless it is a vector
    /// instruction.
    pub(crate) fn lane_cycles(&self) -> u64 {
        if self.is_vector() { self.passes.into() } else { 0 }
    }

    /// The scoreboard entries of the registers that the instruction writes.
    pub(crate) fn written(&self) -> impl Iterator<Item = ScoreboardEntry> {
        let scalars = self.registers.scalar_writes.iter();
        (self.registers.vector_writes.iter().map(|&vgpr| ScoreboardEntry::vgpr(vgpr))).chain(
            scalars.flat_map(|&written| {
                [ScoreboardEntry::scalar(written), ScoreboardEntry::mask(written)]
            }),
        )
    }

    /// Whether its VGPRs go out over the bus that the SIMDs share.
    pub(crate) fn uses_bus(&self) -> bool {
        matches!(self.pipe, Pipe::VectorMemory | Pipe::Lds | Pipe::Export)
    }

    /// Whether its cost depends on its addresses.
    pub fn accesses_memory(&self) -> bool {
        matches!(self.pipe, Pipe::VectorMemory | Pipe::ScalarMemory | Pipe::Lds)
    }

    /// Whether it writes EXEC.
    pub fn writes_exec(&self) -> bool {
        self.registers.scalar_writes.iter().any(|written| written & !1 == slot::EXEC)
    }

    /// Whether it takes no cycle of its own, as `s_delay_alu` does not.
    pub fn is_folded(&self) -> bool {
        self.control == Control::Folded
    }

    /// Whether it empties its compute unit's L0.
    pub fn invalidates_l0(&self) -> bool {
        self.memory.route == Route::Invalidate
    }

    pub(crate) fn is_vector(&self) -> bool {
        matches!(self.pipe, Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix)
    }

    /// The subsystems whose parameters the instruction's timing depends on.
    pub fn parts(&self) -> &'static [Subsystem] {
        match self.pipe {
            _ if matches!(
                self.control,
                Control::Signal | Control::BarrierWait | Control::Barrier
            ) =>
            {
                &[Subsystem::Barrier]
            }
            _ if self.is_sample => &[Subsystem::Memory, Subsystem::Caches, Subsystem::Sample],
            Pipe::Control | Pipe::Message => &[Subsystem::Issue],
            Pipe::Scalar => &[Subsystem::Scalar],
            Pipe::Branch => &[Subsystem::Branch],
            Pipe::Vector => &[Subsystem::Vector],
            Pipe::Transcendental => &[Subsystem::Vector, Subsystem::Transcendental],
            Pipe::Double => &[Subsystem::Vector, Subsystem::Double],
            Pipe::Matrix => &[Subsystem::Vector, Subsystem::Matrix],
            Pipe::ScalarMemory => &[Subsystem::ScalarMemory, Subsystem::Caches],
            Pipe::VectorMemory => &[Subsystem::Memory, Subsystem::Caches],
            Pipe::Lds => &[Subsystem::Memory, Subsystem::Lds],
            Pipe::LdsDirect => &[Subsystem::Parameter],
            Pipe::Export => &[Subsystem::Memory, Subsystem::Export],
        }
    }
}

/// An instruction's `sources`, `results` and `counted`.
fn scoreboard_entries(
    op: Op,
    pipe: Pipe,
    registers: &RegisterUse,
) -> (Vec<ScoreboardEntry>, Vec<ScoreboardEntry>, ScoreboardEntry) {
    let RegisterUse { vector_reads, vector_writes, scalar_reads, scalar_writes } = registers;
    let all = |numbers: &[u8], entry: fn(u8) -> ScoreboardEntry| {
        Vec::from_iter(numbers.iter().copied().map(entry))
    };
    let counted =
        |slots: &[u8], counter| if slots.is_empty() { ScoreboardEntry::SINK } else { counter };
    if matches!(pipe, Pipe::Scalar | Pipe::ScalarMemory) {
        let counted = counted(scalar_writes, ScoreboardEntry::SCALAR_RESULTS);
        return (
            all(scalar_reads, ScoreboardEntry::scalar),
            all(scalar_writes, ScoreboardEntry::scalar),
            counted,
        );
    }
    let mut sources = all(vector_reads, ScoreboardEntry::vgpr);
    // A carry or a select's mask is forwarded with no delay.
    use AluKind::{AddWithCarry, Select, SubtractWithBorrow};
    if !matches!(op.info().alu_kind(), Some(AddWithCarry | SubtractWithBorrow | Select)) {
        sources.extend(all(scalar_reads, ScoreboardEntry::mask));
    }
    (
        sources,
        all(vector_writes, ScoreboardEntry::vgpr),
        counted(scalar_reads, ScoreboardEntry::VECTOR_SOURCES),
    )
}
