//! Fences, atomics and hazards. The right code has the sequences of LLVM's AMDGPUUsage.

use quadwave::{Options, Verdict, VerifyOptions};

use crate::{breaks, judge, write};

/// A function with `body`, in which `%p` (v[0:1]) points to a flag and `%data` 256 bytes past it.
fn function(body: &str, features: &str) -> String {
    format!(
        r#"define i32 @f(ptr addrspace(1) %p) "target-features"="{features}" {{
            %data = getelementptr i8, ptr addrspace(1) %p, i32 256
            {body}
        }}"#
    )
}

fn acquire(scope: &str, features: &str) -> String {
    let body = format!(
        r#"%flag = load atomic i32, ptr addrspace(1) %p syncscope("{scope}") acquire, align 4
        %value = load i32, ptr addrspace(1) %data
        ret i32 %value"#
    );
    function(&body, features)
}

/// Loads the flag with `policy`, runs `between`, and returns the data.
fn consumer(chip: &str, policy: &str, between: &str) -> String {
    let load =
        if matches!(chip, "gfx900" | "gfx1030") { "global_load_dword" } else { "global_load_b32" };
    format!(
        "{load} v2, v[0:1], off {policy}; {between}; {load} v0, v[0:1], off offset:256; \
         s_waitcnt 0; s_setpc_b64 s[30:31]"
    )
}

#[test]
fn an_acquire_needs_its_policy_its_wait_and_each_invalidation() {
    let both = "s_waitcnt vmcnt(0); buffer_gl1_inv; buffer_gl0_inv";
    let scoped = |scope| format!("s_wait_loadcnt 0; global_inv scope:{scope}");
    for (chip, scope, policy, between) in [
        ("gfx900", "agent", "glc", "s_waitcnt vmcnt(0); buffer_wbinvl1_vol"),
        ("gfx1030", "agent", "glc dlc", both),
        ("gfx1030", "workgroup", "glc", "s_waitcnt vmcnt(0); buffer_gl0_inv"),
        ("gfx1100", "agent", "glc", both),
        ("gfx1200", "workgroup", "scope:SCOPE_SE", &scoped("SCOPE_SE")),
        ("gfx1200", "agent", "scope:SCOPE_DEV", &scoped("SCOPE_DEV")),
    ] {
        let (ir, code) = (acquire(scope, ""), consumer(chip, policy, between));
        for part in between.split("; ").chain(policy.split(' ').next_back()) {
            breaks(chip, &ir, &code, (part, ""), "memory-model");
        }
    }
    let (ir, code) = (acquire("agent", ""), consumer("gfx1100", "glc", both));
    let swapped = ("gl1_inv; buffer_gl0", "gl0_inv; buffer_gl1");
    breaks("gfx1100", &ir, &code, swapped, "memory-model");
    let code = consumer("gfx1200", "scope:SCOPE_DEV", &scoped("SCOPE_DEV"));
    breaks("gfx1200", &ir, &code, ("inv scope:SCOPE_DEV", "inv scope:SCOPE_SE"), "memory-model");
}

#[test]
fn a_workgroup_on_one_compute_unit_needs_no_invalidation() {
    for (chip, features, verdict) in [
        ("gfx900", "", Verdict::Pass),
        ("gfx1100", "+cumode", Verdict::Pass),
        ("gfx1100", "", Verdict::Fail),
    ] {
        let report =
            judge(chip, &acquire("workgroup", features), &consumer(chip, "", "s_nop 0")).report;
        assert_eq!(report.verdict(), verdict, "{report}");
    }
}

#[test]
fn a_release_completes_earlier_stores() {
    let flag = "store atomic i32 1, ptr addrspace(1) %p";
    let by_store = format!("{flag} release, align 4");
    let by_fence = format!("fence release\n{flag} monotonic, align 4");
    for release in [by_store, by_fence] {
        let ir =
            function(&format!("store i32 1, ptr addrspace(1) %data\n{release}\nret i32 0"), "");
        let code = |between: &str, policy: &str| {
            format!(
                "v_mov_b32 v2, 1; global_store_b32 v[0:1], v2, off offset:256; {between}; \
                 global_store_b32 v[0:1], v2, off{policy}; v_mov_b32 v0, 0; s_setpc_b64 s[30:31]"
            )
        };
        let wait = "s_waitcnt_vscnt null, 0";
        breaks("gfx1100", &ir, &code(wait, ""), (wait, "s_waitcnt vmcnt(0)"), "memory-model");
        let code = code("global_wb scope:SCOPE_SYS; s_wait_storecnt 0", " scope:SCOPE_SYS");
        for edit in [
            ("global_wb scope:SCOPE_SYS", ""),
            ("s_wait_storecnt 0", ""),
            ("off scope:SCOPE_SYS", "off"),
        ] {
            breaks("gfx1200", &ir, &code, edit, "memory-model");
        }
    }
}

#[test]
fn a_fence_before_a_barrier_waits_only_for_its_address_spaces() {
    let ir = |tag: &str| {
        let body = format!(
            r#"store i32 1, ptr addrspace(1) %data
            fence syncscope("workgroup") release{tag}
            call void @llvm.amdgcn.s.barrier()
            ret i32 0"#
        );
        function(&body, "") + "\n!0 = !{!\"amdgpu-synchronize-as\", !\"local\"}"
    };
    let wait = "s_waitcnt_vscnt null, 0";
    let code = format!(
        "v_mov_b32 v2, 1; global_store_b32 v[0:1], v2, off offset:256; {wait}; s_barrier; \
         v_mov_b32 v0, 0; s_setpc_b64 s[30:31]"
    );
    breaks("gfx1100", &ir(""), &code, (wait, ""), "memory-model");
    breaks(
        "gfx1100",
        &ir(", !mmra !0"),
        &code.replace(wait, ""),
        ("s_barrier", ""),
        "memory-model",
    );
}

#[test]
fn a_volatile_load_passes_the_caches_and_is_never_dropped() {
    let ir = function("%unused = load volatile i32, ptr addrspace(1) %p\nret i32 0", "");
    let load = "global_load_b32 v2, v[0:1], off glc dlc";
    let code = format!("{load}; s_waitcnt vmcnt(0); v_mov_b32 v0, 0; s_setpc_b64 s[30:31]");
    breaks("gfx1100", &ir, &code, ("glc dlc", ""), "memory-model");
    breaks("gfx1100", &ir, &code, (load, ""), "memory-model");
    let ir = function("store volatile i32 0, ptr addrspace(1) %p\nret i32 0", "");
    let wait = "s_waitcnt_vscnt null, 0";
    let code = format!(
        "v_mov_b32 v2, 0; global_store_b32 v[0:1], v2, off; {wait}; v_mov_b32 v0, 0; s_setpc_b64 s[30:31]"
    );
    breaks("gfx1100", &ir, &code, (wait, ""), "memory-model");
}

#[test]
fn a_hazard_warns_unless_it_is_denied_or_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let ir = "define amdgpu_cs float @f(i32 %a) {
        %b = add i32 %a, 3
        %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %b, i32 228, i32 15, i32 15, i1 true)
        %r = bitcast i32 %d to float
        ret float %r
    }";
    let code = "f:\nv_add_u32 v1, 3, v0\nv_mov_b32 v0, v1 quad_perm:[0,1,2,3] bound_ctrl:1\n\
                ; return to shader part epilog\n.Lfunc_end0:";
    let mut how = VerifyOptions::default();
    how.asm = Some(write(&folder, "a.s", code));
    for (allows, denies, verdict, findings) in [
        (false, false, Verdict::Pass, 1),
        (true, false, Verdict::Pass, 0),
        (false, true, Verdict::Fail, 1),
    ] {
        let mut options = Options::default();
        options.target = Some("gfx900".parse().unwrap());
        options.allow.extend(allows.then(|| "hazard".into()));
        options.deny.extend(denies.then(|| "hazard".into()));
        let verification = quadwave::verify(write(&folder, "a.ll", ir), &options, &how).unwrap();
        let report = &verification.functions[0].report;
        assert_eq!((report.verdict(), report.findings().len()), (verdict, findings), "{report}");
    }
}
