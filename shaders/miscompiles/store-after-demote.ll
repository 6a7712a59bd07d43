; RUN: llc -O3 -mcpu=gfx900 -mtriple=amdgcn-- < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, ptr addrspace(1) inreg %memory, i32 %z) {
b0:
  %v6 = call i32 @llvm.amdgcn.raw.buffer.atomic.umax.i32(i32 1, <4 x i32> %out, i32 0, i32 0, i32 0)
  br label %b33
b33:
  %v455 = getelementptr i8, ptr addrspace(1) %memory, i32 %z
  store i32 %z, ptr addrspace(1) %v455
  call void @llvm.amdgcn.wqm.demote(i1 false)
  br label %b33
}
declare i32 @llvm.amdgcn.raw.buffer.atomic.umax.i32(i32, <4 x i32>, i32, i32, i32)
declare void @llvm.amdgcn.wqm.demote(i1)
