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
	s_mov_b32 s0, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_mov_b32_e32 v1, v0
	s_mov_b32 exec_lo, s0
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	s_mov_b32 s0, exec_lo
	v_cmpx_lt_u32_e32 6, v1
	s_mov_b32 s1, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_dual_mov_b32 v2, 0 :: v_dual_add_nc_u32 v1, 5, v1
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_mov_b32_dpp v2, v1 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_mov_b32 exec_lo, s1
	v_mov_b32_e32 v1, v2
	s_or_b32 exec_lo, exec_lo, s0
	v_mov_b32_e32 v0, 0
	exp mrt0 v0, v0, v1, v0 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
