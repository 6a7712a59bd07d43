; RUN: llc -O3 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps <4 x float> @main(i32 %y) {
b0:
  switch i32 %y, label %b28 [ i32 1, label %b26 i32 2, label %b27 ]
b26:
  br label %b35
b27:
  br label %b28
b28:
  ret <4 x float> zeroinitializer
b35:
  %v446 = phi i32 [ 0, %b26 ], [ %v503, %b35 ]
  call void @llvm.amdgcn.kill(i1 false)
  %v503 = add i32 %v446, 1
  %v504 = icmp ult i32 %v446, 1
  br i1 %v504, label %b35, label %b37
b37:
  br label %b28
}
declare void @llvm.amdgcn.kill(i1)
