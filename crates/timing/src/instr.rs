//! What the model needs to know about each instruction, worked out once.

use quadwave_isa::{
    Body, Counter, Delay, Instruction, Location, Operand, Pipe, Target, VectorAlu, Wait, WaveSize,
    slot,
};

use crate::arbiter::Port;
use crate::interlock::{self, Interlock};
use crate::scoreboard::{Padded, ScoreboardEntry};
use crate::vector_timing::{self, VectorTiming};
use crate::{Machine, Subsystem};

/// Stands for SCC among the scalar slots.
pub(crate) const SCC: u8 = slot::COUNT as u8;

/// A mask that is written to `null` takes the same path as any other.
const NULL: u8 = slot::M0 - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    None,
    /// `s_delay_alu` and `s_wait_alu` take no cycle of their own.
    Folded,
    /// `s_nop` and `s_sleep`, with the cycles that they add.
    Idle(u16),
    Signal,
    BarrierWait,
    Barrier,
}

/// The VGPRs and the scalar slots of an instruction.
#[derive(Clone, Debug)]
pub(crate) struct RegisterUse {
    /// In the order in which they are fetched.
    pub vector_reads: Vec<u8>,
    pub vector_writes: Vec<u8>,
    pub scalar_reads: Vec<u8>,
    pub scalar_writes: Vec<u8>,
}

/// One instruction.
#[derive(Clone, Debug)]
pub struct InstrTiming {
    /// Its byte offset.
    pub offset: u32,
    /// The unit that runs it.
    pub pipe: Pipe,
    /// Where it goes, if it is a branch.
    pub target: Option<u32>,
    pub(crate) size: u8,
    pub(crate) control: Control,
    /// For 32 lanes. For a memory instruction, the VGPRs that it reads.
    pub(crate) passes: u16,
    /// How many times that it takes with both halves of a wave on, and with one empty.
    pub(crate) repeats: [u16; 2],
    pub(crate) vector_timing: [VectorTiming; 2],
    pub(crate) registers: RegisterUse,
    /// The results that its pipe waits for, and those that it gives.
    pub(crate) sources: Padded<ScoreboardEntry, 3>,
    pub(crate) results: Padded<ScoreboardEntry, 2>,
    pub(crate) interlocks: Padded<Interlock, 3>,
    /// Nothing but `interlocks` keeps it from issuing.
    pub(crate) is_simple: bool,
    /// The dependency counter of its SGPRs: of the scalar pipe's results or the vector pipe's sources.
    pub(crate) counted: ScoreboardEntry,
    pub(crate) delays_control: ScoreboardEntry,
    pub(crate) counters: Vec<Counter>,
    pub(crate) waits: Vec<Wait>,
    pub(crate) delay: Option<Delay>,
    /// It waits until no more than so many vector results are in flight.
    pub(crate) results_left: Option<u8>,
    pub(crate) port: Port,
    pub(crate) is_sample: bool,
    pub(crate) stores: bool,
}

/// The instructions of a program, by offset.
pub type Instrs = [InstrTiming];

impl InstrTiming {
    /// Describes the instruction at a byte offset.
    pub fn new(instruction: &Instruction, offset: u32, target: Target, machine: &Machine) -> Self {
        let (name, pipe, generation) =
            (instruction.opcode.operation, instruction.pipe(), target.generation);
        let ((vgprs, scalar_reads), (vector_writes, mut scalar_writes)) =
            (split(instruction.reads(target)), split(instruction.writes(target)));
        let vector_reads = match &instruction.body {
            Body::Vector(alu) if pipe != Pipe::Matrix => operands(alu, name),
            Body::Dual(halves) => {
                halves.iter().flat_map(|it| operands(&it.alu, it.opcode.operation)).collect()
            }
            _ => vgprs.clone(),
        };
        let discards_mask = matches!(&instruction.body, Body::Vector(alu) if alu.mask_destination == Some(Operand::Null));
        scalar_writes.extend(discards_mask.then_some(NULL));
        let is_wide = target.wave_size == WaveSize::W64;
        let (passes, repeats) = match pipe {
            Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
                vector_timing::passes(name, pipe, machine)
            }
            Pipe::VectorMemory | Pipe::Lds | Pipe::Export => (vgprs.len().max(1) as u64, 2),
            _ => (1, 1),
        };
        let whole = if is_wide { repeats } else { 1 };
        let repeats = [whole, if whole == 2 { 1 } else { whole }];
        let registers = RegisterUse { vector_reads, vector_writes, scalar_reads, scalar_writes };
        let (control, depctr) = (control(instruction), instruction.depctr(generation));
        let mut interlocks = depctr.map_or(Vec::new(), interlock::of_counters);
        if control != Control::Folded {
            interlocks.extend(interlock::of_pipe(pipe, &registers, machine));
        }
        let (sources, results, counted) = places(name, pipe, &registers);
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
            repeats: repeats.map(|it| it as u16),
            vector_timing: repeats.map(|it| VectorTiming::new(machine, pipe, passes, it)),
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
            counters: instruction.counters(generation),
            waits: instruction.waits(generation),
            delay: instruction.delay(),
            results_left: depctr.and_then(|it| it.va_vdst),
            is_sample: matches!(&instruction.body, Body::Image(access) if access.sampler.is_some()),
            stores: !name.contains("load")
                && !name.contains("swizzle")
                && !name.contains("permute"),
        };
        instr.is_simple = instr.control == Control::None
            && instr.waits.is_empty()
            && instr.results_left.is_none()
            && !instr.uses_bus();
        instr
    }

    /// The cycles that it takes of each lane that it runs for: none, unless it is a vector instruction.
    pub(crate) fn lane_cycles(&self) -> u64 {
        if self.is_vector() { self.passes.into() } else { 0 }
    }

    /// The places of a scoreboard that it writes, besides the named ones.
    pub(crate) fn written(&self) -> impl Iterator<Item = ScoreboardEntry> {
        let scalars = self.registers.scalar_writes.iter();
        (self.registers.vector_writes.iter().map(|&it| ScoreboardEntry::vgpr(it)))
            .chain(scalars.flat_map(|&it| [ScoreboardEntry::scalar(it), ScoreboardEntry::mask(it)]))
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
        self.registers.scalar_writes.iter().any(|it| it & !1 == slot::EXEC)
    }

    pub(crate) fn is_vector(&self) -> bool {
        matches!(self.pipe, Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix)
    }

    /// The parts of the model that its timing rests on.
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
fn places(
    name: &str,
    pipe: Pipe,
    registers: &RegisterUse,
) -> (Vec<ScoreboardEntry>, Vec<ScoreboardEntry>, ScoreboardEntry) {
    let RegisterUse { vector_reads, vector_writes, scalar_reads, scalar_writes } = registers;
    let all = |numbers: &[u8], place: fn(u8) -> ScoreboardEntry| {
        Vec::from_iter(numbers.iter().copied().map(place))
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
    // A lane mask is passed on with no delay.
    if !name.contains("_co_ci_") && !name.contains("cndmask") {
        sources.extend(all(scalar_reads, ScoreboardEntry::mask));
    }
    (
        sources,
        all(vector_writes, ScoreboardEntry::vgpr),
        counted(scalar_reads, ScoreboardEntry::VECTOR_SOURCES),
    )
}

/// The VGPRs and the scalar slots.
fn split(locations: Vec<Location>) -> (Vec<u8>, Vec<u8>) {
    let (mut vectors, mut scalars) = (Vec::new(), Vec::new());
    for location in locations {
        match location {
            Location::Vector(registers) => vectors.extend(registers.indices().map(|it| it as u8)),
            Location::Scalar(registers) => scalars.extend(registers.indices().map(|it| it as u8)),
            Location::Scc => scalars.push(SCC),
        }
    }
    (vectors, scalars)
}

/// A reversed operation takes its second operand in the first place.
fn operands(alu: &VectorAlu, name: &str) -> Vec<u8> {
    let mut sources = alu.sources;
    if name.contains("rev_") && !name.starts_with("v_bfrev") {
        sources.swap(0, 1);
    }
    let vgprs = sources.into_iter().flatten().filter_map(|source| match source.operand {
        Operand::Vector(vgprs) => Some(vgprs.indices()),
        _ => None,
    });
    vgprs.flatten().map(|it| it as u8).collect()
}

fn control(instruction: &Instruction) -> Control {
    let immediate = if let Body::Scalar(alu) = &instruction.body { alu.immediate } else { 0 };
    match instruction.opcode.operation {
        _ if matches!(instruction.opcode.mnemonic, "s_delay_alu" | "s_wait_alu") => Control::Folded,
        "s_nop" => Control::Idle(immediate & 0x7f),
        "s_sleep" => Control::Idle(64 * (immediate & 0x7f)),
        "s_barrier" => Control::Barrier,
        "s_barrier_wait" => Control::BarrierWait,
        name if name.starts_with("s_barrier_signal") => Control::Signal,
        _ => Control::None,
    }
}
