	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	0
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	1
	.long	165584
	.long	1
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	main
	.type	main,@function
main:
	s_mov_b64 s[0:1], exec
	s_mov_b64 s[2:3], exec
	v_cmpx_eq_u32_e32 1, v0
	s_xor_b64 s[2:3], exec, s[2:3]
	s_cbranch_execz .LBB0_4
	v_mov_b32_e32 v0, -1
.LBB0_2:
	s_and_not1_b64 s[0:1], s[0:1], exec
	s_cbranch_scc0 .LBB0_5
	s_mov_b64 exec, 0
	s_delay_alu instid0(VALU_DEP_1)
	v_add_co_u32 v0, s[4:5], v0, 1
	s_and_not1_b64 vcc, exec, s[4:5]
	s_cbranch_vccz .LBB0_2
.LBB0_4:
	s_or_b64 exec, exec, s[2:3]
	v_mov_b32_e32 v0, 0
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	s_branch .LBB0_6
.LBB0_5:
	s_mov_b64 exec, 0
	exp mrt0 off, off, off, off done
	s_endpgm
.LBB0_6:
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
