//! What barriers and atomics order, from the machine code alone.

use quadwave::{Scenario, Verdict};

/// The message of the race in a kernel of `groups` workgroups of two waves, if it has one. `s[0:1]`
/// points to a buffer, `v1` is four times the work-item's number, and `v2` that of its peer in the
/// other wave.
fn race(chip: &str, is_wgp_mode: bool, groups: u32, code: &str) -> Option<String> {
    let (code, mode) = (code.replace("; ", "\n"), u8::from(is_wgp_mode));
    let listing = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{chip}\"
        k:
        s_load_dwordx2 s[0:1], s[0:1], 0
        v_lshlrev_b32 v1, 2, v0
        v_xor_b32 v2, 128, v1
        v_mov_b32 v3, 0
        s_waitcnt 0
        {code}
        s_endpgm
        .rodata
        .amdhsa_kernel k
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 8
        .amdhsa_group_segment_fixed_size 256
        .amdhsa_workgroup_processor_mode {mode}
        .end_amdhsa_kernel"
    );
    let scenario = format!(
        r#"(shader: (file: "k.s"), resources: {{"data": Buffer(size: 4096)}},
        launch: Dispatch(groups: ({groups}, 1, 1), group_size: (64, 1, 1), args: [Address("data")]))"#
    );
    let folder = crate::Folder::with(&[("k.s", listing), ("k.ron", scenario)]);
    let report =
        Scenario::open(folder.path("k.ron"), &Default::default()).unwrap().check().unwrap();
    let race = report.findings().iter().find(|finding| finding.kind() == "race");
    assert_eq!(report.verdict() == Verdict::Pass, race.is_none(), "{code}\n{report}");
    race.map(|race| race.message().to_owned())
}

/// Asserts that `code` has no race on gfx1100 in WGP mode, and one that `says` so without `part`.
#[track_caller]
fn needs(groups: u32, code: &str, part: &str, says: &str) {
    assert_eq!(race("gfx1100", true, groups, code), None);
    let message = race("gfx1100", true, groups, &code.replace(part, "s_nop 0"));
    assert!(message.as_ref().is_some_and(|message| message.contains(says)), "{part}: {message:?}");
}

#[test]
fn a_barrier_orders_only_finished_accesses_to_lds() {
    let (store, load, wait) = ("ds_store_b32 v1, v0", "ds_load_b32 v4, v2", "s_waitcnt lgkmcnt(0)");
    needs(1, &format!("{store}; {wait}; s_barrier; {load}"), wait, "no wait completes");
    needs(1, &format!("{load}; {wait}; s_barrier; {store}"), wait, "no wait completes");
    // A later barrier orders what is finished by then.
    needs(1, &format!("{store}; s_barrier; {wait}; s_barrier; {load}"), wait, "no wait completes");
    let sent = format!("{store}; s_waitcnt_depctr depctr_vm_vsrc(0); s_barrier; {load}");
    assert_eq!(race("gfx1100", false, 1, &sent), None);
    assert!(race("gfx1100", true, 1, &sent).is_some());
}

#[test]
fn in_wgp_mode_global_memory_needs_a_wait_and_an_invalidation() {
    let (store, load) = ("global_store_b32 v1, v0, s[0:1]", "global_load_b32 v4, v2, s[0:1]");
    let (wait, invalidate) = ("s_waitcnt_vscnt null, 0", "buffer_gl0_inv");
    let code = format!("{store}; {wait}; s_barrier; {invalidate}; {load}");
    needs(1, &code, wait, "no wait completes");
    needs(1, &code, invalidate, "stale");
    needs(1, &format!("{store}; {wait}; s_barrier; {load} glc"), wait, "no wait completes");
    assert!(
        race("gfx1100", true, 1, &format!("{store}; {wait}; {invalidate}; s_barrier; {load}"))
            .is_some()
    );
    assert_eq!(race("gfx1100", false, 1, &format!("{store}; s_barrier; {load}")), None);
    let scoped = |scope| {
        format!(
            "{store}; s_wait_storecnt 0; s_barrier_signal -1; s_barrier_wait -1; global_inv {scope}; {load}"
        )
    };
    assert_eq!(race("gfx1200", true, 1, &scoped("scope:SCOPE_SE")), None);
    assert!(race("gfx1200", true, 1, &scoped("")).is_some());
}

#[test]
fn between_workgroups_an_atomic_needs_a_wait_and_both_invalidations() {
    // Group 0 stores and counts. Group 1 counts and loads.
    let code = "s_cmp_eq_u32 s2, 0; s_cbranch_scc0 count; global_store_b32 v1, v0, s[0:1] offset:64; \
                count:; s_waitcnt_vscnt null, 0; global_atomic_add_u32 v4, v3, v0, s[0:1] glc; \
                s_waitcnt vmcnt(0); s_cbranch_scc1 end; buffer_gl1_inv; buffer_gl0_inv; \
                global_load_b32 v4, v1, s[0:1] offset:64; end:";
    needs(2, code, "s_waitcnt_vscnt null, 0", "no wait completes");
    needs(2, code, "buffer_gl1_inv", "stale");
    needs(2, code, "buffer_gl0_inv", "stale");
}
