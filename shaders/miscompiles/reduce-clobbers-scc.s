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
	s_mov_b64 s[0:1], exec
	s_mov_b32 s2, 0
.LBB0_1:
	s_ctz_i32_b64 s3, s[0:1]
	s_wait_alu depctr_sa_sdst(0)
	v_readlane_b32 s4, v0, s3
	s_bitset0_b64 s[0:1], s3
	s_or_b32 s2, s2, s4
	s_cmp_lg_u64 s[0:1], 0
	s_cbranch_scc1 .LBB0_1
	s_cselect_b32 s0, 9, 1
	v_mov_b32_e32 v1, 0
	s_wait_alu depctr_sa_sdst(0)
	v_add_nc_u32_e64 v0, s2, s0
	export mrt0 v0, v1, v1, v1 done
	s_endpgm
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx1200"
