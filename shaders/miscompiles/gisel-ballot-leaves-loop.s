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
	s_mov_b32 s0, -1
	s_delay_alu instid0(SALU_CYCLE_1)
	v_dual_mov_b32 v1, s0 :: v_dual_and_b32 v0, 3, v0
	s_mov_b32 s0, 0
.LBB0_1:
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_add_nc_u32_e32 v1, 1, v1
	s_mov_b32 s1, exec_lo
	v_cmp_ge_u32_e32 vcc_lo, v1, v0
	s_or_b32 s0, vcc_lo, s0
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 exec_lo, exec_lo, s0
	s_cbranch_execnz .LBB0_1
	s_or_b32 exec_lo, exec_lo, s0
	v_cvt_f32_u32_e32 v0, s1
	v_mov_b32_e32 v1, 0
	exp mrt0 v0, v1, v1, v1 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
