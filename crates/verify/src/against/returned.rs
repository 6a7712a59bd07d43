//! Tells which registers hold the results of code that returns. A listing does not say.

use std::collections::BTreeSet;

use quadwave_isa::{Body, Location, slot};
use quadwave_loader::Stage;
use quadwave_scenario::prepare::Prepared;
use quadwave_wave::Located;

/// Results come back in the first 32 VGPRs of a function.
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
    /// These may be results, or temporaries.
    pub possible_results: BTreeSet<Register>,
    /// Those that either listing writes, and that a function must keep in every lane.
    pub preserved: BTreeSet<Register>,
    pub is_function: bool,
}

fn registers(location: Location) -> Vec<Register> {
    match location {
        Location::Vector(vgprs) => vgprs.indices().map(|it| Register::Vector(it as u8)).collect(),
        Location::Scalar(slots) => slots.indices().map(|it| Register::Scalar(it as u8)).collect(),
        Location::Scc => Vec::new(),
    }
}

fn own_code<'a>(prepared: &'a Prepared) -> &'a [Located] {
    let (shader, program) = (&prepared.scenario.shader, &prepared.workload.program);
    let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
    let end = own.map_or(u32::MAX, |range| range.end);
    let from_entry = &program.instructions()[program.entry()..];
    &from_entry[..from_entry.partition_point(|at| at.offset < end)]
}

/// The destinations of the instructions whose values no later instruction can read. Compilers
/// leave no dead code, so these are results.
fn unread(prepared: &Prepared) -> BTreeSet<Register> {
    let (code, target) = (own_code(prepared), prepared.workload.program.target());
    let (mut unread, mut read) = (BTreeSet::new(), BTreeSet::new());
    // `read` holds what the instructions from `scanned` on read. It runs ahead to the head of a loop.
    let mut scanned = code.len();
    for (index, at) in code.iter().enumerate().rev() {
        let mut reachable = index + 1;
        while reachable < scanned {
            scanned -= 1;
            let later = &code[scanned];
            read.extend(later.instruction.reads(target).into_iter().flat_map(registers));
            if let Some(head) = later.instruction.branch_target(later.offset) {
                reachable = reachable.min(code.partition_point(|it| it.offset < head));
            }
        }
        let writes = at.instruction.writes(target);
        let written: Vec<_> = writes.iter().copied().flat_map(registers).collect();
        let sets_flags = writes.contains(&Location::Scc)
            || written.iter().any(|&it| it >= Register::Scalar(slot::VCC));
        match &at.instruction.body {
            Body::Dual(_) => unread.extend(written.into_iter().filter(|it| !read.contains(it))),
            Body::Scalar(_) if sets_flags => {}
            // An unused carry is no result, and neither is a sum that is made for its carry.
            _ if written
                .iter()
                .any(|it| *it < Register::Scalar(slot::VCC) && read.contains(it)) => {}
            _ => unread.extend(writes.first().copied().into_iter().flat_map(registers)),
        }
    }
    unread.retain(|&register| register < Register::Scalar(slot::VCC));
    unread
}

/// Saved by the callee under both the C and the `amdgpu_gfx` convention (AMDGPUCallingConv.td),
/// with the stack and frame pointers.
fn callee_saved() -> BTreeSet<Register> {
    let vgprs = (40..=255).filter(|vgpr| vgpr / 8 % 2 == 1).map(Register::Vector);
    let sgprs = [32..34, 64..72, 80..88, 96..102].into_iter().flatten().map(Register::Scalar);
    vgprs.chain(sgprs).collect()
}

impl ReturnRegisters {
    pub(super) fn of(listings: [&Prepared; 2]) -> Self {
        let is_function = listings.iter().all(|it| it.abi.stage == Some(Stage::Function));
        let [mut first, mut second] = listings.map(unread);
        if is_function {
            for unread in [&mut first, &mut second] {
                unread.retain(|&register| register < Register::Vector(RESULT_VGPRS));
            }
        }
        let mut results = &first & &second;
        let has_effect = |at: &Located| {
            let name = at.instruction.opcode.operation;
            let is_spill = name.starts_with("scratch_");
            !is_spill
                && ["store", "atomic", "ds_", "exp", "swappc"]
                    .iter()
                    .any(|it| name.contains(it) && !name.starts_with("v_"))
        };
        let writes = |listing: &Prepared| {
            let (code, target) =
                (listing.workload.program.instructions(), listing.workload.program.target());
            Vec::from_iter(code.iter().flat_map(|at| at.instruction.writes(target)))
        };
        let written: BTreeSet<_> =
            listings.into_iter().flat_map(writes).flat_map(registers).collect();
        // Code with no other effect returns a value.
        if is_function && !listings.iter().any(|it| own_code(it).iter().any(has_effect)) {
            results.extend(written.get(&Register::Vector(0)));
        }
        let mut possible_results = &first | &second;
        // Results fill the VGPRs from v0 up, although a member of a structure may be undefined.
        if let Some(&Register::Vector(last)) = results.range(..Register::Scalar(0)).next_back() {
            possible_results.extend((0..last).map(Register::Vector));
        }
        let preserved = if is_function { &callee_saved() & &written } else { BTreeSet::new() };
        Self { possible_results: &possible_results - &results, results, preserved, is_function }
    }
}
