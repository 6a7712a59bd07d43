unused:
    s_endpgm
main:
    s_mov_b64 s[20:21], exec
    s_wqm_b64 exec, exec
    s_mov_b32 m0, s2
    s_load_dwordx8 s[4:11], s[0:1], 0
    s_load_dwordx4 s[12:15], s[0:1], 32
    v_interp_p1_f32 v4, v0, attr0.x
    v_interp_p2_f32 v4, v1, attr0.x
    v_interp_p1_f32 v5, v0, attr0.y
    v_interp_p2_f32 v5, v1, attr0.y
    v_interp_mov_f32 v6, p0, attr1.x
    s_waitcnt lgkmcnt(0)
sample:
    image_sample v[8:11], v[4:5], s[4:11], s[12:15] dmask:0xf dim:SQ_RSRC_IMG_2D
    s_mov_b64 exec, s[20:21]
    v_cvt_pkrtz_f16_f32 v6, v6, v2
    s_waitcnt vmcnt(0)
    exp mrt0 v8, v9, v10, v11
    exp mrt1 v6, v6, v6, v6 compr done vm
    s_endpgm
