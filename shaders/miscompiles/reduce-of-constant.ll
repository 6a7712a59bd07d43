; RUN: llc -O2 -mcpu=gfx1200 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main() {
b0:
  %v5 = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 3, i32 0)
  %v167 = bitcast i32 %v5 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float 0.0, float %v167, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.wave.reduce.xor.i32(i32, i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
