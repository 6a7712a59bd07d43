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
	s_mov_b32 s6, exec_lo
	v_cmpx_ge_u32_e64 v1, v0
	s_add_i32 s4, s5, s4
	s_or_b32 exec_lo, exec_lo, s6
	v_mov_b32_e32 v0, s4
	buffer_store_b32 v0, v1, s[0:3], 0 offen
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
