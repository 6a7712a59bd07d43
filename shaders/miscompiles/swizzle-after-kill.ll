; RUN: llc -O3 -mcpu=gfx1200 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(i32 inreg %t, i32 %x, i32 %y) {
b0:
  %v5 = icmp slt i32 %t, 6
  %v9 = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)
  %v11 = uitofp i32 %y to float
  %v12 = fcmp ole float %v11, 4.5
  call void @llvm.amdgcn.kill(i1 %v12)
  %v30 = select i1 %v5, i32 8, i32 1
  %v36 = bitcast i32 %v30 to float
  %v37 = bitcast i32 %v9 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v36, float %v37, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.kill(i1)
