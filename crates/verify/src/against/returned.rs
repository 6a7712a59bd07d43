//! Infers which registers hold the results of code that returns, since a listing does not say.

use std::collections::BTreeSet;

use quadwave_isa::{Body, Instruction, Location, MemorySpace, Op, Pipe, slot};
use quadwave_tools::Workload;
use quadwave_wave::Located;

/// A function returns its results in the first 32 VGPRs.
const RESULT_VGPRS: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Register {
    Vector(u8),
    Scalar(u8),
}

/// The registers to compare after a return.
#[derive(Default)]
pub(super) struct ReturnRegisters {
    pub results: BTreeSet<Register>,
    /// Registers that may be results or temporaries.
    pub possible_results: BTreeSet<Register>,
    /// The callee-saved registers that either listing writes. They are compared in every lane.
    pub preserved: BTreeSet<Register>,
    pub is_function: bool,
}

fn registers(location: Location) -> Vec<Register> {
    match location {
        Location::Vector(vgprs) => {
            vgprs.indices().map(|vgpr| Register::Vector(vgpr as u8)).collect()
        }
        Location::Scalar(slots) => {
            slots.indices().map(|sgpr| Register::Scalar(sgpr as u8)).collect()
        }
        Location::Scc => Vec::new(),
    }
}

/// The instructions of the entry function, without those of its callees.
fn own_code(workload: &Workload) -> &[Located] {
    let (shader, program) = (&workload.names.shader, &workload.program);
    let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
    let end = own.map_or(u32::MAX, |range| range.end);
    let from_entry = &program.instructions()[program.entry()..];
    &from_entry[..from_entry.partition_point(|at| at.offset < end)]
}

/// The registers whose written values no later instruction can read. Compilers leave no dead code,
/// so these are results.
fn unread(workload: &Workload) -> BTreeSet<Register> {
    let (code, target) = (own_code(workload), workload.program.target());
    let (mut unread, mut read) = (BTreeSet::new(), BTreeSet::new());
    // `read` holds the registers that the instructions from `scanned` on read. A backward branch
    // extends that range to the head of its loop.
    let mut scanned = code.len();
    for (index, at) in code.iter().enumerate().rev() {
        let mut reachable = index + 1;
        while reachable < scanned {
            scanned -= 1;
            let later = &code[scanned];
            read.extend(later.instruction.reads(target).into_iter().flat_map(registers));
            if let Some(head) = later.instruction.branch_target(later.offset) {
                reachable = reachable.min(code.partition_point(|located| located.offset < head));
            }
        }
        let writes = at.instruction.writes(target);
        let written: Vec<_> = writes.iter().copied().flat_map(registers).collect();
        let sets_flags = writes.contains(&Location::Scc)
            || written.iter().any(|&register| register >= Register::Scalar(slot::VCC));
        match &at.instruction.body {
            Body::Dual(_) => {
                unread.extend(written.into_iter().filter(|register| !read.contains(register)))
            }
            Body::Scalar(_) if sets_flags => {}
            // An unused carry-out is not a result, and neither is a sum that is computed only for
            // its carry.
            _ if written.iter().any(|register| {
                *register < Register::Scalar(slot::VCC) && read.contains(register)
            }) => {}
            _ => unread.extend(writes.first().copied().into_iter().flat_map(registers)),
        }
    }
    unread.retain(|&register| register < Register::Scalar(slot::VCC));
    unread
}

/// The registers that are callee-saved under both the C and the `amdgpu_gfx` convention
/// (`AMDGPUCallingConv.td`), including the stack and frame pointers.
fn callee_saved() -> BTreeSet<Register> {
    let vgprs = (40..=255).filter(|vgpr| vgpr / 8 % 2 == 1).map(Register::Vector);
    let sgprs = [32..34, 64..72, 80..88, 96..102].into_iter().flatten().map(Register::Scalar);
    vgprs.chain(sgprs).collect()
}

/// Whether the instruction suggests that its function does more than return a value: it writes
/// memory, uses LDS, exports or calls. A spill to scratch does not count.
fn may_have_side_effect(instruction: &Instruction) -> bool {
    let info = instruction.info();
    let is_spill = info.memory().is_some_and(|memory| memory.space == MemorySpace::Scratch);
    info.writes_memory() && !is_spill
        || matches!(info.pipe(), Pipe::Lds | Pipe::LdsDirect | Pipe::Export)
        || instruction.op() == Op::S_SWAPPC_B64
}

impl ReturnRegisters {
    pub(super) fn of(listings: [&Workload; 2]) -> Self {
        let is_function = listings.iter().all(|workload| workload.shader_use.is_function);
        let [mut first, mut second] = listings.map(unread);
        if is_function {
            for unread in [&mut first, &mut second] {
                unread.retain(|&register| register < Register::Vector(RESULT_VGPRS));
            }
        }
        let mut results = &first & &second;
        let writes = |listing: &Workload| {
            let (code, target) = (listing.program.instructions(), listing.program.target());
            Vec::from_iter(code.iter().flat_map(|at| at.instruction.writes(target)))
        };
        let written: BTreeSet<_> =
            listings.into_iter().flat_map(writes).flat_map(registers).collect();
        // A function with no side effect must return a value, so v0 is a result.
        if is_function
            && !listings.iter().any(|workload| {
                own_code(workload).iter().any(|at| may_have_side_effect(&at.instruction))
            })
        {
            results.extend(written.get(&Register::Vector(0)));
        }
        let mut possible_results = &first | &second;
        // Results fill the VGPRs from v0 up, but a member of a structure may be undefined.
        if let Some(&Register::Vector(last)) = results.range(..Register::Scalar(0)).next_back() {
            possible_results.extend((0..last).map(Register::Vector));
        }
        let preserved = if is_function { &callee_saved() & &written } else { BTreeSet::new() };
        Self { possible_results: &possible_results - &results, results, preserved, is_function }
    }
}
