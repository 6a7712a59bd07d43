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
	.p2align	8
	.type	main,@function
main:
	s_mov_b32 s0, exec_lo
	v_cmp_lt_f32_e32 vcc_lo, 0x3e800000, v0
	s_andn2_b32 s1, exec_lo, vcc_lo
	s_andn2_b32 s0, s0, s1
	s_cbranch_scc0 .LBB0_2
	s_wqm_b32 s1, s0
	s_and_b32 exec_lo, exec_lo, s1
	s_mov_b32 s15, s13
	s_mov_b32 s14, s12
	s_mov_b32 s13, s11
	s_mov_b32 s12, s10
	s_mov_b32 s11, s9
	s_mov_b32 s10, s8
	s_mov_b32 s9, s7
	s_mov_b32 s8, s6
	s_mov_b32 s7, s5
	s_mov_b32 s6, s4
	s_mov_b32 s5, s3
	s_mov_b32 s4, s2
	v_mul_f32_e32 v0, 0.5, v0
	s_and_b32 exec_lo, exec_lo, s0
	image_sample v1, v0, s[4:11], s[12:15] dmask:0x1 dim:SQ_RSRC_IMG_1D
	v_mov_b32_e32 v2, 1.0
	v_mov_b32_e32 v3, 0
	s_waitcnt vmcnt(0)
	exp mrt0 v1, v0, v3, v2 done vm
	s_endpgm
.LBB0_2:
	s_mov_b32 exec_lo, 0
	exp null off, off, off, off done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.text
	.section	".note.GNU-stack","",@progbits
	.amd_amdgpu_isa "amdgcn-mesa-mesa3d--gfx1030"
