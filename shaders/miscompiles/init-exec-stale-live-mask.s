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
	s_mov_b32 exec_lo, 63
	s_wqm_b32 exec_lo, exec_lo
	s_mov_b32 s4, exec_lo
	v_mov_b32_e32 v1, v0
	s_and_b32 exec_lo, exec_lo, s4
	v_lshlrev_b32_e32 v0, 2, v0
	buffer_store_dword v1, v0, s[0:3], 0 offen
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
