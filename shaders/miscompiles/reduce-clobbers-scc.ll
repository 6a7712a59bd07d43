; RUN: llc -O2 -mcpu=gfx1200 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(i32 inreg %s, i32 %z) {
b0:
  %v4 = icmp ne i32 %s, 2
  %v5 = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %z, i32 0)
  %v166 = select i1 %v4, i32 9, i32 1
  %v168 = add i32 %v5, %v166
  %v172 = bitcast i32 %v168 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v172, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.wave.reduce.or.i32(i32, i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
