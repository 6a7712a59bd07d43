; RUN: llc -O2 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(<4 x i32> inreg %out, <8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %s, i32 inreg %t, i32 %x, i32 %y) {
b0:
  %v2 = icmp ult i32 %x, 3
  br label %b5
b5:
  %v47 = phi i32 [ 0, %b0 ], [ 1, %b5 ]
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %s, <4 x i32> %out, i32 0, i32 0, i32 0)
  %v80 = select i1 %v2, i32 %t, i32 5
  %v83 = icmp ugt i32 %y, 4
  %v84 = call i64 @llvm.amdgcn.ballot.i64(i1 %v83)
  %v86 = trunc i64 %v84 to i32
  %v100 = icmp ult i32 %v47, 1
  br i1 %v100, label %b5, label %b7
b7:
  %v114 = and i32 %v80, 3
  br label %b11
b11:
  %v176 = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float 0.0, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %v177 = bitcast float %v176 to i32
  %v278 = icmp ult i32 1, %v114
  br i1 %v278, label %b11, label %b13
b13:
  %v321 = bitcast i32 %v86 to float
  %v322 = bitcast i32 %v177 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float %v321, float %v322, float 0.0, i1 true, i1 true)
  ret void
}
declare float @llvm.amdgcn.image.sample.2d.f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare i64 @llvm.amdgcn.ballot.i64(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
