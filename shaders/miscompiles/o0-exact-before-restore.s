	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	0
	.long	165608
	.long	20480
	.long	45100
	.long	0
	.long	165580
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	12
	.long	8
	.long	6
	.text
	.globl	main
	.type	main,@function
main:
	s_mov_b64 s[0:1], exec
	v_writelane_b32 v2, s0, 0
	v_writelane_b32 v2, s1, 1
	s_wqm_b64 exec, exec
	scratch_store_b32 off, v1, off offset:4
	s_mov_b32 s0, 3
	v_cmp_lt_u32_e64 s[2:3], v0, s0
	s_mov_b64 s[0:1], 0
	v_writelane_b32 v2, s2, 2
	v_writelane_b32 v2, s3, 3
	v_writelane_b32 v2, s0, 4
	v_writelane_b32 v2, s1, 5
	s_or_saveexec_b64 s[4:5], -1
	scratch_store_b32 off, v2, off
	s_mov_b64 exec, s[4:5]
.LBB0_1:
	s_or_saveexec_b64 s[4:5], -1
	scratch_load_b32 v2, off, off
	s_mov_b64 exec, s[4:5]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v2, 0
	v_readlane_b32 s1, v2, 1
	v_readlane_b32 s2, v2, 2
	v_readlane_b32 s3, v2, 3
	scratch_load_b32 v0, off, off offset:4
	s_waitcnt vmcnt(0)
	scratch_store_b32 off, v0, off offset:8
	s_and_not1_b64 s[2:3], exec, s[2:3]
	s_and_not1_b64 s[0:1], s[0:1], s[2:3]
	v_writelane_b32 v2, s0, 0
	v_writelane_b32 v2, s1, 1
	s_mov_b64 s[4:5], exec
	s_mov_b64 exec, -1
	scratch_store_b32 off, v2, off
	s_mov_b64 exec, s[4:5]
	s_cbranch_scc0 .LBB0_6
	s_wqm_b64 s[0:1], s[0:1]
	s_and_b64 exec, exec, s[0:1]
	s_or_saveexec_b64 s[4:5], -1
	scratch_load_b32 v2, off, off
	s_mov_b64 exec, s[4:5]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v2, 4
	v_readlane_b32 s3, v2, 5
	scratch_load_b32 v0, off, off offset:8
	s_mov_b64 s[0:1], -1
	s_and_b64 s[0:1], exec, s[0:1]
	s_or_b64 s[0:1], s[0:1], s[2:3]
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v2, s2, 4
	v_writelane_b32 v2, s3, 5
	s_waitcnt vmcnt(0)
	scratch_store_b32 off, v0, off offset:12
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v2, s2, 6
	v_writelane_b32 v2, s3, 7
	s_or_saveexec_b64 s[4:5], -1
	scratch_store_b32 off, v2, off
	s_mov_b64 exec, s[4:5]
	s_and_not1_b64 exec, exec, s[0:1]
	s_cbranch_execnz .LBB0_1
	s_or_saveexec_b64 s[4:5], -1
	scratch_load_b32 v2, off, off
	s_mov_b64 exec, s[4:5]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v2, 0
	v_readlane_b32 s3, v2, 1
	s_and_b64 exec, exec, s[2:3]
	v_readlane_b32 s0, v2, 6
	v_readlane_b32 s1, v2, 7
	s_or_b64 exec, exec, s[0:1]
	scratch_load_b32 v1, off, off offset:12
	v_mov_b32_e32 v0, 0
	s_waitcnt vmcnt(0)
	exp mrt0 v0, v0, v0, v1 done
	s_endpgm
.LBB0_6:
	s_mov_b64 exec, 0
	exp mrt0 off, off, off, off done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
