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
	s_or_saveexec_b32 s0, -1
	v_mov_b32_e32 v1, v0
	s_mov_b32 exec_lo, s0
	v_mov_b32_e32 v0, 1
	s_mov_b32 s0, exec_lo
	v_cmpx_gt_u32_e32 5, v1
	s_or_saveexec_b32 s1, -1
	v_add_nc_u32_e32 v1, 1, v1
	s_mov_b32 exec_lo, s1
	v_mov_b32_e32 v0, v1
	v_mov_b32_e32 v1, 0
	s_or_b32 exec_lo, exec_lo, s0
	v_mov_b32_e32 v2, 0
	exp mrt0 v1, v2, v2, v0 done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
