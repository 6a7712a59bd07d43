//! What the model needs to know about each instruction, worked out once.

use quadwave_isa::{
    Body, Counter, Delay, Depctr, Instruction, Location, Operand, Pipe, Target, VectorAlu, Wait,
    WaveSize, slot,
};

use crate::simd::Port;
use crate::{Figure, Machine, Part};

/// Stands for SCC among the scalar slots.
pub(crate) const SCC: u8 = slot::COUNT as u8;

/// A mask that is written to `null` takes the same path as any other.
const NULL: u8 = slot::M0 - 1;

/// The operations that both ALUs of RDNA3 have, so that a wave64 needs one pass.
#[rustfmt::skip]
const ON_BOTH_ALUS: &[&str] = &[
    "v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32", "v_mul_dx9_zero_f32", "v_fma_f32", "v_fmac_f32", "v_fmaak_f32",
    "v_fmamk_f32", "v_min_f32", "v_max_f32", "v_mov_b32", "v_cndmask_b32", "v_dot2acc_f32_f16", "v_add_f16", "v_sub_f16",
    "v_mul_f16", "v_fma_f16", "v_fmac_f16", "v_and_b32", "v_or_b32", "v_xor_b32", "v_add_nc_u32", "v_sub_nc_u32",
];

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

/// One instruction.
#[derive(Clone, Debug)]
pub struct Op {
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
    /// How many times that it takes with both halves of a wave on.
    pub(crate) repeats: u8,
    /// In the order in which they are fetched.
    pub(crate) vector_reads: Vec<u8>,
    pub(crate) vector_writes: Vec<u8>,
    pub(crate) scalar_reads: Vec<u8>,
    pub(crate) scalar_writes: Vec<u8>,
    pub(crate) counters: Vec<Counter>,
    pub(crate) waits: Vec<Wait>,
    pub(crate) delay: Option<Delay>,
    pub(crate) depctr: Option<Depctr>,
    pub(crate) uses_vcc: bool,
    /// It takes its SGPRs as values. A lane mask is passed on with no delay.
    pub(crate) reads_scalar_values: bool,
    pub(crate) port: Port,
    pub(crate) is_sample: bool,
    pub(crate) stores: bool,
}

/// The instructions of a program, by offset.
pub type Ops = [Op];

impl Op {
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
            Pipe::Vector if machine[Figure::SinglePass] != 0 && ON_BOTH_ALUS.contains(&name) => {
                (1, 1)
            }
            Pipe::Vector | Pipe::Transcendental | Pipe::Double => {
                (passes(name, pipe, machine), machine[Figure::Wave64Passes])
            }
            Pipe::Matrix => (passes(name, pipe, machine), 1),
            Pipe::VectorMemory | Pipe::Lds | Pipe::Export => (vgprs.len().max(1) as u64, 2),
            _ => (1, 1),
        };
        Self {
            offset,
            pipe,
            target: instruction.branch_target(offset),
            size: instruction.size,
            reads_scalar_values: !name.contains("_co_ci_") && !name.contains("cndmask"),
            uses_vcc: scalar_reads.iter().chain(&scalar_writes).any(|it| it & !1 == slot::VCC),
            port: Port::of(pipe, control(instruction), passes),
            control: control(instruction),
            passes: passes as u16,
            repeats: if is_wide { repeats.min(255) as u8 } else { 1 },
            vector_reads,
            vector_writes,
            scalar_reads,
            scalar_writes,
            counters: instruction.counters(generation),
            waits: instruction.waits(generation),
            delay: instruction.delay(),
            depctr: instruction.depctr(generation),
            is_sample: matches!(&instruction.body, Body::Image(access) if access.sampler.is_some()),
            stores: !name.contains("load")
                && !name.contains("swizzle")
                && !name.contains("permute"),
        }
    }

    /// The cycles that it takes of each lane that it runs for: none, unless it is a vector instruction.
    pub(crate) fn lane_cycles(&self) -> u64 {
        if self.is_vector() { self.passes.into() } else { 0 }
    }

    /// One more than the highest VGPR that it names, and than the highest scalar slot.
    pub(crate) fn reach(&self) -> [usize; 2] {
        let vgprs = self.vector_reads.iter().chain(&self.vector_writes).max();
        let slots = self.scalar_reads.iter().chain(&self.scalar_writes).max();
        [vgprs, slots].map(|last| last.map_or(0, |&it| usize::from(it) + 1))
    }

    /// Whether its cost depends on its addresses.
    pub fn accesses_memory(&self) -> bool {
        matches!(self.pipe, Pipe::VectorMemory | Pipe::ScalarMemory | Pipe::Lds)
    }

    /// Whether it writes EXEC.
    pub fn writes_exec(&self) -> bool {
        self.scalar_writes.contains(&slot::EXEC) || self.scalar_writes.contains(&(slot::EXEC + 1))
    }

    pub(crate) fn is_vector(&self) -> bool {
        matches!(self.pipe, Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix)
    }

    /// The parts of the model that its timing rests on.
    pub fn parts(&self) -> &'static [Part] {
        match self.pipe {
            _ if matches!(
                self.control,
                Control::Signal | Control::BarrierWait | Control::Barrier
            ) =>
            {
                &[Part::Barrier]
            }
            _ if self.is_sample => &[Part::Memory, Part::Caches, Part::Sample],
            Pipe::Control | Pipe::Message => &[Part::Issue],
            Pipe::Scalar => &[Part::Scalar],
            Pipe::Branch => &[Part::Branch],
            Pipe::Vector => &[Part::Vector],
            Pipe::Transcendental => &[Part::Vector, Part::Transcendental],
            Pipe::Double => &[Part::Vector, Part::Double],
            Pipe::Matrix => &[Part::Vector, Part::Matrix],
            Pipe::ScalarMemory => &[Part::ScalarMemory, Part::Caches],
            Pipe::VectorMemory => &[Part::Memory, Part::Caches],
            Pipe::Lds => &[Part::Memory, Part::Lds],
            Pipe::LdsDirect => &[Part::Parameter],
            Pipe::Export => &[Part::Memory, Part::Export],
        }
    }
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

fn passes(name: &str, pipe: Pipe, machine: &Machine) -> u64 {
    let is_product = ["v_mul_lo_", "v_mul_hi_", "v_mad_u64_", "v_mad_i64_"]
        .iter()
        .any(|it| name.starts_with(it))
        && name.ends_with("32");
    machine[match pipe {
        Pipe::Transcendental => Figure::TranscendentalPasses,
        Pipe::Double => Figure::DoublePasses,
        Pipe::Matrix if name.ends_with('4') => Figure::Matrix4Passes,
        Pipe::Matrix if name.ends_with('8') => Figure::Matrix8Passes,
        Pipe::Matrix => Figure::MatrixPasses,
        _ if is_product => Figure::MultiplyPasses,
        _ if name.ends_with("64") => Figure::Shift64Passes,
        _ => return 1,
    }]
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
