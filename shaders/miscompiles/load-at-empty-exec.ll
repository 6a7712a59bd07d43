; RUN: llc -O1 -mcpu=gfx1200 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps <4 x float> @main(ptr addrspace(4) inreg %table, i32 %x, i32 %y) {
b0:
  switch i32 %y, label %b4 [ i32 1, label %b2 i32 2, label %b3 ]
b2:
  call void @llvm.amdgcn.wqm.demote(i1 false)
  %v25 = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  %v26 = getelementptr i32, ptr addrspace(4) %table, i32 %v25
  %v27 = load i32, ptr addrspace(4) %v26
  br label %b4
b3:
  br label %b4
b4:
  %v47 = phi i32 [ 0, %b0 ], [ 0, %b3 ], [ %v27, %b2 ]
  %v73 = bitcast i32 %v47 to float
  %v77 = insertelement <4 x float> zeroinitializer, float %v73, i32 2
  ret <4 x float> %v77
}
declare i32 @llvm.amdgcn.readfirstlane(i32)
declare void @llvm.amdgcn.wqm.demote(i1)
