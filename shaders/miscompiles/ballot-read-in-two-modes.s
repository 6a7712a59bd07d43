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
	s_mov_b32 s12, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	v_cvt_f32_u32_e32 v0, exec_lo
	v_mov_b32_e32 v1, 0
	s_and_b32 exec_lo, exec_lo, s12
	image_sample v0, v[0:1], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	s_waitcnt vmcnt(0)
	v_cvt_f32_u32_e32 v0, v0
	v_cmp_ge_f32_e32 vcc_lo, 0x3fc00000, v0
	s_and_b32 s0, vcc_lo, exec_lo
	s_cselect_b32 s0, 8, 1
	s_add_i32 s0, exec_lo, s0
	v_mov_b32_e32 v0, s0
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
