//! Names the instruction behind a failure.

use quadwave_isa::slot;
use quadwave_memory::ADDRESS_MASK;
use quadwave_pipeline::{Selection, Watch};
use quadwave_report::Error;
use quadwave_tools::Workload;
use quadwave_wave::Space;

use super::origins::{Origin, Tracker, Wanted, Word};
use crate::compare::comparison::ResultLocation;
use crate::input::memory;
use crate::quote::quote;
use crate::trial::result::Failure;

/// A sentence on the instruction behind a failure of `workload`, if one can be named.
pub(super) fn name(workload: &Workload, failure: &Failure) -> Result<Option<String>, Error> {
    let finding = failure.findings.iter().find(|finding| finding.is_error());
    if let Some(cause) = failure.stop.as_ref().or(finding) {
        let at = cause.location().map(quote);
        return Ok(at.map(|at| format!("The fault shows at {at}: {}.", cause.message())));
    }
    let mut places = failure.differences.iter().map(|difference| &difference.location);
    let Some(wanted) = places.find_map(|place| wanted(workload, place)) else { return Ok(None) };
    let mut found = Origin::default();
    let watch = Watch::new(Selection::All, || Tracker::new(wanted), |origin| found = origin);
    workload.execute(Some(watch))?;
    let at = |index| quote(&workload.locate(index));
    let copies = Vec::from_iter(found.copies.into_iter().map(at)).join(", then ");
    let mut text = match (found.writer.map(at), &copies[..]) {
        (None, "") => "No instruction writes the wrong word.".to_owned(),
        (None, _) => format!("The wave began with the wrong value. It passes through {copies}."),
        (Some(writer), "") => format!("The wrong value comes from {writer}."),
        (Some(writer), _) => format!("The wrong value comes from {writer}, through {copies}."),
    };
    text.extend(found.skipped_by.map(|index| format!(" Its lane was off at {}.", at(index))));
    Ok(Some(text))
}

fn wanted(workload: &Workload, place: &ResultLocation) -> Option<Wanted> {
    let global = |start: u64, offset: u32| {
        Wanted::Stored(Space::Global, (start & ADDRESS_MASK) + u64::from(offset))
    };
    Some(match *place {
        ResultLocation::Vgpr { register, lane } => Wanted::Final(Word::Vgpr(register, lane)),
        ResultLocation::Sgpr(sgpr) => Wanted::Final(Word::Sgpr(sgpr)),
        ResultLocation::Survival(lane) => Wanted::Final(Word::Sgpr(slot::EXEC + lane as u8 / 32)),
        ResultLocation::Stack { offset, lane } => Wanted::Final(Word::Scratch(offset.into(), lane)),
        ResultLocation::Export { target, word, lane } => Wanted::Export(target, word, lane),
        ResultLocation::Lds(offset) => Wanted::Stored(Space::Lds, offset.into()),
        ResultLocation::Memory { ref resource, offset } => {
            let mut buffers = workload.names.buffers.iter();
            global(buffers.find(|(name, _)| name[..] == resource[..])?.1, offset)
        }
        ResultLocation::Variable { ref name, offset } => {
            let shader = &workload.names.shader;
            global(memory::code_address(shader.target), shader.labels.get(name)? + offset)
        }
        ResultLocation::Result { .. } | ResultLocation::Passed { .. } => return None,
    })
}

#[cfg(test)]
mod tests {
    use quadwave_scenario::Options;

    use crate::{VerifyOptions, verify};

    /// Asserts that the sentence on `code`, whose lines are separated by semicolons, has these parts.
    #[track_caller]
    fn names(ir: &str, code: &str, parts: &[&str]) {
        let folder = tempfile::tempdir().unwrap();
        let [source, listing] = ["a.ll", "a.s"].map(|name| folder.path().join(name));
        std::fs::write(&source, ir).unwrap();
        std::fs::write(&listing, format!("f:\n{}", code.replace("; ", "\n"))).unwrap();
        let how = VerifyOptions { asm: Some(listing), ..VerifyOptions::default() };
        let verified = verify(source, &Options::default(), &how).unwrap().functions.remove(0);
        let said = verified.culprit.unwrap_or_default();
        assert!(parts.iter().all(|part| said.contains(part)), "{said}\n{}", verified.report);
    }

    #[test]
    fn a_functions_result_is_followed_through_spills() {
        let ir = "define i32 @f(i32 inreg %a) {\n%r = add i32 %a, 3\nret i32 %r\n}";
        let code = "s_sub_i32 s0, s0, 3; v_writelane_b32 v1, s0, 2; v_readlane_b32 s1, v1, 2; \
                    v_dual_mov_b32 v2, s1 :: v_dual_mov_b32 v3, 0; scratch_store_b32 off, v2, s32; \
                    scratch_load_b32 v0, off, s32; s_waitcnt 0; s_setpc_b64 s[30:31]";
        names(ir, code, &["from `s_sub_i32 s0, s0, 3`", "then `scratch_load_b32"]);
        names(ir, "s_setpc_b64 s[30:31]", &["No instruction writes"]);
        let narrows = "s_add_i32 s0, s0, 3; v_mov_b32 v0, s0; s_and_b32 exec_lo, exec_lo, 1; \
                       s_setpc_b64 s[30:31]";
        names(ir, narrows, &["from `s_and_b32 exec_lo"]);
    }

    #[test]
    fn a_kernels_store_is_followed_to_its_data() {
        let ir = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {
            store <2 x i32> <i32 1, i32 2>, ptr addrspace(1) %p
            ret void
        }";
        let code = "s_load_b64 s[0:1], s[0:1], 0; v_mov_b32 v0, 0; v_mov_b32 v1, 1; v_mov_b32 v2, 5; \
                    s_waitcnt 0; global_store_b64 v0, v[1:2], s[0:1]; s_endpgm; .rodata; \
                    .amdhsa_kernel f; .amdhsa_user_sgpr_kernarg_segment_ptr 1; \
                    .amdhsa_kernarg_size 8; .end_amdhsa_kernel";
        names(ir, code, &["from `v_mov_b32 v2, 5`", "through `global_store_b64"]);
    }

    #[test]
    fn a_shaders_export_names_the_write_that_its_lane_missed() {
        let ir = "define amdgpu_ps void @f() {
            call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float 2.0, float poison, float poison, float poison, i1 true, i1 true)
            ret void
        }";
        let code = "v_mov_b32 v0, 1.0; s_and_saveexec_b32 s0, 0; v_mov_b32 v0, 2.0; \
                    s_mov_b32 exec_lo, s0; exp mrt0 v0, off, off, off done; s_endpgm";
        names(ir, code, &["from `v_mov_b32 v0, 1.0`", "off at `v_mov_b32 v0, 2.0`"]);
    }
}
