; One sample's source lies outside control flow, and the other's inside.
define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
entry:
  %outer = fmul float %u, 0.5
  %first = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %outer, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %near = fcmp olt float %u, 1.0
  br i1 %near, label %detail, label %join
detail:
  %inner = fmul float %u, 4.0
  %second = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %inner, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %join
join:
  %red = phi float [ %second, %detail ], [ %first, %entry ]
  ret float %red
}
