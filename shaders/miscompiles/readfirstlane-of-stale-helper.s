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
	s_mov_b64 s[4:5], exec
	v_and_b32_e32 v2, 63, v1
	s_mul_i32 s6, s3, s2
	s_wqm_b64 exec, exec
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_4) | instid1(VALU_DEP_2)
	v_readfirstlane_b32 s2, v2
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v3, s6
	v_mov_b32_e32 v2, s6
	s_ashr_i32 s3, s2, 31
	v_mov_b32_dpp v1, v3 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_lshl_b64 s[2:3], s[2:3], 2
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	s_add_co_u32 s0, s0, s2
	s_add_co_ci_u32 s1, s1, s3
	v_subrev_nc_u32_e32 v3, s6, v1
	s_load_b32 s0, s[0:1], 0x0
	s_delay_alu instid0(VALU_DEP_1)
	v_mad_co_u64_u32 v[0:1], null, v0, 31, v[2:3]
	s_and_b64 exec, exec, s[4:5]
	s_wait_kmcnt 0x0
	v_mov_b32_e32 v1, s0
	v_mov_b32_e32 v2, 1
	export mrt0 v0, v1, v3, v2 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1200"
