//! What the sanitizer needs to know about each instruction, worked out once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

use quadwave_isa::{
    Body, Generation, Instruction, Operand, ScalarAlu, Segment, Target, Wait, slot,
};
use quadwave_wave::{Barrier, Program};

use crate::block::BasicBlock;
use crate::registers::{EXEC, EXEC_BITS, RegisterSet, SCC, bits};
use crate::waits::AsyncOp;

/// What the launch says about the shader's surroundings.
#[derive(Clone, Copy, Debug)]
pub struct LaunchInfo {
    /// Uncovered lanes of a quad are helpers.
    pub is_pixel: bool,
    /// The inputs were guessed, so other waves and addresses prove nothing.
    pub is_guessed: bool,
    /// The code is a function, whose caller has run before it.
    pub is_callee: bool,
    /// The blend reads a second source.
    pub is_dual_source: bool,
    /// For each colour target and for depth, the exported words that reach a result.
    pub used_words: [u8; 9],
}

/// How values flow through an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    /// It has no operand to follow.
    None,
    Scalar,
    /// A scalar operation that works bit by bit, as those on lane masks do.
    Logic(Logic),
    Branch,
    /// Each lane's results depend on its own operands.
    Vector,
    /// VINTERP, which reads fixed lanes of each quad.
    Interpolation,
    /// DPP, permlanes, swizzles and permutes.
    Move {
        fetches_inactive: bool,
    },
    ReadLane,
    WriteLane,
    Memory,
    Export,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gate {
    Copy,
    Select,
    WholeQuad,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Logic {
    pub gate: Gate,
    /// Each with whether it is complemented.
    pub inputs: [(Operand, bool); 2],
    pub complements_result: bool,
    pub words: usize,
    /// The first slot of the result.
    pub target: usize,
    /// The first slot that receives the old EXEC or, with `false`, the new one.
    pub copy: Option<(usize, bool)>,
    pub exactness: Exactness,
}

/// How a logic instruction passes on the property of holding live lanes only, by first slots.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Exactness {
    pub inputs: [u8; 2],
    pub needs_both: bool,
    pub target: u8,
    pub copy: u8,
    pub copies_old: bool,
}

/// Slots past the registers: one that is never exact, and one that nothing reads.
const INEXACT: u8 = 254;
const UNREAD: u8 = 255;

/// What a write of EXEC means for the lanes that it turns on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExecWrite {
    /// They come back from a branch, or from exact mode.
    Restore,
    WholeQuad,
    WholeWave,
    /// The complement, which begins or ends a whole-wave region.
    Flip,
}

pub(crate) struct InstrInfo {
    pub flow: Flow,
    pub switch: Option<ExecWrite>,
    pub vector_reads: Box<[u8]>,
    /// Without the status VGPR of `tfe` and `lwe`, which is written only on a fault.
    pub vector_writes: Box<[u8]>,
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    /// The first scalar slot that it writes, other than SCC.
    pub mask_written: u8,
    pub waits: Box<[Wait]>,
    pub issue: Option<AsyncOp>,
    /// Values decide which lanes, registers or words of private memory it touches.
    pub is_value_dependent: bool,
    pub barrier: Option<Barrier>,
    /// The stretch that begins here, once a wave has asked for it.
    pub block: OnceLock<Box<BasicBlock>>,
}

/// What all the sanitizers of a launch share.
pub struct ProgramAnalysis<'a> {
    pub(crate) program: &'a Program,
    pub(crate) launch_info: LaunchInfo,
    pub(crate) infos: Vec<InstrInfo>,
    /// No instruction names a VGPR from this one on.
    pub(crate) vgprs: usize,
    /// Some instruction writes LDS or memory.
    pub(crate) has_stores: bool,
    pub(crate) has_global_stores: bool,
    /// Register numbers may be offset at run time.
    pub(crate) indexes: bool,
    /// Each wave is alone, runs to its end in one go, and leaves nothing behind.
    pub(crate) is_repeatable: bool,
    /// How many stretches have been built.
    pub(crate) blocks: AtomicUsize,
}

impl<'a> ProgramAnalysis<'a> {
    /// Studies a program.
    pub fn new(program: &'a Program, launch_info: LaunchInfo) -> Self {
        let instructions = || program.instructions().iter().map(|at| &at.instruction);
        let infos: Vec<_> = instructions().map(|it| InstrInfo::new(it, program.target())).collect();
        let indexes = instructions().any(|it| {
            ["v_movrel", "v_swaprel", "s_set_gpr_idx_on"]
                .iter()
                .any(|name| it.opcode.operation.starts_with(name))
        });
        // On gfx9, an image address runs on past the registers that are listed.
        let named = infos
            .iter()
            .filter_map(|info| info.touches().vgprs().last())
            .max()
            .map_or(0, |last| usize::from(last) + 4);
        let stores = || instructions().filter(|it| changes_memory(it));
        let has_barrier = instructions().any(|it| it.opcode.operation.contains("barrier"));
        let is_shared = stores().next().is_some() || has_barrier || program.has_ordered_atomics();
        Self {
            program,
            launch_info,
            is_repeatable: launch_info.is_pixel
                && program.settings().fast_paths
                && !is_shared
                && !indexes,
            vgprs: if indexes { 256 } else { named.min(256) },
            has_stores: stores().next().is_some(),
            has_global_stores: stores()
                .any(|it| !matches!(it.body, Body::Lds(_)) && !loads_into_lds(it)),
            indexes,
            infos,
            blocks: AtomicUsize::new(0),
        }
    }
}

/// Whether it is a vector memory load whose destination is LDS (LDS DMA).
pub(crate) fn loads_into_lds(instruction: &Instruction) -> bool {
    let has_lds_bit = match &instruction.body {
        Body::Buffer(access) => access.lds,
        Body::Flat(access) => access.lds,
        _ => false,
    };
    has_lds_bit && instruction.opcode.operation.contains("_load")
}

fn changes_memory(instruction: &Instruction) -> bool {
    let name = instruction.opcode.operation;
    match &instruction.body {
        _ if loads_into_lds(instruction) => true,
        Body::Flat(access) if access.segment == Segment::Scratch => false,
        Body::Lds(_) => !name.starts_with("ds_load") && !is_permute(name),
        _ => name.contains("_store") || name.contains("_atomic"),
    }
}

fn is_value_dependent(instruction: &Instruction, target: Target) -> bool {
    let name = instruction.opcode.operation;
    match &instruction.body {
        Body::Vector(alu) if name.contains("lane") => {
            alu.sources[1..].iter().flatten().any(|it| it.operand.constant(it.value_type).is_none())
        }
        Body::Scalar(_) => {
            instruction.waits(target.generation).iter().any(|wait| wait.register.is_some())
        }
        Body::Lds(_) => name != "ds_swizzle_b32",
        Body::Flat(access) => access.segment != Segment::Global || access.lds,
        Body::Buffer(access) => access.lds,
        // There the descriptor says how many coordinates an address has.
        Body::Image(_) => target.generation == Generation::Gfx9,
        _ => false,
    }
}

fn status_vgpr(instruction: &Instruction) -> Option<u8> {
    let data = match &instruction.body {
        Body::Buffer(access) if access.tfe => access.data?,
        Body::Image(access) if access.tfe || access.lwe => access.data?,
        _ => return None,
    };
    Some(data.first + (data.count - 1))
}

fn is_permute(name: &str) -> bool {
    name.contains("permute") || name.contains("swizzle") || name.contains("permlane")
}

impl InstrInfo {
    fn new(instruction: &Instruction, target: Target) -> Self {
        let (name, generation) = (instruction.opcode.operation, target.generation);
        let (reads, writes) = (
            RegisterSet::of(&instruction.reads(target)),
            RegisterSet::of(&instruction.writes(target)),
        );
        let flow = match &instruction.body {
            Body::Scalar(_)
                if name.starts_with("s_cbranch")
                    || name.ends_with("pc_b64") && name != "s_getpc_b64" =>
            {
                Flow::Branch
            }
            Body::Scalar(_) if writes.is_empty() => Flow::None,
            Body::Scalar(alu) => logic(name, alu).map_or(Flow::Scalar, Flow::Logic),
            Body::Vector(alu) if let Some(dpp) = alu.dpp => {
                Flow::Move { fetches_inactive: dpp.fetch_inactive }
            }
            Body::Vector(_) | Body::Lds(_) if is_permute(name) => {
                Flow::Move { fetches_inactive: !name.starts_with("ds_") || name.contains("_fi_") }
            }
            Body::Vector(alu) if alu.wait_exp.is_some() => Flow::Interpolation,
            Body::Vector(_) if name.starts_with("v_read") => Flow::ReadLane,
            Body::Vector(_) if name == "v_writelane_b32" => Flow::WriteLane,
            Body::Vector(_) | Body::Dual(_) | Body::Parameter(_) => Flow::Vector,
            Body::Export(_) => Flow::Export,
            _ => Flow::Memory,
        };
        let is_all = |input: &(Operand, bool)| *input == (Operand::Integer(-1), false);
        let switch = match flow {
            Flow::Logic(Logic { gate: Gate::WholeQuad, .. }) => ExecWrite::WholeQuad,
            Flow::Logic(Logic { gate: Gate::Copy, complements_result: true, .. }) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Xor, inputs, .. }) if inputs.iter().any(is_all) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Copy | Gate::Or, inputs, .. })
                if inputs.iter().any(is_all) =>
            {
                ExecWrite::WholeWave
            }
            _ => ExecWrite::Restore,
        };
        let status = status_vgpr(instruction);
        Self {
            flow,
            switch: (writes.scalars & EXEC_BITS != 0).then_some(switch),
            vector_reads: reads.vgprs().collect(),
            vector_writes: writes.vgprs().filter(|&vgpr| Some(vgpr) != status).collect(),
            reads,
            writes,
            mask_written: bits(writes.scalars & !(1 << SCC))
                .next()
                .map_or(UNREAD, |slot| slot as u8),
            waits: instruction.waits(generation).into(),
            issue: AsyncOp::of(instruction, generation),
            barrier: match name {
                "s_barrier" => Some(Barrier::Both),
                "s_barrier_signal" => Some(Barrier::Signal),
                "s_barrier_signal_isfirst" => Some(Barrier::SignalIsFirst),
                "s_barrier_wait" => Some(Barrier::Wait),
                _ => None,
            },
            is_value_dependent: is_value_dependent(instruction, target),
            block: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn touches(&self) -> RegisterSet {
        self.reads.or(self.writes)
    }

    /// A mask may also be spilled to a lane of a VGPR.
    pub(crate) fn moves_masks(&self) -> bool {
        self.writes.scalars != 0 || self.flow == Flow::WriteLane
    }

    pub(crate) fn may_write_mask(&self) -> bool {
        self.mask_written != UNREAD
    }
}

fn logic(name: &str, alu: &ScalarAlu) -> Option<Logic> {
    let has = |word| name.split('_').any(|part| part == word);
    let (gate, complements_result) = match name.split('_').nth(1)? {
        "mov" => (Gate::Copy, false),
        "not" => (Gate::Copy, true),
        "cselect" => (Gate::Select, false),
        "wqm" => (Gate::WholeQuad, false),
        verb @ ("and" | "nand") => (Gate::And, verb == "nand"),
        verb @ ("or" | "nor") => (Gate::Or, verb == "nor"),
        verb @ ("xor" | "xnor") => (Gate::Xor, verb == "xnor"),
        _ => return None,
    };
    let named = if let Some(Operand::Scalar(slots)) = alu.destination {
        Some(usize::from(slots.first))
    } else {
        None
    };
    let words = 1 + u8::from(has("b64"));
    let exec = (has("saveexec") || has("wrexec"))
        .then_some(Operand::Scalar(quadwave_isa::Registers { first: slot::EXEC, count: words }));
    let second = exec.or(alu.sources[1].map(|source| source.0)).unwrap_or(Operand::Null);
    let inputs = [(alu.sources[0]?.0, has("not0")), (second, has("not1"))];
    let target = if exec.is_some() { EXEC } else { named? };
    let copy = exec.and(named).map(|named| (named, has("saveexec")));
    let exactness = Exactness {
        inputs: inputs.map(|input| match input {
            (Operand::Scalar(slots), false) if gate != Gate::WholeQuad && !complements_result => {
                slots.first
            }
            _ => INEXACT,
        }),
        needs_both: matches!(gate, Gate::Or | Gate::Xor),
        target: target as u8,
        copy: copy.map_or(UNREAD, |copy| copy.0 as u8),
        copies_old: has("saveexec"),
    };
    Some(Logic { gate, inputs, complements_result, words: words.into(), target, copy, exactness })
}
