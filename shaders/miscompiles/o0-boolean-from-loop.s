	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	1
	.long	165608
	.long	24576
	.long	45100
	.long	0
	.long	165580
	.long	7
	.long	165584
	.long	7
	.long	4
	.long	166
	.long	8
	.long	32
	.text
	.globl	main
	.type	main,@function
main:
	scratch_store_b32 off, v2, off offset:16
	scratch_store_b32 off, v1, off offset:12
	v_writelane_b32 v5, s0, 0
	s_mov_b32 s0, 3
	v_cmp_lt_u32_e64 s[4:5], v0, s0
	v_writelane_b32 v5, s4, 1
	v_writelane_b32 v5, s5, 2
	s_mov_b32 s0, 2
	v_cmp_gt_u32_e64 s[2:3], v0, s0
	v_writelane_b32 v5, s4, 3
	v_writelane_b32 v5, s5, 4
	v_writelane_b32 v5, s2, 5
	v_writelane_b32 v5, s3, 6
	s_mov_b32 s1, 1
	v_cmp_gt_u32_e64 s[2:3], v1, s1
	v_cmp_lt_u32_e64 s[0:1], v1, s0
	v_writelane_b32 v5, s2, 7
	v_writelane_b32 v5, s3, 8
	s_mov_b64 s[2:3], exec
	s_and_b64 s[0:1], s[2:3], s[0:1]
	s_xor_b64 s[2:3], s[0:1], s[2:3]
	v_writelane_b32 v5, s2, 9
	v_writelane_b32 v5, s3, 10
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_8
	s_branch .LBB0_2
.LBB0_1:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 11
	v_readlane_b32 s1, v5, 12
	s_or_b64 exec, exec, s[0:1]
	v_readlane_b32 s2, v5, 13
	v_readlane_b32 s3, v5, 14
	v_readlane_b32 s4, v5, 15
	v_readlane_b32 s5, v5, 16
	v_readlane_b32 s6, v5, 17
	v_readlane_b32 s7, v5, 18
	s_mov_b32 s1, 8
	s_mov_b32 s0, 1
	v_mov_b32_e32 v0, s1
	v_cndmask_b32_e64 v0, s0, v0, s[6:7]
	s_mov_b32 s1, 9
	v_mov_b32_e32 v1, s1
	v_cndmask_b32_e64 v1, s0, v1, s[4:5]
	s_mov_b32 s1, 10
	v_mov_b32_e32 v2, s1
	v_cndmask_b32_e64 v2, s0, v2, s[2:3]
	v_add3_u32 v0, v0, v1, v2
	v_mov_b32_e32 v1, 0
	exp mrt0 v0, v1, v1, v1 done
	s_endpgm
.LBB0_2:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 s[0:1], -1
	s_and_b64 vcc, exec, s[0:1]
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s0, 19
	v_writelane_b32 v5, s1, 20
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_cbranch_vccnz .LBB0_7
	s_branch .LBB0_5
.LBB0_3:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v5, 21
	v_readlane_b32 s3, v5, 22
	s_or_b64 exec, exec, s[2:3]
	v_readlane_b32 s0, v5, 23
	v_readlane_b32 s1, v5, 24
	v_writelane_b32 v5, s0, 13
	v_writelane_b32 v5, s1, 14
	scratch_load_b32 v0, off, off offset:16
	scratch_load_b32 v1, off, off offset:12
	s_mov_b32 s0, 7
	s_waitcnt vmcnt(0)
	v_cmp_lt_i32_e64 s[2:3], v1, s0
	s_mov_b32 s0, 6
	v_cmp_gt_i32_e64 s[0:1], v1, s0
	v_writelane_b32 v5, s2, 15
	v_writelane_b32 v5, s3, 16
	v_writelane_b32 v5, s0, 25
	v_writelane_b32 v5, s1, 26
	v_cmp_le_u32_e64 s[0:1], v0, v1
	s_mov_b64 s[2:3], exec
	s_and_b64 s[0:1], s[2:3], s[0:1]
	s_xor_b64 s[2:3], s[0:1], s[2:3]
	v_writelane_b32 v5, s2, 27
	v_writelane_b32 v5, s3, 28
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_15
	s_branch .LBB0_17
.LBB0_4:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 29
	v_readlane_b32 s1, v5, 30
	s_mov_b64 s[2:3], -1
	s_or_b64 s[0:1], s[0:1], exec
	v_writelane_b32 v5, s0, 23
	v_writelane_b32 v5, s1, 24
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_3
.LBB0_5:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v5, 19
	v_readlane_b32 s3, v5, 20
	s_mov_b64 s[0:1], -1
	v_cndmask_b32_e64 v0, 0, 1, s[2:3]
	s_mov_b32 s2, 1
	s_waitcnt_depctr depctr_sa_sdst(0)
	v_cmp_ne_u32_e64 s[2:3], v0, s2
	s_waitcnt_depctr depctr_va_sdst(0)
	s_and_b64 vcc, exec, s[2:3]
	v_writelane_b32 v5, s0, 31
	v_writelane_b32 v5, s1, 32
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_cbranch_vccnz .LBB0_9
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v5, 3
	v_readlane_b32 s3, v5, 4
	v_readlane_b32 s0, v5, 7
	v_readlane_b32 s1, v5, 8
	s_xor_b64 s[0:1], s[0:1], s[2:3]
	s_or_not1_b64 s[0:1], s[0:1], exec
	v_writelane_b32 v5, s0, 31
	v_writelane_b32 v5, s1, 32
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_9
.LBB0_7:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 s[0:1], 0
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s0, 19
	v_writelane_b32 v5, s1, 20
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_5
.LBB0_8:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 9
	v_readlane_b32 s1, v5, 10
	s_or_saveexec_b64 s[0:1], s[0:1]
	v_readlane_b32 s2, v5, 33
	v_readlane_b32 s3, v5, 34
	v_writelane_b32 v5, s2, 29
	v_writelane_b32 v5, s3, 30
	v_writelane_b32 v5, s2, 23
	v_writelane_b32 v5, s3, 24
	s_and_b64 s[0:1], exec, s[0:1]
	v_writelane_b32 v5, s0, 21
	v_writelane_b32 v5, s1, 22
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_xor_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_3
	s_branch .LBB0_4
.LBB0_9:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 0
	v_readlane_b32 s2, v5, 31
	v_readlane_b32 s3, v5, 32
	v_writelane_b32 v5, s2, 35
	v_writelane_b32 v5, s3, 36
	s_mov_b32 s1, 3
	s_and_b32 s0, s0, s1
	v_writelane_b32 v5, s0, 37
	s_mov_b32 s0, 0
	s_mov_b64 s[2:3], 0
	v_writelane_b32 v5, s2, 38
	v_writelane_b32 v5, s3, 39
	v_writelane_b32 v5, s0, 40
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
.LBB0_10:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v5, 5
	v_readlane_b32 s3, v5, 6
	v_readlane_b32 s0, v5, 41
	v_readlane_b32 s1, v5, 42
	v_readlane_b32 s4, v5, 38
	v_readlane_b32 s5, v5, 39
	v_readlane_b32 s6, v5, 40
	v_writelane_b32 v5, s6, 43
	v_writelane_b32 v5, s4, 44
	v_writelane_b32 v5, s5, 45
	s_mov_b64 s[4:5], -1
	s_or_b64 s[0:1], s[0:1], exec
	v_writelane_b32 v5, s0, 46
	v_writelane_b32 v5, s1, 47
	v_writelane_b32 v5, s0, 48
	v_writelane_b32 v5, s1, 49
	s_mov_b64 s[0:1], exec
	v_writelane_b32 v5, s0, 50
	v_writelane_b32 v5, s1, 51
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_and_b64 s[0:1], s[0:1], s[2:3]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_11
	s_branch .LBB0_14
.LBB0_11:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 50
	v_readlane_b32 s1, v5, 51
	s_or_b64 exec, exec, s[0:1]
	v_readlane_b32 s6, v5, 44
	v_readlane_b32 s7, v5, 45
	v_readlane_b32 s4, v5, 48
	v_readlane_b32 s5, v5, 49
	v_readlane_b32 s2, v5, 52
	s_mov_b64 s[0:1], s[4:5]
	s_and_b64 s[0:1], exec, s[0:1]
	s_or_b64 s[0:1], s[0:1], s[6:7]
	v_writelane_b32 v5, s4, 41
	v_writelane_b32 v5, s5, 42
	s_mov_b64 s[4:5], s[0:1]
	v_writelane_b32 v5, s4, 38
	v_writelane_b32 v5, s5, 39
	v_writelane_b32 v5, s2, 40
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v5, s2, 53
	v_writelane_b32 v5, s3, 54
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_and_not1_b64 exec, exec, s[0:1]
	s_cbranch_execnz .LBB0_10
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 53
	v_readlane_b32 s1, v5, 54
	s_or_b64 exec, exec, s[0:1]
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 35
	v_readlane_b32 s1, v5, 36
	v_writelane_b32 v5, s0, 33
	v_writelane_b32 v5, s1, 34
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_8
.LBB0_14:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v5, 46
	v_readlane_b32 s3, v5, 47
	v_readlane_b32 s1, v5, 43
	v_readlane_b32 s4, v5, 37
	s_mov_b32 s0, 1
	s_add_i32 s0, s1, s0
	s_cmp_ge_u32 s1, s4
	s_cselect_b64 s[4:5], -1, 0
	s_and_not1_b64 s[2:3], s[2:3], exec
	s_and_b64 s[4:5], s[4:5], exec
	s_or_b64 s[2:3], s[2:3], s[4:5]
	v_writelane_b32 v5, s2, 48
	v_writelane_b32 v5, s3, 49
	v_writelane_b32 v5, s0, 52
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_11
.LBB0_15:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 27
	v_readlane_b32 s1, v5, 28
	s_or_saveexec_b64 s[0:1], s[0:1]
	s_and_b64 s[0:1], exec, s[0:1]
	v_writelane_b32 v5, s0, 55
	v_writelane_b32 v5, s1, 56
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_xor_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_18
	s_branch .LBB0_18
.LBB0_17:
	s_branch .LBB0_15
.LBB0_18:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 55
	v_readlane_b32 s1, v5, 56
	s_or_b64 exec, exec, s[0:1]
	v_readlane_b32 s6, v5, 1
	v_readlane_b32 s7, v5, 2
	s_mov_b32 s0, 0
	s_mov_b64 s[2:3], 0
	s_and_not1_b64 s[4:5], s[4:5], exec
	s_and_b64 s[6:7], s[6:7], exec
	s_or_b64 s[4:5], s[4:5], s[6:7]
	v_writelane_b32 v5, s4, 57
	v_writelane_b32 v5, s5, 58
	v_writelane_b32 v5, s2, 59
	v_writelane_b32 v5, s3, 60
	v_writelane_b32 v5, s0, 61
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
.LBB0_19:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v4, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v4, 25
	v_readlane_b32 s1, v4, 26
	v_readlane_b32 s2, v4, 62
	v_readlane_b32 s3, v4, 63
	v_readlane_b32 s4, v5, 0
	v_readlane_b32 s5, v5, 1
	v_readlane_b32 s6, v5, 2
	v_readlane_b32 s7, v5, 3
	v_readlane_b32 s8, v5, 4
	v_readlane_b32 s9, v5, 5
	v_readlane_b32 s10, v5, 6
	v_readlane_b32 s11, v5, 7
	v_readlane_b32 s12, v4, 57
	v_readlane_b32 s13, v4, 58
	v_readlane_b32 s14, v4, 59
	v_readlane_b32 s15, v4, 60
	v_readlane_b32 s16, v4, 61
	v_writelane_b32 v5, s16, 8
	v_writelane_b32 v5, s14, 9
	v_writelane_b32 v5, s15, 10
	v_writelane_b32 v5, s12, 11
	v_writelane_b32 v5, s13, 12
	v_writelane_b32 v5, s10, 13
	v_writelane_b32 v5, s11, 14
	v_writelane_b32 v5, s8, 15
	v_writelane_b32 v5, s9, 16
	v_writelane_b32 v5, s6, 17
	v_writelane_b32 v5, s7, 18
	v_writelane_b32 v5, s4, 19
	v_writelane_b32 v5, s5, 20
	v_writelane_b32 v5, s2, 21
	v_writelane_b32 v5, s3, 22
	s_mov_b64 s[2:3], 0
	v_writelane_b32 v5, s2, 23
	v_writelane_b32 v5, s3, 24
	s_mov_b64 s[2:3], exec
	s_and_b64 s[0:1], s[2:3], s[0:1]
	s_xor_b64 s[2:3], s[0:1], s[2:3]
	v_writelane_b32 v5, s2, 25
	v_writelane_b32 v5, s3, 26
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_26
	s_branch .LBB0_23
.LBB0_20:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v4, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s2, v4, 27
	v_readlane_b32 s3, v4, 28
	v_readlane_b32 s0, v4, 29
	v_readlane_b32 s1, v4, 30
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_and_not1_b64 s[0:1], s[0:1], exec
	s_and_b64 s[2:3], s[2:3], exec
	s_or_b64 s[0:1], s[0:1], s[2:3]
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s0, 17
	v_writelane_b32 v5, s1, 18
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_1
.LBB0_21:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 31
	v_readlane_b32 s1, v5, 32
	s_or_b64 exec, exec, s[0:1]
	v_readlane_b32 s2, v5, 33
	v_readlane_b32 s3, v5, 34
	s_mov_b64 s[0:1], 0
	s_xor_b64 s[0:1], exec, -1
	s_and_b64 s[2:3], s[2:3], exec
	v_writelane_b32 v5, s2, 35
	v_writelane_b32 v5, s3, 36
	v_writelane_b32 v5, s0, 37
	v_writelane_b32 v5, s1, 38
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_28
.LBB0_22:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 39
	v_readlane_b32 s1, v5, 40
	s_mov_b64 s[2:3], -1
	s_or_b64 s[0:1], s[0:1], exec
	v_writelane_b32 v5, s0, 41
	v_writelane_b32 v5, s1, 42
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_24
.LBB0_23:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	scratch_load_b32 v0, off, off offset:16
	s_mov_b32 s0, 7
	s_waitcnt vmcnt(0)
	v_cmp_gt_u32_e64 s[2:3], v0, s0
	s_mov_b64 s[4:5], 0
	s_mov_b64 s[0:1], -1
	v_writelane_b32 v5, s4, 35
	v_writelane_b32 v5, s5, 36
	v_writelane_b32 v5, s0, 37
	v_writelane_b32 v5, s1, 38
	s_mov_b64 s[0:1], exec
	v_writelane_b32 v5, s0, 43
	v_writelane_b32 v5, s1, 44
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_and_b64 s[0:1], s[0:1], s[2:3]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_28
	s_branch .LBB0_27
.LBB0_24:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s6, v5, 45
	v_readlane_b32 s7, v5, 46
	s_or_b64 exec, exec, s[6:7]
	v_readlane_b32 s8, v5, 11
	v_readlane_b32 s9, v5, 12
	v_readlane_b32 s4, v5, 15
	v_readlane_b32 s5, v5, 16
	v_readlane_b32 s10, v5, 47
	v_readlane_b32 s11, v5, 48
	v_readlane_b32 s0, v5, 13
	v_readlane_b32 s1, v5, 14
	v_readlane_b32 s2, v5, 41
	v_readlane_b32 s3, v5, 42
	s_mov_b64 s[6:7], -1
	s_and_not1_b64 s[0:1], s[0:1], exec
	s_and_b64 s[10:11], s[10:11], exec
	s_or_b64 s[0:1], s[0:1], s[10:11]
	v_writelane_b32 v5, s0, 49
	v_writelane_b32 v5, s1, 50
	s_and_not1_b64 s[4:5], s[4:5], exec
	s_and_b64 s[8:9], s[8:9], exec
	s_or_b64 s[4:5], s[4:5], s[8:9]
	v_writelane_b32 v5, s4, 51
	v_writelane_b32 v5, s5, 52
	v_writelane_b32 v5, s6, 53
	v_writelane_b32 v5, s7, 54
	v_writelane_b32 v5, s4, 55
	v_writelane_b32 v5, s5, 56
	v_writelane_b32 v5, s0, 57
	v_writelane_b32 v5, s1, 58
	s_mov_b64 s[0:1], exec
	v_writelane_b32 v5, s0, 59
	v_writelane_b32 v5, s1, 60
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_and_b64 s[0:1], s[0:1], s[2:3]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_30
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s4, v5, 51
	v_readlane_b32 s5, v5, 52
	v_readlane_b32 s2, v5, 49
	v_readlane_b32 s3, v5, 50
	v_readlane_b32 s1, v5, 8
	scratch_load_b32 v0, off, off offset:12
	s_mov_b32 s0, 1
	s_add_i32 s0, s1, s0
	s_waitcnt vmcnt(0)
	v_cmp_ge_u32_e64 s[6:7], s1, v0
	s_mov_b64 s[8:9], 0
	s_mov_b64 s[8:9], -1
	s_or_b64 s[2:3], s[2:3], exec
	s_and_not1_b64 s[4:5], s[4:5], exec
	s_or_not1_b64 s[6:7], s[6:7], exec
	v_writelane_b32 v5, s6, 53
	v_writelane_b32 v5, s7, 54
	v_writelane_b32 v5, s4, 55
	v_writelane_b32 v5, s5, 56
	v_writelane_b32 v5, s2, 57
	v_writelane_b32 v5, s3, 58
	v_writelane_b32 v5, s0, 61
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_30
.LBB0_26:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 25
	v_readlane_b32 s1, v5, 26
	s_or_saveexec_b64 s[0:1], s[0:1]
	v_readlane_b32 s2, v5, 23
	v_readlane_b32 s3, v5, 24
	v_readlane_b32 s4, v5, 62
	v_readlane_b32 s5, v5, 63
	v_writelane_b32 v5, s4, 47
	v_writelane_b32 v5, s5, 48
	v_writelane_b32 v5, s2, 39
	v_writelane_b32 v5, s3, 40
	v_writelane_b32 v5, s2, 41
	v_writelane_b32 v5, s3, 42
	s_and_b64 s[0:1], exec, s[0:1]
	v_writelane_b32 v5, s0, 45
	v_writelane_b32 v5, s1, 46
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_xor_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_24
	s_branch .LBB0_22
.LBB0_27:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v4, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v4, 25
	v_readlane_b32 s1, v4, 26
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_mov_b64 s[2:3], 0
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s2, 33
	v_writelane_b32 v5, s3, 34
	s_mov_b64 s[2:3], exec
	s_and_b64 s[0:1], s[2:3], s[0:1]
	s_xor_b64 s[2:3], s[0:1], s[2:3]
	v_writelane_b32 v5, s2, 31
	v_writelane_b32 v5, s3, 32
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_21
	s_branch .LBB0_29
.LBB0_28:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s4, v5, 43
	v_readlane_b32 s5, v5, 44
	s_or_b64 exec, exec, s[4:5]
	v_readlane_b32 s2, v5, 35
	v_readlane_b32 s3, v5, 36
	v_readlane_b32 s0, v5, 37
	v_readlane_b32 s1, v5, 38
	s_and_b64 s[2:3], s[2:3], exec
	v_writelane_b32 v5, s2, 23
	v_writelane_b32 v5, s3, 24
	v_writelane_b32 v5, s0, 62
	v_writelane_b32 v5, s1, 63
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_26
.LBB0_29:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_mov_b64 s[0:1], -1
	s_mov_b64 s[0:1], exec
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s0, 33
	v_writelane_b32 v5, s1, 34
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:4
	s_mov_b64 exec, s[20:21]
	s_branch .LBB0_21
.LBB0_30:
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v3, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s18, v3, 59
	v_readlane_b32 s19, v3, 60
	s_or_b64 exec, exec, s[18:19]
	v_readlane_b32 s16, v3, 11
	v_readlane_b32 s17, v3, 12
	v_readlane_b32 s14, v3, 21
	v_readlane_b32 s15, v3, 22
	v_readlane_b32 s12, v3, 19
	v_readlane_b32 s13, v3, 20
	v_readlane_b32 s10, v3, 17
	v_readlane_b32 s11, v3, 18
	v_readlane_b32 s4, v3, 9
	v_readlane_b32 s5, v3, 10
	v_readlane_b32 s0, v3, 53
	v_readlane_b32 s1, v3, 54
	v_readlane_b32 s8, v3, 55
	v_readlane_b32 s9, v3, 56
	v_readlane_b32 s6, v3, 57
	v_readlane_b32 s7, v3, 58
	v_readlane_b32 s2, v3, 61
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v4, off, off
	s_mov_b64 exec, s[20:21]
	s_and_b64 s[0:1], exec, s[0:1]
	s_or_b64 s[0:1], s[0:1], s[4:5]
	s_and_not1_b64 s[4:5], s[16:17], exec
	s_and_b64 s[18:19], s[8:9], exec
	s_or_b64 s[4:5], s[4:5], s[18:19]
	s_and_not1_b64 s[10:11], s[10:11], exec
	s_and_b64 s[18:19], s[6:7], exec
	s_or_b64 s[10:11], s[10:11], s[18:19]
	v_writelane_b32 v5, s10, 0
	v_writelane_b32 v5, s11, 1
	s_and_not1_b64 s[12:13], s[12:13], exec
	s_and_b64 s[18:19], s[8:9], exec
	s_or_b64 s[12:13], s[12:13], s[18:19]
	v_writelane_b32 v3, s12, 27
	v_writelane_b32 v3, s13, 28
	s_and_not1_b64 s[14:15], s[14:15], exec
	s_and_b64 s[16:17], s[16:17], exec
	s_or_b64 s[14:15], s[14:15], s[16:17]
	v_writelane_b32 v3, s14, 29
	v_writelane_b32 v3, s15, 30
	s_waitcnt vmcnt(0)
	v_writelane_b32 v4, s14, 62
	v_writelane_b32 v4, s15, 63
	v_writelane_b32 v3, s12, 0
	v_writelane_b32 v3, s13, 1
	v_writelane_b32 v3, s10, 2
	v_writelane_b32 v3, s11, 3
	v_writelane_b32 v3, s8, 4
	v_writelane_b32 v3, s9, 5
	v_writelane_b32 v3, s6, 6
	v_writelane_b32 v3, s7, 7
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v3, off offset:4
	s_mov_b64 exec, s[20:21]
	v_writelane_b32 v4, s4, 57
	v_writelane_b32 v4, s5, 58
	s_mov_b64 s[4:5], s[0:1]
	v_writelane_b32 v4, s4, 59
	v_writelane_b32 v4, s5, 60
	v_writelane_b32 v4, s2, 61
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v4, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 s[2:3], s[0:1]
	v_writelane_b32 v5, s2, 2
	v_writelane_b32 v5, s3, 3
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off offset:8
	s_mov_b64 exec, s[20:21]
	s_and_not1_b64 exec, exec, s[0:1]
	s_cbranch_execnz .LBB0_19
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off offset:8
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(0)
	v_readlane_b32 s0, v5, 2
	v_readlane_b32 s1, v5, 3
	s_or_b64 exec, exec, s[0:1]
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v3, off, off offset:4
	s_mov_b64 exec, s[20:21]
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v4, off, off offset:8
	s_mov_b64 exec, s[20:21]
	s_or_saveexec_b64 s[20:21], -1
	scratch_load_b32 v5, off, off
	s_mov_b64 exec, s[20:21]
	s_waitcnt vmcnt(2)
	v_readlane_b32 s2, v3, 29
	v_readlane_b32 s3, v3, 30
	s_waitcnt vmcnt(1)
	v_readlane_b32 s0, v4, 0
	v_readlane_b32 s1, v4, 1
	s_waitcnt vmcnt(0)
	v_writelane_b32 v5, s2, 17
	v_writelane_b32 v5, s3, 18
	s_mov_b64 s[2:3], exec
	s_and_b64 s[0:1], s[2:3], s[0:1]
	s_xor_b64 s[2:3], s[0:1], s[2:3]
	v_writelane_b32 v5, s2, 11
	v_writelane_b32 v5, s3, 12
	s_or_saveexec_b64 s[20:21], -1
	scratch_store_b32 off, v5, off
	s_mov_b64 exec, s[20:21]
	s_mov_b64 exec, s[0:1]
	s_cbranch_execz .LBB0_1
	s_branch .LBB0_20
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
