	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	0
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	main
	.type	main,@function
main:
	s_mov_b64 s[6:7], exec
	s_wqm_b64 exec, exec
	s_mov_b64 s[2:3], 0
	s_mov_b64 s[4:5], 0
	s_mov_b64 s[8:9], exec
	v_cmpx_lt_u32_e32 2, v0
	s_xor_b64 s[8:9], exec, s[8:9]
	s_cbranch_execz .LBB0_4
	v_and_b32_e32 v0, 2, v0
	s_mov_b64 s[10:11], exec
	v_cmpx_eq_u32_e32 0, v0
	s_xor_b64 s[10:11], exec, s[10:11]
	s_mov_b64 s[4:5], exec
	v_mov_b32_e32 v2, v1
	s_or_b64 exec, exec, s[10:11]
	s_and_b64 s[4:5], s[4:5], exec
.LBB0_4:
	s_or_saveexec_b64 s[8:9], s[8:9]
	s_and_b64 exec, exec, s[6:7]
	s_xor_b64 exec, exec, s[8:9]
	s_cmp_lt_i32 s0, 8
	v_mov_b32_e32 v2, 1
	s_cselect_b64 s[0:1], -1, 0
	s_or_b64 s[4:5], s[4:5], exec
	s_and_b64 s[2:3], s[0:1], exec
	s_or_b64 exec, exec, s[8:9]
	v_mov_b32_e32 v3, 1
	s_mov_b64 s[6:7], 0
	s_and_saveexec_b64 s[0:1], s[4:5]
	s_xor_b64 s[0:1], exec, s[0:1]
	s_cbranch_execz .LBB0_10
	s_mov_b64 s[4:5], exec
	v_cmpx_ne_u32_e32 0, v1
	s_xor_b64 s[4:5], exec, s[4:5]
	s_bcnt1_i32_b64 s6, exec
	s_andn2_b64 s[2:3], s[2:3], exec
	v_mov_b32_e32 v2, s6
	s_or_b64 exec, exec, s[4:5]
	v_mov_b32_e32 v3, v2
	s_and_b64 s[6:7], s[2:3], exec
.LBB0_10:
	s_or_b64 exec, exec, s[0:1]
	v_cndmask_b32_e64 v0, 1, 10, s[6:7]
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v2, 0
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
