; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 %z) {
b0:
  %v9 = icmp ugt i32 %z, 4
  br i1 %v9, label %b1, label %b2
b1:
  %v157 = phi i32 [ %z, %b0 ], [ 0, %b2 ]
  %v162 = phi i32 [ 1, %b0 ], [ %v153, %b2 ]
  %v178 = bitcast i32 %v157 to float
  %v181 = bitcast i32 %v162 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v178, float 0.0, float 0.0, float %v181, i1 true, i1 true)
  ret void
b2:
  %v152 = add i32 %z, 1
  %v153 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %v152)
  br label %b1
}
declare i32 @llvm.amdgcn.strict.wwm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
