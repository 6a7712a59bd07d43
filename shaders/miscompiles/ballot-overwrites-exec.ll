; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 inreg %s, i32 %z) {
b0:
  %v3 = icmp ne i32 %s, 2
  %v4 = and i32 %z, 3
  br label %b2
b2:
  %v9 = phi i32 [ %s, %b0 ], [ %v23, %b2 ]
  %v23 = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %v37 = icmp ult i32 0, %v4
  br i1 %v37, label %b2, label %b4
b4:
  %v83 = select i1 %v3, i32 10, i32 1
  %v85 = add i32 %v9, %v83
  %v86 = bitcast i32 %v85 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v86, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
