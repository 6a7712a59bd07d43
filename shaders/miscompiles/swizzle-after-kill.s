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
	v_cvt_f32_u32_e32 v1, v1
	s_mov_b64 s[2:3], exec
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
	v_cmp_ge_f32_e32 vcc, 0x40900000, v1
	s_and_not1_b64 s[4:5], exec, vcc
	s_and_not1_b64 s[2:3], s[2:3], s[4:5]
	s_cbranch_scc0 .LBB0_2
	s_and_b64 exec, exec, s[2:3]
	ds_swizzle_b32 v0, v0 offset:swizzle(SWAP,1)
	s_cmp_lt_i32 s0, 6
	v_mov_b32_e32 v1, 0
	s_cselect_b32 s0, 8, 1
	s_delay_alu instid0(SALU_CYCLE_1)
	v_mov_b32_e32 v2, s0
	s_wait_dscnt 0x0
	export mrt0 v2, v0, v1, v1 done
	s_endpgm
.LBB0_2:
	s_mov_b64 exec, 0
	export mrt0 off, off, off, off done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1200"
