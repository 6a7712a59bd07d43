	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	1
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
	s_mov_b64 s[10:11], exec
	s_wqm_b64 exec, exec
	v_ashrrev_i32_e32 v2, 31, v1
	v_cmp_lt_u32_e64 s[8:9], 2, v0
	v_mov_b32_e32 v4, 1
	v_lshlrev_b64 v[2:3], 2, v[1:2]
	s_and_b64 exec, exec, s[10:11]
	v_add_co_u32 v2, vcc, s4, v2
	v_add_co_ci_u32_e64 v3, null, s5, v3, vcc
	s_cmp_eq_u32 s6, 0
	buffer_store_dword v4, v1, s[0:3], 0 offen
	s_cselect_b64 s[4:5], -1, 0
	s_wqm_b64 exec, exec
	s_branch .LBB0_2
.LBB0_1:
	s_or_b64 exec, exec, s[0:1]
	s_and_b64 vcc, exec, s[4:5]
	s_cbranch_vccnz .LBB0_4
.LBB0_2:
	v_mov_b32_e32 v4, v1
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v0, v1
	s_and_saveexec_b64 s[0:1], s[8:9]
	s_cbranch_execz .LBB0_1
	global_load_dword v0, v[2:3], off
	v_mov_b32_e32 v4, s6
	v_mov_b32_e32 v5, 0
	v_mov_b32_dpp v5, v4 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_mov_b32_e32 v4, v5
	s_branch .LBB0_1
.LBB0_4:
	s_and_b64 exec, exec, s[10:11]
	v_mov_b32_e32 v1, 0
	s_waitcnt vmcnt(0)
	exp mrt0 v1, v1, v4, v0 done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
