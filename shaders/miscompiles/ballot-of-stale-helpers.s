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
	s_mov_b64 s[18:19], exec
	s_wqm_b64 exec, exec
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_b64 exec, exec, s[18:19]
	v_cmp_lt_u32_e32 vcc, 4, v1
	v_mov_b32_e32 v2, s16
	s_mov_b32 s16, 0
	v_cndmask_b32_e64 v1, 0, 1, vcc
	buffer_store_b32 v2, off, s[0:3], 0
	s_wqm_b64 exec, exec
.LBB0_1:
	v_cmp_ne_u32_e32 vcc, 0, v1
	s_waitcnt_depctr depctr_va_vcc(0)
	s_cmp_eq_u32 s16, 0
	s_mov_b32 s16, 1
	s_cbranch_scc1 .LBB0_1
	v_cmp_gt_u32_e64 s[0:1], 3, v0
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_cndmask_b32_e64 v0, 5, s17, s[0:1]
	v_and_b32_e32 v0, 3, v0
	s_delay_alu instid0(VALU_DEP_1)
	v_cmp_gt_u32_e64 s[0:1], 2, v0
	s_waitcnt_depctr depctr_va_sdst(0)
	v_mov_b32_e32 v0, 0
	s_and_b64 exec, exec, s[18:19]
	s_mov_b64 s[2:3], 0
.LBB0_3:
	image_sample  v1, [v0, v0], s[4:11], s[12:15] dmask:0x1 dim:SQ_RSRC_IMG_2D
	s_and_b64 s[16:17], exec, s[0:1]
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
	s_or_b64 s[2:3], s[16:17], s[2:3]
	s_and_not1_b64 exec, exec, s[2:3]
	s_cbranch_execnz .LBB0_3
	s_or_b64 exec, exec, s[2:3]
	v_mov_b32_e32 v0, 0
	v_mov_b32_e32 v2, vcc_lo
	s_waitcnt vmcnt(0)
	exp mrt0 v0, v2, v1, v0 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
