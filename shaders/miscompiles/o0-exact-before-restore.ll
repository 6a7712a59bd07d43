; RUN: llc -O0 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(i32 %x, i32 %y) {
b0:
  %v2 = icmp ult i32 %x, 3
  br label %b21
b21:
  %v279 = call i32 @llvm.amdgcn.wqm.i32(i32 %y)
  call void @llvm.amdgcn.wqm.demote(i1 %v2)
  %v294 = icmp ult i32 %y, %y
  br i1 %v294, label %b21, label %b23
b23:
  %v339 = bitcast i32 %v279 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float 0.0, float %v339, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.wqm.demote(i1)
