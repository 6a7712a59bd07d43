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
	s_mov_b64 s[2:3], exec
	s_wqm_b64 exec, exec
	v_cmp_le_u32_e32 vcc, s0, v0
	v_mov_b32_e32 v2, v1
	s_and_saveexec_b64 s[0:1], vcc
	s_nop 0
	v_subrev_u32_dpp v2, v0, v1 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_or_b64 exec, exec, s[0:1]
	s_and_b64 exec, exec, s[2:3]
	v_mov_b32_e32 v0, 0
	exp mrt0 v0, v0, v1, v2 done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx900"
