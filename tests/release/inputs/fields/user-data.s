	.amdgcn_target "amdgcn-amd-amdpal--gfx1030"
	.text
	.type	main,@function
main:
	s_add_u32 s0, s2, s3
	s_endpgm
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs:
        .entry_point_symbol: main
    .registers:
      '0x2e13 (COMPUTE_PGM_RSRC2)': 0x8
      '0x2e42 (COMPUTE_USER_DATA_2)': 0x5
      '0x2e43 (COMPUTE_USER_DATA_3)': 0x1
...
	.end_amdgpu_pal_metadata
