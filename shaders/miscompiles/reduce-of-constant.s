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
	v_mov_b32_e32 v0, 3
	v_mov_b32_e32 v1, 0
	export mrt0 v1, v1, v1, v0 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1200"
