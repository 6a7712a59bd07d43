	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	0
	.long	165608
	.long	8192
	.long	45100
	.long	0
	.long	165580
	.long	7
	.long	165584
	.long	7
	.long	4
	.long	29
	.long	8
	.long	4
	.text
	.globl	main
	.type	main,@function
main:
	s_mov_b32 s28, SCRATCH_RSRC_DWORD0
	s_mov_b32 s29, SCRATCH_RSRC_DWORD1
	s_mov_b32 s30, -1
	s_mov_b32 s31, 0x31e16000
	s_add_u32 s28, s28, s17
	s_addc_u32 s29, s29, 0
	s_mov_b64 s[18:19], exec
	v_writelane_b32 v3, s18, 0
	v_writelane_b32 v3, s19, 1
	s_wqm_b64 exec, exec
	buffer_store_dword v2, off, s[28:31], 0 offset:12
	buffer_store_dword v1, off, s[28:31], 0 offset:8
	buffer_store_dword v0, off, s[28:31], 0 offset:4
	v_writelane_b32 v3, s15, 2
	v_writelane_b32 v3, s14, 3
	v_writelane_b32 v3, s13, 4
	s_mov_b32 s13, s11
	s_mov_b32 s14, s10
	s_mov_b32 s15, s9
	s_mov_b32 s20, s8
	s_mov_b32 s21, s7
	s_mov_b32 s22, s6
	s_mov_b32 s23, s5
	s_mov_b32 s17, s3
	v_readlane_b32 s3, v3, 4
	s_mov_b32 s18, s2
	v_readlane_b32 s2, v3, 3
	s_mov_b32 s19, s1
	v_readlane_b32 s1, v3, 2
	s_mov_b32 s5, s23
	s_mov_b32 s6, s22
	s_mov_b32 s7, s21
	s_mov_b32 s8, s20
	s_mov_b32 s9, s15
	s_mov_b32 s10, s14
	s_mov_b32 s11, s13
	v_writelane_b32 v3, s4, 5
	v_writelane_b32 v3, s5, 6
	v_writelane_b32 v3, s6, 7
	v_writelane_b32 v3, s7, 8
	v_writelane_b32 v3, s8, 9
	v_writelane_b32 v3, s9, 10
	v_writelane_b32 v3, s10, 11
	v_writelane_b32 v3, s11, 12
	s_mov_b32 s13, s3
	s_mov_b32 s14, s2
	s_mov_b32 s15, s1
	s_mov_b32 s1, s19
	s_mov_b32 s2, s18
	s_mov_b32 s3, s17
	v_writelane_b32 v3, s12, 13
	v_writelane_b32 v3, s13, 14
	v_writelane_b32 v3, s14, 15
	v_writelane_b32 v3, s15, 16
	v_writelane_b32 v3, s4, 17
	v_writelane_b32 v3, s5, 18
	v_writelane_b32 v3, s6, 19
	v_writelane_b32 v3, s7, 20
	v_writelane_b32 v3, s8, 21
	v_writelane_b32 v3, s9, 22
	v_writelane_b32 v3, s10, 23
	v_writelane_b32 v3, s11, 24
	v_writelane_b32 v3, s0, 25
	v_writelane_b32 v3, s1, 26
	v_writelane_b32 v3, s2, 27
	v_writelane_b32 v3, s3, 28
	s_or_saveexec_b64 s[24:25], -1
	buffer_store_dword v3, off, s[28:31], 0
	s_mov_b64 exec, s[24:25]
	s_mov_b32 s0, 1
	s_cmp_eq_u32 s16, s0
	s_cbranch_scc1 .LBB0_2
	s_or_saveexec_b64 s[24:25], -1
	buffer_load_dword v3, off, s[28:31], 0
	s_mov_b64 exec, s[24:25]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s6, v3, 0
	v_readlane_b32 s7, v3, 1
	s_and_saveexec_b64 s[20:21], s[6:7]
	v_readlane_b32 s0, v3, 25
	v_readlane_b32 s1, v3, 26
	v_readlane_b32 s2, v3, 27
	v_readlane_b32 s3, v3, 28
	v_readlane_b32 s8, v3, 17
	v_readlane_b32 s9, v3, 18
	v_readlane_b32 s10, v3, 19
	v_readlane_b32 s11, v3, 20
	v_readlane_b32 s12, v3, 21
	v_readlane_b32 s13, v3, 22
	v_readlane_b32 s14, v3, 23
	v_readlane_b32 s15, v3, 24
	v_readlane_b32 s16, v3, 13
	v_readlane_b32 s17, v3, 14
	v_readlane_b32 s18, v3, 15
	v_readlane_b32 s19, v3, 16
	buffer_load_dword v1, off, s[28:31], 0 offset:12
	buffer_load_dword v0, off, s[28:31], 0 offset:8
	buffer_load_dword v2, off, s[28:31], 0 offset:4
	s_mov_b32 s4, 0
	s_waitcnt vmcnt(0)
	buffer_store_dword v2, off, s[0:3], s4
	s_mov_b64 exec, s[20:21]
	v_cvt_f32_u32_e64 v0, v0
	v_mov_b32_e32 v2, 0
	s_and_b64 exec, exec, s[6:7]
	image_sample  v0, [v0, v2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
	s_waitcnt vmcnt(0)
	buffer_store_dword v0, v1, s[0:3], s4 offen
	s_endpgm
.LBB0_2:
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
