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
	s_mov_b32 s0, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_mov_b32_e32 v2, v1
	s_mov_b32 exec_lo, s0
	v_and_b32_e32 v0, 3, v0
	s_mov_b32 s0, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_mov_b32_e32 v3, 0
	s_mov_b32 exec_lo, s0
	v_mov_b32_e32 v3, v2
	s_mov_b32 s0, 0
.LBB0_1:
	s_mov_b32 s1, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_mov_b32_e32 v4, v3
	s_mov_b32 exec_lo, s1
	v_cmp_ge_u32_e32 vcc_lo, v4, v0
	s_mov_b32 s1, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	s_mov_b32 exec_lo, s1
	s_or_b32 s0, vcc_lo, s0
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 exec_lo, exec_lo, s0
	s_cbranch_execnz .LBB0_1
	s_or_b32 exec_lo, exec_lo, s0
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_3) | instid1(VALU_DEP_1)
	s_mov_b32 s0, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_mbcnt_lo_u32_b32 v3, -1, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_dpp v5, v4 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_and_b32_e32 v3, 1, v3
	v_cmp_eq_u32_e32 vcc_lo, 1, v3
	s_delay_alu instid0(VALU_DEP_3)
	v_dual_mov_b32 v3, 0 :: v_dual_cndmask_b32 v2, v2, v5
	s_mov_b32 exec_lo, s0
	exp dual_src_blend0 v2, off, off, off
	exp dual_src_blend1 v3, off, off, off done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
