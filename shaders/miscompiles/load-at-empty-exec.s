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
	v_mov_b32_e32 v2, 0
	s_mov_b64 s[4:5], exec
	s_mov_b64 s[2:3], exec
	v_cmpx_eq_u32_e32 1, v1
	s_xor_b64 s[2:3], exec, s[2:3]
	s_cbranch_execz .LBB0_3
	s_and_not1_b64 s[4:5], s[4:5], exec
	s_cbranch_scc0 .LBB0_4
	s_mov_b64 exec, 0
	v_readfirstlane_b32 s4, v0
	s_ashr_i32 s5, s4, 31
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
	s_lshl_b64 s[4:5], s[4:5], 2
	s_add_nc_u64 s[0:1], s[0:1], s[4:5]
	s_load_b32 s0, s[0:1], 0x0
	s_wait_kmcnt 0x0
	v_mov_b32_e32 v2, s0
.LBB0_3:
	s_or_b64 exec, exec, s[2:3]
	v_mov_b32_e32 v0, 0
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v3, 0
	s_branch .LBB0_5
.LBB0_4:
	s_mov_b64 exec, 0
	export mrt0 off, off, off, off done
	s_endpgm
.LBB0_5:
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1200"
