; RUN: llc -O0 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, <8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %s, i32 %x, i32 %y, i32 %z) {
b0:
  %v20 = icmp ne i32 %s, 1
  br i1 %v20, label %b5, label %b6
b5:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %out, i32 0, i32 0, i32 0)
  %v215 = uitofp i32 %y to float
  %v220 = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %v215, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %v221 = bitcast float %v220 to i32
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %v221, <4 x i32> %out, i32 %z, i32 0, i32 0)
  ret void
b6:
  ret void
}
declare float @llvm.amdgcn.image.sample.2d.f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
