; RUN: llc -O3 -mcpu=gfx900 -mtriple=amdgcn-- < %s
define amdgpu_ps void @main(i32 inreg %s, i32 %x, i32 %z) {
b0:
  %v7 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  %v8 = icmp ugt i32 %s, %x
  br i1 %v8, label %b2, label %b3
b2:
  br label %b4
b3:
  %v163 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 27, i32 15, i32 15, i1 true)
  %v164 = sub i32 %z, %v163
  br label %b4
b4:
  %v173 = phi i32 [ %v164, %b3 ], [ %z, %b2 ]
  %v197 = bitcast i32 %v7 to float
  %v198 = bitcast i32 %v173 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v197, float %v198, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
