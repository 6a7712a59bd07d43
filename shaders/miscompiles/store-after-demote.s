	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	64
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
	s_mov_b64 s[6:7], exec
	s_and_saveexec_b64 s[8:9], s[6:7]
	s_cbranch_execz .LBB0_3
	v_mbcnt_lo_u32_b32 v1, exec_lo, 0
	v_mbcnt_hi_u32_b32 v1, exec_hi, v1
	v_cmp_eq_u32_e32 vcc, 0, v1
	s_and_b64 exec, exec, vcc
	s_cbranch_execz .LBB0_3
	v_mov_b32_e32 v1, 1
	buffer_atomic_umax v1, off, s[0:3], 0
.LBB0_3:
	s_or_b64 exec, exec, s[8:9]
	v_ashrrev_i32_e32 v2, 31, v0
	v_mov_b32_e32 v3, s5
	v_add_co_u32_e32 v1, vcc, s4, v0
	v_addc_co_u32_e32 v2, vcc, v3, v2, vcc
	s_andn2_b64 s[6:7], s[6:7], exec
	s_cbranch_scc0 .LBB0_7
	s_and_b64 vcc, exec, -1
	s_mov_b64 exec, 0
.LBB0_5:
	global_store_dword v[1:2], v0, off
	s_mov_b64 vcc, vcc
	s_cbranch_vccnz .LBB0_5
	s_endpgm
.LBB0_7:
	s_mov_b64 exec, 0
	exp null off, off, off, off done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx900"
