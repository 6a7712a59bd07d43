//! Rules about the distance between two instructions. They depend on no value, so they are checked
//! on the paths of the code, among the instructions that some wave executed.

use quadwave_isa::{
    Body, Depctr, Generation, Instruction, Location, Operand, Pipe, WaveSize, slot,
};

use crate::rule::{EXEC_BITS, RegisterSet, SCC};
use crate::{Finding, Plan, Problem};

/// The most instructions that a search looks back over, on one path and on all together.
const REACH: usize = 48;
const VISITS: usize = 512;

const VCC_BITS: u128 = 3 << slot::VCC;
/// The SGPRs and VCC.
const SGPR_BITS: u128 = (1 << slot::TTMP) - 1;

/// An instruction, with what the rules ask about it.
struct Op<'a> {
    instruction: &'a Instruction,
    name: &'static str,
    pipe: Pipe,
    reads: RegisterSet,
    writes: RegisterSet,
    waits: Depctr,
}

/// Given the instructions before a consumer, nearest first, the position of its producer.
type Test = fn(&Op, &[&Op]) -> Option<usize>;

struct Hazard {
    name: &'static str,
    generations: &'static [Generation],
    only_wave64: bool,
    remedy: &'static str,
    is_consumer: fn(&Op) -> bool,
    test: Test,
}

const fn row(
    name: &'static str,
    generations: &'static [Generation],
    remedy: &'static str,
    is_consumer: fn(&Op) -> bool,
    test: Test,
) -> Hazard {
    Hazard { name, generations, only_wave64: false, remedy, is_consumer, test }
}

const GFX9: &[Generation] = &[Generation::Gfx9];
const GFX11: &[Generation] = &[Generation::Gfx11];
const GFX12: &[Generation] = &[Generation::Gfx12];
const FROM_GFX11: &[Generation] = &[Generation::Gfx11, Generation::Gfx12];

#[rustfmt::skip]
const HAZARDS: &[Hazard] = &[
    row("valu-then-dpp", GFX9, "2 wait states between them", |it| it.has_dpp(),
        |it, before| within(2, before, |op| op.is_valu() && op.writes_vgpr_of(it.permuted()))),
    row("valu-exec-then-dpp", GFX9, "5 wait states between them", |it| it.has_dpp(),
        |_, before| within(5, before, |op| op.valu_writes(EXEC_BITS))),
    row("valu-sgpr-then-vmem", GFX9, "5 wait states between them", |it| it.pipe == Pipe::VectorMemory,
        |it, before| within(5, before, |op| op.valu_writes(it.reads.scalars))),
    row("valu-sgpr-then-lane-select", GFX9, "4 wait states between them", |it| it.lane_select() != 0,
        |it, before| within(4, before, |op| op.valu_writes(it.lane_select()))),
    row("valu-vcc-then-div-fmas", GFX9, "4 wait states between them", |it| it.name.starts_with("v_div_fmas"),
        |_, before| within(4, before, |op| op.valu_writes(VCC_BITS))),
    row("valu-then-zero-flag", GFX9, "5 wait states between them", |it| it.zero_flags() != 0,
        |it, before| within(5, before, |op| op.valu_writes(it.zero_flags()))),
    row("m0-then-interpolation", GFX9, "1 wait state between them",
        |it| matches!(it.instruction.body, Body::Parameter(_)) || it.name == "s_sendmsg",
        |_, before| within(1, before, |op| op.salu_writes(1 << slot::M0))),
    row("setreg-then-getreg", GFX9, "2 wait states between them", |it| it.hardware_register().is_some(),
        |it, before| within(2, before, |op| op.name.starts_with("s_setreg") && op.hardware_register() == it.hardware_register())),
    row("transcendental-use", GFX11, "`s_waitcnt_depctr depctr_va_vdst(0)` between them", |it| it.is_valu(), transcendental_use),
    Hazard { only_wave64: true, ..row("partial-forwarding", GFX11, "`s_waitcnt_depctr depctr_va_vdst(0)` before the read",
        |it| it.is_valu() && it.reads.vgprs().count() > 1, partial_forwarding) },
    Hazard { only_wave64: true, ..row("mask-write", GFX11, "`s_waitcnt_depctr depctr_sa_sdst(0)` after the scalar write",
        |it| it.reads.scalars & SGPR_BITS != 0, mask_write) },
    row("parameter-load-overwrite", FROM_GFX11, "`wait_vdst` for a VALU reader, or a VALU instruction after a memory one",
        |it| it.pipe == Pipe::LdsDirect, parameter_overwrite),
    row("cmpx-then-permlane", FROM_GFX11, "a VALU instruction other than `v_nop` between them", |it| it.name.starts_with("v_permlane"),
        |_, before| before.iter().position(|op| op.is_valu() && op.name != "v_nop").filter(|&at| before[at].name.starts_with("v_cmpx"))),
    row("sgpr-after-valu-read", GFX12, "`s_wait_alu` for the write", |it| it.is_valu() && it.reads.scalars & SGPR_BITS != 0, sgpr_after_valu_read),
];

impl Op<'_> {
    fn is_valu(&self) -> bool {
        matches!(self.pipe, Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix)
    }

    /// These wait for every earlier VALU result.
    fn drains_valu(&self) -> bool {
        matches!(self.pipe, Pipe::VectorMemory | Pipe::Lds | Pipe::Export)
            || self.waits.va_vdst == Some(0)
    }

    fn has_dpp(&self) -> bool {
        matches!(&self.instruction.body, Body::Vector(alu) if alu.dpp.is_some())
    }

    fn writes_vgpr_of(&self, set: RegisterSet) -> bool {
        self.writes.and(set).vectors != [0; 2]
    }

    fn valu_writes(&self, slots: u128) -> bool {
        self.is_valu() && self.writes.scalars & slots != 0
    }

    fn salu_writes(&self, slots: u128) -> bool {
        self.pipe == Pipe::Scalar && self.writes.scalars & slots & !(1 << SCC) != 0
    }

    fn vector_sources(&self) -> impl Iterator<Item = Operand> {
        let alu = if let Body::Vector(alu) = &self.instruction.body { Some(alu) } else { None };
        alu.into_iter()
            .flat_map(|alu| alu.sources.into_iter().flatten())
            .map(|source| source.operand)
    }

    /// The source that DPP takes from other lanes.
    fn permuted(&self) -> RegisterSet {
        let vgprs = |operand| {
            if let Operand::Vector(vgprs) = operand { Some(Location::Vector(vgprs)) } else { None }
        };
        RegisterSet::of(self.vector_sources().next().and_then(vgprs).as_slice())
    }

    fn lane_select(&self) -> u128 {
        self.vector_sources().nth(1).filter(|_| self.name.ends_with("lane_b32")).map_or(0, slots_of)
    }

    fn zero_flags(&self) -> u128 {
        let tested = |operand| match operand {
            Operand::Special(quadwave_isa::Special::Vccz) => VCC_BITS,
            Operand::Special(quadwave_isa::Special::Execz) => EXEC_BITS,
            _ => 0,
        };
        self.vector_sources().map(tested).fold(0, |all, bits| all | bits)
    }

    fn lane_mask(&self) -> u128 {
        if let Body::Vector(alu) = &self.instruction.body {
            alu.mask_source.map_or(0, slots_of)
        } else {
            0
        }
    }

    fn hardware_register(&self) -> Option<u16> {
        let Body::Scalar(alu) = &self.instruction.body else { return None };
        self.name.contains("etreg_").then_some(alu.immediate & 63)
    }
}

fn slots_of(operand: Operand) -> u128 {
    if let Operand::Scalar(slots) = operand { ((1 << slots.count) - 1) << slots.first } else { 0 }
}

/// A producer with fewer than `states` wait states after it.
fn within(states: u16, before: &[&Op], is_producer: impl Fn(&Op) -> bool) -> Option<usize> {
    let mut passed = 0;
    let near = before.iter().take_while(|op| {
        let supplied = match &op.instruction.body {
            Body::Scalar(alu) if op.name == "s_nop" => (alu.immediate & 15) + 1,
            _ => 1,
        };
        passed += supplied;
        passed - supplied < states
    });
    near.into_iter().position(|op| is_producer(op))
}

/// The VALU instructions since the pipe was last drained, nearest first, with their positions.
fn valus<'a>(before: &'a [&Op]) -> impl Iterator<Item = (usize, &'a &'a Op<'a>)> {
    before.iter().enumerate().take_while(|op| !op.1.drains_valu()).filter(|op| op.1.is_valu())
}

fn transcendental_use(consumer: &Op, before: &[&Op]) -> Option<usize> {
    let transcendentals = valus(before).take(6).filter(|op| op.1.pipe == Pipe::Transcendental);
    transcendentals.take(2).find(|op| op.1.writes_vgpr_of(consumer.reads)).map(|op| op.0)
}

fn partial_forwarding(consumer: &Op, before: &[&Op]) -> Option<usize> {
    let recent: Vec<_> = valus(before).take(7).collect();
    let last_write =
        |vgpr: u8| recent.iter().position(|op| op.1.writes.vgprs().any(|it| it == vgpr));
    let writes: Vec<_> = consumer.reads.vgprs().filter_map(last_write).collect();
    let switch = before.iter().position(|op| op.salu_writes(EXEC_BITS))?;
    let after = writes.iter().filter(|&&it| recent[it].0 < switch).min()?;
    let earlier = writes.iter().filter(|&&it| recent[it].0 > switch).min()?;
    (*after < 5 && earlier - after <= 2).then_some(recent[*earlier].0)
}

fn mask_write(consumer: &Op, before: &[&Op]) -> Option<usize> {
    // LLVM counts a write of an SGPR as a cure too.
    let uses_scalar = |op: &Op| {
        op.reads.or(op.writes).scalars & !EXEC_BITS != 0
            || op.vector_sources().any(|it| matches!(it, Operand::Literal(_)))
    };
    let is_cured = |op: &Op| op.waits.sa_sdst == Some(0) || op.is_valu() && uses_scalar(op);
    let slots = consumer.reads.scalars & SGPR_BITS;
    let write = before
        .iter()
        .position(|op| is_cured(op) || op.writes.scalars & slots != 0)
        .filter(|&at| before[at].salu_writes(slots))?;
    let user = before[write..].iter().find(|op| is_cured(op))?;
    (user.lane_mask() & slots & before[write].writes.scalars != 0).then_some(write)
}

fn parameter_overwrite(load: &Op, before: &[&Op]) -> Option<usize> {
    let reads_it = |op: &Op| load.writes_vgpr_of(op.reads);
    let allowed = load.waits.va_vdst.map_or(15, usize::from);
    let by_valu = valus(before).take(allowed).find(|op| reads_it(op.1)).map(|op| op.0);
    let is_cure = |op: &&&Op| {
        op.is_valu()
            || op.pipe == Pipe::Export
            || op.waits.vm_vsrc == Some(0)
            || op.name.starts_with("s_wait") && op.name != "s_waitcnt_depctr"
    };
    let by_memory = before
        .iter()
        .take_while(|op| !is_cure(op))
        .position(|op| matches!(op.pipe, Pipe::VectorMemory | Pipe::Lds) && reads_it(op));
    by_valu.or(by_memory.filter(|_| load.waits.vm_vsrc != Some(0)))
}

fn sgpr_after_valu_read(consumer: &Op, before: &[&Op]) -> Option<usize> {
    let slots = consumer.reads.scalars & SGPR_BITS;
    let write = before.iter().position(|op| op.writes.scalars & slots != 0)?;
    let (writer, slots) = (before[write], before[write].writes.scalars & slots);
    let is_cure = |op: &&Op| match writer.is_valu() {
        _ if matches!(op.pipe, Pipe::ScalarMemory | Pipe::VectorMemory) => true,
        true => {
            op.waits.va_sdst == Some(0)
                || op.waits.va_vcc == Some(0)
                || !op.is_valu() && op.reads.scalars & SGPR_BITS != 0
        }
        false => op.waits.sa_sdst == Some(0),
    };
    let pairs = slots | (slots & (u128::MAX / 3)) << 1 | slots >> 1 & (u128::MAX / 3);
    let was_read =
        before[write + 1..].iter().any(|op| op.is_valu() && op.reads.scalars & pairs != 0);
    (was_read
        && (writer.is_valu() || writer.pipe == Pipe::Scalar)
        && !before[..write].iter().any(is_cure))
    .then_some(write)
}

/// The hazards among the executed instructions. `first_waves` has, for each instruction, the first
/// wave that executed it.
pub fn hazards(plan: &Plan, first_waves: &[Option<u64>]) -> Vec<Finding> {
    let (program, target) = (plan.program, plan.program.target());
    let ops: Vec<_> = (program.instructions().iter().zip(&plan.rules))
        .map(|(at, rule)| {
            let (instruction, waits) =
                (&at.instruction, at.instruction.depctr(target.generation).unwrap_or_default());
            Op {
                instruction,
                name: instruction.opcode.operation,
                pipe: instruction.pipe(),
                reads: rule.reads,
                writes: rule.writes,
                waits,
            }
        })
        .collect();
    let mut predecessors = vec![Vec::new(); ops.len() + 1];
    for at in program.instructions().iter().filter(|at| first_waves[at.index].is_some()) {
        let goes_on =
            ops[at.index].pipe != Pipe::Branch || ops[at.index].name.starts_with("s_cbranch");
        let branch =
            at.instruction.branch_target(at.offset).and_then(|offset| program.index_of(offset));
        branch
            .into_iter()
            .chain(goes_on.then_some(at.index + 1))
            .for_each(|next| predecessors[next].push(at.index));
    }
    let applies = |it: &&Hazard| {
        it.generations.contains(&target.generation)
            && (!it.only_wave64 || target.wave_size == WaveSize::W64)
    };
    let mut findings = Vec::new();
    for (instruction, wave) in
        first_waves.iter().enumerate().filter_map(|(index, wave)| Some((index, (*wave)?)))
    {
        let mut rows: Vec<_> = HAZARDS
            .iter()
            .filter(applies)
            .filter(|it| (it.is_consumer)(&ops[instruction]))
            .collect();
        if rows.is_empty() {
            continue;
        }
        for path in paths(&predecessors, instruction) {
            let before: Vec<_> = path.iter().map(|&index| &ops[index]).collect();
            rows.retain(|row| {
                let Some(at) = (row.test)(&ops[instruction], &before) else { return true };
                let problem =
                    Problem::Hazard { rule: row.name, remedy: row.remedy, producer: path[at] };
                findings.push(Finding::of_no_lane(problem, instruction, wave));
                false
            });
        }
    }
    findings
}

/// The ways to an instruction, each nearest first.
fn paths(predecessors: &[Vec<usize>], instruction: usize) -> Vec<Vec<usize>> {
    let (mut open, mut paths, mut visits) = (vec![Vec::new()], Vec::new(), 0);
    while let Some(mut path) = open.pop() {
        while path.len() < REACH
            && let [first, others @ ..] =
                &predecessors[path.last().copied().unwrap_or(instruction)][..]
        {
            visits += 1;
            open.extend(
                others
                    .iter()
                    .filter(|_| visits < VISITS)
                    .map(|&other| [&path[..], &[other]].concat()),
            );
            path.push(*first);
        }
        paths.push(path);
        if visits >= VISITS {
            break;
        }
    }
    paths
}
