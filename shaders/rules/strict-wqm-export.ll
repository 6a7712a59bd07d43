; The even pixel's second colour travels in the odd lane, which may be uncovered.
define amdgpu_ps void @main(i32 %colour) {
  %bits = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %colour, i32 160, i32 15, i32 15, i1 true)
  %red = uitofp i32 %bits to float
  call void @llvm.amdgcn.exp.f32(i32 21, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
