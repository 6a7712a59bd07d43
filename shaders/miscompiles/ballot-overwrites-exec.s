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
	v_and_b32_e32 v0, 3, v0
	s_mov_b32 s1, 0
	v_cmp_eq_u32_e32 vcc_lo, 0, v0
	s_mov_b32 exec_lo, s0
.LBB0_1:
	v_mov_b32_e32 v0, exec_lo
	s_and_b32 s2, exec_lo, vcc_lo
	s_or_b32 s1, s2, s1
	s_andn2_b32 exec_lo, exec_lo, s1
	s_cbranch_execnz .LBB0_1
	s_or_b32 exec_lo, exec_lo, s1
	s_cmp_lg_u32 s0, 2
	v_mov_b32_e32 v1, 0
	s_cselect_b32 s0, 10, 1
	v_add_nc_u32_e32 v0, s0, v0
	exp mrt0 v0, v1, v1, v1 done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
