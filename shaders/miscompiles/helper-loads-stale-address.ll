; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, ptr addrspace(4) inreg %table, i32 inreg %s, i32 %x, i32 %z) {
b0:
  %v2 = icmp ult i32 %x, 3
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %out, i32 %z, i32 0, i32 0)
  br label %b5
b5:
  br i1 %v2, label %b8, label %b9
b7:
  %v197 = bitcast i32 %v131 to float
  %v198 = bitcast i32 %v132 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v197, float %v198, i1 true, i1 true)
  ret void
b8:
  br label %b10
b9:
  %v106 = getelementptr i32, ptr addrspace(4) %table, i32 %z
  %v107 = load i32, ptr addrspace(4) %v106
  %v108 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s, i32 78, i32 15, i32 15, i1 true)
  %v110 = call i32 @llvm.amdgcn.wqm.i32(i32 %v108)
  br label %b10
b10:
  %v131 = phi i32 [ %v110, %b9 ], [ %z, %b8 ]
  %v132 = phi i32 [ %v107, %b9 ], [ %z, %b8 ]
  %v149 = icmp ult i32 0, %s
  br i1 %v149, label %b5, label %b7
}
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
