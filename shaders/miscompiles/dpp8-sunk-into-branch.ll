; RUN: llc -O1 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 %x, i32 %y) {
b0:
  %v1 = icmp ult i32 %x, 3
  %v9 = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %x, i32 14570689)
  br i1 %v1, label %b2, label %b3
b2:
  %v36 = call i32 @llvm.amdgcn.ballot.i32(i1 false)
  br label %b4
b3:
  br label %b4
b4:
  %v187 = phi i32 [ %y, %b3 ], [ %v36, %b2 ]
  %v192 = phi i32 [ %y, %b3 ], [ %v9, %b2 ]
  %v226 = bitcast i32 %v187 to float
  %v228 = bitcast i32 %v192 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v226, float 0.0, float %v228, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare i32 @llvm.amdgcn.mov.dpp8.i32(i32, i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
