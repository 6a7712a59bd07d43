; A sample with derivatives, after a demote.
define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
  %keep = fcmp ogt float %u, 0.25
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  %coord = fmul float %u, 0.5
  %red = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %coord, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %coord, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}
