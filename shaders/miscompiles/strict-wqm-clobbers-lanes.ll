; RUN: llc -O3 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 %z) {
b0:
  %v8 = icmp ugt i32 %z, 6
  br i1 %v8, label %b2, label %b3
b2:
  %v97 = add i32 %z, 5
  %v98 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v97, i32 27, i32 15, i32 15, i1 true)
  %v99 = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %v98)
  br label %b4
b3:
  br label %b4
b4:
  %v319 = phi i32 [ %z, %b3 ], [ %v99, %b2 ]
  %v355 = bitcast i32 %v319 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v355, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.strict.wqm.i32(i32)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
