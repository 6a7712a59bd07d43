; RUN: llc -O2 -global-isel -global-isel-abort=2 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 %x) {
b0:
  %v26 = and i32 %x, 3
  br label %b5
b5:
  %v39 = phi i32 [ 0, %b0 ], [ %v67, %b5 ]
  %v50 = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %v67 = add i32 %v39, 1
  %v68 = icmp ult i32 %v39, %v26
  br i1 %v68, label %b5, label %b7
b7:
  %v116 = uitofp i32 %v50 to float
  %v122 = bitcast float %v116 to i32
  %v155 = bitcast i32 %v122 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v155, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
