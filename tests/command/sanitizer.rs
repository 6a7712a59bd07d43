//! Waits, races and the sanitizer's limits.

use quadwave::{Report, Scenario, Verdict};

/// Checks code whose lines are separated by `;`, on `groups` workgroups of `items` work-items.
/// `s[0:1]` and `s[4:7]` lead to one buffer, and `v1` is four times the work-item's number.
fn check(target: &str, launch: [u32; 2], code: &str) -> Report {
    check_with(&format!("target: {target:?}"), launch, code)
}

/// As [`check`], with these fields of the scenario's `shader`.
fn check_with(fields: &str, [groups, items]: [u32; 2], code: &str) -> Report {
    let code = code.replace("; ", "\n");
    let scenario = format!(
        r#"(
    shader: ({fields}, stage: Compute, lds_size: 1024, scratch_size: 16,
        code: "v_lshlrev_b32 v1, 2, v0\nv_mov_b32 v2, 0\nv_mov_b32 v3, 0\n{code}\ns_endpgm"),
    resources: {{"data": Buffer(size: 4096)}},
    sgprs: {{0: Address("data"), 2: Words([0, 0]), 4: Descriptor("data")}},
    launch: Dispatch(groups: ({groups}, 1, 1), group_size: ({items}, 1, 1)),
)"#
    );
    let folder = crate::Folder::with(&[("a.ron", scenario)]);
    Scenario::open(folder.path("a.ron"), &Default::default())
        .and_then(|scenario| scenario.check())
        .unwrap_or_else(|error| panic!("{error}"))
}

/// The kinds of the findings and of the notes.
fn kinds(report: &Report) -> Vec<&str> {
    assert!(report.failures().is_empty() && report.unknowns().is_empty(), "{report}");
    report.findings().iter().chain(report.caveats()).map(|diagnostic| diagnostic.kind()).collect()
}

#[track_caller]
fn assert_kinds(target: &str, launch: [u32; 2], code: &str, expected: &[&str]) {
    let report = check(target, launch, code);
    assert_eq!(kinds(&report), expected, "{code}\n{report}");
}

const ONE_WAVE: [u32; 2] = [1, 32];
const TWO_WAVES: [u32; 2] = [1, 64];
const TWO_GROUPS: [u32; 2] = [2, 32];

#[test]
fn a_wild_store_of_an_unset_register_is_a_memory_fault() {
    let report = check("gfx1100", ONE_WAVE, "s_mov_b32 s8, -4; scratch_store_b32 off, v9, s8");
    assert_eq!(report.failures()[0].kind(), "memory-fault");
}

#[test]
fn scratch_keeps_what_is_unset_until_it_is_overwritten() {
    let code = |between| {
        format!(
            "scratch_store_b32 v2, v9, off; {between}; scratch_load_b32 v4, v2, off; \
             s_waitcnt vmcnt(0); global_store_b32 v1, v4, s[0:1]"
        )
    };
    assert_kinds("gfx1100", ONE_WAVE, &code("s_nop 0"), &["undefined-value"]);
    assert_kinds("gfx1100", ONE_WAVE, &code("scratch_store_b32 v2, v0, off"), &[]);
}

#[test]
fn loads_never_race_with_loads() {
    let code = "global_load_b32 v4, v2, s[0:1]; global_load_b32 v5, v2, s[0:1] glc; \
                global_load_b32 v6, v2, s[0:1] slc; s_load_b32 s8, s[0:1]; \
                s_load_b32 s9, s[0:1] glc; s_mov_b32 exec_lo, 0; global_store_b32 v1, v0, s[0:1]";
    assert_kinds("gfx1100", TWO_WAVES, code, &[]);
    assert_kinds("gfx1100", TWO_GROUPS, code, &[]);
}

#[test]
fn a_store_races_with_any_load() {
    for policy in ["", "glc", "slc"] {
        let code =
            format!("global_load_b32 v4, v2, s[0:1] {policy}; global_store_b32 v1, v0, s[0:1]");
        assert_kinds("gfx1100", TWO_WAVES, &code, &["race"]);
    }
    assert_kinds("gfx1100", TWO_GROUPS, "global_store_b32 v1, v0, s[0:1]", &["race"]);
}

#[test]
fn later_reads_do_not_hide_a_race() {
    // Only wave 1 reads early. Wave 0 then stores, and both read after each of many barriers.
    let code = format!(
        "v_cmpx_le_u32 32, v0; global_load_b64 v[4:5], v2, s[0:1]; s_not_b32 exec_lo, exec_lo; \
         global_store_b32 v2, v0, s[0:1] offset:4; s_mov_b32 exec_lo, -1; s_waitcnt vmcnt(0){}",
        "; s_barrier; global_load_b64 v[4:5], v2, s[0:1]".repeat(10)
    );
    assert_kinds("gfx1100", TWO_WAVES, &code, &["race"]);
}

#[test]
fn a_split_barrier_orders_from_its_signal_to_its_wait() {
    let [store, load] = ["ds_store_b32 v1, v0; s_wait_dscnt 0", "ds_load_b32 v4, v5"];
    let [signal, wait] = ["s_barrier_signal -1", "s_barrier_wait -1"];
    for (order, expected) in [
        ([store, signal, wait, load], &[][..]),
        ([signal, store, wait, load], &["race"]),
        ([store, signal, load, wait], &["race"]),
    ] {
        let code = format!("v_xor_b32 v5, 128, v1; {}", order.join("; "));
        assert_kinds("gfx1200", TWO_WAVES, &code, expected);
    }
}

#[test]
fn dropped_stores_to_lds_do_not_race() {
    assert_kinds("gfx1100", TWO_WAVES, "ds_store_b32 v2, v0 offset:1020", &["race"]);
    assert_kinds("gfx1100", TWO_WAVES, "ds_store_b32 v2, v0 offset:8192", &[]);
}

#[test]
fn an_order_by_atomics_is_said_to_be_assumed() {
    let code = |barrier| {
        format!(
            "global_atomic_add_u32 v4, v2, v0, s[0:1] glc; {barrier}; ds_store_b32 v2, v0; \
             global_atomic_add_u32 v2, v0, s[0:1]"
        )
    };
    assert_kinds("gfx1100", TWO_WAVES, &code("s_nop 0"), &["race-order"]);
    // What a wave saw before a barrier cannot order the stores after it.
    assert_kinds("gfx1100", TWO_WAVES, &code("s_barrier"), &["race"]);
}

#[test]
fn the_first_load_of_a_compare_and_swap_loop_is_no_race() {
    let code = "global_load_b32 v5, v2, s[0:1]; s_waitcnt vmcnt(0); v_add_f32 v4, 1.0, v5; \
                global_atomic_cmpswap_b32 v4, v2, v[4:5], s[0:1] glc";
    assert_kinds("gfx1100", TWO_WAVES, code, &["race-order"]);
}

#[test]
fn a_d16_load_holds_its_own_half() {
    let [low, high] = ["global_load_d16_b16 v3, v2, s[0:1]", "ds_load_u16_d16_hi v3, v2"];
    for (first, second, is_missing) in [
        (low, "v_mul_f16 v4.l, 2.0, v3.l", true),
        (low, "v_pk_add_f16 v4, v3, v3", true),
        (low, "v_mov_b16 v3.l, 0", true),
        (low, "global_store_b16 v1, v3, s[0:1] offset:8", true),
        (low, "global_store_d16_hi_b16 v1, v3, s[0:1] offset:8", false),
        (low, high, false),
        (low, "global_load_d16_hi_b16 v3, v2, s[0:1]", false),
        (high, "v_cvt_f32_f16 v4, v3.h", true),
        (high, "ds_store_b16_d16_hi v1, v3", true),
        (high, "global_load_u16 v3, v2, s[0:1]", true),
    ] {
        for target in ["gfx1100", "gfx1200"] {
            let code = format!("ds_store_b32 v1, v0; {first}; {second}");
            assert_kinds(target, ONE_WAVE, &code, &["missing-wait"][..is_missing.into()]);
        }
    }
    let load = "global_load_short_d16 v3, v2, s[0:1]";
    assert_kinds("gfx900", ONE_WAVE, &format!("{load}; v_mul_f16 v4, 2.0, v3"), &["missing-wait"]);
}

#[test]
fn unusual_destinations_need_their_waits() {
    for (target, producer, wait, consumer) in [
        (
            "gfx900",
            "s_mov_b32 m0, 0; s_nop 0; global_load_dword v1, s[0:1] lds",
            "s_waitcnt vmcnt(0)",
            "ds_read_b32 v4, v1",
        ),
        (
            "gfx1100",
            "global_load_b32 v5, v2, s[0:1]; s_mov_b32 m0, 2",
            "s_waitcnt vmcnt(0)",
            "v_movrels_b32 v6, v3",
        ),
        ("gfx1200", "s_barrier_signal_isfirst -1", "s_barrier_wait -1", "s_cselect_b32 s8, 1, 0"),
        (
            "gfx1100",
            "global_load_b32 v5, v2, s[0:1]; s_waitcnt_vmcnt s5, 0",
            "s_waitcnt_vmcnt s2, 0",
            "v_mov_b32 v6, v5",
        ),
    ] {
        let producer = format!("s_mov_b32 s5, 1; {producer}");
        assert_kinds(target, ONE_WAVE, &format!("{producer}; {consumer}"), &["missing-wait"]);
        assert_kinds(target, ONE_WAVE, &format!("{producer}; {wait}; {consumer}"), &[]);
    }
}

#[test]
fn an_image_on_gfx900_reads_the_vgprs_after_its_first_coordinate() {
    let scenario = |wait| {
        format!(
            r#"(
    shader: (target: "gfx900", stage: Compute, code: "global_load_dword v1, v0, s[8:9]\n{wait}\nimage_load v2, v0, s[0:7] dmask:1 unorm\ns_endpgm"),
    resources: {{"data": Buffer(size: 4), "image": Image(size: (4, 4))}},
    sgprs: {{0: Descriptor("image"), 8: Address("data")}},
    launch: Wave(exec: 1, vgprs: {{0: Words([0])}}),
)"#
        )
    };
    let folder =
        crate::Folder::with(&[("bad.ron", scenario("")), ("good.ron", scenario("s_waitcnt 0"))]);
    crate::assert_mentions(&folder.run("check bad.ron", 1).stdout, &["v1 is read before a wait"]);
    folder.run("check good.ron", 0);
}

#[test]
fn only_a_count_of_zero_covers_a_flat_load_on_gfx900() {
    let code = "v_mov_b32 v4, s0; v_mov_b32 v5, s1; flat_load_dword v6, v[4:5]; \
                flat_load_dword v7, v[4:5]; s_waitcnt vmcnt(1) lgkmcnt(1); v_mov_b32 v8, v6";
    assert_kinds("gfx900", ONE_WAVE, code, &["missing-wait"]);
    assert_kinds("gfx1030", ONE_WAVE, code, &[]);
}

#[test]
fn no_number_of_later_loads_makes_one_forgotten() {
    let later = "s_load_b32 s9, s[0:1]; ".repeat(300);
    let code = format!("global_load_b32 v4, v2, s[0:1]; {later}v_mov_b32 v5, v4");
    let report = check("gfx1100", ONE_WAVE, &code);
    let is_of_v4 = |finding: &quadwave::Diagnostic| finding.message().contains("v4 is read");
    assert!(report.findings().iter().any(is_of_v4), "{report}");
}

#[test]
fn findings_past_the_limit_are_said_to_be_left_out() {
    let code = "global_load_b32 v4, v2, s[0:1]; v_mov_b32 v5, v4; s_waitcnt vmcnt(0); ";
    let report = check("gfx1030", ONE_WAVE, &code.replace("_b32 v4", "_dword v4").repeat(1001));
    assert_eq!((report.verdict(), report.findings().len()), (Verdict::Fail, 1000));
    assert_eq!(report.caveats()[0].kind(), "finding-limit");
}

#[test]
fn all_ones_moved_to_exec_may_end_a_branch() {
    let code = |rejoin| {
        format!(
            "v_cmpx_gt_u32 4, v0; v_mov_b32 v2, 1; {rejoin}; v_readlane_b32 s8, v2, 31; \
             v_mov_b32 v4, s8; global_store_b32 v1, v4, s[0:1]"
        )
    };
    assert_kinds("gfx1100", ONE_WAVE, &code("s_mov_b32 exec_lo, -1"), &[]);
    assert_kinds("gfx1100", ONE_WAVE, &code("s_or_saveexec_b32 s9, -1"), &["inactive-lane-read"]);
}

#[test]
fn the_spare_word_of_an_unaligned_load_does_not_race() {
    let code = |combine| {
        format!(
            "global_load_b64 v[4:5], v1, s[0:1]; s_waitcnt vmcnt(0); {combine}; \
             global_store_b32 v1, v4, s[0:1]"
        )
    };
    assert_kinds("gfx1100", TWO_WAVES, &code("v_alignbyte_b32 v4, v5, v4, v1"), &[]);
    assert_kinds("gfx1100", TWO_WAVES, &code("v_add_nc_u32 v4, v5, v4"), &["race"]);
}

#[test]
fn a_dot_product_with_zero_uses_nothing_of_its_other_factor() {
    let code = |factor| {
        format!(
            "v_mov_b32 v4, {factor}; v_dot4_u32_u8 v4, v9, v4, 0; global_store_b32 v1, v4, s[0:1]"
        )
    };
    assert_kinds("gfx1100", ONE_WAVE, &code("0"), &[]);
    assert_kinds("gfx1100", ONE_WAVE, &code("v0"), &["undefined-value"]);
}

#[test]
fn whole_quads_of_a_saved_mask_end_a_branch() {
    let code = |mask| {
        format!(
            "s_mov_b32 s9, exec_lo; v_cmpx_gt_u32 1, v0; v_mov_b32 v2, 1; s_wqm_b32 exec_lo, {mask}; \
             v_mov_b32 v4, v2 quad_perm:[1,1,1,1]; global_store_b32 v1, v4, s[0:1]"
        )
    };
    assert_kinds("gfx1100", ONE_WAVE, &code("s9"), &[]);
    assert_kinds("gfx1100", ONE_WAVE, &code("exec_lo"), &["inactive-lane-read"]);
}

#[test]
fn unset_lds_is_one_finding_and_a_byte_may_be_inserted_into_it() {
    let code = |combine| {
        format!(
            "ds_load_b32 v4, v1; s_waitcnt lgkmcnt(0); {combine}; global_store_b8 v1, v4, s[0:1]; \
             global_store_b8 v1, v4, s[0:1] offset:1"
        )
    };
    assert_kinds("gfx1100", ONE_WAVE, &code("v_perm_b32 v4, v4, v0, 0x7060500"), &[]);
    assert_kinds(
        "gfx1100",
        ONE_WAVE,
        &code("v_perm_b32 v4, v4, v4, 0x7060500"),
        &["undefined-value"],
    );
}

#[test]
fn an_unset_row_or_column_of_a_matrix_spoils_only_its_own() {
    for (target, product, row_3) in [
        ("gfx1100", "v_wmma_i32_16x16x16_iu4 v[16:23], v[8:9], v[10:11], 0", (17, 0xffff_0000_u32)),
        ("gfx1200", "v_wmma_i32_16x16x16_iu8 v[16:23], v[8:9], v[10:11], 0", (19, 0xffff)),
    ] {
        let assert_stored = |unset: u8, (vgpr, lanes): (u8, u32), expected: &[&str]| {
            let set = |vgpr| format!("v_mov_b32 v{vgpr}, 1; ");
            let code = format!(
                "{}s_mov_b32 exec_lo, 0xfff7fff7; {}s_mov_b32 exec_lo, -1; {product}; \
                 s_mov_b32 exec_lo, {lanes:#x}; global_store_b32 v1, v{vgpr}, s[0:1]",
                String::from_iter((8..12).filter(|&vgpr| vgpr != unset).map(set)),
                set(unset),
            );
            assert_kinds(target, ONE_WAVE, &code, expected);
        };
        assert_stored(8, (16, u32::MAX), &[]);
        assert_stored(8, (row_3.0, !row_3.1), &[]);
        assert_stored(8, (row_3.0, row_3.1 & 0x1_0001), &["undefined-value"]);
        assert_stored(10, (16, 0xfff7_fff7), &[]);
        assert_stored(10, (16, 0x8_0000), &["undefined-value"]);
    }
}

#[test]
fn a_transposing_load_holds_half_as_many_registers_in_wave64() {
    let cases: [(_, _, &[&str]); 3] =
        [(32, 6, &["missing-wait"]), (64, 5, &["missing-wait"]), (64, 6, &[])];
    for (lanes, vgpr, expected) in cases {
        let code = format!("global_load_tr_b128 v[4:7], v1, s[0:1]; v_mov_b32 v{vgpr}, 0");
        let fields = format!(r#"target: "gfx1200", wave_size: {lanes}"#);
        assert_eq!(kinds(&check_with(&fields, [1, lanes], &code)), expected);
    }
}
