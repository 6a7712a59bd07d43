; RUN: llc -O2 -global-isel -global-isel-abort=2 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, i32 inreg %s, i32 inreg %t, i32 %x, i32 %z) {
b0:
  %v4 = icmp ult i32 %z, %x
  br i1 %v4, label %b5, label %b3
b3:
  %v61 = add i32 %t, %s
  br label %b4
b4:
  %v66 = phi i32 [ %v61, %b3 ], [ %s, %b5 ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %v66, <4 x i32> %out, i32 %z, i32 0, i32 0)
  ret void
b5:
  br label %b4
}
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
