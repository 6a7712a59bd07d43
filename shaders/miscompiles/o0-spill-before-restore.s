	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	129
	.long	165608
	.long	8192
	.long	45100
	.long	0
	.long	165580
	.long	1
	.long	165584
	.long	1
	.long	4
	.long	15
	.long	8
	.long	6
	.text
	.globl	main
	.type	main,@function
main:
	s_mov_b32 s12, SCRATCH_RSRC_DWORD0
	s_mov_b32 s13, SCRATCH_RSRC_DWORD1
	s_mov_b32 s14, -1
	s_mov_b32 s15, 0xe00000
	s_add_u32 s12, s12, s1
	s_addc_u32 s13, s13, 0
	v_writelane_b32 v4, s0, 0
	buffer_store_dword v0, off, s[12:15], 0 offset:4
	s_mov_b64 s[0:1], 0
	v_writelane_b32 v4, s0, 1
	v_writelane_b32 v4, s1, 2
	s_or_saveexec_b64 s[10:11], -1
	buffer_store_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
.LBB0_1:
	s_or_saveexec_b64 s[10:11], -1
	buffer_load_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s8, v4, 1
	v_readlane_b32 s9, v4, 2
	v_readlane_b32 s2, v4, 3
	v_readlane_b32 s3, v4, 4
	v_readlane_b32 s4, v4, 5
	v_readlane_b32 s5, v4, 6
	v_readlane_b32 s0, v4, 0
	buffer_load_dword v1, off, s[12:15], 0 offset:4
	s_mov_b32 s1, 6
	s_cmp_eq_u32 s0, s1
	s_cselect_b32 s0, 1, 0
	s_and_b32 s0, 1, s0
	v_cmp_ne_u32_e64 s[6:7], 0, s0
	s_waitcnt vmcnt(0)
	v_sub_u32_e64 v0, v1, v1
	v_cmp_ge_u32_e64 s[0:1], v1, v1
	s_or_b64 s[0:1], s[0:1], s[8:9]
	s_andn2_b64 s[2:3], s[2:3], exec
	s_and_b64 s[6:7], exec, s[6:7]
	s_or_b64 s[2:3], s[2:3], s[6:7]
	s_andn2_b64 s[4:5], s[4:5], exec
	s_and_b64 s[6:7], exec, s[2:3]
	s_or_b64 s[4:5], s[4:5], s[6:7]
	v_writelane_b32 v4, s4, 7
	v_writelane_b32 v4, s5, 8
	v_writelane_b32 v4, s4, 5
	v_writelane_b32 v4, s5, 6
	v_writelane_b32 v4, s2, 3
	v_writelane_b32 v4, s3, 4
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v4, s2, 1
	v_writelane_b32 v4, s3, 2
	buffer_store_dword v0, off, s[12:15], 0 offset:8
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v4, s2, 9
	v_writelane_b32 v4, s3, 10
	s_or_saveexec_b64 s[10:11], -1
	buffer_store_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
	s_andn2_b64 exec, exec, s[0:1]
	s_cbranch_execnz .LBB0_1
	s_or_saveexec_b64 s[10:11], -1
	buffer_load_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v4, 9
	v_readlane_b32 s1, v4, 10
	v_readlane_b32 s2, v4, 7
	v_readlane_b32 s3, v4, 8
	buffer_load_dword v0, off, s[12:15], 0 offset:8
	s_waitcnt vmcnt(0)
	buffer_store_dword v0, off, s[12:15], 0 offset:12
	v_writelane_b32 v4, s2, 11
	v_writelane_b32 v4, s3, 12
	s_or_saveexec_b64 s[10:11], -1
	buffer_store_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
	s_or_b64 exec, exec, s[0:1]
	s_or_saveexec_b64 s[10:11], -1
	buffer_load_dword v4, off, s[12:15], 0
	s_mov_b64 exec, s[10:11]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v4, 11
	v_readlane_b32 s1, v4, 12
	buffer_load_dword v1, off, s[12:15], 0 offset:12
	s_mov_b32 s2, 1
	s_mov_b32 s3, 10
	v_mov_b32_e32 v2, s3
	v_mov_b32_e32 v0, s2
	v_cndmask_b32_e64 v0, v0, v2, s[0:1]
	s_mov_b32 s0, 0
	v_mov_b32_e32 v2, s0
	v_mov_b32_e32 v3, s0
	s_waitcnt vmcnt(0)
	exp mrt0 v0, v1, v2, v3 done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx900"
