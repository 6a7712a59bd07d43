define amdgpu_ps void @shader15(<4 x i32> inreg %out, <8 x i32> inreg %image, <4 x i32> inreg %sampler) {
b0:
  %v208 = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %out, i32 1024, i32 0, i32 0)
  %v266 = fmul float 0.0, 6.25e-2
  %v270 = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %v266, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %v271 = bitcast float %v270 to i32
  %v383 = bitcast i32 %v271 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v383, float 0.0, i1 true, i1 true)
  ret void
}
declare float @llvm.amdgcn.image.sample.2d.f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32, <4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
