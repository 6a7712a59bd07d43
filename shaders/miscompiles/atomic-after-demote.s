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
	s_mov_b32 s5, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	s_mov_b32 s6, s5
	s_cmp_eq_u32 s4, 2
	s_mov_b32 s4, -1
	s_cbranch_scc1 .LBB0_3
	s_andn2_b32 vcc_lo, exec_lo, s4
	s_cbranch_vccz .LBB0_7
.LBB0_2:
	s_and_saveexec_b32 s4, s6
	s_cbranch_execnz .LBB0_9
	s_branch .LBB0_11
.LBB0_3:
	s_and_saveexec_b32 s4, s6
	s_cbranch_execz .LBB0_6
	s_mov_b32 s7, exec_lo
	v_mbcnt_lo_u32_b32 v1, s7, 0
	v_cmp_eq_u32_e32 vcc_lo, 0, v1
	s_and_b32 s8, exec_lo, vcc_lo
	s_mov_b32 exec_lo, s8
	s_cbranch_execz .LBB0_6
	s_and_saveexec_b32 s8, s5
	s_bcnt1_i32_b32 s7, s7
	v_mov_b32_e32 v1, s7
	buffer_atomic_add v1, off, s[0:3], 0
	s_mov_b32 exec_lo, s8
.LBB0_6:
	s_or_b32 exec_lo, exec_lo, s4
	s_cbranch_execnz .LBB0_2
.LBB0_7:
	v_cvt_f32_u32_e32 v1, v0
	v_cmp_lt_f32_e32 vcc_lo, 0x40900000, v1
	s_andn2_b32 s4, exec_lo, vcc_lo
	s_andn2_b32 s5, s5, s4
	s_cbranch_scc0 .LBB0_12
	s_wqm_b32 s4, s5
	s_and_b32 exec_lo, exec_lo, s4
	s_and_saveexec_b32 s4, s6
	s_cbranch_execz .LBB0_11
.LBB0_9:
	s_mov_b32 s6, exec_lo
	v_mbcnt_lo_u32_b32 v1, s6, 0
	v_cmp_eq_u32_e32 vcc_lo, 0, v1
	s_and_b32 s7, exec_lo, vcc_lo
	s_mov_b32 exec_lo, s7
	s_cbranch_execz .LBB0_11
	s_and_saveexec_b32 s7, s5
	s_bcnt1_i32_b32 s6, s6
	v_mov_b32_e32 v1, s6
	buffer_atomic_add v1, off, s[0:3], 0 offset:256
	s_mov_b32 exec_lo, s7
.LBB0_11:
	s_or_b32 exec_lo, exec_lo, s4
	s_and_b32 exec_lo, exec_lo, s5
	v_mov_b32_e32 v1, 0
	exp mrt0 v1, v0, v1, v1 done vm
	s_endpgm
.LBB0_12:
	s_mov_b32 exec_lo, 0
	exp null off, off, off, off done vm
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1030"
