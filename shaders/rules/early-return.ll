; Lanes that return early never write %coord, which the others' sample reads.
define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
entry:
  %outside = fcmp olt float %u, 0.0
  br i1 %outside, label %leave, label %stay
leave:
  ret float 0.0
stay:
  %far = fcmp ogt float %u, 1.0
  br i1 %far, label %fold, label %join
fold:
  %folded = fsub float 2.0, %u
  br label %join
join:
  %coord = phi float [ %folded, %fold ], [ %u, %stay ]
  %red = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %coord, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %red
}
