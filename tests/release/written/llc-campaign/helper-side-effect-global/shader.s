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
	.globl	shader4                         ; -- Begin function shader4
	.p2align	8
	.type	shader4,@function
shader4:                                ; @shader4
; %bb.0:                                ; %b0
	s_mov_b32 s3, exec_lo
	s_wqm_b32 exec_lo, exec_lo
	s_delay_alu instid0(SALU_CYCLE_1)
	s_mov_b32 s4, exec_lo
	v_cmpx_gt_u32_e32 1, v0
	s_cbranch_execz .LBB0_2
; %bb.1:                                ; %b15
	v_dual_mov_b32 v1, s2 :: v_dual_mov_b32 v2, 0
	global_store_b32 v2, v1, s[0:1]
.LBB0_2:                                ; %b17
	s_or_b32 exec_lo, exec_lo, s4
                                        ; kill: def $vgpr0 killed $vgpr0 killed $exec
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_b32 exec_lo, exec_lo, s3
	v_mov_b32_e32 v1, 0
	exp mrt0 v1, v1, v0, v1 done
	s_endpgm
.Lfunc_end0:
	.size	shader4, .Lfunc_end0-shader4
                                        ; -- End function
	.set shader4.num_vgpr, 3
	.set shader4.num_agpr, 0
	.set shader4.numbered_sgpr, 5
	.set shader4.num_named_barrier, 0
	.set shader4.private_seg_size, 0
	.set shader4.uses_vcc, 0
	.set shader4.uses_flat_scratch, 0
	.set shader4.has_dyn_sized_stack, 0
	.set shader4.has_recursion, 0
	.set shader4.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 68
; TotalNumSgprs: 5
; NumVgprs: 3
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 5
; NumVGPRsForWavesPerEU: 3
; Occupancy: 16
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 0
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1100"
