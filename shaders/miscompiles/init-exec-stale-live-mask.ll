; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, i32 %z) {
b0:
  call void @llvm.amdgcn.init.exec(i64 63)
  %v21 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  %v246 = shl i32 %z, 2
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %v21, <4 x i32> %out, i32 %v246, i32 0, i32 0)
  ret void
}
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.init.exec(i64)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
