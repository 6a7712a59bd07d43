; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, i32 inreg %s, i32 %z) {
b0:
  %v3 = icmp ne i32 %s, 2
  br i1 %v3, label %b2, label %b3
b2:
  %v17 = uitofp i32 %z to float
  %v18 = fcmp ogt float %v17, 4.5
  call void @llvm.amdgcn.wqm.demote(i1 %v18)
  br label %b4
b3:
  %v61 = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %out, i32 0, i32 0, i32 0)
  br label %b4
b4:
  %v109 = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %out, i32 256, i32 0, i32 0)
  %v287 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  %v364 = bitcast i32 %v287 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float %v364, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32, <4 x i32>, i32, i32, i32)
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.wqm.demote(i1)
