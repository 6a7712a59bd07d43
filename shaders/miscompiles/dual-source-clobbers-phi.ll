; RUN: llc -O3 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @main(i32 %x, i32 %z) {
b0:
  %v0 = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %v256 = and i32 %x, 3
  br label %b21
b21:
  %v269 = phi i32 [ 0, %b0 ], [ %z, %b21 ]
  %v290 = icmp ult i32 %v269, %v256
  br i1 %v290, label %b21, label %b23
b23:
  %v355 = trunc i32 %v0 to i1
  %v357 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v269, i32 177, i32 15, i32 15, i1 true)
  %v358 = select i1 %v355, i32 %v357, i32 %z
  %v359 = bitcast i32 %v358 to float
  call void @llvm.amdgcn.exp.f32(i32 21, i32 1, float %v359, float undef, float undef, float undef, i1 false, i1 true)
  call void @llvm.amdgcn.exp.f32(i32 22, i32 1, float 0.0, float undef, float undef, float undef, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
