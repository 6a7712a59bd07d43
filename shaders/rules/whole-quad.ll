; The sample picks its level from the neighbours' %coord, so helpers must compute it.
define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
  %scaled = fmul float %u, 0.5
  %coord = fadd float %scaled, 0.25
  %red = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %coord, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %red
}
