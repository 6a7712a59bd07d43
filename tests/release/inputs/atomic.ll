; An atomic between two coordinates must count no helper.
define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %counter, float %u) {
  %scaled = fmul float %u, 0.5
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %counter, i32 0, i32 0, i32 0)
  %coord = fadd float %scaled, 0.25
  %red = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %coord, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %red
}
