//! The table of hazards. `docs/sanitizer.md` lists the sources' rows that are left out.

use quadwave_isa::Hazard::{self, *};

use super::instr::HazardInstr;
use super::paths::Paths;
use super::rule::{Check, HazardRule};
use super::{sgprs, valu, wait_states};

const fn rule(
    name: &'static str,
    hazard: Hazard,
    search: fn(&HazardInstr, &Paths) -> Option<usize>,
    source: &'static str,
    remedy: &'static str,
) -> HazardRule {
    let check = Check::OnPaths(search);
    HazardRule { name, source, hazard, only_wave64: false, remedy, check }
}

const fn in_wave64(rule: HazardRule) -> HazardRule {
    HazardRule { only_wave64: true, ..rule }
}

#[rustfmt::skip]
pub(super) const RULES: &[HazardRule] = &[
    rule("setreg-then-getreg", ManualWaitStates, wait_states::setreg_then_getreg,
        "Vega ISA guide 4.5", "2 wait states between them"),
    rule("vskip-then-vector", ManualWaitStates, wait_states::vskip_then_vector,
        "Vega ISA guide 4.5", "2 wait states between them"),
    rule("valu-then-zero-flag", ManualWaitStates, wait_states::valu_then_zero_flag,
        "Vega ISA guide 4.5", "5 wait states between them"),
    rule("valu-sgpr-then-lane-select", ManualWaitStates, wait_states::valu_sgpr_then_lane_select,
        "Vega ISA guide 4.5", "4 wait states between them"),
    rule("valu-vcc-then-div-fmas", ManualWaitStates, wait_states::valu_vcc_then_div_fmas,
        "Vega ISA guide 4.5", "4 wait states between them"),
    rule("wide-store-then-valu", ManualWaitStates, wait_states::wide_store_then_valu,
        "Vega ISA guide 4.5", "1 wait state between them"),
    rule("valu-sgpr-then-vmem", ManualWaitStates, wait_states::valu_sgpr_then_vmem,
        "Vega ISA guide 4.5", "5 wait states between them"),
    rule("valu-then-dpp", ManualWaitStates, wait_states::valu_then_dpp,
        "Vega ISA guide 4.5", "2 wait states between them"),
    rule("valu-exec-then-dpp", ManualWaitStates, wait_states::valu_exec_then_dpp,
        "Vega ISA guide 4.5", "5 wait states between them"),
    rule("m0-then-message", ManualWaitStates, wait_states::m0_then_message,
        "Vega ISA guide 4.5", "1 wait state between them"),
    rule("m0-then-interpolation", ManualWaitStates, wait_states::m0_then_interpolation,
        "Vega ISA guide 4.5", "1 wait state between them"),
    rule("m0-then-lds", ManualWaitStates, wait_states::m0_then_lds,
        "Vega ISA guide 4.5", "1 wait state between them"),
    rule("m0-then-movrel", ManualWaitStates, wait_states::m0_then_movrel,
        "Vega ISA guide 4.5", "1 wait state between them"),
    rule("float-atomic-then-denorm-mode", FpAtomicToDenormMode, wait_states::float_atomic_then_denorm_mode,
        "LLVM's checkFPAtomicToDenormModeHazard", "3 wait states between them"),
    rule("transcendental-use", ValuTransUse, valu::transcendental_use,
        "VALUTransUseHazard in LLVM and ACO",
        "`s_waitcnt_depctr depctr_va_vdst(0)` between them"),
    in_wave64(rule("partial-forwarding", ValuPartialForwarding, valu::partial_forwarding,
        "VALUPartialForwardingHazard in LLVM and ACO",
        "`s_waitcnt_depctr depctr_va_vdst(0)` before the read")),
    in_wave64(rule("mask-write", ValuMaskWrite, sgprs::salu_write_then_read,
        "VALUMaskWriteHazard in LLVM and ACO",
        "`s_waitcnt_depctr depctr_sa_sdst(0)` after the scalar write")),
    in_wave64(rule("valu-mask-write", ValuMaskWrite, sgprs::valu_write_then_read,
        "VALUMaskWriteHazard in LLVM 22 and Mesa 25's ACO",
        "`s_waitcnt_depctr` with `depctr_va_vcc(0)` or `depctr_va_sdst(0)` after the write")),
    rule("vopd-interlock", VopdInterlock, valu::vopd_interlock,
        "llvm-project pull request 220348",
        "sources of different parity in the pair's halves, or two single instructions"),
    rule("cmpx-then-permlane", CmpxPermlane, valu::cmpx_then_permlane,
        "RDNA3 and RDNA4 ISA guides 7.2.8", "a VALU instruction between them"),
    rule("wmma-then-wmma", WmmaOperand, valu::wmma_then_wmma,
        "RDNA3 ISA guide 7.9, RDNA4 ISA guide 7.12.1", "a VALU instruction between them"),
    rule("parameter-load-overwrite", LdsDirectOverwrite, valu::parameter_load_overwrite,
        "RDNA3 and RDNA4 ISA guides 12.2.1.2", "a `wait_vdst` that covers the VALU instruction"),
    rule("vmem-then-parameter-load", LdsDirectOverwrite, valu::vmem_then_parameter_load,
        "RDNA3 and RDNA4 ISA guides 12.2.1.2",
        "a VALU instruction or a wait for `vm_vsrc` between them"),
    rule("dealloc-without-nop", DeallocVgprsNeedsNop, wait_states::dealloc_without_nop,
        "LLVM's SIInsertWaitcnts and ACO's insert_NOPs", "an `s_nop` before the message"),
    rule("sgpr-after-valu-read", ValuReadSgpr, sgprs::any_write_then_read,
        "RDNA4 ISA guide 5.7", "`s_wait_alu` for the write"),
    rule("setprio-then-getreg", SetprioGetreg, wait_states::setprio_then_getreg,
        "RDNA4 ISA guide 5.7.2", "1 wait state between them"),
    LOAD_INTO_OTHER_LANES,
    D16_OTHER_HALF,
];

pub(crate) const LOAD_INTO_OTHER_LANES: HazardRule = HazardRule {
    name: "load-into-other-lanes",
    source: "ACO's README-ISA.md",
    hazard: LoadIntoOtherLanes,
    only_wave64: false,
    remedy: "a wait for the load, even in the lanes that it does not write",
    check: Check::WithWaits,
};

pub(crate) const D16_OTHER_HALF: HazardRule = HazardRule {
    name: "d16-other-half",
    source: "LLVM's FeatureD16Writes32BitVgpr",
    hazard: D16Writes32BitVgpr,
    only_wave64: false,
    remedy: "a wait for the load, even in the half that it does not write",
    check: Check::WithWaits,
};
