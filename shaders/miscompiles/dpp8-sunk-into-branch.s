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
	v_mov_b32_e32 v2, v1
	s_mov_b32 s0, exec_lo
	v_cmpx_gt_u32_e32 3, v0
	v_mov_b32_dpp v0, v0 dpp8:[1,0,3,2,5,4,7,6]
	s_delay_alu instid0(VALU_DEP_1)
	v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, v0
	s_or_b32 exec_lo, exec_lo, s0
	v_mov_b32_e32 v0, 0
	exp mrt0 v1, v0, v2, v0 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
