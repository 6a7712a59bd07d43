; RUN: llc -O2 -global-isel -global-isel-abort=2 -mcpu=gfx1200 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(ptr addrspace(4) inreg %table, i32 inreg %s, i32 inreg %t, i32 %x, i32 %y) {
b0:
  %v5 = and i32 %y, 63
  %v6 = call i32 @llvm.amdgcn.readfirstlane(i32 %v5)
  %v7 = getelementptr i32, ptr addrspace(4) %table, i32 %v6
  %v8 = load i32, ptr addrspace(4) %v7
  %v9 = mul i32 %t, %s
  %v10 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v9, i32 78, i32 15, i32 15, i1 true)
  %v11 = sub i32 %v10, %v9
  %v12 = call i32 @llvm.amdgcn.wqm.i32(i32 %v11)
  br label %b1
b1:
  %v25 = mul i32 %x, 31
  %v26 = add i32 %v25, %v9
  %v27 = bitcast i32 %v26 to float
  %v28 = bitcast i32 %v8 to float
  %v29 = bitcast i32 %v12 to float
  %v30 = bitcast i32 1 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v27, float %v28, float %v29, float %v30, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.readfirstlane(i32)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
