define amdgpu_ps void @shader20(<4 x i32> inreg %out, i32 %z) {
b0:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %z, <4 x i32> %out, i32 0, i32 0, i32 0)
  %v138 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  %v159 = bitcast i32 %v138 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v159, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.raw.buffer.store.i32(i32, <4 x i32>, i32, i32, i32)
