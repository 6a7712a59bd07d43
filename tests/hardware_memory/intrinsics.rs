//! `verify` gives buffer and image intrinsics the meaning that their instructions have.

use quadwave::VerifyOptions;

use super::*;

/// The verdict on gfx1200 code for a compute shader with these arguments and this body.
fn verdict(arguments: &str, body: &str, code: &str) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    let [source, listing] = ["a.ll", "a.s"].map(|name| folder.path().join(name));
    std::fs::write(
        &source,
        format!("define amdgpu_cs void @main({arguments}) {{\n{body}\nret void\n}}"),
    )
    .unwrap();
    std::fs::write(&listing, format!("{code}\ns_endpgm")).unwrap();
    let (mut options, mut how) = (Options::default(), VerifyOptions::default());
    options.target = Some(Gfx1200);
    how.asm = Some(listing);
    quadwave::verify(source, &options, &how).unwrap().functions[0].report.verdict()
}

/// Only the index of a structured buffer is checked, so a wild offset may fault in right code.
#[test]
fn an_offset_outside_a_structured_buffer_discards_the_input() {
    let body = "%v = call float @llvm.amdgcn.struct.ptr.buffer.load.format.f32(ptr addrspace(8) %r, i32 %i, i32 %o, i32 0, i32 0)
        call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %v, ptr addrspace(8) %out, i32 %at, i32 0, i32 0)";
    let code = "buffer_load_format_x v0, v[0:1], s[0:3], null idxen offen
        s_wait_loadcnt 0
        buffer_store_b32 v0, v2, s[4:7], null offen";
    let arguments =
        "ptr addrspace(8) inreg %r, ptr addrspace(8) inreg %out, i32 %i, i32 %o, i32 %at";
    assert_eq!(verdict(arguments, body, code), Verdict::Pass);
}

#[test]
fn a_short_image_store_repeats_its_first_value() {
    let verdict = |others: &str| {
        let body = format!(
            "%texel = insertelement <4 x float> <float poison, {others}>, float 0.5, i32 0
            call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %texel, i32 15, i32 %x, <8 x i32> %r, i32 0, i32 0)"
        );
        let code = "v_mov_b32 v1, 0.5\nimage_store v1, v0, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D";
        verdict("<8 x i32> inreg %r, i32 %x", &body, code)
    };
    assert_eq!(verdict("float 0.5, float 0.5, float 0.5"), Verdict::Pass);
    assert_eq!(verdict("float 0.0, float 0.0, float 0.0"), Verdict::Fail);
}

#[test]
fn a_conditional_subtraction_is_not_a_plain_one() {
    let body = "call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cond.sub.u32.i32(i32 -2, ptr addrspace(8) %r, i32 %at, i32 0, i32 0)";
    let verdict = |name: &str| {
        let code = format!(
            "v_mov_b32 v1, -2\nbuffer_atomic_{name} v1, v0, s[0:3], null offen th:TH_ATOMIC_RETURN"
        );
        verdict("ptr addrspace(8) inreg %r, i32 %at", body, &code)
    };
    assert_eq!(verdict("cond_sub_u32"), Verdict::Pass);
    assert_eq!(verdict("sub_u32"), Verdict::Fail);
}
